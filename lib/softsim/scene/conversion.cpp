#include "softsim/scene/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

void require_no_medium(const Vec3& gravity_m_s2, const matched::Branches& air_drag_per_s, const std::string& name) {
  if (gravity_m_s2 == Vec3{} && air_drag_per_s == matched::Branches{}) return;
  throw Error("--solver", fmt::format("{} has gravity or air drag, and q8 has neither", name),
              "Take them out of the scene, or keep the matched solver");
}

void to_q8_point(PointSpec& point, Scene& scene) {
  const matched::Params& params = point.matched;
  require_no_medium(params.gravity_m_s2, params.air_drag_per_s, in_quotes(point.name));
  if (const double units = std::round(params.clamp_m / scene.unit_m); units <= q8::most_clamp_units) {
    point.clamp_units = static_cast<std::int64_t>(units);
  } else {
    point.clamp_units = default_clamp_units;
    scene.warnings.push_back(
        fmt::format("{}: q8 needs a clamp, so it has one of {} units", point.name, default_clamp_units));
  }
  if (params.frequency_hz == matched::on_all(params.frequency_hz[0]) &&
      params.zeta == matched::on_all(params.zeta[0])) {
    point.request = {params.frequency_hz[0], params.zeta[0]};
    return;
  }
  for (std::size_t branch = 0; branch < point.k.size(); ++branch) {
    const q8::Params derived = q8::derive({params.frequency_hz[branch], params.zeta[branch]}, scene.rate_hz, 0);
    point.k[branch] = derived.k[0];
    point.c[branch] = derived.c[0];
  }
}

}  // namespace

matched::Params nominal(const q8::Params& params, double rate_hz, double unit_m, std::string_view place) {
  matched::Params result{.clamp_m = static_cast<double>(params.clamp_units) * unit_m};
  for (std::size_t branch = 0; branch < params.k.size(); ++branch) {
    if (params.k[branch] <= 0) throw Error(place, "a K of 0 is no spring, so it has no frequency", "Raise K");
    const double turn = std::sqrt(static_cast<double>(params.k[branch]) / q8::coefficient_one);
    const double loss = static_cast<double>(std::max<std::int64_t>(0, params.c[branch])) / q8::coefficient_one;
    result.frequency_hz[branch] = require_in(frequency_range, turn * rate_hz / (2 * std::numbers::pi), place);
    result.zeta[branch] = require_in(zeta_range, loss / (2 * turn), place);
  }
  require_in(size_range, result.clamp_m, place);
  return result;
}

void convert(PointSpec& point, Solver solver, Scene& scene) {
  if (point.method.solver == solver) return;
  point.method = {solver, point.method.substeps};
  if (solver == Solver::q8) {
    to_q8_point(point, scene);
  } else if (const std::optional<q8::Request> request = std::exchange(point.request, {})) {
    point.matched = {
        .frequency_hz = matched::on_all(request->frequency_hz),
        .zeta = matched::on_all(request->zeta),
        .clamp_m = require_in(size_range, static_cast<double>(point.clamp_units) * scene.unit_m, point.name)};
  } else {
    point.matched = nominal({point.k, point.c, point.clamp_units}, scene.rate_hz, scene.unit_m, point.name);
  }
}

void convert(BodySpec& body, Solver solver, Scene& /*scene*/) {
  if (body.method.solver == solver) return;
  body.method = {solver, body.method.substeps};
  require_no_medium(body.gravity_m_s2, body.air_drag_per_s, body.name.empty() ? "the body" : in_quotes(body.name));
}

}  // namespace softsim
