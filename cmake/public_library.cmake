# libsoftsim.so, its headers and its CMake package: what `find_package(softsim)` gives to other projects.
# The command and the Python module link the static modules instead, so a wheel holds none of this.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(public_headers softsim.hpp core/error.hpp core/export.hpp core/version.hpp sim/stepper.hpp)

add_library(softsim_public SHARED lib/softsim/softsim.cpp)
set_target_properties(softsim_public PROPERTIES
  OUTPUT_NAME softsim
  EXPORT_NAME softsim
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}  # A minor release may add a field to a struct.
  LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_compile_features(softsim_public PUBLIC cxx_std_20)
target_include_directories(softsim_public INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Nothing in the library calls Stepper, so the linker would not take it from an archive.
target_link_libraries(softsim_public PRIVATE $<TARGET_OBJECTS:softsim_sim> softsim::softsim)
add_dependencies(softsim_public softsim_sim)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(softsim_public PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:--no-undefined)
endif()

if(SOFTSIM_DEVELOPER)
  # Never built here. It gives clang-tidy the flags for the outside program that the tests build.
  add_library(softsim_consumer OBJECT EXCLUDE_FROM_ALL tests/packaging/consumer/main.cpp)
  target_include_directories(softsim_consumer PRIVATE lib)
endif()

if(SKBUILD)
  set_target_properties(softsim_public PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

install(TARGETS softsim_public EXPORT softsim)
foreach(header ${public_headers})
  cmake_path(GET header PARENT_PATH module)
  install(FILES lib/softsim/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/softsim/${module})
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/softsim)
install(EXPORT softsim NAMESPACE softsim:: FILE softsim-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(softsim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/softsim-config.cmake ${PROJECT_BINARY_DIR}/softsim-config-version.cmake
  DESTINATION ${package_folder})
