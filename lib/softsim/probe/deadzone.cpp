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
  if (options.times_rest) result.time_to_rest = time_to_rest(axis, options.max_states, progress);
  if (options.kicks > 0) result.kicks = follow_kicks(axis, options.kicks, options.max_states / 8, progress);
  return result;
}

Json to_json(const Cycle& cycle, double unit_m) {
  return {{"period_ticks", cycle.period_ticks},
          {"min_q8", cycle.min_q8},
          {"max_q8", cycle.max_q8},
          {"amplitude_q8", static_cast<double>(cycle.max_q8 - cycle.min_q8) / 2},
          {"amplitude_m", to_m(cycle.max_q8 - cycle.min_q8, unit_m) / 2},
          {"start_offset_q8", cycle.start.offset},
          {"start_velocity_q8", cycle.start.velocity},
          {"hits_clamp", cycle.hits_clamp}};
}

Json to_json(const std::optional<RestTime>& time) {
  if (!time) return nullptr;
  return {{"states", time->states},
          {"restless_states", time->restless_states},
          {"worst_ticks", time->worst_ticks},
          {"start_offset_q8", time->start.offset},
          {"start_velocity_q8", time->start.velocity}};
}

Json to_json(const std::optional<KickEndings>& kicks) {
  if (!kicks) return nullptr;
  Json restless = Json::array();
  for (const auto& [kick, cycle] : kicks->restless) {
    restless.push_back(
        {{"kick_q8", kick}, {"period_ticks", cycle.period_ticks}, {"min_q8", cycle.min_q8}, {"max_q8", cycle.max_q8}});
  }
  return {{"count", kicks->count}, {"restless", std::move(restless)}};
}

Json to_json(const CoupledSearch& search) {
  Json cycles = Json::array();
  for (const CoupledCycle& cycle : search.cycles) {
    cycles.push_back({{"period_ticks", cycle.period_ticks},
                      {"min_q8", cycle.min_q8},
                      {"max_q8", cycle.max_q8},
                      {"start_offset_q8", cycle.start.position},
                      {"start_velocity_q8", cycle.start.velocity}});
  }
  return {{"seed", search.seed},
          {"starts", search.starts},
          {"unsettled_starts", search.unsettled},
          {"cycling_starts", search.cycling},
          {"cycles", std::move(cycles)}};
}

Json to_json(const AxisDeadzone& result, double unit_m) {
  // The greatest magnitude that a coefficient truncates to no force. 0 ignores all.
  const auto width = [](std::int64_t coefficient) {
    return coefficient == 0 ? Json() : Json((q8::coefficient_one - 1) / coefficient);
  };
  const auto damper_width = [&](std::int64_t c) {
    return c > 0 && result.axis.rounding == q8::Rounding::away ? Json(0) : width(c);
  };
  Json cycles = Json::array();
  for (const Cycle& cycle : result.endings.cycles) cycles.push_back(to_json(cycle, unit_m));
  return {{"rests", result.verdict() == "rests"},
          {"verdict", result.verdict()},
          {"complete", result.endings.complete},
          {"dead_zone",
           {{"spring_above_q8", width(result.axis.above.k)},
            {"spring_below_q8", width(result.axis.below.k)},
            {"damper_above_q8", damper_width(result.axis.above.c)},
            {"damper_below_q8", damper_width(result.axis.below.c)}}},
          {"cycle_count", result.cycle_count},
          {"cycles", std::move(cycles)},
          {"stuck_count", result.stuck_count},
          {"stuck_offsets_q8", result.endings.stuck_offsets_q8},
          {"time_to_rest", to_json(result.time_to_rest)},
          {"kicks", to_json(result.kicks)}};
}

}  // namespace

std::string_view AxisDeadzone::verdict() const {
  if (cycle_count > 0) return "cycles";
  if (stuck_count > 0) return "sticks";
  return endings.complete ? "rests" : "unproved";
}

std::string_view Deadzone::verdict() const {
  if (sleep) return sleep->verdict;
  if (coupled.cycling > 0) return "cycles";
  for (const std::string_view worst : {"cycles", "sticks", "unproved"}) {
    if (std::ranges::find(axes, worst, &AxisDeadzone::verdict) != axes.end()) return worst;
  }
  return coupled.unsettled > 0 ? "unproved" : "rests";
}

