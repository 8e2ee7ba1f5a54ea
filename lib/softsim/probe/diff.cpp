#include "softsim/probe/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/error_growth.hpp"
#include "softsim/probe/part_pairs.hpp"
#include "softsim/scene/model.hpp"

namespace softsim {
namespace {

double tolerance_in_q8(std::string_view text, double unit_m) {
  if (text.empty()) return 0;
  const std::size_t unit_at = std::min(text.find_first_of("mqQ"), text.size());
  const std::string unit = lower(text.substr(unit_at));
  const double number = parse_number(trim(text.substr(0, unit_at))).value_or(-1);
  if (number >= 0 && std::isfinite(number)) {
    if (unit.empty() || unit == "q8") return number;
    if (unit == "m" || unit == "mm") return number / (unit == "m" ? 1 : 1000) / to_m(1.0, unit_m);
  }
  throw Error("--tolerance", in_quotes(text) + " is not a distance", "Give a number of Q8, or one such as 0.5mm");
}

/// Rows, each of one part at one tick, that only one side has.
struct Gap {
  std::int64_t rows = 0;
  std::optional<std::int64_t> first_tick;

  void add(std::int64_t tick) {
    if (tick == 0) return;  // A port need not print the seated state.
    ++rows;
    if (!first_tick) first_tick = tick;
  }
};

struct Difference {
  std::int64_t tick = 0;
  const PartPair* pair = nullptr;
  std::size_t word = 0;
  double a = 0;
  double b = 0;
  double error_q8 = 0;  ///< Infinite if either is not a number.
};

class Comparison {
 public:
  Comparison(std::vector<PartPair> pairs, double unit_m, double tolerance_q8)
      : pairs_(std::move(pairs)), unit_m_(unit_m), tolerance_q8_(tolerance_q8), differences_(pairs_.size()) {}

  /// Either frame is null if its side lacks this tick.
  void add(std::int64_t tick, const Frame* a, const Frame* b) {
    const std::int64_t differing_before = differing_;
    std::optional<double> greatest_q8;
    for (const PartPair& pair : pairs_) {
      const Words* ours = words_of(a, pair.a);
      const Words* theirs = words_of(b, pair.b);
      if (ours != nullptr && theirs != nullptr) {
        greatest_q8 = std::max(greatest_q8.value_or(0), compare(tick, pair, *ours, *theirs));
      } else if (ours != theirs) {
        gaps_[ours == nullptr ? 1 : 0].add(tick);
      }
    }
    if (!greatest_q8) return;
    ++ticks_;
    has_stepped_ = has_stepped_ || tick != 0;
    if (differing_ > differing_before) ++differing_ticks_;
    growth_.add(tick, *greatest_q8);
  }

  [[nodiscard]] const std::array<Gap, 2>& gaps() const { return gaps_; }
  [[nodiscard]] bool has_stepped() const { return has_stepped_; }
  [[nodiscard]] bool agrees() const { return differing_ == 0; }

  [[nodiscard]] Json report() const {
    std::bitset<word_count> words;
    std::vector<Difference> firsts;
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      words |= pairs_[pair].words;
      if (const std::optional<Difference>& first = differences_[pair]) firsts.push_back(*first);
    }
    std::ranges::stable_sort(firsts, {}, &Difference::tick);
    Json by_part = Json::array();
    for (const Difference& first : firsts) by_part.push_back(to_json(first));
    Json fields = Json::array();
    for (std::size_t word = 0; word < word_count; ++word) {
      if (words[word]) fields.push_back(word_name(word));
    }
    return {{"tolerance_q8", tolerance_q8_},
            {"unit_m", unit_m_},
            {"ticks", ticks_},
            {"parts", pairs_.size()},
            {"fields", std::move(fields)},
            {"values_compared", compared_},
            {"values_differing", differing_},
            {"ticks_differing", differing_ticks_},
            {"first_difference", firsts.empty() ? Json() : by_part[0]},
            {"first_by_part", by_part},
            {"first_row", first_row_},
            {"worst_difference", worst_ ? to_json(*worst_) : Json()},
            {"growth", growth_.report()}};
  }

 private:
  static const Words* words_of(const Frame* frame, std::size_t part) {
    if (frame == nullptr) return nullptr;
    const std::optional<Words>& words = frame->parts[part];
    return words ? &*words : nullptr;
  }

  [[nodiscard]] double error_of(std::size_t word, const Words& a, const Words& b) const {
    return std::abs(a[word] - b[word]) / (word >= first_word_in_metres ? to_m(1.0, unit_m_) : 1);
  }

  /// Returns the greatest error.
  double compare(std::int64_t tick, const PartPair& pair, const Words& a, const Words& b) {
    double greatest_q8 = 0;
    for (std::size_t word = 0; word < word_count; ++word) {
      if (!pair.words[word]) continue;
      ++compared_;
      const bool is_in_metres = word >= first_word_in_metres;
      double error_q8 = error_of(word, a, b);
      // Beside their integers, metres count only if they are of another Q8. A spreadsheet keeps too few digits for
      // more.
      if (is_in_metres && pair.words[word - first_word_in_metres] && error_q8 < tolerance_q8_ + 0.5) continue;
      if (error_q8 == 0) continue;
      if (std::isnan(error_q8)) error_q8 = HUGE_VAL;
      const Difference difference{tick, &pair, word, a[word], b[word], error_q8};
      if (!worst_ || error_q8 > worst_->error_q8 * (1 + 1e-6)) worst_ = difference;
      greatest_q8 = std::max(greatest_q8, error_q8);
      if (error_q8 <= tolerance_q8_) continue;
      ++differing_;
      std::optional<Difference>& first = differences_[static_cast<std::size_t>(&pair - pairs_.data())];
      if (!first) first = difference;
      if (first_row_.empty()) keep_row(tick, pair, a, b);
    }
    return greatest_q8;
  }

