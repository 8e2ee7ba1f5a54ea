#pragma once

#include <array>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "softsim/bulk/bulk.hpp"
#include "softsim/core/json_node.hpp"
#include "softsim/scene/scene.hpp"

/// The parts of a scene that are particles, tissues and detail levels (spec 18.1, 19.1 and 20.1).
namespace softsim {

inline constexpr std::array bulk_keys{"particles", "tissues", "detail"};
inline constexpr std::size_t most_tissues = 64;
inline constexpr Range tissue_rate_range{1, 1e7};

bulk::particles::Params parse_particles(const JsonNode& node);
bulk::tissue::Params parse_tissue(const JsonNode& node, std::string usual_name);
Detail parse_detail(const JsonNode& node);

/// The fewest with which a tissue swings within about 2% of its frequency, and damps within about 5% of its ratio.
double least_substeps_per_s(const bulk::tissue::Params& tissue);

/// Throws, naming `place`, unless there are at most three, and distances rise or sizes fall.
void set_thresholds(std::vector<double> values, bool is_by_size, const std::string& place, bulk::Policy& policy);

/// Those that can take levels, in order, without their costs.
std::vector<bulk::Part> parts_with_levels(const Scene& scene);

/// One for each tissue and then each chain, with whatever `given` leaves out identified from the part.
std::vector<StandIn> whole_springs(const Scene& scene, std::span<const StandIn> given);

/// The scene's levels with every default filled in: each event has a tick and a part, and each tissue and chain has its
/// whole spring, in order. Throws for a name or a level that the scene does not have.
Detail resolved_detail(const Scene& scene);

/// Adds the keys of a resolved scene.
void add_bulk(const Scene& scene, Json& json);

/// `names` are those that the scene's other parts have. `tracker_index` adds a tracker that is new.
bulk::Model compile_bulk(const Scene& scene, const chains::Model& chains, std::set<std::string> names,
                         const std::vector<std::string>& trackers,
                         const std::function<std::size_t(const std::string&)>& tracker_index);

std::vector<std::string> bulk_warnings(const bulk::Model& model, double rate_hz);

/// Throws for a setting that nothing in the scene has a use for. The scene's rate is already set.
void apply_to_bulk(const SceneOptions& options, Scene& scene);

}  // namespace softsim
