#include "softsim/scene/rig_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/rig_keys.hpp"

namespace softsim {
namespace {

void parse_grab_times(const JsonNode& node, rig::Grab& grab) {
  const bool has_times = node.find("from_s") || node.find("to_s");
  if (has_times && (node.find("tick") || node.find("release_tick"))) {
    throw Error(node.place(), "it has both times and ticks", "Give from_s and to_s, or tick and release_tick");
  }
  if (has_times) grab.span_s = {rig::amount_at(node, "from_s", 0, 1e9), rig::amount_at(node, "to_s", 1e9, 1e9)};
  if (const auto tick = node.find("tick")) grab.tick = tick->integer();
  if (const auto tick = node.find("release_tick")) grab.release_tick = tick->integer();
  if (grab.tick < 1 || grab.release_tick <= grab.tick || (grab.span_s && (*grab.span_s)[1] <= (*grab.span_s)[0])) {
    throw Error(node.place(), "it holds for no time", "Let go after taking hold, which is at tick 1 or later");
  }
}

}  // namespace

std::string checked_name(const JsonNode& node) {
  std::string name = node.text();
  if (name.empty() || name.size() > 256 || printable(name) != name) {
    node.reject("a name of 1 to 256 bytes, with no control character");
  }
  return name;
}

void parse_shape(const JsonNode& node, std::vector<std::string> keys, rig::Collider& collider) {
  const JsonNode shape = node.at("shape", "Give sphere, capsule, plane or box");
  const auto* const name = std::ranges::find(rig::shape_names, shape.text());
  if (name == rig::shape_names.end()) shape.reject("sphere, capsule, plane or box");
  collider.shape = static_cast<rig::Shape>(name - rig::shape_names.begin());
  const std::array<std::vector<std::string>, 4> own_keys{
      {{"radius_m", "inside"}, {"radius_m", "inside", "tail_m"}, {"normal"}, {"size_m", "rotation"}}};
  std::ranges::copy(own_keys.at(static_cast<std::size_t>(collider.shape)), std::back_inserter(keys));
  keys.emplace_back("shape");
  node.require_keys(keys);
  if (collider.shape == rig::Shape::box) {
    const JsonNode size = node.at("size_m", "Give the lengths of its sides");
    collider.size_m = rig::vector_of(size);
    if (std::min({collider.size_m.x, collider.size_m.y, collider.size_m.z}) < 0) size.reject("three lengths");
    collider.rotation = rig::rotation_at(node);
  } else if (collider.shape == rig::Shape::plane) {
    collider.normal = rig::normal_at(node, rig::up);
  } else {
    collider.radius_m = rig::number_within(node.at("radius_m", "Give it in metres"), 0, rig::most_value);
    if (collider.shape == rig::Shape::capsule)
      collider.tail_m = rig::vector_of(node.at("tail_m", "Give its other end"));
    if (const auto inside = node.find("inside")) collider.inside = inside->boolean();
  }
}

RigParts::RigParts(rig::Rig& rig) : rig_(&rig), has_model_(!rig.nodes.empty()) {
  for (const rig::Node& node : rig.nodes) nodes_.emplace(node.name, nodes_.size());
  for (const rig::Collider& collider : rig.colliders) colliders_.emplace(collider.name, colliders_.size());
  for (const rig::Chain& chain : rig.chains) chains_.emplace(chain.name, chains_.size());
}

std::string RigParts::new_name(const JsonNode& node, const std::string& usual, Index& index, std::size_t number) {
  const std::optional<JsonNode> given = node.find("name");
  std::string name = given ? checked_name(*given) : fmt::format("{}{}", usual, number);
  if (!index.emplace(name, number).second) {
    throw Error(node.place(), "the name " + in_quotes(name) + " is used twice", "Give each " + usual + " its own");
  }
  return name;
}

std::size_t RigParts::look_up(const JsonNode& name, const Index& index, std::string_view noun) {
  if (const auto found = index.find(name.text()); found != index.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(index.size());
  for (const auto& each : index) names.push_back(each.first);
  throw Error(name.place(), fmt::format("there is no {} {}", noun, in_quotes(name.text())),
              suggest(name.text(), names));
}

std::size_t RigParts::node_named(const JsonNode& name) const {
  if (name.is_null()) return rig::none;
  const std::size_t bone = nodes_.contains(name.text()) ? rig::none : rig_->node_of_bone(checked_name(name));
  return bone == rig::none ? look_up(name, nodes_, "node") : bone;
}

std::size_t RigParts::put_node(rig::Node node, const JsonNode& cause) {
  if (rig_->nodes.size() == rig::most_nodes)
    throw Error(cause.place(), fmt::format("there are over {} nodes", rig::most_nodes));
  if (node.name.size() > 256) throw Error(cause.place(), "its name is too long for its nodes to be named after it");
  if (!nodes_.emplace(node.name, rig_->nodes.size()).second) {
    throw Error(cause.place(), "the name " + in_quotes(node.name) + " is used twice", "Give each node its own");
  }
  rig_->nodes.push_back(std::move(node));
  return rig_->nodes.size() - 1;
}

std::size_t RigParts::node_for_tracker(const std::string& tracker, const JsonNode& cause) {
  if (!trackers_.contains(tracker)) {
    const std::string name = "(" + (tracker.empty() ? "tracker" : tracker) + ")";
    trackers_[tracker] = put_node({.name = name, .follows = true, .follow = tracker}, cause);
  }
  return trackers_[tracker];
}

std::size_t RigParts::mount_of(const JsonNode& node) {
  const std::optional<JsonNode> named = node.find("node");
  const std::optional<JsonNode> follow = node.find("follow");
  if (named && follow) throw Error(node.place(), "it has both node and follow", "Give one");
  if (follow) return node_for_tracker(checked_name(*follow), *follow);
  return named ? node_named(*named) : rig::none;
}

void RigParts::add_node(const JsonNode& node) {
  node.require_keys({"name", "parent", "translation_m", "rotation", "scale", "follow", "bone", "source"});
  rig::Node made{.name = checked_name(node.at("name", "Give it one")),
                 .translation_m = rig::vector_at(node, "translation_m"),
                 .rotation = rig::rotation_at(node),
                 .scale = rig::vector_at(node, "scale", {1, 1, 1})};
  if (std::min({std::abs(made.scale.x), std::abs(made.scale.y), std::abs(made.scale.z)}) < rig::least_scale) {
    node.at("scale", "").reject("three numbers, none of them under 1e-6 in size");
  }
  if (const auto parent = node.find("parent")) made.parent = node_named(*parent);
  if (const auto follow = node.find("follow")) {
    made.follows = true;
    if (!follow->text().empty()) made.follow = checked_name(*follow);
  }
  if (const auto bone = node.find("bone")) {
    made.bone = checked_name(*bone);
    if (rig_->node_of_bone(made.bone) != rig::none) bone->reject("a bone that no other node is");
  }
  if (const auto source = node.find("source")) {
    if (source->integer() < 0 || has_model_) source->reject("0 or more, in a scene that has no model");
    made.source = static_cast<std::size_t>(source->integer());
  }
  put_node(std::move(made), node);
}

void RigParts::add_collider(const JsonNode& node) {
  if (!node.is_object()) node.reject("an object, in braces");
  rig::Collider collider{.name = new_name(node, "collider", colliders_, rig_->colliders.size()),
                         .node = mount_of(node),
                         .offset_m = rig::vector_at(node, "offset_m"),
                         .friction = rig::amount_at(node, "friction", 0)};
  parse_shape(node, {"name", "node", "follow", "offset_m", "friction"}, collider);
  if (collider.shape == rig::Shape::box && collider.node != rig::none) {
    throw Error(node.place(), "a box stands still in the world", "Leave out its node or follow, or make it a capsule");
  }
  written_colliders_.push_back(rig_->colliders.size());
  for (rig::Chain& chain : rig_->chains) chain.colliders.push_back(rig_->colliders.size());
  rig_->colliders.push_back(std::move(collider));
}

void RigParts::add_joints(const JsonNode& node, rig::Chain& chain) {
  if (const auto joints = node.find("joints")) {
    for (const char* key : {"bones_m", "offset_m", "follow", "node"}) {
      if (node.find(key)) throw Error(node.place(), fmt::format("it has both joints and {}", key), "Leave one out");
    }
    for (const JsonNode& name : joints->list()) chain.joints.push_back(node_named(name));
    if (chain.joints.size() < 2 || std::ranges::count(chain.joints, rig::none) > 0) joints->reject("two nodes or more");
    return;
  }
  const JsonNode bones = node.at("bones_m", "Give each bone as a vector from its head to its tail, or name joints");
  if (bones.list().empty()) bones.reject("one bone or more");
  std::size_t parent = mount_of(node);
  if (parent == rig::none && !node.find("node")) parent = has_model_ ? 0 : node_for_tracker("", node);
  const auto add = [&](const Vec3& offset_m) {
    parent = put_node({fmt::format("{}.{}", chain.name, chain.joints.size()), parent, offset_m}, node);
    chain.joints.push_back(parent);
  };
  add(rig::vector_at(node, "offset_m"));
  for (const JsonNode& bone : bones.list()) add(rig::vector_of(bone));
}

void RigParts::set_up(const JsonNode& node, rig::Chain& chain) const {
  parse_chain_settings(node, chain);
  if (const auto center = node.find("center")) chain.center = node_named(*center);
  if (const auto names = node.find("colliders")) {
    chain.colliders.clear();
    for (const JsonNode& name : names->list()) chain.colliders.push_back(look_up(name, colliders_, "collider"));
  }
}

void RigParts::add_chain(const JsonNode& node) {
  if (const auto pattern = node.find("change")) {
    require_chain_keys(node, rig_->is_matched, {"change"});
    const auto is_meant = [&](const rig::Chain& chain) { return matches(pattern->text(), chain.name); };
    if (std::ranges::none_of(rig_->chains, is_meant)) look_up(*pattern, chains_, "chain");
    for (rig::Chain& chain : rig_->chains) {
      if (is_meant(chain)) set_up(node, chain);
    }
    return;
  }
  require_chain_keys(node, rig_->is_matched, {"name", "solver", "joints", "bones_m", "offset_m", "follow", "node"});
  if (const auto solver = node.find("solver"); solver && solver->text() != (rig_->is_matched ? "matched" : "vrm")) {
    solver->reject("vrm or matched, and the same for all the chains of a scene and for its model");
  }
  if (rig_->chains.size() == rig::most_chains)
    throw Error(node.place(), fmt::format("there are over {} chains", rig::most_chains));
  rig::Chain chain{.name = new_name(node, "chain", chains_, rig_->chains.size()), .colliders = written_colliders_};
  add_joints(node, chain);
  chain.bones.resize(chain.joints.size() - 1);
  if (rig_->is_matched) {
    for (const char* key : {"frequency_hz", "zeta"}) std::ignore = node.at(key, "Give frequency_hz and zeta");
    chain.center = usual_center(*rig_, chain);
  }
  set_up(node, chain);
  rig_->chains.push_back(std::move(chain));
}

void RigParts::add_links(const JsonNode& node) {
  node.require_keys({"chains", "closed", "stretch"});
  const JsonNode names = node.at("chains", "List the chains, each beside the next");
  std::vector<std::size_t> row;
  for (const JsonNode& name : names.list()) row.push_back(look_up(name, chains_, "chain"));
  if (const auto closed = node.find("closed"); closed && closed->boolean() && row.size() > 2) row.push_back(row[0]);
  if (row.size() < 2 || std::ranges::adjacent_find(row) != row.end()) names.reject("two different chains, or more");
  const double stretch = rig::amount_at(node, "stretch", 0.1, zeta_range.most);
  for (std::size_t index = 1; index < row.size(); ++index)
    rig_->links.push_back({{row[index - 1], row[index]}, stretch});
}

void RigParts::add_grab(const JsonNode& node) {
  node.require_keys({"chain", "joint", "node", "follow", "from_s", "to_s", "tick", "release_tick"});
  rig::Grab grab{.chain = look_up(node.at("chain", "Name the chain that it takes"), chains_, "chain"),
                 .node = mount_of(node)};
  if (grab.node == rig::none)
    throw Error(node.place(), "nothing holds the chain", R"(Give "follow": "right_hand", or a node)");
  if (const auto joint = node.find("joint"); joint && !joint->is_null()) {
    const std::span<const std::size_t> tails = std::span(rig_->chains[grab.chain].joints).subspan(1);
    grab.bone = static_cast<std::size_t>(std::ranges::find(tails, node_named(*joint)) - tails.begin());
    if (grab.bone == tails.size()) joint->reject("one of the chain's joints, other than its first");
  }
  parse_grab_times(node, grab);
  rig_->grabs.push_back(grab);
}

}  // namespace softsim
