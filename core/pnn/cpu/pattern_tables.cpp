#include <algorithm>
#include <bit>

#include "core/pnn/cpu/search.h"

namespace nephos::cpu {
namespace {

// Writes a block of rows that are too far away to matter.
void fill_block(Table& table, size_t first) {
  for (int index = 0; index < table.columns(); ++index)
    std::fill_n(table.column(index) + first, Table::kBlock,
                index == table.columns() - 2 ? Shortlist::kFar : 0);
}

}  // namespace

void Shortlist::end_segment(int class_index, size_t end) {
  fill_block(table, end);
  segments.push_back({class_index, rows(), round_up(end, Table::kBlock)});
}

void Shortlist::finish() {
  table.shorten(round_up<size_t>(rows(), kWidth));
  for (size_t row = rows(); row < table.rows(); row += Table::kBlock) fill_block(table, row);
}

PatternTables::PatternTables(const Model& model, const Rejection& rejection) : network(model, rejection) {
  const int dimensions = network.dimensions;
  Table& table = every_pattern.table;
  table.reset(dimensions + 2, network.patterns + network.classes * Table::kBlock + kWidth);
  for (int c = 0; c < network.classes; ++c) {
    size_t row = every_pattern.rows();
    for (int p = network.class_start[c]; p < network.class_start[c + 1]; ++p, ++row) {
      double squared = network.bias[c];
      for (int d = 0; d < dimensions; ++d) {
        const float value = table.column(d)[row] = network.points[size_t(p) * dimensions + d];
        expanded.push_back(-2 * value);
        differences.push_back(value);
        squared += double(value) * value;
      }
      expanded.push_back(float(squared));
      differences.push_back(network.bias[c]);
      table.column(dimensions)[row] = network.bias[c];
      table.column(dimensions + 1)[row] = std::bit_cast<float>(p);
    }
    every_pattern.end_segment(c, row);
  }
  every_pattern.finish();
}

}  // namespace nephos::cpu
