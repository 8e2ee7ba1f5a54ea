#pragma once

#include <cstddef>
#include <string_view>

namespace softsim {

/// The most bytes that this process could have: the least of the machine's memory, `ulimit -v` and its container's cap.
double memory_limit();

/// Throws, before the work starts, if `what` needs more than that.
void require_memory(double bytes, std::string_view place, std::string_view what, std::string_view remedy);

/// Asks the system to back a large block with huge pages. It may decline, and a small block is left alone.
void prefer_huge_pages(void* block, std::size_t bytes);

/// `reserve`, for a container that will be filled. In pages of 4 kB, the faults cost more than the filling.
template <typename Container>
void reserve_large(Container& container, std::size_t size) {
  container.reserve(size);
  prefer_huge_pages(container.data(), size * sizeof(typename Container::value_type));
}

}  // namespace softsim
