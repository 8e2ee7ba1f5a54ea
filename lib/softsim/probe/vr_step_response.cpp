#include "softsim/probe/vr_step_response.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/sim/state.hpp"

namespace softsim {
namespace {

constexpr double longest_step_s = 10;
constexpr double settled_share = 0.02;

Model chaser_alone(const Model& model, std::size_t chaser) {
  Scene scene{.rate_hz = model.rate_hz};
  vr::Params& params = scene.vr;
  if (chaser < model.vr.hands()) {
    params.head.clear();
    params.hands = {model.vr.params.hands[chaser]};
    params.hands[0].drive.snap_m.reset();
  } else {
    params.has_torso = true;
    params.torso = model.vr.params.torso;
    params.torso.drive.snap_m.reset();
  }
  return compile(scene);
}

/// The share of the step that each row has made, until it is still or the time is up.
std::vector<double> shares_of_step(const Model& model, double step_m) {
  std::array<Pose, 1> input;
  State state = seat(model, input);
  const vr::BodyState& body = state.vr.bodies[0];
  const double start_m = body.pose.position_m.x;
  input[0].position_m.x = step_m;
  std::vector<double> shares{0};
  const auto is_there = [](double share) { return std::abs(share - 1) < 1e-5; };
  while (static_cast<double>(state.tick) < std::max(4.0, longest_step_s * model.rate_hz)) {
    step(model, state, input);
    shares.push_back((body.pose.position_m.x - start_m) / step_m);
    if (is_there(shares.back()) && is_there(shares.end()[-2]) && length(body.velocity_m_s) < 1e-4 * step_m) break;
  }
  return shares;
}

}  // namespace

Json step_response(const Model& model, std::size_t chaser) {
  const double step_m = model.vr.params.step_m;
  const std::vector<double> shares = shares_of_step(chaser_alone(model, chaser), step_m);
  const auto time_at = [&](std::size_t row, double level) {
    return (static_cast<double>(row) + (level - shares[row]) / (shares[row + 1] - shares[row])) / model.rate_hz;
  };
  const auto time_to = [&](double level) {
    const auto past = std::ranges::find_if(shares, [&](double share) { return share >= level; });
    return past == shares.end() ? HUGE_VAL : time_at(static_cast<std::size_t>(past - shares.begin()) - 1, level);
  };
  std::size_t last_out = 0;
  double fastest = 0;
  for (std::size_t row = 1; row < shares.size(); ++row) {
    if (!(std::abs(shares[row] - 1) <= settled_share)) last_out = row;
    fastest = std::max(fastest, std::abs(shares[row] - shares[row - 1]));
  }
  // One that is still swinging when the time is up may only be passing through.
  const bool settles = std::abs(shares.back() - 1) < 1e-5 || 2 * last_out < shares.size();
  const double overshoot = std::ranges::max(shares) - 1;
  Json curve{{"time_s", Json::array()}, {"position_m", Json::array()}};
  const std::size_t shown = std::min(shares.size(), 2 * last_out + 3);
  for (std::size_t row = 0; row < shown; row += 1 + shown / 200) {
    curve["time_s"].push_back(static_cast<double>(row) / model.rate_hz);
    curve["position_m"].push_back(shares[row] * step_m);
  }
  return {{"step_m", step_m},
          {"rise_s", std::isfinite(time_to(0.9)) ? Json(time_to(0.9) - time_to(0.1)) : Json()},
          {"settling_s",
           settles ? Json(time_at(last_out, 1 + std::copysign(settled_share, shares[last_out] - 1))) : Json()},
          {"overshoot", overshoot > 1e-9 ? overshoot : 0.0},
          {"peak_speed_m_s", fastest * step_m * model.rate_hz},
          {"curve", std::move(curve)}};
}

}  // namespace softsim
