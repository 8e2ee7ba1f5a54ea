#include "softsim/probe/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "softsim/scene/variation.hpp"

namespace softsim {
namespace {

matched::Params limit_of(const Point& point, const Model& model) {
  matched::Params params{.clamp_m = static_cast<double>(point.params.clamp_units) * model.unit_m, .turns = false};
  const auto share = [](std::int64_t coefficient) {
    return std::max(0.0, static_cast<double>(coefficient) / q8::coefficient_one);
  };
  // A body's coefficients are the game's, and are not made anew from its request at another rate.
  const std::optional<q8::Request> request = point.offset_m ? point.requested : std::nullopt;
  for (std::size_t branch = 0; branch < params.zeta.size(); ++branch) {
    const double omega = request ? 2 * std::numbers::pi * request->frequency_hz
                                 : std::sqrt(share(point.params.k[branch])) * model.rate_hz;
    params.frequency_hz[branch] =
        std::clamp(omega / (2 * std::numbers::pi), frequency_range.least, frequency_range.most);
    params.air_drag_per_s[branch] =
        std::min(request ? 2 * request->zeta * omega : share(point.params.c[branch]) * model.rate_hz, size_range.most);
  }
  return params;
}

}  // namespace

Scene with_timeless_kicks(Scene scene) {
  for (KickSpec& kick : scene.kicks) {
    if (!kick.time_s) kick.time_s = static_cast<double>(std::min(kick.tick, 2 * most_ticks) - 1) / scene.rate_hz;
    if (!kick.velocity_m_s) kick.velocity_m_s = to_m(kick.velocity_q8, scene.unit_m) * scene.rate_hz;
  }
  return scene;
}

Scene reference_scene(const Scene& scene) {
  const Model model = compile(scene);
  Scene flat = scene;
  flat.snap = false;
  flat.points.clear();
  flat.bodies.clear();
  flat.kicks.clear();
  for (const Point& point : model.points) {
    PointSpec& spec = flat.points.emplace_back(spec_of(scene, model, flat.points.size()));
    spec.method = {Solver::matched};
    spec.request.reset();
    if (!point.is_matched()) spec.matched = limit_of(point, model);
  }
  for (KickSpec kick : scene.kicks) {
    const auto [first, end] = model.points_of(kick.part, scene.place);
    const bool is_of_all = kick.part.empty();
    for (std::size_t point = first; point < (is_of_all ? 1 : end); ++point) {
      if (!is_of_all) kick.part = model.points[point].name;
      flat.kicks.push_back(kick);
    }
  }
  return flat;
}

Reference::Reference(const Job& job, q8::Kernel kernel)
    : job_(&job), player_(job, kernel), sums_m_(job.model.points.size()), squares_(sums_m_.size()) {}

void Reference::keep_row() {
  for (std::size_t point = 0; point < sums_m_.size(); ++point)
    rows_.push_back(job_->model.crowd.read(player_.state().crowd, point).motion);
}

bool Reference::advance() {
  if (player_.is_done()) return false;
  const std::size_t points = sums_m_.size();
  first_tick_ = player_.state().tick;
  rows_.clear();
  keep_row();
  for (std::size_t left = std::clamp<std::size_t>(262144 / points, 1, 4096); left > 0 && !player_.is_done(); --left) {
    player_.next();
    keep_row();
    for (std::size_t point = 0; point < points; ++point) {
      const Vec3 offset = matched::to_vec(rows_[rows_.size() - points + point].offset_m);
      sums_m_[point] = sums_m_[point] + offset;
      squares_[point] += dot(offset, offset);
    }
  }
  return true;
}

Vec3 Reference::offset_m(std::size_t point, double time_s) const {
  const std::size_t points = sums_m_.size();
  const double rows_in = std::max(0.0, time_s * job_->model.rate_hz - static_cast<double>(first_tick_));
  const std::size_t row = std::min(static_cast<std::size_t>(rows_in), rows_.size() / points - 2);
  const double s = rows_in - static_cast<double>(row);
  const auto& [x0, u0] = rows_[row * points + point];
  const auto& [x1, u1] = rows_[(row + 1) * points + point];
  return lerp(matched::to_vec(x0), matched::to_vec(x1), s * s * (3 - 2 * s)) +
         (matched::to_vec(u0) * (1 - s) - matched::to_vec(u1) * s) * (s * (1 - s) * job_->model.step_s());
}

double Reference::swing_m(std::size_t point) const {
  const auto ticks = static_cast<double>(player_.state().tick);
  const Vec3 mean = sums_m_[point] * (1 / ticks);
  return std::sqrt(std::max(0.0, squares_[point] / ticks - dot(mean, mean)));
}

}  // namespace softsim
