#include "softsim/trace/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/names.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

constexpr std::string_view components = "xyzw";

/// What a name such as "LeftTouchOrientationW" or "head_pos_x (cm)" says.
struct PoseColumn {
  std::string tracker;  ///< As the file spells it.
  bool is_rotation = false;
  std::size_t component = 0;
  std::string_view unit;
};

/// The start of `name` that squashes to `size` letters.
std::string unsquashed_start(std::string_view name, std::size_t size) {
  std::size_t end = 0;
  while (size > 0) size -= squash(name.substr(end++, 1)).size();
  return printable(name.substr(0, end));
}

/// Parses TRACKER QUANTITY COMPONENT from the end of `word`, which is the start of `name` squashed.
std::optional<PoseColumn> parse_without_unit(std::string_view name, std::string_view word) {
  struct Quantity {
    std::string_view word;
    bool is_rotation;
  };
  static constexpr std::array<Quantity, 16> quantities{{{"position", false},
                                                        {"pos", false},
                                                        {"location", false},
                                                        {"loc", false},
                                                        {"translation", false},
                                                        {"rotationquat", true},
                                                        {"rotation", true},
                                                        {"rot", true},
                                                        {"orientation", true},
                                                        {"ori", true},
                                                        {"quaternion", true},
                                                        {"quat", true},
                                                        {"q", true},
                                                        {"p", false},
                                                        {"t", false},
                                                        {"", false}}};
  const std::size_t component = word.empty() ? std::string_view::npos : components.find(word.back());
  if (component > 3) return std::nullopt;
  word.remove_suffix(1);
  for (const Quantity& quantity : quantities) {
    if (!word.ends_with(quantity.word) || (component == 3 && !quantity.is_rotation)) continue;
    const std::string_view stem = word.substr(0, word.size() - quantity.word.size());
    // A letter or nothing is weak evidence: "vel_x" is no position, and "left_x" is a thumbstick.
    const bool is_known = stem.empty() || (!standard_tracker_name(stem).empty() && stem != "left" && stem != "right");
    if (quantity.word.size() > 1 || is_known) {
      return PoseColumn{unsquashed_start(name, stem.size()), quantity.is_rotation, component, {}};
    }
  }
  return std::nullopt;
}

std::optional<PoseColumn> parse_pose_column(std::string_view name) {
  const std::string word = squash(name);
  for (const std::string_view unit : {"", "mm", "cm", "in", "m"}) {
    if (!word.ends_with(unit)) continue;
    std::optional<PoseColumn> column =
        parse_without_unit(name, std::string_view(word).substr(0, word.size() - unit.size()));
    if (!column) continue;
    column->unit = unit;
    return column;
  }
  return std::nullopt;
}

void find_time(std::span<const std::string> header, const std::string& place, Columns& columns) {
  const std::vector<TimeColumn> found = time_columns(header);
  if (found.empty()) {
    throw Error(place, "no column holds the time", "Name it time_s or time_ms (time, t and timestamp work too)");
  }
  columns.time = found[0].column;
  columns.time_unit = found[0].unit;
  if (found.size() > 1) {
    columns.assumptions.push_back(fmt::format("the time is column {}, not {}", in_quotes(header[found[0].column]),
                                              in_quotes(header[found[1].column])));
  }
}

/// The columns seen so far for one tracker: position x, y, z, then rotation x, y, z, w.
struct Partial {
  std::string name;
  std::string name_in_file;
  std::array<std::optional<std::size_t>, 7> column;
  std::array<std::string_view, 3> unit;
};

