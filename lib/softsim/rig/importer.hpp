#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "softsim/rig/values.hpp"

namespace softsim::rig {

/// A rig while it is read from a model file.
struct Importer {
  Rig rig;
  std::vector<std::size_t> node_of;                ///< For each node of the file.
  std::vector<std::vector<std::size_t>> children;  ///< For each node of the rig, in the file's order.
  std::vector<Frame> rest;                         ///< Likewise.
  std::vector<bool> is_claimed;                    ///< Likewise: it is a head, or is skipped.
  Names node_names;
  Names chain_names;
  Names collider_names;

  /// The rig's node for an index in the file.
  [[nodiscard]] std::size_t node_at(const JsonNode& index) const {
    return node_of[index_in(index, node_of.size(), "node")];
  }

  static std::size_t index_in(const JsonNode& index, std::size_t count, std::string_view noun);

  /// Throws unless it is an object.
  static const JsonNode& object(const JsonNode& node);

  /// It names it after its node, and returns its index.
  std::size_t add_collider(Collider collider);

  /// It names it after its first joint, unless it has a name.
  void add_chain(Chain chain);

  void note(const std::string& kind, std::size_t node, const std::string& message);
  void note_shared(std::size_t node);
};

/// Gives `chain` the members of each group that the key `colliderGroups` of `spring` lists.
void add_groups(const JsonNode& spring, const std::vector<std::vector<std::size_t>>& groups, bool skips_missing,
                Chain& chain);

/// The extension VRMC_springBone of VRM 1.0.
void import_springs(const JsonNode& extension, Importer& importer);

/// The `secondaryAnimation` of VRM 0.x.
void import_bone_groups(const JsonNode& animation, Importer& importer);

}  // namespace softsim::rig
