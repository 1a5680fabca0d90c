#pragma once

#include <omp.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <optional>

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

// The same, but passes each result to collect(i, result), in the order of i and one at a time. The first
// failure in that order ends the work.
template <class Work, class Collect>
void parallel_in_order(size_t count, Work work, Collect collect) {
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for ordered schedule(dynamic) if (count > 1 && !omp_in_parallel())
  for (size_t i = 0; i < count; ++i) {
    std::optional<decltype(work(i))> result;
    std::exception_ptr own;
    try {
      if (!failed) result.emplace(work(i));
    } catch (...) {
      own = std::current_exception();
    }
#pragma omp ordered
    try {
      if (!failed) own ? std::rethrow_exception(own) : collect(i, *result);
    } catch (...) {
      failure = std::current_exception(), failed = true;
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace nephos
