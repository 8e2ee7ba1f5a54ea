#pragma once

#include "softsim/sim/job.hpp"

/// How much memory and work a job takes, so that one that is too large is refused before it starts.
namespace softsim {

/// A bound on the memory for a run's points, findings included. Measured: 7 kB a point and 26 bytes for each of its
/// name's. The rest is room for the process itself and its threads, under a cap as low as 1 GB.
double memory_for_points(const Scene& scene);

void require_memory_for(const Scene& scene);

/// Throws if `job`, which is of `scene`, would take one core over about an hour.
void require_bounded_work(const Job& job, const Scene& scene);

}  // namespace softsim
