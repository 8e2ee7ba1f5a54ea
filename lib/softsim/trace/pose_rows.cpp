// The rows of a table of poses, once its columns are known.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "softsim/core/error.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/clock.hpp"
#include "softsim/trace/columns.hpp"
#include "softsim/trace/grip_columns.hpp"
#include "softsim/trace/time_column.hpp"

namespace softsim {
namespace {

/// Nothing if a cell is empty, or if the whole position is a word for no value. A rotation with no values reads as
/// zero, so a tracker that never has one keeps its positions. Angles go in x, y and z, with a w of 1.
std::optional<Pose> read_pose(Table& table, const TrackerColumns& columns) {
  const auto has_none = [&](std::span<const std::size_t> cells) {
    return std::isnan(table.number_if_plain(cells[0])) &&
           std::ranges::all_of(cells, [&](std::size_t column) { return is_absent(table.cell(column)); });
  };
  if (has_none(columns.position)) return std::nullopt;
  bool whole = true;
  const auto cell = [&](std::size_t column) {
    const std::optional<double> value = table.number(column);
    whole = whole && value;
    return value.value_or(0);
  };
  Pose pose{{cell(columns.position[0]), cell(columns.position[1]), cell(columns.position[2])}, {}};
  if (const std::vector<std::size_t>& at = columns.rotation; !at.empty()) {
    pose.rotation =
        has_none(at) ? Quat{0, 0, 0, 0} : Quat{cell(at[0]), cell(at[1]), cell(at[2]), at.size() == 4 ? cell(at[3]) : 1};
  }
  return whole ? std::optional(pose) : std::nullopt;
}

/// The quick way, for cells that are all plain numbers. If they are not, returns false.
bool read_plain_pose(const Table& table, const TrackerColumns& columns, Pose& pose) {
  const auto cell = [&](std::size_t column) { return table.number_if_plain(column); };
  Vec3& p = pose.position_m;
  Quat& q = pose.rotation;
  p = {cell(columns.position[0]), cell(columns.position[1]), cell(columns.position[2])};
  if (const std::vector<std::size_t>& at = columns.rotation; !at.empty()) {
    q = {cell(at[0]), cell(at[1]), cell(at[2]), at.size() == 4 ? cell(at[3]) : 1};
  }
  return !std::isnan((p.x + p.y) + (p.z + q.x) + (q.y + q.z) + q.w);
}

/// The rows of one device, or all rows. Until `Reader::finish`, a sample's time is its frame's stamp.
struct Stream {
  GripReader grips;
  std::vector<double> stamps;
  std::vector<std::size_t> lines;
  std::vector<RawTracker> trackers;
  std::vector<std::vector<std::size_t>> missed;  ///< For each tracker, the frames in which it has no sample.

  /// Gives the samples their frames' stamps again.
  void restamp() {
    for (std::size_t index = 0; index < trackers.size(); ++index) {
      std::size_t frame = 0;
      auto next_missed = missed[index].begin();
      for (Sample& sample : trackers[index].samples) {
        for (; next_missed != missed[index].end() && *next_missed == frame; ++next_missed) ++frame;
        sample.time_s = stamps[frame++];
      }
    }
  }
};

/// Rows that take turns among devices would read as one tracker that leaps between them.
void require_one_device(const RawTracker& tracker, bool is_alone, const std::string& place) {
  const std::span<const Sample> samples =
      std::span(tracker.samples).first(std::min<std::size_t>(tracker.samples.size(), 400));
  const auto usual_distance = [&](std::size_t apart) {
    std::vector<double> distances;
    for (std::size_t row = apart; row < samples.size(); ++row)
      distances.push_back(distance(samples[row - apart], samples[row]));
    return median(std::move(distances));
  };
  // A coarse wave repeats exactly. Devices that take turns move a little. Two may be as close as a pair of eyes.
  for (std::size_t devices = 2; devices <= 16 && 10 * devices <= samples.size(); ++devices) {
    const double moved = usual_distance(devices);
    if (moved > 1e-9 && usual_distance(1) > (devices == 2 ? std::max(0.03, 3 * moved) : std::max(0.1, 10 * moved))) {
      throw Error(
          place,
          fmt::format("the rows seem to take turns among {} devices, and no column is known to say which", devices),
          is_alone
              ? R"(Name it with --map FILE, as in {"device_column": "source"}, or give null there if there is none)"
              : R"(Split the file into one for each, or give --map FILE with {"device_column": null} if they are one)");
    }
  }
}

class Reader {
 public:
  Reader(Table& table, Columns& columns, const TraceFile& file, Recording& recording)
      : table_(&table),
        columns_(&columns),
        file_(&file),
        recording_(&recording),
        clock_(columns.time.column.value_or(0)) {
    const TimeSource& time = columns.time;
    may_fall_ = time.holds_steps.value_or(time.column && may_hold_steps(table.header()[*time.column]));
  }

