#include "softsim/trace/clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "softsim/core/choice.hpp"

namespace softsim {
namespace {

struct TimeUnit {
  std::string_view name;
  double per_second;
  std::string_view words;
};

constexpr std::array time_units{TimeUnit{"s", 1, "seconds"},
                                TimeUnit{"ms", 1e3, "milliseconds"},
                                TimeUnit{"us", 1e6, "microseconds"},
                                TimeUnit{"ns", 1e9, "nanoseconds"},
                                TimeUnit{"ticks", 1e7, "ticks of 100 ns"},
                                TimeUnit{"min", 1.0 / 60, "minutes"}};

/// Of a cell that is a number. It may have decimals that are all zero.
std::optional<std::int64_t> whole_number(std::string_view cell) {
  const auto parse = [](std::string_view text) {
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const std::string_view rest(stop, text.data() + text.size());
    const bool is_whole =
        rest.empty() || (rest.find_first_of(".,") == 0 && rest.find_first_not_of('0', 1) == std::string_view::npos);
    return error == std::errc() && is_whole && value >= 0 ? std::optional(value) : std::nullopt;
  };
  const std::optional<std::int64_t> plain = parse(cell);
  return plain ? plain : parse(without_dress(cell));
}

/// The unit in which `stamp` is a date from 2001 to 2049: Unix's, .NET's from the year 1, or Windows' from 1601.
const TimeUnit* unit_of_date(double stamp, double step) {
  for (const TimeUnit& unit : time_units) {
    const double s = stamp / unit.per_second;
    const auto is_recent = [&](double epoch_s) { return s - epoch_s >= 1e9 && s - epoch_s <= 2.5e9; };
    const bool is_date = unit.name == "ticks" ? is_recent(62135596800) || is_recent(11644473600) : is_recent(0);
    if (is_date && unit.name != "min" && step / unit.per_second > 1e-5 && step / unit.per_second <= 2) return &unit;
  }
  return nullptr;
}

std::string infer_time_unit(double first, std::span<const double> stamps, const std::string& name,
                            const std::string& place, Recording& recording) {
  const double step = median_step(stamps);
  const auto assume = [&](std::string_view unit, std::string_view reason) {
    recording.assumptions.push_back(fmt::format("column {} is in {}{} (--time-unit overrides)", name,
                                                choose(time_units, unit, "unit").words, reason));
    return std::string(unit);
  };
  if (const TimeUnit* unit = unit_of_date(first, step)) return assume(unit->name, ", as it then holds a date");
  const double mean = stamps.empty() ? 0 : (stamps.back() - stamps.front()) / static_cast<double>(stamps.size());
  // Many rows to each step of 1 would be over 4 kHz in milliseconds.
  if (step == 0 || (step == 1 && mean < 0.25)) return assume("s", "");
  // Under 20 frames, this is a few key poses that someone typed.
  const bool is_log = stamps.size() >= 20 || step > 250 || step < 1;
  // Steps of 0.5 or 0.98 may be those of a fast tracker, in milliseconds. Shared stamps are no steps.
  const bool is_slow = stamps.size() >= 20 && mean > 0.22;
  if (step > 1e-6 && step < 1 && !is_slow) return assume("s", "");
  const bool is_seconds = !is_log || (step > 1e-6 && step < 0.75);
  if (step >= 4e6 && step <= 1e8) return assume("ns", fmt::format(", as it then runs at {:.4g} Hz", 1e9 / step));
  if (!is_seconds && (step < 2 || step > 250)) {
    throw Error(place,
                fmt::format("column {} goes up by {:g} a row on average, and does not say its unit", name,
                            (stamps.back() - stamps.front()) / static_cast<double>(stamps.size() - 1)),
                "Give --time-unit s|ms|us|ns|ticks, or its counts a second, as in --time-unit 90Hz");
  }
  recording.warnings.push_back(
      fmt::format("column {} goes up in steps of {:g}, and is taken to be in {} (--time-unit overrides)", name, step,
                  is_seconds ? "seconds" : "milliseconds"));
  return is_seconds ? "s" : "ms";
}

/// A fourth field is a fraction of a second if it ever outgrows a timecode's frames. Those are left to be spread.
double worth_of_field(const Table& table, std::size_t column) {
  std::int64_t most = 0;
  const auto look = [&](std::string_view cell) {
    most = std::max(most, parse_moment(cell).value_or(Moment{}).field.value_or(0));
  };
  look(table.cell(column));
  std::ranges::for_each(table.preview(std::max<std::size_t>(300, 100'000 / table.header().size()))[column], look);
  if (most < 240) return 0;
  if (most < 1000) return 1e-3;
  table.fail(column, "the field after the seconds is not milliseconds or a timecode's frame",
             "Write the fraction of a second after a point");
}

}  // namespace

double Clock::read_number(Table& table) {
  const double stamp = table.number(column_).value_or(0);
  if (!first_) {
    first_ = stamp;
    if (stamp >= 0x1p53) origin_ = whole_number(table.cell(column_));
  }
  if (!origin_) return stamp;
  const std::optional<std::int64_t> whole = whole_number(table.cell(column_));
  return whole ? static_cast<double>(*whole - *origin_) : stamp - *first_;
}

double Clock::read_date(Table& table) {
  const std::optional<Moment> moment = parse_moment(table.cell(column_));
  if (!moment || (first_moment_ && moment->day.has_value() != first_moment_->day.has_value())) {
    table.fail(column_, in_quotes(table.cell(column_)) + " is not a time" + (first_moment_ ? " like the first" : ""),
               "Give a number, or a date such as 2024-01-31 13:08:31.780");
  }
  if (!first_moment_ && moment->field) field_s_ = worth_of_field(table, column_);
  const Moment& first = first_moment_ ? *first_moment_ : first_moment_.emplace(last_moment_ = *moment);
  const std::int64_t turn_s = moment->has_hour ? 86400 : 3600;
  const bool has_turned = !moment->day && last_moment_.second - moment->second > turn_s * 9 / 10;
  if (moment->date != last_moment_.date && !has_turned) {
    table.fail(column_, "the date changes, and its day cannot be told from its month",
               "Write dates with the year first, as in 2024-01-31");
  }
  if (has_turned && (moment->date.empty() || moment->date != last_moment_.date)) carried_s_ += turn_s;
  last_moment_ = *moment;
  const std::int64_t whole_s =
      86400 * (moment->day.value_or(0) - first.day.value_or(0)) + carried_s_ + moment->second - first.second;
  return static_cast<double>(whole_s) + (moment->fraction + field_s_ * static_cast<double>(moment->field.value_or(0)));
}

double Clock::read(Table& table, std::span<const double> earlier) {
  const std::string_view cell = table.cell(column_);
  if (cell.empty()) table.fail(column_, "the time is missing", "Fill it in, or remove that row");
  const bool is_date = first_moment_ || (!first_ && !is_number(cell) && parse_moment(cell));
  const double stamp = is_date ? read_date(table) : read_number(table);
  if (!earlier.empty() && stamp < earlier.back()) {
    table.fail(column_,
               is_date || origin_ ? "time runs backwards"
                                  : fmt::format("time runs backwards, from {} to {}", earlier.back(), stamp),
               "Sort the rows by time, split the file into its takes, or name another column with --map");
  }
  return stamp;
}

double per_second(const std::string& unit, const std::string& place) {
  if (!lower(unit).ends_with("hz")) return choose(time_units, unit, "unit of time", place).per_second;
  const double rate = parse_number(trim(std::string_view(unit).substr(0, unit.size() - 2))).value_or(0);
  if (rate > 0 && std::isfinite(rate)) return rate;
  throw Error(place, in_quotes(unit) + " is not a rate", "Give the counts in a second, as in 90Hz");
}

std::string settle_time_unit(const Clock& clock, std::span<const double> stamps, std::string_view stated,
                             const std::string& name, const TraceFile& file, Recording& recording) {
  const std::string& given = file.options.time_unit;
  if (clock.reads_dates()) stated = "s";
  if (!given.empty()) per_second(given, "--time-unit");
  if (!given.empty() && !stated.empty() && given != stated) {
    throw Error(file.place, fmt::format("column {} is in {}, but --time-unit says {}", name, stated, given),
                "Leave out --time-unit, or rename the column");
  }
  if (!stated.empty()) return std::string(stated);
  return given.empty() ? infer_time_unit(clock.first(), stamps, name, file.place, recording) : given;
}

bool spread_coarse_stamps(std::span<double> time_s) {
  std::size_t distinct = 1;
  for (std::size_t row = 1; row < time_s.size(); ++row) distinct += time_s[row] != time_s[row - 1] ? 1U : 0U;
  if (2 * distinct > time_s.size()) return false;
  std::vector<std::span<double>> runs;
  for (auto begin = time_s.begin(); begin != time_s.end(); begin = runs.back().end()) {
    runs.emplace_back(begin, std::find_if(begin, time_s.end(), [&](double each) { return each != *begin; }));
  }
  const double stamp_s = median_step(time_s);
  if (stamp_s < 0.049) return false;
  std::vector<double> stamps(runs.size());
  std::ranges::transform(runs, stamps.begin(), &std::span<double>::front);
  // A run at either end, or beside a gap, may fill only part of its stamp's time. It goes at the pace of the others.
  const auto is_joined = [&](std::size_t run) {
    return run > 0 && run < runs.size() && stamps[run] - stamps[run - 1] < 1.5 * stamp_s;
  };
  std::vector<double> whole_runs;
  double longest = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (is_joined(run) && is_joined(run + 1)) whole_runs.push_back(static_cast<double>(runs[run].size()));
    longest = std::max(longest, static_cast<double>(runs[run].size()));
  }
  const double usual = whole_runs.empty() ? longest : median(std::move(whole_runs));
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const auto rows = static_cast<double>(runs[run].size());
    const double places = is_joined(run) && is_joined(run + 1) ? rows : std::max(rows, usual);
    const double room_s = run + 1 < runs.size() ? std::min(stamp_s, stamps[run + 1] - stamps[run]) : stamp_s;
    double place = is_joined(run) ? 0 : places - rows;
    for (double& each : runs[run]) each += room_s * (place++ / places);
  }
  return true;
}

}  // namespace softsim
