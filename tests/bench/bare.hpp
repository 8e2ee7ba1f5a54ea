#pragma once

#include <chrono>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <span>

#include "softsim/core/json.hpp"

/// What the programs share that time one part of the library for the Python side.
namespace softsim::bench {

template <typename Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A whole `main`, for a program of `count` arguments.
inline int print_json(Json (*measure)(std::span<char*> words), int count, int argc, char** argv) try {
  if (argc != count + 1) throw std::invalid_argument("The top of this program's source gives its arguments.");
  return std::puts(measure(std::span(argv + 1, argv + argc)).dump().c_str()) < 0 ? 3 : 0;
} catch (const std::exception& error) {
  std::ignore = std::fputs(error.what(), stderr);
  return 2;
}

}  // namespace softsim::bench
