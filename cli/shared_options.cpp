#include "shared_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "softsim/core/error.hpp"
#include "softsim/core/parallel.hpp"
#include "softsim/core/text.hpp"
#include "softsim/store/trace_file.hpp"

namespace softsim::cli {
namespace {

template <typename Parse>
auto to_list(const std::string& text, char separator, const Parse& parse) {
  std::vector<decltype(parse(text))> values;
  std::ranges::transform(split_at(text, separator), std::back_inserter(values), parse);
  return values;
}

}  // namespace

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::int64_t to_integer(const std::string& text, const std::string& flag) {
  std::int64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (error != std::errc() || stop != end) {
    throw Error(flag, in_quotes(text) + " is not a whole number that fits 64 bits", "Give one in decimal digits");
  }
  return value;
}

std::vector<std::int64_t> to_integers(const std::string& text, char separator, const std::string& flag) {
  return to_list(text, separator, [&](const std::string& each) { return to_integer(each, flag); });
}

double to_real(const std::string& text, const std::string& flag) {
  if (const std::optional<double> number = parse_number(text)) return *number;
  throw Error(flag, in_quotes(text) + " is not a number", "Give one such as 4.5");
}

std::vector<double> to_reals(const std::string& text, char separator, const std::string& flag) {
  if (text.empty()) return {};
  return to_list(text, separator, [&](const std::string& each) { return to_real(each, flag); });
}

Options without(Options options, std::initializer_list<std::string_view> names) {
  std::erase_if(options, [&](const Option& option) {
    return std::ranges::count(names, option.names.substr(0, option.names.find(','))) > 0;
  });
  return options;
}

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Option json_option(bool& json) { return {"--json", "", "Print one JSON object and nothing else", &json}; }

Options reading_options(TraceOptions& reading, bool is_only_rate) {
  return {
      {"--units", "UNIT", "The recording's unit, if it does not say: m, cm, mm, in, or metres a unit", &reading.units},
      {"--axes", "NAME", "Its axes, if it does not say: openxr, unity, unreal or z-up", &reading.axes},
      {"--time-unit", "UNIT", "The unit of its time column: s, ms, us, ns, ticks, min, or a rate as in 90Hz",
       &reading.time_unit},
      {is_only_rate ? "--frame-rate,--rate,--frame-rate-hz" : "--frame-rate,--frame-rate-hz", "HZ",
       "Its frames a second, if it has no time column", &reading.frame_rate_hz},
      {"--euler", "ORDER", "The order of its Euler angles, outermost first, as in yxz", &reading.euler},
      {"--angle-unit", "deg|rad", "Their unit", &reading.angle_unit},
      {"--map", "FILE", "A JSON mapping of its columns and names, such as trace info prints", &reading.map},
      {"--from,--from-s", "S", "Start this long after its first frame", &reading.from_s},
      {"--to,--to-s", "S", "End this long after its first frame", &reading.to_s},
      {"--breaks", "POLICY", "At a long gap or a teleport: hold (default), reseat or refuse", &reading.breaks},
      {"--max-gap,--max-gap-s", "S", "The longest gap to bridge (default: 0.25, or 2.5 steps)", &reading.max_gap_s},
      {"--low-pass,--low-pass-hz", "HZ", "Filter out tracking noise above this", &reading.low_pass_hz}};
}

Options for_points(Options options) { return without(std::move(options), {"--profile", "--scale"}); }

Options SceneFlags::spring_options() {
  return {{"--solver", "NAME", "For every part: q8 or matched for points, vrm or matched for chains", &settings.solver},
          {"--profile", "NAME", "Give the vrm solver an engine's known faults: three-vrm, univrm or godot",
           &settings.profile},
          {"--scale", "S", "Scale the model, or whatever else the chains hang from", &settings.scale},
          {"--rate,--rate-hz", "HZ", "Ticks a second (default: the scene's, or 60)", &settings.rate_hz},
          {"--substeps", "N", "Sub-steps a tick for every part: 1 to 64, adaptive, or MIN:MAX to adapt within",
           &settings.substeps},
          {"--rounding", "NAME", "Of q8's damper: truncate (default), or away from zero", &settings.rounding},
          {"--gravity,--gravity-m-s2", "M/S²", "Downward, for every matched part (default: none) and prop (9.81)",
           &settings.gravity_m_s2},
          {"--air-drag,--air-drag-per-s", "1/S", "On the velocity in the world, for every matched part",
           &settings.air_drag_per_s},
          {"--no-snap", "", "Leave out a spring's snap to rest, and a VR body's snap back", &no_snap},
          {"--firmness", "0..3", "Set the chest of each body from a firmness", &settings.firmness},
          {"--seed", "N", "Set the chest of each body from a seed", &settings.seed}};
}

Options SceneFlags::drive_options() {
  return {{"--follow", "TRACKER", "The tracker that every part follows (default: hips, else head)", &settings.follow},
          {"--anchor", "q8|units", "Round anchors to 1/256 of a unit (default), or to whole units", &settings.anchor},
          {"--speed-cap,--speed-cap-m-s", "M/S", "Keep every point under this speed, and report when that acts",
           &settings.speed_cap_m_s}};
}

Options SceneFlags::hand_options() {
  HandOptions& hands = settings.hands;
  return {{"--force,--force-n", "N", "The force budget of each physics hand (default: 90)", &hands.force_n},
          {"--torque,--torque-n-m", "N·M", "Its torque budget (default: 9)", &hands.torque_n_m},
          {"--steering", "NAME", "How it is steered: velocity (default) or spring", &hands.steering},
          {"--hand-frequency,--hand-frequency-hz", "HZ", "Steer it by a spring of this frequency (default: 10)",
           &hands.frequency_hz},
          {"--hand-zeta", "Z", "That spring's damping ratio (default: 1)", &hands.zeta}};
}

Options SceneFlags::options() { return joined({drive_options(), spring_options(), hand_options()}); }

SceneOptions SceneFlags::resolved() const {
  SceneOptions result = settings;
  if (no_snap) result.snap = false;
  return result;
}

Scene SceneFlags::load(const std::string& scene) const {
  Scene loaded = load_scene(scene, settings.profile);
  apply(resolved(), loaded);
  return loaded;
}

Options InputFlags::options() {
  return joined({{{"--trace", "FILE", "The recording that drives the scene", &trace},
                  {"--ticks", "N", "Stop after the time of N ticks. With no recording, the anchors stay still", &ticks},
                  {"--animation", "FILE", "A BVH, VRMA or glTF animation for a model to play under the headset's look",
                   &animation}},
                 reading_options(reading)});
}

Options InputFlags::frame_options() {
  return {
      {"--frames", "KIND|FILE",
       "Take ticks as an engine's frames fall due: steady, jittery, hitching, recording, or a table", &frames.source},
      {"--fps", "N", "Frames a second, of those that are made up (default: 90)", &frames.fps},
      {"--jitter", "SHARE", "The most that such a frame's length strays (default: 0.3 if jittery)", &frames.jitter},
      {"--frame-seed", "N", "The seed for that (default: 1)", &frames.seed},
      {"--hitch,--hitch-s", "S", "The length of a hitch (default: 0.25)", &frames.hitch_s},
      {"--hitch-every,--hitch-every-s", "S", "How often there is one (default: 2)", &frames.hitch_every_s},
      {"--max-steps", "N", "The most ticks in one frame. More are dropped, and reported (default: 8)",
       &frames.max_steps},
      {"--variable-step", "", "Take one tick a frame, as long as that frame", &frames.variable_step}};
}

InputOptions InputFlags::resolved() const {
  return {trace, reading, ticks, nullptr, parse_any_trace, frames, animation};
}

Option EngineFlags::threads_option() { return {"--threads", "N", "Threads to use (default: one a core)", &threads}; }

Options EngineFlags::options() {
  return {threads_option(),
          {"--kernel", "NAME",
           fmt::format("auto, {} (default: {}). All give the same bits", fmt::join(q8::kernel_names(), ", "), kernel),
           &kernel}};
}

q8::Engine EngineFlags::resolved() const { return {q8::find_kernel(kernel), thread_count(threads.value_or(0))}; }

Options PlantFlags::options() {
  return joined(
      {{{"SCENE", "", "A scene or a model that holds the plant", &scene},
        {"--part", "NAME", "Which point or chain of the scene", &plant.part},
        {"--preset", "NAME", "A region of the body: hair, chest, skirt, belly, glute or thigh", &plant.preset},
        {"--k", "N", "Stiffness per 1024: one value, or X,Y_UP,Y_DOWN,Z", &plant.k},
        {"--c", "N", "Damping per 1024: one value, or X,Y_UP,Y_DOWN,Z", &plant.c},
        {"--frequency,--frequency-hz", "HZ", "Derive the stiffness from a natural frequency", &plant.frequency_hz},
        {"--zeta", "Z", "Derive the damping from a damping ratio", &plant.zeta},
        {"--clamp,--clamp-units", "UNITS", "Greatest distance from the anchor (default: the plant's, or 6)",
         &plant.clamp_units}},
       settings.spring_options()});
}

PlantOptions PlantFlags::gathered() const {
  PlantOptions options = plant;
  if (!scene.empty()) options.scene = load_scene(scene, settings.settings.profile);
  options.settings = settings.resolved();
  return options;
}

Options SignalFlags::options() {
  return {{"--signal", "FILE", "A table of one quantity against time, in place of a plant", &file},
          {"--column", "NAME", "Its column of values, if it has several", &reading.column},
          {"--time-column", "NAME", "Its column of times, or of ticks at --rate", &reading.time_column},
          {"--time-unit", "UNIT", "The unit of that column, if the name does not say: s, ms, us, ns, ticks or min",
           &reading.time_unit},
          {"--from,--from-s", "S", "Use the signal from this time", &reading.from_s},
          {"--to,--to-s", "S", "Use the signal up to this time", &reading.to_s}};
}

std::optional<Signal> SignalFlags::resolved(const PlantFlags& plant) const {
  if (file.empty()) {
    require_no_signal_options(reading);
    return std::nullopt;
  }
  return read_signal(file, in_place_of(plant.gathered(), reading));
}

}  // namespace softsim::cli
