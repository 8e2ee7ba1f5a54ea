// Rebuilds a collapsed group's particles from what it kept (spec 20.2).
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

#include "softsim/bulk/draws.hpp"
#include "softsim/bulk/particles.hpp"

namespace softsim::bulk::particles {
namespace {

constexpr int most_attempts = 128;
constexpr int most_scale_rounds = 48;

void center(std::span<Vec3> values, std::span<const double> masses_kg) {
  const Vec3 mean = mean_of(values, masses_kg);
  for (Vec3& value : values) value = value - mean;
}

class Expansion {
 public:
  Expansion(const Model& model, const Summary& summary, std::size_t group, std::int64_t tick)
      : model_(&model),
        summary_(&summary),
        mass_kg_(model.spans[group].mass_kg),
        masses_kg_(model.spans[group].of(model.masses_kg)),
        draws_({static_cast<std::uint64_t>(model.coarsening.seed), group, static_cast<std::uint64_t>(tick)}) {}

  /// A target that is out of reach gives way to the next that is simpler.
  std::vector<Vec3> offsets() {
    const CloseOn close_on = model_->params.attraction_n_m2_kg2 > 0 ? model_->coarsening.close_on : CloseOn::moments;
    for (int attempt = 0; attempt < (close_on == CloseOn::shells ? most_attempts : 0); ++attempt) {
      if (std::optional<std::vector<Vec3>> found = in_shells(attempt)) return std::move(*found);
    }
    std::vector<Vec3> offsets_m = with_moments();
    if (close_on != CloseOn::moments)
      std::ignore = bind(offsets_m, masses_kg_, {0, offsets_m.size()}, summary_->binding(), 1);
    return offsets_m;
  }

  std::vector<Vec3> velocities(std::span<const Vec3> offsets_m) {
    const std::vector<std::size_t> order = outward_order(offsets_m);
    const std::vector<double> masses_kg = masses_in(order);
    std::vector<Vec3> velocities_m_s(order.size());
    for (std::size_t shell = 0; shell < shell_count(order.size()); ++shell) {
      const Span members = shell_of(order.size(), shell);
      std::vector<Vec3> drawn = in_ball(members.count());
      center(drawn, members.of(masses_kg));
      double kinetic_j = 0;
      for (std::size_t index = 0; index < drawn.size(); ++index) {
        kinetic_j += dot(drawn[index], drawn[index]) * (masses_kg[members.first + index] * 0.5);
      }
      const double scale = drawn.size() > 1 ? std::sqrt(summary_->kinetic_j[shell] / kinetic_j) : 0;
      for (std::size_t index = 0; index < drawn.size(); ++index) {
        velocities_m_s[order[members.first + index]] = drawn[index] * scale;
      }
    }
    return velocities_m_s;
  }

 private:
  std::vector<Vec3> in_ball(std::size_t count) {
    std::vector<Vec3> drawn(count);
    for (Vec3& each : drawn) each = draws_.in_ball();
    return drawn;
  }

  [[nodiscard]] std::vector<double> masses_in(std::span<const std::size_t> order) const {
    std::vector<double> masses_kg;
    for (const std::size_t index : order) masses_kg.push_back(masses_kg_[index]);
    return masses_kg;
  }

  /// Makes one component of `drawn` a unit, at right angles to the earlier ones, with the masses as weights.
  void whiten(std::span<Vec3> drawn, std::size_t axis) const {
    const auto product = [&](std::size_t other) {
      double sum = 0;
      for (std::size_t index = 0; index < drawn.size(); ++index) {
        sum += (drawn[index][axis] * drawn[index][other]) * masses_kg_[index];
      }
      return sum;
    };
    for (std::size_t other = 0; other < axis; ++other) {
      const double shared = product(other);
      for (Vec3& each : drawn) each[axis] -= each[other] * shared;
    }
    const double size = std::sqrt(product(axis));
    for (Vec3& each : drawn) each[axis] /= size;
  }

