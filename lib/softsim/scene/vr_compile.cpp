// From a scene's VR body to its model.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

/// Spec 17.1.
vr::Body weighed(const vr::Part& part, vr::Role role, const vr::Drive& drive) {
  vr::Body body{role, drive};
  const double m = part.mass_kg;
  if (part.shape == vr::Shape::box) {
    const auto [x, y, z] = rig::by_axis(part.size_m, part.size_m);
    body.moments = Vec3{y + z, x + z, x + y} * (m / 12);
    body.bound_m = length(part.size_m) * 0.5;
    return body;
  }
  const double r = part.radius_m;
  const double l = part.length_m;
  const double s = l / (l + (4 * r) / 3);
  body.across = m * (s * ((l * l) / 12 + (r * r) / 4) + (1 - s) * ((0.4 * (r * r) + (l * l) / 4) + 0.375 * (l * r)));
  body.moments = {body.across, body.across, body.across};
  body.moments[part.axis] = (m * (r * r)) * (0.5 * s + 0.4 * (1 - s));
  body.bound_m = l * 0.5;
  return body;
}

/// The capsule that fits in a box.
vr::Part stand_in_for(vr::Part box) {
  box.radius_m = std::min(box.size_m.x, box.size_m.z) * 0.5;
  box.length_m = std::max(box.size_m.y - 2 * box.radius_m, 0.0);
  box.shape = box.length_m > 0 ? vr::Shape::capsule : vr::Shape::sphere;
  box.axis = 1;
  return box;
}

class VrCompiler {
 public:
  explicit VrCompiler(const Scene& scene) : rig_(&scene.rig), place_(scene.place + ", $.vr_body") {
    model_.params = in_ticks(scene.vr, scene.rate_hz);
  }

  void add_parts() {
    const vr::Params& params = model_.params;
    if (params.body_count() + params.obstacles.size() > vr::most_parts) {
      fail(fmt::format("it has {} parts", params.body_count() + params.obstacles.size()),
           fmt::format("Keep it to {}", vr::most_parts));
    }
    if (params.has_torso && params.head.empty()) fail("the torso has no head to chase", R"(Give "torso": null too)");
    for (const vr::Hand& hand : params.hands) add_body(hand.part, vr::Role::hand, hand.drive, model_.steered);
    for (const vr::Prop& prop : params.props) add_body(prop.part, vr::Role::prop, {}, model_.props);
    for (const vr::Pad& pad : params.pads) add_body(pad.part, vr::Role::pad, pad.drive, model_.pads);
    if (params.has_torso) add_body(params.torso.part, vr::Role::torso, params.torso.drive, model_.steered);
    for (const vr::Part& obstacle : params.obstacles) {
      add_part(obstacle);
      model_.placed_obstacles.push_back(vr::place(model_.parts.back(), model_.parts.back().pose));
    }
    const std::size_t parts = model_.parts.size();
    if (const vr::Part last = model_.parts[model_.torso()]; last.shape == vr::Shape::box)
      model_.parts.push_back(stand_in_for(last));
    for (std::size_t a = 0; a < model_.bodies.size(); ++a) {
      for (std::size_t b = a + 1; b < parts; ++b) add_pair(a, b);
    }
  }

  void add_trackers(const std::vector<std::string>& trackers,
                    const std::function<std::size_t(const std::string&)>& index_of) {
    const vr::Params& params = model_.params;
    std::set<std::string> taken;
    const auto take = [&](const std::string& name) {
      if (!taken.insert(name).second) {
        fail("the tracker " + in_quotes(name) + " drives two of the head and the hands", "Give each its own, or null");
      }
      return index_of(name);
    };
    if (!params.head.empty()) model_.head_tracker = take(params.head);
    for (std::size_t hand = 0; hand < model_.hands(); ++hand)
      model_.bodies[hand].tracker = take(params.hands[hand].follow);
    std::set<std::string> read = taken;
    if (params.has_avatar && params.avatar.hips == vr::Hips::controller) {
      model_.controller = index_of(*read.insert(params.avatar.controller).first);
    }
    for (std::size_t pad = 0; pad < params.pads.size(); ++pad) {
      const std::string& follow = params.pads[pad].follow;
      if (taken.contains(follow))
        fail("a pad follows the player's own " + in_quotes(follow), "Give it another's tracker");
      if (!follow.empty()) model_.bodies[model_.pads[pad]].tracker = index_of(*read.insert(follow).first);
    }
    for (std::size_t index = model_.hands(); index < model_.bodies.size(); ++index) {
      const std::string& name = model_.parts[index].name;
      if (model_.bodies[index].role == vr::Role::pad || std::ranges::count(trackers, name) == 0) continue;
      if (read.contains(name))
        fail(in_quotes(name) + " names both a body and a tracker that drives one", "Rename the body");
      model_.bodies[index].tracker = index_of(name);
    }
  }

