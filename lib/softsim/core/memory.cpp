#include "softsim/core/memory.hpp"

#include <sys/mman.h>

#include <memory>

namespace softsim {

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21U;
  if (std::align(page, page, block, bytes) != nullptr) madvise(block, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace softsim
