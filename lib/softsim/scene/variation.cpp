#include "softsim/scene/variation.hpp"

#include <algorithm>

#include "softsim/core/choice.hpp"
#include "softsim/scene/model.hpp"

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
    if (sets_coefficients()) {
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

void SpringColumns::set(std::size_t cell, PointSpec& point) const {
  if (point.request && !frequency_hz.empty()) {
    point.request->frequency_hz = require_in(frequency_range, frequency_hz[cell], "--frequency");
  }
  if (point.request && !zeta.empty()) point.request->zeta = require_in(zeta_range, zeta[cell], "--zeta");
  set_branches(cell, k, k_of_branch, point.k);
  set_branches(cell, c, c_of_branch, point.c);
  if (clamp_units.empty()) return;
  require_in({0, q8::most_clamp_units}, static_cast<double>(clamp_units[cell]), "--clamp");
  point.clamp_units = clamp_units[cell];
}

Scene only_part(const Scene& scene, const std::string& part) {
  const Model model = compile(scene);
  const Point& point = choose(model.points, part, "point", scene.place);
  const auto index = static_cast<std::size_t>(&point - model.points.data());
  Scene alone{scene.place, scene.file, scene.description, scene.rate_hz, scene.unit_m, scene.anchor, scene.snap};
  alone.warnings = model.warnings;
  // A scene's points come before its bodies' regions.
  alone.points.push_back(index < scene.points.size() ? scene.points[index]
                                                     : PointSpec{.name = point.name,
                                                                 .follow = model.trackers[point.tracker],
                                                                 .k = point.params.k,
                                                                 .c = point.params.c,
                                                                 .clamp_units = point.params.clamp_units});
  for (const Kick& kick : model.kicks) {
    if (kick.reaches(index)) alone.kicks.push_back({kick.tick, "", kick.velocity});
  }
  return alone;
}

}  // namespace softsim
