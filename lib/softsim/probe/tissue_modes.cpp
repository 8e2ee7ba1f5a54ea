#include "softsim/probe/tissue_modes.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SparseCholesky>
#include <algorithm>

#include "softsim/bulk/draws.hpp"

namespace softsim {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

/// With each free vertex's three rows divided by the root of its mass, so that the eigenproblem is a plain one.
struct Stiffness {
  SparseMatrix of_shear;
  SparseMatrix whole;
  Eigen::MatrixXd loads;  ///< A unit vector for a shake along each axis.
};

Stiffness stiffness_of(const bulk::tissue::Model& model) {
  std::vector<int> rows;
  rows.reserve(model.masses_kg.size());
  int size = 0;
  for (const double mass_kg : model.masses_kg) rows.push_back(mass_kg > 0 ? std::exchange(size, size + 3) : -1);
  // Each energy is half the square of a linear form in the displacements, so a stiffness is a matrix times itself.
  std::array<std::vector<Eigen::Triplet<double>>, 2> entries;
  std::array<int, 2> forms{};
  const auto add = [&](std::size_t kind, std::size_t vertex, std::size_t axis, double value) {
    if (rows[vertex] < 0) return;
    entries.at(kind).emplace_back(forms.at(kind), rows[vertex] + static_cast<int>(axis),
                                  value / std::sqrt(model.masses_kg[vertex]));
  };
  for (const bulk::tissue::Cell& cell : model.cells) {
    for (const bulk::tissue::Tetrahedron& part : cell.parts) {
      for (std::size_t entry = 0; entry < 9; ++entry, ++forms[0]) {
        const std::size_t a = entry / 3;
        const std::size_t b = entry % 3;
        for (std::size_t corner = 0; corner < 4; ++corner) {
          const Vec3& slope = part.slopes.at(corner);
          const double weight = std::sqrt(model.shear_pa * part.volume_m3 / 2);
          add(0, part.corners.at(corner), a, weight * slope[b]);
          add(0, part.corners.at(corner), b, weight * slope[a]);
          if (a == b)
            add(1, part.corners.at(corner), a, std::sqrt(model.lame_pa / cell.volume_m3) * part.volume_m3 * slope[a]);
        }
      }
    }
    ++forms[1];
  }
  const auto squared = [&](std::size_t kind) {
    SparseMatrix form(forms.at(kind), size);
    form.setFromTriplets(entries.at(kind).begin(), entries.at(kind).end());
    return SparseMatrix(form.transpose() * form);
  };
  Stiffness stiffness{squared(0), squared(1), Eigen::MatrixXd::Zero(size, 3)};
  stiffness.whole += stiffness.of_shear;
  for (std::size_t vertex = 0; vertex < rows.size(); ++vertex) {
    if (rows[vertex] >= 0)
      stiffness.loads.middleRows(rows[vertex], 3).diagonal().fill(std::sqrt(model.masses_kg[vertex] / model.mass_kg));
  }
  return stiffness;
}

}  // namespace

// By subspace iteration, which suits a mesh of any size.
std::vector<TissueMode> modes_of(const bulk::tissue::Model& model) {
  const Stiffness stiffness = stiffness_of(model);
  const Eigen::SimplicialLDLT<SparseMatrix> factors(stiffness.whole);
  const Eigen::Index size = stiffness.whole.rows();
  const Eigen::Index wanted = std::min<Eigen::Index>(size, 12);
  bulk::Draws draws({1});
  Eigen::MatrixXd shapes(size, std::min<Eigen::Index>(size, 32));
  for (double& value : shapes.reshaped()) value = draws.real();
  Eigen::VectorXd squares = Eigen::VectorXd::Zero(shapes.cols());
  for (int round = 0; round < 300; ++round) {
    Eigen::MatrixXd softer = factors.solve(shapes);
    for (Eigen::Index column = 0; column < 2 * softer.cols(); ++column) {
      const Eigen::Index own = column / 2;
      for (Eigen::Index other = 0; other < own; ++other)
        softer.col(own) -= softer.col(other) * softer.col(other).dot(softer.col(own));
      softer.col(own).normalize();
    }
    Eigen::MatrixXd small = softer.transpose() * (stiffness.whole * softer);
    // Two modes of one frequency may mix in any way. This parts them along the axes.
    const Eigen::VectorXd along_x = softer.transpose() * stiffness.loads.col(0);
    const Eigen::VectorXd along_y = softer.transpose() * stiffness.loads.col(1);
    small -= 1e-8 * squares[0] * (2 * along_x * along_x.transpose() + along_y * along_y.transpose());
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(small);
    shapes = softer * solver.eigenvectors();
    const Eigen::VectorXd before = std::exchange(squares, solver.eigenvalues());
    if ((1 - before.head(wanted).array() / squares.head(wanted).array()).abs().maxCoeff() < 1e-11) break;
  }
  std::vector<TissueMode> modes;
  for (Eigen::Index mode = 0; mode < wanted; ++mode) {
    const Eigen::VectorXd shape = shapes.col(mode);
    const double decay = model.params.viscosity_pa_s / model.shear_pa * shape.dot(stiffness.of_shear * shape) / 2;
    const Eigen::VectorXd shares = (stiffness.loads.transpose() * shape).array().square();
    modes.push_back({{decay, squares[mode] - decay * decay}, {shares[0], shares[1], shares[2]}});
  }
  return modes;
}

}  // namespace softsim
