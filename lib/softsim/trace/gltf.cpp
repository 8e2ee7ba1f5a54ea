// An animation of a glTF, GLB or VRMA file, as the world poses of its nodes.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/gltf_curve.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

/// A node in its parent's frame, or in the world's. `basis` has the scale too, and may shear.
struct Placement {
  Pose pose;
  std::array<Vec3, 3> basis{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};

  [[nodiscard]] Vec3 apply(const Vec3& v) const { return (basis[0] * v.x + basis[1] * v.y) + basis[2] * v.z; }

  [[nodiscard]] Placement of_child(const Placement& child) const {
    return {{pose.position_m + apply(child.pose.position_m), multiply(pose.rotation, child.pose.rotation)},
            {apply(child.basis[0]), apply(child.basis[1]), apply(child.basis[2])}};
  }
};

struct Node {
  const tinygltf::Node* source = nullptr;
  std::size_t index = 0;                       ///< In the file.
  std::optional<std::size_t> parent;           ///< An earlier one.
  std::array<std::optional<Curve>, 3> curves;  ///< Translation, rotation and scale.
  bool moves = false;                          ///< It or a node above it is animated.
  bool is_tracked = false;
  bool is_needed = false;  ///< It or a node below it is tracked.

  /// With no time, it is at rest.
  [[nodiscard]] Placement at(std::optional<double> time_s) const {
    if (const std::vector<double>& m = source->matrix; !m.empty()) {
      const std::array basis{Vec3{m[0], m[1], m[2]}, Vec3{m[4], m[5], m[6]}, Vec3{m[8], m[9], m[10]}};
      return {{{m[12], m[13], m[14]}, rotation_of(basis)}, basis};
    }
    const auto value = [&](std::size_t which, const std::vector<double>& rest, std::array<double, 4> usual) {
      std::ranges::copy(rest, usual.begin());
      const std::optional<Curve>& curve = curves.at(which);
      return curve && time_s ? curve->at(*time_s) : usual;
    };
    const auto t = value(0, source->translation, {0, 0, 0});
    const auto r = value(1, source->rotation, {0, 0, 0, 1});
    const auto s = value(2, source->scale, {1, 1, 1});
    const Quat q = normalise({r[0], r[1], r[2], r[3]});
    return {{{t[0], t[1], t[2]}, q}, {rotate(q, {s[0], 0, 0}), rotate(q, {0, s[1], 0}), rotate(q, {0, 0, s[2]})}};
  }
};

/// Parents first.
std::vector<Node> order_nodes(const GltfFile& file) {
  const std::vector<tinygltf::Node>& all = file.model().nodes;
  std::vector<bool> is_child(all.size());
  for (const tinygltf::Node& node : all) {
    for (const auto& [values, size] :
         {std::pair(&node.translation, 3U), {&node.rotation, 4U}, {&node.scale, 3U}, {&node.matrix, 16U}}) {
      if (!values->empty() && values->size() != size)
        file.fail("node " + in_quotes(node.name) + " has a malformed transform");
    }
    for (const int child : node.children) {
      const auto index = static_cast<std::size_t>(&file.at(all, child, "node") - all.data());
      if (is_child[index]) file.fail(fmt::format("node {} has two parents", child));
      is_child[index] = true;
    }
  }
  std::vector<Node> nodes;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!is_child[index]) nodes.push_back({&all[index], index});
  }
  for (std::size_t parent = 0; parent < nodes.size(); ++parent) {
    for (const int child : all[nodes[parent].index].children) {
      nodes.push_back({&all[static_cast<std::size_t>(child)], static_cast<std::size_t>(child), parent});
    }
  }
  if (nodes.size() != all.size()) file.fail("a node is its own ancestor");
  return nodes;
}

const tinygltf::Animation& choose_animation(const tinygltf::Model& model, const TraceFile& file, Recording& recording) {
  std::vector<std::string> names;
  names.reserve(model.animations.size());
  for (const tinygltf::Animation& each : model.animations) names.push_back(printable(each.name));
  std::size_t index = 0;
  if (const std::optional<JsonNode> wanted = file.mapped("animation")) {
    index = wanted->is_number() ? static_cast<std::size_t>(wanted->integer()) - 1
                                : static_cast<std::size_t>(std::ranges::find(names, wanted->text()) - names.begin());
    if (index >= names.size()) {
      throw Error(wanted->place(), "there is no such animation",
                  fmt::format("Give a number from 1 to {}, or a name. {}", names.size(), suggest("", names)));
    }
  } else if (names.size() > 1) {
    recording.assumptions.push_back(
        fmt::format("the animation is {}, the first of {} (--map overrides)", in_quotes(names[0]), names.size()));
  }
  const bool is_named = !names[index].empty() && std::ranges::count(names, names[index]) == 1;
  recording.mapping = Json{{"animation", is_named ? Json(names[index]) : Json(index + 1)}}.dump();
  return model.animations[index];
}

void attach_curves(const GltfFile& file, const tinygltf::Animation& animation, const TraceFile& input,
                   std::vector<Node>& nodes) {
  constexpr std::array<std::string_view, 3> paths{"translation", "rotation", "scale"};
  std::vector<Node*> by_index(nodes.size());
  for (Node& node : nodes) by_index[node.index] = &node;
  double keys = 0;
  for (const tinygltf::AnimationChannel& channel : animation.channels) {
    const auto which = static_cast<std::size_t>(std::ranges::find(paths, channel.target_path) - paths.begin());
    if (which == paths.size() || channel.target_node < 0) continue;
    Node& node = *file.at(by_index, channel.target_node, "node");
    if (!node.source->matrix.empty())
      file.fail("node " + in_quotes(node.source->name) + " is animated, and has a matrix");
    const Curve& curve = node.curves.at(which).emplace(file, file.at(animation.samplers, channel.sampler, "sampler"),
                                                       which == 1 ? 4 : 3);
    require_room(keys += static_cast<double>(curve.times_s().size()), file.bytes(), input.place);
    node.moves = true;
  }
  for (Node& node : nodes) {
    node.moves = node.moves || (node.parent && nodes[*node.parent].moves);
    node.is_tracked = file.bones().empty() ? node.moves : file.bones().contains(node.index);
  }
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    node->is_needed = node->is_needed || node->is_tracked;
    if (node->is_needed && node->parent) nodes[*node->parent].is_needed = true;
  }
}

