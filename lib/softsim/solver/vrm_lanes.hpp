#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "softsim/rig/pose.hpp"
#include "softsim/solver/q8_lanes.hpp"

/// The vrm solver's kernel. Each lane is a chain. It does the scalar step's operations in the same order.
namespace softsim::vrm {

inline constexpr std::size_t pack_chains = 16;  ///< Two of the widest vector.

/// One number of each chain of a pack.
struct alignas(64) Lanes : std::array<double, pack_chains> {};

struct VecLanes {
  Lanes x{};
  Lanes y{};
  Lanes z{};

  [[nodiscard]] Vec3 get(std::size_t lane) const { return {x[lane], y[lane], z[lane]}; }

  void set(std::size_t lane, const Vec3& v) {
    x[lane] = v.x;
    y[lane] = v.y;
    z[lane] = v.z;
  }
};

/// The bones at one level of a pack's chains. A lane with no bone has an idle one.
struct BonePack : rig::BoneOf<Lanes, VecLanes> {
  Lanes stiffness{};
  Lanes keep{};  ///< 1 less the drag.
  VecLanes gravity;
  Lanes is_virtual{};
  bool has_limit = false;  ///< In any lane.
};

/// Spec 14.1.
struct StatePack {
  VecLanes now;
  VecLanes before;
  VecLanes end;
  VecLanes turn;
  Lanes turn_w{};
  Lanes touched{};
};

/// Chains that share a centre and a list of colliders.
struct Pack {
  std::size_t chains = 0;
  const rig::FrameOf<VecLanes>* parents = nullptr;
  std::span<const BonePack> bones;  ///< From the top down.
  StatePack* states = nullptr;
};

struct Tick {
  rig::Profile profile = rig::Profile::reference;
  double step_s = 0;
  const rig::Frame* center = nullptr;
  std::span<const rig::Placed* const> near;  ///< The colliders, less boxes and any that are out of reach.
};

using Kernel = void (*)(const Pack& pack, const Tick& tick);

/// The one for the instruction set of a q8 kernel. Null for null, which stands for the scalar step.
Kernel kernel_beside(q8::Kernel beside);

}  // namespace softsim::vrm
