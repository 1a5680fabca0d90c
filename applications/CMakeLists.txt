file(GLOB sources CONFIGURE_DEPENDS *.cpp)
find_package(nlohmann_json 3.9 REQUIRED)

# Shared, so that applications chained in one process have one CUDA runtime between them.
add_library(nephos SHARED ${sources})
target_link_libraries(nephos PUBLIC nephos_core GDAL::GDAL PRIVATE nephos_geo nephos_pipeline nlohmann_json::nlohmann_json)
target_link_options(nephos PRIVATE LINKER:-z,nodelete LINKER:--as-needed)

# A program in lib/nephos, which users reach through a launcher or not at all.
function(nephos_program target name)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nephos INSTALL_RPATH $ORIGIN/..)
  install(TARGETS ${target} RUNTIME DESTINATION lib/nephos)
endfunction()

# A script in bin that runs `command`, and needs no variable set.
function(nephos_launcher name command)
  set(launcher ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/launcher.in ${launcher} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${launcher} DESTINATION bin)
endfunction()

file(GLOB program_sources CONFIGURE_DEPENDS program/*.cpp)
add_executable(nephos_main ${program_sources})
target_link_libraries(nephos_main PRIVATE nephos nlohmann_json::nlohmann_json)
target_compile_definitions(nephos_main PRIVATE NEPHOS_VERSION="${PROJECT_VERSION}")
nephos_program(nephos_main nephos)
nephos_launcher(nephos [["$here/../lib/nephos/nephos"]])

set(names)
foreach(source ${sources})
  file(STRINGS ${source} line REGEX "[{ ]\\.name = \"")
  if(line MATCHES "\"([A-Za-z]+)\"")
    list(APPEND names ${CMAKE_MATCH_1})
  endif()
endforeach()
set(NEPHOS_APPLICATIONS ${names} PARENT_SCOPE)

# Scripts and stored jobs that call the otbcli names work without OTB too.
if(NOT TARGET Nephos::OTB)
  foreach(name ${names})
    nephos_launcher(otbcli_${name} "\"$here/../lib/nephos/nephos\" ${name}")
  endforeach()
endif()
