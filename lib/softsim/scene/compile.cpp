// From a scene to its model, and what there is to warn of.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/model.hpp"
#include "softsim/scene/rig_keys.hpp"
#include "softsim/scene/vr_scene.hpp"
#include "softsim/solver/matched_body.hpp"

namespace softsim {
namespace {

class Compiler {
 public:
  explicit Compiler(const Scene& scene) : scene_(&scene) {
    model_.rate_hz = scene.rate_hz;
    model_.unit_m = scene.unit_m;
    model_.anchor = scene.anchor;
    model_.warnings = scene.warnings;
    model_.adaptive = scene.adaptive;
    model_.is_adaptive = scene.is_adaptive();
    model_.speed_cap_m_s = scene.speed_cap_m_s.value_or(matched::unbounded);
  }

  void add(const PointSpec& spec, const std::string& place) {
    add_point({spec.name, tracker_index(spec.follow), spec.offset_m, 0, params_of(spec, *scene_), spec.request,
               spec.method, spec.matched},
              place);
    if (!spec.parent.empty()) hang(model_.points.back(), spec.parent, place);
  }

  void add(const BodySpec& spec, const std::string& place) {
    if (!spec.seed && (spec.firmness < 0 || spec.firmness > q8::most_firmness)) {
      model_.warnings.push_back(fmt::format("{}: firmness {} is capped to {}",
                                            spec.name.empty() ? "the body" : spec.name, spec.firmness,
                                            std::clamp<std::int64_t>(spec.firmness, 0, q8::most_firmness)));
    }
    const std::size_t first = model_.points.size();
    const std::string prefix = spec.name.empty() ? "" : spec.name + ".";
    const std::int64_t chest_mhz =
        spec.seed ? q8::frequency_mhz_from_seed(*spec.seed) : q8::frequency_mhz_from_firmness(spec.firmness);
    const std::array<matched::Params, 6> asked = matched::body(chest_mhz, scene_->unit_m);
    for (const q8::Region& region : q8::body(chest_mhz)) {
      matched::Params params = asked[model_.points.size() - first];
      params.gravity_m_s2 = spec.gravity_m_s2;
      params.air_drag_per_s = spec.air_drag_per_s;
      add_point({prefix + std::string(region.name), tracker_index(spec.follow), std::nullopt, region.height_units,
                 region.params, region.requested, spec.method, params},
                place);
    }
    if (!spec.name.empty()) name_part(spec.name, first, place);
  }

  void add(const KickSpec& spec, const std::string& place) {
    require_points(*scene_, "a kick");
    model_.kicks.push_back(compile(spec, model_, place));
  }

  void add(rig::Rig rig) {
    for (const rig::Node& node : rig.nodes) {
      if (node.follows) tracker_index(node.follow);
    }
    for (const rig::Chain& chain : rig.chains) {
      if (!model_.parts.contains(chain.name)) continue;
      throw Error(scene_->place, "the name " + in_quotes(chain.name) + " is used twice",
                  "Give each chain a name of its own");
    }
    if (!rig.grabs.empty() && !rig.is_matched) {
      throw Error(scene_->place, "the vrm solver cannot hold a chain in a grab", "Give --solver matched");
    }
    for (rig::Grab& grab : rig.grabs) {
      const auto [tick, release_tick] = grab_ticks(grab, scene_->rate_hz);
      grab = {grab.chain, grab.bone, grab.node, tick, release_tick};
    }
    model_.chains = chains::Model(rig::lay_out(std::move(rig), model_.trackers, scene_->place));
  }

  void add_vr_body() {
    model_.vr = compile_vr_body(*scene_, model_.trackers, [&](const std::string& name) { return tracker_index(name); });
  }

  void add_bulk() {
    const auto names = std::views::keys(model_.parts);
    model_.bulk = compile_bulk(*scene_, model_.chains, {names.begin(), names.end()}, model_.trackers,
                               [&](const std::string& name) { return tracker_index(name); });
    // A body gives the tracker of its name, and these may be the first to follow it.
    if (!scene_->vr.empty() && model_.has_bulk()) add_vr_body();
    std::ranges::move(bulk_warnings(model_.bulk, model_.rate_hz), std::back_inserter(model_.warnings));
  }

