#include "softsim/probe/impulses.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace softsim {
namespace {

constexpr std::size_t taylor_terms = 20;

struct GaussNode {
  double share;
  double weight;
};

/// Six, on 0 to 1.
constexpr std::array<GaussNode, 6> gauss_nodes{{{0.033765242898423986, 0.085662246189585172},
                                                {0.16939530676686774, 0.18038078652406930},
                                                {0.38069040695840155, 0.23395696728634552},
                                                {0.61930959304159845, 0.23395696728634552},
                                                {0.83060469323313226, 0.18038078652406930},
                                                {0.96623475710157601, 0.085662246189585172}}};

/// In which the motion turns by a radian, or falls by a factor of e.
double pieces_in(const matched::Branch& branch, double span_s) {
  return std::max(1.0, std::ceil(std::max(branch.c, std::sqrt(branch.k)) * span_s));
}

/// The velocity's coefficients, in powers of the share of `span_s`.
std::array<double, taylor_terms> velocity_series(const matched::Branch& branch, const matched::Phase& start,
                                                 const matched::Drive& drive, double span_s) {
  const std::array force{drive.gravity - drive.acceleration - branch.drag * drive.velocity,
                         -(drive.jerk + branch.drag * drive.acceleration) * span_s,
                         -branch.drag * drive.jerk * span_s * span_s / 2};
  std::array<double, taylor_terms> series{start.velocity};
  double offset = start.offset;
#pragma GCC unroll 20
  for (std::size_t power = 0; power + 1 < taylor_terms; ++power) {
    const double rise = span_s * (1 / static_cast<double>(power + 1));
    series[power + 1] =
        ((power < force.size() ? force[power] : 0) - branch.k * offset - branch.c * series[power]) * rise;
    offset = series[power] * rise;
  }
  return series;
}

/// Returns where the piece ends.
matched::Phase integrate_piece(const matched::Branch& branch, const matched::Phase& start, const matched::Drive& drive,
                               double span_s, Impulses& sums) {
  const std::array<double, taylor_terms> series = velocity_series(branch, start, drive, span_s);
  std::array<double, gauss_nodes.size()> speeds{};
  matched::Phase end{start.offset, 0};
#pragma GCC unroll 20
  for (std::size_t left = taylor_terms; left > 0; --left) {
#pragma GCC unroll 6
    for (std::size_t node = 0; node < speeds.size(); ++node)
      speeds[node] = speeds[node] * gauss_nodes[node].share + series[left - 1];
    end.velocity += series[left - 1];
  }
  double offset_integral = start.offset * span_s;
  for (std::size_t node = 0; node < speeds.size(); ++node) {
    const double t = gauss_nodes[node].share * span_s;
    const double dt = gauss_nodes[node].weight * span_s;
    const double speed = speeds[node];
    const double carried = drive.velocity + (drive.acceleration + drive.jerk * t / 2) * t;
    const auto add = [&](double ByForce::* term, double force) {
      sums.momentum.*term += force * dt;
      sums.work.*term += force * dt * speed;
    };
    add(&ByForce::gravity, drive.gravity);
    add(&ByForce::anchor, -(drive.acceleration + drive.jerk * t));
    add(&ByForce::damper, (branch.drag - branch.c) * speed);
    add(&ByForce::drag, -branch.drag * (speed + carried));
    sums.travel += speed * dt;
    end.offset += speed * dt;
    offset_integral += speed * (span_s - t) * dt;
  }
  sums.spring -= branch.k * offset_integral;
  return end;
}

}  // namespace

bool can_integrate(const matched::Branch& branch, double span_s) { return pieces_in(branch, span_s) <= 256; }

void integrate(const matched::Branch& branch, matched::Phase start, matched::Drive drive, double span_s,
               Impulses& sums) {
  const double pieces = pieces_in(branch, span_s);
  const double piece_s = span_s / pieces;
  for (auto left = static_cast<int>(pieces); left > 0; --left) {
    start = integrate_piece(branch, start, drive, piece_s, sums);
    drive.velocity += (drive.acceleration + drive.jerk * piece_s / 2) * piece_s;
    drive.acceleration += drive.jerk * piece_s;
  }
}

}  // namespace softsim
