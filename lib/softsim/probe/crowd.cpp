// Many copies of a scene under one policy, beside the same copies at the level `fine`.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/detail.hpp"
#include "softsim/probe/troupe.hpp"

namespace softsim {
namespace {

constexpr double eye_height_m = 1.6;
constexpr double stroll_m_s = 1.4;
constexpr std::int64_t compared_every = 5;  // Odd, so that it sees both ticks of a step that takes two.

/// A length, and the angle that it makes at the observer.
struct Seen {
  Spread length_m;
  Spread angle_rad;

  void add(double metres, double distance_m) {
    length_m.add(metres);
    angle_rad.add(std::atan2(metres, distance_m));
  }

  void write(std::string_view name, Json& report) const {
    report.update(length_m.to_json(name, "m"));
    report.update(angle_rad.to_json(name, "rad"));
  }
};

/// They stand on a square grid, and the observer walks out from its middle along an aisle.
class Audience {
 public:
  Audience(Troupe& troupe, double spacing_m) : troupe_(&troupe), model_(&troupe.model().bulk) {
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(troupe.size()))));
    for (std::size_t member = 0; member < troupe.size(); ++member) {
      const auto along = [&](std::size_t index) {
        return (static_cast<double>(index) - std::floor(static_cast<double>(side) / 2) + 0.5) * spacing_m;
      };
      const Vec3 own_m = bulk::place_of(*model_, troupe.state(member).bulk, 0, troupe.poses(member));
      shifts_m_.push_back({along(member % side) - own_m.x, 0, along(member / side) - own_m.z});
    }
  }

  void choose(double time_s) {
    const Vec3 eye_m{0, eye_height_m, -stroll_m_s * time_s};
    const std::size_t parts = model_->parts.size();
    claims_.clear();
    for (std::size_t index = 0; index < troupe_->size() * parts; ++index) {
      const std::size_t member = index / parts;
      claims_.push_back(bulk::claim_of(*model_, troupe_->state(member).bulk, index % parts, troupe_->poses(member),
                                       eye_m - shifts_m_[member]));
    }
    bulk::grant(model_->policy, claims_, queue_);
    for (std::size_t index = 0; index < claims_.size(); ++index) {
      const bulk::Claim& claim = claims_[index];
      if (claim.part->kind == bulk::Part::Kind::group) {
        const double refit_m = refit_pop_of(*claim.part, troupe_->state(index / parts).bulk);
        if (refit_m > 0) pops_.add(refit_m, claim.distance_m);
      }
      if (claim.granted == claim.level) continue;
      troupe_->change(index / parts, index % parts, claim.granted);
      if (time_s > 0) pops_.add(troupe_->state(index / parts).bulk.changes.back().pop_m, claim.distance_m);
    }
  }

  void count() {
    bulk::Cost spent;
    for (const bulk::Claim& claim : claims_) {
      const bulk::Cost& cost = claim.part->costs.at(bulk::rank_of(claim.granted));
      spent = {spent.joints + cost.joints, spent.checks + cost.checks};
      ++counts_.at(bulk::rank_of(claim.granted));
    }
    most_ = {std::max(most_.joints, spent.joints), std::max(most_.checks, spent.checks)};
  }

  void compare(Troupe& fine) {
    const std::size_t parts = model_->parts.size();
    for (std::size_t index = 0; index < claims_.size(); ++index) {
      for (const double error_m : troupe_->distances_m(fine, index / parts, index % parts)) {
        errors_.add(error_m, claims_[index].distance_m);
        by_level_.at(bulk::rank_of(claims_[index].granted)).add(error_m, claims_[index].distance_m);
      }
    }
  }

  void write(std::int64_t ticks, Json& report) const {
    report.update({{"peak_joints", most_.joints}, {"peak_checks", most_.checks}, {"changes", pops_.length_m.count}});
    errors_.write("error", report);
    pops_.write("pop", report);
    const std::span<const std::string_view> names = model_->parts.back().level_names();
    for (std::size_t rank = 0; rank < names.size(); ++rank) {
      std::string name(names[rank]);
      if (const auto first = model_->parts.front().level_names(); rank < first.size() && first[rank] != name) {
        name += " or " + std::string(first[rank]);
      }
      Json level{{"level", name}, {"mean_count", static_cast<double>(counts_.at(rank)) / static_cast<double>(ticks)}};
      by_level_.at(rank).write("error", level);
      report["levels"].push_back(std::move(level));
    }
  }

 private:
  Troupe* troupe_;
  const bulk::Model* model_;
  std::vector<Vec3> shifts_m_;  ///< From each member's own world to the crowd's.
  std::vector<bulk::Claim> claims_;
  bulk::Queue queue_;
  Seen errors_;
  Seen pops_;
  std::array<Seen, 4> by_level_;
  std::array<std::int64_t, 4> counts_{};
  bulk::Cost most_;
};

