#include "plain_loop.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace softsim::bench {
namespace {

using std::int64_t;

/// The coefficients are already inside the caps, so the peer spends nothing on those.
[[gnu::always_inline]] inline bool tick(const q8::Branches& k4, const q8::Branches& c4, int64_t limit,
                                        const q8::Q8Vec& q, q8::State& state) {
  auto& [p, v] = state;
  const std::size_t y = p[1] < q[1] ? 2 : 1;
  const q8::Q8Vec k{k4[0], k4[y], k4[3]};
  const q8::Q8Vec c{c4[0], c4[y], c4[3]};
  q8::Q8Vec d{};
  for (std::size_t i = 0; i < 3; ++i) {
    v[i] += ((q[i] - p[i]) * k[i]) / 1024 - (v[i] * c[i]) / 1024;
    d[i] = p[i] + v[i] - q[i];
  }
  const int64_t square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
  const bool clamped = square > limit * limit;
  if (clamped) {
    const auto n =
        std::max<int64_t>(1, static_cast<int64_t>(std::sqrt(static_cast<double>(square))));  // Exact below 2^52.
    for (std::size_t i = 0; i < 3; ++i) {
      d[i] = d[i] * limit / n;
      v[i] /= 2;
    }
  }
  for (std::size_t i = 0; i < 3; ++i) {
    if (k[i] > 0 && c[i] > 0 && std::abs(d[i]) * k[i] < 1024 && std::abs(v[i]) * c[i] < 1024) d[i] = v[i] = 0;
    p[i] = q[i] + d[i];
  }
  return clamped;
}

}  // namespace

int64_t plain_point_by_point(const q8::Batch& batch, std::span<q8::State> states) {
  int64_t clamped = 0;
  for (std::size_t point = 0; point < states.size(); ++point) {
    q8::State state{batch.anchors[0], {}};
    for (const q8::Q8Vec& anchor : batch.anchors.subspan(1)) {
      clamped += tick(batch.k[point], batch.c[point], 256 * batch.clamp_units[point], anchor, state) ? 1 : 0;
    }
    states[point] = state;
  }
  return clamped;
}

int64_t plain_tick_by_tick(const q8::Batch& batch, std::span<q8::State> states) {
  int64_t clamped = 0;
  std::ranges::fill(states, q8::State{batch.anchors[0], {}});
  for (const q8::Q8Vec anchor : batch.anchors.subspan(1)) {
    for (std::size_t point = 0; point < states.size(); ++point) {
      clamped += tick(batch.k[point], batch.c[point], 256 * batch.clamp_units[point], anchor, states[point]) ? 1 : 0;
    }
  }
  return clamped;
}

}  // namespace softsim::bench
