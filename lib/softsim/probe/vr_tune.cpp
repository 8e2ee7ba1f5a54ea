#include "softsim/probe/vr_tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/vr_findings.hpp"
#include "softsim/sim/player.hpp"

namespace softsim {
namespace {

// A budget has three significant figures. Rung 0 is 0.01 N, and each 900 rungs are ten times more.
constexpr int rungs_a_decade = 900;
constexpr int top_rung = 8 * rungs_a_decade;

double force_of(int rung) {
  return parse_number(fmt::format("{}e{}", 100 + rung % rungs_a_decade, rung / rungs_a_decade - 4)).value_or(0);
}

/// Calls `change` with the drive of each part that is tuned, and returns their names.
template <typename Change>
std::vector<std::string> for_each_tuned(vr::Params& params, const std::string& part, const Change& change) {
  std::vector<std::string> names;
  std::vector<std::string> all;
  const auto offer = [&](auto& chaser, bool is_usual) {
    all.push_back(chaser.part.name);
    if (part.empty() ? !is_usual : part != chaser.part.name) return;
    change(chaser.drive);
    names.push_back(chaser.part.name);
  };
  for (vr::Hand& hand : params.hands) offer(hand, true);
  if (params.has_torso) offer(params.torso, params.hands.empty());
  if (!names.empty()) return names;
  throw Error("--part",
              part.empty() ? "the scene has no hand or torso" : "there is no hand or torso " + in_quotes(part),
              suggest(part, all));
}

class BudgetSearch {
 public:
  /// `job` is a copy, whose model each trial changes.
  BudgetSearch(Job job, std::string part, double limit_m, double percentile, const Progress& progress)
      : job_(std::move(job)),
        part_(std::move(part)),
        limit_m_(limit_m),
        allowed_(static_cast<std::int64_t>(static_cast<double>(job_.ticks) * (100 - percentile) / 100 + 1e-9)),
        progress_(&progress) {}

  /// The job with that budget.
  const Job& at(double force_n) {
    const std::vector<std::string> names =
        for_each_tuned(job_.scene.vr, part_, [&](vr::Drive& drive) { drive.force_n = force_n; });
    job_.model.vr = compile(job_.scene).vr;
    tuned_ = job_.model.vr.steered;
    std::erase_if(tuned_,
                  [&](std::size_t body) { return std::ranges::count(names, job_.model.vr.parts[body].name) == 0; });
    return job_;
  }

  /// No budget gets a hand through what is in its way. So if none will do, the ticks of a contact are left out.
  std::optional<int> least_rung() {
    if (const std::optional<int> rung = climb()) return rung;
    leaves_out_contacts_ = true;
    const std::optional<int> rung = climb();
    leaves_out_contacts_ = rung.has_value();
    return rung;
  }

  /// When that rung, which fails, does so.
  double time_of_failure_s(int rung) {
    keeps_up(rung);
    --trials_;
    return job_.time_s(last_tick_);
  }

  [[nodiscard]] int trials() const { return trials_; }
  [[nodiscard]] bool leaves_out_contacts() const { return leaves_out_contacts_; }

 private:
  /// Lag need not fall steadily as the budget grows, so the rungs are climbed from below before any are halved.
  std::optional<int> climb() {
    int fails = -1;
    int passes = 0;
    while (!keeps_up(passes)) {
      if (passes == top_rung) return std::nullopt;
      fails = std::exchange(passes, next_mark(passes));
    }
    while (passes - fails > 1) {
      const int middle = (passes + fails) / 2;
      (keeps_up(middle) ? passes : fails) = middle;
    }
    return passes;
  }

  /// 1, 1.5, 2, 3, 5 and 7 of each decade.
  static int next_mark(int rung) {
    constexpr std::array marks{50, 100, 200, 400, 600, rungs_a_decade};
    return rung - rung % rungs_a_decade + *std::ranges::upper_bound(marks, rung % rungs_a_decade);
  }

  bool keeps_up(int rung) {
    std::vector<std::int64_t> misses(vr::most_parts);
    std::bitset<vr::most_parts> is_excused;
    ++trials_;
    for (Player player(at(force_of(rung))); !player.is_done();) {
      if (player.state().tick % 1024 == 0) (*progress_)("trying budgets", std::min(trials_ / 100.0, 1.0));
      const std::size_t hands = job_.model.vr.hands();
      player.next();
      last_tick_ = player.state().tick;
      const vr::State& now = player.state().vr;
      // To drop a prop is no way to keep up.
      const auto drops = [&](const vr::Event& event) {
        return event.is_break() && std::ranges::count(tuned_, event.part) > 0 && !is_excused[event.part];
      };
      if (std::ranges::any_of(now.events, drops)) return false;
      for (const std::size_t body : tuned_) {
        const auto is_pushed = [&](std::size_t each) {
          return each != vr::none && now.bodies[each].contact_force_n != Vec3{};
        };
        is_excused[body] = leaves_out_contacts_ &&
                           (is_pushed(body) || (body < hands && is_pushed(vr::held_by(job_.model.vr, now, body))));
        if (now.bodies[body].lag_m() > limit_m_ && !is_excused[body] && ++misses[body] > allowed_) return false;
      }
    }
    return true;
  }

