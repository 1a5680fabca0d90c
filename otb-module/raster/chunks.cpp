#include "otb-module/raster/chunks.h"

namespace nephos {
namespace {

// One block is read while another is computed, and one result is written while another is filled. The CPU
// keeps each band's levels twice, by rows and by columns.
bool fits(const Operation& operation, const ChunkBudget& budget, int cols, int rows) {
  const Grid grid{0, 0, cols, rows, operation.step};
  const size_t input = 2 * budget.input_bytes + 2 * sizeof(Level) * operation.bands.size();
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

std::vector<Rect> chunks(const Operation& operation, const ChunkBudget& budget, int cols, int rows,
                         const Rect& block) {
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
  while (height < rows && width >= cols && !large_enough(size_t(cols) * height) &&
         fits(operation, budget, width, height + block.rows)) {
    height += block.rows;
  }
  return Rect{0, 0, cols, rows}.tiles(width, height);
}

}  // namespace nephos
