#include "softsim/probe/tissue_tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <unsupported/Eigen/LevenbergMarquardt>

#include "softsim/core/error.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/tissue_ringdown.hpp"
#include "softsim/sim/player.hpp"

namespace softsim {
namespace {

namespace tissue = bulk::tissue;

/// A tissue's run, as far as a spring can be held to it.
struct Take {
  Job job;
  std::vector<Pose> poses;      ///< This and the next two are for each row.
  std::vector<Vec3> offsets_m;  ///< Of the spring that has the tissue's centre of mass, in the tracker's axes.
  std::vector<Vec3> tips_m;     ///< In the world.
  std::size_t inverted_ticks = 0;
};

/// Some of a take's rows.
struct Excerpt {
  const Take* take;
  std::size_t first;
  std::size_t end;
};

/// The free vertex that is furthest from the base, and of those the nearest to its middle.
std::size_t tip_of(const tissue::Model& model) {
  Vec3 far_m = model.params.offset_m;
  far_m[model.params.facing % 3] += model.params.size_m[model.params.facing % 3] * (model.params.facing < 3 ? 1 : -1);
  const auto nearest =
      std::ranges::min_element(model.homes_m, {}, [&](const Vec3& home) { return length(home - far_m); });
  return static_cast<std::size_t>(nearest - model.homes_m.begin());
}

Take record_take(Job job, const tissue::Model& model, const Progress& progress) {
  Take take{std::move(job)};
  const std::size_t tip = tip_of(model);
  for (Player player(take.job);; player.next()) {
    progress("simulating", static_cast<double>(player.state().tick) / static_cast<double>(take.job.ticks));
    tissue::State state = player.state().bulk.tissues[0];
    take.poses.push_back(state.path.pose);
    if (swelling_of(model, state).is_inverted) ++take.inverted_ticks;
    take.tips_m.push_back(state.vertices[tip].position_m);
    tissue::change(model, state, bulk::Level::spring);
    take.offsets_m.push_back(state.offset_m);
    if (player.is_done()) return take;
  }
}

matched::Params spring_params(const tissue::Model& model, const Vec3& frequency_hz, const Vec3& zeta) {
  return {.frequency_hz = {frequency_hz.x, frequency_hz.y, frequency_hz.y, frequency_hz.z},
          .zeta = {zeta.x, zeta.y, zeta.y, zeta.z},
          .gravity_m_s2 = model.params.gravity_m_s2};
}

/// Its offset in each of an excerpt's rows. It is stepped from row 0, at the tissue's own level `spring`.
std::vector<Vec3> replay_spring(tissue::Model model, const matched::Params& spring, const Excerpt& excerpt) {
  const Job& job = excerpt.take->job;
  model.spring = matched::compile(spring, model.shapes.anchor_m, false);
  tissue::State state{.level = bulk::Level::spring, .last_step_s = job.model.step_s()};
  std::vector<Vec3> offsets_m;
  for (std::size_t row = 0; row < excerpt.end; ++row) {
    const auto tick = static_cast<std::int64_t>(row);
    const Pose& pose = excerpt.take->poses[row];
    if (row == 0 || !job.model.reseats_in(tick, tick).empty()) tissue::seat(model, state, pose);
    if (row > 0) std::ignore = tissue::step(model, state, pose, job.step_s(tick));
    if (row >= excerpt.first) offsets_m.push_back(state.offset_m);
  }
  return offsets_m;
}

/// Of the logarithms of each axis's frequency and damping ratio, over their first estimates.
class SpringMisfit : public Eigen::DenseFunctor<double> {
 public:
  SpringMisfit(const tissue::Model& model, const Excerpt& excerpt, double scale_m)
      : DenseFunctor(6, static_cast<int>(3 * (excerpt.end - excerpt.first) + 6)),
        model_(&model),
        excerpt_(excerpt),
        scale_m_(scale_m) {}

  [[nodiscard]] matched::Params spring(const Eigen::VectorXd& p) const {
    Vec3 frequency_hz;
    Vec3 zeta;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto index = static_cast<Eigen::Index>(axis);
      frequency_hz[axis] = std::clamp(model_->shapes.frequency_hz[axis] * std::exp(p[index]), frequency_range.least,
                                      frequency_range.most);
      zeta[axis] = std::min(std::max(model_->shapes.zeta[axis], 0.01) * std::exp(p[3 + index]), zeta_range.most);
    }
    return spring_params(*model_, frequency_hz, zeta);
  }

