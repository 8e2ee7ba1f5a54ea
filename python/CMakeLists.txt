find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# pip puts pybind11 in a new folder for each build, and ccache would take that for a change.
file(COPY ${pybind11_INCLUDE_DIR}/pybind11 DESTINATION include)
set_target_properties(pybind11::pybind11_headers PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/include)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE softsim::softsim)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Export nothing but the module's entry: h5py brings its own HDF5 into the same process.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
endif()
install(TARGETS _core DESTINATION softsim)
