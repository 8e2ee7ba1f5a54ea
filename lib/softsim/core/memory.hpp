#pragma once

#include <cstddef>

namespace softsim {

/// Asks the system to back a large block with huge pages. It may decline, and a small block is left alone.
void prefer_huge_pages(void* block, std::size_t bytes);

/// `reserve`, for a container that will be filled. In pages of 4 kB, the faults cost more than the filling.
template <typename Container>
void reserve_large(Container& container, std::size_t size) {
  container.reserve(size);
  prefer_huge_pages(container.data(), size * sizeof(typename Container::value_type));
}

}  // namespace softsim
