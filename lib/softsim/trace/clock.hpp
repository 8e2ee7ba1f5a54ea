#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "softsim/trace/dates.hpp"
#include "softsim/trace/recording.hpp"
#include "softsim/trace/table.hpp"

namespace softsim {

/// Reads a table's column of time stamps: numbers of any size, or dates.
class Clock {
 public:
  explicit Clock(std::size_t column) : column_(column) {}

  /// The current row's stamp. A date gives seconds, and it and a whole number too large for a real count from the
  /// first row's. Throws if it is missing, or if it is before the last of `earlier`.
  double read(Table& table, std::span<const double> earlier);

  [[nodiscard]] bool reads_dates() const { return first_moment_.has_value(); }

  /// The first row's number, as it stands in the file.
  [[nodiscard]] double first() const { return first_.value_or(0); }

 private:
  double read_number(Table& table);
  double read_date(Table& table);

  std::size_t column_;
  std::optional<double> first_;
  std::optional<std::int64_t> origin_;
  std::optional<Moment> first_moment_;
  Moment last_moment_;
  std::int64_t carried_s_ = 0;  ///< For the midnights that no date has told.
  double field_s_ = 0;          ///< What one of a fourth field is worth.
};

/// How many of `unit` make a second: s, ms, us, ns, ticks, min, or a rate such as "90Hz". Throws, naming `place`, for
/// any other.
double per_second(const std::string& unit, const std::string& place);

/// The unit of the stamps in the column called `name`: the one that its name or the options state. Failing both, it is
/// inferred from their size and their steps, and `recording` says so. Throws if they do not settle it.
std::string settle_time_unit(const Clock& clock, std::span<const double> stamps, std::string_view stated,
                             const std::string& name, const TraceFile& file, Recording& recording);

/// If most stamps are shared by several rows, and a twentieth of a second or more apart, spreads each one's rows
/// evenly up to the next. Returns whether it did.
bool spread_coarse_stamps(std::span<double> time_s);

}  // namespace softsim
