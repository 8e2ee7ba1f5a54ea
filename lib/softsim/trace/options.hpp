#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace softsim {

struct Trace;

/// How to read a recording. Each is named after its flag. One that is left alone leaves the matter to the file.
struct TraceOptions {
  std::string units;                    ///< m, cm, mm, in, or the metres in one unit.
  std::string axes;                     ///< openxr, unity, unreal or z-up.
  std::string time_unit;                ///< s, ms, us, ns, ticks, min, or counts a second such as 90Hz.
  std::optional<double> frame_rate_hz;  ///< For a table with no time.
  std::string euler;                    ///< The order of a table's Euler angles, such as yxz.
  std::string angle_unit;               ///< deg or rad.
  std::string map;                      ///< The path of a JSON mapping.
  std::string map_json;                 ///< Its content, if that is already read. `map` then only names it.

  std::optional<double> from_s;  ///< Since the first frame.
  std::optional<double> to_s;
  std::string breaks;  ///< hold, reseat or refuse.
  std::optional<double> max_gap_s;
  std::optional<double> low_pass_hz;

  bool operator==(const TraceOptions&) const = default;
};

/// Makes a trace of a file's bytes. `path` names them, and says where the files that they refer to are.
using TraceParser = Trace (*)(std::string_view bytes, const std::filesystem::path& path, const TraceOptions& options);

}  // namespace softsim
