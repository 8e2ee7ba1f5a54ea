#include <fmt/format.h>
#include <pybind11/stl.h>

#include <chrono>

#include "bindings.hpp"
#include "softsim/core/parallel.hpp"
#include "softsim/store/trace_file.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim::python {
namespace {

/// Nothing if the key is absent or None. Only a real number is ever converted: 0.5 must not pass for the integer 0.
template <typename Value>
std::optional<Value> take(const py::dict& arguments, const char* key, std::string_view wanted) {
  if (!arguments.contains(key) || arguments[key].is_none()) return std::nullopt;
  py::detail::make_caster<Value> caster;
  if (!caster.load(arguments[key], /*convert=*/std::is_same_v<Value, double>)) {
    throw py::type_error(
        fmt::format("{} must be {}, not {:.60}", key, wanted, py::repr(arguments[key]).cast<std::string>()));
  }
  return py::detail::cast_op<Value>(std::move(caster));
}

std::vector<std::int64_t> branches_from(const py::dict& arguments, const char* key) {
  return take<std::vector<std::int64_t>>(arguments, key, "one integer or four").value_or(std::vector<std::int64_t>());
}

bool has_signal(const py::dict& arguments) {
  return !text_from(arguments, "signal").empty() || arguments.contains("signal_values");
}

Signal load_signal(const py::dict& arguments, const SignalOptions& reading) {
  const std::string path = text_from(arguments, "signal");
  if (path.empty())
    return make_signal(reals_from(arguments, "signal_time_s"), reals_from(arguments, "signal_values"), reading);
  const py::gil_scoped_release released;
  return read_signal(path, reading);
}

std::string substeps_from(const py::dict& arguments) {
  if (arguments.contains("substeps") && py::isinstance<py::str>(arguments["substeps"]))
    return text_from(arguments, "substeps");
  const auto count = take<std::int64_t>(arguments, "substeps", R"(a count, "adaptive" or "MIN:MAX")");
  return count ? std::to_string(*count) : "";
}

FrameOptions frame_options(const py::dict& arguments) {
  return {
      text_from(arguments, "frames"),        take<std::vector<double>>(arguments, "frame_times_s", "a list of numbers"),
      real_from(arguments, "fps"),           real_from(arguments, "jitter"),
      real_from(arguments, "hitch_s"),       real_from(arguments, "hitch_every_s"),
      integer_from(arguments, "frame_seed"), integer_from(arguments, "max_steps"),
      flag_from(arguments, "variable_step")};
}

}  // namespace

std::optional<double> real_from(const py::dict& arguments, const char* key) {
  return take<double>(arguments, key, "a number");
}

std::optional<std::vector<std::int64_t>> integers_from(const py::dict& arguments, const char* key) {
  return take<std::vector<std::int64_t>>(arguments, key, "a list of integers");
}

std::vector<double> reals_from(const py::dict& arguments, const char* key) {
  return take<std::vector<double>>(arguments, key, "a list of numbers").value_or(std::vector<double>());
}

bool flag_from(const py::dict& arguments, const char* key) {
  return take<bool>(arguments, key, "True or False").value_or(false);
}

std::optional<std::int64_t> integer_from(const py::dict& arguments, const char* key) {
  return take<std::int64_t>(arguments, key, "an integer that fits 64 bits");
}

std::string text_from(const py::dict& arguments, const char* key) {
  return take<std::string>(arguments, key, "a string").value_or("");
}

SceneOptions scene_options(const py::dict& arguments) {
  return {real_from(arguments, "rate_hz"),
          text_from(arguments, "anchor"),
          text_from(arguments, "solver"),
          text_from(arguments, "follow"),
          take<bool>(arguments, "snap", "True or False"),
          integer_from(arguments, "firmness"),
          integer_from(arguments, "seed"),
          substeps_from(arguments),
          text_from(arguments, "rounding"),
          real_from(arguments, "speed_cap_m_s"),
          real_from(arguments, "gravity_m_s2"),
          real_from(arguments, "air_drag_per_s"),
          text_from(arguments, "profile"),
          real_from(arguments, "scale"),
          {real_from(arguments, "force_n"), real_from(arguments, "torque_n_m"), text_from(arguments, "steering"),
           real_from(arguments, "hand_frequency_hz"), real_from(arguments, "hand_zeta")}};
}

TraceOptions trace_options(const py::dict& arguments) {
  return {text_from(arguments, "units"),         text_from(arguments, "axes"),     text_from(arguments, "time_unit"),
          real_from(arguments, "frame_rate_hz"), text_from(arguments, "euler"),    text_from(arguments, "angle_unit"),
          text_from(arguments, "map"),           text_from(arguments, "map_json"), real_from(arguments, "from_s"),
          real_from(arguments, "to_s"),          text_from(arguments, "breaks"),   real_from(arguments, "max_gap_s"),
          real_from(arguments, "low_pass_hz")};
}

InputOptions input_options(const py::dict& arguments) {
  return {text_from(arguments, "trace"),
          trace_options(arguments),
          integer_from(arguments, "ticks"),
          take<std::shared_ptr<Trace>>(arguments, "loaded_trace", "a trace").value_or(nullptr),
          parse_any_trace,
          frame_options(arguments),
          text_from(arguments, "animation")};
}

