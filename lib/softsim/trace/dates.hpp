#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace softsim {

/// A date and a time of day, or the time alone, as loggers and spreadsheets write them.
struct Moment {
  std::optional<std::int64_t> day;  ///< Since 1970, if the date starts with its year.
  std::string_view date;            ///< Any other date, as it stands. Whether its day or month is first is not known.
  std::int64_t second = 0;          ///< Of the day, in UTC if there is a zone.
  double fraction = 0;
  std::optional<std::int64_t> field;  ///< A fourth field, as in 13:08:31:780: milliseconds, or a timecode's frame.
  bool has_hour = true;               ///< A spreadsheet shows 08:31.8.
};

/// Nothing unless `text` is one.
std::optional<Moment> parse_moment(std::string_view text);

}  // namespace softsim
