cmake_minimum_required(VERSION 3.22)

file(STRINGS lib/softsim/core/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(softsim VERSION ${version} LANGUAGES C CXX)  # Finding HDF5 needs C.

option(SOFTSIM_DEVELOPER "Treat warnings as errors, and add the targets under tests/" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Most of a file's build is its headers, so files are compiled in batches. A name that is private to a file must
# therefore be unique in its folder.
option(CMAKE_UNITY_BUILD "Compile several source files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14 CACHE STRING "Source files in a batch, or 0 for a whole folder")

# With a base folder, ccache sees relative paths, so every build/NAME of every checkout shares its objects.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 reports it, falsely, inside std::string's own concatenation.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Wno-deprecated-declarations)  # Clang reports them inside libstdc++ 12.
endif()
if(SOFTSIM_DEVELOPER)
  string(APPEND CMAKE_CXX_FLAGS " -Werror")  # Where CXXFLAGS=-Werror puts it, so such a build shares these objects.
endif()

if(NOT SOFTSIM_DEPENDENCIES)  # A toolchain file may name its own.
  set(SOFTSIM_DEPENDENCIES cmake/dependencies.cmake)
endif()
include(${SOFTSIM_DEPENDENCIES})
add_subdirectory(lib)
add_subdirectory(cli)
include(cmake/public_library.cmake)
if(SKBUILD)
  add_subdirectory(python)
endif()
if(SOFTSIM_DEVELOPER)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
