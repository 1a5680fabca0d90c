find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(nephos_core STATIC ${sources})
target_include_directories(nephos_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
set_target_properties(nephos_core PROPERTIES EXPORT_NAME core)
target_compile_features(nephos_core INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
target_link_libraries(nephos_core PUBLIC OpenMP::OpenMP_CXX hwy::hwy
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:Eigen3::Eigen>)
# Eigen's own threads would make a model depend on their number.
target_compile_definitions(nephos_core PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_NO_CPUID)
# Contraction into FMAs would make features depend on the instruction set. The other two flags change no value;
# they let loops with square roots and choices vectorise.
target_compile_options(nephos_core PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>")
# The kernels keep arrays of vectors, which scalable vectors do not allow.
target_compile_definitions(nephos_core PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