  int operator()(const Eigen::VectorXd& p, Eigen::VectorXd& misfit) const {
    misfit.resize(values());
    Eigen::Index next = 0;
    const Vec3* wanted = &excerpt_.take->offsets_m[excerpt_.first];
    for (const Vec3& offset_m : replay_spring(*model_, spring(p), excerpt_)) {
      const Vec3 error_m = offset_m - *wanted++;
      for (std::size_t axis = 0; axis < 3; ++axis) misfit[next++] = error_m[axis] / scale_m_;
    }
    misfit.tail(6) = p * 0.01;  // So that an axis which nothing shakes keeps its estimate.
    return 0;
  }

  int df(const Eigen::VectorXd& p, Eigen::MatrixXd& slopes) const {
    Eigen::VectorXd here;
    Eigen::VectorXd there;
    (*this)(p, here);
    for (Eigen::Index index = 0; index < p.size(); ++index) {
      (*this)(p + 1e-6 * Eigen::VectorXd::Unit(p.size(), index), there);
      slopes.col(index) = (there - here) / 1e-6;
    }
    return 0;
  }

 private:
  const tissue::Model* model_;
  Excerpt excerpt_;
  double scale_m_;
};

/// The root of the sum of the squares of its offsets. Throws if that is next to nothing.
double motion_in(const Excerpt& excerpt, std::string_view which) {
  double squares = 0;
  for (std::size_t row = excerpt.first; row < excerpt.end; ++row) {
    squares += dot(excerpt.take->offsets_m[row], excerpt.take->offsets_m[row]);
  }
  if (excerpt.end >= excerpt.first + 30 && squares > 1e-14 * static_cast<double>(excerpt.end - excerpt.first)) {
    return std::sqrt(squares);
  }
  throw Error("", fmt::format("the recording to {} is under 30 ticks long, or does not shake the tissue", which),
              "Give one that does, with --trace to fit and --test to test");
}

Json judge_spring(const tissue::Model& model, const matched::Params& spring, const Excerpt& excerpt,
                  std::string_view which) {
  const Take& take = *excerpt.take;
  const std::size_t tip = tip_of(model);
  const double motion_m = motion_in(excerpt, which);
  std::array<double, 2> squares{};
  std::array<double, 2> peaks_m{};
  std::size_t row = excerpt.first;
  for (const Vec3& offset_m : replay_spring(model, spring, excerpt)) {
    const Vec3 tip_m = basis_of(take.poses[row]).at(model.homes_m[tip] + rig::carry(model.shapes.gives[tip], offset_m));
    const std::array errors_m{length(offset_m - take.offsets_m[row]), length(tip_m - take.tips_m[row])};
    for (std::size_t kind = 0; kind < 2; ++kind) {
      squares.at(kind) += errors_m.at(kind) * errors_m.at(kind);
      peaks_m.at(kind) = std::max(peaks_m.at(kind), errors_m.at(kind));
    }
    ++row;
  }
  const double root_count = std::sqrt(static_cast<double>(excerpt.end - excerpt.first));
  return {{"source", Json::parse(take.job.source)},
          {"from_s", take.job.time_s(static_cast<std::int64_t>(excerpt.first))},
          {"to_s", take.job.time_s(static_cast<std::int64_t>(excerpt.end) - 1)},
          {"rms_offset_m", motion_m / root_count},
          {"rms_error_m", std::sqrt(squares[0]) / root_count},
          {"peak_error_m", peaks_m[0]},
          {"error_share", std::sqrt(squares[0]) / motion_m},
          {"tip_rms_error_m", std::sqrt(squares[1]) / root_count},
          {"tip_peak_error_m", peaks_m[1]}};
}

void warn_of_take(const Take& take, std::string_view which, Json& warnings) {
  for (const std::string& warning : take.job.warnings) {
    if (std::ranges::count(warnings, Json(warning)) == 0) warnings.push_back(warning);
  }
  if (take.inverted_ticks == 0) return;
  warnings.push_back(
      fmt::format("the tissue is inside out in {} of the recording {}, and is no guide there. Take a gentler one",
                  counted(take.inverted_ticks, "tick"), which));
}

void require_only_tissue_options(const TuneOptions& options) {
  if (options.has_spring_target() || options.max_lag_m || options.percentile) {
    throw Error("", "a tissue is itself the target, and takes no other", "Give only --trace FILE and --test FILE");
  }
  if (!options.plant.settings.solver.empty() && options.plant.settings.solver != "matched") {
    throw Error("--solver", "a tissue's stand-in is a matched point",
                "Find it, and then give its --frequency and --zeta to tune");
  }
}

}  // namespace

