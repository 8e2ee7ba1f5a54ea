#include "vr_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>

#include "phrases.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

constexpr std::size_t most_vr_rows = 12;

bool is_steered(const Json& body) { return body.contains("force_n"); }

std::string share_cell(const Json& share) { return fmt::format("{:.2f}%", 100 * share.get<double>()); }

std::string seconds_cell(const Json& time_s) {
  return time_s.is_null() ? "-" : fmt::format("{:.2f}", time_s.get<double>());
}

/// A length in mm, or a time in ms.
std::string thousandths_cell(const Json& value) { return value.is_null() ? "-" : millimetres(value); }

/// A row for each of `items` that `has_row`, up to a screenful. It prints nothing if there is none.
template <typename HasRow, typename MakeRow>
void print_rows_of(const Json& items, const HasRow& has_row, std::string_view title, Row heading,
                   const MakeRow& make_row) {
  const std::string alignment = "l" + std::string(heading.size() - 1, 'r');
  std::vector<Row> rows{std::move(heading)};
  std::size_t count = 0;
  for (const Json& item : items) {
    if (has_row(item) && ++count <= most_vr_rows) rows.push_back(make_row(item));
  }
  if (count == 0) return;
  print_line();
  print_line(title);
  print_table(alignment, rows);
  if (count > most_vr_rows) print_line("  and more, which --json lists");
}

void print_lag(const Json& bodies, std::string_view title) {
  print_rows_of(
      bodies, is_steered, title,
      {"body", "budget N", "median mm", "95%", "99%", "peak", "at s", "95% ms", "99%", "peak", "at force", "at torque"},
      [](const Json& body) {
        Row row{text_of(body["name"]), fmt::format("{:.4g}", body["force_n"].get<double>())};
        for (const char* key : {"lag_p50_m", "lag_p95_m", "lag_p99_m", "peak_lag_m"})
          row.push_back(millimetres(body[key]));
        row.push_back(body["peak_lag_m"] < 5e-5 ? "-" : seconds_cell(body["peak_lag_time_s"]));
        for (const char* key : {"delay_p95_s", "delay_p99_s", "peak_delay_s"}) row.push_back(millimetres(body[key]));
        row.insert(row.end(), {share_cell(body["force_budget_share"]), share_cell(body["torque_budget_share"])});
        return row;
      });
}

void print_mishaps(const Json& bodies) {
  print_rows_of(
      bodies,
      [](const Json& body) {
        return is_steered(body) || body["contacts"] > 0 || body["grabs"] > 0 || body["penetration_m"] > 0;
      },
      "Ghosts, grips and contacts",
      {"body", "ghost s", "snaps", "grabs", "breaks", "contacts", "touches", "peak net push N", "penetration mm"},
      [](const Json& body) -> Row {
        return {text_of(body["name"]),
                seconds_cell(body.value("ghost_s", Json())),
                body["snaps"].dump(),
                body["grabs"].dump(),
                body["grip_breaks"].dump(),
                body["contacts"].dump(),
                body["touches"].dump(),
                fmt::format("{:.1f}", body["peak_contact_force_n"].get<double>()),
                millimetres(body["penetration_m"])};
      });
}

void print_steps(const Json& bodies) {
  print_rows_of(
      bodies, is_steered, "Each alone, after a step of its target",
      {"body", "kg", "steering", "step mm", "rise ms", "settles ms", "overshoot", "peak m/s"},
      [](const Json& body) -> Row {
        const Json& step = body["step"];
        return {text_of(body["name"]),         figure(body["mass_kg"], 3),       text_of(body["steering"]),
                millimetres(step["step_m"]),   thousandths_cell(step["rise_s"]), thousandths_cell(step["settling_s"]),
                share_cell(step["overshoot"]), figure(step["peak_speed_m_s"], 3)};
      });
}

/// What only some runs have to say of a body.
void print_remarks(const Json& body, double display_hz) {
  const std::string name = text_of(body["name"]);
  if (body.value("peak_offset_m", 0.0) > 1e-4)
    print_line(fmt::format("{} gives way by up to {} mm.", name, millimetres(body["peak_offset_m"])));
  if (!is_steered(body)) return;
  if (body["torque_budget_share"] > 0 && body["peak_twist_rad"] > 0.1) {
    print_line(fmt::format("{} is turned from its target by up to {:.0f} degrees.", name,
                           body["peak_twist_rad"].get<double>() * 180 / std::numbers::pi));
  }
  if (body["ends_held_back"] == true) {
    print_line(paint(Tone::caution, name + " is still held back when the run ends."));
  } else if (!body["recovery_s"].is_null() && body["release_speed_m_s"] > 1e-3) {
    print_line(fmt::format("{} is back within {} ms of coming free, at up to {} m/s.", name,
                           millimetres(body["recovery_s"]), figure(body["release_speed_m_s"], 3)));
  }
  if (body["role"] == "hand" && body["shown_in_world_m"].get<double>() > body["peak_lag_m"].get<double>() + 1e-3) {
    const std::string in_world = millimetres(body["shown_in_world_m"]);
    const std::string carried = millimetres(body["shown_in_play_space_m"]);
    print_line(fmt::format("On a {:g} Hz display {} is up to {} mm off{}.", display_hz, name, in_world,
                           carried == in_world ? "" : ", or " + carried + " mm if it is drawn in the play space"));
  }
}

}  // namespace