  template <typename Spec>
  void add_all(const std::vector<Spec>& specs, std::string_view key) {
    for (std::size_t index = 0; index < specs.size(); ++index) {
      add(specs[index], fmt::format("{}, $.{}[{}]", scene_->place, key, index));
    }
  }

  Model finish() && {
    std::ranges::stable_sort(model_.kicks, {}, &Kick::tick);
    model_.crowd = {std::move(members_), model_.step_s(), model_.adaptive, model_.speed_cap_m_s};
    return std::move(model_);
  }

 private:
  std::size_t tracker_index(const std::string& name) {
    const auto [entry, is_new] = trackers_.emplace(name, trackers_.size());
    if (is_new) model_.trackers.push_back(name);
    return entry->second;
  }

  void hang(Point& point, const std::string& name, const std::string& place) {
    const Point& parent = model_.points[model_.points_of(name, place + ".parent").first];
    const auto is_simple = [](const Point& each) { return !each.is_matched() && each.method.substeps == 1; };
    if (&parent == &point || parent.tracker != point.tracker || !is_simple(parent) || !is_simple(point)) {
      throw Error(place, in_quotes(point.name) + " cannot hang from " + in_quotes(name),
                  "Both must be q8 points with one sub-step and the same tracker. For more, use a chain");
    }
    point.parent_slot = parent.slot;
    model_.has_hanging_points = true;
  }

  /// Gives `name` to the points from `first` to the last one added.
  void name_part(const std::string& name, std::size_t first, const std::string& place) {
    if (!model_.parts.emplace(name, std::pair(first, model_.points.size())).second) {
      throw Error(place, "the name " + in_quotes(name) + " is used twice",
                  "Give each point and body a name of its own");
    }
  }

  void add_point(Point point, const std::string& place) {
    point.params.snap = scene_->snap;
    point.params.rounding = point.method.rounding;
    std::vector<std::size_t>& slots = point.is_matched() ? model_.matched_points : model_.q8_points;
    point.slot = slots.size();
    slots.push_back(model_.points.size());
    const std::int64_t asked = point.method.substeps;
    if (point.is_matched()) {
      members_.push_back(
          {matched::compile(point.matched, point.offset_m.value_or(Vec3{}), scene_->snap), point.tracker, asked});
    } else {
      model_.springs.push_back(q8::compile(q8::carried(point.params, model_.adaptive.least_for(asked)), place));
    }
    model_.has_paths = model_.has_paths || point.is_matched() || asked != 1;
    model_.points.push_back(std::move(point));
    name_part(model_.points.back().name, model_.points.size() - 1, place);
  }

