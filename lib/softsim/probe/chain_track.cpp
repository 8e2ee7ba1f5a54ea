#include "softsim/probe/chain_track.hpp"

#include <algorithm>

#include "softsim/core/memory.hpp"
#include "softsim/scene/rig_keys.hpp"
#include "softsim/scene/vr_scene.hpp"
#include "softsim/sim/player.hpp"

namespace softsim {

Job chain_job_at(Scene scene, InputOptions input, double rate_hz) {
  if (input.ticks) input.ticks = ticks_at(*input.ticks, scene.rate_hz, rate_hz);
  for (rig::Grab& grab : scene.rig.grabs) {
    const auto time_of = [&](std::int64_t tick) {
      return static_cast<double>(std::min(tick, 2 * most_ticks) - 1) / scene.rate_hz;
    };
    if (!grab.span_s) grab.span_s = {time_of(grab.tick), time_of(grab.release_tick)};
  }
  keep_times(scene.vr, scene.rate_hz);
  scene.rate_hz = rate_hz;
  scene.points.clear();
  scene.bodies.clear();
  scene.kicks.clear();
  scene.leave_out_bulk();
  return prepare(std::move(scene), input);
}

void play_chains(const Job& job, q8::Kernel kernel, const std::function<void(double, const rig::Posture&)>& visit) {
  rig::Posture posture;
  for (Player player(job, kernel);; player.next()) {
    player.read_rig(posture);
    visit(job.time_s(player.state().tick), posture);
    if (player.is_done()) return;
  }
}

Vec3 tail_offset(const rig::Layout& layout, const rig::Posture& posture, std::size_t chain, std::size_t level) {
  const rig::Strand& strand = layout.strands[chain];
  const rig::Bone& bone = layout.bones[strand.first + level];
  return posture.world[bone.tail].origin - rig::at(posture.world[strand.parent], bone.home);
}

Track::Track(const Job& job, q8::Kernel kernel, bool has_every_tail)
    : rate_hz_(job.model.rate_hz),
      last_row_(job.ticks),
      tails_(has_every_tail ? job.model.chains.layout.bones.size() : job.model.chains.layout.strands.size()) {
  const rig::Layout& layout = job.model.chains.layout;
  const std::size_t size = tails_ * static_cast<std::size_t>(last_row_ + 1);
  require_memory(2.0 * sizeof(Vec3) * static_cast<double>(size), job.scene.place, "the motion to compare with",
                 "Choose a shorter span with --from and --to");
  offsets_m_.reserve(size);
  play_chains(job, kernel, [&](double /*time_s*/, const rig::Posture& posture) {
    for (std::size_t chain = 0; chain < layout.strands.size(); ++chain) {
      const std::size_t count = layout.strands[chain].count;
      for (std::size_t level = has_every_tail ? 0 : count - 1; level < count; ++level) {
        offsets_m_.push_back(tail_offset(layout, posture, chain, level));
      }
    }
  });
}

Vec3 Track::at(double time_s, std::size_t tail) const {
  const double rows_in = time_s * rate_hz_;
  const auto row = static_cast<std::int64_t>(rows_in);
  const double s = rows_in - static_cast<double>(row);
  const auto near = [&](std::int64_t step) {
    return offsets_m_[static_cast<std::size_t>(std::clamp<std::int64_t>(row + step, 0, last_row_)) * tails_ + tail];
  };
  return (near(2) * (s + 1) - near(-1) * (s - 2)) * (s * (s - 1) / 6) +
         (near(0) * (s - 1) - near(1) * s) * ((s + 1) * (s - 2) / 2);
}

}  // namespace softsim
