#include "softsim/probe/decay_fit.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/LevenbergMarquardt>

namespace softsim {
namespace {

/// The parameters, in order: a, b, decay, turn.
using Parameters = Eigen::VectorXd;

class Residuals : public Eigen::DenseFunctor<double> {
 public:
  explicit Residuals(std::span<const double> samples)
      : DenseFunctor(4, static_cast<int>(samples.size())), samples_(samples) {}

  int operator()(const Parameters& p, Eigen::VectorXd& residuals) const {
    for (int i = 0; i < values(); ++i) {
      residuals[i] = std::exp(-p[2] * i) * (p[0] * std::cos(p[3] * i) + p[1] * std::sin(p[3] * i)) -
                     samples_[static_cast<std::size_t>(i)];
    }
    return 0;
  }

  int df(const Parameters& p, Eigen::MatrixXd& jacobian) const {
    for (int i = 0; i < values(); ++i) {
      const double cosine = std::exp(-p[2] * i) * std::cos(p[3] * i);
      const double sine = std::exp(-p[2] * i) * std::sin(p[3] * i);
      jacobian.row(i) << cosine, sine, -i * (p[0] * cosine + p[1] * sine), i * (p[1] * cosine - p[0] * sine);
    }
    return 0;
  }

 private:
  std::span<const double> samples_;
};

/// From the recurrence x[t + 2] = u x[t + 1] + w x[t], which any damped sinusoid obeys.
std::optional<Parameters> first_guess(std::span<const double> samples) {
  const Eigen::Index rows = std::ssize(samples) - 2;
  const Eigen::Map<const Eigen::VectorXd> x(samples.data(), std::ssize(samples));
  Eigen::MatrixXd past(rows, 2);
  past << x.segment(1, rows), x.head(rows);
  const Eigen::VectorXd recurrence = past.colPivHouseholderQr().solve(Eigen::VectorXd(x.tail(rows)));
  const double radius = std::sqrt(-recurrence[1]);
  const double cosine = recurrence[0] / (2 * radius);
  if (!(std::abs(cosine) < 1)) return std::nullopt;
  const double turn = std::acos(cosine);
  Parameters guess(4);
  guess << x[0], (x[1] / radius - x[0] * cosine) / std::sin(turn), -std::log(radius), turn;
  return guess;
}

}  // namespace

std::optional<DecayFit> fit_decay(std::span<const double> samples) {
  if (samples.size() < least_fit_samples) return std::nullopt;
  std::optional<Parameters> guess = first_guess(samples);
  if (!guess) return std::nullopt;
  Parameters& p = *guess;

  // Over many periods, a slightly wrong frequency settles on a wrong minimum. So start with two, and double.
  const double two_periods = std::min(4 * std::numbers::pi / p[3], static_cast<double>(samples.size()));
  for (std::size_t size = std::max(least_fit_samples, static_cast<std::size_t>(two_periods));; size *= 2) {
    Residuals residuals(samples.first(std::min(size, samples.size())));
    Eigen::LevenbergMarquardt<Residuals> solver(residuals);
    solver.setFtol(1e-14);
    solver.setXtol(1e-14);
    if (solver.minimize(p) == Eigen::LevenbergMarquardtSpace::TooManyFunctionEvaluation || !p.allFinite()) {
      return std::nullopt;
    }
    if (size < samples.size()) continue;

    const double turn = std::abs(std::remainder(p[3], 2 * std::numbers::pi));  // Samples cannot tell aliases apart.
    const double root_count = std::sqrt(static_cast<double>(samples.size()));
    const double signal = Eigen::Map<const Eigen::VectorXd>(samples.data(), std::ssize(samples)).norm();
    return DecayFit{p[2], turn, solver.fnorm() / root_count, signal / root_count};
  }
}

}  // namespace softsim
