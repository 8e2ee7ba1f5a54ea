#include "deadzone_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "softsim/core/choice.hpp"
#include "softsim/solver/q8.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

/// "±5", or "12 above, 1 below".
std::string zone_phrase(const Json& zone, const std::string& force) {
  const auto side = [&](const char* name) {
    const Json& width = zone[force + "_" + name + "_q8"];
    return width.is_null() ? "any" : fmt::format("±{}", width.get<q8::Q8>());
  };
  return side("above") == side("below") ? side("above")
                                        : fmt::format("{} above, {} below", side("above"), side("below"));
}

void print_endings(const std::string& names, const Json& axis) {
  constexpr std::size_t most_rows = 10;
  if (const Json& cycles = axis["cycles"]; !cycles.empty()) {
    std::vector<Row> rows{{"period, ticks", "from Q8", "to Q8", "± mm", "start at offset, velocity", ""}};
    for (std::size_t index = 0; index < std::min(cycles.size(), most_rows); ++index) {
      const Json& cycle = cycles[index];
      rows.push_back({cycle["period_ticks"].dump(), cycle["min_q8"].dump(), cycle["max_q8"].dump(),
                      fmt::format("{:.2f}", 1000 * cycle["amplitude_m"].get<double>()),
                      cycle["start_offset_q8"].dump() + ", " + cycle["start_velocity_q8"].dump(),
                      cycle["hits_clamp"].get<bool>() ? "hits the clamp" : ""});
    }
    print_line(fmt::format("\nLimit cycles on {}, widest first", names));
    print_table("rrrrrl", rows);
    if (cycles.size() > most_rows)
      print_line(fmt::format("  and {} more, which --json lists", cycles.size() - most_rows));
  }
  if (const Json& stuck = axis["stuck_offsets_q8"]; !stuck.empty()) {
    print_line(fmt::format("\nOn {} it can stick at {}{} offsets, from {} to {} Q8.", names,
                           axis["complete"].get<bool>() ? "" : "no fewer than ", stuck.size(), stuck.front().dump(),
                           stuck.back().dump()));
  }
  if (!axis["complete"].get<bool>() && axis["verdict"] != "unproved") {
    print_line(
        fmt::format("\nThe search on {} was cut short, and there may be wider endings. Raise --max-states.", names));
  }
}

void print_fates(const std::string& names, const Json& axis, double rate_hz) {
  print_line();
  if (const Json& time = axis["time_to_rest"]; time.is_null()) {
    print_line(fmt::format("On {} rest was not timed: --no-timing is given, or --max-states is too few.", names));
  } else {
    const auto states = time["states"].get<double>();
    const auto restless = time["restless_states"].get<double>();
    const auto ticks = time["worst_ticks"].get<std::size_t>();
    print_line(fmt::format("On {}, {} rest within {} ({:.2f} s). The slowest starts at offset {}, velocity {}.", names,
                           restless == 0
                               ? fmt::format("all {:.0f} states", states)
                               : fmt::format("{:.0f} of {:.0f} states never rest, and the others", restless, states),
                           counted(ticks, "tick"), static_cast<double>(ticks) / rate_hz, time["start_offset_q8"].dump(),
                           time["start_velocity_q8"].dump()));
  }
  if (const Json& kicks = axis["kicks"]; !kicks.is_null() && !kicks["restless"].empty()) {
    print_line(fmt::format("Of the kicks 1 to {}, {} never rest. The least is {} Q8 a tick.", kicks["count"].dump(),
                           kicks["restless"].size(), kicks["restless"][0]["kick_q8"].dump()));
  }
}

void print_coupled(const Json& search) {
  if (search["starts"] == 0) return;
  print_line(fmt::format("\nOf {} random starts on several axes (seed {}), {} in a cycle that the clamp couples.",
                         search["starts"].dump(), search["seed"].dump(),
                         search["cycling_starts"] == 0 ? "none ended" : search["cycling_starts"].dump() + " ended"));
  if (search["unsettled_starts"] != 0) {
    print_line(fmt::format("{} took too long to follow to an end.", search["unsettled_starts"].dump()));
  }
  if (search["cycles"].empty()) return;
  std::vector<Row> rows{{"period, ticks", "from Q8", "to Q8", "start at offset", "velocity"}};
  for (const Json& cycle : search["cycles"]) {
    rows.push_back({cycle["period_ticks"].dump(), cycle["min_q8"].dump(), cycle["max_q8"].dump(),
                    cycle["start_offset_q8"].dump(), cycle["start_velocity_q8"].dump()});
  }
  print_table("rrrrr", rows);
}

