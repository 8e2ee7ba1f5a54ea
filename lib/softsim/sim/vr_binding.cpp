#include "softsim/sim/vr_binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

bool has_tracker(const Trace& trace, std::string_view name) { return trace.find(name) != nullptr; }

bool calls_for_vr_body(const Scene& scene, const Trace& trace, bool has_animation) {
  if (!scene.model || scene.declines_vr_body || !scene.rig.nodes[0].follow.empty() || !suits_avatar(scene))
    return false;
  return has_animation || (trace.skeleton.empty() && has_tracker(trace, "head") && !has_tracker(trace, "root") &&
                           (has_tracker(trace, "left_hand") || has_tracker(trace, "right_hand")));
}

/// A hand that nothing else names may be missing, and so may the head.
void leave_out_untracked(Scene& scene, const Trace& trace, std::vector<std::string>& assumptions) {
  vr::Params params = scene.vr;
  std::vector<std::string> left_out;
  std::erase_if(params.hands, [&](const vr::Hand& hand) {
    const std::string& name = hand.part.name;
    const bool is_named = std::ranges::count(params.grabs, name, &vr::Hold::hand) > 0 ||
                          std::ranges::count(params.play_space.pulls, name, &vr::Hold::hand) > 0 ||
                          std::ranges::count(params.props, name, &vr::Prop::held_by) > 0;
    if (is_named || hand.follow != name || has_tracker(trace, name)) return false;
    left_out.push_back("it has no " + name + ", so the VR body has none");
    return true;
  });
  if (params.head == "head" && !params.has_avatar && !has_tracker(trace, "head")) {
    left_out.emplace_back("it has no head, so the VR body has no torso");
    params.head.clear();
    params.has_torso = false;
  }
  if (params.hands.empty() && !params.has_torso) return;  // The search for the first of them then says what is there.
  scene.vr = std::move(params);
  release_nodes(scene);
  std::ranges::move(left_out, std::back_inserter(assumptions));
}

std::vector<std::string> name_trackers(vr::Params& params, const Trace& trace, const std::string& place) {
  std::vector<std::string> own;
  const auto resolve = [&](std::string& name) {
    if (name.empty()) return;
    const Tracker& tracker = tracker_for(name, trace, place);
    own.push_back(name = tracker.name);
  };
  resolve(params.head);
  for (vr::Hand& hand : params.hands) resolve(hand.follow);
  resolve(params.avatar.controller);
  for (vr::Pad& pad : params.pads) resolve(pad.follow);
  return own;
}

void leave_to_animation(vr::Avatar& avatar, vr::Head head, bool keeps_arms) {
  if (avatar.is_hips_open) avatar.hips = vr::Hips::animation;
  if (avatar.hips == vr::Hips::torso) return;
  if (avatar.is_head_open) avatar.head = head;
  if (avatar.are_arms_open && !keeps_arms) avatar.hand_rotations = {};
}

/// So that a body which softsim added moves alike at any size of model.
void scale_body(double scale, vr::Params& params) {
  const auto scale_chaser = [&](vr::Part& part, vr::Drive& drive) {
    for (double* const each : {&part.radius_m, &part.length_m, &drive.force_n, &drive.ghost_m}) *each *= scale;
    drive.torque_n_m *= scale * scale;
    drive.snap_m = drive.snap_m.value_or(0) * scale;
  };
  for (vr::Hand& hand : params.hands) scale_chaser(hand.part, hand.drive);
  scale_chaser(params.torso.part, params.torso.drive);
  params.torso.hand_yaw_full_m *= scale;
  params.torso.neck_m = params.torso.neck_m * scale;
  params.arms.lean_m *= scale;
}

void fit_animation(Scene& scene, const Trace& animation, std::span<const std::string> kept, Binding& binding) {
  if (scene.model && !animation.skeleton.empty()) {
    binding.fitted = rig::retarget(scene.rig, scene.model->faces_plus_z, animation, animation.name, {.kept = kept});
  }
  rig::Retargeting& fitted = binding.fitted;
  if (fitted.trackers.empty()) {
    throw Error("--animation",
                "it poses a humanoid model from a skeleton with hips and a head, and one of those is missing",
                "Give a VRM model, and a BVH, VRMA or glTF animation");
  }
  for (Tracker& tracker : fitted.trackers) {
    for (Sample& sample : tracker.samples) sample.time_s += binding.trace->from_s;
    tracker.breaks.clear();
  }
  fitted.sources.clear();
  fitted.account = fmt::format("{} plays from the run's start, and holds its last pose after {:.4g} s: {}",
                               animation.name, animation.duration_s, fitted.account);
  leave_to_animation(scene.vr.avatar, vr::Head::view, false);
}

void fit_headset(Scene& scene, std::span<const std::string> kept, bool is_added, const std::string& place,
                 Binding& binding) {
  vr::Params& params = scene.vr;
  const bool has_hips =
      has_tracker(*binding.trace, "hips") && params.avatar.is_hips_open && !params.play_space.is_placed;
  binding.fitted = rig::retarget(scene.rig, scene.model->faces_plus_z, *binding.trace, place, {has_hips, kept});
  rig::Retargeting& fitted = binding.fitted;
  if (has_hips) leave_to_animation(params.avatar, vr::Head::animation, true);
  fitted.account =
      has_hips ? "its head and hips drive the model's, and its hands the arms" : "a VR body poses the model";
  if (params.play_space.is_placed || !(fitted.scale > 1e-3 && fitted.scale < 1e3)) return;
  params.play_space.scale = fitted.scale;
  params.play_space.origin_m.y = fitted.lift_m;
  if (is_added) scale_body(fitted.scale, params);
  fitted.account +=
      fmt::format(", in a play space scaled by {:.3g} to the model's height. Legs stay at rest", fitted.scale);
}

