#include "softsim/probe/marker_fit.hpp"

#include <fmt/format.h>

#include <Eigen/Dense>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "softsim/solver/matched_scalar.hpp"

namespace softsim {
namespace {

constexpr double high_pass_hz = 1;
constexpr double lead_in_s = 1;  ///< For the unknown start to die away.
constexpr double least_marker_hz = 0.75;
constexpr Range marker_zetas{0.005, 2};

/// A tracker's origin and three axes, as columns.
using Frame34 = Eigen::Matrix<double, 3, 4>;

Frame34 to_columns(const Basis& basis) {
  Frame34 columns;
  columns << basis.origin.x, basis.x.x, basis.y.x, basis.z.x, basis.origin.y, basis.x.y, basis.y.y, basis.z.y,
      basis.origin.z, basis.x.z, basis.y.z, basis.z.z;
  return columns;
}

struct MarkerRow {
  Frame34 rigid;  ///< The marker's place from the tracker, negated, and the tracker's axes.
  Frame34 acceleration;
  Frame34 jerk;
};

/// An anchor is linear in its offset, and so is a spring's motion. So for any one spring the offset is a regression.
class MarkerProblem {
 public:
  MarkerProblem(std::span<const MarkerRow> rows, double step_s) : rows_(rows), step_s_(step_s) {}

  struct Solution {
    double squares = 0;
    Vec3 offset_m;
  };

  /// With no mode, the mount is rigid. Slow motion, such as a limb's, is filtered out of both sides alike.
  [[nodiscard]] Solution solve(const std::optional<Mode>& mode) const {
    const double omega = 2 * std::numbers::pi * mode.value_or(Mode{}).natural_hz;
    const matched::Branch branch{omega * omega, 2 * mode.value_or(Mode{}).zeta * omega, 0};
    const matched::Response response = matched::response(branch, step_s_);
    const double leak = 1 - std::exp(-2 * std::numbers::pi * high_pass_hz * step_s_);
    Frame34 offsets = Frame34::Zero();
    Frame34 speeds = Frame34::Zero();
    std::array<Frame34, 2> levels{rows_[0].rigid, Frame34::Zero()};
    Eigen::Matrix4d products = Eigen::Matrix4d::Zero();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (Eigen::Index each = 0; mode && each < offsets.size(); ++each) {
        const matched::Phase change =
            matched::scalar::advance(branch, response, {offsets(each), speeds(each)},
                                     {0, 0, rows_[row].acceleration(each), rows_[row].jerk(each)});
        offsets(each) += change.offset;
        speeds(each) += change.velocity;
      }
      Frame34 quick = rows_[row].rigid + offsets;
      for (Frame34& level : levels) {
        level += (quick - level) * leak;
        quick -= level;
      }
      if (static_cast<double>(row) * step_s_ >= lead_in_s) products.noalias() += quick.transpose().lazyProduct(quick);
    }
    // The ridge settles an offset along an axis that never turns, which changes nothing.
    const Eigen::Matrix3d normal =
        products.bottomRightCorner<3, 3>() + Eigen::Matrix3d::Identity() * (1e-9 * products.trace() + 1e-100);
    const Eigen::Vector3d offset = -(normal.inverse() * products.bottomLeftCorner<3, 1>());
    return {std::max(0.0, products(0, 0) + offset.dot(products.bottomLeftCorner<3, 1>())),
            {offset.x(), offset.y(), offset.z()}};
  }

  [[nodiscard]] double most_hz() const { return std::min(0.3 / step_s_, 30.0); }

  /// A grid, and then a pattern search, both in ratios.
  [[nodiscard]] Mode best_mode(const Progress& progress) const {
    Mode best;
    double least = HUGE_VAL;
    const auto attempt = [&](double hz, double zeta) {
      const Mode mode{std::clamp(hz, least_marker_hz, most_hz()), 0,
                      std::clamp(zeta, marker_zetas.least, marker_zetas.most)};
      const double squares = solve(mode).squares;
      if (!(squares < least)) return false;
      least = squares;
      best = mode;
      return true;
    };
    constexpr int frequencies = 48;
    for (int index = 0; index <= frequencies; ++index) {
      progress("fitting", static_cast<double>(index) / frequencies);
      for (const double zeta : {0.05, 0.2, 0.7}) {
        attempt(least_marker_hz * std::pow(most_hz() / least_marker_hz, static_cast<double>(index) / frequencies),
                zeta);
      }
    }
    for (int halvings = 0, moves = 0; halvings < 12 && moves < 400; ++moves) {
      progress("fitting", 1);
      const double ratio = std::exp(std::ldexp(0.04, -halvings));
      const double wide = std::pow(ratio, 8);
      const auto [hz, damped_hz, zeta] = best;
      if (!attempt(hz * ratio, zeta) && !attempt(hz / ratio, zeta) && !attempt(hz, zeta * wide) &&
          !attempt(hz, zeta / wide))
        ++halvings;
    }
    return best;
  }