Json tissue_tune_report(const TuneOptions& options, const Progress& progress) {
  require_only_tissue_options(options);
  PlantOptions plant = options.plant;
  plant.settings.solver.clear();
  const Scene scene = tissue_scene_of(plant);
  Job job = prepare_or_make_up(scene, options.input);
  std::vector<std::filesystem::path> files = job.files;
  std::optional<Job> test_job;
  if (!options.test.empty()) {
    if (std::error_code unknown; std::filesystem::equivalent(options.test, options.input.trace, unknown)) {
      throw Error("--test", "it is the recording that the spring is fitted to",
                  "Give another, or leave it out to test on the second half");
    }
    TraceOptions reading = options.input.reading;
    reading.from_s = reading.to_s = std::nullopt;
    test_job = prepare(scene, {.trace = options.test, .reading = reading, .parse = options.input.parse});
    if (!reading.units.empty() || !reading.axes.empty()) {
      test_job->warnings.emplace_back(
          "--units and --axes apply to --test too. If it differs, store it first with trace convert");
    }
    std::ranges::copy(test_job->files, std::back_inserter(files));
  }
  std::optional<AtomicFile> output;
  if (!options.output.empty()) {
    require_distinct(options.output, files);
    output.emplace(options.output);
  }
  tissue::Model model = job.model.bulk.tissues[0];
  model.shapes = tissue::shapes_of(model);
  const Take take = record_take(std::move(job), model, progress);
  const Take other = test_job ? record_take(std::move(*test_job), model, progress) : Take{};
  const std::size_t rows = take.poses.size();
  const Excerpt fitted{&take, 0, other.poses.empty() ? rows / 2 : rows};
  const Excerpt tested = other.poses.empty() ? Excerpt{&take, rows / 2, rows} : Excerpt{&other, 0, other.poses.size()};

  progress("fitting", 0);
  SpringMisfit misfit(model, fitted, motion_in(fitted, "fit to"));
  Eigen::VectorXd p = Eigen::VectorXd::Zero(6);
  const matched::Params estimate = misfit.spring(p);
  Eigen::LevenbergMarquardt<SpringMisfit> solver(misfit);
  solver.setMaxfev(60);
  solver.minimize(p);
  const matched::Params spring = misfit.spring(p);

  const auto on_axes = [](const matched::Params& params) {
    const auto& [f, z] = std::tie(params.frequency_hz, params.zeta);
    return Json{{"frequency_hz", {f[0], f[1], f[3]}}, {"zeta", {z[0], z[1], z[3]}}};
  };
  Json stand_in{{"name", model.params.name}};
  stand_in.update(on_axes(spring));
  const Json point = to_json(PointSpec{.name = model.params.name,
                                       .follow = model.params.follow,
                                       .offset_m = model.shapes.anchor_m,
                                       .method = {Solver::matched},
                                       .matched = spring});
  const Json written{{"rate_hz", scene.rate_hz}, {"points", Json::array({point})}};
  const rig::Frame& tip = model.shapes.gives[tip_of(model)];
  Json report{{"passed", take.inverted_ticks + other.inverted_ticks == 0},
              {"tissue", to_json(take.job.scene)["tissues"][0]},
              {"rate_hz", scene.rate_hz},
              {"spring", std::move(stand_in)},
              {"estimate", on_axes(estimate)},
              {"tip_gain", {tip.x.x, tip.y.y, tip.z.z}},
              {"fit", judge_spring(model, spring, fitted, "fit to")},
              {"test", judge_spring(model, spring, tested, "test on")},
              {"estimate_test", judge_spring(model, estimate, tested, "test on")},
              {"point", point},
              {"scene", written},
              {"warnings", Json::array()}};
  warn_of_take(take, "that it is fitted to", report["warnings"]);
  warn_of_take(other, "that it is tested on", report["warnings"]);
  if (report["test"]["rms_error_m"].get<double>() > 1.25 * report["estimate_test"]["rms_error_m"].get<double>()) {
    report["warnings"].push_back(
        "on the test, the fitted spring is worse than the estimate from the mesh alone. Prefer that one");
  }
  if (output && report["passed"] == true) {
    output->append(written.dump(2) + "\n");
    output->publish();
  }
  return report;
}

}  // namespace softsim
