// Fills in what a scene leaves out of its detail levels. docs/detail.md gives the methods.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/choice.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/solver/gaps.hpp"

namespace softsim {
namespace {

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
  names.reserve(kept.size());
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
