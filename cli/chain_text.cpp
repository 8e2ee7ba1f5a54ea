#include "chain_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numbers>

#include "phrases.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/clipping.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

constexpr std::size_t most_chain_rows = 40;

std::string degrees(const Json& radians) {
  return fmt::format("{:.1f}", radians.get<double>() * 180 / std::numbers::pi);
}
std::string in_percent(const Json& share) { return fmt::format("{:.1f}%", 100 * share.get<double>()); }

std::string ring_phrase(const Json& mode, const std::string& otherwise = "-") {
  if (mode.is_null()) return otherwise;
  return fmt::format("{:.2f} Hz, ζ {:.3f}", mode["natural_hz"].get<double>(), mode["zeta"].get<double>());
}

std::string measured_phrase(const Json& ring) { return ring_phrase(ring["measured"], text_of(ring["status"])); }

std::string solver_phrase(const Json& report) {
  if (report["solver"] == "matched") return "the matched solver";
  if (report["profile"] == "reference") return "the vrm solver";
  return fmt::format("the vrm solver as {}{}", text_of(report["profile"]),
                     report["profile_checked"] == true ? "" : " (from its source, never run against it)");
}

/// If they do not all fit, those with the greatest `weight`.
template <typename Weight, typename MakeRow>
void print_chain_table(std::string_view alignment, Row heading, const Json& chains, const Weight& weight,
                       const MakeRow& make_row) {
  std::vector<const Json*> shown;
  for (const Json& chain : chains) shown.push_back(&chain);
  if (shown.size() > most_chain_rows) {
    std::ranges::stable_sort(shown, std::greater(), [&](const Json* chain) { return weight(*chain); });
    shown.resize(most_chain_rows);
  }
  std::vector<Row> rows{std::move(heading)};
  for (const Json* chain : shown) rows.push_back(make_row(*chain));
  print_table(alignment, rows);
  if (chains.size() > shown.size())
    print_line(fmt::format("  and {} more, which --json lists", chains.size() - shown.size()));
}

/// The deepest of its tails, shafts and links, and which that is.
std::pair<const char*, double> deepest_clip(const Json& chain) {
  std::pair<const char*, double> deepest{"tail", 0};
  for (const char* kind : {"tail", "shaft", "link"}) {
    if (!chain[kind].is_null() && chain[kind]["depth_m"] > deepest.second + 1e-9)
      deepest = {kind, chain[kind]["depth_m"]};
  }
  return deepest;
}

void print_clips(const Json& chains) {
  Json clipping = Json::array();
  std::ranges::copy_if(chains, std::back_inserter(clipping), [](const Json& chain) { return !chain["clips"].empty(); });
  if (clipping.empty()) return;
  print_line("\nClipping by over 1 mm");
  print_chain_table(
      "lrlrrl", {"chain", "deepest mm", "where", "at s", "of ticks", "worst spells, s"}, clipping,
      [](const Json& chain) { return deepest_clip(chain).second; },
      [](const Json& chain) -> Row {
        const char* const kind = deepest_clip(chain).first;
        const Json& worst = chain[kind];
        std::vector<std::string> spells;
        for (const Json& spell : chain["clips"]) {
          if (spells.size() < 3)
            spells.push_back(fmt::format("{:.2f}-{:.2f}", spell["from_s"].get<double>(), spell["to_s"].get<double>()));
        }
        return {text_of(chain["name"]),
                millimetres(worst["depth_m"]),
                fmt::format("{} in {}", kind, text_of(worst["collider"])),
                fmt::format("{:.2f}", worst["time_s"].get<double>()),
                in_percent(chain["clip_share"]),
                fmt::format("{}", fmt::join(spells, ", "))};
      });
}

void print_lead_in(const Json& chains) {
  const auto excess_m = [](const Json& chain) {
    return chain["lead_in"].is_null() ? 0 : chain["lead_in"]["depth_m"].get<double>() - deepest_clip(chain).second;
  };
  const Json& worst = *std::ranges::max_element(chains, {}, excess_m);
  if (excess_m(worst) <= least_clip_m) return;
  print_line(
      fmt::format("Not counted: the first {} s, in which chains settle from a rigid start. {} is then {} mm deep.",
                  figure(worst["lead_in_s"], 3), text_of(worst["name"]), millimetres(worst["lead_in"]["depth_m"])));
}

