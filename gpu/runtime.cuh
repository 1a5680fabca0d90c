// Owners of the CUDA runtime's resources.
#pragma once

#include <cuda_runtime.h>

#include <span>
#include <stdexcept>
#include <vector>

#include "core/text.h"

namespace nephos::gpu {

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;

struct OutOfMemory : std::runtime_error {
  OutOfMemory() : std::runtime_error("The GPU has too little free memory: free some, or use -device cpu") {}
};

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would seem to fail too
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory();
  fail("CUDA failed: ", cudaGetErrorString(status));
}

class Stream {
 public:
  explicit Stream(int device) : device_(device) {
    select_device();
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  }
  Stream(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  // The current device is a property of the calling thread.
  void select_device() const { check(cudaSetDevice(device_)); }
  int attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device_));
    return value;
  }
  cudaStream_t handle() const { return stream_; }
  void wait() const { check(cudaStreamSynchronize(stream_)); }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), dim3 blocks, int threads, size_t shared,
              Arguments... arguments) const {
    kernel<<<blocks, threads, shared, stream_>>>(arguments...);
    check(cudaGetLastError());
  }
  template <class T>
  void copy(T* to, const T* from, size_t count) const {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream_));
  }
  template <class T>
  void clear(T* data, size_t count) const {
    check(cudaMemsetAsync(data, 0, count * sizeof(T), stream_));
  }

  // Runs `work`, and adds its time on the device to `*milliseconds` if that is given.
  template <class Work>
  void timed(double* milliseconds, Work work) const {
    if (!milliseconds) return work();
    cudaEvent_t start = nullptr, stop = nullptr;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    check(cudaEventRecord(start, stream_));
    work();
    check(cudaEventRecord(stop, stream_));
    wait();
    float elapsed = 0;
    check(cudaEventElapsedTime(&elapsed, start, stop));
    *milliseconds += elapsed;
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
  }

 private:
  int device_;
  cudaStream_t stream_ = nullptr;
};

// Device memory that grows when it must, and then forgets its contents.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  ~Buffer() { cudaFree(data_); }

  T* data() const { return data_; }
  T* reserve(size_t count) {
    if (count <= capacity_) return data_;
    cudaFree(data_);
    data_ = nullptr;
    capacity_ = 0;
    check(cudaMalloc(&data_, count * sizeof(T)));
    capacity_ = count;
    return data_;
  }
  T* upload(std::span<const T> from, const Stream& stream) {
    stream.copy(reserve(from.size()), from.data(), from.size());
    return data_;
  }

 private:
  T* data_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace nephos::gpu
