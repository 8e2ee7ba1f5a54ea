#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/choice.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/vr_keys.hpp"
#include "softsim/scene/vr_scene.hpp"

namespace softsim {
namespace {

/// Changes each member whose key an object has. It knows the keys that were asked for, and so refuses any other.
class KeyReader {
 public:
  template <typename Item, typename Keys>
  static void read(const JsonNode& node, Item& item, const Keys& keys) {
    if (!node.is_object()) node.reject("an object, in braces");
    KeyReader reader(node);
    keys(reader, item);
    node.require_keys(reader.keys_);
    if (!reader.missing_.empty()) std::ignore = node.at(reader.missing_[0].first, reader.missing_[0].second);
  }

  std::optional<JsonNode> take(const std::string& key) {
    keys_.push_back(key);
    return node_.find(key);
  }

  /// It is checked last, since a mistyped key is the likelier fault.
  void require(const std::string& key, const std::string& remedy) {
    if (!node_.find(key)) missing_.emplace_back(key, remedy);
  }

  void real(const char* key, double& value, const Range& range) {
    if (const auto node = take(key)) value = rig::number_within(*node, range.least, range.most);
  }

  void real(const char* key, std::optional<double>& value, const Range& range) {
    if (const auto node = take(key))
      value = node->is_null() ? std::nullopt : std::optional(rig::number_within(*node, range.least, range.most));
  }

  void integer(const char* key, std::int64_t& value, std::int64_t most) {
    const auto node = take(key);
    if (!node) return;
    value = node->integer();
    if (value < 0 || value > most) node->reject(fmt::format("0 to {}", most));
  }

  void flag(const char* key, bool& value) {
    if (const auto node = take(key)) value = node->boolean();
  }

  void vector(const char* key, Vec3& value, const Range& range) {
    const auto node = take(key);
    if (!node) return;
    value = rig::vector_of(*node);
    for (const JsonNode& each : node->list()) rig::number_within(each, range.least, range.most);
  }

  void direction(const char* key, Vec3& value) {
    vector(key, value, vr_keys::any);
    if (length(value) < 1e-9) node_.at(key, "").reject("a direction");
  }

  void rotation(const char* key, Quat& value) {
    if (const auto node = take(key)) value = rig::quaternion_of(*node);
  }

  void rotation(const char* key, std::optional<Quat>& value) {
    if (const auto node = take(key)) value = node->is_null() ? std::nullopt : std::optional(rig::quaternion_of(*node));
  }

  void name(const char* key, std::string& value) {
    const auto node = take(key);
    if (!node) return;
    value = node->text();
    if (value.empty() || value.size() > 256 || printable(value) != value)
      node->reject("a name of 1 to 256 bytes, with no control character");
  }

  void name_or_null(const char* key, std::string& value) {
    if (const auto node = node_.find(key); node && node->is_null()) {
      take(key);
      value.clear();
    } else {
      name(key, value);
    }
  }

  template <typename Choice, typename Names>
  void choice(const char* key, Choice& value, const Names& names) {
    const auto node = take(key);
    if (!node) return;
    const auto found = std::ranges::find(names, node->text());
    if (found == names.end()) node->reject(fmt::format("one of {}", fmt::join(names, ", ")));
    value = static_cast<Choice>(found - names.begin());
  }

  void shape(vr::Part& part, vr::Shape most) {
    std::vector<std::string_view> names{"sphere", "capsule", "box", "plane"};
    names.erase(std::ranges::find(names, rig::shape_names.at(static_cast<std::size_t>(most))) + 1, names.end());
    std::size_t given = names.size();
    choice("shape", given, names);
    if (given < names.size()) {
      part.shape = static_cast<vr::Shape>(std::ranges::find(rig::shape_names, names[given]) - rig::shape_names.begin());
    }
    if (part.shape != vr::Shape::capsule) part.length_m = 0;
    if (part.shape == vr::Shape::capsule && part.length_m == 0)
      require("length_m", "Give that between its ends' centres");
    if (part.shape == vr::Shape::box && part.size_m == Vec3{}) require("size_m", "Give its three sides");
  }

  /// With no `end_key`, it is of one moment.
  void span(vr::Span& when, const char* end_key) {
    const auto start_s = take(end_key == nullptr ? "time_s" : "from_s");
    const auto end_s = end_key == nullptr ? std::nullopt : take("to_s");
    const auto seconds = [](const std::optional<JsonNode>& node, double usual) {
      return node ? rig::number_within(*node, 0, 1e9) : usual;
    };
    if (start_s || end_s) when.span_s = {seconds(start_s, 0), seconds(end_s, 1e9)};
    integer("tick", when.tick, INT64_MAX - 1);
    if (end_key != nullptr) integer(end_key, when.end_tick, INT64_MAX);
    if (when.span_s && (node_.find("tick") || (end_key != nullptr && node_.find(end_key)))) {
      throw Error(node_.place(), "it has both times and ticks", "Give one kind");
    }
    if (when.tick < 1) node_.at("tick", "").reject("1 or more: tick 0 is the seated state");
    if (when.end_tick <= when.tick || seconds(end_s, 2e9) <= seconds(start_s, 0)) {
      throw Error(node_.place(), "it lasts for no time", "Let it end after it starts");
    }
  }

