#include "softsim/sim/events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "softsim/core/error.hpp"

namespace softsim {
namespace {

[[noreturn]] void refuse(const Tracker& tracker, const Break& met, const std::string& place) {
  throw Error(place,
              met.kind == Break::Kind::teleport
                  ? fmt::format("{} teleports by {:.3f} m at {:.3f} s", tracker.name, met.distance_m, met.end_s)
                  : fmt::format("{} has a gap from {:.3f} to {:.3f} s", tracker.name, met.begin_s, met.end_s),
              "Choose a span without it with --from and --to, or give --breaks hold or reseat");
}

}  // namespace

std::vector<Event> events_of(const Trace& trace, std::span<const Tracker* const> followed, const RowClock& time_of,
                             std::int64_t ticks, const std::string& place) {
  const auto rows = std::views::iota(0, static_cast<int>(ticks) + 1);
  std::vector<Event> events;
  for (std::size_t tracker = 0; tracker < followed.size(); ++tracker) {
    for (const Break& each : followed[tracker]->breaks) {
      if (!each.overlaps(time_of(0), time_of(ticks))) continue;
      if (trace.policy == "refuse") refuse(*followed[tracker], each, place);
      const std::int64_t tick = std::ranges::lower_bound(rows, each.end_s, {}, time_of) - rows.begin();
      const bool reseats = trace.policy == "reseat" && each.parts() && tick <= ticks;
      events.push_back({std::ranges::upper_bound(rows, each.begin_s, {}, time_of) - rows.begin(), tick, tracker,
                        std::string(each.kind_name()), reseats ? "reseat" : "hold", each.distance_m});
    }
  }
  std::ranges::stable_sort(events, {}, &Event::tick);
  return events;
}

}  // namespace softsim
