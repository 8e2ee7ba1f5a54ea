#include "softsim/probe/matrix_pencil.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

namespace softsim {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

constexpr std::size_t most_blocks = 96;

/// The means of the first blocks, each `width` long. A block of one step, or with no sample, is interpolated.
std::vector<double> block_means(const Stretch& stretch, double width) {
  const auto index_of = [&](double t) { return std::ranges::lower_bound(stretch.time, t) - stretch.time.begin(); };
  std::vector<double> means;
  while (means.size() < most_blocks) {
    const double start = static_cast<double>(means.size()) * width;
    if (start + width - 1.5 > stretch.time.back()) break;
    const std::ptrdiff_t first = index_of(start - 0.5);
    const std::ptrdiff_t end = index_of(start + width - 0.5);
    if (width > 1 && end > first) {
      means.push_back(std::accumulate(stretch.values.begin() + first, stretch.values.begin() + end, 0.0) /
                      static_cast<double>(end - first));
    } else {
      const double t = start + (width - 1) / 2;
      const auto after =
          static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(index_of(t), 1, std::ssize(stretch.time) - 1));
      const double share = (t - stretch.time[after - 1]) / (stretch.time[after] - stretch.time[after - 1]);
      means.push_back(std::lerp(stretch.values[after - 1], stretch.values[after], share));
    }
  }
  return means;
}

/// The factors by which `order` exponentials change from one block to the next. None if there are too few blocks.
Eigen::VectorXcd pencil_roots(const std::vector<std::vector<double>>& series, Index order, bool has_offset) {
  Index longest = 0;
  for (const std::vector<double>& means : series) longest = std::max(longest, std::ssize(means));
  const Index columns = std::max(longest / 3, order + 1);
  Index rows = 0;
  for (const std::vector<double>& means : series) rows += std::max<Index>(0, std::ssize(means) - columns + 1);
  if (rows < order + (has_offset ? 1 : 0)) return {};

  MatrixXd hankel(rows, columns);
  Index row = 0;
  for (const std::vector<double>& means : series) {
    for (Index first = 0; first + columns <= std::ssize(means); ++first) {
      hankel.row(row++) = Eigen::Map<const Eigen::RowVectorXd>(&means[static_cast<std::size_t>(first)], columns);
    }
  }
  // An offset is the same in every row, so this removes it and leaves the other exponentials.
  if (has_offset) hankel.rowwise() -= Eigen::RowVectorXd(hankel.colwise().mean());
  const Eigen::SelfAdjointEigenSolver<MatrixXd> directions(MatrixXd(hankel.transpose().lazyProduct(hankel)));
  const MatrixXd strongest = directions.eigenvectors().rightCols(order);
  const MatrixXd early = strongest.topRows(columns - 1);
  // The columns are orthonormal, so without their last row r the normal matrix is 1 - r'r, with this inverse.
  const Eigen::RowVectorXd last = strongest.row(columns - 1);
  const MatrixXd inverse =
      MatrixXd::Identity(order, order) + last.transpose().lazyProduct(last) / (1 - last.squaredNorm());
  const MatrixXd shift =
      inverse.lazyProduct(MatrixXd(early.transpose().lazyProduct(strongest.bottomRows(columns - 1))));
  if (!shift.allFinite()) return {};
  return Eigen::EigenSolver<MatrixXd>(shift, false).eigenvalues();
}

/// Each complex pair of roots is a mode that rings, and each two real ones are an overdamped mode.
std::vector<Pole> poles_of(const Eigen::VectorXcd& roots, double width) {
  // A bounce on every sample is one real, negative root. It has no partner, since its sine is 0 at each of them.
  const auto bounces = [](const std::complex<double>& root) { return root.imag() == 0 && root.real() < -0.9; };
  if (width == 1 && roots.size() == 2 && std::ranges::any_of(roots, bounces)) {
    return {{0, std::pow(0.999 * std::numbers::pi, 2)}};
  }
  std::vector<Pole> poles;
  std::vector<double> creep_rates;
  for (const std::complex<double>& root : roots) {
    const double decay = -std::log(std::clamp(std::abs(root), 1e-3, 1e3)) / width;
    const double turn = std::arg(root) / width;
    if (root.imag() > 0) poles.push_back({decay, turn * turn});
    if (root.imag() == 0) creep_rates.push_back(root.real() > 0 ? decay : std::max(decay, 1 / width));
  }
  std::ranges::sort(creep_rates);
  for (std::size_t index = 0; index + 1 < creep_rates.size(); index += 2) {
    const double half_gap = (creep_rates[index + 1] - creep_rates[index]) / 2;
    poles.push_back({creep_rates[index] + half_gap, -half_gap * half_gap});
  }
  return poles;
}

}  // namespace

std::vector<PoleGuess> pencil_guesses(const DecayProblem& problem, std::size_t modes) {
  double duration = 0;
  for (const Stretch& stretch : problem.stretches) duration = std::max(duration, stretch.time.back());
  std::vector<PoleGuess> guesses;
  for (int octave = 0; octave == 0 || std::ldexp(12, octave) <= duration; ++octave) {
    const double width = std::ldexp(1, octave);
    std::vector<std::vector<double>> series;
    series.reserve(problem.stretches.size());
    for (const Stretch& stretch : problem.stretches) series.push_back(block_means(stretch, width));
    std::vector<Pole> poles = poles_of(pencil_roots(series, 2 * static_cast<Index>(modes), problem.has_offset), width);
    if (poles.size() == modes) guesses.push_back({std::move(poles), width * most_blocks});
  }
  return guesses;
}

}  // namespace softsim
