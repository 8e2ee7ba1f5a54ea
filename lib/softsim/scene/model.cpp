#include "softsim/scene/model.hpp"

#include <algorithm>
#include <cmath>

namespace softsim {
namespace {

q8::Q8 to_q8(double metres, const Model& model) {
  const double units = metres / model.unit_m;
  // Twice the range, so that adding a region's height cannot bring such an anchor back inside it.
  if (!(std::abs(units) <= 2.0 * q8::most_magnitude / q8::per_unit)) return 2 * q8::most_magnitude;
  return model.anchor == AnchorForm::q8 ? std::llround(units * q8::per_unit) : std::llround(units) * q8::per_unit;
}

}  // namespace

std::span<const Kick> Model::kicks_in(std::int64_t first, std::int64_t last) const {
  const auto begin = std::ranges::lower_bound(kicks, first, {}, &Kick::tick);
  return {begin, std::ranges::upper_bound(begin, kicks.end(), last, {}, &Kick::tick)};
}

std::span<const Reseat> Model::reseats_in(std::int64_t first, std::int64_t last) const {
  const auto begin = std::ranges::lower_bound(reseats, first, {}, &Reseat::tick);
  return {begin, std::ranges::upper_bound(begin, reseats.end(), last, {}, &Reseat::tick)};
}

bool Model::is_reseated(std::size_t point, std::int64_t tick) const {
  return !reseats.empty() && std::ranges::binary_search(reseats, Reseat{tick, points[point].tracker});
}

Vec3 place_of(const Point& point, const Pose& pose) {
  return point.offset_m ? pose.position_m + rotate(pose.rotation, *point.offset_m) : pose.position_m;
}

q8::Q8Vec to_anchor(const Model& model, const Point& point, const Vec3& place_m) {
  return {to_q8(place_m.x, model), to_q8(place_m.y, model) + q8::per_unit * point.height_units,
          to_q8(place_m.z, model)};
}

q8::Q8Vec anchor_of(const Model& model, const Point& point, std::span<const Pose> poses,
                    std::span<const q8::State> states) {
  if (!point.parent_slot) return to_anchor(model, point, place_of(point, poses[point.tracker]));
  const q8::Q8Vec offset =
      to_anchor(model, point, rotate(poses[point.tracker].rotation, point.offset_m.value_or(Vec3{})));
  const q8::Q8Vec& above = states[*point.parent_slot].position;
  return {above[0] + offset[0], above[1] + offset[1], above[2] + offset[2]};
}

Vec3 anchor_m_of(const Model& model, const Point& point, std::span<const Pose> poses) {
  Vec3 place = place_of(point, poses[point.tracker]);
  if (!point.offset_m) place.y += static_cast<double>(point.height_units) * model.unit_m;
  return place;
}

}  // namespace softsim