/// Those of the bones that nothing animates, and those that bodies give.
void add_still_trackers(const Scene& scene, std::vector<Tracker>& trackers) {
  const auto add = [&](const std::string& name, const Pose& pose) {
    if (std::ranges::count(trackers, name, &Tracker::name) > 0) return;
    trackers.push_back({.name = name, .has_rotation = true, .samples = {{0, pose}}});
  };
  for (const rig::Node& node : scene.rig.nodes) {
    if (node.follow == own_tracker_of(node)) add(node.follow, {node.translation_m, normalise(node.rotation)});
  }
  for (const vr::Prop& prop : scene.vr.props) add(prop.part.name, {});
  if (scene.vr.has_torso) add(scene.vr.torso.part.name, {});
}

}  // namespace

bool bind_vr_body(Scene& scene, const Trace* animation, const std::string& place, Binding& binding) {
  const Trace& trace = *binding.trace;
  const bool is_added = scene.vr.empty() && calls_for_vr_body(scene, trace, animation != nullptr);
  if (is_added) {
    scene.vr = usual_vr_body();
    give_avatar(scene);
  }
  vr::Params& params = scene.vr;
  if (params.empty()) {
    if (animation == nullptr) return false;
    throw Error("--animation", "it is for a humanoid model under a VR body, and the scene has none",
                "Give it as --trace");
  }
  const bool asks_for_hands = !is_added && !params.hands.empty();
  leave_out_untracked(scene, trace, binding.assumptions);
  const std::vector<std::string> kept = name_trackers(params, trace, place);
  if (animation != nullptr) {
    fit_animation(scene, *animation, kept, binding);
  } else if (scene.model && !trace.skeleton.empty()) {
    binding.fitted = rig::retarget(scene.rig, scene.model->faces_plus_z, trace, place, {.kept = kept});
    leave_to_animation(params.avatar, vr::Head::animation, false);
  } else if (scene.model && params.has_avatar) {
    fit_headset(scene, kept, is_added, place, binding);
  }
  if (!trace.skeleton.empty() && params.has_torso) {
    binding.fitted.warnings.emplace_back(
        "its head is a skeleton's joint, and is read as a headset that looks along -Z. The torso may face the wrong "
        "way");
  }
  if (asks_for_hands && params.hands.empty())
    binding.fitted.warnings.emplace_back("the recording has no hands, so nothing here is of them");
  add_still_trackers(scene, binding.fitted.trackers);
  return true;
}

std::vector<std::string> take_grips(vr::Params& params, const Trace& trace, const RowClock& time_of,
                                    std::int64_t ticks) {
  const vr::Button button = std::exchange(params.grip.button, vr::Button::ignore);
  if (button == vr::Button::ignore || (button == vr::Button::grab && params.props.empty())) return {};
  std::vector<vr::Hold>& holds = button == vr::Button::grab ? params.grabs : params.play_space.pulls;
  const auto rows = std::views::iota(0, static_cast<int>(ticks) + 1);
  const auto tick_at = [&](double time_s) -> std::int64_t {
    return std::max<std::int64_t>(1, std::ranges::lower_bound(rows, time_s - 1e-9, {}, time_of) - rows.begin());
  };
  std::vector<std::string> assumptions;
  for (const vr::Hand& hand : params.hands) {
    const auto grip = std::ranges::find(trace.grips, hand.follow, &GripButton::tracker);
    if (grip == trace.grips.end()) continue;
    if (std::ranges::count(holds, hand.part.name, &vr::Hold::hand) > 0) {
      assumptions.push_back(
          fmt::format("the scene times the grip of {}, so {} is ignored", hand.part.name, in_quotes(grip->column)));
      continue;
    }
    const std::size_t before = holds.size();
    const std::vector<double>& changes_s = grip->changes_s;
    for (std::size_t index = 0; index < changes_s.size(); index += 2) {
      const double end_s = index + 1 < changes_s.size() ? changes_s[index + 1] : HUGE_VAL;
      const std::int64_t tick = tick_at(changes_s[index]);
      if (tick <= ticks && end_s > time_of(0))
        holds.push_back({hand.part.name, "", {tick, std::max(tick + 1, tick_at(end_s))}});
    }
    assumptions.push_back(fmt::format("{} gives {} {} (the scene's grip.button overrides)", in_quotes(grip->column),
                                      hand.part.name,
                                      counted(holds.size() - before, button == vr::Button::grab ? "grab" : "pull")));
  }
  return assumptions;
}

std::vector<Pose> idle_row(const Model& model) {
  std::vector<Pose> row(model.trackers.size());
  const rig::Layout& layout = model.chains.layout;
  for (std::size_t index = 0; model.has_vr_body() && index < layout.world(); ++index) {
    const rig::Node& node = layout.rig.nodes[index];
    if (node.follow == own_tracker_of(node))
      row[layout.mounts[index].tracker] = {node.translation_m, normalise(node.rotation)};
  }
  return row;
}

}  // namespace softsim
