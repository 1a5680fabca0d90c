if(OTB_SOURCE_DIR)  # which adds a remote module's tests by itself, without what these need
  return()
endif()
find_package(GTest REQUIRED)
include(GoogleTest)

add_library(nephos_test_support STATIC
  support/cases.cpp support/committee_cases.cpp support/committee_reference.cpp support/reference.cpp)
target_link_libraries(nephos_test_support PUBLIC nephos_core GTest::gmock GTest::gtest_main)

find_package(CGAL REQUIRED)
add_library(nephos_cgal_hull STATIC support/cgal_hull.cpp)
target_link_libraries(nephos_cgal_hull PRIVATE nephos_core CGAL::CGAL)

function(nephos_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE nephos_test_support)
  # Tests are cheap to run and dear to optimise.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

file(GLOB core_tests CONFIGURE_DEPENDS core/*_test.cpp)
nephos_test(core_test ${core_tests})
target_link_libraries(core_test PRIVATE nephos_cgal_hull)
target_compile_definitions(core_test PRIVATE NEPHOS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

nephos_test(gpu_test gpu/backend_test.cpp)
target_link_libraries(gpu_test PRIVATE nephos_gpu)

if(TARGET nephos_otb)
  # Debian's OTB has no Python bindings, so chaining in memory is tested from C++.
  nephos_test(chaining_test applications/chaining_test.cpp)
  target_link_libraries(chaining_test PRIVATE nephos_otb)
  target_link_options(chaining_test PRIVATE LINKER:--as-needed)
  target_compile_definitions(chaining_test PRIVATE
    NEPHOS_APPLICATIONS="${PROJECT_BINARY_DIR}/lib/otb/applications" OTB_APPLICATIONS="${OTB_APPLICATION_PATH}")
endif()

if(NEPHOS_GDAL)

  nephos_test(launch_test mpi/launch_test.cpp ${PROJECT_SOURCE_DIR}/pipeline/ranks/launch.cpp)
  # GDAL's bindings belong to the distribution's Python.
  foreach(name ranks hosts)
    add_test(NAME mpi_${name} COMMAND /usr/bin/python3 -m pytest test/mpi/test_${name}.py
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(mpi_${name} PROPERTIES
      SKIP_REGULAR_EXPRESSION "^s+ " ENVIRONMENT NEPHOS_BIN=${PROJECT_BINARY_DIR}/bin)
  endforeach()
endif()
