// Identifies the spring that stands in for each tissue and each chain. docs/detail.md gives the methods.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "softsim/core/choice.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/rig_changes.hpp"

namespace softsim {
namespace {

Vec3 on_all_axes(double value) { return {value, value, value}; }

Vec3 kept_in(const Range& range, const Vec3& v) {
  const auto kept = [&](double value) { return std::clamp(value, range.least, range.most); };
  return {kept(v.x), kept(v.y), kept(v.z)};
}

void identify(const bulk::tissue::Params& tissue, StandIn& spring) {
  if (spring.trail_per_s || spring.gravity_m_s2 || spring.rest_m || spring.inertia) {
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

/// The rig held still at rest. Outside a model, only a collider on a chain's own tracker is known to be in its place.
chains::Model held_still(const Scene& scene) {
  rig::Rig rig = scene.rig;
  const auto carrier = [&](std::size_t node) {
    while (node != rig::none && !rig.nodes[node].follows) node = rig.nodes[node].parent;
    return node == rig::none ? std::nullopt : std::optional(scene.model ? "" : rig.nodes[node].follow);
  };
  for (rig::Chain& chain : rig.chains) {
    std::erase_if(chain.colliders,
                  [&](std::size_t each) { return carrier(rig.colliders[each].node) != carrier(chain.joints[0]); });
  }
  for (rig::Node& node : rig.nodes) node.follows = false;
  rig.grabs.clear();
  return chains::Model(rig::lay_out(std::move(rig), {}, scene.place));
}

/// For each chain: the sum of its tails' offsets once it has settled, in its parent's frame.
std::vector<Vec3> settled_moments(const chains::Model& model, double rate_hz) {
  const rig::Layout& layout = model.layout;
  if (model.is_matched()) rate_hz = 60;  // It settles alike at any rate.
  const auto ticks = static_cast<std::int64_t>(std::clamp(rate_hz, 30.0, 500.0));
  std::vector<Vec3> moments(layout.strands.size());
  chains::State state;
  chains::seat(model, state, {});
  state.strands.last_step_s = 1 / rate_hz;
  rig::Posture posture;
  for (std::int64_t tick = 1; tick <= 2 * ticks; ++tick) {
    chains::step(model, state, {}, 1 / rate_hz, tick, nullptr);
    if (tick <= ticks) continue;
    chains::read(model, state, {}, posture);
    for (std::size_t chain = 0; chain < moments.size(); ++chain) {
      const rig::Strand& strand = layout.strands[chain];
      for (const rig::Bone& bone : layout.bones_of(strand)) {
        const Vec3 offset = rig::into(posture.world[strand.parent], posture.world[bone.tail].origin) - bone.home;
        moments[chain] = moments[chain] + offset * (1 / static_cast<double>(ticks));
      }
    }
  }
  return moments;
}

/// So that each chain's spring hangs as the chain does where it lies on its colliders.
void identify_rests(const Scene& scene, std::span<const rig::Frame> rest, std::span<StandIn> springs) {
  if (std::ranges::all_of(springs, [](const StandIn& each) { return each.rest_m.has_value(); })) return;
  const chains::Model model = held_still(scene);
  const rig::Layout& layout = model.layout;
  const std::vector<Vec3> moments = settled_moments(model, scene.rate_hz);
  for (std::size_t chain = 0; chain < springs.size(); ++chain) {
    StandIn& spring = springs[chain];
    const rig::Strand& strand = layout.strands[chain];
    const bulk::chain_levels::Arm arm = bulk::chain_levels::arm_of(layout, chain);
    const double turn_per_s = 2 * std::numbers::pi * spring.frequency_hz.value_or(Vec3{}).x;
    const rig::Frame parent = strand.parent == layout.world() ? rig::identity : rest[strand.parent];
    const Vec3 lever = rig::carry(layout.bones[strand.first].step, arm.lever_m);
    const Vec3 hung = lever + rig::back(parent, spring.gravity_m_s2.value_or(Vec3{})) * (1 / (turn_per_s * turn_per_s));
    const Vec3 rest_m = rig::unit(lever + moments[chain] * (1 / arm.mass_kg), {}) * length(hung) - hung;
    if (!spring.rest_m) spring.rest_m = length(rest_m) > 1e-9 ? kept_in(offset_range, rest_m) : Vec3{};
  }
}

}  // namespace

std::vector<StandIn> whole_springs(const Scene& scene, std::span<const StandIn> given) {
  std::vector<StandIn> springs;
  springs.reserve(scene.tissues.size() + scene.rig.chains.size());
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
  identify_rests(scene, rest, std::span(springs).subspan(scene.tissues.size()));
  return springs;
}

}  // namespace softsim
