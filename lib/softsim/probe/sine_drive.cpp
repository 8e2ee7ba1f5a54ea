#include "softsim/probe/sine_drive.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "softsim/probe/matched_rig.hpp"
#include "softsim/probe/matched_ringdown.hpp"

namespace softsim {
namespace {

using q8::Q8;

constexpr double two_pi = 2 * std::numbers::pi;
constexpr Q8 least_drive_q8 = 4;
constexpr double most_settling_ticks = 1 << 16;

Q8 usual_amplitude(const Plant& plant, const LinearResponse& linear, double frequency) {
  const double offset_gain = std::abs(linear.at(frequency) - 1.0);
  const double limit = plant.matched ? std::min(plant.matched->clamp_m, 0.1) / to_m(1.0, plant.unit_m)
                                     : static_cast<double>(plant.spring.limit);
  return static_cast<Q8>(std::min(limit / 2, 1e5) / std::max(offset_gain, 1.0 / 128));
}

/// What a tick leaves on the driven axis, in Q8.
struct Shaken {
  double anchor = 0;
  double offset = 0;
  bool is_clamped = false;
};

/// A function that takes the plant through one tick, given where its anchor should go.
std::function<Shaken(double)> shaker_for(const Plant& plant, std::size_t axis) {
  if (plant.matched) {
    return [rig = MatchedRig(plant, weightless(plant), false), axis,
            q8_m = to_m(1.0, plant.unit_m)](double place) mutable {
      rig.step(along_axis(axis, place * q8_m));
      return Shaken{place, rig.offset_m()[axis] / q8_m, rig.is(mark::clamped)};
    };
  }
  return [spring = plant.spring, axis, state = q8::State{}, tick = std::int64_t{0}](double place) mutable {
    q8::Q8Vec anchor{};
    anchor[axis] = std::llround(place);
    const q8::Stages& stages = q8::stages(spring, state, anchor);
    if (stages.fault != q8::Fault::none) q8::refuse(stages.fault, tick, "the driven plant");
    state = q8::to_state(stages.snapped, anchor);
    ++tick;
    return Shaken{static_cast<double>(anchor[axis]), static_cast<double>(stages.snapped.offset[axis]),
                  stages.hit_clamp};
  };
}

/// Fades the drive in, waits for the start to die away, and then compares the two motions at the drive's frequency
/// under a Hann window.
Driven drive_at(const Plant& plant, std::size_t axis, double frequency, Q8 amplitude, double settling_ticks) {
  const auto wait = static_cast<std::int64_t>(std::max(12 * settling_ticks, 64.0));
  const auto window = static_cast<std::int64_t>(std::round(std::ceil(std::max(8.0, 512 * frequency)) / frequency));
  Driven driven{"ok", amplitude};
  const std::function<Shaken(double)> shake = shaker_for(plant, axis);
  std::complex<double> anchor_part;
  std::complex<double> offset_part;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (std::int64_t tick = -wait; tick < window; ++tick) {
    const std::complex<double> turn = std::polar(1.0, -two_pi * frequency * static_cast<double>(tick));
    const double fade = std::min(1.0, 8 * static_cast<double>(tick + wait) / static_cast<double>(wait));
    const auto [anchor, offset, is_clamped] = shake(fade * static_cast<double>(amplitude) * turn.imag());
    if (tick < 0) continue;
    const double weight = 1 - std::cos(two_pi * static_cast<double>(tick) / static_cast<double>(window));
    anchor_part += turn * (weight * anchor);
    offset_part += turn * (weight * offset);
    least = std::min(least, offset);
    greatest = std::max(greatest, offset);
    driven.clamp_share += is_clamped ? 1 : 0;
  }
  driven.clamp_share /= static_cast<double>(window);
  driven.response = 1.0 + offset_part / anchor_part;
  driven.peak_to_peak_q8 = greatest - least;
  if (driven.clamp_share > 0) driven.status = "hit the clamp";
  return driven;
}

}  // namespace

LinearResponse::LinearResponse(const Plant& plant, std::size_t axis) : is_matched_(plant.matched.has_value()) {
  if (is_matched_) {
    take_matched(plant, axis);
  } else {
    take_q8(axis_of(plant.spring, axis));
  }
}

void LinearResponse::take_matched(const Plant& plant, std::size_t axis) {
  const matched::Spring spring = matched::compile(matched_of(plant), {}, false);
  const auto of = [&](q8::Q8 side) {
    const matched::Branch& branch = spring.branch[q8::branch_of(axis, side)];
    return Coefficients{branch.k / (plant.rate_hz * plant.rate_hz), branch.c / plant.rate_hz,
                        branch.drag / plant.rate_hz};
  };
  sides_ = {of(0), of(-1)};
  least_stiffness_ = std::min(sides_[0].k, sides_[1].k);
  if (axis != 1 || spring.sides == 1) return;
  const Pole above = pole_of(matched_of(plant), 1);
  const Pole below = pole_of(matched_of(plant), 2);
  predicts_ = above.turn_squared > 0 && below.turn_squared > 0;
  if (!predicts_) return;
  const auto [decay, turn_squared] = whole_period({above}, {below}).pole;
  const double share_above = below.turn() / (above.turn() + below.turn());
  sides_.fill({(decay * decay + turn_squared) / (plant.rate_hz * plant.rate_hz), 2 * decay / plant.rate_hz,
               std::lerp(sides_[1].drag, sides_[0].drag, share_above)});
}

void LinearResponse::take_q8(const Axis& axis) {
  const auto of = [](const Side& side) {
    return Coefficients{static_cast<double>(side.k) / q8::coefficient_one,
                        static_cast<double>(side.c) / q8::coefficient_one};
  };
  sides_ = {of(axis.above), of(axis.below)};
  least_stiffness_ = std::min(sides_[0].k, sides_[1].k);
  predicts_ = is_stable_ = axis.is_stable();
  if (axis.is_symmetric()) return;
  const std::optional<Pole> pole = predict(axis, 1).pole;
  predicts_ = pole.has_value();
  if (!pole) return;
  const double c = 1 - std::exp(-2 * pole->decay);
  sides_.fill({2 - c - 2 * std::exp(-pole->decay) * std::cos(std::sqrt(pole->turn_squared)), c});
}

std::complex<double> LinearResponse::at(double frequency) const {
  const std::complex<double> delay = std::polar(1.0, -two_pi * frequency);
  const auto of = [&](const Coefficients& side) {
    const std::complex<double> s(0, two_pi * frequency);
    if (is_matched_) return (side.k + s * (side.c - side.drag)) / (side.k + s * (side.c + s));
    return side.k / ((1.0 - delay) * (1.0 - (1 - side.c) * delay) + side.k * delay);
  };
  return std::ranges::max({of(sides_[0]), of(sides_[1])}, {}, [](const auto& each) { return std::norm(each); });
}

double LinearResponse::peak_between(double least, double most) const {
  const auto peak_of = [&](const Coefficients& side) {
    if (is_matched_) {
      // The square of the gain is (k^2 + b^2 u) / ((k - u)^2 + c^2 u), with u the square of the angle.
      const double b = side.c - side.drag;
      const double rise = std::max(0.0, b * b + 2 * side.k - side.c * side.c);
      return std::clamp(std::sqrt(rise / (1 + std::sqrt(1 + b * b * rise / (side.k * side.k)))) / two_pi, least, most);
    }
    // The square of the denominator's magnitude is a quadratic in the cosine of the angle, so it has one least value.
    const double cosine = (2 - side.k - side.c) * (2 - side.c) / (4 * (1 - side.c));
    return std::clamp(std::acos(std::clamp(cosine, -1.0, 1.0)) / two_pi, least, most);
  };
  return std::ranges::max({peak_of(sides_[0]), peak_of(sides_[1])}, {},
                          [&](double each) { return std::norm(at(each)); });
}

double LinearResponse::resonant_gain() const {
  const double peak = std::abs(at(peak_between(1e-6, 0.5)));
  return peak < 6 ? std::max(peak / 2, 1.5) : 3;
}

double LinearResponse::settling_ticks() const {
  double radius = 0;
  for (const Coefficients& side : sides_) {
    if (is_matched_) {
      radius = std::max(radius, std::exp(-Pole{side.c / 2, side.k - side.c * side.c / 4}.slowest_decay()));
      continue;
    }
    const double mean = 1 - (side.k + side.c) / 2;
    const double discriminant = mean * mean - (1 - side.c);
    // With no spring, only the velocity has anything to settle.
    const double real_root = side.k == 0 ? 1 - side.c : std::abs(mean) + std::sqrt(std::abs(discriminant));
    radius = std::max(radius, discriminant < 0 ? std::sqrt(1 - side.c) : real_root);
  }
  return radius < 1 ? -1 / std::log(radius) : HUGE_VAL;
}

Driven drive(const Plant& plant, std::size_t axis, double frequency, std::optional<Q8> amplitude_q8) {
  const LinearResponse linear(plant, axis);
  if (!linear.is_stable()) return {"unstable"};
  const double settling_ticks = linear.settling_ticks();
  if (settling_ticks > most_settling_ticks) return {"never settles"};
  for (Q8 amplitude = amplitude_q8.value_or(usual_amplitude(plant, linear, frequency));; amplitude /= 2) {
    if (amplitude < least_drive_q8) return {"too small to measure", amplitude};
    const Driven driven = drive_at(plant, axis, frequency, amplitude, settling_ticks);
    if (driven.clamp_share == 0 || amplitude_q8 || amplitude / 2 < least_drive_q8) return driven;
  }
}

std::array<std::optional<double>, 3> excursion_ratios(const Plant& plant, double frequency) {
  std::optional<Q8> amplitude;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Driven alone = drive(plant, axis, frequency, std::nullopt);
    if (alone.status == "ok") amplitude = std::min(alone.amplitude_q8, amplitude.value_or(alone.amplitude_q8));
  }
  std::array<std::optional<double>, 3> ratios;
  const Driven vertical = drive(plant, 1, frequency, amplitude);
  for (const std::size_t axis : {0U, 2U}) {
    const Driven other = drive(plant, axis, frequency, amplitude);
    if (other.status != "ok" || vertical.status != "ok" || vertical.peak_to_peak_q8 == 0) continue;
    ratios[axis] = other.peak_to_peak_q8 / vertical.peak_to_peak_q8;
  }
  return ratios;
}

}  // namespace softsim
