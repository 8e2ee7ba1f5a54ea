#include "softsim/probe/books.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "softsim/core/text.hpp"

namespace softsim {

Books::Books(const Model& model, const Extras& extras)
    : ledgers(model.q8_points.size()),
      cap_ticks(ledgers.size()),
      excursions(extras.excursions ? ledgers.size() : 0),
      invariances(extras.invariances ? ledgers.size() : 0),
      matched_ledgers(model.matched_points.size()),
      matched_excursions(matched_ledgers.size()),
      adaptive_ticks(model.is_adaptive ? static_cast<std::size_t>(model.adaptive.most) + 1 : 0) {}

Summary Books::summary(const Model& model, std::size_t point) const {
  const std::size_t slot = model.points[point].slot;
  if (model.points[point].is_matched()) return matched_excursions[slot].summary();
  Summary summary = excursions[slot].summary(model.unit_m);
  summary.cap_ticks = cap_ticks[slot];
  return summary;
}

bool Books::closes(const Point& point) const {
  return point.is_matched() ? matched_ledgers[point.slot].closes() : ledgers[point.slot].balance().closes();
}

std::vector<std::string> Books::warnings(const Model& model) const {
  std::vector<Summary> summaries(model.points.size());
  std::ranges::transform(model.points, summaries.begin(), [&](const Point& point) {
    return point.is_matched() ? matched_excursions[point.slot].summary() : Summary{.cap_ticks = cap_ticks[point.slot]};
  });
  std::vector<std::string> warnings = motion_warnings(model, summaries);
  const auto is_held = [&](const Point& point) {
    if (point.is_matched() || point.method.substeps == 1) return false;
    const auto energy = ledgers[point.slot].balance().energy_q8;
    const auto lost = [&](std::string_view term) {
      return -energy[static_cast<std::size_t>(std::ranges::find(energy_terms, term) - energy_terms.begin())];
    };
    return lost("snap") > lost("damping") + std::max(0.0, lost("clamp"));
  };
  if (const auto held = std::ranges::find_if(model.points, is_held);
      held != model.points.end() && model.reseats.empty()) {
    const auto others = static_cast<std::size_t>(std::count_if(held + 1, model.points.end(), is_held));
    warnings.push_back(fmt::format(
        "the snap takes most of the motion of {}{}, since sub-steps shrink K and C and so widen its reach. Use fewer, "
        "--no-snap or --solver matched",
        held->name, others == 0 ? "" : " and " + counted(others, "other point")));
  }
  return warnings;
}

Bookkeeper::Bookkeeper(const Model& model, Books& books, std::size_t threads)
    : model_(&model), books_(&books), threads_(threads), walker_(model, threads) {}

void Bookkeeper::add(const Block& block) {
  walker_.walk(block, [&](std::size_t slot, const q8::Spring& spring, const TickView& view) {
    books_->ledgers[slot].add(spring, view);
    if (has(view.marks, mark::capped)) ++books_->cap_ticks[slot];
    if (!books_->excursions.empty()) books_->excursions[slot].add(view.after, view.marks);
    if (!books_->invariances.empty()) books_->invariances[slot].add(spring, view);
  });
  const std::size_t slots = model_->matched_points.size();
  const bool is_first = !std::exchange(has_started_, true);
  for (std::size_t row = is_first ? 1 : 0; model_->is_adaptive && row < block.rows; ++row) {
    ++books_->adaptive_ticks[static_cast<std::size_t>(block.adaptive_counts[row])];
  }
  for (std::size_t slot = carried_.size(); slot < slots; ++slot) carried_.push_back({block.matched[slot]});
  parallel_for(slots, threads_, [&](std::size_t slot) {
    for (std::size_t row = is_first ? 1 : 0; row < block.rows; ++row) add_matched(block, row, slot);
  });
}

void Bookkeeper::add_matched(const Block& block, std::size_t row, std::size_t slot) {
  const std::size_t index = model_->matched_points[slot];
  const Point& point = model_->points[index];
  const matched::Spring& spring = model_->crowd.members()[slot].spring;
  const std::size_t tracker = row * model_->trackers.size() + point.tracker;
  Carried& carried = carried_[slot];
  MatchedTick tick{.tick = block.tick_of(row),
                   .before = carried.state,
                   .after = block.matched[row * carried_.size() + slot],
                   .is_reseated = model_->is_reseated(index, block.tick_of(row)),
                   .arc = &block.arcs[tracker],
                   .responses = &carried.responses,
                   .cap_m_s = model_->speed_cap_m_s};
  if (!tick.is_reseated) tick.kicked_m_s = matched::to_vec(tick.before.motion.velocity_m_s);
  for (const Kick& kick : model_->kicks_in(tick.tick, tick.tick)) {
    if (!kick.reaches(index)) continue;
    tick.is_kicked = true;
    tick.kicked_m_s = tick.kicked_m_s + kick.velocity_at(block.poses[tracker]);
  }
  tick.count = matched::substeps_for(spring, point.count(block.adaptive_counts[row]), tick.arc->step_s);
  if (const double span_s = tick.arc->span_s(tick.count); span_s != carried.span_s) {
    carried.span_s = span_s;
    carried.responses = matched::responses(spring, span_s);
  }
  books_->matched_ledgers[slot].add(spring, tick);
  books_->matched_excursions[slot].add(tick.after);
  carried.state = tick.after;
}

Json ledgers_to_json(const Model& model, const Books& books) {
  Json json{{"closes", true}, {"points", Json::array()}, {"matched_points", Json::array()}};
  for (const Point& point : model.points) {
    Json entry{{"name", point.name}};
    entry.update(point.is_matched() ? to_json(books.matched_ledgers[point.slot])
                                    : to_json(books.ledgers[point.slot].balance()));
    if (entry["closes"] == false) json["closes"] = false;
    json[point.is_matched() ? "matched_points" : "points"].push_back(std::move(entry));
  }
  return json;
}

Json adaptive_to_json(const Model& model, const Books& books) {
  if (!model.is_adaptive) return nullptr;
  double ticks = 0;
  double substeps = 0;
  for (std::size_t count = 0; count < books.adaptive_ticks.size(); ++count) {
    ticks += static_cast<double>(books.adaptive_ticks[count]);
    substeps += static_cast<double>(books.adaptive_ticks[count]) * static_cast<double>(count);
  }
  return {{"min", model.adaptive.least},
          {"max", model.adaptive.most},
          {"mean", substeps / ticks},
          {"ticks", std::vector(books.adaptive_ticks.begin() + model.adaptive.least, books.adaptive_ticks.end())}};
}

std::vector<std::string> motion_warnings(const Model& model, const std::vector<Summary>& summaries) {
  std::vector<std::string> warnings;
  if (summaries.empty()) return warnings;
  const auto slowed = std::ranges::max_element(summaries, {}, &Summary::cap_ticks);
  if (slowed->cap_ticks > 0) {
    const auto others = static_cast<std::size_t>(
        std::ranges::count_if(summaries, [](const Summary& each) { return each.cap_ticks > 0; }) - 1);
    warnings.push_back(fmt::format("the speed cap of {} m/s slowed {} in {}{}", model.speed_cap_m_s,
                                   model.points[static_cast<std::size_t>(slowed - summaries.begin())].name,
                                   counted(static_cast<std::size_t>(slowed->cap_ticks), "tick"),
                                   others == 0 ? "" : ", and acted on " + counted(others, "other point")));
  }
  const auto flung = std::ranges::find_if(model.matched_points, [&](std::size_t point) {
    const matched::Params& params = model.points[point].matched;
    return summaries[point].peak_offset_m > 2 && params.clamp_m == matched::unbounded && params.turns &&
           params.frequency_hz != matched::on_all(params.frequency_hz[0]);
  });
  if (flung != model.matched_points.end()) {
    warnings.push_back(
        fmt::format("{} went {:.3g} m from its anchor. A turning tracker can fling a point out along its softest axis: "
                    "give it a clamp_m",
                    model.points[*flung].name, summaries[*flung].peak_offset_m));
  }
  return warnings;
}

}  // namespace softsim
