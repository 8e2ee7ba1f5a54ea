// From a scene's particles, tissues and detail levels to their model, and what there is to warn of.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/choice.hpp"
#include "softsim/scene/bulk_scene.hpp"

namespace softsim {
namespace {

using bulk::Part;

void require_own_names(const Scene& scene, std::set<std::string> names) {
  const auto take = [&](const std::string& name) {
    if (names.insert(name).second) return;
    throw Error(scene.place, "the name " + in_quotes(name) + " is used twice",
                "Give each group, wall and tissue a name of its own");
  };
  for (const rig::Chain& chain : scene.rig.chains) names.insert(chain.name);
  if (scene.detail && !scene.rig.empty()) names.insert(chains_part);
  for (const bulk::particles::Group& group : scene.particles.groups) take(group.name);
  for (const rig::Collider& wall : scene.particles.walls) take(wall.name);
  for (const bulk::tissue::Params& tissue : scene.tissues) take(tissue.name);
}

std::int64_t half_of(std::int64_t count) { return (count + 1) / 2; }

void price_group(const bulk::particles::Model& model, Part& part) {
  const auto count = static_cast<std::int64_t>(model.spans[part.index].count());
  const std::int64_t pairs = model.params.groups[part.index].radius_m > 0 ? count * (count - 1) / 2 : 0;
  part.costs = {{{count, pairs + count * std::ssize(model.walls)}, {half_of(count), 0}}};
}

void set_up_tissue(const StandIn& spring, bulk::tissue::Model& model, Part& part) {
  model.shapes = bulk::tissue::shapes_of(model);
  const auto branches = [](const Vec3& v) { return matched::Branches{v.x, v.y, v.y, v.z}; };
  model.spring = matched::compile({.frequency_hz = branches(spring.frequency_hz.value_or(Vec3{})),
                                   .zeta = branches(spring.zeta.value_or(Vec3{})),
                                   .gravity_m_s2 = model.params.gravity_m_s2},
                                  model.shapes.anchor_m, false);
  const std::int64_t count = std::ranges::count_if(model.masses_kg, [](double mass_kg) { return mass_kg > 0; });
  part.costs = {{{count, 0}, {half_of(count), 0}, {1, 0}}};
  part.size_m = std::max({model.params.size_m.x, model.params.size_m.y, model.params.size_m.z});
}

void set_up_chains(const Scene& scene, const Detail& detail, const chains::Model& chains, bulk::Model& model,
                   Part& part) {
  const rig::Layout& layout = chains.layout;
  std::vector<std::size_t> kept;
  for (const std::string& name : detail.colliders.value_or(std::vector<std::string>())) {
    const rig::Collider& collider =
        choose(layout.rig.colliders, name, "collider", scene.place + ", $.detail.colliders");
    kept.push_back(static_cast<std::size_t>(&collider - layout.rig.colliders.data()));
  }
  if (chains.empty()) return;
  std::vector<bulk::chain_levels::Spring> springs;
  for (const StandIn& each : std::span(detail.springs).subspan(scene.tissues.size())) {
    springs.push_back({each.frequency_hz.value_or(Vec3{}).x, each.zeta.value_or(Vec3{}).x, each.trail_per_s.value_or(0),
                       each.gravity_m_s2.value_or(Vec3{}), each.rest_m.value_or(Vec3{}), each.inertia.value_or(1)});
  }
  model.chains = bulk::chain_levels::compile(chains, kept, springs);
  std::int64_t checks = 0;
  std::int64_t kept_checks = 0;
  for (std::size_t index = 0; index < layout.strands.size(); ++index) {
    const rig::Chain& chain = layout.rig.chains[index];
    for (const std::size_t collider : chain.colliders) {
      checks += std::ssize(chain.bones);
      if (std::ranges::count(kept, collider) > 0) kept_checks += std::ssize(chain.bones);
    }
    part.size_m = std::max(part.size_m, layout.strands[index].length_m);
  }
  const std::int64_t bones = std::ssize(layout.bones);
  part.costs = {{{bones, checks}, {half_of(bones), half_of(kept_checks)}, {std::ssize(layout.strands), 0}}};
  const auto first = std::ranges::find_if(layout.rig.nodes, &rig::Node::follows);
  model.chains_tracker = layout.mounts[static_cast<std::size_t>(first - layout.rig.nodes.begin())].tracker;
  model.chains_mount = first->parent == rig::none ? rig::identity : layout.rig.rest()[first->parent];
}

void add_levels(const Scene& scene, const chains::Model& chains, bulk::Model& model) {
  const Detail detail = resolved_detail(scene);
  model.parts = parts_with_levels(scene);
  model.policy = detail.policy;
  model.particles.coarsening = detail.coarsening;
  model.chooses_levels = model.particles.has_levels = true;
  for (Part& part : model.parts) {
    if (part.kind == Part::Kind::group) price_group(model.particles, part);
    if (part.kind == Part::Kind::tissue) set_up_tissue(detail.springs[part.index], model.tissues[part.index], part);
  }
  set_up_chains(scene, detail, chains, model, model.parts.back());
  for (const LevelEvent& event : detail.events) {
    const Part& part = choose(model.parts, event.part, "part");
    bulk::Order& order =
        model.orders.emplace_back(bulk::Order{event.tick, static_cast<std::size_t>(&part - model.parts.data())});
    const std::span<const std::string_view> names = part.level_names();
    if (event.level != "auto")
      order.level = static_cast<bulk::Level>(std::ranges::find(names, event.level) - names.begin());
  }
  std::ranges::stable_sort(model.orders, {}, &bulk::Order::tick);
}

/// A bound on the fastest swing that springs give the particles, by Gershgorin's theorem.
double fastest_swing_per_s(const bulk::particles::Model& model) {
  std::vector<double> squares(model.masses_kg.size());
  for (const bulk::particles::Spring& spring : model.params.springs) {
    const auto is_free = [&](std::size_t end) { return !model.params.groups[model.group_of[end]].is_frozen; };
    const auto ends = static_cast<double>(std::ranges::count_if(spring.ends, is_free));
    for (const std::size_t end : spring.ends) {
      if (is_free(end)) squares[end] += ends * spring.stiffness_n_m / model.masses_kg[end];
    }
  }
  return std::sqrt(std::ranges::max(squares));
}

/// A sub-step of d damps as a viscosity of μ d would.
void warn_of_substeps(const bulk::tissue::Model& model, double rate_hz, std::vector<std::string>& warnings) {
  const bulk::tissue::Params& params = model.params;
  const double per_s = rate_hz * static_cast<double>(substeps_for(model, bulk::Level::fine, 1 / rate_hz));
  if (const double least = least_substeps_per_s(params); per_s < 0.99 * least) {
    warnings.push_back(
        fmt::format("{} is too stiff or too viscous for its sub-steps, and will seem less so. Give substeps_per_s of "
                    "{:.0f} or more",
                    params.name, least));
  }
  if (model.shear_pa / per_s > 0.1 * params.viscosity_pa_s) {
    warnings.push_back(
        fmt::format("the sub-steps of {} damp it as {:.3g} Pa s would, beside its own {:.3g}. More of them damp less",
                    params.name, model.shear_pa / per_s, params.viscosity_pa_s));
  }
}

}  // namespace

bulk::Model compile_bulk(const Scene& scene, const chains::Model& chains, std::set<std::string> names,
                         const std::vector<std::string>& trackers,
                         const std::function<std::size_t(const std::string&)>& tracker_index) {
  require_own_names(scene, std::move(names));
  for (const bulk::particles::Group& group : scene.particles.groups) {
    if (!group.follow.empty()) tracker_index(group.follow);
  }
  bulk::Model model{bulk::particles::compile(scene.particles, trackers)};
  for (const bulk::tissue::Params& tissue : scene.tissues) {
    model.tissues.push_back(bulk::tissue::compile(tissue, tracker_index(tissue.follow)));
  }
  if (!scene.detail) return model;
  add_levels(scene, chains, model);
  if (!model.policy.follow.empty()) model.observer = tracker_index(model.policy.follow);
  return model;
}

std::vector<std::string> bulk_warnings(const bulk::Model& model, double rate_hz) {
  std::vector<std::string> warnings;
  for (const bulk::tissue::Model& tissue : model.tissues) warn_of_substeps(tissue, rate_hz, warnings);
  if (model.particles.empty()) return warnings;
  const bulk::particles::Params& params = model.particles.params;
  const double swing_per_s = fastest_swing_per_s(model.particles);
  if (swing_per_s >= 2 * rate_hz * static_cast<double>(params.substeps)) {
    warnings.push_back(fmt::format(
        "the particles' springs may be too stiff for leapfrog at this step. Over {:.4g} sub-steps a second is safe",
        swing_per_s / 2));
  }
  if (!model.has_levels()) return warnings;
  if (swing_per_s * bulk::particles::window_ticks > 8 * rate_hz) {
    warnings.emplace_back(
        "the particles' springs may swing too fast for a coarse group's windows, which hold about one swing");
  }
  if (!params.walls.empty()) {
    warnings.emplace_back("a coarse group passes through walls, and a collapsed one is rebuilt without regard to them");
  }
  return warnings;
}

}  // namespace softsim
