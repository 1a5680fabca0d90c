# Finds OTB, in $OTB_DIR if that is set, and defines nephos_otb_libraries and nephos_application().
find_package(Boost QUIET COMPONENTS filesystem serialization)  # OTB's targets use it without looking for it
find_package(OTB REQUIRED COMPONENTS OTBApplicationEngine OTBLearningBase)
# OTB has asked for C++14, and made the standard a requirement, which CUDA would inherit.
set(CMAKE_CXX_STANDARD 20)
unset(CMAKE_CXX_STANDARD_REQUIRED)
find_package(GDAL 3.6 REQUIRED)
find_program(OTB_LAUNCHER otbApplicationLauncherCommandLine REQUIRED
  HINTS ${OTB_DIR}/../../../bin ${OTB_DIR}/../../../../bin)

add_library(nephos_otb_libraries INTERFACE)
target_include_directories(nephos_otb_libraries SYSTEM INTERFACE ${OTB_INCLUDE_DIRS})
target_link_directories(nephos_otb_libraries INTERFACE ${OTB_LIBRARY_DIRS})
target_link_libraries(nephos_otb_libraries INTERFACE ${OTB_LIBRARIES} GDAL::GDAL)

# An application, and a launcher that needs no variable set.
function(nephos_application name source)
  add_library(otbapp_${name} MODULE ${source})
  target_link_libraries(otbapp_${name} PRIVATE nephos_application)
  # Without nodelete, OTB unloads libgomp at exit under its running threads.
  target_link_options(otbapp_${name} PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
  set_target_properties(otbapp_${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/otb/applications)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/otbcli.in ${PROJECT_BINARY_DIR}/bin/otbcli_${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()
