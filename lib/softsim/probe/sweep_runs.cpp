#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/books.hpp"
#include "softsim/probe/lone_run.hpp"
#include "softsim/probe/sweep.hpp"
#include "softsim/sim/state.hpp"
#include "softsim/sim/variants.hpp"

namespace softsim {
namespace {

/// All that decides what happens to a point, apart from its spring and the recording.
auto drive_of(const Job& job, std::size_t index, std::int64_t hold_ticks) {
  const Model& model = job.model;
  const Point& point = model.points[index];
  std::vector<std::pair<std::int64_t, q8::Q8Vec>> kicks;
  for (const Kick& kick : model.kicks_in(1, job.ticks)) {
    if (kick.reaches(index)) kicks.emplace_back(kick.tick, kick.velocity);
  }
  const Vec3 offset = point.offset_m.value_or(Vec3{});
  return std::tuple(model.rate_hz, model.unit_m, model.anchor, job.ticks, hold_ticks, model.trackers[point.tracker],
                    offset.x, offset.y, offset.z, point.height_units, kicks);
}

/// Springs that are driven alike.
struct Team {
  const Job* job = nullptr;
  std::size_t point = 0;  ///< Of that job. It stands for them all.
  std::int64_t hold_ticks = 0;
  std::vector<q8::Spring> springs;
  std::vector<std::size_t> slots;  ///< Where each one's results go: cell * points + point.
};

class RunSweep {
 public:
  RunSweep(const SweepCells& cells, std::size_t points)
      : cells_(&cells),
        points_(points),
        count_(cells.setting.size()),
        results_(count_, 4 * points, 0),
        ready_(cells.settings.size()),
        tallies_(count_ * points),
        ticks_to_rest_(count_ * points) {}

  void enlist(const Progress& progress) {
    for (std::size_t setting = 0; setting < ready_.size(); ++setting) {
      progress("preparing", 0);
      ready_[setting].error = results_.labels.code(cells_->settings[setting].error);
      if (ready_[setting].error == 0) ready_[setting].error = error_of([&] { make_ready(setting); });
    }
    for (std::size_t cell = 0; cell < count_; ++cell) {
      results_.error[cell] = ready_for(cell).error;
      if (results_.error[cell] == 0 && ready_for(cell).shares_lanes())
        results_.error[cell] = error_of([&] { enlist_cell(cell); });
    }
  }

  void run(q8::Kernel kernel, const Progress& progress) {
    for (std::size_t cell = 0; cell < count_; ++cell) {
      if (results_.error[cell] != 0 || ready_for(cell).shares_lanes()) continue;
      results_.error[cell] = error_of([&] { run_cell_alone(cell, kernel, progress); });
    }
    for (const auto& [drive, team] : teams_) {
      const Variants variants = run_variants(*team.job, team.point, team.springs, team.hold_ticks, {kernel}, progress);
      for (std::size_t member = 0; member < team.slots.size(); ++member) {
        tallies_[team.slots[member]] = variants.tallies[member];
        ticks_to_rest_[team.slots[member]] = variants.ticks_to_rest[member];
      }
    }
  }

  SweepResults finish() && {
    std::vector<q8::State> states(points_);
    for (std::size_t cell = 0; cell < count_; ++cell) {
      if (results_.error[cell] == 0 && ready_for(cell).shares_lanes())
        results_.error[cell] = error_of([&] { finish_cell(cell, states); });
      if (results_.error[cell] != 0) results_.warning[cell] = 0;
    }
    return std::move(results_);
  }

 private:
  struct Ready {
    std::int32_t error = 0;
    Job job;
    std::vector<Team*> teams;           ///< For each point.
    std::vector<std::string> warnings;  ///< Those that hold whatever the springs are.
    std::int64_t hold_ticks = 0;

    [[nodiscard]] bool shares_lanes() const { return job.model.is_plain(); }
  };

  template <typename Work>
  std::int32_t error_of(const Work& work) {
    try {
      work();
      return 0;
    } catch (const Error& error) {
      return results_.labels.code(error.what());
    }
  }

  Ready& ready_for(std::size_t cell) { return ready_[static_cast<std::size_t>(cells_->setting[cell])]; }

  void make_ready(std::size_t index) {
    const SweepSetting& setting = cells_->settings[index];
    Ready& ready = ready_[index];
    const Job& job = ready.job = prepare(setting.scene, setting.input);
    const std::int64_t hold_ticks = ready.hold_ticks =
        std::llround(require_in({0, 3600}, setting.hold_s, "hold_s") * job.model.rate_hz);
    ready.warnings = job.warnings;
    results_.set_aside(Json::parse(job.source), ready.warnings);
    for (std::size_t point = 0; point < points_; ++point) {
      if (ready.shares_lanes()) {
        const auto team = teams_.try_emplace(drive_of(job, point, hold_ticks), Team{&job, point, hold_ticks}).first;
        ready.teams.push_back(&team->second);
      }
      if (cells_->springs.empty()) continue;
      for (const std::string& stale : point_warnings(job.model.points.at(point), job.model.adaptive)) {
        std::erase(ready.warnings, stale);
      }
    }
  }