 private:
  std::span<const MarkerRow> rows_;
  double step_s_;
};

std::vector<MarkerRow> marker_rows(const Trace& trace, const Tracker& anchor, const Tracker& marker, double step_s) {
  std::vector<MarkerRow> rows;
  Path path{pose_at(anchor, trace.from_s)};
  for (int row = 1; trace.from_s + row * step_s <= trace.to_s; ++row) {
    const Pose pose = pose_at(anchor, trace.from_s + row * step_s);
    Basis rigid = basis_of(pose);
    rigid.origin = pose.position_m - pose_at(marker, trace.from_s + row * step_s).position_m;
    const Arc arc = extend(path, pose, step_s, step_s);
    if (row > 2) {
      rows.push_back(
          {to_columns(rigid), to_columns(arc.acceleration), to_columns(arc.jerk)});  // The first two start from rest.
    }
  }
  return rows;
}

}  // namespace

MarkerFit fit_marker(const Trace& trace, const Tracker& anchor, const Tracker& marker, const std::string& place,
                     const Progress& progress) {
  for (const Tracker* tracker : {&anchor, &marker}) {
    for (const Break& each : tracker->breaks) {
      if (!each.overlaps(trace.from_s, trace.to_s)) continue;
      throw Error(place, fmt::format("{} has a break from {:.3f} to {:.3f} s", tracker->name, each.begin_s, each.end_s),
                  "Choose a span without one with --from and --to");
    }
  }
  const double step_s = std::max({anchor.usual_step_s, marker.usual_step_s, 0.001});
  const double duration_s = trace.to_s - trace.from_s;
  if (step_s > 0.1 || duration_s < 4 * lead_in_s || duration_s / step_s > 2e5) {
    throw Error(
        place, fmt::format("the span lasts {:.3g} s, at {:.3g} frames a second", duration_s, 1 / step_s),
        "A fit takes 4 s or more, at 10 frames a second or more, and up to 200,000 frames. See --from and --to");
  }
  const std::vector<MarkerRow> rows = marker_rows(trace, anchor, marker, step_s);
  const MarkerProblem whole(rows, step_s);
  const Mode mode = whole.best_mode(progress);
  const auto [squares, offset_m] = whole.solve(mode);
  const double rigid = whole.solve(std::nullopt).squares;
  const auto refuse = [&](const std::string& cause) {
    throw Error(place,
                fmt::format("{} does not move as a mass on a spring from {}: {}", marker.name, anchor.name, cause),
                "Name the tracker that it hangs from with --follow, and choose a span that shakes it");
  };
  if (rigid < 1e-10 * static_cast<double>(rows.size())) refuse("it is fixed to it, or neither moves");
  const double explained = 1 - squares / rigid;
  if (!(explained >= 0.5))
    refuse(fmt::format("the best spring explains {:.0f}% of its motion", 100 * std::max(0.0, explained)));
  if (mode.natural_hz < 1.02 * least_marker_hz || mode.natural_hz > 0.98 * whole.most_hz() ||
      mode.zeta > 0.98 * marker_zetas.most) {
    refuse(fmt::format("the best is outside {} to {:.3g} Hz, or has a damping ratio over 2", least_marker_hz,
                       whole.most_hz()));
  }
  const Mode early = MarkerProblem(std::span(rows).first(rows.size() / 2), step_s).best_mode(progress);
  const Mode late = MarkerProblem(std::span(rows).last(rows.size() / 2), step_s).best_mode(progress);
  const MarkerFit fit{mode, offset_m, explained, std::abs(early.natural_hz - late.natural_hz) / mode.natural_hz,
                      std::abs(early.zeta - late.zeta) / mode.zeta};
  if (fit.frequency_spread > 0.2) {
    refuse(fmt::format("the first half of the span gives {:.3g} Hz, and the second {:.3g}", early.natural_hz,
                       late.natural_hz));
  }
  return fit;
}

Json to_json(const MarkerFit& fit) {
  return {{"offset_m", {fit.offset_m.x, fit.offset_m.y, fit.offset_m.z}},
          {"explained_share", fit.explained_share},
          {"frequency_spread", fit.frequency_spread},
          {"zeta_spread", fit.zeta_spread}};
}

}  // namespace softsim
