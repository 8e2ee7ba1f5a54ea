#include "findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bulk_text.hpp"
#include "chain_text.hpp"
#include "phrases.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"
#include "vr_text.hpp"

namespace softsim::cli {
namespace {

constexpr std::size_t screenful = 18;

/// A table with a row for each of `items`, up to a screenful.
template <typename MakeRow>
void print_section(std::string_view title, std::string_view alignment, Row heading, const Json& items,
                   const MakeRow& make_row) {
  std::vector<Row> rows{std::move(heading)};
  for (std::size_t index = 0; index < std::min(items.size(), screenful); ++index)
    rows.push_back(make_row(items.at(index)));
  print_line();
  print_line(title);
  print_table(alignment, rows);
  if (items.size() > screenful) print_line(fmt::format("  and {} more, which --json lists", items.size() - screenful));
}

std::string mode_phrase(const Json& ringdown, const char* key) {
  if (!ringdown.contains(key) || ringdown.at(key).is_null()) return "-";
  return fmt::format("{:.2f} Hz, ζ {:.3f}", ringdown.at(key).at("natural_hz").get<double>(),
                     ringdown.at(key).at("zeta").get<double>());
}

bool is_joined(const Json& plant) { return plant.at("ringdown").at("y").at("method") != "fit"; }

/// Of the first axis whose verdict is the plant's, which is the worst. If there is none, the coupled search gave it.
std::string worst_ending(const Json& deadzone) {
  const Json& axes = deadzone.at("axes");
  if (axes.empty()) {
    if (deadzone.at("rests") == true) return paint(Tone::good, "falls asleep");
    return deadzone.at("verdict") == "cycles" ? paint(Tone::bad, "swings for ever")
                                              : paint(Tone::caution, text_of(deadzone.at("verdict")));
  }
  const auto worst =
      std::ranges::find_if(axes, [&](const Json& axis) { return axis.at("verdict") == deadzone.at("verdict"); });
  if (worst != axes.end()) return ending_phrase(*worst);
  return deadzone.at("verdict") == "cycles" ? paint(Tone::bad, "cycles on several axes")
                                            : paint(Tone::caution, "unproved");
}

/// The command-line words that name a plant, whatever scene it came from.
std::string plant_flags(const Json& plant) {
  if (is_matched(plant)) return fmt::format("SCENE --solver matched --part {}", text_of(plant.at("name")));
  return fmt::format("--k {} --c {} --clamp {}{}{}", branches_phrase(plant.at("k")), branches_phrase(plant.at("c")),
                     plant.at("clamp_units").get<std::int64_t>(), plant.at("snap").get<bool>() ? "" : " --no-snap",
                     rounds_away(plant) ? " --rounding away" : "");
}

void print_advice(const Json& findings) {
  const Json& plants = findings.at("plants");
  const auto restless =
      std::ranges::find_if(plants, [](const Json& each) { return !each.at("deadzone").at("rests").get<bool>(); });
  if (restless != plants.end()) {
    print_line(fmt::format(
        "{} {}. To see why: softsim deadzone {}", text_of(restless->at("plant").at("name")),
        restless->at("deadzone").at("verdict") == "unproved" ? "is not proved to rest" : "does not always come to rest",
        plant_flags(restless->at("plant"))));
  }
  const Json& summary = findings.at("summary");
  const auto share = [](const Json& point) { return point.at("clamp_share").get<double>(); };
  const auto busiest = std::ranges::max_element(summary, {}, share);
  if (busiest != summary.end() && share(*busiest) >= 0.1) {
    print_line(
        fmt::format("{} is on its clamp for {:.0f}% of ticks. There the clamp shapes its motion, not the spring.",
                    text_of(busiest->at("name")), 100 * share(*busiest)));
  }
}

void print_events(const Json& events) {
  print_section(
      "Breaks in the recording", "rrllrl", {"from tick", "to", "tracker", "kind", "moves mm", "springs"}, events,
      [](const Json& event) -> Row {
        return {event.at("start_tick").dump(),       event.at("tick").dump(),
                text_of(event.at("tracker")),        text_of(event.at("kind")),
                millimetres(event.at("distance_m")), event.at("action") == "reseat" ? "reseated" : "left to follow"};
      });
}

void print_pace(const Json& findings) {
  if (const Json adaptive = findings.value("adaptive", Json()); !adaptive.is_null()) {
    print_line(fmt::format("Adaptive sub-steps: {} to {} a tick, and {} on average", adaptive.at("min").dump(),
                           adaptive.at("max").dump(), figure(adaptive.at("mean"), 3)));
  }
  const Json frames = findings.value("frames", Json());
  if (frames.is_null()) return;
  const std::string lead =
      fmt::format("{}, the longest of {} ms", counted(frames.at("count").get<std::size_t>(), "frame"),
                  millimetres(frames.at("longest_s")));
  if (frames.at("mode") == "variable") {
    print_line(lead + ", and each is one tick of its own length");
    return;
  }
  const auto seconds = [&](const char* key) { return std::max(0.0, frames.at(key).get<double>()); };
  print_line(fmt::format("{}: {:.3f} s simulated + {:.3f} s dropped + {:.3f} s short of a tick = {:.3f} s of input",
                         lead, seconds("simulated_s"), seconds("dropped_s"), seconds("unspent_s"), seconds("input_s")));
}

std::string rate_phrase(const Json& findings) {
  const Json frames = findings.value("frames", Json());
  if (frames.is_null() || frames.at("mode") != "variable")
    return fmt::format("{} Hz", findings.at("rate_hz").get<double>());
  return fmt::format("a mean of {:.4g} Hz",
                     findings.at("ticks").get<double>() / findings.at("duration_s").get<double>());
}

/// Returns whether there was one to print.
bool print_open_matched_ledger(const Json& points) {
  const auto open = std::ranges::find_if(points, [](const Json& point) { return point.at("closes") == false; });
  if (open == points.end()) return false;
  const Json& first = open->at("first_imbalance");
  print_line(first.at("field") == "stiffness"
                 ? fmt::format("{} {} is too stiff for its ledger to follow, from tick {}. Give it more sub-steps.",
                               paint(Tone::caution, "Not checked."), text_of(open->at("name")), first.at("tick").dump())
                 : fmt::format("{} The ledger of {} first fails at tick {}, in {}.",
                               paint(Tone::bad, "Does not close."), text_of(open->at("name")), first.at("tick").dump(),
                               text_of(first.at("field"))));
  return true;
}

void print_points(const Json& findings) {
  print_section("Offset from the anchor", "llrrrr",
                {"point", "follows", "RMS mm", "peak mm", "peak to peak mm (x, y, z)", "on clamp"},
                findings.at("summary"), [](const Json& point) -> Row {
                  const Json& span = point.at("peak_to_peak_m");
                  return {text_of(point.at("name")),
                          text_of(point.at("follow")),
                          millimetres(point.at("rms_offset_m")),
                          millimetres(point.at("peak_offset_m")),
                          fmt::format("{:>6} {:>6} {:>6}", millimetres(span.at(0)), millimetres(span.at(1)),
                                      millimetres(span.at(2))),
                          fmt::format("{:.2f}%", 100 * point.at("clamp_share").get<double>())};
                });
  print_section(
      "Each distinct spring alone: ringdown on y (natural frequency), and dead zone", "lllll",
      {"spring of", "requested", "predicted", "measured", "with a still anchor"}, findings.at("plants"),
      [](const Json& plant) -> Row {
        const Json& ringdown = plant.at("ringdown").at("y");
        return {points_phrase(plant.at("points")) + (is_joined(plant) ? " *" : ""), mode_phrase(ringdown, "requested"),
                mode_phrase(ringdown, "predicted"),
                ringdown.at("status") == "ok" ? mode_phrase(ringdown, "measured") : text_of(ringdown.at("status")),
                worst_ending(plant.at("deadzone"))};
      });
  if (std::ranges::any_of(findings.at("plants"), is_joined)) {
    print_line("  * Its two sides differ. Each was measured alone, and these figures join them.");
  }
  if (std::ranges::any_of(findings.at("plants"), [](const Json& each) { return is_matched(each.at("plant")); })) {
    print_line("  A matched spring is rung down with gravity, the clamp and sleep off.");
  }
  print_line();
  print_ledger_verdict(findings.at("conservation"));
  print_advice(findings);
}

}  // namespace

void print_ledger_verdict(const Json& conservation) {
  for (const Json& point : conservation.at("points")) {
    if (point.at("closes").get<bool>()) continue;
    std::string where = "in its totals";
    if (const Json& first = point.at("first_imbalance"); !first.is_null()) {
      where = fmt::format("at tick {}: ", first.at("tick").get<std::int64_t>());
      where += first.at("field") == "range"
                   ? "the solver would have refused that tick"
                   : fmt::format("{}[{}] is {} where its terms give {}", text_of(first.at("field")),
                                 text_of(first.at("axis")), first.at("found").get<std::int64_t>(),
                                 first.at("expected").get<std::int64_t>());
    }
    print_line(fmt::format("{} The ledger of {} first fails {}.", paint(Tone::bad, "Does not close."),
                           text_of(point.at("name")), where));
    return;
  }
  const Json matched = conservation.value("matched_points", Json::array());
  if (print_open_matched_ledger(matched)) return;
  if (matched.empty()) {
    print_line(fmt::format("Momentum and energy ledgers {} on every tick.", paint(Tone::good, "close exactly")));
    return;
  }
  double worst = 0;
  for (const Json& point : matched) worst = std::max(worst, point.at("worst_share").get<double>());
  print_line(fmt::format("Momentum and energy ledgers {} on every tick: {}to {:.0e} of a matched point's motion.",
                         paint(Tone::good, "close"), conservation.at("points").empty() ? "" : "exactly for q8, and ",
                         worst));
}

void print_findings(const Json& findings) {
  const bool has_q8 = !findings.at("conservation").at("points").empty();
  const std::string_view anchors = findings.at("anchor") == "q8" ? ", anchors in Q8" : ", anchors in whole units";
  print_line(subject_phrase(findings));
  print_line(fmt::format(
      "{}, {} at {} ({:.1f} s){}",
      parts_phrase(findings.at("summary").size(), findings.contains("rig") ? findings["rig"]["chains"].size() : 0,
                   findings.contains("vr") ? findings["vr"]["bodies"].size() : 0,
                   findings.contains("particles") ? findings["particles"]["count"].get<std::size_t>() : 0,
                   findings.value("tissues", Json::array()).size()),
      counted(findings.at("ticks").get<std::size_t>(), "tick"), rate_phrase(findings),
      findings.at("duration_s").get<double>(), has_q8 ? anchors : ""));
  print_pace(findings);
  print_assumptions(findings.at("source"));

  if (const Json events = findings.value("events", Json::array()); !events.empty()) print_events(events);
  if (findings.contains("vr")) {
    print_vr_body(findings.at("vr"));
    if (!findings.contains("rig")) print_vr_advice(findings.at("vr"));
  }
  if (!findings.at("summary").empty()) print_points(findings);
  if (findings.contains("rig")) {
    print_rig(findings.at("rig"), findings.at("source"));
    print_line();
  }
  if (findings.contains("particles") || findings.contains("tissues") || findings.contains("detail")) {
    print_bulk(findings);
    print_line();
    print_bulk_verdict(findings);
  }
  print_line(fmt::format("Final state hash {}{}", text_of(findings.at("final_hash")),
                         has_q8 ? ", game checksum " + findings.at("final_checksum").dump() : ""));
}

}  // namespace softsim::cli
