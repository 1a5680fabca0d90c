// The part of a model file that holds a committee.
#pragma once

#include "core/committee/committee.h"
#include "core/model/json_values.h"

namespace nephos::model_file {

// Both take the whole file, whose classes hold the priors.
Committee committee_from(const Json& json);
void add_committee(const Committee& committee, Json& json);

}  // namespace nephos::model_file