void print_vr_body(const Json& found) {
  const Json& bodies = found["bodies"];
  print_lag(bodies, "Lag behind the target, and the ticks spent at a budget");
  const bool is_alone = found["obstacles"] == 0 && std::ranges::all_of(bodies, is_steered);
  // An avatar with nothing to meet is there for its chains.
  const bool is_brief = is_alone && found["has_avatar"] == true;
  if (!is_brief) print_mishaps(bodies);
  if (is_alone && !is_brief)
    print_line("  There is nothing to hold, so no grip can break. The preset vr-sabres has props.");
  print_rows_of(
      found["incidents"], [](const Json& event) { return event["kind"] != "grab" && event["kind"] != "release"; },
      "Snaps, missed grabs and broken grips", {"event", "at s", "body", "prop"},
      [](const Json& event) -> Row {
        return {text_of(event["kind"]), seconds_cell(event["time_s"]), text_of(event["part"]),
                event["other"].is_null() ? "-" : text_of(event["other"])};
      });
  if (std::ranges::any_of(bodies, [](const Json& body) { return body["grip_breaks"] > 0; }))
    print_line("  The scene's \"grip\" sets how far and how long a grip may stretch: break_m, strain_m and strain_s.");
  if (!is_brief) print_steps(bodies);
  print_line();
  for (const Json& body : bodies) print_remarks(body, found["display_hz"].get<double>());
  print_vr_ledger_verdict(found["ledger"]);
}

void print_vr_advice(const Json& found) {
  const auto is_short = [](const Json& body) { return body["role"] == "hand" && body["peak_lag_m"] > 0.01; };
  if (std::ranges::none_of(found["bodies"], is_short)) return;
  print_line(
      "For the least budget that keeps the hands within 10 mm: softsim tune SCENE --trace FILE --max-lag 0.01 "
      "--percentile 99");
}

void print_vr_ledger(const Json& ledger) {
  std::vector<Row> rows{{"", "x N s", "y N s", "z N s", "energy J"}};
  const auto add = [&](std::string name, const Json& impulse, const Json& work) {
    const auto cell = [](const Json& value) { return fmt::format("{:.5g}", value.get<double>() + 0.0); };
    rows.push_back({std::move(name), cell(impulse[0]), cell(impulse[1]), cell(impulse[2]), cell(work)});
  };
  for (const auto& [term, impulse] : ledger["momentum_n_s"].items()) add(term, impulse, ledger["energy_j"][term]);
  add("= change", ledger["momentum_change_n_s"], ledger["energy_change_j"]);
  add("residual", ledger["momentum_residual_n_s"], ledger["energy_residual_j"]);
  print_line("\nMomentum and kinetic energy of the VR body and its props");
  print_table("lrrrr", rows);
  print_line(fmt::format("  The actuators supply {:.5g} J in all, and take back the rest as they brake.",
                         ledger["supplied_j"].get<double>()));
}

void print_vr_ledger_verdict(const Json& ledger) {
  print_line(ledger["closes"] == true
                 ? fmt::format("The VR body's ledger {} on every tick, to {:.0e} of its motion.",
                               paint(Tone::good, "closes"), ledger["worst_share"].get<double>())
                 : fmt::format("{} The VR body's ledger first fails at tick {}.", paint(Tone::bad, "Does not close."),
                               ledger["first_imbalance_tick"].dump()));
}

void print_vr_tune(const Json& report, const std::string& output) {
  print_line(fmt::format("{}, at {:g} Hz", subject_phrase(report), report["rate_hz"].get<double>()));
  print_assumptions(report["source"]);
  print_lag(report["before"], "Lag as the scene has it");
  print_lag(report["after"], report["passed"] == true ? "At the least budget" : "At the greatest budget");
  const std::string goal =
      fmt::format("the lag within {} mm on {}{}", millimetres(report["max_lag_m"]),
                  report["percentile"] == 100 ? "every tick"
                                              : fmt::format("{:g}% of the ticks", report["percentile"].get<double>()),
                  report["leaves_out_contacts"] == true ? ", but for those of a contact" : "");
  print_line();
  if (report["passed"] == false) {
    print_line(
        fmt::format("{} keeps {}. An obstacle, a spring or the torque budget holds it back. Try --percentile 99.",
                    paint(Tone::bad, "No force budget"), goal));
    return;
  }
  const Json& fails = report["failing_force_n"];
  print_line(fmt::format("{} keeps {}{}.", paint(Tone::good, fmt::format("{:g} N", report["force_n"].get<double>())),
                         goal, fails.is_null() ? "" : fmt::format(", and {:g} N does not", fails.get<double>())));
  print_line(fmt::format(R"(In the scene's "vr_body": "{}": {{"force_n": {:g}}})",
                         report["after"].size() == 2 ? "hands" : text_of(report["after"][0]["name"]),
                         report["force_n"].get<double>()));
  if (!output.empty()) print_line("Wrote " + printable(output));
}

}  // namespace softsim::cli
