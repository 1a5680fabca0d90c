// Trains one network of a committee.
#pragma once

#include <optional>
#include <vector>

#include "core/committee/cpu.h"

namespace nephos {

struct FitRow {
  int row;    // in the table of features
  int index;  // of its class
  int group;  // its labelled area or scene
};

struct FitOptions {
  int classes = 0;
  int patterns = 16;            // at most, for each class
  std::optional<double> sigma;  // in place of the bandwidth that would be derived
};

// Fills in the axes, the bandwidths and the patterns of a designed member, with all the axes if it has a
// limit of novelty. A class without a row gets no pattern.
Member fit_member(Member member, const Table& features, const std::vector<FitRow>& rows,
                  const FitOptions& options);

}  // namespace nephos
