#pragma once

#include "core/accuracy/map_assessment.h"

namespace nephos {

// The page, the figures and the table. Any path may be empty. The files appear only if all succeed.
void write_assessment(const MapAssessment& assessment, const std::string& page, const std::string& figures,
                      const std::string& table, const std::vector<std::string>& inputs);

}  // namespace nephos
