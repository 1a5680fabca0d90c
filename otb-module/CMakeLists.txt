# Shared, so that applications chained in one process have one CUDA runtime between them.
add_library(nephos_otb SHARED itk_bridge.cpp)
target_link_libraries(nephos_otb PUBLIC nephos_core Nephos::OTB PRIVATE nephos_geo nephos_pipeline)
set_target_properties(nephos_otb PROPERTIES EXPORT_NAME otb)
target_link_options(nephos_otb PRIVATE LINKER:-z,nodelete LINKER:--as-needed)

# A library that OTB loads from lib/otb/<folder>.
function(nephos_loadable target folder)
  # Without nodelete, OTB unloads libgomp at exit under its running threads.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/otb/${folder} INSTALL_RPATH $ORIGIN/../..)
  install(TARGETS ${target} LIBRARY DESTINATION lib/otb/${folder})
endfunction()

if(TARGET OTBLearningBase)
  # In a folder of its own, because ITK loads everything on ITK_AUTOLOAD_PATH.
  add_library(nephos_learning_model MODULE learning_model.cpp)
  target_link_libraries(nephos_learning_model PRIVATE nephos_otb)
  nephos_loadable(nephos_learning_model plugins)
endif()
