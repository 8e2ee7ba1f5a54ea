#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "softsim/core/error.hpp"
#include "softsim/core/export.hpp"
#include "softsim/core/version.hpp"
#include "softsim/sim/stepper.hpp"

/// The whole public interface: the main job below, `Stepper`, `Error` and `version`.
namespace softsim {

/// Some options of `softsim run`, under the same names. One that is left alone does what the command does without it.
/// A scene's file can set the solvers' other options. Later releases add fields at the end, so set them by name.
struct RunSettings {
  std::optional<std::int64_t> ticks;  ///< Stop after this many. Needed if there is no trace.
  std::int64_t every = 1;             ///< Store every Nth tick of the trajectory. The probes still see them all.

  std::string units;      ///< Of the recording, if it does not say: m, cm, mm, in, or the metres in one unit.
  std::string axes;       ///< Of the recording, if it does not say: openxr, unity, unreal or z-up.
  std::string time_unit;  ///< Of its time column, if the name does not say: s, ms, us, ns, ticks, min, or as in 90Hz.

  std::optional<double> rate_hz;         ///< From here to `seed`, each outranks the scene's own setting.
  std::string solver;                    ///< For points.
  std::string follow;                    ///< The tracker that every part follows.
  std::string anchor;                    ///< How anchors are rounded: q8 or units.
  std::optional<bool> snap;              ///< False leaves out the solver's snap to rest.
  std::optional<std::int64_t> firmness;  ///< Sets the chest of each body, 0..3.
  std::optional<std::int64_t> seed;      ///< Sets the chest of each body.

  std::int64_t threads = 0;     ///< Up to 1024, or 0 for one a core. No bit of the result depends on it.
  std::string kernel = "auto";  ///< Nor on this.

  /// Hears how far each stage has come, from 0 to 1, on the calling thread. It may throw to stop the run.
  std::function<void(std::string_view stage, double share)> progress;

  std::optional<double> frame_rate_hz;  ///< Of a table with no time.
  std::string euler;                    ///< The order of a table's Euler angles, outermost first, such as yxz.
  std::string angle_unit;               ///< deg or rad.
  std::filesystem::path map;            ///< A JSON mapping of the recording's columns and names.
  std::optional<double> from_s;         ///< The span to use, in seconds since the first frame.
  std::optional<double> to_s;
  std::string breaks;                 ///< At a long gap or a teleport: hold, reseat or refuse.
  std::optional<double> max_gap_s;    ///< The longest gap that is bridged.
  std::optional<double> low_pass_hz;  ///< Filters out tracking noise above this.

  std::optional<double> checkpoint_every_s = 5;  ///< By the clock, into OUTPUT.checkpoint. Nothing for never.
  bool resume = false;                           ///< Go on from that checkpoint, if there is one.
};

/// Simulates `scene`, a preset's name or a JSON file, on the recording `trace`, probes it, and stores the run in
/// `output`, byte for byte as `softsim run` does. Returns the findings: the JSON object that `--json` prints.
/// With an empty `trace` the anchors stay still, and with an empty `output` nothing is stored.
/// Throws `Error`. The file appears whole or not at all, and after any exception an existing one is as it was.
SOFTSIM_PUBLIC std::string run(const std::string& scene, const std::filesystem::path& trace,
                               const std::filesystem::path& output, const RunSettings& settings = {});

}  // namespace softsim
