#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "softsim/solver/vrm_lanes.hpp"

/// The reference algorithm for VRM spring bones (spec 14).
namespace softsim::vrm {

/// Where a bone is held.
struct Slot {
  std::size_t pack = 0;  ///< In `Model::bones` and in `State::bones`.
  std::size_t lane = 0;
};

/// Up to `pack_chains` chains of one wave that share a centre and a list of colliders.
struct Team {
  std::vector<std::size_t> chains;
  std::size_t first = 0;  ///< Of its packs.
  std::size_t levels = 0;
  std::vector<std::size_t> colliders;  ///< Less boxes.
};

struct Model {
  std::vector<std::vector<Team>> teams;  ///< For each wave.
  std::vector<BonePack> bones;
  std::vector<Slot> slots;  ///< For each bone.
};

struct State {
  std::vector<StatePack> bones;

  // Room to work in.
  std::vector<rig::Frame> world;
  std::vector<rig::Placed> placed;
  std::vector<const rig::Placed*> near;
};

Model compile(const rig::Layout& layout);

void seat(const rig::Layout& layout, const Model& model, State& state, std::span<const Pose> poses);

/// With a null kernel it takes one chain at a time, and tries every collider.
void step(const rig::Layout& layout, const Model& model, State& state, std::span<const Pose> poses, double step_s,
          Kernel kernel);

rig::Bend bend_of(const Model& model, const State& state, std::size_t bone);

}  // namespace softsim::vrm