PlantOptions plant_options(const py::dict& arguments) {
  return {text_from(arguments, "preset"),       branches_from(arguments, "k"),          branches_from(arguments, "c"),
          real_from(arguments, "frequency_hz"), real_from(arguments, "zeta"),           scene_from(arguments),
          text_from(arguments, "part"),         integer_from(arguments, "clamp_units"), scene_options(arguments)};
}

q8::Engine engine_from(const py::dict& arguments) {
  return {q8::find_kernel(take<std::string>(arguments, "kernel", "a string").value_or("auto")),
          thread_count(integer_from(arguments, "threads").value_or(0))};
}

RingdownOptions ringdown_options(const py::dict& arguments) {
  return {text_from(arguments, "axis"),       text_from(arguments, "protocol"),
          text_from(arguments, "side"),       integer_from(arguments, "amplitude_q8"),
          integer_from(arguments, "kick_q8"), integers_from(arguments, "amplitudes"),
          integer_from(arguments, "modes")};
}

DeadzoneChoices deadzone_choices(const py::dict& arguments) {
  return {integer_from(arguments, "max_states"), integer_from(arguments, "kicks"), integer_from(arguments, "search"),
          integer_from(arguments, "search_seed"), arguments.contains("timing") && !flag_from(arguments, "timing")};
}

ConservationOptions conservation_options(const py::dict& arguments) {
  return {engine_from(arguments), real_from(arguments, "speed_m_s")};
}

ResponseOptions response_options(const py::dict& arguments) {
  return {text_from(arguments, "axis"),     real_from(arguments, "min_hz"),          real_from(arguments, "max_hz"),
          integer_from(arguments, "steps"), integer_from(arguments, "amplitude_q8"), real_from(arguments, "drive_hz")};
}

CheckOptions check_options(const py::dict& arguments) {
  return {engine_from(arguments), integer_from(arguments, "max_states"), integer_from(arguments, "search"),
          text_from(arguments, "junit")};
}

RatesOptions rates_options(const py::dict& arguments) {
  return {reals_from(arguments, "rates_hz"),
          integers_from(arguments, "substep_counts").value_or(std::vector<std::int64_t>()),
          text_from(arguments, "part"),
          real_from(arguments, "tolerance"),
          real_from(arguments, "tolerance_m"),
          engine_from(arguments)};
}

TuneOptions tune_options(const py::dict& arguments) {
  TuneOptions options{.plant = plant_options(arguments),
                      .input = input_options(arguments),
                      .marker = text_from(arguments, "marker"),
                      .frequency_hz = reals_from(arguments, "target_hz"),
                      .zeta = reals_from(arguments, "target_zeta"),
                      .band = text_from(arguments, "band"),
                      .to_rate_hz = real_from(arguments, "to_rate_hz"),
                      .to_scale = real_from(arguments, "to_scale"),
                      .tolerance = real_from(arguments, "tolerance"),
                      .zeta_tolerance = real_from(arguments, "zeta_tolerance"),
                      .max_states = integer_from(arguments, "max_states"),
                      .output = text_from(arguments, "output"),
                      .files = {text_from(arguments, "scene"), text_from(arguments, "signal"),
                                text_from(arguments, "trace"), text_from(arguments, "map")},
                      .max_lag_m = real_from(arguments, "max_lag_m"),
                      .percentile = real_from(arguments, "percentile"),
                      .test = text_from(arguments, "test")};
  const SignalOptions reading{text_from(arguments, "column"), text_from(arguments, "time_column")};
  if (has_signal(arguments)) {
    options.signal = load_signal(arguments, take_signal_options(reading, options));
  } else {
    require_no_signal_options(reading);
  }
  return options;
}

DetailOptions detail_options(const py::dict& arguments) {
  return {engine_from(arguments),
          reals_from(arguments, "distances_m"),
          reals_from(arguments, "sizes_rad"),
          real_from(arguments, "hysteresis"),
          integer_from(arguments, "budget_joints"),
          integer_from(arguments, "budget_checks"),
          integer_from(arguments, "crowd"),
          real_from(arguments, "spacing_m"),
          real_from(arguments, "duration_s")};
}

std::optional<Scene> scene_from(const py::dict& arguments) {
  const std::string profile = text_from(arguments, "profile");
  if (const auto text = take<std::string>(arguments, "scene_json", "a string"))
    return parse_scene(*text, "scene", {"", profile});
  if (const auto name = take<std::string>(arguments, "scene", "a name or a path")) return load_scene(*name, profile);
  return std::nullopt;
}

Scene required_scene(const py::dict& arguments) {
  std::optional<Scene> scene = scene_from(arguments);
  if (!scene) throw py::type_error("scene must be a preset's name, a path or a dict, not None");
  apply(scene_options(arguments), *scene);
  return std::move(*scene);
}

std::optional<Signal> signal_from(const py::dict& arguments) {
  const SignalOptions reading{text_from(arguments, "column"),    text_from(arguments, "time_column"),
                              text_from(arguments, "time_unit"), std::nullopt,
                              real_from(arguments, "from_s"),    real_from(arguments, "to_s")};
  if (has_signal(arguments)) return load_signal(arguments, in_place_of(plant_options(arguments), reading));
  require_no_signal_options(reading);
  return std::nullopt;
}

Progress interruptible() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds pause(50);  // Taking the GIL may mean waiting for another thread.
  return [pause, next = Clock::now() + pause](std::string_view /*stage*/, double /*share*/) mutable {
    if (Clock::now() < next) return;
    const py::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    next = Clock::now() + pause;
  };
}

}  // namespace softsim::python
