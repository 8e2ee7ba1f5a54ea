#include "softsim/probe/resonance.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "softsim/probe/sine_drive.hpp"
#include "softsim/sim/player.hpp"

namespace softsim {

std::array<Spectrum, 3> anchor_spectra(const Job& job, std::size_t point, const Progress& progress) {
  const Model& model = job.model;
  std::array<std::vector<double>, 3> paths_m;
  std::vector<Pose> poses(model.trackers.size());
  std::optional<Player> player;  // The anchor of a hanging point, or of one on a VR body, is not in the input.
  if (model.points[point].parent_slot || model.has_vr_body()) player.emplace(job);
  for (std::int64_t tick = 0; tick <= job.ticks; ++tick) {
    if (tick % 4096 == 0) progress("reading", static_cast<double>(tick) / static_cast<double>(job.ticks));
    job.read_input(tick, poses);
    const Point& part = model.points[point];
    if (player && tick > 0) player->next();
    if (player) std::ranges::copy(player->poses(), poses.begin());
    const std::span<const q8::State> states = player ? std::span(player->state().points) : std::span<const q8::State>();
    const Vec3 anchor_m =
        part.is_matched() ? anchor_m_of(model, part, poses) : to_m(anchor_of(model, part, poses, states), model.unit_m);
    for (std::size_t axis = 0; axis < 3; ++axis) paths_m[axis].push_back(anchor_m[axis]);
  }
  return {spectrum_of(paths_m[0], model.rate_hz), spectrum_of(paths_m[1], model.rate_hz),
          spectrum_of(paths_m[2], model.rate_hz)};
}

std::vector<Resonance> find_resonances(const Plant& plant, const std::array<Spectrum, 3>& spectra) {
  std::vector<Resonance> resonances;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const LinearResponse linear(plant, axis);
    const double resonant_gain = linear.resonant_gain();
    Resonance worst{axis};
    std::set<std::size_t> segments;
    for (const Line& line : spectra[axis].lines) {
      const double gain = std::abs(linear.at(line.frequency_hz / plant.rate_hz));
      if (gain < resonant_gain) continue;
      segments.insert(line.segment);
      if (gain * line.amplitude_m > worst.gain * worst.line.amplitude_m) worst = {axis, line, gain};
    }
    if (segments.empty()) continue;
    worst.share = static_cast<double>(segments.size()) / static_cast<double>(spectra[axis].segments);
    if (worst.share >= 0.05 || segments.size() >= 5) resonances.push_back(worst);
  }
  return resonances;
}

std::string describe(const Resonance& resonance) {
  return fmt::format(
      "resonates on {} in {:.0f}% of the recording, which shakes it by ±{:.0f} mm at {:.2f} Hz, where its "
      "gain is {:.1f}",
      axis_names[resonance.axis], 100 * resonance.share, 1000 * resonance.line.amplitude_m, resonance.line.frequency_hz,
      resonance.gain);
}

}  // namespace softsim