  void enlist_cell(std::size_t cell) {
    Ready& ready = ready_for(cell);
    Scene& scene = ready.job.scene;
    std::vector<std::string> warnings = ready.warnings;
    for (std::size_t point = 0; point < points_; ++point) {
      q8::Spring spring = ready.job.model.springs[point];
      if (!cells_->springs.empty()) {
        PointSpec& spec = scene.points[point];
        cells_->springs.set(cell, scene.unit_m, spec);
        const q8::Params params = params_of(spec, scene);
        spring = q8::compile(params, spec.name);
        if (!q8::is_stable(spring) || spring.k != params.k || spring.c != params.c || spring.k[0] == 0) {
          std::ranges::move(point_warnings({.name = spec.name, .params = params, .requested = spec.request}),
                            std::back_inserter(warnings));
        }
      }
      ready.teams[point]->springs.push_back(spring);
      ready.teams[point]->slots.push_back(cell * points_ + point);
    }
    results_.warn(cell, warnings);
  }

  void run_cell_alone(std::size_t cell, q8::Kernel kernel, const Progress& progress) {
    Ready& ready = ready_for(cell);
    Job& job = ready.job;
    std::vector<std::string> warnings = ready.warnings;
    if (!cells_->springs.empty()) {
      for (PointSpec& spec : job.scene.points) cells_->springs.set(cell, job.scene.unit_m, spec);
      Model model = compile(job.scene);
      model.reseats = job.model.reseats;
      job.model = std::move(model);
      for (const Point& point : job.model.points)
        std::ranges::move(point_warnings(point, job.model.adaptive), std::back_inserter(warnings));
    }
    const LoneRun run = run_alone(job, ready.hold_ticks, kernel, progress);
    for (std::size_t point = 0; point < points_; ++point)
      put(cell, point, run.summaries[point], run.ticks_to_rest[point]);
    std::ranges::move(motion_warnings(job.model, run.summaries), std::back_inserter(warnings));
    results_.warn(cell, warnings);
    results_.final_hash[cell] = run.final_hash;
  }

  void put(std::size_t cell, std::size_t point, const Summary& summary, std::optional<std::int64_t> ticks_to_rest) {
    const auto number = [&](std::size_t metric) -> double& {
      return results_.numbers[(metric * points_ + point) * count_ + cell];
    };
    number(0) = summary.rms_offset_m;
    number(1) = summary.peak_offset_m;
    number(2) = summary.clamp_share;
    // Not NaN, which a maximum over cells would pass over.
    number(3) = ticks_to_rest ? static_cast<double>(*ticks_to_rest) / ready_for(cell).job.model.rate_hz
                              : std::numeric_limits<double>::infinity();
  }

  void finish_cell(std::size_t cell, std::vector<q8::State>& states) {
    const Job& job = ready_for(cell).job;
    const std::span<const q8::Tally> tallies = std::span(tallies_).subspan(cell * points_, points_);
    // As in a run: the earliest tick, where kicks come before the step, and then the first point.
    const auto first = std::ranges::min_element(tallies, {}, [](const q8::Tally& tally) {
      return std::tuple(tally.fault == q8::Fault::none, tally.fault_tick, tally.fault != q8::Fault::kick);
    });
    if (first->fault != q8::Fault::none) {
      const auto point = static_cast<std::size_t>(first - tallies.begin());
      q8::refuse(first->fault, first->fault_tick, in_quotes(job.model.points[point].name));
    }
    for (std::size_t point = 0; point < points_; ++point) {
      const q8::Tally& tally = tallies[point];
      put(cell, point,
          summary_of(tally.sum_of_squares, tally.peak_square, tally.clamp_ticks, job.ticks, job.model.unit_m),
          ticks_to_rest_[cell * points_ + point]);
      states[point] = tally.state;
    }
    results_.final_hash[cell] = state_hash({job.ticks, states});
  }

  const SweepCells* cells_;
  std::size_t points_;
  std::size_t count_;
  SweepResults results_;
  std::vector<Ready> ready_;  ///< For each setting.
  std::map<decltype(drive_of({}, 0, 0)), Team> teams_;
  std::vector<q8::Tally> tallies_;                          ///< (cell, point)
  std::vector<std::optional<std::int64_t>> ticks_to_rest_;  ///< (cell, point)
};

}  // namespace

SweepResults sweep_runs(const SweepCells& cells, std::size_t points, q8::Kernel kernel, const Progress& progress) {
  RunSweep sweep(cells, points);
  sweep.enlist(progress);
  sweep.run(kernel, progress);
  return std::move(sweep).finish();
}

}  // namespace softsim