  const Scene* scene_;
  Model model_;
  std::vector<matched::Member> members_;
  std::map<std::string, std::size_t> trackers_;
};

/// `where` names the branch and the count.
void add_branch_warnings(const Point& point, std::size_t branch, std::int64_t count, const std::string& where,
                         std::vector<std::string>& warnings) {
  const q8::Params params = q8::carried(point.params, count);
  const q8::Spring spring = q8::capped(params);
  const std::int64_t k = spring.k[branch];
  const std::int64_t c = spring.c[branch];
  if (params.k[branch] != k) warnings.push_back(fmt::format("{}: K {} is capped to {}", where, params.k[branch], k));
  if (params.c[branch] != c) warnings.push_back(fmt::format("{}: C {} is capped to {}", where, params.c[branch], c));
  if (!q8::is_stable(k, c)) {
    warnings.push_back(fmt::format("{}: unstable, since K + 2C is {} and must stay below 4096", where, k + 2 * c));
  }
  if (point.params.k[branch] == 0 && point.requested) {
    warnings.push_back(
        fmt::format("{}: {} Hz rounds to K 0, which is no spring at all", where, point.requested->frequency_hz));
  }
  for (const auto& [name, whole, part, divisor] :
       {std::tuple('K', point.params.k[branch], params.k[branch], count * count),
        {'C', point.params.c[branch], params.c[branch], count}}) {
    const double exact = static_cast<double>(whole) / static_cast<double>(divisor);
    if (whole > 0 && std::abs(static_cast<double>(part) - exact) > 0.05 * exact) {
      warnings.push_back(fmt::format("{}: {} should be {:.3g} and rounds to {}", where, name, exact, part));
    }
  }
}

}  // namespace

std::pair<std::size_t, std::size_t> Model::points_of(const std::string& part, std::string_view place) const {
  if (part.empty()) return {0, points.size()};
  if (const auto found = parts.find(part); found != parts.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const auto& each : parts) names.push_back(each.first);
  throw Error(place, "there is no point or body " + in_quotes(part), suggest(part, names));
}

q8::Params params_of(const PointSpec& spec, const Scene& scene) {
  q8::Params params = spec.request ? q8::derive(*spec.request, scene.rate_hz, spec.clamp_units)
                                   : q8::Params{spec.k, spec.c, spec.clamp_units};
  params.snap = scene.snap;
  params.rounding = spec.method.rounding;
  return params;
}

Model compile(const Scene& scene) {
  require_point_count(scene.points.size(), scene.bodies.size(), scene.place);
  Compiler compiler(scene);
  compiler.add_all(scene.points, "points");
  compiler.add_all(scene.bodies, "bodies");
  compiler.add_all(scene.kicks, "kicks");
  if (!scene.rig.empty()) compiler.add(scene.rig);
  if (!scene.vr.empty()) compiler.add_vr_body();
  if (scene.has_masses() || scene.detail) compiler.add_bulk();
  Model model = std::move(compiler).finish();
  const auto is_q8 = [](const BodySpec& body) { return body.method.solver == Solver::q8; };
  if (std::ranges::any_of(scene.bodies, is_q8) && scene.rate_hz != q8::game_rate_hz) {
    model.warnings.push_back(
        fmt::format("a body's coefficients are per tick, and made for 60 Hz: at {} Hz it rings {:.3g} times as fast",
                    scene.rate_hz, scene.rate_hz / q8::game_rate_hz));
  }
  return model;
}

void set_clamp(Model& model, std::size_t point, std::int64_t clamp_units) {
  const q8::Q8 limit = q8::compile({.clamp_units = clamp_units}, "--clamp").limit;
  Point& part = model.points[point];
  if (!part.is_matched()) {
    part.params.clamp_units = clamp_units;
    model.springs[part.slot].limit = limit;
    return;
  }
  std::vector<matched::Member> members = model.crowd.members();
  part.matched.clamp_m = members[part.slot].spring.clamp_m = to_m(limit, model.unit_m);
  model.crowd = {std::move(members), model.step_s(), model.adaptive, model.speed_cap_m_s};
}

Kick compile(const KickSpec& spec, const Model& model, const std::string& place) {
  const auto [first, end] = model.points_of(spec.part, place + ".part");
  Kick kick{spec.tick_at(model.rate_hz),
            first,
            end,
            spec.velocity_q8,
            spec.velocity_m_s.value_or(to_m(spec.velocity_q8, model.unit_m) * model.rate_hz),
            spec.turns};
  const auto first_q8 = std::ranges::lower_bound(model.q8_points, first);
  if (first_q8 == model.q8_points.end() || *first_q8 >= end) return kick;
  if (spec.turns) {
    throw Error(place, "a kick in the tracker's axes reaches the q8 point " + in_quotes(model.points[*first_q8].name),
                "Give it in world axes, or use the matched solver");
  }
  for (std::size_t axis = 0; spec.velocity_m_s && axis < 3; ++axis) {
    const double speed = ((kick.velocity_m_s[axis] / model.rate_hz) / model.unit_m) * q8::per_unit;
    if (std::abs(speed) > q8::most_magnitude)
      throw Error(place, "the kick is too large for 64-bit arithmetic", "Lower it");
    kick.velocity[axis] = std::llround(speed);
  }
  return kick;
}

std::vector<std::string> point_warnings(const Point& point, const Adaptive& adaptive) {
  if (point.is_matched()) return {};
  const auto all_same = [](const q8::Branches& values) { return std::ranges::count(values, values[0]) == 4; };
  const bool uniform = all_same(point.params.k) && all_same(point.params.c);
  std::vector<std::string> warnings;
  const std::int64_t asked = point.method.substeps;
  for (const std::int64_t count : std::set{adaptive.least_for(asked), adaptive.most_for(asked)}) {
    const std::string at = count == 1 ? "" : fmt::format(" at {} sub-steps", count);
    for (std::size_t branch = 0; branch < (uniform ? 1 : q8::branch_names.size()); ++branch) {
      const std::string where = uniform ? point.name : fmt::format("{} ({})", point.name, q8::branch_names[branch]);
      add_branch_warnings(point, branch, count, where + at, warnings);
    }
  }
  return warnings;
}

}  // namespace softsim
