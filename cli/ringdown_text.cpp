#include "ringdown_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "softsim/scene/model.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

/// Adding 0 keeps an undamped spring from showing a negative zero.
std::string fixed(double value, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return fmt::format("{:.{}f}", std::round(value * scale) / scale + 0.0, decimals);
}

/// "4.302 ± 0.004", with more decimals where the interval is narrower than the usual ones show.
std::string with_interval(const Json& mode, const char* key, int decimals) {
  const auto value = mode[key].get<double>();
  if (!mode.contains("intervals")) return fixed(value, decimals);
  const Json& ends = mode["intervals"][key];
  const double half = std::max(value - ends[0].get<double>(), ends[1].get<double>() - value);
  while (decimals < 6 && half < std::pow(10.0, -decimals)) ++decimals;
  const double scale = std::pow(10.0, decimals);
  return fixed(value, decimals) + " ± " + fixed(std::ceil(half * scale) / scale, decimals);
}

Row mode_row(std::string label, const Json& mode) {
  return {std::move(label), with_interval(mode, "natural_hz", 3), with_interval(mode, "damped_hz", 3),
          with_interval(mode, "zeta", 4)};
}

void add_modes(const Json& result, const std::string& prefix, std::vector<Row>& rows) {
  for (const char* source : {"requested", "predicted", "measured"}) {
    if (result.contains(source) && !result[source].is_null()) rows.push_back(mode_row(prefix + source, result[source]));
  }
}

void print_modes(const Json& report, std::string corner) {
  std::vector<Row> rows{{std::move(corner), "natural Hz", "damped Hz", "ζ"}};
  add_modes(report, "", rows);
  const Json& checks = report["cross_checks"];
  if (const Json& hz = checks["zero_crossing_hz"]; !hz.is_null()) {
    rows.push_back({"zero crossings", "", fixed(hz.get<double>(), 3)});
  }
  if (const Json& zeta = checks["log_decrement_zeta"]; !zeta.is_null()) {
    rows.push_back({"log decrement", "", "", fixed(zeta.get<double>(), 4)});
  }
  for (const Json& branch : report["branches"]) add_modes(branch, text_of(branch["side"]) + ", ", rows);
  const Json modes = report.value("modes", Json::array());
  for (std::size_t index = report["status"] == "ok" ? 1 : 0; index < modes.size(); ++index) {
    rows.push_back(mode_row("a mode of amplitude " + figure(modes[index]["amplitude"], 3), modes[index]));
  }
  if (rows.size() == 1) return;
  print_line();
  print_table("llll", rows);
}

void print_consequences(const Json& report) {
  const Json& measured = report["measured"];
  const auto row = [&](const char* label, const char* key, double scale) -> Row {
    const auto scaled = [&](const Json& value) { return value.is_null() ? "∞" : figure(scale * value.get<double>()); };
    const Json& ends = measured["intervals"][key];
    return {label, scaled(measured[key]), scaled(ends[0]) + " to " + scaled(ends[1])};
  };
  std::vector<Row> rows{{"by the fit", "", "95% interval"},
                        row("Q", "quality_factor", 1),
                        row("half-life, s", "half_life_s", 1),
                        row("overshoot, %", "overshoot", 100),
                        row("settles to 2%, s", "settling_time_s", 1)};
  if (report.contains("observed_settling_s")) {
    const Json& seen = report["observed_settling_s"];
    rows.push_back({"  and as seen, s", seen.is_null() ? "never" : figure(seen, 3)});
  }
  print_line();
  print_table("lrl", rows);
}

void print_amplitudes(const Json& amplitudes) {
  if (amplitudes.empty()) return;
  std::vector<Row> rows{{"amplitude", "natural Hz", "damped Hz", "ζ"}};
  for (const Json& each : amplitudes) {
    const std::string label =
        each.contains("amplitude_q8")
            ? fmt::format("{} Q8 ({} mm)", each["amplitude_q8"].dump(), millimetres(each["amplitude_m"]))
            : fmt::format("{} at {} s", figure(each["amplitude"]), figure(each["from_s"]));
    rows.push_back(each["status"] == "ok" ? mode_row(label, each["measured"]) : Row{label, text_of(each["status"])});
  }
  print_line();
  print_table("llll", rows);
}

std::string_view matched_advice(const Json& status) {
  if (status == "overdamped") return "It creeps back without swinging. Lower ζ to make it ring.";
  if (status == "above half the tick rate")
    return "It is solved exactly, but the ticks are too few to show it. Raise --rate.";
  return "Too little of a swing shows in 4096 ticks. Lower ζ or --rate.";
}

std::string_view plant_advice(const Json& status) {
  if (status == "no spring") return "Raise K above 0.";
  if (status == "unstable") return "Lower K or C until K + 2C is below 4096.";
  if (status == "overdamped") return "It creeps back without swinging. Lower C to make it ring.";
  if (status == "alternates every tick") return "It is too stiff for the tick rate. Lower K.";
  if (status == "hit the clamp") return "Lower --amplitude or --kick, or widen --clamp.";
  if (status == "poor fit") {
    return "Rounding shapes this motion more than the spring does, as in a limit cycle: see deadzone. A wider --clamp "
           "allows a swing that outweighs it.";
  }
  return "Raise --amplitude and --clamp.";
}