  void add_holds() {
    const vr::Params& params = model_.params;
    model_.schedules.resize(model_.hands());
    for (const auto& [hand, prop, when] : params.grabs) {
      model_.schedules[hand_called(hand)].grabs.push_back(
          {when.tick, when.end_tick, prop.empty() ? vr::none : body_called(prop, model_.props, "prop")});
    }
    for (const auto& [hand, prop, when] : params.play_space.pulls) {
      model_.schedules[hand_called(hand)].pulls.push_back({when.tick, when.end_tick});
    }
    std::set<std::size_t> full;
    for (const vr::Prop& prop : params.props) {
      if (prop.held_by.empty() || full.insert(hand_called(prop.held_by)).second) continue;
      fail(prop.held_by + " starts with two props", "Give it one");
    }
  }

  void add_skeleton() {
    const vr::Params& params = model_.params;
    for (std::size_t pad = 0; pad < params.pads.size(); ++pad) {
      if (!params.pads[pad].node.empty()) model_.bodies[model_.pads[pad]].node = node_of(params.pads[pad]);
    }
    if (params.has_avatar) add_avatar();
    require_own_trackers();
    vr::Skeleton& skeleton = model_.skeleton;
    skeleton.nodes.assign(needed_.begin(), needed_.end());
    skeleton.rest = rig_->rest();
    skeleton.rest.push_back(rig::identity);
    skeleton.rest_rotations = rig_->rest_rotations();
    skeleton.rest_rotations.emplace_back();
  }

  vr::Model finish() && { return std::move(model_); }

 private:
  [[noreturn]] void fail(std::string_view cause, std::string_view remedy) const { throw Error(place_, cause, remedy); }

  void add_part(vr::Part part) {
    if (std::ranges::count(model_.parts, part.name, &vr::Part::name) > 0) {
      fail("the name " + in_quotes(part.name) + " is used twice", "Give each part a name of its own");
    }
    part.pose.rotation = normalise(part.pose.rotation);
    if (part.shape != vr::Shape::capsule) part.axis = 1;
    model_.parts.push_back(std::move(part));
  }

  void add_body(const vr::Part& part, vr::Role role, const vr::Drive& drive, std::vector<std::size_t>& kind) {
    kind.push_back(model_.bodies.size());
    if (role != vr::Role::prop) model_.chasers.push_back(model_.bodies.size());
    add_part(part);
    model_.bodies.push_back(weighed(model_.parts.back(), role, drive));
  }

  void add_pair(std::size_t a, std::size_t b) {
    const vr::Part& one = model_.parts[a];
    const vr::Part& other = model_.parts[b];
    const bool is_obstacle = b >= model_.bodies.size();
    const vr::Role role = model_.bodies[a].role;
    if ((one.layers & other.mask) == 0 || (other.layers & one.mask) == 0) return;
    if (role == vr::Role::pad && (is_obstacle || model_.bodies[b].role == vr::Role::pad)) return;
    model_.pairs.push_back(
        {a, b, one.shape == vr::Shape::box ? model_.parts.size() - 1 : a, std::sqrt(one.friction * other.friction),
         std::max(one.restitution, other.restitution),
         is_obstacle ? !other.is_solid : role == vr::Role::hand && model_.bodies[b].role == vr::Role::torso});
  }

