// The head goes where the headset does. The hips take its slow part, so the trunk leans into a dodge and does not whip
// round at a glance.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "softsim/rig/puppet.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim::rig {
namespace {

constexpr double hips_time_s = 0.2;             ///< Of the smoothing of the hips' place and heading, each way in time.
constexpr Vec3 eyes_to_neck_m{0, -0.08, 0.08};  ///< In the headset's frame.

/// With no lag, and never across a break.
void smooth(std::vector<Vec3>& values, const Tracker& head) {
  std::vector<double> shares(values.size(), 1);  // Of a value that it keeps, against its neighbour before.
  auto next_break = head.breaks.begin();
  for (std::size_t index = 1; index < values.size(); ++index) {
    const double from_s = head.samples[index - 1].time_s;
    const double step_s = head.samples[index].time_s - from_s;
    while (next_break != head.breaks.end() && next_break->begin_s < from_s) ++next_break;
    if (next_break == head.breaks.end() || next_break->begin_s != from_s)
      shares[index] = step_s / (step_s + hips_time_s);
  }
  for (std::size_t index = 1; index < values.size(); ++index) {
    values[index] = lerp(values[index - 1], values[index], shares[index]);
  }
  for (std::size_t index = values.size() - 1; index > 0; --index) {
    values[index - 1] = lerp(values[index], values[index - 1], shares[index]);
  }
}

/// The turn about +Y that brings +X to a level `right`.
Quat heading_of(const Vec3& right) {
  const Vec3 x = unit({right.x, 0, right.z}, {1, 0, 0});
  return rotation_of({x, up, cross(x, up)});
}

Quat halfway(const Quat& a, const Quat& b) { return normalise(lerp(a, dot(a, b) < 0 ? -b : b, 0.5)); }

}  // namespace

Puppetry follow_head(const Figure& figure, const Tracker& head) {
  const auto necks = std::make_shared<std::vector<Vec3>>();
  const auto rights = std::make_shared<std::vector<Vec3>>();
  std::vector<double> heights_m;
  const auto neck_of = [](const Pose& pose) { return pose.position_m + rotate(pose.rotation, eyes_to_neck_m); };
  for (const Sample& sample : head.samples) {
    necks->push_back(neck_of(sample.pose));
    rights->push_back(rotate(sample.pose.rotation, {1, 0, 0}));
    heights_m.push_back(necks->back().y);
  }
  smooth(*necks, head);
  smooth(*rights, head);

  // A height that is not an adult's is that of a seated player, or of an origin that is off the floor.
  const double upright_m = quantile(std::move(heights_m), 0.8);
  const double person_m = upright_m > 1.2 && upright_m < 2.1 ? upright_m : 1.55;
  const double trunk_m = length(figure.place_of("head") - figure.place_of("hips"));
  const double model_m = figure.place_of("head").y > trunk_m ? figure.place_of("head").y : 2.8 * trunk_m;
  Puppetry puppetry{.lead = &head, .bones = {"hips", "head"}, .pinned = {"head"}, .scale = model_m / person_m};
  puppetry.lift_m = model_m - puppetry.scale * upright_m;
  puppetry.trackers = {head.name};
  if (figure.has("neck")) puppetry.bones.emplace_back("neck");
  const Quat facing = inverse(heading_of(figure.right));
  const double rod_m = trunk_m / puppetry.scale;
  puppetry.move = [=, tracker = &head](std::size_t sample, std::span<Quat> turns) {
    const Pose& pose = tracker->samples[sample].pose;
    const Vec3 neck = neck_of(pose);
    const Vec3 lean{neck.x - (*necks)[sample].x, rod_m, neck.z - (*necks)[sample].z};
    turns[0] = multiply(turn_between(up, lean), multiply(heading_of((*rights)[sample]), facing));
    turns[1] = multiply(pose.rotation, facing);
    if (turns.size() > 2) turns[2] = halfway(turns[0], turns[1]);
    return neck;
  };
  puppetry.account = fmt::format(
      "{}drives the model's head and hips, and its travel is scaled by {:.3g} to the model's height. Arms and legs "
      "stay at rest",
      head.has_rotation ? "its head " : "its head, which has no rotation, ", puppetry.scale);
  return puppetry;
}

}  // namespace softsim::rig
