#include "softsim/probe/decay_model.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <unsupported/Eigen/LevenbergMarquardt>

namespace softsim {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A mode's two terms at one time, envelope included.
struct Terms {
  double cosine = 0;
  double sine = 0;        ///< Over w.
  double sine_slope = 0;  ///< Its derivative by `turn_squared`.
};

Terms terms_at(const Pole& pole, double t) {
  const auto grown = [](double exponent) { return std::exp(std::min(exponent, 150.0)); };
  const double angle_squared = pole.turn_squared * t * t;
  if (std::abs(angle_squared) < 1e-4) {
    const double envelope = grown(-pole.decay * t);
    return {envelope * (1 - angle_squared / 2 * (1 - angle_squared / 12)),
            envelope * t * (1 - angle_squared / 6 * (1 - angle_squared / 20)),
            -envelope * t * t * t / 6 * (1 - angle_squared / 10)};
  }
  const double turn = std::sqrt(std::abs(pole.turn_squared));
  Terms terms;
  if (pole.turn_squared > 0) {
    const double envelope = grown(-pole.decay * t);
    terms = {envelope * std::cos(turn * t), envelope * std::sin(turn * t) / turn};
  } else {
    const double slow = grown((turn - pole.decay) * t);
    const double fast = grown((-turn - pole.decay) * t);
    terms = {(slow + fast) / 2, (slow - fast) / (2 * turn)};
  }
  terms.sine_slope = (t * terms.cosine - terms.sine) / (2 * pole.turn_squared);
  return terms;
}

std::vector<double> to_vector(const VectorXd& values) { return {values.begin(), values.end()}; }

/// The poles, and then the weights.
VectorXd pack(std::span<const Pole> poles, std::span<const double> weights) {
  std::vector<double> all;
  for (const Pole& pole : poles) all.insert(all.end(), {pole.decay, pole.turn_squared});
  all.insert(all.end(), weights.begin(), weights.end());
  return Eigen::Map<const VectorXd>(all.data(), std::ssize(all));
}

/// The model less the samples, and its Jacobian.
class Misfit : public Eigen::DenseFunctor<double> {
 public:
  Misfit(const DecayProblem& problem, std::size_t modes)
      : DenseFunctor(static_cast<int>(problem.parameter_count(modes)), static_cast<int>(problem.sample_count())),
        problem_(&problem),
        modes_(static_cast<Index>(modes)) {}

  int operator()(const VectorXd& p, VectorXd& misfit) const {
    misfit.resize(values());
    Index next = 0;
    for (const Stretch& stretch : problem_->stretches) {
      for (const double value : stretch.values) misfit[next++] = (problem_->has_offset ? p[inputs() - 1] : 0) - value;
    }
    each_term(p, [&](Index row, Index /*pole*/, Index weight, double /*t*/, const Terms& terms) {
      misfit[row] += p[weight] * terms.cosine + p[weight + 1] * terms.sine;
    });
    return 0;
  }

  int df(const VectorXd& p, MatrixXd& jacobian) const {
    jacobian.setZero(values(), inputs());
    if (problem_->has_offset) jacobian.col(inputs() - 1).setOnes();
    each_term(p, [&](Index row, Index pole, Index weight, double t, const Terms& terms) {
      jacobian(row, pole) = -t * (p[weight] * terms.cosine + p[weight + 1] * terms.sine);
      jacobian(row, pole + 1) = -p[weight] * t * terms.sine / 2 + p[weight + 1] * terms.sine_slope;
      jacobian(row, weight) = terms.cosine;
      jacobian(row, weight + 1) = terms.sine;
    });
    return 0;
  }

  [[nodiscard]] DecaySolution solution(const VectorXd& p) const {
    VectorXd misfit;
    (*this)(p, misfit);
    DecaySolution result{{}, to_vector(p.tail(inputs() - 2 * modes_)), to_vector(-misfit)};
    for (Index mode = 0; mode < modes_; ++mode) result.poles.push_back({p[2 * mode], p[2 * mode + 1]});
    return result;
  }

