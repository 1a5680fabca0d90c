#pragma once

#include <string>

namespace nephos {

// Equal for names that differ only in letter case, white space or Unicode form.
std::string comparable_name(const std::string& name);

// Without white space at its ends, no-break spaces included.
std::string trimmed(const std::string& name);

}  // namespace nephos
