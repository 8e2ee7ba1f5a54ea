#include "softsim/probe/chain_ringdown.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>

#include "softsim/core/choice.hpp"
#include "softsim/probe/decay_fit.hpp"
#include "softsim/probe/rig_lint.hpp"
#include "softsim/scene/model.hpp"
#include "softsim/scene/rig_changes.hpp"

namespace softsim {
namespace {

constexpr double step_share = 0.01;  ///< Of the first bone's length. A swing of 0.6 degrees is linear to 1e-4.
constexpr double most_ring_s = 10;
constexpr std::size_t forced_ticks = 3;  ///< Until the root's curve has come to rest.

/// The chain and the nodes above it, under one that follows the only tracker.
chains::Model lone_chain(const rig::Rig& whole, std::size_t index) {
  rig::Rig rig{.nodes = {{.follows = true}},
               .chains = {whole.chains[index]},
               .is_matched = whole.is_matched,
               .profile = whole.profile,
               .substeps = whole.substeps,
               .teleport_m = std::nullopt};
  rig::Chain& chain = rig.chains[0];
  std::vector<std::size_t> line = whole.skipped(rig::none, chain.joints.back());
  line.push_back(chain.joints.back());
  for (const std::size_t node : line) {
    const rig::Node& from = whole.nodes[node];
    rig.nodes.push_back({from.name, rig.nodes.size() - 1, from.translation_m, from.rotation, from.scale});
  }
  for (std::size_t& joint : chain.joints)
    joint = 1 + static_cast<std::size_t>(std::ranges::lower_bound(line, joint) - line.begin());
  chain.center = rig::none;
  chain.colliders.clear();
  rig::Layout layout = rig::lay_out(std::move(rig), std::array{std::string()}, chain.name);
  // Its bones keep UniVRM's lengths. But that writes no turn under 0.08 degrees, which would cut off a small ring.
  if (whole.profile == rig::Profile::univrm) layout.rig.profile = rig::Profile::reference;
  return chains::Model(std::move(layout));
}

/// A lone chain and its root.
struct Bell {
  const chains::Model* model;
  double step_s;
  std::array<Pose, 1> root{};
  chains::State state{};
  rig::Posture posture{};

  void step() {
    chains::step(*model, state, root, step_s, 0, nullptr);
    chains::read(*model, state, root, posture);
  }

