// What the stages need, which cannot include it themselves from inside a namespace.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "core/backend.h"
#include "core/committee/cells.h"
#include "core/model/model.h"
