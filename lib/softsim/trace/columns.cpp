// Trackers, by the names of a table's columns.
#include "softsim/trace/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/column_names.hpp"
#include "softsim/trace/names.hpp"

namespace softsim {
namespace {

using enum PoseColumn::Quantity;

/// The columns seen so far of one quantity.
struct Slots {
  std::array<std::optional<std::size_t>, 4> column;
  std::array<std::string_view, 4> unit;
  std::string clash;  ///< Two columns that mean the same.
  bool is_numbered = false;

  /// The letters of those among the first `count` that it lacks.
  [[nodiscard]] std::string lacking(std::size_t count) const {
    std::string letters;
    for (std::size_t component = 0; component < count; ++component) {
      if (!column.at(component)) letters += std::string_view("xyzw")[component];
    }
    return letters;
  }

  [[nodiscard]] std::vector<std::size_t> first(std::size_t count) const {
    std::vector<std::size_t> columns(count);
    std::ranges::transform(std::span(column).first(count), columns.begin(), [](auto each) { return each.value_or(0); });
    return columns;
  }
};

struct Partial {
  std::string name_in_file;
  std::array<Slots, 4> slots;
  bool is_guess = false;

  [[nodiscard]] const Slots& of(PoseColumn::Quantity quantity) const {
    return slots.at(static_cast<std::size_t>(quantity));
  }
  [[nodiscard]] bool has_position() const { return of(position).lacking(3).empty(); }
  [[nodiscard]] bool has_turns() const {
    return std::ranges::any_of(std::span(slots).subspan(1),
                               [](const Slots& each) { return each.lacking(3).size() < 3; });
  }
};

std::vector<Partial> gather(std::span<const std::string> header) {
  std::vector<Partial> partials;
  std::map<std::string, std::size_t> index_of;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::optional<PoseColumn> parsed = parse_pose_column(header[column]);
    if (!parsed) continue;
    const auto [entry, is_new] = index_of.try_emplace(squash(parsed->tracker), partials.size());
    if (is_new) partials.push_back({parsed->tracker});
    Partial& partial = partials[entry->second];
    Slots& slots = partial.slots.at(static_cast<std::size_t>(parsed->quantity));
    std::optional<std::size_t>& slot = slots.column.at(parsed->component);
    if (slot && slots.clash.empty()) slots.clash = in_quotes(header[*slot]) + " and " + in_quotes(header[column]);
    slot = column;
    slots.unit.at(parsed->component) = parsed->unit;
    slots.is_numbered = parsed->is_numbered;
    partial.is_guess = partial.is_guess || parsed->is_guess;
  }
  return partials;
}

/// A rotation with no position goes to the tracker of the same standard name, or, if it has no name, to the only one.
void join_stray_rotations(std::vector<Partial>& partials) {
  const auto whole = std::ranges::count_if(partials, &Partial::has_position);
  std::map<std::string_view, Partial*> owners;
  for (Partial& each : partials) {
    if (!each.has_position() || each.has_turns()) continue;
    if (const std::string_view name = standard_tracker_name(each.name_in_file); !name.empty())
      owners.emplace(name, &each);
    if (whole == 1) owners.emplace("", &each);
  }
  for (Partial& stray : partials) {
    const std::string_view name = standard_tracker_name(stray.name_in_file);
    if (stray.of(position).lacking(3).size() < 3 || (name.empty() && !stray.name_in_file.empty())) continue;
    const auto owner = owners.find(name);
    if (owner == owners.end() || owner->second->has_turns()) continue;
    std::swap_ranges(stray.slots.begin() + 1, stray.slots.end(), owner->second->slots.begin() + 1);
  }
}

void require_no_clash(const Slots& slots, const std::string& place) {
  if (slots.clash.empty()) return;
  throw Error(place, "columns " + slots.clash + " mean the same", "Rename one, or say with --map which is which");
}

void take_rotation(const Partial& partial, const std::string& place, const TraceOptions& options,
                   TrackerColumns& tracker, Recording& recording) {
  if (const Slots& slots = partial.of(rotation); slots.lacking(4).empty()) {
    require_no_clash(slots, place);
    tracker.rotation = slots.first(4);
    if (slots.is_numbered) say_once(recording.assumptions, "q0 is a quaternion's w (--map overrides)");
    return;
  }
  for (const auto quantity : {euler, attitude, rotation}) {
    const Slots& slots = partial.of(quantity);
    if (!slots.lacking(3).empty() || slots.is_numbered) continue;
    require_no_clash(slots, place);
    tracker.rotation = slots.first(3);
    tracker.angle_unit = slots.unit[0];
    tracker.may_be_no_angles = quantity == rotation && tracker.angle_unit.empty();
    if (quantity != attitude) return;
    take_attitude(slots.first(3), options.axes, tracker);
    if (options.euler.empty()) {
      say_once(
          recording.assumptions,
          fmt::format("yaw, pitch and roll are of the order {} (--euler and --axes override)", tracker.euler_order));
    }
    return;
  }
  if (partial.has_turns()) {
    recording.warnings.push_back(
        fmt::format("the rotation of {} is neither a quaternion nor three angles, and is ignored (see --map)",
                    tracker.name_in_file));
  }
}

}  // namespace