double bytes_for_member(const Model& model) {
  double bytes = 4000 + 1500 * static_cast<double>(model.chains.layout.mounts.size() + model.points.size()) +
                 1000 * static_cast<double>(model.bulk.particles.masses_kg.size() + model.chains.vrm.bones.size());
  for (const bulk::tissue::Model& tissue : model.bulk.tissues)
    bytes += 150 * static_cast<double>(tissue.homes_m.size());
  return bytes;
}

}  // namespace

Json crowd_report(const Job& job, std::span<const Pose> input, const DetailOptions& options, Json& warnings,
                  const Progress& progress) {
  const auto count =
      static_cast<std::int64_t>(require_in({1, 100'000}, static_cast<double>(options.crowd.value_or(1)), "--crowd"));
  const double spacing_m = require_in({0.01, 1e4}, options.spacing_m.value_or(1.5), "--spacing");
  const std::int64_t lead_in = lead_in_ticks(job);
  const double whole_s = job.time_s(job.ticks - lead_in);
  const double duration_s =
      require_in({job.model.step_s(), whole_s}, options.duration_s.value_or(std::min(5.0, whole_s)), "--duration");
  require_memory(2 * static_cast<double>(count) * bytes_for_member(job.model), "--crowd",
                 counted(static_cast<std::size_t>(count), "member"), "Use fewer");
  const std::int64_t ticks = std::min<std::int64_t>(job.ticks - lead_in, std::llround(duration_s * job.model.rate_hz));
  std::vector<std::int64_t> starts;
  for (std::int64_t member = 0; member < count; ++member) {
    // Steps of the golden ratio spread them evenly through the recording, with no two neighbours alike.
    const double share = std::fmod(static_cast<double>(member) * 0.6180339887498949, 1.0);
    starts.push_back(static_cast<std::int64_t>(share * static_cast<double>(job.ticks - lead_in - ticks + 1)));
  }
  Troupe fine(job, input, starts, false, options.engine.kernel);
  for (std::int64_t tick = 1; tick <= lead_in; ++tick) {
    progress("settling the crowd", static_cast<double>(tick) / static_cast<double>(lead_in));
    fine.step([] {});
  }
  fine.restart_clock();
  Troupe cheap = fine;
  Audience audience(cheap, spacing_m);
  audience.choose(0);
  for (std::int64_t tick = 1; tick <= ticks; ++tick) {
    progress("stepping the crowd", static_cast<double>(tick) / static_cast<double>(ticks));
    fine.step([] {});
    audience.count();
    cheap.step([&] { audience.choose(static_cast<double>(tick) / job.model.rate_hz); });
    if ((ticks - tick) % compared_every != 0) continue;
    audience.compare(fine);
    fine.note_inversions();
  }
  fine.warn_of_inversions(warnings);
  Json report{{"count", count},
              {"spacing_m", spacing_m},
              {"ticks", ticks},
              {"fine_tick_s", fine.seconds() / static_cast<double>(ticks)},
              {"tick_s", cheap.seconds() / static_cast<double>(ticks)},
              {"speedup", fine.seconds() / cheap.seconds()}};
  audience.write(ticks, report);
  return report;
}

}  // namespace softsim
