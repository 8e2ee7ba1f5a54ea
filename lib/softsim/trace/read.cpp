#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>
#include <optional>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/trace/survey.hpp"

namespace softsim {
namespace {

/// What a format leaves open, beyond units, axes and names.
enum class Open : std::uint8_t { nothing, animation, angles, columns };

struct Format {
  std::string_view name;
  bool is_text;
  bool (*recognises)(std::string_view content);
  Recording (*read)(const TraceFile& file);
  Open open;
};

/// Binary formats first. The last takes any text, and says what it lacks.
constexpr std::array formats{
    Format{"bsor", false, is_bsor, read_bsor, Open::nothing},
    Format{"gltf", false, is_glb, read_gltf, Open::animation},
    Format{"gltf", true, is_gltf, read_gltf, Open::animation},
    Format{"bvh", true, is_bvh, read_bvh, Open::nothing},
    Format{"motive", true, is_motive, read_motive, Open::angles},
    Format{"trc", true, is_trc, read_trc, Open::nothing},
    Format{"vicon", true, is_vicon, read_vicon, Open::angles},
    Format{"csv", true, [](std::string_view /*text*/) { return true; }, read_csv, Open::columns},
};

void require_options_apply(const Format& format, const TraceFile& file) {
  const TraceOptions& options = file.options;
  if (format.open == Open::columns) return;
  if (options.frame_rate_hz || (!options.time_unit.empty() && options.time_unit != "s")) {
    throw Error(file.place, "this format keeps its time in seconds", "Leave out --time-unit and --frame-rate");
  }
  if (format.open != Open::angles && (!options.euler.empty() || !options.angle_unit.empty())) {
    throw Error(file.place, "this format says what its rotations are", "Leave out --euler and --angle-unit");
  }
}

Json read_mapping(const TraceOptions& options, const std::string& place) {
  const std::optional<std::string> text =
      decode_text(options.map_json.empty() ? read_file(options.map) : options.map_json);
  if (!text) throw Error(place, "this is not text", "Give the mapping as JSON");
  return parse_json(*text, place);
}

/// A flag outranks the mapping.
void take_mapping(const JsonNode& mapping, Open open, TraceFile& file) {
  std::vector<std::string> keys{"units", "axes", "names"};
  if (open == Open::animation) keys.emplace_back("animation");
  if (open == Open::columns) keys.insert(keys.end(), {"time", "device_column", "trackers"});
  mapping.require_keys(keys);
  file.mapping = mapping;
  if (const auto units = mapping.find("units"); units && file.options.units.empty()) {
    file.options.units = units->is_number() ? fmt::format("{}", units->number()) : units->text();
    check_units(file.options.units, units->place());
  }
  if (const auto axes = mapping.find("axes"); axes && file.options.axes.empty()) {
    file.options.axes = axes->text();
    check_axes(file.options.axes, axes->place());
  }
}

std::string mapping_of(const Recording& recording, const std::string& open_units) {
  Json mapping = Json::object();
  if (!open_units.empty()) mapping["units"] = open_units;
  mapping["axes"] = recording.axes;
  if (!recording.mapping.empty()) mapping.update(Json::parse(recording.mapping));
  const Json listed = mapping.value("trackers", Json::object());
  for (const RawTracker& tracker : recording.trackers) {
    if (tracker.name != tracker.name_in_file && !listed.contains(tracker.name)) {
      mapping["names"][tracker.name_in_file] = tracker.name;
    }
  }
  return mapping.dump();
}

Trace read_as(const Format& format, TraceFile file) {
  require_options_apply(format, file);
  if (format.open != Open::columns) file.options.time_unit.clear();
  Json mapping;
  if (!file.options.map.empty() || !file.options.map_json.empty()) {
    const std::string place = file.options.map.empty() ? "map" : file.options.map;
    mapping = read_mapping(file.options, place);
    take_mapping(JsonNode(mapping, place), format.open, file);
  }
  Recording recording = format.read(file);
  if (!file.options.map.empty()) recording.other_files.push_back(std::filesystem::absolute(file.options.map));
  if (recording.format.empty()) recording.format = format.name;
  return finish_trace(std::move(recording), file);
}

}  // namespace

Trace finish_trace(Recording recording, const TraceFile& file) {
  check_times(recording, file.place);
  name_trackers(recording, file);
  const std::string open_units = convert_space(recording, file);
  std::string mapping = mapping_of(recording, open_units);
  Trace trace = clean(std::move(recording), file.place);
  trace.mapping = std::move(mapping);
  condition(trace, file.options, file.place);
  return trace;
}

Trace parse_trace(std::string_view bytes, const std::filesystem::path& path, const TraceOptions& options) {
  math::require_strict_arithmetic();
  const std::string place = path.string();
  refuse_other_kinds(bytes, place);
  bool decoded = false;
  std::optional<std::string> text;
  for (const Format& format : formats) {
    if (format.is_text && !decoded) {
      if (!is_plain_text(bytes)) {
        text = decode_text(bytes);
        if (!text) break;
        bytes = *text;
      }
      decoded = true;
      if (trim(bytes).empty()) throw Error(place, "the file is empty", "Save or export it again");
    }
    if (format.recognises(bytes)) {
      Trace trace = read_as(format, {place, bytes, options});
      trace.name = printable(path.filename().string());
      return trace;
    }
  }
  throw Error(place, "this is not a recording that softsim reads",
              "Give BSOR, BVH, glTF, VRMA, TRC, or a table of text such as a CSV file");
}

}  // namespace softsim
