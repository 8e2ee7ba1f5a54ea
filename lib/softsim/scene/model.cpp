#include "softsim/scene/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

class Compiler {
 public:
  explicit Compiler(const Scene& scene) : scene_(&scene) {
    model_.rate_hz = scene.rate_hz;
    model_.unit_m = scene.unit_m;
    model_.anchor = scene.anchor;
    model_.warnings = scene.warnings;
  }

  void add(const PointSpec& spec, const std::string& place) {
    add_point({spec.name, tracker_index(spec.follow), spec.offset_m, 0, params_of(spec, *scene_), spec.request}, place);
  }

  void add(const BodySpec& spec, const std::string& place) {
    if (!spec.seed && (spec.firmness < 0 || spec.firmness > q8::most_firmness)) {
      model_.warnings.push_back(fmt::format("{}: firmness {} is capped to {}",
                                            spec.name.empty() ? "the body" : spec.name, spec.firmness,
                                            std::clamp<std::int64_t>(spec.firmness, 0, q8::most_firmness)));
    }
    const std::size_t first = model_.points.size();
    const std::string prefix = spec.name.empty() ? "" : spec.name + ".";
    for (const q8::Region& region : q8::body(spec.seed ? q8::frequency_mhz_from_seed(*spec.seed)
                                                       : q8::frequency_mhz_from_firmness(spec.firmness))) {
      add_point({prefix + std::string(region.name), tracker_index(spec.follow), std::nullopt, region.height_units,
                 region.params, region.requested},
                place);
    }
    if (!spec.name.empty()) name_part(spec.name, first, place);
  }

  void add(const KickSpec& spec, const std::string& place) {
    const auto [first, end] = model_.points_of(spec.part, place + ".part");
    model_.kicks.push_back({spec.tick, first, end, spec.velocity_q8});
  }

  template <typename Spec>
  void add_all(const std::vector<Spec>& specs, std::string_view key) {
    for (std::size_t index = 0; index < specs.size(); ++index) {
      add(specs[index], fmt::format("{}, $.{}[{}]", scene_->place, key, index));
    }
  }

  Model finish() && {
    std::ranges::stable_sort(model_.kicks, {}, &Kick::tick);
    return std::move(model_);
  }

 private:
  std::size_t tracker_index(const std::string& name) {
    const auto [entry, is_new] = trackers_.emplace(name, trackers_.size());
    if (is_new) model_.trackers.push_back(name);
    return entry->second;
  }

  /// Gives `name` to the points from `first` to the last one added.
  void name_part(const std::string& name, std::size_t first, const std::string& place) {
    if (!model_.parts.emplace(name, std::pair(first, model_.points.size())).second) {
      throw Error(place, "the name " + in_quotes(name) + " is used twice",
                  "Give each point and body a name of its own");
    }
  }

  void add_point(Point point, const std::string& place) {
    point.params.snap = scene_->snap;
    model_.springs.push_back(q8::compile(point.params, place));
    model_.points.push_back(std::move(point));
    name_part(model_.points.back().name, model_.points.size() - 1, place);
  }

  const Scene* scene_;
  Model model_;
  std::map<std::string, std::size_t> trackers_;
};

q8::Q8 to_q8(double metres, const Model& model) {
  const double units = metres / model.unit_m;
  // Twice the range, so that adding a region's height cannot bring such an anchor back inside it.
  if (!(std::abs(units) <= 2.0 * q8::most_magnitude / q8::per_unit)) return 2 * q8::most_magnitude;
  return model.anchor == AnchorForm::q8 ? std::llround(units * q8::per_unit) : std::llround(units) * q8::per_unit;
}

}  // namespace

std::pair<std::size_t, std::size_t> Model::points_of(const std::string& part, std::string_view place) const {
  if (part.empty()) return {0, points.size()};
  if (const auto found = parts.find(part); found != parts.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const auto& each : parts) names.push_back(each.first);
  throw Error(place, "there is no point or body " + in_quotes(part), suggest(part, names));
}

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

q8::Params params_of(const PointSpec& spec, const Scene& scene) {
  q8::Params params = spec.request ? q8::derive(*spec.request, scene.rate_hz, spec.clamp_units)
                                   : q8::Params{spec.k, spec.c, spec.clamp_units};
  params.snap = scene.snap;
  return params;
}

Model compile(const Scene& scene) {
  require_point_count(scene.points.size(), scene.bodies.size(), scene.place);
  Compiler compiler(scene);
  compiler.add_all(scene.points, "points");
  compiler.add_all(scene.bodies, "bodies");
  compiler.add_all(scene.kicks, "kicks");
  Model model = std::move(compiler).finish();
  if (!scene.bodies.empty() && scene.rate_hz != q8::game_rate_hz) {
    model.warnings.push_back(
        fmt::format("a body's coefficients are per tick, and made for 60 Hz: at {} Hz it rings {:.3g} times as fast",
                    scene.rate_hz, scene.rate_hz / q8::game_rate_hz));
  }
  return model;
}

std::vector<std::string> point_warnings(const Point& point, const q8::Spring& spring) {
  const auto all_same = [](const q8::Branches& values) { return std::ranges::count(values, values[0]) == 4; };
  const bool uniform = all_same(point.params.k) && all_same(point.params.c);
  std::vector<std::string> warnings;
  for (std::size_t branch = 0; branch < (uniform ? 1 : q8::branch_names.size()); ++branch) {
    const std::string where = uniform ? point.name : fmt::format("{} ({})", point.name, q8::branch_names[branch]);
    const std::int64_t k = spring.k[branch];
    const std::int64_t c = spring.c[branch];
    if (point.params.k[branch] != k)
      warnings.push_back(fmt::format("{}: K {} is capped to {}", where, point.params.k[branch], k));
    if (point.params.c[branch] != c)
      warnings.push_back(fmt::format("{}: C {} is capped to {}", where, point.params.c[branch], c));
    if (!q8::is_stable(k, c)) {
      warnings.push_back(fmt::format("{}: unstable, since K + 2C is {} and must stay below 4096", where, k + 2 * c));
    }
    if (k == 0 && point.requested) {
      warnings.push_back(
          fmt::format("{}: {} Hz rounds to K 0, which is no spring at all", where, point.requested->frequency_hz));
    }
  }
  return warnings;
}

q8::Q8Vec anchor_of(const Model& model, const Point& point, std::span<const Pose> poses) {
  const Pose& pose = poses[point.tracker];
  const Vec3 place = point.offset_m ? pose.position_m + rotate(pose.rotation, *point.offset_m) : pose.position_m;
  return {to_q8(place.x, model), to_q8(place.y, model) + q8::per_unit * point.height_units, to_q8(place.z, model)};
}

}  // namespace softsim
