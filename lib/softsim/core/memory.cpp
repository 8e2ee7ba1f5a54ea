#include "softsim/core/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "softsim/core/error.hpp"

namespace softsim {

double memory_limit() {
  static const double of_machine = [] {
    double least = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
      if (double cap = 0; std::ifstream(file) >> cap) least = std::min(least, cap);
    }
    return least;
  }();
  rlimit space{};
  return getrlimit(RLIMIT_AS, &space) == 0 ? std::min(of_machine, static_cast<double>(space.rlim_cur)) : of_machine;
}

void require_memory(double bytes, std::string_view place, std::string_view what, std::string_view remedy) {
  if (const double limit = memory_limit(); bytes > limit) {
    throw Error(place,
                fmt::format("{} would need about {:.1f} GB of memory, and this process can have {:.1f}", what,
                            bytes / 1e9, limit / 1e9),
                remedy);
  }
}

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21U;
  if (std::align(page, page, block, bytes) != nullptr) madvise(block, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace softsim
