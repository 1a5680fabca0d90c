#pragma once

#include "geo/labels/label_files.h"

namespace nephos {

// A polygon labels the pixels whose centres it covers, a line those it crosses, a point the one it lies in.
// A polygon that covers no centre counts as a point inside it.
std::unique_ptr<Overlay> vector_overlay(const std::vector<Shape>& shapes, const std::string& crs,
                                        const OGREnvelope& extent, const Source& image);

}  // namespace nephos