void print_rest_verdict(const Json& report) {
  if (report["verdict"] == "rests") {
    print_line(paint(Tone::good, "Rests from every state") +
               " of each axis, and so in any motion that ends off the clamp.");
    print_line(report["coupled"]["starts"] == 0
                   ? "Motion that keeps hitting the clamp on several axes at once was not searched."
                   : "Motion that keeps hitting the clamp on several axes at once was searched, which is no proof.");
  } else if (report["verdict"] == "unproved") {
    print_line(paint(Tone::caution, "Unproved.") +
               " No cycle was found, but there are too many states. Raise --max-states, or narrow --clamp.");
  } else {
    print_line(fmt::format("{} {}", paint(Tone::bad, "Does not always come to rest."),
                           report["plant"]["snap"].get<bool>()
                               ? "softsim tune finds the nearest K and C that do, and --atlas draws them."
                               : "Try it with the snap on."));
  }
}

void print_sleep(const Json& report) {
  const Json& sleep = report["sleep"];
  print_line(plant_phrase(report["plant"]));
  print_line("\nThe matched solver ignores no offset and no speed, so it has no dead zone.");
  if (sleep["trials"] != 0) {
    print_line(fmt::format("Of {} starts from {} mm out, with a still anchor, {} fell asleep.", sleep["trials"].dump(),
                           millimetres(sleep["start_m"]), sleep["slept"].dump()));
  }
  print_line();
  if (report["verdict"] == "rests") {
    print_line(fmt::format("{} within {} s in these trials. Its energy only falls, so it has no limit cycle.",
                           paint(Tone::good, "Rests"), figure(report["worst_time_to_rest_s"], 3)));
  } else if (report["verdict"] == "cycles") {
    print_line(paint(Tone::bad, "Swings for ever,") + " since a branch has no damping. Raise its ζ above 0.");
  } else if (report["verdict"] == "decays") {
    print_line(paint(Tone::caution, "Decays,") +
               " but is never put to sleep. That takes the snap, and a rest_m above 0.");
  } else {
    print_line(paint(Tone::caution, "Unproved.") +
               " A trial was still moving when the steps ran out. Raise --max-states, ζ or rest_m.");
  }
}

struct Mark {
  std::string_view name;
  std::string_view letter;
  Tone tone;
};

constexpr std::array marks{Mark{"rests", ".", Tone::good}, Mark{"cycles", "o", Tone::bad},
                           Mark{"sticks", "s", Tone::bad}, Mark{"unproved", "?", Tone::caution},
                           Mark{"unstable", "#", Tone::caution}};

}  // namespace

void print_deadzone(const Json& report) {
  if (is_matched(report["plant"])) {
    print_sleep(report);
    return;
  }
  std::vector<std::pair<std::string, const Json*>> distinct;
  for (const auto& [name, axis] : report["axes"].items()) {
    const auto same =
        std::ranges::find_if(distinct, [&, wanted = &axis](const auto& each) { return *each.second == *wanted; });
    if (same == distinct.end()) {
      distinct.emplace_back(name, &axis);
    } else {
      same->first += ", " + name;
    }
  }
  std::vector<Row> rows{{"axis", "spring ignores, Q8", "damper ignores, Q8/tick", "with a still anchor"}};
  for (const auto& [names, axis] : distinct) {
    rows.push_back({names, zone_phrase((*axis)["dead_zone"], "spring"), zone_phrase((*axis)["dead_zone"], "damper"),
                    ending_phrase(*axis)});
  }
  print_line(plant_phrase(report["plant"]));
  print_line();
  print_table("llll", rows);
  for (const auto& [names, axis] : distinct) {
    print_endings(names, *axis);
    print_fates(names, *axis, report["plant"]["rate_hz"].get<double>());
  }
  print_coupled(report["coupled"]);
  print_line();
  print_rest_verdict(report);
}

