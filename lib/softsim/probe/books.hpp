#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "softsim/probe/laws.hpp"
#include "softsim/probe/ledger.hpp"
#include "softsim/probe/matched_ledger.hpp"
#include "softsim/probe/summary.hpp"

/// All that the probes keep for each point while a trajectory goes by.
namespace softsim {

struct Books {
  /// What to keep besides the ledgers.
  struct Extras {
    bool excursions = true;  ///< Not for stored rows, whose squares may overflow.
    bool invariances = false;
  };

  Books(const Model& model, const Extras& extras);

  // For each q8 slot.
  std::vector<Ledger> ledgers;
  std::vector<std::int64_t> cap_ticks;
  std::vector<Excursion> excursions;
  std::vector<Invariance> invariances;

  // For each matched slot.
  std::vector<MatchedLedger> matched_ledgers;
  std::vector<MatchedExcursion> matched_excursions;

  /// For each adaptive count from 0, the ticks that had it. Empty unless some point asks for one.
  std::vector<std::int64_t> adaptive_ticks;

  /// It needs the excursions.
  [[nodiscard]] Summary summary(const Model& model, std::size_t point) const;

  [[nodiscard]] bool closes(const Point& point) const;

  /// Those of `motion_warnings`, and that the snap holds a q8 point which has sub-steps.
  [[nodiscard]] std::vector<std::string> warnings(const Model& model) const;
};

/// Enters each tick of a trajectory in some books. Both arguments outlive it.
class Bookkeeper {
 public:
  Bookkeeper(const Model& model, Books& books, std::size_t threads);

  /// The first row of the first block is where the books stand.
  void add(const Block& block);

 private:
  /// Of a matched point, from one block to the next.
  struct Carried {
    matched::State state;
    double span_s = 0;
    matched::Responses responses{};  ///< For that span.
  };

  void add_matched(const Block& block, std::size_t row, std::size_t slot);

  const Model* model_;
  Books* books_;
  std::size_t threads_;
  TickWalker walker_;
  std::vector<Carried> carried_;
  bool has_started_ = false;
};

/// `closes`, `points` for the q8 points, and `matched_points`.
Json ledgers_to_json(const Model& model, const Books& books);

/// The range, the mean count, and how many ticks had each from `min` on. Null unless some point asks for it.
Json adaptive_to_json(const Model& model, const Books& books);

/// That the speed cap acted, and that a matched point was flung far out, from a summary of each point.
std::vector<std::string> motion_warnings(const Model& model, const std::vector<Summary>& summaries);

}  // namespace softsim