void take_attitude(std::vector<std::size_t> angle, const std::string& axes, TrackerColumns& tracker) {
  const bool z_is_up = up_axis(axes) == 2;
  tracker.rotation = z_is_up ? std::vector{angle[2], angle[0], angle[1]} : angle;
  tracker.attitude = std::move(angle);
  tracker.euler_order = z_is_up ? "zyx" : "yxz";
  if (axes == "unreal") tracker.euler_order = "rotator";
}

bool names_positions(Table::Cells cells) {
  return std::ranges::count_if(cells, [](std::string_view cell) {
           const std::optional<PoseColumn> column = is_number(cell) ? std::nullopt : parse_pose_column(cell);
           return column && column->quantity == position;
         }) >= 2;
}

std::vector<TrackerColumns> find_trackers(std::span<const std::string> header, const std::string& place,
                                          const TraceOptions& options, Recording& recording) {
  std::vector<Partial> partials = gather(header);
  join_stray_rotations(partials);
  const bool some_are_sure =
      std::ranges::any_of(partials, [](const Partial& each) { return each.has_position() && !each.is_guess; });
  std::vector<TrackerColumns> trackers;
  std::vector<std::string> left_out;
  for (const Partial& partial : partials) {
    const std::string name = partial.name_in_file.empty() ? "root" : partial.name_in_file;
    const Slots& slots = partial.of(position);
    const std::string missing = slots.lacking(3);
    if (partial.is_guess && (!missing.empty() || (some_are_sure && !partial.has_turns()))) continue;
    if (!missing.empty()) {
      const std::string cause =
          fmt::format("{} has no column for the {} of its position", name, fmt::join(missing, ", "));
      if (missing.size() < 3 && !standard_tracker_name(name).empty() && (name != "root" || !some_are_sure)) {
        throw Error(place, cause, fmt::format("Add a column such as {}_pos_{}", name, missing[0]));
      }
      if (missing.size() < 3 || partial.has_turns()) left_out.push_back(cause + ", and is left out");
      continue;
    }
    require_no_clash(slots, place);
    if (std::count(slots.unit.begin(), slots.unit.begin() + 3, slots.unit[0]) != 3) {
      throw Error(place, "the position columns of " + name + " do not all name the same unit",
                  "Give all three one unit");
    }
    const std::vector<std::size_t> at = slots.first(3);
    trackers.push_back({name, std::string(slots.unit[0]), {at[0], at[1], at[2]}});
    take_rotation(partial, place, options, trackers.back(), recording);
  }
  if (left_out.size() > 5) {
    left_out[4] = fmt::format("and so are {} others", left_out.size() - 4);
    left_out.resize(5);
  }
  recording.warnings.insert(recording.warnings.end(), left_out.begin(), left_out.end());
  if (trackers.empty()) {
    throw Error(place, "no tracker has columns for x, y and z",
                "Name them like head_pos_x, head_pos_y and head_pos_z, or say with --map which they are");
  }
  return trackers;
}

}  // namespace softsim