void print_atlas(const Json& report) {
  const Json& k = report["k"];
  const Json& c = report["c"];
  print_line(fmt::format("How one axis ends: clamp {}, snap {}{}\n",
                         counted(report["clamp_units"].get<std::size_t>(), "unit"),
                         report["snap"].get<bool>() ? "on" : "off", rounds_away(report) ? ", rounding away" : ""));
  for (std::size_t row = c.size(); row-- > 0;) {
    std::string line = fmt::format("{} {:>4} |", row + 1 == c.size() ? "C" : " ", c[row].dump());
    for (const Json& column : report["verdicts"]) {
      const Mark& mark = choose(marks, column[row].get<std::string>(), "verdict");
      line += paint(mark.tone, mark.letter);
    }
    print_line(line);
  }
  std::string ticks;
  std::string labels;
  for (std::size_t column = 0; column < k.size(); column += 8) {
    ticks += fmt::format("{:-<8}", "+").substr(0, k.size() - column);
    labels += fmt::format("{:<8}", k[column].dump());
  }
  print_line(fmt::format("{:8}{}\n{:>6}  {}\n", "", ticks, "K", trim(labels)));
  std::vector<Row> rows{{"", "verdict", "pairs", "share"}};
  for (const Mark& mark : marks) {
    const auto count = report["counts"][std::string(mark.name)].get<double>();
    rows.push_back({paint(mark.tone, mark.letter), std::string(mark.name), fmt::format("{:.0f}", count),
                    fmt::format("{:.1f}%", 100 * count / static_cast<double>(k.size() * c.size()))});
  }
  print_table("llrr", rows);
  print_line(fmt::format(
      "\nEach mark is a proof for that pair alone: its neighbours can differ. Of all pairs in these ranges, "
      "{:.1f}% are unstable.",
      100 * report["unstable_share"].get<double>()));
  const auto step_of = [](const Json& values) {
    return values.size() > 1 ? values[1].get<int>() - values[0].get<int>() : 1;
  };
  if (step_of(k) * step_of(c) > 1) {
    print_line(
        fmt::format("K is in steps of {}, and C of {}. softsim sweep atlas proves every pair, and can be resumed.",
                    step_of(k), step_of(c)));
  }
}

void print_signal_deadzone(const Json& report, const Signal& signal) {
  print_line(signal_phrase(report["signal"]));
  print_assumptions(report["signal"]);
  print_line();
  const auto from_s = report["from_s"].get<double>();
  const auto to_s = report["to_s"].get<double>();
  const Json& period_s = report["period_s"];
  print_signal(signal, period_s.is_null() ? from_s : std::max(from_s, to_s - 10 * period_s.get<double>()), to_s);
  std::string motion = report["motion"] == "still" ? "is still" : text_of(report["motion"]);
  if (report["motion"] != "still") motion += ", ending at ±" + figure(report["amplitude"]);
  if (!period_s.is_null()) motion += fmt::format(" with a period of {} s", figure(period_s));
  if (!report["period_samples"].is_null())
    motion += fmt::format(" (exactly {} samples)", report["period_samples"].dump());
  print_line(fmt::format("From {:g} to {:g} s it {}, at {} from rest{}.", from_s, to_s, motion,
                         figure(report["offset"]),
                         report["noise_rms"] <= 1e-9 * report["amplitude"].get<double>()
                             ? ""
                             : ", under noise of RMS " + figure(report["noise_rms"], 2)));
  if (report["verdict"] == "rests") {
    print_line(paint(Tone::good, "Rests") + " to within " + figure(report["tolerance"], 2) +
               " in this recording, which says nothing of other starts.");
  } else if (report["verdict"] == "sticks") {
    print_line(paint(Tone::bad, "Sticks") + " away from rest. If that level is its rest, say so with --rest.");
  } else if (report["verdict"] == "cycles") {
    print_line(paint(Tone::bad, "Keeps oscillating,") + " with no sign of decay.");
  } else {
    print_line(paint(Tone::caution, "Unproved.") + " It is still moving. Record for longer, or give --tolerance.");
  }
}

}  // namespace softsim::cli
