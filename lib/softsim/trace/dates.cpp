#include "softsim/trace/dates.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <utility>

#include "softsim/core/text.hpp"
#include "softsim/trace/cells.hpp"

namespace softsim {
namespace {

constexpr std::string_view digits = "0123456789";

/// Takes one character of `any` from the front.
bool take(std::string_view& text, std::string_view any) {
  const bool found = !text.empty() && any.find(text.front()) != nowhere;
  if (found) text.remove_prefix(1);
  return found;
}

/// Takes up to `most` digits from the front. -1 if there is none.
int take_number(std::string_view& text, std::size_t most) {
  const std::string_view number = text.substr(0, std::min(text.find_first_not_of(digits), most));
  int value = -1;
  std::from_chars(number.data(), number.data() + number.size(), value);
  text.remove_prefix(number.size());
  return value;
}

/// "2024-01-31T", "2024/1/31 " or "20240131_". Otherwise `text` stays as it was.
std::optional<std::int64_t> take_day(std::string_view& text) {
  std::string_view rest = text;
  const int year = take_number(rest, 4);
  take(rest, "-/._");
  const int month = take_number(rest, 2);
  take(rest, "-/._");
  const int day = take_number(rest, 2);
  if (year < 1000 || month < 0 || day < 0 || !take(rest, "Tt _-")) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!date.ok()) return std::nullopt;
  text = trim(rest);
  return std::chrono::sys_days(date).time_since_epoch().count();
}

/// "PM", "Z" or "+01:00". Returns false if `text` is anything else.
bool apply_ending(std::string_view text, int hour, Moment& moment) {
  const std::string word = squash(text);
  if (word == "am" || word == "pm") {
    moment.second += std::int64_t{3600} * ((word == "pm" ? 12 : 0) - (hour == 12 ? 12 : 0));
    return hour <= 12;
  }
  if (text.empty() || word == "z" || word == "utc") return true;
  const std::int64_t sign = text.front() == '-' ? -1 : 1;
  if (!take(text, "+-")) return false;
  const int hours = take_number(text, 2);
  take(text, ":");
  moment.second -= sign * (3600 * hours + 60 * std::max(0, take_number(text, 2)));
  return hours >= 0 && text.empty();
}

}  // namespace

std::optional<Moment> parse_moment(std::string_view text) {
  Moment moment{take_day(text)};
  if (!moment.day) {
    const std::size_t colon = text.find(':');
    if (colon == nowhere || colon == 0) return std::nullopt;
    const std::size_t start = text.find_last_not_of(digits, colon - 1) + 1;
    moment.date = trim(text.substr(0, start));
    if (!moment.date.empty() && moment.date.find_first_of(digits) == nowhere) return std::nullopt;
    text.remove_prefix(start);
  }
  const std::string_view between = moment.day ? ":-_." : ":";
  int hour = take_number(text, 2);
  take(text, between);
  int minute = take_number(text, 2);
  const bool has_three = take(text, between) || (!text.empty() && digits.find(text.front()) != nowhere);
  int second = has_three ? take_number(text, 2) : 0;
  moment.has_hour = has_three || moment.day || !moment.date.empty();
  if (!moment.has_hour) second = std::exchange(minute, std::exchange(hour, 0));
  if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second < 0 || second > 60) return std::nullopt;
  moment.second = 3600 * hour + 60 * minute + second;
  if (text.starts_with('.') || text.starts_with(',')) {
    const std::size_t size = std::min(text.find_first_not_of(digits, 1), text.size());
    moment.fraction = loose_number(text.substr(0, size)).value_or(0);
    text.remove_prefix(size);
  } else if (text.find_first_not_of(digits, 1) == nowhere && text.size() > 1 && take(text, ":;_-")) {
    moment.field = take_number(text, 9);
  }
  return apply_ending(trim(text), hour, moment) ? std::optional(moment) : std::nullopt;
}

}  // namespace softsim
