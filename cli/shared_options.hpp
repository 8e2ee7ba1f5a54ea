#pragma once

#include <initializer_list>

#include "command.hpp"
#include "softsim/scene/plant.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/solver/q8_batch.hpp"
#include "softsim/trace/signal.hpp"

/// Options that several commands take. Each struct holds the values, and must outlive what `options()` returns.
namespace softsim::cli {

std::vector<std::string> split_at(const std::string& text, char separator);

/// Decimal only, and never saturated: CLI11 would read "060" as octal.
std::int64_t to_integer(const std::string& text, const std::string& flag);
std::vector<std::int64_t> to_integers(const std::string& text, char separator, const std::string& flag);

double to_real(const std::string& text, const std::string& flag);

/// None for an empty text.
std::vector<double> to_reals(const std::string& text, char separator, const std::string& flag);

Options joined(std::initializer_list<Options> groups);

/// Those of `options` whose first name is not among `names`.
Options without(Options options, std::initializer_list<std::string_view> names);

Option json_option(bool& json);

/// In a command that has no ticks, `is_only_rate` lets --rate mean the frame rate.
Options reading_options(TraceOptions& reading, bool is_only_rate = false);

/// The scene's own settings, outranked from the command line.
struct SceneFlags {
  SceneOptions settings;
  bool no_snap = false;

  /// Those that change a spring.
  Options spring_options();

  /// Those that say how it is driven.
  Options drive_options();

  /// Those for the hands of a VR body.
  Options hand_options();

  Options options();

  [[nodiscard]] SceneOptions resolved() const;
  [[nodiscard]] Scene load(const std::string& scene) const;
};

struct InputFlags {
  std::string trace;
  TraceOptions reading;
  std::optional<std::int64_t> ticks;
  FrameOptions frames;
  std::string animation;

  Options options();

  /// For a command that can be driven by frames.
  Options frame_options();
  [[nodiscard]] InputOptions resolved() const;
};

struct EngineFlags {
  std::optional<std::int64_t> threads;
  std::string kernel = "auto";

  Option threads_option();
  Options options();
  [[nodiscard]] q8::Engine resolved() const;
};

struct PlantFlags {
  std::string scene;
  PlantOptions plant;
  SceneFlags settings;

  Options options();
  [[nodiscard]] PlantOptions gathered() const;
  [[nodiscard]] Plant resolved() const { return make_plant(gathered()); }
};

/// A recorded signal, in place of a plant.
struct SignalFlags {
  std::string file;
  SignalOptions reading;

  Options options();

  /// Nothing if there is no --signal. `plant` lends its --rate.
  [[nodiscard]] std::optional<Signal> resolved(const PlantFlags& plant) const;
};

/// Less those that change only chains.
Options for_points(Options options);

}  // namespace softsim::cli
