#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "softsim/core/json.hpp"
#include "softsim/probe/tick_walker.hpp"

/// Where a point's momentum and energy came from and went (spec 5.3 and 5.4).
namespace softsim {

inline constexpr std::array<std::string_view, 5> momentum_terms{"kicks", "spring", "damper", "clamp", "snap"};
inline constexpr std::array<std::string_view, 7> energy_terms{"kicks", "anchor", "damping", "rounding",
                                                              "clamp", "snap",   "branch"};

/// The first row of a trajectory that its terms do not account for.
struct Imbalance {
  std::int64_t tick = 0;
  std::string_view field;  ///< "offset_q8" or "velocity_q8"; or "range" if the solver would have refused the tick.
  std::size_t axis = 0;
  q8::Q8 found = 0;
  q8::Q8 expected = 0;
};

struct Balance {
  std::array<q8::Q8Vec, momentum_terms.size()> momentum_q8{};
  q8::Q8Vec momentum_change_q8{};
  q8::Q8Vec momentum_residual_q8{};  ///< The change less the sum of the terms.
  std::array<double, energy_terms.size()> energy_q8{};
  double energy_change_q8 = 0;
  double energy_residual_q8 = 0;
  std::optional<Imbalance> first_imbalance;

  /// Every tick balances. Totals alone would let errors cancel.
  [[nodiscard]] bool closes() const;
};

/// One point's books. Each term is worked out from the row before a tick, and the change is read from the row after it.
/// No term is a remainder, so a trajectory that the solver did not make fails to close.
class Ledger {
 public:
  struct Sums {
    std::array<std::array<Int128, 3>, momentum_terms.size()> momentum{};
    std::array<Int128, 3> momentum_change{};
    std::array<Int128, energy_terms.size()> energy{};
    Int128 energy_change = 0;
  };

  void add(const q8::Spring& spring, const TickView& view);
  [[nodiscard]] Balance balance() const;

  [[nodiscard]] bool has_imbalance() const { return first_imbalance_.has_value(); }

  /// All that it holds, unless it has an imbalance.
  Sums& sums() { return sums_; }

 private:
  void add_terms(const q8::Spring& spring, const TickView& view, std::size_t axis);

  Sums sums_;
  std::optional<Imbalance> first_imbalance_;
};

Json to_json(const Balance& balance);

/// An object with each term's value under its name.
template <typename Names, typename Values, typename Result = Json>
Result by_name(const Names& names, const Values& values) {
  Result json;
  for (std::size_t term = 0; term < names.size(); ++term) json[std::string(names[term])] = values[term];
  return json;
}

}  // namespace softsim
