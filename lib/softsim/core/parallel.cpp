#include "softsim/core/parallel.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "softsim/core/error.hpp"

namespace softsim {

std::size_t thread_count(std::int64_t requested) {
  if (requested < 0 || requested > 1024) {
    throw Error("threads", fmt::format("{} is out of range", requested), "Give 1 to 1024, or 0 for one a core");
  }
  if (requested > 0) return static_cast<std::size_t>(requested);
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<std::size_t>(CPU_COUNT(&cores));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work,
                  const std::function<void(double)>& between) {
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  const auto take_items = [&](bool is_caller) {
    try {
      for (std::size_t item = next++; item < count; item = next++) {
        if (is_caller && between) between(static_cast<double>(item) / static_cast<double>(count));
        work(item);
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(failure_mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t started = 1; started < std::min(threads, count); ++started) {
      try {
        others.emplace_back(take_items, false);
      } catch (const std::system_error&) {
        break;  // The system has no more threads to give. Fewer reach the same result.
      }
    }
    take_items(true);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace softsim
