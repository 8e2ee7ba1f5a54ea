#pragma once

#include <functional>
#include <string>

#include "softsim/core/json_node.hpp"
#include "softsim/scene/scene.hpp"
#include "softsim/vr/model.hpp"

/// The part of a scene that is a VR body (spec 16.1, and docs/vr-body.md for the short ways to write one).
namespace softsim {

/// Reads the key `vr_body`, if there is one. The scene's rig is already read.
void parse_vr_body(const JsonNode& root, Scene& scene);

/// Two hands and a torso, with every default.
vr::Params usual_vr_body();

/// A span that was given in seconds stays so. `in_ticks` comes first for a resolved scene.
Json to_json(const vr::Params& params);

void for_each_span(vr::Params& params, const std::function<void(vr::Span&)>& change);

/// Gives in seconds each span that is in ticks of that rate, so that it keeps its time at another.
void keep_times(vr::Params& params, double rate_hz);

/// With every span in ticks, and the holds in order. A hold that runs into that hand's next is cut short.
vr::Params in_ticks(vr::Params params, double rate_hz);

/// Whether the scene's rig has hips and a head that an avatar may move.
bool suits_avatar(const Scene& scene);

/// Gives the VR body an avatar with every default, and the model's trunk and arms. The rig suits one.
void give_avatar(Scene& scene);

/// Makes each node that the avatar or a pad moves follow a tracker, which holds it at rest unless it is animated.
void release_nodes(Scene& scene);

/// That tracker's name.
std::string own_tracker_of(const rig::Node& node);

/// The options that are for a VR body. Throws for one that would change nothing.
void apply_to_vr_body(const SceneOptions& options, Scene& scene);

/// `index_of` gives a tracker's index, and adds it if it is new. `trackers` are those that it has so far. Throws,
/// naming the scene, for what spec 16.1 does not allow.
vr::Model compile_vr_body(const Scene& scene, const std::vector<std::string>& trackers,
                          const std::function<std::size_t(const std::string&)>& index_of);

}  // namespace softsim