  Job job_;
  std::string part_;
  double limit_m_;
  std::int64_t allowed_;  ///< Ticks over the limit, for each part.
  const Progress* progress_;
  std::vector<std::size_t> tuned_;
  int trials_ = 0;
  std::int64_t last_tick_ = 0;  ///< Of the last trial.
  bool leaves_out_contacts_ = false;
};

void require_only_lag_options(const TuneOptions& options) {
  const PlantOptions& plant = options.plant;
  if (options.has_spring_target() || !plant.preset.empty() || !plant.k.empty() || !plant.c.empty() ||
      plant.clamp_units) {
    throw Error("", "a VR body is tuned by its force budget, and takes no target for a spring",
                "Give --max-lag M and --trace FILE");
  }
  if (!options.max_lag_m) throw Error("", "there is no limit to tune to", "Give --max-lag M, such as 0.02");
  if (!options.input.has_trace())
    throw Error("", "there is no recording to keep up with", "Give one with --trace FILE");
}

/// Those of the parts that were tuned.
Json tuned_bodies(const Json& report, const std::vector<std::string>& names) {
  Json bodies = Json::array();
  for (const Json& body : report["vr"]["bodies"]) {
    if (std::ranges::count(names, body["name"].get<std::string>()) > 0) bodies.push_back(body);
  }
  return bodies;
}

}  // namespace

Json vr_tune_report(const TuneOptions& options, const Progress& progress) {
  Scene scene = options.plant.scene.value_or(Scene{});
  if (scene.vr.empty())
    throw Error("--max-lag", "it is for a VR body, and none is given", "Name a scene such as vr-body");
  require_only_lag_options(options);
  const double limit_m = require_in({1e-6, 1e6}, options.max_lag_m.value_or(0), "--max-lag");
  const double percentile = require_in({1, 100}, options.percentile.value_or(100), "--percentile");
  apply(options.plant.settings, scene);
  Job job = prepare(scene, options.input);
  std::optional<AtomicFile> output;
  if (!options.output.empty()) {
    if (scene.model) throw Error("-o", "a scene that names a model is not written anew", "Copy the budget into it");
    require_distinct(options.output, job.files);
    output.emplace(options.output);
  }
  const std::string& part = options.plant.part;
  const std::vector<std::string> names = for_each_tuned(job.scene.vr, part, [](const vr::Drive& /*drive*/) {});
  const Json before = vr_report(job, {}, progress);
  BudgetSearch search(std::move(job), part, limit_m, percentile, progress);
  const std::optional<int> rung = search.least_rung();
  const double force_n = force_of(rung.value_or(top_rung));
  const Json after = vr_report(search.at(force_n), {}, progress);

  const Json bodies = tuned_bodies(after, names);
  Json warnings = after["warnings"];
  if (rung == 0) warnings.push_back("the least budget that is tried keeps up, so the recording hardly moves them");
  if (std::ranges::any_of(bodies, [](const Json& body) { return body["torque_budget_share"] > 0.01; }))
    warnings.push_back("the torque budget is reached in over 1% of the ticks, and is not tuned. Try --torque too");
  if (search.leaves_out_contacts()) {
    const Json& worst =
        *std::ranges::max_element(bodies, {}, [](const Json& body) { return body["peak_lag_m"].get<double>(); });
    warnings.push_back(fmt::format(
        "no budget keeps up through its contacts, so the ticks in which a body is pushed are left out. The lag then "
        "reaches {:.0f} mm. Hands meet each other, and a prop the torso, unless their \"mask\" says otherwise",
        1000 * worst["peak_lag_m"].get<double>()));
  }
  if (rung > 0 && percentile == 100 &&
      std::ranges::all_of(bodies, [](const Json& body) { return body["force_budget_share"] < 0.01; })) {
    warnings.push_back(
        fmt::format("under 1% of the ticks need that budget, and they may be faults of tracking. A smaller one first "
                    "fails at {:.2f} s. Compare --low-pass 15, --breaks reseat and --percentile 99",
                    search.time_of_failure_s(rung.value_or(1) - 1)));
  }
  if (rung &&
      std::ranges::any_of(bodies, [](const Json& body) { return body["snaps"] > 0 || body["grip_breaks"] > 0; })) {
    warnings.push_back("at that budget a grip breaks or a body snaps, which helps to keep the lag down");
  }
  if (output && rung) {
    for_each_tuned(scene.vr, part, [&](vr::Drive& drive) { drive.force_n = force_n; });
    output->append(to_document(scene).dump(2) + "\n");
    output->publish();
  }
  return {{"passed", rung.has_value()},
          {"scene", scene.name()},
          {"source", after["source"]},
          {"rate_hz", scene.rate_hz},
          {"max_lag_m", limit_m},
          {"percentile", percentile},
          {"force_n", rung ? Json(force_n) : Json()},
          {"failing_force_n", rung == 0 ? Json() : Json(rung ? force_of(*rung - 1) : force_n)},
          {"leaves_out_contacts", search.leaves_out_contacts()},
          {"trials", search.trials()},
          {"before", tuned_bodies(before, names)},
          {"after", bodies},
          {"warnings", std::move(warnings)}};
}

}  // namespace softsim
