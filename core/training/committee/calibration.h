// Makes a committee's confidence mean what it says, from how it did on held-out samples.
#pragma once

#include "core/training/committee/cross_validation.h"

namespace nephos {

// For the members that measure novelty. 99% of held-out examples are then familiar to each.
void set_novelty_limits(const CrossValidation& held, Committee& committee);

// For the fitted network of pixels, so that a small object whose bands leave no doubt is not voted or
// smoothed away. A class's lead is decisive well beyond that which samples of other classes reach.
void set_decisive_leads(const CrossValidation& held, const Table& features, Member& pixels);

// Sets the sharpness under which held-out samples are most likely: temperature scaling (Guo and others,
// 2017).
void calibrate(const CrossValidation& held, Committee& committee);

}  // namespace nephos
