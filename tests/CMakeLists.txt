add_executable(softsim_replay determinism/replay.cpp)
target_link_libraries(softsim_replay PRIVATE softsim_sim)
target_compile_options(softsim_replay PRIVATE -O0)  # It does no arithmetic, and is built many times.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(softsim_fuzz fuzz/targets.cpp)  # It links only under the `address` presets.
target_link_libraries(softsim_fuzz PRIVATE softsim::softsim -fsanitize=fuzzer)

find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS lib/*.cpp)
add_executable(softsim_tests ${sources})
target_link_libraries(softsim_tests PRIVATE softsim::softsim GTest::gtest_main)
target_compile_definitions(softsim_tests PRIVATE SOFTSIM_CORPORA="${PROJECT_SOURCE_DIR}/corpora")
target_compile_options(softsim_tests PRIVATE -O1)

add_executable(softsim_threads lib/threads_test.cpp)  # Under TSan, these tests are all that is built.
target_link_libraries(softsim_threads PRIVATE softsim_probe GTest::gtest_main)

add_executable(softsim_bench bench/step_batch.cpp bench/plain_loop.cpp bench/proof.cpp bench/matched.cpp bench/matched_loop.cpp)
set_target_properties(softsim_bench PROPERTIES UNITY_BUILD OFF)  # No loop under test may be inlined into its timer.
target_link_libraries(softsim_bench PRIVATE softsim::softsim benchmark::benchmark)
foreach(name bare_kernel bare_sweep bare_chains bare_vr bare_write)
  add_executable(softsim_${name} bench/${name}.cpp)
  target_link_libraries(softsim_${name} PRIVATE softsim::softsim)
  add_dependencies(softsim_bench softsim_${name})
endforeach()
target_sources(softsim_bare_kernel PRIVATE bench/plain_loop.cpp bench/processor.cpp)
set_target_properties(softsim_bare_kernel PROPERTIES UNITY_BUILD OFF)
target_link_libraries(softsim_bare_write PRIVATE hdf5::hdf5)
# Each peer gets the best that the compiler can do for this processor.
set_source_files_properties(bench/plain_loop.cpp bench/matched_loop.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-fno-math-errno")