Row chain_row(const Json& chain) {
  const auto depth = [&](const char* kind) -> std::string {
    if (chain["colliders"] == 0) return "-";
    return millimetres(chain[kind].is_null() ? Json(0.0) : chain[kind]["depth_m"]);
  };
  Row row{text_of(chain["name"]),
          chain["bones"].dump(),
          measured_phrase(chain["ringdown"]),
          degrees(chain["peak_swing_rad"]),
          depth("tail"),
          depth("shaft"),
          chain["colliders"] == 0 ? "-" : chain["tunnel_ticks"].dump(),
          fmt::format("{:.2f}", 1000 * chain["jitter_m"].get<double>())};
  if (chain.contains("rates"))
    row.push_back(chain["rates"]["moves"] == true ? in_percent(chain["rates"]["spread"]) : "still");
  return row;
}

void print_rate_advice(const Json& report) {
  print_line(
      report["solver"] == "vrm"
          ? "VRM takes its drag and its pull once a tick, so at a higher rate a chain rings faster and stops sooner.\n"
            "To keep this look at another frame rate: softsim tune MODEL --to-rate 144 --trace FILE -o NEW\n"
            "That suits one rate. No VRM values suit them all, so waive or raise rate_spread once you have chosen."
          : "A matched chain is the same spring at every rate, but each rate sees other jumps and noise in a "
            "recording.\nTo leave those out, try --low-pass 6");
}

}  // namespace

void print_rig(const Json& rig, const Json& source) {
  const Json& chains = rig["chains"];
  print_line(fmt::format("\n{} and {}, by {}", counted(chains.size(), "chain"),
                         counted(rig["colliders"].get<std::size_t>(), "collider"), solver_phrase(rig)));
  Row heading{"chain", "bones", "first bone rings at", "peak swing °", "tail mm", "shaft mm", "tunnels", "jitter mm"};
  if (chains[0].contains("rates")) heading.emplace_back("30-240 Hz");
  print_chain_table(
      "lrlrrrrrr", heading, chains, [](const Json& chain) { return deepest_clip(chain).second; }, chain_row);
  print_line(
      "  Tail and shaft are the deepest in a collider, a first bone's beyond the depth of its root.\n  Jitter is with "
      "the pose held still.");
  if (chains[0].contains("rates")) print_line("  The last column is how much the swing changes with the frame rate.");
  if (std::ranges::any_of(chains, [](const Json& chain) { return chain["colliders"] == 0; })) {
    print_line("  A chain with \"-\" meets no collider, so nothing shows whether it goes through the body.");
  }
  print_clips(chains);
  print_lead_in(chains);
  if (source.is_object() && source.value("from_s", 0.0) > 0) {
    print_line(fmt::format("The chains' times count from {} s of the recording.", figure(source["from_s"], 6)));
  }
  if (rig["teleports"] != 0)
    print_line("The chains were carried through " + counted(rig["teleports"].get<std::size_t>(), "teleport") + ".");
}

void print_chain_advice(const Json& report) {
  const auto misses = [&](std::string_view ending) {
    return std::ranges::any_of(report["checks"], [&](const Json& check) {
      return check["status"] == "failed" && check["metric"].get<std::string>().ends_with(ending);
    });
  };
  if (misses("penetration_m") || misses("tunnel_ticks")) {
    print_line("To watch the clipping: softsim run with the same options and -o run.h5, then softsim report run.h5");
  }
  if (misses("rate_spread")) print_rate_advice(report["rig"]);
}

void print_chain_ringdown(const Json& report) {
  print_line(fmt::format("{} at {} Hz, by {}\n", text_of(report["scene"]), figure(report["rate_hz"], 6),
                         solver_phrase(report)));
  print_chain_table(
      "llllrlr", {"chain", "requested", "predicted", "measured", "half-life ms", "its tip", "settles in s"},
      report["chains"], [](const Json& /*chain*/) { return 0; },
      [](const Json& chain) -> Row {
        const Json half_life = chain["measured"].is_null() ? Json() : chain["measured"]["half_life_s"];
        const Json& tip = chain["tip"];
        return {text_of(chain["name"]),
                ring_phrase(chain["requested"]),
                ring_phrase(chain["predicted"]),
                measured_phrase(chain),
                half_life.is_null() ? "-" : millimetres(half_life),
                tip.is_null() ? "-" : measured_phrase(tip),
                tip.is_null() ? "-" : figure(tip["settling_s"], 3)};
      });
  print_line(
      "\nNatural frequencies, of each chain's first bone and then of its tip, after a small step of its root.\n"
      "Each hangs alone in its rest pose, with no collider.");
}

