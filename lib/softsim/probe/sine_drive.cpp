#include "softsim/probe/sine_drive.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "softsim/probe/mode.hpp"

namespace softsim {
namespace {

using q8::Q8;

constexpr double two_pi = 2 * std::numbers::pi;
constexpr Q8 least_drive_q8 = 4;
constexpr double most_settling_ticks = 1 << 16;

Q8 usual_amplitude(const Axis& axis, double frequency) {
  const double offset_gain = std::abs(LinearResponse(axis).at(frequency) - 1.0);
  const double swing = std::min(static_cast<double>(axis.limit) / 2, 1e5);
  return static_cast<Q8>(swing / std::max(offset_gain, 1.0 / 128));
}

/// Fades the drive in, waits for the start to die away, and then compares the two motions at the drive's frequency
/// under a Hann window.
Driven drive_at(const q8::Spring& spring, std::size_t axis, double frequency, Q8 amplitude, double settling_ticks) {
  const auto wait = static_cast<std::int64_t>(std::max(12 * settling_ticks, 64.0));
  const auto window = static_cast<std::int64_t>(std::round(std::ceil(std::max(8.0, 512 * frequency)) / frequency));
  Driven driven{"ok", amplitude};
  q8::State state;
  q8::Q8Vec anchor{};
  std::complex<double> anchor_part;
  std::complex<double> offset_part;
  Q8 least = spring.limit;
  Q8 greatest = -spring.limit;
  for (std::int64_t tick = -wait; tick < window; ++tick) {
    const std::complex<double> turn = std::polar(1.0, -two_pi * frequency * static_cast<double>(tick));
    const double fade = std::min(1.0, 8 * static_cast<double>(tick + wait) / static_cast<double>(wait));
    anchor[axis] = std::llround(fade * static_cast<double>(amplitude) * turn.imag());
    const q8::Stages stages = q8::stages(spring, state, anchor);
    if (stages.fault != q8::Fault::none) q8::refuse(stages.fault, tick + wait, "the driven plant");
    state = q8::to_state(stages.snapped, anchor);
    if (tick < 0) continue;
    const Q8 offset = stages.snapped.offset[axis];
    const double weight = 1 - std::cos(two_pi * static_cast<double>(tick) / static_cast<double>(window));
    anchor_part += turn * (weight * static_cast<double>(anchor[axis]));
    offset_part += turn * (weight * static_cast<double>(offset));
    least = std::min(least, offset);
    greatest = std::max(greatest, offset);
    driven.clamp_share += stages.hit_clamp ? 1 : 0;
  }
  driven.clamp_share /= static_cast<double>(window);
  driven.response = 1.0 + offset_part / anchor_part;
  driven.peak_to_peak_q8 = greatest - least;
  if (driven.clamp_share > 0) driven.status = "hit the clamp";
  return driven;
}

}  // namespace

LinearResponse::LinearResponse(const Axis& axis) {
  const auto of = [](const Side& side) {
    return Coefficients{static_cast<double>(side.k) / q8::coefficient_one,
                        static_cast<double>(side.c) / q8::coefficient_one};
  };
  sides_ = {of(axis.above), of(axis.below)};
  predicts_ = axis.is_stable();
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
    return side.k / ((1.0 - delay) * (1.0 - (1 - side.c) * delay) + side.k * delay);
  };
  return std::ranges::max({of(sides_[0]), of(sides_[1])}, {}, [](const auto& each) { return std::norm(each); });
}

double LinearResponse::peak_between(double least, double most) const {
  // The square of the denominator's magnitude is a quadratic in the cosine of the angle, so it has one least value.
  const auto peak_of = [&](const Coefficients& side) {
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
    const double mean = 1 - (side.k + side.c) / 2;
    const double discriminant = mean * mean - (1 - side.c);
    // With no spring, only the velocity has anything to settle.
    const double real_root = side.k == 0 ? 1 - side.c : std::abs(mean) + std::sqrt(std::abs(discriminant));
    radius = std::max(radius, discriminant < 0 ? std::sqrt(1 - side.c) : real_root);
  }
  return radius < 1 ? -1 / std::log(radius) : HUGE_VAL;
}

Driven drive(const q8::Spring& spring, std::size_t axis, double frequency, std::optional<Q8> amplitude_q8) {
  const Axis alone = axis_of(spring, axis);
  if (!alone.is_stable()) return {"unstable"};
  const double settling_ticks = LinearResponse(alone).settling_ticks();
  if (settling_ticks > most_settling_ticks) return {"never settles"};
  for (Q8 amplitude = amplitude_q8.value_or(usual_amplitude(alone, frequency));; amplitude /= 2) {
    if (amplitude < least_drive_q8) return {"too small to measure", amplitude};
    const Driven driven = drive_at(spring, axis, frequency, amplitude, settling_ticks);
    if (driven.clamp_share == 0 || amplitude_q8 || amplitude / 2 < least_drive_q8) return driven;
  }
}

std::array<std::optional<double>, 3> excursion_ratios(const q8::Spring& spring, double frequency) {
  std::optional<Q8> amplitude;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Driven alone = drive(spring, axis, frequency, std::nullopt);
    if (alone.status == "ok") amplitude = std::min(alone.amplitude_q8, amplitude.value_or(alone.amplitude_q8));
  }
  std::array<std::optional<double>, 3> ratios;
  const Driven vertical = drive(spring, 1, frequency, amplitude);
  for (const std::size_t axis : {0U, 2U}) {
    const Driven other = drive(spring, axis, frequency, amplitude);
    if (other.status != "ok" || vertical.status != "ok" || vertical.peak_to_peak_q8 == 0) continue;
    ratios[axis] = static_cast<double>(other.peak_to_peak_q8) / static_cast<double>(vertical.peak_to_peak_q8);
  }
  return ratios;
}

}  // namespace softsim