 private:
  /// `visit` gets the sample's row, and where the mode's pole and weights are in `p`.
  template <typename Visit>
  void each_term(const VectorXd& p, const Visit& visit) const {
    Index row = 0;
    Index weights = 2 * modes_;
    for (const Stretch& stretch : problem_->stretches) {
      for (const double t : stretch.time) {
        for (Index pole = 0; pole < 2 * modes_; pole += 2) {
          visit(row, pole, weights + pole, t, terms_at({p[pole], p[pole + 1]}, t));
        }
        ++row;
      }
      weights += 2 * modes_;
    }
  }

  const DecayProblem* problem_;
  Index modes_;
};

/// Gives each column a norm of 1, and returns what it was multiplied by.
VectorXd normalise(MatrixXd& columns) {
  const VectorXd scales = columns.colwise().norm().cwiseMax(1e-150).cwiseInverse();
  columns *= scales.asDiagonal();
  return scales;
}

}  // namespace

std::size_t DecayProblem::sample_count() const {
  std::size_t count = 0;
  for (const Stretch& stretch : stretches) count += stretch.time.size();
  return count;
}

std::size_t DecayProblem::parameter_count(std::size_t modes) const {
  return 2 * modes * (1 + stretches.size()) + (has_offset ? 1 : 0);
}

DecayProblem DecayProblem::until(double time) const {
  DecayProblem early{{}, has_offset};
  for (const Stretch& stretch : stretches) {
    const auto end = std::ranges::upper_bound(stretch.time, time);
    early.stretches.push_back(
        {{stretch.time.begin(), end}, {stretch.values.begin(), stretch.values.begin() + (end - stretch.time.begin())}});
  }
  return early;
}

DecaySolution fit_weights(const DecayProblem& problem, std::span<const Pole> poles) {
  const Misfit model(problem, poles.size());
  const std::size_t count = problem.parameter_count(poles.size()) - 2 * poles.size();
  VectorXd p = pack(poles, std::vector<double>(count));
  if (count > 0) {
    VectorXd misfit;
    MatrixXd jacobian;
    model(p, misfit);
    model.df(p, jacobian);
    MatrixXd terms = jacobian.rightCols(static_cast<Index>(count));
    const VectorXd scales = normalise(terms);
    p.tail(static_cast<Index>(count)) = -scales.cwiseProduct(VectorXd(terms.colPivHouseholderQr().solve(misfit)));
  }
  return model.solution(p);
}

std::optional<DecaySolution> refine(const DecayProblem& problem, std::span<const Pole> poles) {
  if (problem.sample_count() <= problem.parameter_count(poles.size())) return std::nullopt;
  VectorXd p = pack(poles, fit_weights(problem, poles).weights);
  if (!p.allFinite()) return std::nullopt;
  Misfit model(problem, poles.size());
  Eigen::LevenbergMarquardt<Misfit> solver(model);
  solver.setFtol(1e-12);
  solver.setXtol(1e-13);
  solver.setMaxfev(80);
  solver.minimize(p);
  if (!p.allFinite() || !std::isfinite(solver.fnorm())) return std::nullopt;
  return model.solution(p);
}

std::vector<double> mode_curve(const DecayProblem& problem, const DecaySolution& solution, std::size_t mode) {
  std::vector<double> curve;
  std::size_t weight = 2 * mode;
  for (const Stretch& stretch : problem.stretches) {
    for (const double t : stretch.time) {
      const Terms terms = terms_at(solution.poles[mode], t);
      curve.push_back(solution.weights[weight] * terms.cosine + solution.weights[weight + 1] * terms.sine);
    }
    weight += 2 * solution.poles.size();
  }
  return curve;
}

std::vector<std::vector<double>> pole_sensitivities(const DecayProblem& problem, const DecaySolution& solution) {
  MatrixXd jacobian;
  Misfit(problem, solution.poles.size()).df(pack(solution.poles, solution.weights), jacobian);
  const VectorXd scales = normalise(jacobian);
  MatrixXd normal = jacobian.transpose().lazyProduct(jacobian);
  normal.diagonal().array() += 1e-14;
  const Eigen::ColPivHouseholderQR<MatrixXd> inverse(normal);
  std::vector<std::vector<double>> sensitivities;
  for (Index parameter = 0; parameter < 2 * std::ssize(solution.poles); ++parameter) {
    const VectorXd unit = VectorXd::Unit(normal.rows(), parameter) * scales[parameter];
    sensitivities.push_back(to_vector(jacobian * VectorXd(inverse.solve(unit))));
  }
  return sensitivities;
}

}  // namespace softsim
