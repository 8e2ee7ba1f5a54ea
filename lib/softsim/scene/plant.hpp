#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "softsim/scene/model.hpp"
#include "softsim/trace/signal.hpp"

namespace softsim {

/// One spring alone, with what a probe needs to put its results in seconds and metres.
struct Plant {
  std::string name;
  q8::Spring spring;
  std::optional<q8::Request> requested;
  double rate_hz = 0;  ///< Of `spring`, which for q8 is that of one sub-step.
  double unit_m = 0;
  std::vector<std::string> warnings;
  std::int64_t substeps = 1;  ///< The least, if it is adaptive.

  /// If that is its solver, in the place of `requested` and of all of `spring` but its snap.
  std::optional<matched::Params> matched;
};

/// Exactly one of four ways to name a plant: `preset`; `k` and `c`; `frequency_hz` and `zeta`; or `scene`, with `part`
/// if it has several.
struct PlantOptions {
  std::string preset;           ///< A region of the body.
  std::vector<std::int64_t> k;  ///< One value or four.
  std::vector<std::int64_t> c;
  std::optional<double> frequency_hz;
  std::optional<double> zeta;
  std::optional<Scene> scene;
  std::string part;
  std::optional<std::int64_t> clamp_units;  ///< Outranks the plant's own.
  SceneOptions settings;

  [[nodiscard]] bool is_only_a_scene() const {
    return scene && preset.empty() && k.empty() && c.empty() && !frequency_hz && !zeta && !clamp_units;
  }
};

Plant make_plant(const PlantOptions& options);

/// The scene that the plant is a point of, which may be made for it. `clamp_units` is not applied.
Scene scene_of(const PlantOptions& options);

/// `reading` with the rate that `plant` gives. Throws if `plant` says anything else, since a signal has taken its
/// place.
SignalOptions in_place_of(const PlantOptions& plant, SignalOptions reading);

/// Throws if `reading` says anything, for when there is no signal.
void require_no_signal_options(const SignalOptions& reading);

Plant plant_of(const Model& model, std::size_t point);

/// A model's springs, of which points that are alike share one.
struct DistinctPlants {
  std::vector<std::size_t> plant_of_point;
  std::vector<Plant> plants;  ///< Each named after its first point.
};

DistinctPlants distinct_plants(const Model& model);

/// Its name and parameters, after the caps.
Json to_json(const Plant& plant);

}  // namespace softsim
