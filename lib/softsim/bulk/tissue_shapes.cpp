// How a tissue gives under a small, steady load (spec 20.3).
#include <cmath>
#include <numbers>
#include <utility>

#include "softsim/bulk/tissue.hpp"

namespace softsim::bulk::tissue {
namespace {

double inner(std::span<const Vec3> a, std::span<const Vec3> b) {
  double sum = 0;
  for (std::size_t index = 0; index < a.size(); ++index) sum += dot(a[index], b[index]);
  return sum;
}

/// By conjugate gradients.
std::vector<Vec3> sag_under(const Model& model, std::vector<Vec3> left) {
  std::vector<Vec3> sag(left.size());
  std::vector<Vec3> way = left;
  double square = inner(left, left);
  const double enough = square * 1e-16;
  while (square > enough) {
    const std::vector<Vec3> held = stiffness_times(model, way, true);
    const double stride = square / inner(way, held);
    for (std::size_t index = 0; index < sag.size(); ++index) {
      sag[index] = sag[index] + way[index] * stride;
      left[index] = left[index] - held[index] * stride;
    }
    const double before = std::exchange(square, inner(left, left));
    for (std::size_t index = 0; index < sag.size(); ++index) way[index] = left[index] + way[index] * (square / before);
  }
  return sag;
}

}  // namespace

std::vector<Vec3> stiffness_times(const Model& model, std::span<const Vec3> moves, bool with_volume) {
  std::vector<Vec3> forces(moves.size());
  for (const Cell& cell : model.cells) {
    double swelling = 0;
    for (const Tetrahedron& part : cell.parts) {
      for (std::size_t j = 0; j < 4; ++j) swelling += dot(moves[part.corners[j]], part.slopes[j]) * part.volume_m3;
    }
    const double pressure = with_volume ? (model.lame_pa * swelling) / cell.volume_m3 : 0;
    for (const Tetrahedron& part : cell.parts) {
      for (std::size_t i = 0; i < 4; ++i) {
        const Vec3& own = part.slopes[i];
        Vec3 shear;
        for (std::size_t j = 0; j < 4; ++j) {
          const Vec3& move = moves[part.corners[j]];
          shear = shear + (move * dot(part.slopes[j], own) + part.slopes[j] * dot(move, own));
        }
        Vec3& force = forces[part.corners[i]];
        if (model.masses_kg[part.corners[i]] > 0)
          force = force + (shear * model.shear_pa + own * pressure) * part.volume_m3;
      }
    }
  }
  return forces;
}

Shapes shapes_of(const Model& model) {
  const std::size_t count = model.homes_m.size();
  Shapes shapes{std::vector<rig::Frame>(count)};
  constexpr std::array columns{&rig::Frame::x, &rig::Frame::y, &rig::Frame::z};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::vector<Vec3> load(count);
    for (std::size_t vertex = 0; vertex < count; ++vertex) load[vertex][axis] = model.masses_kg[vertex];
    const std::vector<Vec3> sag = sag_under(model, load);
    double spread = 0;
    for (std::size_t vertex = 0; vertex < count; ++vertex) {
      spread += dot(sag[vertex], sag[vertex]) * model.masses_kg[vertex];
    }
    // At this scale the offset obeys a one-point spring's equation, and that scale is the spring's k.
    const double k = inner(sag, load) / spread;
    for (std::size_t vertex = 0; vertex < count; ++vertex) {
      const Vec3& give = shapes.gives[vertex].*columns[axis] = sag[vertex] * k;
      shapes.masses_kg.*columns[axis] = shapes.masses_kg.*columns[axis] + give * model.masses_kg[vertex];
    }
    const double of_shear = inner(sag, stiffness_times(model, sag, false)) / spread;
    shapes.frequency_hz[axis] = std::sqrt(k) / (2 * std::numbers::pi);
    shapes.zeta[axis] = model.params.viscosity_pa_s / model.shear_pa * of_shear / (2 * std::sqrt(k));
  }
  double total = 0;
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    const rig::Frame& give = shapes.gives[vertex];
    const double share = ((give.x.x + give.y.y) + give.z.z) * model.masses_kg[vertex];
    total += share;
    shapes.anchor_m = shapes.anchor_m + model.homes_m[vertex] * share;
  }
  shapes.anchor_m = shapes.anchor_m * (1 / total);
  return shapes;
}

}  // namespace softsim::bulk::tissue
