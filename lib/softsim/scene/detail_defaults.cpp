// Fills in what a scene leaves out of its detail levels. docs/detail.md gives the methods.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "softsim/core/choice.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/rig_changes.hpp"
#include "softsim/solver/gaps.hpp"

namespace softsim {
namespace {

Vec3 on_all_axes(double value) { return {value, value, value}; }

Vec3 kept_in(const Range& range, const Vec3& v) {
  const auto kept = [&](double value) { return std::clamp(value, range.least, range.most); };
  return {kept(v.x), kept(v.y), kept(v.z)};
}

void identify(const bulk::tissue::Params& tissue, StandIn& spring) {
  if (spring.trail_per_s || spring.gravity_m_s2 || spring.inertia) {
    throw Error(spring.place, "a tissue's spring has only frequency_hz and zeta", "Leave the rest out");
  }
  if (spring.frequency_hz && spring.zeta) return;
  const bulk::tissue::Shapes shapes = bulk::tissue::shapes_of(bulk::tissue::compile(tissue, 0));
  spring.frequency_hz = spring.frequency_hz.value_or(kept_in(frequency_range, shapes.frequency_hz));
  spring.zeta = spring.zeta.value_or(kept_in(zeta_range, shapes.zeta));
}

/// The spring gives as far as the tails do together, each on the spring that the matched solver has or would have.
void identify(const Scene& scene, std::size_t index, std::span<const rig::Frame> rest, StandIn& spring) {
  rig::Chain chain = scene.rig.chains[index];
  if (!scene.rig.is_matched) convert_chain(chain, rest, scene.rate_hz);
  double reach_m = 1e-9;
  double sum = 0;
  double squares = 0;
  double give = 0;
  double lag = 0;
  double trail = 0;
  for (std::size_t bone = 0; bone < chain.bones.size(); ++bone) {
    const rig::BoneParams& own = chain.bones[bone];
    const double length_m = length(rest[chain.joints[bone + 1]].origin - rest[chain.joints[bone]].origin);
    const double turn_per_s = 2 * std::numbers::pi * own.frequency_hz;
    const double k = turn_per_s * turn_per_s;
    reach_m += length_m;
    sum += reach_m;
    squares += reach_m * reach_m;
    give += 1 / k;
    lag += (2 * own.zeta * turn_per_s + own.air_drag_per_s) / (k * k);
    // The vrm solver's drag is all against the air.
    const double air_per_s =
        scene.rig.is_matched ? own.air_drag_per_s : scene.rate_hz * own.drag / std::max(1 - own.drag, 0.01);
    trail += air_per_s / k;
  }
  const double k = (sum * sum / squares) / give;
  const double air_per_s = std::min(trail / give, size_range.most);
  for (const std::optional<Vec3>& given : {spring.frequency_hz, spring.zeta}) {
    if (given && *given != on_all_axes(given->x)) {
      throw Error(spring.place, "a chain's spring is the same on each axis", "Give one number");
    }
  }
  spring.frequency_hz =
      spring.frequency_hz.value_or(kept_in(frequency_range, on_all_axes(std::sqrt(k) / (2 * std::numbers::pi))));
  spring.zeta = spring.zeta.value_or(kept_in(zeta_range, on_all_axes(lag / give * std::sqrt(k) / 2)));
  spring.trail_per_s = spring.trail_per_s.value_or(air_per_s);
  spring.gravity_m_s2 =
      spring.gravity_m_s2.value_or(kept_in(offset_range, chain.gravity_m_s2 + chain.wind_m_s * air_per_s));
  const double of_vrm = chain.center == rig::none ? 1 : 0;
  spring.inertia = spring.inertia.value_or(scene.rig.is_matched ? chain.inertia : of_vrm);
}

std::vector<StandIn> whole_springs(const Scene& scene, std::span<const StandIn> given) {
  std::vector<StandIn> springs;
  for (const bulk::tissue::Params& tissue : scene.tissues) springs.push_back({tissue.name});
  for (const rig::Chain& chain : scene.rig.chains) springs.push_back({chain.name});
  for (const StandIn& each : given) {
    StandIn& own =
        springs[static_cast<std::size_t>(&choose(springs, each.name, "tissue or chain", each.place) - springs.data())];
    if (!own.place.empty()) throw Error(each.place, in_quotes(each.name) + " already has a spring", "Give it one");
    own = each;
  }
  for (std::size_t index = 0; index < scene.tissues.size(); ++index) identify(scene.tissues[index], springs[index]);
  const std::vector<rig::Frame> rest = scene.rig.rest();
  for (std::size_t index = 0; index < scene.rig.chains.size(); ++index) {
    identify(scene, index, rest, springs[scene.tissues.size() + index]);
  }
  return springs;
}

/// Those that are fixed in the world, and of the others, the nearest at rest to each chain.
std::vector<std::string> nearest_colliders(const rig::Rig& rig) {
  const std::vector<rig::Frame> rest = rig.rest();
  std::set<std::size_t> kept;
  for (const rig::Chain& chain : rig.chains) {
    std::pair<double, std::size_t> nearest{HUGE_VAL, rig::none};
    for (const std::size_t index : chain.colliders) {
      const rig::Collider& collider = rig.colliders[index];
      if (collider.node == rig::none) {
        kept.insert(index);
        continue;
      }
      const rig::Placed placed = rig::place(collider, rest[collider.node], rig.profile);
      for (const std::size_t joint : std::span(chain.joints).subspan(1)) {
        nearest = std::min(nearest, {gaps::meet(placed, rest[joint].origin, 0).gap_m, index});
      }
    }
    if (nearest.second != rig::none) kept.insert(nearest.second);
  }
  std::vector<std::string> names;
  for (const std::size_t index : kept) names.push_back(rig.colliders[index].name);
  return names;
}

bool has_level(const bulk::Part& part, const std::string& level) {
  return level == "auto" || std::ranges::count(part.level_names().first(bulk::rank_of(part.deepest) + 1), level) > 0;
}

[[noreturn]] void refuse_level(const LevelEvent& event, const bulk::Part& part) {
  std::vector<std::string> names{"auto"};
  for (const std::string_view name : part.level_names().first(bulk::rank_of(part.deepest) + 1))
    names.emplace_back(name);
  std::string cause = fmt::format("{} has no level {}", in_quotes(part.name), in_quotes(event.level));
  if (std::ranges::count(part.level_names(), event.level) > 0) {
    cause +=
        part.kind == bulk::Part::Kind::group ? ", since springs are tied to its particles" : ", since there are grabs";
  }
  throw Error(event.place, cause, suggest(event.level, names));
}

std::vector<LevelEvent> whole_events(const Scene& scene, std::span<const LevelEvent> given) {
  const std::vector<bulk::Part> parts = parts_with_levels(scene);
  std::vector<LevelEvent> events;
  for (LevelEvent event : given) {
    if (event.time_s) event.tick = KickSpec{.time_s = std::exchange(event.time_s, {})}.tick_at(scene.rate_hz) - 1;
    const std::span<const bulk::Part> named =
        event.part.empty() ? std::span(parts)
                           : std::span(&choose(parts, event.part, "part with levels", event.place), 1);
    const std::size_t before = events.size();
    for (const bulk::Part& part : named) {
      if (has_level(part, event.level)) events.emplace_back(event).part = part.name;
    }
    if (events.size() == before) refuse_level(event, named.front());
  }
  return events;
}

}  // namespace

std::vector<bulk::Part> parts_with_levels(const Scene& scene) {
  using Kind = bulk::Part::Kind;
  std::vector<bulk::Part> parts;
  std::set<std::size_t> tied;
  for (const bulk::particles::Spring& spring : scene.particles.springs)
    tied.insert(spring.ends.begin(), spring.ends.end());
  std::size_t first = 0;
  for (std::size_t index = 0; index < scene.particles.groups.size(); ++index) {
    const bulk::particles::Group& group = scene.particles.groups[index];
    const auto next_tied = tied.lower_bound(first);
    first += group.masses_kg.size();
    const bool is_tied = next_tied != tied.end() && *next_tied < first;
    if (!group.is_frozen)
      parts.push_back({group.name, Kind::group, index, is_tied ? bulk::Level::coarse : bulk::Level::collapsed});
  }
  for (std::size_t index = 0; index < scene.tissues.size(); ++index) {
    parts.push_back({scene.tissues[index].name, Kind::tissue, index});
  }
  if (!scene.rig.empty()) {
    parts.push_back(
        {chains_part, Kind::chains, 0, scene.rig.grabs.empty() ? bulk::Level::rigid : bulk::Level::reduced});
  }
  return parts;
}

Detail resolved_detail(const Scene& scene) {
  if (parts_with_levels(scene).empty()) {
    throw Error(scene.place, "detail levels are for particles, tissues and chains, and the scene has none",
                "Points and a VR body have only one level");
  }
  Detail detail = scene.detail.value_or(Detail{});
  detail.events = whole_events(scene, detail.events);
  detail.springs = whole_springs(scene, detail.springs);
  if (!detail.colliders) detail.colliders = nearest_colliders(scene.rig);
  return detail;
}

}  // namespace softsim