  template <typename Item, typename Keys>
  void object(const char* key, Item& item, const Keys& keys) {
    if (const auto node = take(key)) read(*node, item, keys);
  }

  template <typename Item, typename Keys>
  void list(const char* key, std::vector<Item>& items, const Keys& keys) {
    take(key);
    for (const JsonNode& node : rig::list_at(node_, key)) read(node, items.emplace_back(), keys);
  }

 private:
  explicit KeyReader(JsonNode node) : node_(std::move(node)) {}

  JsonNode node_;
  std::vector<std::string> keys_;
  std::vector<std::pair<std::string, std::string>> missing_;
};

bool is_null_at(const JsonNode& parent, const std::string& key) {
  const std::optional<JsonNode> node = parent.find(key);
  return node && node->is_null();
}

/// `hands` is for both, and a hand's own key outranks it.
void read_hands(const JsonNode& node, std::vector<vr::Hand>& hands) {
  const auto keys = [](KeyReader& io, vr::Hand& hand) { vr_keys::of_hand(io, hand); };
  std::erase_if(hands, [&](const vr::Hand& hand) {
    return is_null_at(node, node.find(hand.part.name) ? hand.part.name : "hands");
  });
  for (vr::Hand& hand : hands) {
    for (const std::string& key : {std::string("hands"), hand.part.name}) {
      if (const auto given = node.find(key); given && !given->is_null()) KeyReader::read(*given, hand, keys);
    }
  }
}

void read_avatar(const JsonNode& node, vr::Avatar& avatar) {
  bool has_arms = true;
  KeyReader::read(node, avatar, [&](KeyReader& io, vr::Avatar& each) {
    if (const auto controller = node.find("controller"); controller && !controller->is_null())
      each.hips = vr::Hips::controller;
    vr_keys::of_avatar(io, each);
    io.flag("arms", has_arms);
  });
  if (!has_arms) avatar.hand_rotations = {};
  avatar.is_hips_open = !node.find("hips") && avatar.controller.empty();
  avatar.is_head_open = !node.find("head");
  avatar.are_arms_open = !node.find("arms") && !node.find("left_hand_rotation") && !node.find("right_hand_rotation");
  if ((avatar.hips == vr::Hips::controller) == avatar.controller.empty()) {
    throw Error(node.place(), R"("hips": "controller" and the key controller go together)",
                R"(Give one such as "controller": "right_hand", and leave out hips)");
  }
}

/// A model is the player's own, unless a pad makes it someone else.
bool wants_avatar(const JsonNode& node, const Scene& scene) {
  if (const auto avatar = node.find("avatar")) {
    if (!avatar->is_null() && !suits_avatar(scene)) {
      throw Error(avatar->place(), "the scene has no humanoid to pose, or a chain holds its hips, neck or head",
                  R"(Give it a VRM as its "model", or leave this out)");
    }
    return !avatar->is_null();
  }
  const auto is_on_node = [](const JsonNode& pad) { return pad.find("node") && !is_null_at(pad, "node"); };
  return scene.vr.has_torso && suits_avatar(scene) && std::ranges::none_of(rig::list_at(node, "pads"), is_on_node);
}

void name_parts(vr::Params& params) {
  const auto name = [](vr::Part& part, std::string_view noun, std::size_t index) {
    if (part.name.empty()) part.name = fmt::format("{}{}", noun, index);
  };
  for (std::size_t index = 0; index < params.props.size(); ++index) name(params.props[index].part, "prop", index);
  for (std::size_t index = 0; index < params.pads.size(); ++index) name(params.pads[index].part, "pad", index);
  for (std::size_t index = 0; index < params.obstacles.size(); ++index)
    name(params.obstacles[index], "obstacle", index);
}

}  // namespace

vr::Params usual_vr_body() {
  vr::Params params{.has_torso = true};
  for (const std::string_view name : vr::hand_names) {
    vr::Hand& hand = params.hands.emplace_back();
    hand.part.name = hand.follow = name;
  }
  return params;
}

void parse_vr_body(const JsonNode& root, Scene& scene) {
  const std::optional<JsonNode> found = root.find("vr_body");
  scene.declines_vr_body = found && found->is_null();
  if (!found || found->is_null()) return;
  const JsonNode& node = *found;
  vr::Params& params = scene.vr = usual_vr_body();
  params.has_torso = !is_null_at(node, node.find("torso") ? "torso" : "head");
  if (wants_avatar(node, scene)) give_avatar(scene);
  KeyReader::read(node, params, [](KeyReader& io, vr::Params& each) {
    for (const char* key : {"hands", "left_hand", "right_hand", "torso", "avatar"}) io.take(key);
    vr_keys::of_body(io, each);
  });
  read_hands(node, params.hands);
  if (const auto torso = node.find("torso"); torso && params.has_torso) {
    KeyReader::read(*torso, params.torso, [](KeyReader& io, vr::Torso& each) { vr_keys::of_torso(io, each); });
  }
  if (const auto avatar = node.find("avatar"); avatar && params.has_avatar) read_avatar(*avatar, params.avatar);
  if (const auto space = node.find("play_space"))
    params.play_space.is_placed = space->find("scale") || space->find("origin_m");
  name_parts(params);
  if (params.empty()) throw Error(node.place(), "it has no hand, torso, prop or pad", "Keep one, or leave it out");
  release_nodes(scene);
}

}  // namespace softsim