void print_chain_rates(const Json& report) {
  print_line(fmt::format("{}, by {}", subject_phrase(report), solver_phrase(report)));
  print_assumptions(report["source"]);
  const Json& chains = report["chains"];
  const auto spread = [](const Json& chain) { return chain["spread"].get<double>(); };
  const Json& worst = *std::ranges::max_element(chains, {}, spread);
  print_line(
      fmt::format("\nThe tip of {}, after the first {} s", text_of(worst["name"]), figure(report["settle_s"], 3)));
  std::vector<Row> rows{{"ticks, Hz", "first bone rings at", "swing mm", "RMS °", "peak °",
                         fmt::format("from {} Hz, RMS mm", figure(report["rate_hz"], 6))}};
  for (const Json& rate : worst["rates"]) {
    rows.push_back({figure(rate["rate_hz"], 6), ring_phrase(rate["ring"]), millimetres(rate["swing_m"]),
                    degrees(rate["rms_swing_rad"]), degrees(rate["peak_swing_rad"]),
                    millimetres(rate["rms_difference_m"])});
  }
  print_table("rlrrrr", rows);
  print_line("\nSwing in mm: the RMS of each tip about its mean");
  Row heading{"chain"};
  for (const Json& rate : worst["rates"]) heading.push_back(figure(rate["rate_hz"], 6) + " Hz");
  heading.insert(heading.end(), {"change", ""});
  print_chain_table("l" + std::string(heading.size() - 2, 'r') + "l", heading, chains, spread, [](const Json& chain) {
    Row row{text_of(chain["name"])};
    for (const Json& rate : chain["rates"]) row.push_back(millimetres(rate["swing_m"]));
    row.insert(row.end(), {in_percent(chain["spread"]), chain["changes"] == true ? paint(Tone::bad, "changes") : ""});
    return row;
  });
  const std::string tolerance =
      report["tolerance"].is_null() ? millimetres(report["tolerance_m"]) + " mm" : in_percent(report["tolerance"]);
  const auto changing = static_cast<std::size_t>(
      std::ranges::count_if(chains, [](const Json& chain) { return chain["changes"] == true; }));
  if (changing == 0 && report["passed"] == false) {
    print_line("\n" + paint(Tone::bad, "Not measured.") + " Nothing swings the chains. Give a recording that does.");
    return;
  }
  if (changing == 0) {
    print_line(fmt::format("\n{} No chain's swing changes by over {}.", paint(Tone::good, "Steady."), tolerance));
    return;
  }
  print_line(fmt::format("\n{} The swing of {} changes by over {}.", paint(Tone::bad, "It depends on the rate."),
                         counted(changing, "chain"), tolerance));
  print_rate_advice(report);
}

void print_model_tune(const Json& report) {
  print_line(fmt::format("{}, by {}", subject_phrase(report), solver_phrase(report)));
  print_assumptions(report["source"]);
  print_line(fmt::format("To keep its look at {} Hz when it runs at {} Hz{}\n", figure(report["rate_hz"], 6),
                         figure(report["to_rate_hz"], 6),
                         report["to_scale"] == 1 ? "" : " and is scaled by " + figure(report["to_scale"], 6)));
  const auto error = [](const Json& outcome) {
    return fmt::format("{} mm, {}", millimetres(outcome["error_m"]), in_percent(outcome["error_share"]));
  };
  print_chain_table(
      "lrrrlll", {"chain", "swing mm", "error untuned", "tuned", "ring to keep", "untuned", "tuned"}, report["chains"],
      [](const Json& chain) { return chain["after"]["error_m"].get<double>(); },
      [&](const Json& chain) -> Row {
        return {text_of(chain["name"]),
                millimetres(chain["swing_m"]),
                error(chain["before"]),
                error(chain["after"]),
                ring_phrase(chain["ring"]),
                ring_phrase(chain["before"]["ring"]),
                ring_phrase(chain["after"]["ring"])};
      });
  print_line("  Both swing and error are an RMS over all of a chain's joints, on the motion that it was tuned on.\n");
  print_chain_table(
      "llrr", {"of", "value", "was", "becomes"}, report["changes"], [](const Json& /*change*/) { return 0; },
      [](const Json& change) -> Row {
        const std::string pointer = text_of(change["pointer"]);
        return {text_of(change["part"]), pointer.substr(pointer.rfind('/') + 1), figure(change["before"], 6),
                figure(change["after"], 6)};
      });
  const auto share = [&](const char* when) {
    double worst = 0;
    for (const Json& chain : report["chains"]) worst = std::max(worst, chain[when]["error_share"].get<double>());
    return in_percent(worst);
  };
  print_line(fmt::format(
      "  Chains that share their values are listed once, under the first.\n\n"
      "The worst error goes from {} of a chain's swing to {}, as measured by running the new values at {} Hz.\n"
      "They suit that rate alone, so check and rates will still find that the swing changes with the rate.",
      share("before"), share("after"), figure(report["to_rate_hz"], 6)));
  print_line(report["file"].is_null()
                 ? "\nNothing was written. Add -o FILE for a copy of the model with these values."
                 : fmt::format("\nWrote {}, which differs only in those values.", text_of(report["file"])));
}

}  // namespace softsim::cli
