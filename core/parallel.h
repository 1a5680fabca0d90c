#pragma once

#include <omp.h>

#include <cstddef>
#include <exception>

namespace nephos {

// Calls work(i) for each i under `count` on OpenMP's threads. An exception, which may not leave a parallel
// region, is thrown again after it.
template <class Work>
void parallel_for(size_t count, Work work) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1 && !omp_in_parallel())
  for (size_t i = 0; i < count; ++i) {
    try {
      work(i);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace nephos
