#include "softsim/probe/chain_tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/parallel.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/clipping.hpp"

namespace softsim {
namespace {

constexpr double most_lead_in_s = 0.5;
constexpr double least_start_m_s = 0.02;

void keep_spell(std::array<ChainTally::Spell, 5>& deepest, const ChainTally::Spell& spell) {
  ChainTally::Spell& least = *std::ranges::min_element(deepest, {}, &ChainTally::Spell::depth_m);
  if (spell.depth_m > least.depth_m) least = spell;
}

void add_clip(ChainTally& tally, double depth_m, std::int64_t tick) {
  ++tally.clip_ticks;
  if (tally.latest.depth_m == 0 || tally.latest.last_tick + 1 < tick) {
    keep_spell(tally.deepest, tally.latest);
    tally.latest = {tick};
  }
  tally.latest.last_tick = tick;
  tally.latest.depth_m = std::max(tally.latest.depth_m, depth_m);
}

void add_chain_row(const rig::Layout& layout, const rig::Posture& posture, std::span<const BoneClip> clips,
                   std::size_t chain, std::int64_t tick, ChainTally& tally) {
  const rig::Strand& strand = layout.strands[chain];
  double depth_m = 0;
  double swept_m = 0;
  bool is_touched = false;
  const bool is_lead_in = tick <= tally.lead_in_ticks;
  for (std::size_t index = strand.first; index < strand.first + strand.count; ++index) {
    const auto& [tail, shaft, link, swept] = clips[index];
    const auto keep = [&](ChainTally::Peak& peak, const Depth& found) {
      if (found.depth_m > peak.value) peak = {found.depth_m, tick, index, found.collider};
    };
    keep(is_lead_in ? tally.start : tally.tail, tail);
    keep(is_lead_in ? tally.start : tally.shaft, shaft);
    keep(is_lead_in ? tally.start : tally.link, link);
    keep(tally.swept, swept);
    depth_m = std::max({depth_m, tail.depth_m, shaft.depth_m, link.depth_m});
    swept_m = std::max(swept_m, swept.depth_m);
    is_touched = is_touched || posture.is_touched[index];
    const rig::Bone& bone = layout.bones[index];
    const double length_m = length(posture.world[bone.tail].origin - posture.world[bone.head].origin);
    if (!std::isfinite(length_m)) {
      throw Error(fmt::format("tick {}, chain {}", tick, in_quotes(layout.rig.chains[chain].name)),
                  "a joint is no longer at a finite place", "Check the rig's scales and the recording's units");
    }
    tally.length_error_m = std::max(tally.length_error_m, std::abs(length_m - bone.length_m));
  }
  if (depth_m > least_clip_m && !is_lead_in) add_clip(tally, depth_m, tick);
  tally.tunnel_ticks += swept_m > least_clip_m ? 1 : 0;
  tally.touch_ticks += is_touched ? 1 : 0;
  const auto [offset_m, angle_rad] = tip_swing(layout, posture, chain);
  if (angle_rad > tally.swing.value) tally.swing = {angle_rad, tick};
  tally.peak_offset_m = std::max(tally.peak_offset_m, length(offset_m));
  tally.swing_squares += angle_rad * angle_rad;
  tally.offset_squares += dot(offset_m, offset_m);
}

/// A chain is seated rigid and still. If it is then inside a collider, or is already under way, its first swings come
/// from that and not from the recording.
void set_lead_ins(const Job& job, const rig::Posture& seated, const rig::Posture& next, std::span<ChainTally> tallies) {
  const rig::Layout& layout = job.model.chains.layout;
  const std::vector<BoneClip> clips = find_clips(layout, seated, nullptr);
  const double end_s = std::min(most_lead_in_s, job.time_s(job.ticks) / 4) + 1e-9;
  std::int64_t ticks = 0;
  while (job.time_s(ticks + 1) <= end_s && ticks + 1 < job.ticks) ++ticks;
  for (std::size_t chain = 0; chain < tallies.size(); ++chain) {
    const rig::Strand& strand = layout.strands[chain];
    for (std::size_t index = strand.first; index < strand.first + strand.count; ++index) {
      const Vec3& home = layout.bones[index].home;
      const Vec3 moved = rig::at(next.world[strand.parent], home) - rig::at(seated.world[strand.parent], home);
      const double depth_m = std::max(clips[index].shaft.depth_m, clips[index].link.depth_m);
      if (length(moved) > least_start_m_s * job.step_s(1) || depth_m > least_clip_m)
        tallies[chain].lead_in_ticks = ticks;
    }
  }
}

}  // namespace

TipSwing tip_swing(const rig::Layout& layout, const rig::Posture& posture, std::size_t chain) {
  const rig::Strand& strand = layout.strands[chain];
  const std::span<const rig::Bone> bones = layout.bones_of(strand);
  const Vec3& root = posture.world[bones.front().head].origin;
  const Vec3 tip = posture.world[bones.back().tail].origin - root;
  const Vec3 rigid = rig::at(posture.world[strand.parent], bones.back().home) - root;
  return {tip - rigid, length(rigid) < rig::least_bone_m ? 0 : std::atan2(length(cross(tip, rigid)), dot(tip, rigid))};
}

bool ChainWatcher::travelled(const rig::Posture& before, const rig::Posture& now, std::int64_t tick) const {
  if (std::ranges::binary_search(job_->events, tick, {}, &Event::tick)) return false;
  const rig::Layout& layout = job_->model.chains.layout;
  const double most_m =
      std::max(layout.rig.teleport_m.value_or(HUGE_VAL), strands::fastest_walk_m_s * job_->step_s(tick));
  return std::ranges::all_of(layout.rig.chains, [&](const rig::Chain& chain) {
    return length(now.world[chain.joints[0]].origin - before.world[chain.joints[0]].origin) <= most_m;
  });
}

void ChainWatcher::add(const Block& block) {
  if (tallies_.empty()) return;
  const rig::Layout& layout = job_->model.chains.layout;
  const std::size_t first = last_.world.empty() ? 1 : 0;
  std::vector<std::vector<BoneClip>> clips(block.rows);
  parallel_for(block.rows - first, threads_, [&](std::size_t index) {
    const std::size_t row = first + index;
    const rig::Posture& before = row == 0 ? last_ : block.postures[row - 1];
    const bool is_swept = travelled(before, block.postures[row], block.tick_of(row));
    clips[row] = find_clips(layout, block.postures[row], is_swept ? &before : nullptr);
  });
  for (std::size_t row = first; row < block.rows; ++row) {
    if (block.tick_of(row) == 1)
      set_lead_ins(*job_, row == 0 ? last_ : block.postures[0], block.postures[row], tallies_);
    for (std::size_t chain = 0; chain < tallies_.size(); ++chain) {
      add_chain_row(layout, block.postures[row], clips[row], chain, block.tick_of(row), tallies_[chain]);
    }
  }
  last_ = block.postures.back();
}

Json to_json(const ChainTally& tally, const Job& job, std::size_t chain) {
  const rig::Layout& layout = job.model.chains.layout;
  const rig::Chain& authored = layout.rig.chains[chain];
  const auto ticks = static_cast<double>(job.ticks);
  const auto worst = [&](const ChainTally::Peak& peak) -> Json {
    if (peak.value < 1e-9) return nullptr;
    return {{"depth_m", peak.value},
            {"tick", peak.tick},
            {"time_s", job.time_s(peak.tick)},
            {"joint", layout.rig.nodes[layout.bones[peak.bone].tail].name},
            {"collider", layout.rig.colliders[peak.collider].name}};
  };
  std::array<ChainTally::Spell, 5> deepest = tally.deepest;
  keep_spell(deepest, tally.latest);
  std::ranges::stable_sort(deepest, std::greater(), &ChainTally::Spell::depth_m);
  Json spells = Json::array();
  for (const auto& [first_tick, last_tick, depth_m] : deepest) {
    if (depth_m > 0)
      spells.push_back({{"from_s", job.time_s(first_tick)}, {"to_s", job.time_s(last_tick)}, {"depth_m", depth_m}});
  }
  return {{"name", authored.name},
          {"bones", authored.bones.size()},
          {"length_m", layout.strands[chain].length_m},
          {"colliders", authored.colliders.size()},
          {"rms_swing_rad", std::sqrt(tally.swing_squares / ticks)},
          {"peak_swing_rad", tally.swing.value},
          {"peak_swing_time_s", job.time_s(tally.swing.tick)},
          {"rms_offset_m", std::sqrt(tally.offset_squares / ticks)},
          {"peak_offset_m", tally.peak_offset_m},
          {"length_error_m", tally.length_error_m},
          {"tail", worst(tally.tail)},
          {"shaft", worst(tally.shaft)},
          {"link", worst(tally.link)},
          {"lead_in_s", job.time_s(tally.lead_in_ticks)},
          {"lead_in", worst(tally.start)},
          {"tunnel", tally.tunnel_ticks > 0 ? worst(tally.swept) : Json()},
          {"tunnel_ticks", tally.tunnel_ticks},
          {"touch_share", static_cast<double>(tally.touch_ticks) / ticks},
          {"clip_share", static_cast<double>(tally.clip_ticks) / static_cast<double>(job.ticks - tally.lead_in_ticks)},
          {"clips", std::move(spells)}};
}

}  // namespace softsim
