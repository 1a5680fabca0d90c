find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(nephos_core STATIC
  colour.cpp
  cpu_backend.cpp
  hull/ascending.cpp
  hull/gift_wrap.cpp
  hull/hull.cpp
  hull/longitudes.cpp
  hull/measures.cpp
  hull/quickhull.cpp
  hull/region_joiner.cpp
  hull/region_tracker.cpp
  hull/sieve.cpp
  hull/sift.cpp
  majority.cpp
  pnn/ordering.cpp
  pnn/cpu/pattern_tables.cpp
  pnn/cpu/search.cpp
  pnn/model.cpp
  pnn/model_input.cpp
  pnn/model_json.cpp
  pnn/network.cpp
  pnn/shares.cpp
  runs.cpp
  texture/auto_range.cpp
  texture/cpu/box_sums.cpp
  texture/cpu/formula_rows.cpp
  texture/cpu/level_plane.cpp
  texture/cpu/sliding_histogram.cpp
  texture/cpu/texture.cpp
  texture/feature.cpp
  texture/plan.cpp
  texture/point_texture.cpp
  texture/recipe.cpp
  texture/reference_page.cpp
  texture/statistics.cpp
  training/assessment.cpp
  training/candidates.cpp
  training/dataset.cpp
  training/discriminants.cpp
  training/held_out.cpp
  training/legend.cpp
  training/metric.cpp
  training/report.cpp
  training/report_html.cpp
  training/samples.cpp
  training/selection.cpp
  training/trainer.cpp)
target_include_directories(nephos_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
set_target_properties(nephos_core PROPERTIES EXPORT_NAME core)
target_compile_features(nephos_core INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
target_link_libraries(nephos_core PUBLIC OpenMP::OpenMP_CXX hwy::hwy
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Contraction into FMAs would make features depend on the instruction set. The other two flags change no value;
# they let loops with square roots and choices vectorise.
target_compile_options(nephos_core PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>")
# The kernels keep arrays of vectors, which scalable vectors do not allow.
target_compile_definitions(nephos_core PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
