// The keys of a mapping that are about a table's columns.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "softsim/core/choice.hpp"
#include "softsim/trace/clock.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/survey.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

std::vector<std::size_t> mapped_list(const JsonNode& node, std::size_t size, std::string_view wanted,
                                     const Table& table) {
  std::vector<std::size_t> columns;
  for (const JsonNode& each : node.list(size, wanted)) {
    const std::size_t column = mapped_column(each, table);
    if (std::ranges::count(columns, column) > 0) each.reject("a column that is not in the list already");
    columns.push_back(column);
  }
  return columns;
}

TrackerColumns mapped_tracker(const std::string& name, const JsonNode& node, const Table& table,
                              const std::string& axes) {
  node.require_keys({"position", "units", "quaternion_xyzw", "quaternion_wxyz", "euler_xyz", "pitch_yaw_roll",
                     "euler_order", "angle_unit"});
  if (name.empty()) node.reject("the tracker a name");
  TrackerColumns tracker{.name_in_file = printable(name), .name = printable(name)};
  const std::string_view remedy = "Give the columns of its x, y and z";
  std::ranges::copy(mapped_list(node.at("position", remedy), 3, "three columns: x, y and z", table),
                    tracker.position.begin());
  if (const auto units = node.find("units"))
    tracker.units = choose(length_units, units->text(), "unit", units->place()).name;
  for (const std::string key : {"quaternion_xyzw", "quaternion_wxyz", "euler_xyz", "pitch_yaw_roll"}) {
    const std::optional<JsonNode> list = node.find(key);
    if (!list) continue;
    if (!tracker.rotation.empty()) throw Error(list->place(), "the tracker has a rotation already", "Remove one");
    if (key == "pitch_yaw_roll") {
      take_attitude(mapped_list(*list, 3, "the columns of pitch, yaw and roll", table), axes, tracker);
      continue;
    }
    const std::string parts = key.substr(key.find('_') + 1);
    tracker.rotation =
        mapped_list(*list, parts.size(), fmt::format("the columns of {}", fmt::join(parts, ", ")), table);
    if (parts == "wxyz") std::ranges::rotate(tracker.rotation, tracker.rotation.begin() + 1);
  }
  const std::optional<JsonNode> order = node.find("euler_order");
  const std::optional<JsonNode> unit = node.find("angle_unit");
  for (const std::optional<JsonNode>& given : {order, unit}) {
    if (given && tracker.rotation.size() != 3)
      throw Error(given->place(), "this is for euler_xyz or pitch_yaw_roll", "Remove it");
  }
  if (order) tracker.euler_order = checked_euler_order(order->text(), order->place());
  if (unit) tracker.angle_unit = checked_angle_unit(unit->text(), unit->place());
  return tracker;
}

/// By its name if that will find it again, and otherwise by its number.
Json reference(std::size_t column, const Table& table, const std::map<std::string, int>& uses) {
  const std::string& name = table.header()[column];
  const bool is_good = !is_number(name) && !name.empty() && uses.at(name) == 1;
  return is_good ? Json(name) : Json(column + 1);
}

}  // namespace

std::size_t mapped_column(const JsonNode& node, const Table& table) {
  const std::vector<std::string>& header = table.header();
  if (node.is_number()) {
    const std::int64_t number = node.integer();
    if (number < 1 || number > std::ssize(header))
      node.reject(fmt::format("a column's number, from 1 to {}", header.size()));
    return static_cast<std::size_t>(number - 1);
  }
  return column_called(table, node.text(), node.place());
}

std::vector<TrackerColumns> mapped_trackers(const JsonNode& node, const Table& table, const TraceOptions& options) {
  std::vector<TrackerColumns> trackers;
  for (const auto& [name, tracker] : node.members())
    trackers.push_back(mapped_tracker(name, tracker, table, options.axes));
  if (trackers.empty()) node.reject("at least one tracker");
  return trackers;
}

TimeSource mapped_time(const JsonNode& node, const Table& table, const TraceOptions& options) {
  if (const std::optional<JsonNode> rate = node.find("frame_rate_hz")) {
    node.require_keys({"frame_rate_hz"});
    if (!(rate->number() > 0)) rate->reject("a rate over 0");
    return {.rate_hz = rate->number()};
  }
  node.require_keys({"column", "unit", "nanoseconds_column", "holds_steps", "frame_rate_hz"});
  const std::size_t column = mapped_column(node.at("column", "Give it, or frame_rate_hz"), table);
  TimeSource time{column, std::string(time_unit_in(table.header()[column]))};
  if (const std::optional<JsonNode> unit = node.find("unit")) {
    per_second(unit->text(), unit->place());
    time.unit = options.time_unit.empty() ? unit->text() : "";
  }
  if (const std::optional<JsonNode> steps = node.find("holds_steps")) time.holds_steps = steps->boolean();
  if (const std::optional<JsonNode> part = node.find("nanoseconds_column")) {
    if (!time.unit.empty() && time.unit != "s") throw Error(part->place(), "this goes with whole seconds", "Remove it");
    time.nanoseconds = mapped_column(*part, table);
    time.unit = "s";
  }
  return time;
}

std::string mapping_of(const Columns& columns, const Table& table, const Recording& recording,
                       const std::string& axes) {
  std::map<std::string, int> uses;
  for (const std::string& name : table.header()) ++uses[name];
  const auto list = [&](std::span<const std::size_t> indices) {
    Json references = Json::array();
    for (const std::size_t column : indices) references.push_back(reference(column, table, uses));
    return references;
  };
  Json mapping;
  const TimeSource& time = columns.time;
  mapping["time"] = time.column ? Json{{"column", reference(*time.column, table, uses)}, {"unit", time.unit}}
                                : Json{{"frame_rate_hz", time.rate_hz}};
  if (time.nanoseconds) mapping["time"]["nanoseconds_column"] = reference(*time.nanoseconds, table, uses);
  if (time.holds_steps.value_or(false)) mapping["time"]["holds_steps"] = true;
  if (columns.device) mapping["device_column"] = reference(*columns.device, table, uses);
  for (std::size_t index = 0; index < columns.trackers.size(); ++index) {
    const TrackerColumns& tracker = columns.trackers[index];
    Json& entry = mapping["trackers"][columns.device ? "device" : recording.trackers[index].name];
    entry["position"] = list(tracker.position);
    if (!tracker.units.empty()) entry["units"] = tracker.units;
    if (tracker.rotation.size() == 4) entry["quaternion_xyzw"] = list(tracker.rotation);
    if (tracker.rotation.size() != 3) continue;
    // Pitch, yaw and roll stay so, to follow the axes if those are edited.
    TrackerColumns usual;
    if (!tracker.attitude.empty()) take_attitude(tracker.attitude, axes, usual);
    entry[tracker.attitude.empty() ? "euler_xyz" : "pitch_yaw_roll"] =
        list(tracker.attitude.empty() ? tracker.rotation : tracker.attitude);
    if (tracker.euler_order != usual.euler_order) entry["euler_order"] = tracker.euler_order;
    entry["angle_unit"] = tracker.angle_unit;
  }
  return mapping.dump();
}

}  // namespace softsim
