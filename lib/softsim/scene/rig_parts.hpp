#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "softsim/core/json_node.hpp"
#include "softsim/rig/rig.hpp"

namespace softsim {

/// Throws unless it has 1 to 256 bytes, and no control character.
std::string checked_name(const JsonNode& node);

/// A collider's `shape`, and the keys that go with it. Throws for any other key that is not among `keys`.
void parse_shape(const JsonNode& node, std::vector<std::string> keys, rig::Collider& collider);

/// Adds the parts that a scene writes to a rig, which may already have a model's. Each throws, naming the JSON path,
/// for what the schema does not allow.
class RigParts {
 public:
  /// `rig` outlives it.
  explicit RigParts(rig::Rig& rig);

  void add_node(const JsonNode& node);

  /// Every chain that the rig has so far meets it too, and so does a later one that lists no colliders.
  void add_collider(const JsonNode& node);

  /// A new chain, or with the key `change`, new settings for some that are there.
  void add_chain(const JsonNode& node);

  void add_links(const JsonNode& node);
  void add_grab(const JsonNode& node);

 private:
  using Index = std::map<std::string, std::size_t>;

  static std::string new_name(const JsonNode& node, const std::string& usual, Index& index, std::size_t number);
  static std::size_t look_up(const JsonNode& name, const Index& index, std::string_view noun);

  /// By its name or its bone's. Null is the world.
  [[nodiscard]] std::size_t node_named(const JsonNode& name) const;

  std::size_t put_node(rig::Node node, const JsonNode& cause);
  std::size_t node_for_tracker(const std::string& tracker, const JsonNode& cause);

  /// What the key `node` or `follow` names, or `none` if there is neither.
  std::size_t mount_of(const JsonNode& node);

  void add_joints(const JsonNode& node, rig::Chain& chain);
  void set_up(const JsonNode& node, rig::Chain& chain) const;

  rig::Rig* rig_;
  bool has_model_;
  Index nodes_;
  Index colliders_;
  Index chains_;
  Index trackers_;  ///< The nodes that were made to follow them.
  std::vector<std::size_t> written_colliders_;
};

}  // namespace softsim
