#pragma once

#include <string>

#include "core/training/legend.h"

namespace nephos {

// Any table that GDAL reads, with the columns class and name or colour, or both.
Legend read_legend(const std::string& path);

// Spells a key as its class is spelt, where they differ only as comparable_name() allows.
void respell_keys(Legend& legend, const std::vector<MapClass>& classes);

// data/cloud_legend.csv, if at least half the classes are in it. Other fields have their own As and St.
Legend cloud_legend_for(const std::vector<MapClass>& classes);

}  // namespace nephos
