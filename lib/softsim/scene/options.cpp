// Settings that outrank a scene's own.
#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/conversion.hpp"
#include "softsim/scene/rig_changes.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

template <typename Change>
void for_each_part(Scene& scene, const Change& change) {
  for (PointSpec& point : scene.points) change(point);
  for (BodySpec& body : scene.bodies) change(body);
}

/// Throws if there is none, since `flag` would then do nothing.
template <typename Change>
void for_each_part_of(Solver solver, std::string_view flag, Scene& scene, const Change& change) {
  bool is_used = (solver == Solver::matched && scene.rig.is_matched) ||
                 (flag == "--gravity" && (!scene.vr.empty() || scene.has_masses()));
  for_each_part(scene, [&](auto& part) {
    if (part.method.solver != solver) return;
    change(part);
    is_used = true;
  });
  if (is_used) return;
  throw Error(flag, fmt::format("it is for the {} solver, which no part has", solver_name(solver)),
              fmt::format("Leave it out, or give --solver {}", solver_name(solver)));
}

matched::Params& medium_of(PointSpec& point) { return point.matched; }
BodySpec& medium_of(BodySpec& body) { return body; }

void set_substeps(const std::string& text, Scene& scene) {
  const auto count = [&](std::string_view digits) {
    const double number = parse_number(digits).value_or(0);
    if (number >= 1 && number <= most_substeps && number == std::floor(number))
      return static_cast<std::int64_t>(number);
    throw Error("--substeps", in_quotes(text) + " is not a count of sub-steps",
                fmt::format("Give 1 to {}, adaptive, or a range to adapt within, as in 2:8", most_substeps));
  };
  const std::size_t colon = text.find(':');
  if (colon != nowhere) {
    scene.adaptive.least = count(text.substr(0, colon));
    scene.adaptive.most = count(text.substr(colon + 1));
    if (scene.adaptive.least > scene.adaptive.most) throw Error("--substeps", "the range falls", "Give MIN:MAX");
  }
  const std::int64_t asked = colon != nowhere || text == "adaptive" ? adaptive_substeps : count(text);
  for_each_part(scene, [&](auto& part) { part.method.substeps = asked; });
  const bool takes_a_count = scene.rig.is_matched || scene.has_masses();
  if (takes_a_count && asked != adaptive_substeps) {
    scene.particles.substeps = asked;
    if (scene.rig.is_matched) scene.rig.substeps = asked;
    for (auto& tissue : scene.tissues) tissue.substeps_per_s = static_cast<double>(asked) * scene.rate_hz;
  } else if (!scene.has_points()) {
    if (!takes_a_count)
      throw Error("--substeps", "the vrm solver has no sub-steps", "Raise --rate, or give --solver matched");
    throw Error("--substeps",
                scene.has_masses() ? "particles and tissues take a fixed count" : "chains take a fixed count",
                "Give 1 to 64");
  }
}

void set_chests(const SceneOptions& options, Scene& scene) {
  if (options.firmness && options.seed)
    throw Error("", "--firmness and --seed both set the chest's frequency", "Give one");
  if (scene.bodies.empty())
    throw Error(scene.place, "there is no body for --firmness or --seed to set", "Leave the option out");
  for (BodySpec& body : scene.bodies) {
    body.seed = options.seed;
    body.firmness = options.firmness.value_or(body.firmness);
  }
}

/// The solver that `name` asks of the points, if any. It gives the chains theirs.
std::optional<Solver> choose_solvers(const std::string& name, Scene& scene) {
  if (name.empty()) return std::nullopt;
  if (!scene.has_points() && scene.rig.empty()) {
    throw Error("--solver", "particles and tissues each have only one", "Leave it out");
  }
  if (name == "vrm") {
    if (!scene.rig.empty() && !scene.rig.is_matched) return std::nullopt;
    throw Error("--solver",
                scene.rig.empty() ? "vrm is for chains, and there are none" : "matched chains have no values for vrm",
                scene.rig.empty() ? "Give q8 or matched"
                                  : "Write them with stiffness and drag, and use --solver matched instead");
  }
  if (!scene.has_points() && name != "matched")
    throw Error("--solver", "chains have no solver " + in_quotes(name), "Give vrm or matched");
  if (name == "matched" && !scene.rig.empty()) make_matched(scene);
  return parse_solver(name, "--solver");
}

}  // namespace

void apply(const SceneOptions& options, Scene& scene) {
  apply_to_vr_body(options, scene);
  const std::optional<Solver> solver = choose_solvers(options.solver, scene);
  const auto convert_to = [&](Solver wanted) {
    if (solver == wanted) for_each_part(scene, [&](auto& part) { convert(part, wanted, scene); });
  };
  // Coefficients are read at the rate that they were written for, and made for the rate that they will run at.
  convert_to(Solver::matched);
  if (options.rate_hz) scene.rate_hz = require_in(rate_range, *options.rate_hz, "--rate");
  convert_to(Solver::q8);

  if (!options.anchor.empty()) {
    scene.anchor = parse_anchor_form(options.anchor, "--anchor");
    if (options.anchor == "units") for_each_part_of(Solver::q8, "--anchor", scene, [](const auto&) {});
  }
  scene.snap = options.snap.value_or(scene.snap);
  if (options.firmness || options.seed) set_chests(options, scene);
  if (!options.follow.empty()) for_each_part(scene, [&](auto& part) { part.follow = printable(options.follow); });
  if (!options.substeps.empty()) set_substeps(options.substeps, scene);
  if (options.speed_cap_m_s || (options.snap == false && scene.vr.empty()))
    require_points(scene, options.speed_cap_m_s ? "--speed-cap" : "--no-snap");
  if (options.speed_cap_m_s) scene.speed_cap_m_s = require_in(cap_range, *options.speed_cap_m_s, "--speed-cap");
  if (!options.rounding.empty()) {
    const q8::Rounding rounding = parse_rounding(options.rounding, "--rounding");
    for_each_part_of(Solver::q8, "--rounding", scene, [&](auto& part) { part.method.rounding = rounding; });
  }
  if (options.gravity_m_s2) {
    const Vec3 gravity{0, 0 - require_in(offset_range, *options.gravity_m_s2, "--gravity"), 0};
    for_each_part_of(Solver::matched, "--gravity", scene, [&](auto& part) { medium_of(part).gravity_m_s2 = gravity; });
  }
  if (options.air_drag_per_s) {
    const matched::Branches drag = matched::on_all(require_in(size_range, *options.air_drag_per_s, "--air-drag"));
    for_each_part_of(Solver::matched, "--air-drag", scene, [&](auto& part) { medium_of(part).air_drag_per_s = drag; });
  }
  apply_to_rig(options, scene);
  apply_to_bulk(options, scene);
}

}  // namespace softsim
