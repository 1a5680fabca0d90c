#pragma once

#include <span>

#include "core/committee/committee.h"
#include "core/training/pixel_sampler.h"

namespace nephos {

// From pixels all over the images. Some of each class are added, or a band in which only a rare class stands
// out would seem constant.
Spectrum fit_spectrum(const std::vector<int>& bands, std::span<const PixelSampler::Pixel> pixels);

// How many components hold nearly all the variance.
int major_components(const Spectrum& spectrum);

}  // namespace nephos
