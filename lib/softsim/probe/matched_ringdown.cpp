#include "softsim/probe/matched_ringdown.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "softsim/probe/matched_rig.hpp"

namespace softsim {
namespace {

constexpr double usual_amplitude_m = 0.05;

Prediction predict_matched(const Pole& pole, double rate_hz) {
  if (pole.turn_squared <= 1e-12 * pole.decay * pole.decay) return {"overdamped", pole};
  return {pole.turn() < 0.98 * std::numbers::pi * rate_hz ? "ok" : "above half the tick rate", pole};
}

std::optional<Pole> joined(const Pole& above, const Pole& below) {
  if (above.turn_squared <= 0 || below.turn_squared <= 0) return std::nullopt;
  return whole_period({above}, {below}).pole;
}

/// Until the motion has fallen to a millionth.
MatchedTrial watch_matched(MatchedRig rig, std::size_t axis, const Plant& plant, const TrialPlan& plan) {
  const auto sign = static_cast<double>(plan.sign);
  const double amplitude_m = plan.amplitude_q8 ? to_m(*plan.amplitude_q8, plant.unit_m) : usual_amplitude_m;
  const matched::Branch& branch = rig.spring().branch[q8::branch_of(axis, plan.sign)];
  MatchedTrial trial{plan.kick_q8 ? Protocol::kick : plan.protocol};
  if (plan.kick_q8) {
    trial.start_m_s = sign * to_m(*plan.kick_q8, plant.unit_m) * plant.rate_hz;
  } else if (plan.protocol == Protocol::kick) {
    const double turn = std::sqrt(branch.k - branch.c * branch.c / 4);
    trial.start_m_s =
        sign * amplitude_m * std::sqrt(branch.k) * std::exp(branch.c / 2 * std::atan2(turn, branch.c / 2) / turn);
  }
  trial.offset_m = {trial.protocol == Protocol::release ? sign * amplitude_m : 0};
  rig.start(along_axis(axis, trial.offset_m[0]), along_axis(axis, trial.start_m_s));
  const double faded = 1e-12 * rig.energy();
  while (trial.offset_m.size() < 2 * least_fit_samples || (trial.offset_m.size() <= 4096 && rig.energy() > faded)) {
    rig.step();
    trial.offset_m.push_back(rig.offset_m()[axis]);
  }
  return trial;
}

/// `read` takes the trials as samples.
template <typename Read>
auto with_samples(std::span<const MatchedTrial> trials, double rate_hz, const Read& read) {
  std::vector<double> time_s;
  for (const MatchedTrial& trial : trials) {
    while (time_s.size() < trial.offset_m.size()) time_s.push_back(static_cast<double>(time_s.size()) / rate_hz);
  }
  std::vector<Samples> motions;
  for (const MatchedTrial& trial : trials)
    motions.push_back({std::span(time_s).first(trial.offset_m.size()), trial.offset_m});
  return read(motions);
}

Reading fit_trials(std::span<const MatchedTrial> trials, double rate_hz) {
  return with_samples(trials, rate_hz,
                      [](std::span<const Samples> motions) { return plant_reading(fit_decay(motions, {})); });
}

/// A stiff side may last for two ticks, too few to fit. So it is measured on a twin that has it on both sides.
Reading read_side(Plant plant, std::size_t branch, const TrialPlan& plan) {
  matched::Params params = unconfined(plant);
  plant.substeps = matched::substeps_for(matched::compile(params, {}, false), plant.substeps, 1 / plant.rate_hz);
  for (matched::Branches* values : {&params.frequency_hz, &params.zeta, &params.air_drag_per_s})
    values->fill((*values)[branch]);
  const Prediction prediction = predict_matched(pole_of(params, branch), plant.rate_hz);
  Reading reading{prediction.status};
  if (prediction.status == "ok")
    reading = fit_trials(std::array{watch_matched({plant, params, false}, 1, plant, plan)}, plant.rate_hz);
  reading.predicted = prediction.pole;
  return reading;
}

}  // namespace

double MatchedTrial::reach_m() const { return sign() > 0 ? std::ranges::max(offset_m) : -std::ranges::min(offset_m); }

Pole pole_of(const matched::Params& params, std::size_t branch) {
  const matched::Branch coefficients = matched::compile(params, {}, false).branch[branch];
  return {coefficients.c / 2, coefficients.k - coefficients.c * coefficients.c / 4};
}

void ring_matched(const Plant& plant, const TrialPlan& plan, std::span<const q8::Q8> signs, Ringdown& result) {
  const MatchedRig rig(plant, unconfined(plant), false);
  const bool sides_differ = result.axis == 1 && rig.spring().sides > 1;
  const auto whole_pole = [&](const matched::Params& params) {
    return sides_differ ? joined(pole_of(params, 1), pole_of(params, 2))
                        : pole_of(params, q8::branch_of(result.axis, 0));
  };
  matched::Params asked = matched_of(plant);
  const std::optional<Pole> predicted = whole_pole(asked);
  asked.air_drag_per_s = {};
  if (const std::optional<Pole> pole = whole_pole(asked)) result.requested = mode_of(*pole);

  Readings& readings = result.readings;
  if (sides_differ) readings.sides = {read_side(plant, 1, plan), read_side(plant, 2, plan)};
  readings.whole = sides_differ ? join_sides(readings.sides[0], readings.sides[1])
                                : Reading{predict_matched(predicted.value_or(Pole{}), plant.rate_hz).status};
  if (readings.whole.status == "ok") {
    for (const q8::Q8 sign : signs) {
      result.matched_trials.push_back(
          watch_matched(rig, result.axis, plant, {plan.protocol, sign, plan.amplitude_q8, plan.kick_q8}));
    }
    if (!sides_differ) readings.whole = fit_trials(result.matched_trials, plant.rate_hz);
    readings.checks = with_samples(result.matched_trials, plant.rate_hz, [&](std::span<const Samples> motions) {
      return cross_check(motions, 1e-5 * result.matched_trials[0].reach_m(), sides_differ);
    });
  }
  readings.whole.predicted = predicted;
}

std::optional<double> observed_settling_s(const Plant& plant, std::size_t axis, const MatchedTrial& trial) {
  MatchedRig rig(plant, unconfined(plant), false);
  const double band_m = trial.reach_m() / 50;
  const double least_k =
      std::min(rig.spring().branch[q8::branch_of(axis, 0)].k, rig.spring().branch[q8::branch_of(axis, -1)].k);
  rig.start(along_axis(axis, trial.offset_m[0]), along_axis(axis, trial.start_m_s));
  double settled = 1;
  for (int tick = 1; tick <= 1'000'000 / plant.substeps; ++tick) {
    rig.step();
    if (std::abs(rig.offset_m()[axis]) > band_m) settled = tick + 1;
    if (2 * rig.energy() <= least_k * band_m * band_m) return settled / plant.rate_hz;
  }
  return std::nullopt;
}

}  // namespace softsim
