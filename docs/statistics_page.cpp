// Prints statistics.md.
#include <iostream>

#include "core/texture/statistics.h"

int main() { std::cout << nephos::statistics_reference(); }