std::string_view signal_advice(const Json& report) {
  const Json& status = report["status"];
  if (!report["branches"].empty())
    return "Its two sides differ, and one has too few samples. Record a larger or longer swing on that side.";
  if (status == "unstable") return "The motion grows.";
  if (status == "overdamped") return "It creeps back, with no swing that stands out from the noise.";
  if (status == "hit the clamp") return "Too little is left after the clipping. Record a smaller swing.";
  if (status == "poor fit") return "This is not one free decay. Pick one out with --from and --to.";
  return "No decay stands out from the noise. Record a larger swing, or check --column.";
}

/// `how` says what was measured.
void print_verdict(const Json& report, const std::string& how, std::string_view advice) {
  if (report["status"] == "ok") print_consequences(report);
  print_amplitudes(report["amplitudes"]);
  print_line();
  if (report["status"] != "ok") {
    print_line(fmt::format("{}: {}. {}", paint(Tone::bad, "Not measured"), text_of(report["status"]), advice));
    return;
  }
  print_line(fmt::format("{} {}. The fit leaves {:.1f}% of the motion. Each ± is a 95% interval.",
                         paint(Tone::good, "Measured"), how, 100 * report["residual"].get<double>()));
  if (report["branches"].empty()) return;
  print_line(
      report.contains("plant") && is_matched(report["plant"])
          ? "The sides differ. Each is fitted on a twin that has it on both, and the first rows join half a period of "
            "each."
          : "The sides differ. The swings on each are fitted alone, and the first rows join half a period of each.");
  print_line("Q and the rest are of a one-sided spring with that whole period. Any one swing can be far from them.");
  const Json& checks = report["cross_checks"];
  if (checks["zero_crossing_hz"].is_null()) return;
  print_line(fmt::format("By the zero crossings, a swing takes {} s above and {} s below.",
                         figure(checks["half_period_above_s"], 3), figure(checks["half_period_below_s"], 3)));
}

}  // namespace

void print_ringdown(const Json& report) {
  print_line(plant_phrase(report["plant"]));
  print_modes(report, "axis " + text_of(report["axis"]));
  std::vector<std::string> trials;
  for (const Json& trial : report["trials"]) {
    trials.push_back(trial["protocol"] == "kick" ? "a kick of " + trial["start_velocity_q8"].dump() + " Q8 a tick"
                                                 : "a release from " + trial["start_offset_q8"].dump() + " Q8");
  }
  for (const Json& trial : report["matched_trials"]) {
    trials.push_back(trial["protocol"] == "kick" ? "a kick of " + figure(trial["start_velocity_m_s"], 3) + " m/s"
                                                 : "a release from " + millimetres(trial["offset_m"][0]) + " mm");
  }
  const bool is_of_matched = is_matched(report["plant"]);
  if (report["status"] == "ok") {
    const double mm = 1000 * (is_of_matched ? 1 : to_m(1.0, report["plant"]["unit_m"].get<double>()));
    const auto rate_hz = report["plant"]["rate_hz"].get<double>();
    const double ticks_in_ten_periods = 10 * rate_hz / report["measured"]["damped_hz"].get<double>();
    std::vector<double> offset_mm;
    for (const Json& offset :
         is_of_matched ? report["matched_trials"][0]["offset_m"] : report["trials"][0]["offset_q8"]) {
      if (static_cast<double>(offset_mm.size()) > ticks_in_ten_periods) break;
      offset_mm.push_back(mm * offset.get<double>());
    }
    print_line();
    print_curve(offset_mm, "mm", "0", fmt::format("{:.2f} s", static_cast<double>(offset_mm.size() - 1) / rate_hz));
  }
  print_verdict(report, fmt::format("after {}", fmt::join(trials, ", ")),
                (is_of_matched ? matched_advice : plant_advice)(report["status"]));
  if (is_of_matched) {
    print_line("Gravity, the clamp and sleep were off, so that this is the spring alone.");
  } else if (report["status"] == "ok" && report["amplitudes"].empty()) {
    print_line("Rounding takes more from a smaller swing. --amplitudes shows how much.");
  }
}

void print_signal_ringdown(const Json& report, const Signal& signal) {
  print_line(signal_phrase(report["signal"]));
  print_assumptions(report["signal"]);
  print_modes(report, "");
  const auto from_s = report["from_s"].get<double>();
  const auto to_s = report["to_s"].get<double>();
  print_line();
  if (report["status"] == "ok") {
    print_signal(signal, from_s, std::min(to_s, from_s + 10 / report["measured"]["damped_hz"].get<double>()));
  } else {
    print_signal(signal, signal.time_s.front(), signal.time_s.back());
  }
  print_verdict(report, fmt::format("from {:g} to {:g} s, about a level of {}", from_s, to_s, figure(report["offset"])),
                signal_advice(report));
}

}  // namespace softsim::cli
