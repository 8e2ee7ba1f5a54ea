# A project of someone else's. It knows softsim only as it is installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(softsim ${WANTED_VERSION} REQUIRED)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE softsim::softsim)
