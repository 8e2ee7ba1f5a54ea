#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "softsim/core/json_node.hpp"
#include "softsim/scene/scene.hpp"

/// The part of a scene that is a rig (spec 13.1, and docs/chains.md for the short ways to write one).
namespace softsim {

inline constexpr std::array rig_keys{"model", "nodes",   "chains",         "colliders", "links",
                                     "grabs", "profile", "chain_substeps", "teleport_m"};

/// Sets the scene's rig from a model file alone. The profile is that of `access`, or else `usual`.
void take_model(std::string content, const std::filesystem::path& path, const ModelAccess& access, rig::Profile usual,
                Scene& scene);

/// The scene's rate is already set.
void parse_rig(const JsonNode& root, const ModelAccess& access, Scene& scene);

/// The keys of a chain that say how it moves. One that is left out changes nothing.
void parse_chain_settings(const JsonNode& node, rig::Chain& chain);

/// Throws for a key of `node` that is neither among `others` nor a setting for that solver.
void require_chain_keys(const JsonNode& node, bool is_matched, std::vector<std::string> others);

/// The node whose motion a matched chain has a share of, unless it names one: its hips, or else its top node.
std::size_t usual_center(const rig::Rig& rig, const rig::Chain& chain);

Json resolved_collider(const rig::Rig& rig, const rig::Collider& collider);

/// Adds the keys of a resolved scene.
void add_rig(const rig::Rig& rig, double rate_hz, Json& scene);

/// The ticks from which a grab is active, and is not.
std::array<std::int64_t, 2> grab_ticks(const rig::Grab& grab, double rate_hz);

}  // namespace softsim
