find_package(MPI REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(nephos_pipeline OBJECT ${sources})
target_link_libraries(nephos_pipeline PUBLIC nephos_geo PRIVATE nephos_gpu MPI::MPI_C)
target_compile_definitions(nephos_pipeline PRIVATE OMPI_SKIP_MPICXX)
