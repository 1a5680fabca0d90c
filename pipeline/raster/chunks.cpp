#include "pipeline/raster/chunks.h"

namespace nephos {
namespace {

// One block is read while another is computed, and one result is written while another is filled.
bool fits(const Operation& operation, const ChunkBudget& budget, int cols, int rows) {
  const Grid grid{0, 0, cols, rows, operation.step};
  const size_t input = 2 * budget.input_bytes + operation.own_bytes_per_pixel;
  return grid.extent().padded(operation.reach).area() * input + grid.size() * 2 * budget.output_bytes <=
         budget.memory;
}

}  // namespace

int tile_side(const Operation& operation, const ChunkBudget& budget) {
  // A small -ram does not change the layout of the file: one tile may take this much whatever it says.
  const ChunkBudget lenient{greater(budget.memory, size_t{48} << 20), budget.input_bytes,
                            budget.output_bytes};
  int side = 256;
  while (side > 16 && !fits(operation, lenient, side, side)) side /= 2;
  return side;
}

ChunkQueue::ChunkQueue(const Operation& operation, const ChunkBudget& budget, int cols, int rows,
                       const Rect& block)
    : whole_{0, 0, cols, rows}, block_(block), left_(whole_.area()) {
  // Larger ones only lengthen the first read and the last write, which nothing overlaps.
  const size_t enough_bytes = size_t{24} << 20, enough_pixels = size_t{4} << 20;
  const auto large_enough = [&](size_t samples) {
    return samples * budget.output_bytes >= enough_bytes ||
           samples * operation.step * operation.step >= enough_pixels;
  };
  int width = round_up(cols, block.cols), height = block.rows;
  for (int pieces = 2; width > block.cols && !fits(operation, budget, width, height); ++pieces) {
    width = round_up(divide_up(cols, pieces), block.cols);
  }
  // The rows above and below a chunk are read and worked on again for the next.
  const auto mostly_margin = [&] { return height * operation.step < 4 * operation.reach.y; };
  while (height < rows && width >= cols && (!large_enough(size_t(cols) * height) || mostly_margin()) &&
         fits(operation, budget, width, height + block.rows)) {
    height += block.rows;
  }
  largest_ = {0, 0, width, height};
}

std::optional<Rect> ChunkQueue::take(size_t samples) {
  if (left_ == 0) return std::nullopt;
  const int blocks = int(greater<size_t>(lesser(samples, largest_.area()) / block_.area(), 1));
  const int whole_rows = x_ == 0 ? blocks / divide_up(whole_.cols, block_.cols) : 0;
  const Rect chunk = Rect{x_, y_, blocks * block_.cols, greater(whole_rows, 1) * block_.rows}.cropped(whole_);
  x_ = chunk.right();
  if (x_ == whole_.cols) x_ = 0, y_ = chunk.bottom();
  left_ -= chunk.area();
  return chunk;
}

}  // namespace nephos
