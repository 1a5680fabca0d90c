// Histogram sums for a row of wide windows that slides down, at a cost that depends on the number of bins and
// not on the radius (Perreault and Hébert, 2007). Each column of pairs has a histogram, and a window's is the
// sum of its columns'.
#pragma once

#include <cstdint>
#include <vector>

#include "core/texture/cpu/sliding_histogram.h"

namespace nephos::cpu {

// Kept from one band of a tile to the next.
struct ColumnHistograms {
  std::vector<uint16_t> counts;  // [column][bin]
  std::vector<uint16_t> bins;    // of a row of pairs
  std::vector<int32_t> window;
};

// `continues` if the last call with these columns was for the band above.
void add_column_histograms(const HistogramJob& job, bool continues, ColumnHistograms& columns, BandSums out);

}  // namespace nephos::cpu
