#include "softsim/probe/lone_run.hpp"

#include <algorithm>

#include "softsim/sim/player.hpp"

namespace softsim {
namespace {

/// One point, from row to row.
struct Watched {
  Excursion excursion;
  MatchedExcursion matched_excursion;
  std::int64_t cap_ticks = 0;
  Vec3 anchor_m;
  bool is_at_rest = true;
  std::int64_t restless_ticks = 0;  ///< Since the anchor's last move, or the last kick.
};

void measure_row(const Model& model, const Player& player, const Point& point, Watched& watched) {
  const State& state = player.state();
  if (point.is_matched()) {
    watched.matched_excursion.add(model.crowd.read(state.crowd, point.slot));
    return;
  }
  const auto& [position, velocity] = state.points[point.slot];
  watched.excursion.add(
      {q8::difference(position, anchor_of(model, point, player.poses(), player.state().points)), velocity},
      state.marks[point.slot]);
  watched.cap_ticks += has(state.marks[point.slot], mark::capped) ? 1 : 0;
}

void time_rest(const Place& place, bool is_kicked, Watched& watched) {
  if (place.anchor_m != watched.anchor_m) {
    watched.restless_ticks = 0;
  } else if (is_kicked) {
    watched.restless_ticks = 1;
  } else if (!watched.is_at_rest) {
    ++watched.restless_ticks;
  }
  watched.anchor_m = place.anchor_m;
  watched.is_at_rest = has(place.marks, mark::asleep);
}

}  // namespace

LoneRun run_alone(const Job& job, std::int64_t hold_ticks, q8::Kernel kernel, const Progress& progress) {
  const Model& model = job.model;
  Player player(job, kernel);
  std::vector<Watched> points(model.points.size());
  for (std::size_t point = 0; point < points.size(); ++point) {
    points[point].anchor_m = player.place(point).anchor_m;
    points[point].is_at_rest = !model.points[point].is_matched() || model.points[point].matched.gravity_m_s2 == Vec3{};
  }
  LoneRun run;
  for (std::int64_t tick = 1; tick <= job.ticks + hold_ticks; ++tick) {
    if (tick % 1024 == 1) progress("sweeping", 0);
    if (tick > job.ticks && std::ranges::all_of(points, &Watched::is_at_rest)) break;
    player.next();
    const std::span<const Kick> kicks = model.kicks_in(tick, std::min(tick, job.ticks));
    for (std::size_t point = 0; point < points.size(); ++point) {
      Watched& watched = points[point];
      if (tick <= job.ticks) measure_row(model, player, model.points[point], watched);
      const auto moves = [&](const Kick& kick) { return kick.reaches(point) && kick.velocity_m_s != Vec3{}; };
      time_rest(player.place(point), std::ranges::any_of(kicks, moves), watched);
    }
    if (tick == job.ticks) run.final_hash = state_hash(model, player.state());
  }
  for (std::size_t point = 0; point < points.size(); ++point) {
    const Watched& watched = points[point];
    run.summaries.push_back(model.points[point].is_matched() ? watched.matched_excursion.summary()
                                                             : watched.excursion.summary(model.unit_m));
    run.summaries.back().cap_ticks += watched.cap_ticks;
    run.ticks_to_rest.push_back(watched.is_at_rest ? std::optional(watched.restless_ticks) : std::nullopt);
  }
  return run;
}

}  // namespace softsim
