add_library(nephos_application STATIC application.cpp progress.cpp texture_options.cpp)
target_link_libraries(nephos_application PUBLIC nephos_otb)

if(OTB_SOURCE_DIR)
  set(OTB_LAUNCHER "$here/otbApplicationLauncherCommandLine")
else()
  find_program(OTB_LAUNCHER otbApplicationLauncherCommandLine REQUIRED
    HINTS ${OTB_DIR}/../../../bin ${OTB_DIR}/../../../../bin)
endif()

# An application, and a launcher that needs no variable set.
function(nephos_application name source)
  add_library(otbapp_${name} MODULE ${source})
  target_link_libraries(otbapp_${name} PRIVATE nephos_application)
  nephos_loadable(otbapp_${name} applications)
  set_target_properties(otbapp_${name} PROPERTIES PREFIX "")
  set(launcher ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/otbcli_${name})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/otbcli.in ${launcher} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${launcher} DESTINATION bin)
endfunction()

nephos_application(ClassifyPNN classify_pnn.cpp)
nephos_application(ConvexHulls convex_hulls.cpp)
nephos_application(ImportMODIS import_modis.cpp)
nephos_application(StackBands stack_bands.cpp)
nephos_application(TextureFeatures texture_features.cpp)
nephos_application(TrainPNN train_pnn.cpp)
