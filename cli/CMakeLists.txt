file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(softsim_cli ${sources})
set_target_properties(softsim_cli PROPERTIES OUTPUT_NAME softsim)
target_link_libraries(softsim_cli PRIVATE softsim::softsim CLI11::CLI11)
target_compile_options(softsim_cli PRIVATE -O1)  # It only parses options and prints, and builds in half the time.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # It alone needs CLI11.

if(SKBUILD)
  install(TARGETS softsim_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS softsim_cli)
endif()