  std::vector<Vec3> with_moments() {
    std::vector<Vec3> drawn = in_ball(masses_kg_.size());
    const std::size_t rank = std::min<std::size_t>(3, drawn.size() - 1);
    for (int pass = 0; pass < 2; ++pass) {
      center(drawn, masses_kg_);
      for (std::size_t axis = 0; axis < rank; ++axis) whiten(drawn, axis);
    }
    // Cholesky's factor, pivoted so that it takes a flat or a straight group.
    std::array<Vec3, 3> left = summary_->moments_kg_m2;
    std::vector<Vec3> offsets_m(drawn.size());
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const std::array diagonal{left[0].x, left[1].y, left[2].z};
      const auto pivot = static_cast<std::size_t>(std::ranges::max_element(diagonal) - diagonal.begin());
      if (!(diagonal[pivot] > summary_->spread() * 1e-14)) break;
      const Vec3 column = left[pivot] * (1 / std::sqrt(diagonal[pivot]));
      for (std::size_t row = 0; row < 3; ++row) left[row] = left[row] - column * column[row];
      for (std::size_t index = 0; index < drawn.size(); ++index) {
        offsets_m[index] = offsets_m[index] + column * drawn[index][axis];
      }
    }
    return offsets_m;
  }

  /// Scales a shell to a binding energy, by Newton's method on its inverse. Returns false, and leaves it, if none does.
  [[nodiscard]] bool bind(std::span<Vec3> offsets_m, std::span<const double> masses_kg, const Span& shell,
                          double target_j, double scale) const {
    std::array bracket{0.0, HUGE_VAL};
    for (int round = 0; round < most_scale_rounds; ++round) {
      const auto [energy_j, slope_j] = binding_of(model_->params, offsets_m, masses_kg, shell, scale);
      if (std::abs(energy_j - target_j) <= target_j * -1e-13) {
        for (Vec3& each : shell.of(offsets_m)) each = each * scale;
        return true;
      }
      bracket[energy_j < target_j ? 0 : 1] = scale;
      const double next = scale + (energy_j * (1 - energy_j / target_j)) / slope_j;
      scale = next > bracket[0] && next < bracket[1] ? next : std::min(scale * 2, (bracket[0] + bracket[1]) * 0.5);
    }
    return false;
  }

  /// About the unit sphere, with its own centre of mass at the origin, so that scaling it moves no centre.
  void draw_shell(std::span<Vec3> offsets_m, std::span<const double> masses_kg, double thickness) {
    for (Vec3& each : offsets_m) each = rig::unit(draws_.in_ball(), rig::up);
    for (int round = 0; round < 4; ++round) {
      center(offsets_m, masses_kg);
      for (Vec3& each : offsets_m) each = rig::unit(each, rig::up);
    }
    for (Vec3& each : offsets_m) each = each * (1 + draws_.real() * thickness);
    center(offsets_m, masses_kg);
  }

  std::optional<std::vector<Vec3>> in_shells(int attempt) {
    const std::size_t count = masses_kg_.size();
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t index = 1; index < count; ++index) std::swap(order[index], order[draws_.word() % (index + 1)]);
    const std::vector<double> masses_kg = masses_in(order);
    std::vector<Vec3> sorted_m(count);
    double reach = -1;
    for (std::size_t shell = 0; shell < shell_count(count); ++shell) {
      const Span members = shell_of(count, shell);
      draw_shell(members.of(sorted_m), members.of(masses_kg), 0.5 / (attempt + 1));
      if (!bind(sorted_m, masses_kg, members, summary_->binding_j[shell], std::sqrt(summary_->spread() / mass_kg_))) {
        return std::nullopt;
      }
      const double within = reach;
      for (const Vec3& each : members.of(sorted_m)) {
        if (!(dot(each, each) > within * 1.000001)) return std::nullopt;
        reach = std::max(reach, dot(each, each));
      }
    }
    std::vector<Vec3> offsets_m(count);
    for (std::size_t index = 0; index < count; ++index) offsets_m[order[index]] = sorted_m[index];
    return offsets_m;
  }

  const Model* model_;
  const Summary* summary_;
  double mass_kg_;
  std::span<const double> masses_kg_;
  Draws draws_;
};

}  // namespace

void expand(const Model& model, State& state, std::size_t group, std::int64_t tick) {
  const Summary& summary = state.groups[group].summary;
  Expansion expansion(model, summary, group, tick);
  const std::vector<Vec3> offsets_m = expansion.offsets();
  const std::vector<Vec3> velocities_m_s = expansion.velocities(offsets_m);
  const std::size_t first = model.spans[group].first;
  for (std::size_t index = 0; index < offsets_m.size(); ++index) {
    state.positions_m[first + index] = summary.center_m + offsets_m[index];
    state.velocities_m_s[first + index] = summary.velocity_m_s + velocities_m_s[index];
  }
}

}  // namespace softsim::bulk::particles
