#include "softsim/probe/sound.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "softsim/core/error.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim {
namespace {

constexpr std::size_t pitch_count = 36;
constexpr double lowest_pitch_hz = 220;
constexpr double ring_decay_per_s = 48;

std::size_t ring_samples(std::int64_t rate_hz) { return static_cast<std::size_t>(rate_hz / 4); }

std::int64_t sample_of(const Job& job, std::int64_t tick, std::int64_t rate_hz) {
  return std::llround(job.time_s(tick) * static_cast<double>(rate_hz));
}

/// What a resonator gives after a unit impulse.
std::vector<double> ring_of(std::size_t pitch, std::int64_t rate_hz) {
  const double frequency_hz = lowest_pitch_hz * math::exp((static_cast<double>(pitch) / 12) * std::numbers::ln2);
  std::vector<double> ring(ring_samples(rate_hz));
  for (std::size_t sample = 0; sample < ring.size(); ++sample) {
    const double time_s = static_cast<double>(sample) / static_cast<double>(rate_hz);
    ring[sample] = math::exp(-(ring_decay_per_s * time_s)) * math::sin((2 * std::numbers::pi * frequency_hz) * time_s);
  }
  return ring;
}

class Listener {
 public:
  Listener(const Job& job, std::string part) : job_(&job), part_(std::move(part)) {}

  void add(const Block& block) {
    const Model& model = job_->model;
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::int64_t tick = block.tick_of(row);
      for (const vr::Event& event : block.vr.empty() ? std::span<const vr::Event>() : block.vr[row].events) {
        if (event.kind != vr::Event::Kind::contact_begin) continue;
        hear(tick, model.vr.parts[event.part].name, model.vr.parts[event.other].name, event.speed_m_s);
      }
      if (model.has_rig()) add_chains(block.postures[row], tick);
      if (!model.has_bulk()) continue;
      for (const bulk::particles::Impact& impact : block.bulk[row].particles.impacts) {
        hear(tick, owner_of(impact.particle), owner_of(impact.other), impact.speed_m_s);
      }
    }
  }

  std::vector<Strike> finish() && { return std::move(strikes_); }

 private:
  struct Track {
    Vec3 position_m;
    Vec3 velocity_m_s;
    bool is_touched = false;
  };

  [[nodiscard]] std::string owner_of(std::size_t particle) const {
    const bulk::particles::Model& model = job_->model.bulk.particles;
    return particle < model.group_of.size() ? model.params.groups[model.group_of[particle]].name
                                            : model.name_of(particle);
  }

  void hear(std::int64_t tick, const std::string& name, const std::string& other, double speed_m_s) {
    if (!part_.empty() && name != part_ && other != part_) return;
    Fnv1a hash;
    hash.add_text(name);
    hash.add_text(other);
    strikes_.push_back({tick, static_cast<std::size_t>((hash.value() >> 32U) % pitch_count), std::max(speed_m_s, 0.0)});
  }

  void add_chains(const rig::Posture& posture, std::int64_t tick) {
    const rig::Layout& layout = job_->model.chains.layout;
    tracks_.resize(layout.bones.size());
    for (std::size_t chain = 0; chain < layout.strands.size(); ++chain) {
      const rig::Strand& strand = layout.strands[chain];
      for (std::size_t bone = strand.first; bone < strand.first + strand.count; ++bone) {
        Track now{posture.world[layout.bones[bone].tail].origin, {}, posture.is_touched[bone]};
        if (tick > 0) now.velocity_m_s = (now.position_m - tracks_[bone].position_m) * (1 / job_->step_s(tick));
        const Track before = std::exchange(tracks_[bone], now);
        if (now.is_touched && !before.is_touched) {
          hear(tick, layout.rig.chains[chain].name, "", length(now.velocity_m_s - before.velocity_m_s));
        }
      }
    }
  }

  const Job* job_;
  std::string part_;
  std::vector<Track> tracks_;
  std::vector<Strike> strikes_;
};

std::vector<std::string> strikers_of(const Job& job) {
  std::vector<std::string> names;
  names.reserve(job.model.vr.parts.size());
  for (const vr::Part& each : job.model.vr.parts) names.push_back(each.name);
  for (const rig::Chain& chain : job.scene.rig.chains) names.push_back(chain.name);
  for (const bulk::particles::Group& group : job.scene.particles.groups) names.push_back(group.name);
  for (const rig::Collider& wall : job.scene.particles.walls) names.push_back(wall.name);
  return names;
}

}  // namespace

std::vector<Strike> strikes_of(const Job& job, const std::string& part, const Progress& progress) {
  const std::vector<std::string> names = strikers_of(job);
  if (names.empty()) {
    throw Error(job.scene.place, "only a VR body, chains and particles make contacts, and the run has none",
                "Export it as CSV");
  }
  if (!part.empty() && std::ranges::count(names, part) == 0) {
    throw Error("--part", "there is no body, chain, group or wall " + in_quotes(part), suggest(part, names));
  }
  Listener listener(job, part);
  simulate(job, {}, [&](const Block& block) { listener.add(block); }, progress);
  return std::move(listener).finish();
}

std::int64_t sample_count(const Job& job, std::int64_t rate_hz) {
  return sample_of(job, job.ticks, rate_hz) + static_cast<std::int64_t>(ring_samples(rate_hz));
}

void render(const Job& job, std::span<const Strike> strikes, std::int64_t rate_hz,
            const std::function<void(std::span<const std::int16_t>)>& take) {
  std::array<std::vector<double>, pitch_count> rings;
  const std::size_t piece = ring_samples(rate_hz);
  const std::int64_t count = sample_count(job, rate_hz);
  std::vector<double> sums(2 * piece);
  std::vector<std::int16_t> samples;
  for (std::int64_t first = 0; first < count; first += static_cast<std::int64_t>(piece)) {
    for (; !strikes.empty(); strikes = strikes.subspan(1)) {
      const Strike& strike = strikes.front();
      const auto start = static_cast<std::size_t>(sample_of(job, strike.tick, rate_hz) - first);
      if (start >= piece) break;
      std::vector<double>& ring = rings.at(strike.pitch);
      if (ring.empty()) ring = ring_of(strike.pitch, rate_hz);
      const double loudness = std::sqrt(strike.speed_m_s / (strike.speed_m_s + 4));
      for (std::size_t sample = 0; sample < piece; ++sample) sums[start + sample] += ring[sample] * loudness;
    }
    samples.resize(std::min(piece, static_cast<std::size_t>(count - first)));
    for (std::size_t sample = 0; sample < samples.size(); ++sample) {
      const double sum = sums[sample];
      samples[sample] = static_cast<std::int16_t>(std::llround((sum / std::sqrt(1 + sum * sum)) * 32767));
    }
    take(samples);
    sums.erase(sums.begin(), sums.begin() + static_cast<std::ptrdiff_t>(piece));
    sums.resize(sums.size() + piece);
  }
}

}  // namespace softsim
