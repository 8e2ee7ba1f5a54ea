#include "softsim/probe/chain_rest.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "softsim/core/parallel.hpp"
#include "softsim/sim/player.hpp"

namespace softsim {
namespace {

constexpr std::size_t held_poses = 8;
constexpr int most_held_s = 10;
constexpr double stillness_m = 1e-8;

/// Of one joint over one second.
class Wandering {
 public:
  explicit Wandering(const Vec3& place) : first_(place), last_(place), least_(place), most_(place) {}

  void add(const Vec3& place) {
    path_m_ += length(place - last_);
    last_ = place;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      least_[axis] = std::min(least_[axis], place[axis]);
      most_[axis] = std::max(most_[axis], place[axis]);
    }
  }

  [[nodiscard]] double motion_m() const { return length(most_ - least_); }
  [[nodiscard]] double jitter_m() const {
    return std::min(motion_m(), std::max(0.0, path_m_ - length(last_ - first_)));
  }

 private:
  Vec3 first_;
  Vec3 last_;
  Vec3 least_;
  Vec3 most_;
  double path_m_ = 0;
};

/// One for each bone.
std::vector<Wandering> hold(const Model& model, std::span<const Pose> poses, vrm::Kernel kernel) {
  const std::vector<rig::Bone>& bones = model.chains.layout.bones;
  chains::State state;
  chains::seat(model.chains, state, poses);
  state.strands.last_step_s = model.step_s();
  rig::Posture posture;
  chains::read(model.chains, state, poses, posture);
  std::vector<Wandering> tails;
  for (int second = 0; second < most_held_s; ++second) {
    tails.clear();
    for (const rig::Bone& bone : bones) tails.emplace_back(posture.world[bone.tail].origin);
    for (auto ticks = std::max<std::int64_t>(4, std::llround(model.rate_hz)); ticks > 0; --ticks) {
      chains::step(model.chains, state, poses, model.step_s(), 0, kernel);
      chains::read(model.chains, state, poses, posture);
      for (std::size_t bone = 0; bone < bones.size(); ++bone) tails[bone].add(posture.world[bones[bone].tail].origin);
    }
    if (std::ranges::all_of(tails, [](const Wandering& tail) { return tail.motion_m() < stillness_m; })) break;
  }
  return tails;
}

}  // namespace

std::vector<Residual> residual_motion(const Job& job, const q8::Engine& engine, const Progress& progress) {
  const rig::Layout& layout = job.model.chains.layout;
  std::vector<std::vector<Pose>> poses;
  std::vector<double> times_s;
  std::optional<Player> player;  // The poses that a VR body gives are not in the input.
  if (job.model.has_vr_body()) player.emplace(job, engine.kernel);
  for (std::int64_t index = 0; index < std::int64_t{held_poses}; ++index) {
    const std::int64_t row = job.ticks * index / std::int64_t{held_poses - 1};
    std::vector<Pose> now(job.model.trackers.size());
    job.read_input(row, now);
    while (player && player->state().tick < row) {
      if (player->state().tick % 1024 == 0) progress("holding still", 0);
      player->next();
    }
    if (player) std::ranges::copy(player->poses(), now.begin());
    const auto is_same = [](const Pose& a, const Pose& b) {
      return a.position_m == b.position_m && a.rotation == b.rotation;
    };
    if (!poses.empty() && std::ranges::equal(now, poses.back(), is_same)) continue;
    poses.push_back(std::move(now));
    times_s.push_back(job.time_s(row));
  }
  std::vector<std::vector<Wandering>> held(poses.size());
  parallel_for(
      poses.size(), engine.threads,
      [&](std::size_t pose) { held[pose] = hold(job.model, poses[pose], vrm::kernel_beside(engine.kernel)); },
      [&](double share) { progress("holding still", share); });
  std::vector<Residual> residuals(layout.strands.size());
  for (std::size_t chain = 0; chain < residuals.size(); ++chain) {
    Residual& worst = residuals[chain];
    for (std::size_t pose = 0; pose < poses.size(); ++pose) {
      for (const Wandering& tail :
           std::span(held[pose]).subspan(layout.strands[chain].first, layout.strands[chain].count)) {
        if (tail.jitter_m() > worst.jitter_m)
          std::tie(worst.jitter_m, worst.time_s) = std::pair(tail.jitter_m(), times_s[pose]);
        worst.motion_m = std::max(worst.motion_m, tail.motion_m());
      }
    }
  }
  return residuals;
}

}  // namespace softsim