std::optional<std::int64_t> Deadzone::worst_ticks_to_rest() const {
  if (sleep) return verdict() == "rests" ? std::optional(sleep->worst_ticks) : std::nullopt;
  std::int64_t worst = 0;
  for (const AxisDeadzone& axis : axes) {
    if (!axis.time_to_rest || verdict() != "rests") return std::nullopt;
    worst = std::max(worst, axis.time_to_rest->worst_ticks);
  }
  return worst;
}

DeadzoneOptions DeadzoneChoices::resolved(std::size_t threads) const {
  DeadzoneOptions options{.threads = threads, .times_rest = !no_timing};
  const auto take = [](const std::optional<std::int64_t>& choice, const Range& range, const char* flag,
                       std::int64_t& option) {
    option = choice.value_or(option);
    require_in(range, static_cast<double>(option), flag);
  };
  take(max_states, {1000, 0x1p36}, "--max-states", options.max_states);
  take(kicks, {0, 1e6}, "--kicks", options.kicks);
  take(search, {0, 1e9}, "--search", options.search);
  take(search_seed, {0, 0x1p52}, "--search-seed", options.search_seed);
  return options;
}

std::vector<Deadzone> deadzone(std::span<const Plant> plants, const DeadzoneOptions& options,
                               const Progress& progress) {
  std::map<Axis, std::size_t> index_of;
  std::vector<AxisDeadzone> distinct;
  for (const Plant& plant : plants) {
    for (std::size_t axis = 0; axis < 3 && !plant.matched; ++axis) {
      const Axis key = axis_of(plant.spring, axis);
      if (index_of.emplace(key, distinct.size()).second) distinct.push_back({key, {}});
    }
  }
  std::vector<Deadzone> results(plants.size());
  const std::size_t tasks = distinct.size() + plants.size();
  const std::thread::id caller = std::this_thread::get_id();
  parallel_for(tasks, options.threads, [&](std::size_t task) {
    const Progress heard = [&](std::string_view stage, double share) {
      if (std::this_thread::get_id() != caller) return;
      progress(stage, (static_cast<double>(task) + share) / static_cast<double>(tasks));
    };
    if (task < distinct.size()) {
      distinct[task] = search(distinct[task].axis, options, heard);
    } else if (const std::size_t plant = task - distinct.size(); plants[plant].matched) {
      results[plant].sleep = try_sleep(plants[plant], options.max_states / 16);
    } else {
      results[plant].coupled =
          search_coupled(plants[plant].spring, options.search, static_cast<std::uint64_t>(options.search_seed), heard);
    }
  });
  for (std::size_t plant = 0; plant < plants.size(); ++plant) {
    for (std::size_t axis = 0; axis < 3 && !plants[plant].matched; ++axis) {
      results[plant].axes[axis] = distinct[index_of.at(axis_of(plants[plant].spring, axis))];
    }
  }
  return results;
}

Json to_json(const Deadzone& result, const Plant& plant) {
  Json axes = Json::object();
  for (std::size_t axis = 0; axis < 3 && !result.sleep; ++axis) {
    axes[std::string(axis_names[axis])] = to_json(result.axes[axis], plant.unit_m);
  }
  const std::optional<std::int64_t> worst = result.worst_ticks_to_rest();
  return {{"rests", result.verdict() == "rests"},
          {"verdict", result.verdict()},
          {"worst_time_to_rest_s", worst ? Json(static_cast<double>(*worst) / plant.rate_hz) : Json()},
          {"axes", std::move(axes)},
          {"coupled", result.sleep ? Json() : to_json(result.coupled)},
          {"sleep", result.sleep ? to_json(*result.sleep) : Json()}};
}

Json deadzone_report(const Plant& plant, const DeadzoneOptions& options, const Progress& progress) {
  Json json{{"plant", to_json(plant)}};
  json.update(to_json(deadzone({&plant, 1}, options, progress).front(), plant));
  json["warnings"] = plant.warnings;
  return json;
}

}  // namespace softsim
