#pragma once

#include <functional>

/// What an x86-64 processor with AVX2 does and can do, found without its counters, which a virtual machine hides.
/// Elsewhere each gives zero.
namespace softsim::bench {

struct Counts {
  double instructions = 0;
  double vector_operations = 0;  ///< Those with a VEX or EVEX prefix, less the moves, which need no vector unit.
};

/// Exact: `work` is run one instruction at a time.
Counts count_instructions(const std::function<void()>& work);

/// From a chain of multiplications, which take three cycles each.
double clock_hz();

/// From independent additions of 16-bit lanes, in vectors of 512 bits or of 256.
double vector_operations_a_second(bool is_512);

}  // namespace softsim::bench