struct Timeline {
  std::vector<double> keys_s;
  bool is_curved = false;

  /// A turn carries a joint along an arc, which the straight line between two far keys would cut.
  [[nodiscard]] double pieces_after(std::size_t key) const {
    const double span_s = key + 1 < keys_s.size() ? keys_s[key + 1] - keys_s[key] : 0;
    return is_curved || span_s > 0.051 ? std::max(1.0, std::ceil(120 * span_s - 0.01)) : 1;
  }
};

Timeline timeline_of(const std::vector<Node>& nodes) {
  Timeline timeline;
  for (const Node& node : nodes) {
    for (const std::optional<Curve>& curve : node.curves) {
      if (!curve || !node.is_needed) continue;
      timeline.keys_s.insert(timeline.keys_s.end(), curve->times_s().begin(), curve->times_s().end());
      timeline.is_curved = timeline.is_curved || curve->is_curved();
    }
  }
  std::ranges::sort(timeline.keys_s);
  timeline.keys_s.erase(std::ranges::unique(timeline.keys_s).begin(), timeline.keys_s.end());
  return timeline;
}

void add_samples(const GltfFile& file, const std::vector<Node>& nodes, double time_s, std::vector<Placement>& world,
                 Recording& recording) {
  auto tracker = recording.trackers.begin();
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    if (!node.is_needed) continue;
    world[index] = node.parent ? world[*node.parent].of_child(node.at(time_s)) : node.at(time_s);
    const Pose& pose = world[index].pose;
    if (!std::isfinite(length(pose.position_m) + dot(pose.rotation, pose.rotation))) {
      file.fail(
          fmt::format("node {} has no rotation, or is too far away, at {:g} s", in_quotes(node.source->name), time_s));
    }
    if (node.is_tracked) (tracker++)->samples.push_back({time_s, pose});
  }
}

std::vector<RestJoint> skeleton_of(const std::vector<Node>& nodes) {
  std::vector<RestJoint> skeleton;
  std::vector<Placement> world;
  std::vector<std::optional<std::size_t>> joint_at;  // The nearest that is tracked, at or above each node.
  for (const Node& node : nodes) {
    world.push_back(node.parent ? world[*node.parent].of_child(node.at({})) : node.at({}));
    joint_at.push_back(node.parent ? joint_at[*node.parent] : std::nullopt);
    if (!node.is_tracked) continue;
    skeleton.push_back({std::exchange(joint_at.back(), skeleton.size()), world.back().pose});
  }
  return skeleton;
}

}  // namespace

bool is_glb(std::string_view bytes) { return bytes.starts_with("glTF"); }

bool is_gltf(std::string_view text) {
  return trim(text).starts_with('{') && text.find("\"asset\"") != std::string_view::npos;
}

Recording read_gltf(const TraceFile& file) {
  const GltfFile gltf(file.content, file.place);
  Recording recording{.usual_units = "m",
                      .usual_axes = "openxr",
                      .is_right_handed = true,
                      .is_authored = true,
                      .other_files = gltf.buffer_files()};
  if (!gltf.bones().empty()) recording.format = "vrma";
  std::vector<Node> nodes = order_nodes(gltf);
  attach_curves(gltf, choose_animation(gltf.model(), file, recording), file, nodes);
  const Timeline timeline = timeline_of(nodes);
  if (timeline.keys_s.empty())
    throw Error(file.place, "its animation moves no bone or node", "Give one with motion, not only expressions");
  recording.time_s = timeline.keys_s;
  check_times(recording, file.place);
  double samples = 0;
  for (std::size_t key = 0; key < timeline.keys_s.size(); ++key) samples += timeline.pieces_after(key);
  require_room(samples * static_cast<double>(std::ranges::count(nodes, true, &Node::is_needed)), gltf.bytes(),
               file.place);

  for (const Node& node : nodes) {
    if (!node.is_tracked) continue;
    const std::string name = gltf.bones().empty() ? node.source->name : gltf.bones().at(node.index);
    recording.trackers.push_back({.name_in_file = name.empty() ? fmt::format("node_{}", node.index) : printable(name),
                                  .has_rotation = true,
                                  .is_joint = true});
    recording.trackers.back().samples.reserve(static_cast<std::size_t>(samples));
  }
  if (recording.trackers.size() > most_trackers) gltf.fail(fmt::format("it moves over {} nodes", most_trackers));
  recording.skeleton = skeleton_of(nodes);
  std::vector<Placement> world(nodes.size());
  for (std::size_t key = 0; key < timeline.keys_s.size(); ++key) {
    const double pieces = timeline.pieces_after(key);
    const double span_s = pieces > 1 ? timeline.keys_s[key + 1] - timeline.keys_s[key] : 0;
    for (std::size_t piece = 0; piece < static_cast<std::size_t>(pieces); ++piece) {
      add_samples(gltf, nodes, timeline.keys_s[key] + span_s * static_cast<double>(piece) / pieces, world, recording);
    }
  }
  return recording;
}

}  // namespace softsim