  void read_rows() {
    std::optional<std::size_t> cut_off_line;
    while (table_->next_row()) {
      if (is_cut_in_time()) {
        cut_off_line = table_->line();
      } else {
        read_row(stream_of_row());
      }
    }
    if (!cut_off_line) cut_off_line = table_->cut_off_line();
    if (cut_off_line) recording_->warnings.push_back(cut_off_warning(*cut_off_line));
  }

  void finish() {
    if (streams_.empty()) add_stream("");
    Stream& busiest = *std::ranges::max_element(streams_, {}, [](const Stream& each) { return each.stamps.size(); });
    if (columns_->may_take_turns && !busiest.trackers.empty()) {
      require_one_device(busiest.trackers[0], busiest.trackers.size() == 1, file_->place);
    }
    const double per_s = settle_time(busiest);
    bool was_spread = false;
    for (Stream& stream : streams_) {
      for (double& stamp : stream.stamps) stamp /= per_s;
      const bool is_spread = spread_coarse_stamps(stream.stamps);
      was_spread = was_spread || is_spread;
      if (per_s != 1 || is_spread || columns_->time.holds_steps.value_or(false)) stream.restamp();
      stream.grips.finish(stream.stamps, *recording_);
      for (RawTracker& tracker : stream.trackers) {
        tracker.missing = stream.stamps.size() - tracker.samples.size();
        if (columns_->device) tracker.usual_step_s = median_step(stream.stamps);
        recording_->trackers.push_back(std::move(tracker));
      }
    }
    if (was_spread) {
      recording_->warnings.emplace_back(
          "the time stamps are coarse, so the rows of each are spread evenly up to the next");
    }
    recording_->time_s = std::move(busiest.stamps);
    recording_->lines = std::move(busiest.lines);
  }

 private:
  /// Whether the file stops in its last column, the time, and that has come out too early.
  [[nodiscard]] bool is_cut_in_time() const {
    const std::size_t last = table_->header().size() - 1;
    if (!table_->ends_abruptly() || columns_->time.column != last || last_stamp_.empty() || may_fall_) return false;
    const std::string_view cell = table_->cell(last);
    if (clock_.reads_dates()) return cell.size() < last_stamp_.size();
    return cell.empty() || loose_number(cell).value_or(HUGE_VAL) < loose_number(last_stamp_).value_or(0) ||
           (cell == last_stamp_ && !columns_->device && streams_[0].stamps.size() > 1 &&
            streams_[0].stamps.back() > streams_[0].stamps.end()[-2]);
  }

  void add_stream(std::string_view device) {
    if ((streams_.size() + 1) * columns_->trackers.size() > most_trackers) {
      throw Error(at_line(file_->place, table_->line()), fmt::format("there are over {} trackers", most_trackers),
                  "Export fewer, or say with --map which columns are wanted");
    }
    Stream& stream = streams_.emplace_back(Stream{{*table_, device}});
    stream.missed.resize(columns_->trackers.size());
    for (const TrackerColumns& each : columns_->trackers) {
      stream.trackers.push_back({.name_in_file = columns_->device ? printable(device) : each.name_in_file,
                                 .has_rotation = !each.rotation.empty(),
                                 .units = each.units,
                                 .name = columns_->device ? "" : each.name,
                                 .is_joint = each.is_joint});
    }
  }

  Stream& stream_of_row() {
    if (!columns_->device) {
      if (streams_.empty()) add_stream("");
      return streams_[0];
    }
    const std::string_view device = table_->cell(*columns_->device);
    if (device.empty()) table_->fail(*columns_->device, "the device is missing", "Fill it in, or remove that row");
    const auto [entry, is_new] = stream_of_device_.try_emplace(lower(device), streams_.size());
    if (is_new) add_stream(device);
    return streams_[entry->second];
  }

  double read_stamp(const Stream& stream) {
    const TimeSource& time = columns_->time;
    if (!time.column) return static_cast<double>(stream.stamps.size());
    last_stamp_ = table_->cell(*time.column);
    if (!time.nanoseconds) return clock_.read(*table_, may_fall_ ? std::span<const double>() : stream.stamps);
    const double whole_s = clock_.read(*table_, {});
    return (whole_s - clock_.first()) + table_->number(*time.nanoseconds).value_or(0) / 1e9;
  }

