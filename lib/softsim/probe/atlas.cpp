#include "softsim/probe/atlas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "softsim/core/parallel.hpp"

namespace softsim {
namespace {

constexpr std::int64_t default_atlas_clamp_units = 2;

struct Sweep {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::vector<std::int64_t> values;
};

Sweep sweep_from(const std::vector<std::int64_t>& range, std::int64_t cap, std::int64_t room, std::string_view flag) {
  Sweep sweep{0, cap};
  if (!range.empty()) sweep = {range[0], range[range.size() == 1 ? 0 : 1]};
  if (sweep.first < 0 || sweep.last > cap || sweep.first > sweep.last || range.size() > 3 ||
      (range.size() == 3 && range[2] < 1)) {
    throw Error(flag, fmt::format("{} is not a range to draw", fmt::join(range, ":")),
                fmt::format("Give FIRST:LAST or FIRST:LAST:STEP, rising, within 0 to {}", cap));
  }
  const std::int64_t width = sweep.last - sweep.first;
  const std::int64_t step = range.size() == 3 ? range[2] : std::max<std::int64_t>(1, (width + room - 1) / room);
  for (std::int64_t index = 0; index <= width / step; ++index) sweep.values.push_back(sweep.first + index * step);
  return sweep;
}

/// Of every pair in the ranges, whatever the steps.
double unstable_share(const Sweep& ks, const Sweep& cs) {
  double unstable = 0;
  for (std::int64_t k = ks.first; k <= ks.last; ++k) {
    for (std::int64_t c = cs.first; c <= cs.last; ++c) unstable += q8::is_stable(k, c) ? 0 : 1;
  }
  return unstable / static_cast<double>((ks.last - ks.first + 1) * (cs.last - cs.first + 1));
}

Json ending(std::string_view name, const Cycle& witness = {}) {
  Json cell{{"ending", name}, {"rests", name == "rests"}, {"warnings", Json::array()}};
  if (witness.period_ticks == 0) return cell;
  cell["period_ticks"] = witness.period_ticks;
  cell["start_offset_q8"] = witness.start.offset;
  cell["start_velocity_q8"] = witness.start.velocity;
  return cell;
}

Json worst_ending(const Axis& axis, std::int64_t most_states, const Progress& progress) {
  if (!axis.is_stable()) return ending("unstable");
  const Endings found = find_first_of_each_kind(axis, most_states, progress);
  const auto bounce = std::ranges::find(found.cycles, true, &Cycle::hits_clamp);
  if (bounce != found.cycles.end()) return ending("bounces", *bounce);
  if (found.cycles.empty() && found.stuck_offsets_q8.empty()) return ending(found.complete ? "rests" : "unproved");
  Json cell = found.cycles.empty() ? ending("sticks", {.period_ticks = 1, .start = {found.stuck_offsets_q8.back(), 0}})
                                   : ending("cycles", found.cycles.front());
  if (!found.complete) cell["warnings"].push_back("max_states cut the search short, so there may be a worse ending");
  return cell;
}

}  // namespace

Json atlas_cell(const Plant& plant, std::int64_t most_states, const Progress& progress) {
  if (plant.matched) {
    throw Error(plant.name, "the atlas is of the q8 solver, and this spring is matched", "Sweep deadzone instead");
  }
  const Axis axis = axis_of(plant.spring, 1);
  if (axis != axis_of(plant.spring, 0) || axis != axis_of(plant.spring, 2)) {
    throw Error(plant.name, "the atlas is of one K and one C, and this spring's branches differ",
                "Sweep deadzone instead");
  }
  Json cell = worst_ending(axis, most_states, progress);
  if (axis.is_stable()) std::ranges::copy(plant.warnings, std::back_inserter(cell["warnings"]));
  return cell;
}

Json atlas_report(const PlantOptions& plant, const DeadzoneChoices& choices, std::size_t threads,
                  const Progress& progress) {
  if (!plant.preset.empty() || plant.frequency_hz || plant.zeta || plant.scene || !plant.part.empty() ||
      plant.settings != SceneOptions{.snap = plant.settings.snap, .rounding = plant.settings.rounding} ||
      choices != DeadzoneChoices{choices.max_states}) {
    throw Error("--atlas", "it varies K and C over one axis, and has no other plant",
                "Give only --k, --c, --clamp, --no-snap, --rounding and --max-states");
  }
  const DeadzoneOptions options = choices.resolved(threads);
  const std::int64_t clamp_units = plant.clamp_units.value_or(default_atlas_clamp_units);
  const bool snap = plant.settings.snap.value_or(true);
  const q8::Rounding rounding =
      plant.settings.rounding.empty() ? q8::Rounding::truncate : parse_rounding(plant.settings.rounding, "--rounding");
  const q8::Q8 limit = q8::compile({.clamp_units = clamp_units}, "--clamp").limit;
  const Sweep ks = sweep_from(plant.k, q8::k_cap, 72, "--k");
  const Sweep cs = sweep_from(plant.c, q8::c_cap, 25, "--c");
  const std::vector<std::int64_t>& k = ks.values;
  const std::vector<std::int64_t>& c = cs.values;
  std::vector<std::vector<std::string_view>> verdicts(k.size(), std::vector<std::string_view>(c.size(), "unstable"));
  const auto judge = [&](std::size_t cell) {
    const Side side{k[cell / c.size()], c[cell % c.size()]};
    if (!q8::is_stable(side.k, side.c)) return;
    AxisDeadzone result{.endings = find_first_cycle({side, side, limit, snap, rounding}, options.max_states)};
    result.cycle_count = result.endings.cycles.size();
    result.stuck_count = result.endings.stuck_offsets_q8.size();
    verdicts[cell / c.size()][cell % c.size()] = result.verdict();
  };
  parallel_for(k.size() * c.size(), options.threads, judge, [&](double share) { progress("searching", share); });

  Json counts;
  for (const char* verdict : {"rests", "cycles", "sticks", "unproved", "unstable"}) {
    std::ptrdiff_t count = 0;
    for (const std::vector<std::string_view>& column : verdicts) count += std::ranges::count(column, verdict);
    counts[verdict] = count;
  }
  return {{"clamp_units", clamp_units},
          {"snap", snap},
          {"rounding", rounding_name(rounding)},
          {"k", k},
          {"c", c},
          {"verdicts", verdicts},
          {"counts", std::move(counts)},
          {"unstable_share", unstable_share(ks, cs)},
          {"warnings", Json::array()}};
}

}  // namespace softsim