std::vector<Partial> gather(std::span<const std::string> header, const std::string& place) {
  std::vector<Partial> partials;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::optional<PoseColumn> parsed = parse_pose_column(header[column]);
    if (!parsed) continue;
    std::string name(parsed->tracker.empty() ? "root" : standard_tracker_name(parsed->tracker));
    if (name.empty()) name = parsed->tracker;
    auto partial =
        std::ranges::find_if(partials, [&](const Partial& each) { return squash(each.name) == squash(name); });
    if (partial == partials.end()) {
      partial = partials.insert(partial, {name, parsed->tracker.empty() ? name : parsed->tracker, {}, {}});
    }
    std::optional<std::size_t>& slot = partial->column[parsed->component + (parsed->is_rotation ? 3 : 0)];
    if (slot) {
      throw Error(place,
                  fmt::format("columns {} and {} mean the same", in_quotes(header[*slot]), in_quotes(header[column])),
                  parsed->tracker.empty() ? "Put each tracker's name in its columns, on one header line. A header of "
                                            "several lines, as Motive and Vicon write, is not read"
                                          : "Rename or remove one");
    }
    slot = column;
    if (!parsed->is_rotation) partial->unit[parsed->component] = parsed->unit;
  }
  return partials;
}

bool names_a_device(std::string_view word) {
  for (const std::string_view suffix : {"id", "name", "index", "type"}) {
    if (word.size() > suffix.size() && word.ends_with(suffix)) word.remove_suffix(suffix.size());
  }
  constexpr std::array<std::string_view, 12> words{"device", "tracker", "name",       "object", "node",      "joint",
                                                   "bone",   "marker",  "controller", "sensor", "rigidbody", "role"};
  return std::ranges::find(words, word) != words.end();
}

/// The letters of the components that `slots` lacks.
std::string lacking(std::span<const std::optional<std::size_t>> slots) {
  std::string letters;
  for (std::size_t component = 0; component < slots.size(); ++component) {
    if (!slots[component]) letters += components[component];
  }
  return letters;
}

}  // namespace

bool names_positions(std::span<const std::string_view> cells) {
  // A line such as "x = 0.5, y = 1.2, z = 0.3" is data.
  if (std::ranges::find(cells, "=") != cells.end()) return false;
  return std::ranges::count_if(cells, [](std::string_view cell) {
           const std::optional<PoseColumn> column = parse_pose_column(cell);
           return column && !column->is_rotation;
         }) >= 2;
}

Columns find_columns(std::span<const std::string> header, const std::string& place) {
  if (header.size() > 20000) throw Error(place, "the table has over 20000 columns", "Export fewer trackers");
  Columns columns;
  for (const Partial& partial : gather(header, place)) {
    const auto at = [&](std::size_t slot) { return partial.column[slot].value_or(0); };
    if (const std::string missing = lacking(std::span(partial.column).first(3)); !missing.empty()) {
      const std::string cause =
          fmt::format("{} has no column for the {} of its position", partial.name, fmt::join(missing, ", "));
      if (missing.size() < 3 && !standard_tracker_name(partial.name).empty()) {
        throw Error(place, cause, fmt::format("Add a column such as {}_pos_{}", partial.name, missing[0]));
      }
      columns.warnings.push_back(cause + ", and is left out");
      continue;
    }
    if (std::ranges::count(partial.unit, partial.unit[0]) != 3) {
      throw Error(place, "the position columns of " + partial.name + " do not all name the same unit",
                  "Give all three one unit");
    }
    TrackerColumns tracker{
        partial.name, partial.name_in_file, std::string(partial.unit[0]), {at(0), at(1), at(2)}, std::nullopt};
    const std::string missing = lacking(std::span(partial.column).last(4));
    if (missing.empty()) tracker.rotation = {at(3), at(4), at(5), at(6)};
    if (!missing.empty() && missing.size() < 4) {
      columns.warnings.push_back(fmt::format("the rotation of {} has no {}, so it is not a quaternion and is ignored",
                                             partial.name, fmt::join(missing, ", ")));
    }
    columns.trackers.push_back(std::move(tracker));
  }
  if (columns.trackers.empty()) {
    throw Error(place, "no tracker has columns for x, y and z", "Name them like head_pos_x, head_pos_y and head_pos_z");
  }
  find_time(header, place, columns);
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string word = squash(header[column]);
    if (word == "synthetic") columns.synthetic = column;
    if (columns.trackers.size() == 1 && names_a_device(word)) columns.devices.push_back(column);
  }
  return columns;
}

}  // namespace softsim
