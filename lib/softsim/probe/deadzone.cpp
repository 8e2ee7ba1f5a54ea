#include "softsim/probe/deadzone.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "softsim/core/parallel.hpp"

namespace softsim {
namespace {

AxisDeadzone search(const Axis& axis, const DeadzoneOptions& options, const Progress& progress) {
  AxisDeadzone result{axis, find_endings(axis, options.max_states, progress)};
  std::vector<Cycle>& cycles = result.endings.cycles;
  std::vector<q8::Q8>& stuck = result.endings.stuck_offsets_q8;
  result.cycle_count = cycles.size();
  result.stuck_count = stuck.size();
  cycles.resize(std::min(cycles.size(), options.most_listed));
  cycles.shrink_to_fit();
  if (stuck.size() > options.most_listed) {
    const auto half = static_cast<std::ptrdiff_t>(options.most_listed / 2);
    stuck.erase(stuck.begin() + half, stuck.end() - half);
    stuck.shrink_to_fit();
  }
  return result;
}

Json to_json(const AxisDeadzone& result, double unit_m) {
  const auto width = [](std::int64_t coefficient) {
    const std::optional<q8::Q8> zone = dead_zone_q8(coefficient);
    return zone ? Json(*zone) : Json();
  };
  Json cycles = Json::array();
  for (const Cycle& cycle : result.endings.cycles) {
    cycles.push_back({{"period_ticks", cycle.period_ticks},
                      {"min_q8", cycle.min_q8},
                      {"max_q8", cycle.max_q8},
                      {"amplitude_m", to_m(cycle.max_q8 - cycle.min_q8, unit_m) / 2},
                      {"start_offset_q8", cycle.start.offset},
                      {"start_velocity_q8", cycle.start.velocity},
                      {"hits_clamp", cycle.hits_clamp}});
  }
  return {{"rests", result.verdict() == "rests"},
          {"verdict", result.verdict()},
          {"complete", result.endings.complete},
          {"dead_zone",
           {{"spring_above_q8", width(result.axis.above.k)},
            {"spring_below_q8", width(result.axis.below.k)},
            {"damper_above_q8", width(result.axis.above.c)},
            {"damper_below_q8", width(result.axis.below.c)}}},
          {"cycle_count", result.cycle_count},
          {"cycles", std::move(cycles)},
          {"stuck_count", result.stuck_count},
          {"stuck_offsets_q8", result.endings.stuck_offsets_q8}};
}

}  // namespace

std::string_view AxisDeadzone::verdict() const {
  if (cycle_count > 0) return "cycles";
  if (stuck_count > 0) return "sticks";
  return endings.complete ? "rests" : "unproved";
}

std::string_view Deadzone::verdict() const {
  for (const std::string_view worst : {"cycles", "sticks", "unproved"}) {
    if (std::ranges::find(axes, worst, &AxisDeadzone::verdict) != axes.end()) return worst;
  }
  return "rests";
}

std::vector<Deadzone> deadzone(std::span<const Plant> plants, const DeadzoneOptions& options,
                               const Progress& progress) {
  require_in({1000, 0x1p36}, static_cast<double>(options.max_states), "--max-states");
  std::map<Axis, std::size_t> index_of;
  std::vector<AxisDeadzone> distinct;
  for (const Plant& plant : plants) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const Axis key = axis_of(plant.spring, axis);
      if (index_of.emplace(key, distinct.size()).second) distinct.push_back({key, {}});
    }
  }
  const std::thread::id caller = std::this_thread::get_id();
  parallel_for(distinct.size(), options.threads, [&](std::size_t index) {
    distinct[index] = search(distinct[index].axis, options, [&](std::string_view stage, double share) {
      if (std::this_thread::get_id() != caller) return;
      progress(stage, (static_cast<double>(index) + share) / static_cast<double>(distinct.size()));
    });
  });
  std::vector<Deadzone> results(plants.size());
  for (std::size_t plant = 0; plant < plants.size(); ++plant) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      results[plant].axes[axis] = distinct[index_of.at(axis_of(plants[plant].spring, axis))];
    }
  }
  return results;
}

std::optional<q8::Q8> dead_zone_q8(std::int64_t coefficient) {
  if (coefficient == 0) return std::nullopt;
  return (q8::coefficient_one - 1) / coefficient;
}

Json to_json(const Deadzone& result, double unit_m) {
  Json axes;
  for (std::size_t axis = 0; axis < 3; ++axis) axes[std::string(axis_names[axis])] = to_json(result.axes[axis], unit_m);
  return {{"rests", result.verdict() == "rests"}, {"verdict", result.verdict()}, {"axes", std::move(axes)}};
}

Json deadzone_report(const Plant& plant, const DeadzoneOptions& options, const Progress& progress) {
  Json json{{"plant", to_json(plant)}};
  json.update(to_json(deadzone({&plant, 1}, options, progress).front(), plant.unit_m));
  json["warnings"] = plant.warnings;
  return json;
}

}  // namespace softsim
