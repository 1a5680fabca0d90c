# Defines the target Nephos::OTB if OTB is found. Nephos's build and NephosConfig.cmake both include this.
set(nephos_cxx_standard ${CMAKE_CXX_STANDARD})
find_package(Boost QUIET COMPONENTS filesystem serialization)  # OTB's targets use it without looking for it
if(OTB_SOURCE_DIR)
  otb_module_impl()
  set(OTB_LIBRARIES ${OTBApplicationEngine_LIBRARIES} ${OTBLearningBase_LIBRARIES})
  get_directory_property(OTB_INCLUDE_DIRS INCLUDE_DIRECTORIES)
else()
  # From OTB 10 on, components are groups of modules.
  find_file(nephos_otb_groups CoreConfig.cmake PATHS ${OTB_DIR} NO_DEFAULT_PATH NO_CACHE)
  if(nephos_otb_groups)
    find_package(OTB QUIET COMPONENTS Core)
  else()
    find_package(OTB QUIET COMPONENTS OTBApplicationEngine)
  endif()
  if(NOT OTB_FOUND)
    message(STATUS "Nephos: OTB was not found; the otbcli_* launchers will run the nephos program")
    return()
  endif()
  # OTB 9's binaries have the learning framework in a package of its own.
  if(EXISTS ${OTB_MODULES_DIR}/OTBLearningBase.cmake)
    otb_module_config(OTB OTBApplicationEngine OTBLearningBase)
  endif()
endif()
# OTB has asked for C++14, and made the standard a requirement, which CUDA would inherit.
set(CMAKE_CXX_STANDARD ${nephos_cxx_standard})
set(CMAKE_CXX_STANDARD_REQUIRED OFF)

add_library(Nephos::OTB INTERFACE IMPORTED)
target_include_directories(Nephos::OTB INTERFACE ${OTB_INCLUDE_DIRS})
target_link_directories(Nephos::OTB INTERFACE ${OTB_LIBRARY_DIRS})
target_link_libraries(Nephos::OTB INTERFACE ${OTB_LIBRARIES} )
