# Takes the place of cmake/dependencies.cmake in a cross build. Everything up to `sim` builds from the host's headers.
foreach(name CLI11::CLI11 Eigen3::Eigen FastFloat::fast_float fmt::fmt hdf5::hdf5 hdf5::hdf5_hl hwy::hwy Iconv::Iconv
        nlohmann_json::nlohmann_json ZLIB::ZLIB)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
target_compile_definitions(hwy::hwy INTERFACE HWY_COMPILE_ONLY_STATIC)
find_package(Threads REQUIRED)

file(CONFIGURE OUTPUT tinygltf.cpp CONTENT "#define TINYGLTF_IMPLEMENTATION\n#include <tiny_gltf.h>\n")
add_library(tinygltf STATIC ${CMAKE_CURRENT_BINARY_DIR}/tinygltf.cpp)
target_compile_definitions(tinygltf PUBLIC TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE)
target_compile_options(tinygltf PRIVATE -O0 -w)
add_library(TinyGLTF::TinyGLTF ALIAS tinygltf)
