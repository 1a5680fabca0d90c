# Enables CUDA if there is a compiler that takes C++20. Its runtime is linked statically, so the applications
# load where there is no GPU.
if(NOT NEPHOS_ANY_GPU)
  execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE gpus ERROR_QUIET)
  if(NOT gpus MATCHES "^GPU")
    return()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES native)
endif()
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --help OUTPUT_VARIABLE nvcc_help)
endif()
if(NOT nvcc_help MATCHES "c\\+\\+20")
  message(STATUS "Nephos: CUDA 12 or later was not found; building for the CPU only")
  return()
endif()

# Machine code for Turing to Hopper. Newer GPUs compile the PTX of the last when they first load it.
if(NEPHOS_ANY_GPU AND NOT DEFINED ENV{CUDAARCHS} AND NOT CMAKE_CUDA_ARCHITECTURES MATCHES "[0-9]")
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPU architectures" FORCE)
endif()
enable_language(CUDA)
# CMake before 3.25.2 does not know C++20 for CUDA.
string(APPEND CMAKE_CUDA_FLAGS " -std=c++20 --expt-relaxed-constexpr")
