#pragma once

#include <optional>

#include "softsim/scene/scene.hpp"

/// Changes to a whole rig, and the linear theory of a vrm bone that they rest on.
namespace softsim {

/// The continuous spring whose poles a bone of the vrm solver has, in small swings at one tick rate.
struct BoneSpring {
  double k = 0;  ///< Per s^2.
  double c = 0;  ///< Per s.
};

/// `push_m_s` is the length of its stiffness and its gravity together.
BoneSpring spring_of_vrm(double push_m_s, double drag, double length_m, double rate_hz);

/// Gives a vrm chain its values for the matched solver. `rest` has each node's world frame at rest.
void convert_chain(rig::Chain& chain, std::span<const rig::Frame> rest, double rate_hz);

/// Gives vrm chains to the matched solver, tuned to how they ring at the scene's rate. docs/chains.md has the method.
void make_matched(Scene& scene);

/// Scales the model, or with none, all that trackers carry. Radii and forces follow only as far as the rig's solver
/// would have them.
void scale_rig(double scale, rig::Rig& rig);

/// The settings that are for chains. Throws for one that the rig's solver has no use for.
void apply_to_rig(const SceneOptions& options, Scene& scene);

}  // namespace softsim
