// Settings that outrank a VR body's own.
#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/vr_keys.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

void set_hands(const HandOptions& options, Scene& scene) {
  if (scene.vr.hands.empty()) {
    throw Error(scene.place, "--force and the other options for physics hands have no hand to act on",
                R"(Leave them out, or give the scene "vr_body": {})");
  }
  for (vr::Hand& hand : scene.vr.hands) {
    vr::Drive& drive = hand.drive;
    if (options.force_n) drive.force_n = require_in(vr_keys::amount, *options.force_n, "--force");
    if (options.torque_n_m) drive.torque_n_m = require_in(vr_keys::amount, *options.torque_n_m, "--torque");
    if (options.frequency_hz)
      drive.frequency_hz = require_in(frequency_range, *options.frequency_hz, "--hand-frequency");
    if (options.zeta) drive.zeta = require_in(zeta_range, *options.zeta, "--hand-zeta");
    const bool has_spring = options.frequency_hz || options.zeta;
    if (has_spring || options.steering == "spring") drive.steering = vr::Steering::spring;
    if (options.steering.empty() || options.steering == "spring") continue;
    if (options.steering != "velocity")
      throw Error("--steering", "there is none called " + in_quotes(options.steering), "Give velocity or spring");
    if (has_spring) throw Error("--steering", "velocity steering has no frequency or damping ratio", "Give spring");
    drive.steering = vr::Steering::velocity;
  }
}

}  // namespace

void apply_to_vr_body(const SceneOptions& options, Scene& scene) {
  vr::Params& params = scene.vr;
  if (options.hands != HandOptions{}) set_hands(options.hands, scene);
  if (params.empty()) return;
  if (options.snap == false) {
    for (vr::Hand& hand : params.hands) hand.drive.snap_m.reset();
    params.torso.drive.snap_m.reset();
  }
  if (options.gravity_m_s2) params.gravity_m_s2 = {0, 0 - *options.gravity_m_s2, 0};
  if (options.scale && params.has_avatar) {
    throw Error("--scale", "the VR body is already fitted to the model", R"(Give "scale" in the scene's "model")");
  }
  if (scene.has_points() || scene.has_masses()) return;
  if (!options.follow.empty() && (scene.rig.empty() || params.has_avatar)) {
    throw Error("--follow", "a VR body has a tracker for each part", R"(Give a hand its "follow" in a scene)");
  }
  if (!scene.rig.empty()) return;
  if (!options.solver.empty()) throw Error("--solver", "a VR body has only one", "Leave it out, or give --steering");
  if (!options.substeps.empty()) {
    throw Error("--substeps", "a VR body splits its ticks at each impact, and takes no others", "Raise --rate");
  }
}

}  // namespace softsim
