find_package(SQLite3 REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(NETCDF_LIBRARY netcdf REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(nephos_geo OBJECT ${sources})
target_link_libraries(nephos_geo PUBLIC nephos_core GDAL::GDAL SQLite::SQLite3 PRIVATE ${UTF8PROC_LIBRARY} ${NETCDF_LIBRARY})

# Reading these headers would be half of the time to compile.
target_precompile_headers(nephos_geo PUBLIC <algorithm> <filesystem> <functional> <sstream> <variant> <ogrsf_frmts.h>)

set(legend_file ${PROJECT_SOURCE_DIR}/data/cloud_legend.csv)
file(READ ${legend_file} cloud_legend)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${legend_file})
configure_file(labels/cloud_legend.h.in cloud_legend.h @ONLY)
target_include_directories(nephos_geo PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
