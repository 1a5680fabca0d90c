add_library(nephos_otb SHARED itk_bridge.cpp otb_application.cpp)
target_link_libraries(nephos_otb PUBLIC nephos Nephos::OTB)
set_target_properties(nephos_otb PROPERTIES EXPORT_NAME otb INSTALL_RPATH $ORIGIN)
target_link_options(nephos_otb PRIVATE LINKER:-z,nodelete LINKER:--as-needed)

# A library that OTB loads from lib/otb/<folder>.
function(nephos_loadable target folder)
  # Without nodelete, OTB unloads libgomp at exit under its running threads.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/otb/${folder} INSTALL_RPATH $ORIGIN/../..)
  install(TARGETS ${target} LIBRARY DESTINATION lib/otb/${folder})
endfunction()

if(OTB_SOURCE_DIR)
  set(OTB_LAUNCHER "$here/otbApplicationLauncherCommandLine")
  set(OTB_APPLICATION_PATH ${CMAKE_INSTALL_PREFIX}/lib/otb/applications)
else()
  find_program(OTB_LAUNCHER otbApplicationLauncherCommandLine REQUIRED
    HINTS ${OTB_DIR}/../../../bin ${OTB_DIR}/../../../../bin)
endif()

foreach(name ${NEPHOS_APPLICATIONS})
  add_library(otbapp_${name} MODULE module.cpp)
  target_compile_definitions(otbapp_${name} PRIVATE NEPHOS_APPLICATION="${name}")
  target_link_libraries(otbapp_${name} PRIVATE nephos_otb)
  nephos_loadable(otbapp_${name} applications)
  set_target_properties(otbapp_${name} PROPERTIES PREFIX "")
  nephos_launcher(otbcli_${name} "\"\${NEPHOS_OTB_LAUNCHER:-${OTB_LAUNCHER}}\" ${name}")
endforeach()

add_executable(describe_otb describe.cpp)
target_link_libraries(describe_otb PRIVATE nephos_otb)
target_compile_definitions(describe_otb PRIVATE OTB_APPLICATIONS="${OTB_APPLICATION_PATH}")
nephos_program(describe_otb describe-otb)

if(TARGET OTBLearningBase)
  # In a folder of its own, because ITK loads everything on ITK_AUTOLOAD_PATH.
  add_library(nephos_learning_model MODULE learning_model.cpp)
  target_link_libraries(nephos_learning_model PRIVATE nephos_otb)
  nephos_loadable(nephos_learning_model plugins)
endif()
