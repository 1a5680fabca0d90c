#pragma once

#include <span>

#include "core/committee/committee.h"
#include "core/training/pixel_sampler.h"

namespace nephos {

using Pixels = std::vector<PixelSampler::Pixel>;

// From pixels all over the images, so that it stays the same while labels are added. The pixels `of_classes`
// count only if the others would hide a class, as when it is rare and stands out in a band that is otherwise
// constant.
Spectrum fit_spectrum(const std::vector<int>& bands, Pixels ground,
                      const std::vector<Pixels>& of_classes = {});

// How many components hold nearly all the variance.
int major_components(const Spectrum& spectrum);

}  // namespace nephos
