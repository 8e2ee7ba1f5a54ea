#include <array>
#include <optional>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

struct Format {
  std::string_view name;
  bool is_text;
  bool (*recognises)(std::string_view content);
  Recording (*read)(const TraceFile& file);
  bool states_time_unit;
};

/// Binary formats first. The last takes any text, and says what it lacks.
constexpr std::array formats{
    Format{"bsor", false, is_bsor, read_bsor, true},
    Format{"bvh", true, is_bvh, read_bvh, true},
    Format{"csv", true, [](std::string_view /*text*/) { return true; }, read_csv, false},
};

constexpr std::string_view known_formats = "Give a BSOR or BVH file, or a CSV file whose header names its columns";

/// Names the files that people mistake for recordings.
void refuse_other_kinds(std::string_view bytes, const std::string& place) {
  struct Kind {
    std::string_view magic;
    std::string_view what;
  };
  static constexpr std::array kinds{Kind{"\x89HDF", "an HDF5 file"}, Kind{"glTF", "a glTF or VRM file"},
                                    Kind{"PK\x03\x04", "a zip archive or a spreadsheet"},
                                    Kind{"\x1F\x8B", "a gzip archive"}};
  for (const Kind& kind : kinds) {
    if (bytes.starts_with(kind.magic)) {
      throw Error(place, "this is " + std::string(kind.what) + ", not a recording that softsim reads", known_formats);
    }
  }
}

Trace read_as(const Format& format, const TraceFile& file) {
  if (format.states_time_unit && !file.options.time_unit.empty() && file.options.time_unit != "s") {
    throw Error(file.place, "this format keeps its time in seconds", "Leave out --time-unit");
  }
  Recording recording = format.read(file);
  convert_space(recording, file);
  Trace trace = clean(std::move(recording), file.place);
  trace.format = format.name;
  return trace;
}

}  // namespace

Trace parse_trace(std::string bytes, const std::filesystem::path& path, const TraceOptions& options) {
  math::require_strict_arithmetic();
  const std::string place = path.string();
  refuse_other_kinds(bytes, place);
  bool decoded = false;
  for (const Format& format : formats) {
    if (format.is_text && !decoded) {
      std::optional<std::string> text = decode_text(std::move(bytes));
      if (!text) break;
      bytes = std::move(*text);
      decoded = true;
      if (trim(bytes).empty()) throw Error(place, "the file is empty", "Save or export it again");
    }
    if (format.recognises(bytes)) {
      Trace trace = read_as(format, {place, bytes, options});
      trace.name = printable(path.filename().string());
      return trace;
    }
  }
  throw Error(place, "this is not a recording that softsim reads", known_formats);
}

Trace read_trace(const std::filesystem::path& path, const TraceOptions& options) {
  return parse_trace(read_file(path), path, options);
}

}  // namespace softsim
