# The toolchain for a static aarch64 build of softsim_replay, with Debian's cross compiler.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(SOFTSIM_DEPENDENCIES ${CMAKE_CURRENT_LIST_DIR}/header_dependencies.cmake)