  /// Its other words tell which step went wrong.
  void keep_row(std::int64_t tick, const PartPair& pair, const Words& a, const Words& b) {
    for (std::size_t word = 0; word < word_count; ++word) {
      if (pair.words[word]) first_row_.push_back(to_json({tick, &pair, word, a[word], b[word], error_of(word, a, b)}));
    }
  }

  static Json to_json(const Difference& difference) {
    const auto shown = [&](double value) {
      if (!std::isfinite(value)) return Json();
      const bool is_whole =
          difference.word < first_word_in_metres && value == std::floor(value) && std::abs(value) < 0x1p62;
      return is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
    };
    return {{"tick", difference.tick},  {"part", difference.pair->name}, {"field", word_name(difference.word)},
            {"a", shown(difference.a)}, {"b", shown(difference.b)},      {"error_q8", shown(difference.error_q8)}};
  }

  std::vector<PartPair> pairs_;
  double unit_m_;
  double tolerance_q8_;
  std::vector<std::optional<Difference>> differences_;  ///< The first of each pair.
  std::optional<Difference> worst_;
  Json first_row_ = Json::array();
  std::array<Gap, 2> gaps_;
  ErrorGrowth growth_;
  bool has_stepped_ = false;  ///< A tick besides the seated state was compared.
  std::int64_t ticks_ = 0;
  std::int64_t differing_ticks_ = 0;
  std::int64_t compared_ = 0;
  std::int64_t differing_ = 0;
};

void walk(Trajectory& a, Trajectory& b, std::int64_t tick_offset, Comparison& comparison, const Progress& progress) {
  const auto last_tick = static_cast<double>(std::max<std::int64_t>({1, a.last_tick, b.last_tick + tick_offset}));
  Frame ours;
  Frame theirs;
  bool has_ours = a.next(ours);
  bool has_theirs = b.next(theirs);
  while (has_ours || has_theirs) {
    const std::int64_t our_tick = has_ours ? ours.tick : INT64_MAX;
    const std::int64_t their_tick = has_theirs ? theirs.tick + tick_offset : INT64_MAX;
    const std::int64_t tick = std::min(our_tick, their_tick);
    progress("comparing", std::max(0.0, static_cast<double>(tick) / last_tick));
    comparison.add(tick, our_tick == tick ? &ours : nullptr, their_tick == tick ? &theirs : nullptr);
    if (our_tick == tick) has_ours = a.next(ours);
    if (their_tick == tick) has_theirs = b.next(theirs);
  }
}

Json to_json(const Trajectory& side, const Gap& gap, const std::vector<std::string>& unpaired) {
  return {{"file", printable(side.place)},
          {"trajectory", side.kind},
          {"unmatched_parts", unpaired},
          {"unmatched_rows", gap.rows},
          {"first_unmatched_tick", or_null(gap.first_tick)}};
}

}  // namespace

Json diff_report(Trajectory a, Trajectory b, const DiffOptions& options, const Progress& progress) {
  require_in({-1e15, 1e15}, static_cast<double>(options.tick_offset), "--tick-offset");
  const double unit_m = a.unit_m.value_or(b.unit_m.value_or(Scene{}.unit_m));
  const Pairing pairing = pair_parts(a, b, options.part);
  Comparison comparison(pairing.pairs, unit_m, tolerance_in_q8(options.tolerance, unit_m));
  walk(a, b, options.tick_offset, comparison, progress);
  if (!comparison.has_stepped()) {
    throw Error("", "the two have no tick in common after tick 0",
                "Dump more ticks, or line them up with --tick-offset");
  }

  const auto& [ours, theirs] = comparison.gaps();
  const bool is_complete =
      ours.rows == 0 && theirs.rows == 0 && pairing.unpaired[0].empty() && pairing.unpaired[1].empty();
  Json report{{"passed", comparison.agrees() && (is_complete || options.common)},
              {"agrees", comparison.agrees()},
              {"complete", is_complete},
              {"a", to_json(a, ours, pairing.unpaired[0])},
              {"b", to_json(b, theirs, pairing.unpaired[1])}};
  report.update(comparison.report());
  Json& warnings = report["warnings"] = pairing.warnings;
  for (const Trajectory* side : {&a, &b}) {
    for (const std::string& warning : side->warnings) warnings.push_back(printable(side->place) + ": " + warning);
    if (!side->is_changed) continue;
    const std::string cause = "it has changed since it was written: it is damaged, or was edited";
    if (report["passed"] == true)
      throw Error(side->place, cause, "Copy it again, or run it again", Error::Kind::damaged);
    warnings.push_back(printable(side->place) + ": " + cause);
  }
  if (a.rate_hz && b.rate_hz && a.rate_hz != b.rate_hz) {
    warnings.push_back(
        fmt::format("the runs tick at {} and {} Hz, and are compared by tick, not by time", *a.rate_hz, *b.rate_hz));
  }
  return report;
}

}  // namespace softsim
