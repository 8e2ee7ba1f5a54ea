#include "softsim/scene/variation.hpp"

#include <algorithm>
#include <utility>

#include "softsim/core/choice.hpp"

namespace softsim {
namespace {

using Column = std::span<const std::int64_t>;

void set_branches(std::size_t cell, Column all, const std::array<Column, 4>& of_branch, q8::Branches& values) {
  if (!all.empty()) values.fill(all[cell]);
  for (std::size_t branch = 0; branch < values.size(); ++branch) {
    if (!of_branch[branch].empty()) values[branch] = of_branch[branch][cell];
  }
}

}  // namespace

bool SpringColumns::sets_coefficients() const {
  return !k.empty() || !c.empty() || !std::ranges::all_of(k_of_branch, &Column::empty) ||
         !std::ranges::all_of(c_of_branch, &Column::empty);
}

void SpringColumns::adapt(Scene& scene) const {
  if (!empty() && !scene.bodies.empty()) {
    throw Error(scene.place, "a body's regions keep the game's springs", "Name the one to change with --part");
  }
  for (PointSpec& point : scene.points) {
    if (point.method.solver == Solver::matched) {
      if (sets_coefficients()) {
        throw Error(scene.place, in_quotes(point.name) + " is matched, and has no K or C",
                    "Give --frequency or --zeta");
      }
    } else if (sets_coefficients()) {
      const q8::Params params = params_of(point, scene);
      point.k = params.k;
      point.c = params.c;
      point.request.reset();
    } else if (sets_request() && !point.request) {
      if (frequency_hz.empty() || zeta.empty()) {
        throw Error(scene.place, in_quotes(point.name) + " is given by K and C", "Give both --frequency and --zeta");
      }
      point.request.emplace();
    }
  }
}

void SpringColumns::set(std::size_t cell, double unit_m, PointSpec& point) const {
  if (!frequency_hz.empty()) {
    point.matched.frequency_hz.fill(require_in(frequency_range, frequency_hz[cell], "--frequency"));
    if (point.request) point.request->frequency_hz = frequency_hz[cell];
  }
  if (!zeta.empty()) {
    point.matched.zeta.fill(require_in(zeta_range, zeta[cell], "--zeta"));
    if (point.request) point.request->zeta = zeta[cell];
  }
  set_branches(cell, k, k_of_branch, point.k);
  set_branches(cell, c, c_of_branch, point.c);
  if (clamp_units.empty()) return;
  require_in({0, q8::most_clamp_units}, static_cast<double>(clamp_units[cell]), "--clamp");
  point.clamp_units = clamp_units[cell];
  point.matched.clamp_m = static_cast<double>(point.clamp_units) * unit_m;
}

PointSpec spec_of(const Scene& scene, const Model& model, std::size_t point) {
  if (point < scene.points.size()) return scene.points[point];  // They come before the bodies' regions.
  const Point& region = model.points[point];
  return {.name = region.name,
          .follow = model.trackers[region.tracker],
          .k = region.params.k,
          .c = region.params.c,
          .clamp_units = region.params.clamp_units,
          .method = region.method,
          .matched = region.matched};
}

Scene only_part(const Scene& scene, const std::string& part) {
  require_points(scene, "--part");
  const Model model = compile(scene);
  const Point& point = choose(model.points, part, "point", scene.place);
  if (point.parent_slot) {
    throw Error(scene.place, in_quotes(part) + " hangs from another point, so it cannot be run alone",
                "Leave out --part");
  }
  if (model.has_vr_body()) {
    throw Error(scene.place, in_quotes(part) + " may ride on the VR body, so it cannot be run alone",
                "Leave out --part");
  }
  const auto index = static_cast<std::size_t>(&point - model.points.data());
  Scene alone{scene.place, scene.file, scene.description, scene.rate_hz, scene.unit_m, scene.anchor, scene.snap};
  alone.warnings = model.warnings;
  alone.adaptive = scene.adaptive;
  alone.speed_cap_m_s = scene.speed_cap_m_s;
  alone.points.push_back(spec_of(scene, model, index));
  for (KickSpec kick : scene.kicks) {
    const auto [first, end] = model.points_of(std::exchange(kick.part, ""), scene.place);
    if (index >= first && index < end) alone.kicks.push_back(std::move(kick));
  }
  return alone;
}

}  // namespace softsim
