# One static library for each module. Each sees only the modules before it.
set(previous "")
macro(softsim_module name)
  file(GLOB sources CONFIGURE_DEPENDS softsim/${name}/*.cpp)
  add_library(softsim_${name} STATIC ${sources})
  target_link_libraries(softsim_${name} PUBLIC ${previous} PRIVATE ${ARGN})
  # -ffp-contract=off is not enough: GCC's vectoriser fuses a quaternion product all the same.
  target_compile_options(softsim_${name} PRIVATE -fno-tree-vectorize -fno-math-errno)
  set(previous softsim_${name})
endmacro()

softsim_module(core Iconv::Iconv FastFloat::fast_float)
softsim_module(math)
softsim_module(trace FastFloat::fast_float TinyGLTF::TinyGLTF)
softsim_module(rig)
softsim_module(solver hwy::hwy)
# Each includes itself.
set_source_files_properties(softsim/solver/q8_lanes.cpp softsim/solver/matched_lanes.cpp softsim/solver/vrm_lanes.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
softsim_module(vr)
softsim_module(bulk)
softsim_module(scene)
softsim_module(sim)
softsim_module(probe Eigen3::Eigen)
softsim_module(store hdf5::hdf5 hdf5::hdf5_hl ZLIB::ZLIB)
add_library(softsim::softsim ALIAS ${previous})

target_include_directories(softsim_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(softsim_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

foreach(preset body cluster recoil suspension tissue vr-body vr-sabres)
  set(file ${PROJECT_SOURCE_DIR}/corpora/scenes/${preset}.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND PRESET_ROWS "Preset{\"${preset}\", R\"json(${text})json\"},")
endforeach()
configure_file(softsim/scene/presets.cpp.in presets.cpp @ONLY)
target_sources(softsim_scene PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/presets.cpp)
