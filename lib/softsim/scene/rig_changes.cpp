#include "softsim/scene/rig_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <set>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/scene/rig_keys.hpp"

namespace softsim {
namespace {

void set_spring(const BoneSpring& spring, rig::BoneParams& bone) {
  bone.frequency_hz =
      std::clamp(std::sqrt(spring.k) / (2 * std::numbers::pi), chain_frequency_range.least, chain_frequency_range.most);
  const double critical = 4 * std::numbers::pi * bone.frequency_hz;
  bone.zeta = std::min(spring.c / critical, zeta_range.most);
  bone.air_drag_per_s = bone.zeta < zeta_range.most ? 0 : spring.c - bone.zeta * critical;
}

std::set<std::size_t> tops_of_chains(const rig::Rig& rig) {
  std::set<std::size_t> tops;
  for (const rig::Chain& chain : rig.chains) {
    std::size_t node = chain.joints[0];
    while (rig.nodes[node].parent != rig::none) node = rig.nodes[node].parent;
    tops.insert(node);
  }
  return tops;
}

void scale_chain(double scale, rig::Chain& chain) {
  for (rig::BoneParams& bone : chain.bones) bone.radius_m *= scale;
  chain.gravity_m_s2 = chain.gravity_m_s2 * scale;
  chain.wind_m_s = chain.wind_m_s * scale;
}

}  // namespace

BoneSpring spring_of_vrm(double push_m_s, double drag, double length_m, double rate_hz) {
  const double pull = 1 + push_m_s / (rate_hz * length_m);
  const double keep = std::max(1 - drag, 1e-9);
  const double product = keep / pull;
  const double sum = (1 + keep) / pull;
  const double c = -math::log(product) * rate_hz;
  const double gap = sum * sum - 4 * product;
  if (gap < 0) {
    const double turn_per_s = math::atan2(std::sqrt(-gap), sum) * rate_hz;
    return {turn_per_s * turn_per_s + c * c / 4, c};
  }
  const double slow_per_s = std::max(0.0, -math::log((sum + std::sqrt(gap)) / 2) * rate_hz);
  return {std::max(1e-12, slow_per_s * (c - slow_per_s)), c};
}

// A vrm bone springs back to where its parent holds it, so their lags add up. A matched tail springs back to where the
// whole chain would be at rest, so it gets the spring that gives as far as all those above it do together.
void convert_chain(rig::Chain& chain, std::span<const rig::Frame> rest, double rate_hz) {
  double angle = 0;  // This and the next are for each m/s^2 of the root.
  double give = 0;
  BoneSpring spring{1e4, 200};
  for (std::size_t index = 0; index < chain.bones.size(); ++index) {
    rig::BoneParams& bone = chain.bones[index];
    const Vec3 shaft = rest[chain.joints[index + 1]].origin - rest[chain.joints[index]].origin;
    if (const double length_m = length(shaft); length_m >= rig::least_bone_m) {
      const Vec3 gravity = bone.gravity_dir * bone.gravity_power;
      const double push_m_s = std::max(1e-6, length(shaft * (bone.stiffness / length_m) + gravity));
      const BoneSpring own = spring_of_vrm(push_m_s, bone.drag, length_m, rate_hz);
      const double k = own.k * std::max(1e-6, bone.stiffness) / push_m_s;
      if (give == 0) chain.gravity_m_s2 = gravity * std::min(own.k * length_m / push_m_s, 1e6 / (1 + length(gravity)));
      angle += 1 / (k * length_m);
      give += angle * length_m;
      spring = {1 / give, own.c * std::sqrt((1 / give + own.k - std::min(k, own.k)) / std::max(k, own.k))};
    }
    set_spring(spring, bone);
  }
}

void make_matched(Scene& scene) {
  rig::Rig& rig = scene.rig;
  if (rig.is_matched) return;
  if (rig.profile != rig::Profile::reference) {
    throw Error(scene.place, "a profile is of the vrm solver, and the matched one is asked for", "Leave one out");
  }
  rig.is_matched = true;
  const std::vector<rig::Frame> rest = rig.rest();
  for (rig::Chain& chain : rig.chains) {
    convert_chain(chain, rest, scene.rate_hz);
    chain.inertia = chain.center == rig::none ? 1 : 0;
    if (chain.center == rig::none) chain.center = usual_center(rig, chain);
  }
}

void scale_rig(double scale, rig::Rig& rig) {
  std::set<std::size_t> tops = tops_of_chains(rig);
  if (tops.empty()) tops.insert(0);
  const bool has_model = std::ranges::any_of(rig.nodes, [](const rig::Node& node) { return node.source != rig::none; });
  for (std::size_t node = 0; node < rig.nodes.size() && !has_model; ++node) {
    if (rig.nodes[node].parent == rig::none && rig.nodes[node].follows) tops.insert(node);
  }
  for (const std::size_t top : tops) rig.nodes[top].scale = rig.nodes[top].scale * scale;
  for (rig::Collider& collider : rig.colliders) {
    const bool is_carried =
        std::ranges::any_of(tops, [&](std::size_t top) { return rig.is_under(collider.node, top); });
    if (is_carried && (rig.is_matched || (rig.profile == rig::Profile::univrm && !collider.inside)))
      collider.radius_m *= scale;
  }
  if (!rig.is_matched) return;
  for (rig::Chain& chain : rig.chains) scale_chain(scale, chain);
  if (rig.teleport_m) *rig.teleport_m *= scale;
}

void apply_to_rig(const SceneOptions& options, Scene& scene) {
  rig::Rig& rig = scene.rig;
  if (rig.empty()) {
    if (options.profile.empty() && !options.scale) return;
    throw Error(options.scale ? "--scale" : "--profile", "it is for chains, and the scene has none", "Leave it out");
  }
  if (!options.profile.empty()) {
    if (rig.is_matched)
      throw Error("--profile", "it is for the vrm solver, and the chains are matched", "Leave one out");
    rig.profile = rig::parse_profile(options.profile, "--profile");
  }
  if (options.scale) scale_rig(require_in(scale_range, *options.scale, "--scale"), rig);
  for (const std::size_t top : options.follow.empty() ? std::set<std::size_t>() : tops_of_chains(rig)) {
    rig.nodes[top].follow = rig.nodes[top].follows ? printable(options.follow) : "";
  }
  if (!rig.is_matched) return;
  for (rig::Chain& chain : rig.chains) {
    if (options.gravity_m_s2) chain.gravity_m_s2 = {0, 0 - *options.gravity_m_s2, 0};
    for (rig::BoneParams& bone : chain.bones)
      bone.air_drag_per_s = options.air_drag_per_s.value_or(bone.air_drag_per_s);
  }
}

}  // namespace softsim
