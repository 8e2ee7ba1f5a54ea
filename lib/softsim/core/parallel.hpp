#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace softsim {

/// How many threads a user's request means: itself, or for 0 one for each core that the process may use.
/// Throws outside 0..1024.
std::size_t thread_count(std::int64_t requested);

/// Calls `work(i)` once for each i below `count`, on up to `threads` threads, of which the caller's is one.
/// `between` runs on the caller's thread before each of its items, with the share of items handed out.
/// The first exception from either stops the handing out, and is thrown again once every thread is done.
void parallel_for(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& work,
                  const std::function<void(double)>& between = {});

}  // namespace softsim
