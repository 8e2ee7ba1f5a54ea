// The head goes where the headset does. The hips take its slow part, so the trunk leans into a dodge and does not whip
// round at a glance.
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <ranges>

#include "softsim/rig/puppet.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim::rig {
namespace {

constexpr double hips_time_s = 0.2;             ///< Of the smoothing of the hips' place and heading, each way in time.
constexpr Vec3 eyes_to_neck_m{0, -0.08, 0.08};  ///< In the headset's frame.
constexpr double room_m = 2.5;                  ///< From the middle of a large play space to its edge.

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

Quat halfway(const Quat& a, const Quat& b) { return normalise(lerp(a, dot(a, b) < 0 ? -b : b, 0.5)); }

/// Puts what a tracker on the hips says in the place of the guesses. However it is worn, they agree with it on average.
void measure_hips(const Tracker& head, const Tracker& hips, const Tracker* root, std::vector<Vec3>& necks,
                  std::vector<Vec3>& rights) {
  std::vector<Pose> poses;
  Vec3 offset_m;
  Vec3 right;
  for (const Sample& sample : head.samples) {
    const std::size_t index = poses.size();
    Pose& pose = poses.emplace_back(pose_at(hips, sample.time_s));
    pose.position_m = pose.position_m - origin_at(root, sample.time_s);
    if (!hips.has_rotation) pose.rotation = heading_of(rights[index]);
    const Vec3 apart = necks[index] - pose.position_m;
    offset_m = offset_m + rotate(inverse(pose.rotation), {apart.x, 0, apart.z});
    right = right + rotate(inverse(pose.rotation), rights[index]);
  }
  for (std::size_t index = 0; index < poses.size(); ++index) {
    necks[index] =
        poses[index].position_m + rotate(poses[index].rotation, offset_m * (1 / static_cast<double>(poses.size())));
    rights[index] = rotate(poses[index].rotation, right);
  }
}

}  // namespace

Puppetry follow_head(const Figure& figure, const Tracker& head, const Tracker* hips, const Tracker* root) {
  const auto necks = std::make_shared<std::vector<Vec3>>();
  const auto rights = std::make_shared<std::vector<Vec3>>();
  std::vector<double> heights_m;
  const auto neck_of = [root](const Sample& sample) {
    return sample.pose.position_m + rotate(sample.pose.rotation, eyes_to_neck_m) - origin_at(root, sample.time_s);
  };
  for (const Sample& sample : head.samples) {
    necks->push_back(neck_of(sample));
    rights->push_back(rotate(sample.pose.rotation, {1, 0, 0}));
    heights_m.push_back(necks->back().y);
  }
  smooth(*necks, head);
  smooth(*rights, head);
  if (hips != nullptr) measure_hips(head, *hips, root, *necks, *rights);
  const double stray_m =
      std::ranges::max(*necks | std::views::transform([](const Vec3& neck) { return length({neck.x, 0, neck.z}); }));

  // A height that is not an adult's is that of a seated player, or of an origin that is off the floor.
  const double upright_m = quantile(std::move(heights_m), 0.8);
  const double person_m = upright_m > 1.2 && upright_m < 2.1 ? upright_m : 1.55;
  const double trunk_m = length(figure.place_of("head") - figure.place_of("hips"));
  const double model_m = figure.place_of("head").y > trunk_m ? figure.place_of("head").y : 2.8 * trunk_m;
  Puppetry puppetry{.lead = &head, .bones = {"hips", "head"}, .pinned = {"head"}, .scale = model_m / person_m};
  puppetry.lift_m = model_m - puppetry.scale * upright_m;
  puppetry.trackers = {head.name};
  if (hips != nullptr) puppetry.trackers.push_back(hips->name);
  if (root != nullptr && stray_m > room_m) {
    puppetry.warnings.push_back(
        fmt::format("its head gets {:.1f} m from its root. Both are read as places in the world. If the head is logged "
                    "within the root's space, convert it, or give --follow root",
                    stray_m));
  }
  if (figure.has("neck")) puppetry.bones.emplace_back("neck");
  const Quat facing = inverse(heading_of(figure.right));
  const double rod_m = trunk_m / puppetry.scale;
  puppetry.move = [=, tracker = &head](std::size_t sample, std::span<Quat> turns) {
    const Pose& pose = tracker->samples[sample].pose;
    const Vec3 neck = neck_of(tracker->samples[sample]);
    const Vec3 lean{neck.x - (*necks)[sample].x, rod_m, neck.z - (*necks)[sample].z};
    turns[0] = multiply(turn_between(up, lean), multiply(heading_of((*rights)[sample]), facing));
    turns[1] = multiply(pose.rotation, facing);
    if (turns.size() > 2) turns[2] = halfway(turns[0], turns[1]);
    return neck;
  };
  puppetry.account = fmt::format(
      "its head{} {} the model's head and hips, and its travel{} is scaled by {:.3g} to the model's height. Arms and "
      "legs stay at rest",
      head.has_rotation ? "" : ", which has no rotation,", hips == nullptr ? "drives" : "and hips drive",
      root == nullptr ? "" : " from root", puppetry.scale);
  return puppetry;
}

}  // namespace softsim::rig
