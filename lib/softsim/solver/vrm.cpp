#include "softsim/solver/vrm.hpp"

#include <algorithm>

#include "softsim/solver/bone.hpp"

namespace softsim::vrm {
namespace scalar {
namespace {

using namespace rig;  // NOLINT(google-build-using-namespace): the arithmetic below is written in its terms.

constexpr std::size_t width = 1;

bool both(bool a, bool b) { return a && b; }
double load_real(const double* from) { return *from; }
void store_real(double value, double* to) { *to = value; }

#include "softsim/solver/vrm_arithmetic.hpp"

}  // namespace
}  // namespace scalar

namespace {

/// A ball that no tail of a team leaves in this tick.
struct Ball {
  Vec3 center;
  double radius_m = 0;
};

Ball ball_around(const rig::Layout& layout, const Team& team, std::span<const rig::Frame> world) {
  std::array<Vec3, pack_chains> roots;
  Vec3 sum;
  double reach_m = 0;
  for (std::size_t lane = 0; lane < team.chains.size(); ++lane) {
    const rig::Strand& strand = layout.strands[team.chains[lane]];
    roots[lane] = rig::at(world[strand.parent], strand.home);
    sum = sum + roots[lane];
    reach_m = std::max(reach_m, strand.reach_m);
  }
  const Vec3 center = sum * (1 / static_cast<double>(team.chains.size()));
  double square = 0;
  for (const Vec3& root : std::span(roots).first(team.chains.size())) {
    square = std::max(square, dot(root - center, root - center));
  }
  return {center, (std::sqrt(square) + reach_m) * 1.01 + 0.01};  // The margin is far over any rounding.
}

/// The broad phase. It leaves out only colliders that cannot be hit, so it changes no bit.
void find_near(const rig::Layout& layout, const Team& team, bool culls, State& state) {
  const Ball ball = culls ? ball_around(layout, team, state.world) : Ball{{}, HUGE_VAL};
  state.near.clear();
  for (const std::size_t index : team.colliders) {
    const rig::Placed& collider = state.placed[index];
    const Vec3 away = ball.center - rig::core_of(collider, ball.center);
    const double reach_m = ball.radius_m + collider.radius_m;
    if (collider.inside || collider.shape == rig::Shape::plane || dot(away, away) < reach_m * reach_m) {
      state.near.push_back(&collider);
    }
  }
}

}  // namespace

rig::Bend bend_of(const Model& model, const State& state, std::size_t bone) {
  const auto [pack, lane] = model.slots[bone];
  const Vec3 about = state.bones[pack].turn.get(lane);
  return {{about.x, about.y, about.z, state.bones[pack].turn_w[lane]}};
}

void seat(const rig::Layout& layout, const Model& model, State& state, std::span<const Pose> poses) {
  rig::Posture posture{.bends = std::vector<rig::Bend>(layout.bones.size())};
  posture.pose(layout, poses);
  state.bones.assign(model.bones.size(), {});
  for (const rig::Strand& strand : layout.strands) {
    for (std::size_t index = strand.first; index < strand.first + strand.count; ++index) {
      const rig::Bone& bone = layout.bones[index];
      const auto [pack, lane] = model.slots[index];
      Vec3 tail = rig::at(posture.world[bone.head], bone.offset);
      if (strand.center != layout.world()) tail = rig::into(posture.world[strand.center], tail);
      state.bones[pack].now.set(lane, tail);
      state.bones[pack].before.set(lane, tail);
      state.bones[pack].end.set(lane, posture.world[bone.tail].origin);
      state.bones[pack].turn_w[lane] = 1;
    }
  }
  state.world = std::move(posture.world);
  state.placed = std::move(posture.colliders);
}

void step(const rig::Layout& layout, const Model& model, State& state, std::span<const Pose> poses, double step_s,
          Kernel kernel) {
  const rig::Profile profile = layout.rig.profile;
  // In the other two profiles, a tail can be further from its head than the bone is long.
  const bool culls = kernel != nullptr && profile != rig::Profile::three_vrm && profile != rig::Profile::univrm;
  rig::FrameOf<VecLanes> parents;
  for (std::size_t number = 0; number < layout.waves.size(); ++number) {
    const rig::Wave& wave = layout.waves[number];
    rig::pose_nodes(
        layout, wave.nodes, poses, [&](std::size_t bone) { return bend_of(model, state, bone); }, state.world);
    for (const std::size_t index : wave.colliders) {
      const rig::Collider& collider = layout.rig.colliders[index];
      state.placed[index] = rig::place(collider, state.world[layout.slot_of(collider.node)], profile);
    }
    for (const Team& team : model.teams[number]) {
      for (std::size_t lane = 0; lane < team.chains.size(); ++lane) {
        const rig::Frame& parent = state.world[layout.strands[team.chains[lane]].parent];
        parents.x.set(lane, parent.x);
        parents.y.set(lane, parent.y);
        parents.z.set(lane, parent.z);
        parents.origin.set(lane, parent.origin);
      }
      find_near(layout, team, culls, state);
      const std::size_t center = layout.strands[team.chains[0]].center;
      (kernel == nullptr ? scalar::step_pack : kernel)(
          {team.chains.size(), &parents, std::span(model.bones).subspan(team.first, team.levels),
           &state.bones[team.first]},
          {profile, step_s, center == layout.world() ? nullptr : &state.world[center], state.near});
    }
  }
}

}  // namespace softsim::vrm