  [[nodiscard]] Vec3 place_of(std::size_t node) const { return posture.world[node].origin - root[0].position_m; }
};

/// It hangs as gravity and wind leave it, or as nearly as it gets.
Bell settled(const chains::Model& model, double rate_hz) {
  Bell bell{&model, 1 / rate_hz};
  chains::seat(model, bell.state, bell.root);
  bell.state.strands.last_step_s = bell.step_s;
  bell.step();
  const std::size_t tip = model.layout.bones.back().tail;
  for (int quiet = 0, ticks = 0; quiet < 8 && ticks < most_ring_s * rate_hz; ++ticks) {
    const Vec3 before = bell.place_of(tip);
    bell.step();
    quiet = length(bell.place_of(tip) - before) * rate_hz < 1e-9 * model.layout.strands[0].length_m ? quiet + 1 : 0;
  }
  return bell;
}

struct Decays {
  std::vector<double> time_s;
  std::vector<double> first;  ///< Of the first tail along the step, less that of a twin whose root stays.
  std::vector<double> tip;
};

Decays strike(Bell twin, const rig::Bone& bone, const Vec3& direction) {
  Bell bell = twin;
  bell.root[0].position_m = direction * (step_share * bone.length_m);
  const std::size_t tip = twin.model->layout.bones.back().tail;
  const auto stride = static_cast<std::size_t>(std::ceil(1 / (480 * twin.step_s)));
  Decays decays;
  std::size_t quiet = 0;
  for (std::size_t tick = 1; quiet < 12 && (decays.time_s.size() < 24 || decays.time_s.back() < most_ring_s); ++tick) {
    bell.step();
    twin.step();
    if (tick % stride != 0) continue;
    decays.time_s.push_back(static_cast<double>(tick) * twin.step_s);
    decays.first.push_back(dot(bell.place_of(bone.tail) - twin.place_of(bone.tail), direction));
    decays.tip.push_back(dot(bell.place_of(tip) - twin.place_of(tip), direction));
    const double size_m = std::max(std::abs(decays.first.back()), std::abs(decays.tip.back()));
    quiet = size_m < 1e-5 * step_share * bone.length_m ? quiet + 1 : 0;
  }
  return decays;
}

Json with_half_life(const Pole& pole) {
  Json json = to_json(std::optional(mode_of(pole)));
  json["half_life_s"] = pole.slowest_decay() > 1e-6 ? Json(std::numbers::ln2 / pole.slowest_decay()) : Json();
  return json;
}

Json mode_json(const BoneSpring& spring) { return with_half_life({spring.c / 2, spring.k - spring.c * spring.c / 4}); }

/// A figure is given only where one mode explains the motion.
Json fit_ring(const std::vector<double>& time_s, const std::vector<double>& values, double size_m) {
  Json result{{"status", "does not swing"}, {"measured", nullptr}, {"misfit", nullptr}};
  const Samples samples = Samples{time_s, values}.slice(forced_ticks, values.size());
  if (greatest_magnitude(samples.values) < 1e-4 * size_m) return result;
  const std::optional<DecayFit> fit = fit_decay({&samples, 1}, {});
  const bool is_one = fit && fit->residual < 0.2 && fit->modes[0].estimate.natural_reach() < 0.1;
  result["status"] = fit && fit->residual >= 0.2 ? "several modes" : "no fit";
  if (fit) result["misfit"] = fit->residual;
  if (is_one) result.update({{"status", "ok"}, {"measured", with_half_life(fit->modes[0].estimate.pole)}});
  return result;
}

/// After which the tip stays within 5% of its greatest swing. Null if it never does.
Json settling_of(const Decays& decays) {
  const double band_m = 0.05 * greatest_magnitude(decays.tip);
  const auto last = std::ranges::find_if(decays.tip.rbegin(), decays.tip.rend(),
                                         [&](double each) { return std::abs(each) > band_m; });
  const auto count = static_cast<std::size_t>(decays.tip.rend() - last);
  return count < decays.tip.size() && decays.time_s[count] < 0.8 * most_ring_s ? Json(decays.time_s[count]) : Json();
}

/// Of its first bone.
void add_theory(const rig::Rig& rig, const rig::BoneParams& params, const Vec3& shaft, double rate_hz, Json& result) {
  if (!rig.is_matched) {
    const Vec3 push = shaft * (params.stiffness / length(shaft)) + params.gravity_dir * params.gravity_power;
    if (length(push) > 0)
      result["predicted"] = mode_json(spring_of_vrm(length(push), params.drag, length(shaft), rate_hz));
    return;
  }
  const double turn_per_s = 2 * std::numbers::pi * params.frequency_hz;
  result["requested"] = mode_json({turn_per_s * turn_per_s, 2 * params.zeta * turn_per_s});
  if (rig.chains[0].gravity_m_s2 != Vec3{} || rig.chains[0].wind_m_s != Vec3{}) return;
  result["predicted"] = mode_json({turn_per_s * turn_per_s, 2 * params.zeta * turn_per_s + params.air_drag_per_s});
}

}  // namespace

Json ring_chain(const rig::Rig& rig, std::size_t chain, double rate_hz) {
  const chains::Model model = lone_chain(rig, chain);
  const std::vector<rig::Bone>& bones = model.layout.bones;
  Json result{{"name", rig.chains[chain].name},
              {"status", "does not swing"},
              {"requested", nullptr},
              {"predicted", nullptr},
              {"measured", nullptr},
              {"misfit", nullptr},
              {"tip", nullptr}};
  const auto bone = std::ranges::find(bones, 0.0, &rig::Bone::is_idle);
  if (bone == bones.end()) return result;
  const std::vector<rig::Frame> rest = model.layout.rig.rest();
  add_theory(model.layout.rig, rig.chains[chain].bones[static_cast<std::size_t>(bone - bones.begin())],
             rig::carry(rest[bone->head], bone->offset), rate_hz, result);

  // Across the bone, and within the plane of a hinge.
  const Bell bell = settled(model, rate_hz);
  const Vec3 along = rig::unit(bell.place_of(bone->tail) - bell.place_of(bone->head), rig::up);
  const Vec3 pivot = rig::carry(rest[bone->head], bone->limit > 0 ? bone->limit_x : bone->across);
  const Vec3 direction = rig::unit(cross(pivot, along), rig::unit(cross({1, 2, 3}, along), rig::up));
  const Decays decays = strike(bell, *bone, direction);
  const double size_m = step_share * bone->length_m;
  result.update(fit_ring(decays.time_s, decays.first, size_m));
  result["tip"] = fit_ring(decays.time_s, decays.tip, size_m);
  result["tip"]["settling_s"] = settling_of(decays);
  return result;
}

bool is_of_chains(const Scene& scene, const std::string& part) {
  return (!scene.has_points() && !scene.rig.empty()) ||
         std::ranges::count(scene.rig.chains, part, &rig::Chain::name) > 0;
}

std::vector<std::size_t> chains_named(const Scene& scene, const std::string& part) {
  const std::vector<rig::Chain>& all = scene.rig.chains;
  if (!part.empty()) return {static_cast<std::size_t>(&choose(all, part, "chain", scene.place) - all.data())};
  std::vector<std::size_t> indices(all.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

Json chain_report_head(const Scene& scene) {
  const rig::Rig& rig = scene.rig;
  return {{"scene", scene.name()},
          {"solver", rig.is_matched ? "matched" : "vrm"},
          {"profile", rig.is_matched ? Json() : Json(rig::profile_name(rig.profile))},
          {"profile_checked", rig.is_matched ? Json() : Json(rig::is_checked_against_engine(rig.profile))}};
}

Json chain_ringdown_report(const PlantOptions& plant, const RingdownOptions& options, const Progress& progress) {
  const Scene scene = scene_of(plant);
  if (options != RingdownOptions{} || !plant.is_only_a_scene()) {
    throw Error(scene.place, "a chain is rung down in one way, by a small step of its root",
                "Leave out the options that choose an axis, a protocol, an amplitude or a clamp");
  }
  const Model model = compile(scene);
  const std::vector<std::size_t> chosen = chains_named(scene, plant.part);
  Json chains = Json::array();
  for (const std::size_t chain : chosen) {
    progress("ringing down", static_cast<double>(chains.size()) / static_cast<double>(chosen.size()));
    chains.push_back(ring_chain(scene.rig, chain, scene.rate_hz));
  }
  Json report = chain_report_head(scene);
  report["rate_hz"] = scene.rate_hz;
  for (const char* key : {"requested", "predicted", "measured"})
    report[key] = chains.size() == 1 ? chains[0][key] : Json();
  report.update({{"chains", std::move(chains)}, {"warnings", rig_warnings(model.chains.layout)}});
  return report;
}

}  // namespace softsim