  void read_row(Stream& stream) {
    const std::size_t frame = stream.stamps.size();
    const double stamp = read_stamp(stream);
    stream.stamps.push_back(stamp);
    stream.lines.push_back(table_->line());
    stream.grips.read_row(*table_, frame);
    for (std::size_t index = 0; index < stream.trackers.size(); ++index) {
      std::vector<Sample>& samples = stream.trackers[index].samples;
      const TrackerColumns& columns = columns_->trackers[index];
      Sample& sample = samples.emplace_back();
      sample.time_s = stamp;
      if (!read_plain_pose(*table_, columns, sample.pose)) {
        const std::optional<Pose> pose = read_pose(*table_, columns);
        if (!pose) {
          samples.pop_back();
          stream.missed[index].push_back(frame);
          continue;
        }
        sample.pose = *pose;
      }
      if (++samples_ > most_samples) require_room(static_cast<double>(samples_), file_->content.size(), file_->place);
    }
    if (frame == 1000 && !columns_->device) make_room(stream);
    if (const auto label = columns_->synthetic; label && !recording_->synthetic) {
      recording_->synthetic = table_->cell(*label).starts_with('1') || lower(table_->cell(*label)) == "true";
    }
  }

  /// Growing by doubling would copy every sample, and hold it twice.
  void make_room(Stream& stream) const {
    const std::size_t rows = stream.stamps.size() + table_->rows_left() * 5 / 4;
    for (RawTracker& tracker : stream.trackers) {
      const std::size_t likely = rows * tracker.samples.size() / stream.stamps.size();
      reserve_large(tracker.samples, std::min(likely, most_samples / stream.trackers.size()));
    }
    reserve_large(stream.stamps, std::min(rows, most_samples));
    reserve_large(stream.lines, std::min(rows, most_samples));
  }

  /// Makes the stamps a running clock. Returns how many make a second.
  double settle_time(const Stream& busiest) {
    TimeSource& time = columns_->time;
    if (!time.column) return time.rate_hz;
    const std::string name = in_quotes(table_->header()[*time.column]);
    if (!time.holds_steps && may_fall_) {
      // A first step of 0 and then steady ones never fall either.
      const std::vector<double>& stamps = busiest.stamps;
      time.holds_steps = !std::ranges::is_sorted(stamps) || (stamps.size() > 2 && stamps[1] == stamps.back());
      if (*time.holds_steps) recording_->assumptions.push_back(name + " holds each row's step (--map overrides)");
    }
    for (Stream& stream : streams_) {
      if (time.holds_steps.value_or(false))
        std::partial_sum(stream.stamps.begin(), stream.stamps.end(), stream.stamps.begin());
      if (const auto fall = std::ranges::is_sorted_until(stream.stamps); fall != stream.stamps.end()) {
        throw Error(at_line(file_->place, stream.lines[static_cast<std::size_t>(fall - stream.stamps.begin())]),
                    "time runs backwards", "Sort the rows by time, or split the file into its takes");
      }
    }
    if (time.unit.empty() && recording_->format == "euroc" && file_->options.time_unit.empty()) time.unit = "ns";
    time.unit = settle_time_unit(clock_, busiest.stamps, time.unit, name, *file_, *recording_);
    return per_second(time.unit, file_->place);
  }

  Table* table_;
  Columns* columns_;
  const TraceFile* file_;
  Recording* recording_;
  Clock clock_;
  bool may_fall_ = false;
  std::string_view last_stamp_;
  std::size_t samples_ = 0;
  std::vector<Stream> streams_;
  std::map<std::string, std::size_t> stream_of_device_;
};

}  // namespace

void read_poses(Table& table, Columns& columns, const TraceFile& file, Recording& recording) {
  Reader reader(table, columns, file, recording);
  reader.read_rows();
  reader.finish();
  bool has_angles = false;
  for (std::size_t index = 0; index < columns.trackers.size(); ++index) {
    if (columns.trackers[index].rotation.size() != 3) continue;
    has_angles = true;
    const std::span<RawTracker> all(recording.trackers);
    convert_angles(columns.device ? all : all.subspan(index, 1), columns.trackers[index], file, recording);
  }
  if (!has_angles && !(file.options.euler.empty() && file.options.angle_unit.empty())) {
    recording.warnings.emplace_back("no columns are read as angles, so --euler and --angle-unit do nothing");
  }
}

}  // namespace softsim
