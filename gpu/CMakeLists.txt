if(NOT CMAKE_CUDA_COMPILER_LOADED)
  add_library(nephos_gpu STATIC without_cuda.cpp)
else()
  add_library(nephos_gpu STATIC backend.cu box_features.cu committee.cu histogram.cu hulls.cu network.cu
    ordering.cu recheck.cu run_sums.cu search.cu texture.cu thread_histograms.cu warp_histograms.cu)
  # As on the CPU, only an FMA that is written out may be fused.
  target_compile_options(nephos_gpu PRIVATE --fmad=false -Xcompiler=-fopenmp,-ffp-contract=off)
endif()
target_link_libraries(nephos_gpu PUBLIC nephos_core)
