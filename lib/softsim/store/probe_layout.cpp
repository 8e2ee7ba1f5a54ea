// The groups under /probes.
#include <algorithm>
#include <functional>
#include <limits>

#include "softsim/store/layout.hpp"

namespace softsim {
namespace {

/// One member of each of `items`.
template <typename Item, typename Number>
std::vector<Number> column(const std::vector<Item>& items, Number Item::* member) {
  std::vector<Number> values(items.size());
  std::ranges::transform(items, values.begin(), [&](const Item& item) { return item.*member; });
  return values;
}

/// `pick(plant, axis)` for each of `plants` and each axis.
template <typename Pick>
auto by_point_and_axis(const std::vector<std::size_t>& plants, const Pick& pick) {
  std::vector<decltype(pick(0, 0))> values;
  for (const std::size_t plant : plants) {
    for (std::size_t axis = 0; axis < 3; ++axis) values.push_back(pick(plant, axis));
  }
  return values;
}

void emit_summaries(const Model& model, const std::vector<Summary>& summaries, const RunDimensions& d,
                    FieldEmitter& out) {
  std::vector<Summary> of_q8;
  std::vector<std::int64_t> sleep_ticks;
  for (const Summary& summary : summaries) {
    if (summary.sleep_ticks) {
      sleep_ticks.push_back(*summary.sleep_ticks);
    } else {
      of_q8.push_back(summary);
    }
  }
  std::vector<double> peak_to_peak_m;
  for (const Summary& summary : summaries) {
    peak_to_peak_m.insert(peak_to_peak_m.end(),
                          {summary.peak_to_peak_m.x, summary.peak_to_peak_m.y, summary.peak_to_peak_m.z});
  }
  out.put("/probes/summary/rms_offset_m", {d.point}, column(summaries, &Summary::rms_offset_m), "m");
  out.put("/probes/summary/peak_offset_m", {d.point}, column(summaries, &Summary::peak_offset_m), "m");
  out.put("/probes/summary/peak_to_peak_m", {d.point, d.xyz}, peak_to_peak_m, "m");
  out.put("/probes/summary/peak_length_q8", {d.q8_point}, column(of_q8, &Summary::peak_length_q8), "q8");
  out.put("/probes/summary/peak_energy_proxy", {d.q8_point}, column(of_q8, &Summary::peak_energy_proxy));
  out.put("/probes/summary/clamp_ticks", {d.point}, column(summaries, &Summary::clamp_ticks), "tick");
  out.put("/probes/summary/clamp_share", {d.point}, column(summaries, &Summary::clamp_share), "1");
  if (!sleep_ticks.empty()) out.put("/probes/summary/sleep_ticks", {d.matched_point}, sleep_ticks, "tick");
  if (model.has_cap()) out.put("/probes/summary/cap_ticks", {d.point}, column(summaries, &Summary::cap_ticks), "tick");
}

void emit_balances(const std::vector<Ledger>& ledgers, const RunDimensions& d, FieldEmitter& out) {
  std::vector<Balance> balances(ledgers.size());
  std::ranges::transform(ledgers, balances.begin(), &Ledger::balance);
  std::vector<std::int64_t> momentum;
  std::vector<std::int64_t> momentum_change;
  std::vector<double> energy;
  for (const Balance& balance : balances) {
    for (const q8::Q8Vec& term : balance.momentum_q8) std::ranges::copy(term, std::back_inserter(momentum));
    std::ranges::copy(balance.momentum_change_q8, std::back_inserter(momentum_change));
    std::ranges::copy(balance.energy_q8, std::back_inserter(energy));
  }
  out.put("/probes/conservation/momentum_q8", {d.q8_point, labelled("momentum_term", momentum_terms), d.xyz}, momentum,
          "q8/tick");
  out.put("/probes/conservation/momentum_change_q8", {d.q8_point, d.xyz}, momentum_change, "q8/tick");
  out.put("/probes/conservation/energy_q8", {d.q8_point, labelled("energy_term", energy_terms)}, energy, "q8^2/tick^2");
  out.put("/probes/conservation/energy_change_q8", {d.q8_point}, column(balances, &Balance::energy_change_q8),
          "q8^2/tick^2");
}

void emit_ringdowns(const Analysis& analysis, const RunDimensions& d, FieldEmitter& out) {
  using ModeSource = std::pair<std::string, std::function<std::optional<Mode>(const Ringdown&)>>;
  using Quantity = std::pair<std::string, double Mode::*>;
  const auto texts = [&](const auto& pick) {
    return by_point_and_axis(analysis.plant_of_point, [&](std::size_t plant, std::size_t axis) {
      return std::string(pick(analysis.ringdowns[plant][axis]));
    });
  };
  out.put_text("/probes/ringdown/status", {d.point, d.xyz},
               texts([](const Ringdown& each) { return each.readings.whole.status; }));
  out.put_text("/probes/ringdown/method", {d.point, d.xyz},
               texts([](const Ringdown& each) { return each.readings.method(); }));
  const auto predicted = [](const Ringdown& each) {
    const std::optional<Pole>& pole = each.readings.whole.predicted;
    return pole ? std::optional(mode_of(*pole)) : std::nullopt;
  };
  const auto measured = [](const Ringdown& each) {
    const std::optional<PoleEstimate>& estimate = each.readings.whole.measured;
    return estimate ? std::optional(mode_of(estimate->pole)) : std::nullopt;
  };
  for (const ModeSource& source : {ModeSource{"requested", &Ringdown::requested}, ModeSource{"predicted", predicted},
                                   ModeSource{"measured", measured}}) {
    for (const Quantity& quantity : {Quantity{"natural_hz", &Mode::natural_hz}, Quantity{"damped_hz", &Mode::damped_hz},
                                     Quantity{"zeta", &Mode::zeta}}) {
      const auto pick = [&](std::size_t plant, std::size_t axis) {
        const std::optional<Mode> mode = source.second(analysis.ringdowns[plant][axis]);
        return mode ? (*mode).*quantity.second : std::numeric_limits<double>::quiet_NaN();
      };
      out.put("/probes/ringdown/" + source.first + "_" + quantity.first, {d.point, d.xyz},
              by_point_and_axis(analysis.plant_of_point, pick), quantity.first == "zeta" ? "1" : "Hz");
    }
  }
}

void emit_deadzones(const Model& model, const Analysis& analysis, const RunDimensions& d, FieldEmitter& out) {
  std::vector<std::size_t> plants(model.q8_points.size());
  std::ranges::transform(model.q8_points, plants.begin(),
                         [&](std::size_t point) { return analysis.plant_of_point[point]; });
  const auto each = [&](const auto& pick) {
    return by_point_and_axis(
        plants, [&](std::size_t plant, std::size_t axis) { return pick(analysis.deadzones[plant].axes[axis]); });
  };
  const auto widest = [](const AxisDeadzone& axis) {
    return axis.endings.cycles.empty() ? Cycle{} : axis.endings.cycles.front();
  };
  const Dimensions dimensions{d.q8_point, d.xyz};
  out.put_text("/probes/deadzone/verdict", dimensions,
               each([](const AxisDeadzone& axis) { return std::string(axis.verdict()); }));
  out.put("/probes/deadzone/complete", dimensions,
          each([](const AxisDeadzone& axis) -> std::int64_t { return axis.endings.complete ? 1 : 0; }));
  out.put("/probes/deadzone/cycle_count", dimensions,
          each([](const AxisDeadzone& axis) { return static_cast<std::int64_t>(axis.cycle_count); }));
  out.put("/probes/deadzone/stuck_count", dimensions,
          each([](const AxisDeadzone& axis) { return static_cast<std::int64_t>(axis.stuck_count); }));
  out.put("/probes/deadzone/widest_period_ticks", dimensions,
          each([&](const AxisDeadzone& axis) { return widest(axis).period_ticks; }), "tick");
  out.put("/probes/deadzone/widest_min_q8", dimensions,
          each([&](const AxisDeadzone& axis) { return widest(axis).min_q8; }), "q8");
  out.put("/probes/deadzone/widest_max_q8", dimensions,
          each([&](const AxisDeadzone& axis) { return widest(axis).max_q8; }), "q8");
}

}  // namespace

void emit_measurements(const Model& model, const Measurements& measurements, const RunDimensions& dimensions,
                       FieldEmitter& out) {
  emit_summaries(model, measurements.summaries, dimensions, out);
  emit_balances(measurements.books.ledgers, dimensions, out);
}

void emit_analysis(const Model& model, const Analysis& analysis, const RunDimensions& dimensions, FieldEmitter& out) {
  emit_ringdowns(analysis, dimensions, out);
  emit_deadzones(model, analysis, dimensions, out);
}

}  // namespace softsim
