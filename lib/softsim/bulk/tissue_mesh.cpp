// A tissue's vertices, cells and masses (spec 19.2).
#include <cmath>

#include "softsim/bulk/tissue.hpp"

namespace softsim::bulk::tissue {
namespace {

using Index = std::array<std::size_t, 3>;

/// The middle one, and then one at each corner that it leaves. Bit a of a corner's number is its side on axis a.
constexpr std::array<std::array<std::size_t, 4>, cell_tetrahedra> even_picks{
    {{0, 3, 5, 6}, {1, 0, 3, 5}, {2, 0, 3, 6}, {4, 0, 5, 6}, {7, 3, 5, 6}}};

Index index_of(std::size_t number, const Index& counts) {
  return {number % counts[0], number / counts[0] % counts[1], number / counts[0] / counts[1]};
}

Vec3 home_of(const Params& params, const Index& index) {
  const std::size_t out = params.facing % 3;
  Vec3 in_cube;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double share = static_cast<double>(index[axis]) / static_cast<double>(params.cells[axis]);
    in_cube[axis] = axis == out ? share : share * 2 - 1;
  }
  const Vec3 square = rig::by_axis(in_cube, in_cube);
  Vec3 home;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double a = square[(axis + 1) % 3];
    const double b = square[(axis + 2) % 3];
    const double rounding = params.is_dome ? std::sqrt((1 - (a + b) * 0.5) + (a * b) / 3) : 1;
    const double outward = params.facing < 3 ? 1 : -1;
    home[axis] =
        params.offset_m[axis] + (in_cube[axis] * rounding) * (params.size_m[axis] * (axis == out ? outward : 0.5));
  }
  return home;
}

Tetrahedron tetrahedron_on(const std::array<std::size_t, 4>& corners, std::span<const Vec3> homes) {
  const auto edge = [&](std::size_t corner) { return homes[corners[corner]] - homes[corners[0]]; };
  const rig::Frame edges{edge(1), edge(2), edge(3)};
  const double size = rig::determinant(edges);
  Tetrahedron part{corners,
                   {Vec3{}, rig::wedge(edges.y, edges.z) * (1 / size), rig::wedge(edges.z, edges.x) * (1 / size),
                    rig::wedge(edges.x, edges.y) * (1 / size)}};
  part.slopes[0] = ((part.slopes[1] + part.slopes[2]) + part.slopes[3]) * -1;
  part.sixth = std::copysign(1.0 / 6, size);
  part.volume_m3 = size * part.sixth;
  return part;
}

Cell cell_at(const Index& index, const Index& counts, std::span<const Vec3> homes) {
  Cell cell;
  for (std::size_t corner = 0; corner < cell.corners.size(); ++corner) {
    const Index side = index_of(corner, {2, 2, 2});
    cell.corners[corner] = index[0] + side[0] + counts[0] * (index[1] + side[1] + counts[1] * (index[2] + side[2]));
  }
  // Every other cell is mirrored, so that neighbours share their faces' diagonals.
  const std::size_t mirror = (index[0] + index[1] + index[2]) % 2;
  for (std::size_t part = 0; part < cell_tetrahedra; ++part) {
    std::array<std::size_t, 4> corners{};
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
      cell.picks[part][corner] = even_picks[part][corner] ^ mirror;
      corners[corner] = cell.corners[cell.picks[part][corner]];
    }
    cell.parts[part] = tetrahedron_on(corners, homes);
    cell.volume_m3 += cell.parts[part].volume_m3;
  }
  return cell;
}

}  // namespace

Model compile(const Params& params, std::size_t tracker) {
  Model model{params, tracker};
  const double ratio = params.poisson_ratio;
  model.shear_pa = params.youngs_modulus_pa / (2 * (1 + ratio));
  model.lame_pa = ((2 * model.shear_pa) * ratio) / (1 - 2 * ratio);
  const Index counts{params.cells[0] + 1, params.cells[1] + 1, params.cells[2] + 1};
  for (std::size_t vertex = 0; vertex < counts[0] * counts[1] * counts[2]; ++vertex) {
    model.homes_m.push_back(home_of(params, index_of(vertex, counts)));
  }
  model.masses_kg.resize(model.homes_m.size());
  for (std::size_t number = 0; number < params.cells[0] * params.cells[1] * params.cells[2]; ++number) {
    const Cell& cell = model.cells.emplace_back(cell_at(index_of(number, params.cells), counts, model.homes_m));
    for (const std::size_t vertex : cell.corners) {
      const bool is_pinned = index_of(vertex, counts)[params.facing % 3] == 0;
      if (!is_pinned) model.masses_kg[vertex] += (params.density_kg_m3 * cell.volume_m3) / 8;
    }
  }
  Vec3 moment;
  for (std::size_t vertex = 0; vertex < model.homes_m.size(); ++vertex) {
    model.mass_kg += model.masses_kg[vertex];
    moment = moment + model.homes_m[vertex] * model.masses_kg[vertex];
  }
  model.center_m = moment * (1 / model.mass_kg);
  return model;
}

}  // namespace softsim::bulk::tissue