  [[nodiscard]] std::size_t body_called(const std::string& name, std::span<const std::size_t> among,
                                        const std::string& noun) const {
    std::vector<std::string> names;
    for (const std::size_t body : among) {
      if (model_.parts[body].name == name) return body;
      names.push_back(model_.parts[body].name);
    }
    fail("there is no " + noun + " " + in_quotes(name), names.empty() ? "Add one" : suggest(name, names));
  }

  [[nodiscard]] std::size_t hand_called(const std::string& name) const {
    return body_called(name, std::span(model_.steered).first(model_.hands()), "hand");
  }

  std::size_t need(std::size_t node) {
    for (std::size_t each = node; each != rig::none && needed_.insert(each).second;) each = rig_->nodes[each].parent;
    return node;
  }

  /// These nodes are posed before the bodies are, and are moved by way of their trackers.
  void require_own_trackers() const {
    const vr::Params& params = model_.params;
    std::set<std::string> taken{params.head};
    for (const vr::Hand& hand : params.hands) taken.insert(hand.follow);
    for (const vr::Prop& prop : params.props) taken.insert(prop.part.name);
    if (params.has_torso) taken.insert(params.torso.part.name);
    for (const std::size_t index : needed_) {
      const rig::Node& node = rig_->nodes[index];
      if (node.follow.empty() || taken.insert(node.follow).second) continue;
      fail(fmt::format("the node {} carries a pad or the avatar, and shares {} with a body or another such node",
                       in_quotes(node.name), in_quotes(node.follow)),
           "Let it follow a tracker of its own");
    }
  }

  std::size_t node_of(const vr::Pad& pad) {
    const std::string name = in_quotes(pad.part.name);
    if (!pad.follow.empty()) fail("the pad " + name + " has both a node and a tracker", "Give one");
    if (model_.params.has_avatar && model_.params.avatar.hips == vr::Hips::torso) {
      fail("the pad " + name + " is on the player's own avatar", R"(Give "avatar": null, or its "hips": "animation")");
    }
    const auto found = std::ranges::find(rig_->nodes, pad.node, &rig::Node::name);
    if (found != rig_->nodes.end()) return need(static_cast<std::size_t>(found - rig_->nodes.begin()));
    std::vector<std::string> names;
    names.reserve(rig_->nodes.size());
    for (const rig::Node& node : rig_->nodes) names.push_back(node.bone.empty() ? node.name : node.bone);
    fail("there is no node " + in_quotes(pad.node) + " for the pad " + name,
         names.empty() ? R"(Give the scene a "model")" : suggest(pad.node, names));
  }

  void add_avatar() {
    const vr::Params& params = model_.params;
    if (!params.has_torso) fail("an avatar needs a head and a torso", R"(Keep them, or give "avatar": null)");
    vr::Skeleton& skeleton = model_.skeleton;
    skeleton.hips = need(rig_->node_of_bone("hips"));
    skeleton.neck = need(rig_->node_of_bone("neck"));
    skeleton.head = need(rig_->node_of_bone("head"));
    skeleton.facing = normalise(params.avatar.facing);
    for (std::size_t hand = 0; hand < model_.hands(); ++hand) {
      const std::size_t side = params.hands[hand].is_left() ? 0 : 1;
      for (std::size_t bone = 0; params.avatar.hand_rotations.at(side) && bone < 3; ++bone) {
        const std::string_view name = vr::arm_bones.at(side).at(bone);
        skeleton.arms.at(hand).at(bone) = need(rig_->node_of_bone(name));
        if (skeleton.arms.at(hand).at(bone) == rig::none)
          fail(fmt::format("the avatar has no {}", name), R"(Give "arms": false)");
      }
    }
  }

  const rig::Rig* rig_;
  std::string place_;
  vr::Model model_;
  std::set<std::size_t> needed_;
};

}  // namespace

vr::Model compile_vr_body(const Scene& scene, const std::vector<std::string>& trackers,
                          const std::function<std::size_t(const std::string&)>& index_of) {
  VrCompiler compiler(scene);
  compiler.add_parts();
  compiler.add_trackers(trackers, index_of);
  compiler.add_holds();
  compiler.add_skeleton();
  return std::move(compiler).finish();
}

}  // namespace softsim
