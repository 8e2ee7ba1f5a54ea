// Trackers, by the values of a table that has no header.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "softsim/core/error.hpp"
#include "softsim/trace/columns.hpp"

namespace softsim {
namespace {

/// The first rows, by column. NaN where there is no number.
using Values = std::vector<std::vector<double>>;

Values first_values(const Table& table) {
  Values values;
  for (const std::vector<std::string_view>& cells : table.preview(200)) {
    std::vector<double>& column = values.emplace_back(cells.size());
    std::ranges::transform(cells, column.begin(), [](auto cell) { return loose_number(cell).value_or(NAN); });
  }
  return values;
}

/// How far from 1 the norm of four columns usually is. Rows of zeros do not count.
double norm_error(const Values& values, std::size_t first) {
  if (first + 4 > values.size()) return HUGE_VAL;
  std::vector<double> errors;
  for (std::size_t row = 0; row < values[first].size(); ++row) {
    const Quat q{values[first][row], values[first + 1][row], values[first + 2][row], values[first + 3][row]};
    if (dot(q, q) > 0) errors.push_back(std::abs(std::sqrt(dot(q, q)) - 1));
  }
  return errors.empty() ? HUGE_VAL : quantile(std::move(errors), 0.9);
}

/// Whether three columns can be a position: they hold numbers, and not only whole ones, as the parts of a date do.
bool may_be_position(const Values& values, std::size_t first) {
  if (first + 3 > values.size()) return false;
  const auto columns = std::span(values).subspan(first, 3);
  const auto has = [](auto test) { return [=](const auto& column) { return std::ranges::any_of(column, test); }; };
  return std::ranges::all_of(columns, has([](double each) { return !std::isnan(each); })) &&
         (std::ranges::any_of(columns, has([](double each) { return each - std::floor(each) > 0; })) ||
          std::ranges::none_of(columns, has([](double each) { return std::abs(each) > 0; })));
}

/// A position and a quaternion side by side, in either order, as often as they come.
std::vector<TrackerColumns> find_poses(const Values& values, std::size_t free) {
  std::vector<TrackerColumns> poses;
  std::optional<bool> position_leads;
  for (std::size_t at = free; at < values.size(); ++at) {
    const double error = norm_error(values, at);
    // A small coordinate beside three parts of a quaternion can pass too, but less well.
    const auto is_better = [&](std::size_t later) { return norm_error(values, at + later) < error; };
    if (error > 0.02 || is_better(1) || is_better(2) || is_better(3)) continue;
    const bool leads = at >= free + 3 && may_be_position(values, at - 3);
    if (!position_leads) position_leads = leads;
    if (*position_leads ? !leads : !may_be_position(values, at + 4)) continue;
    const std::size_t x = *position_leads ? at - 3 : at + 4;
    poses.push_back({fmt::format("pose_{}", poses.size() + 1), "", {x, x + 1, x + 2}, {at, at + 1, at + 2, at + 3}});
    free = std::max(x + 3, at + 4);
    at = free - 1;
  }
  return poses;
}

double usual(std::vector<double> column) {
  std::erase_if(column, [](double each) { return std::isnan(each); });
  return median(std::move(column));
}

/// The highest, if it is at the height of a head in metres or centimetres.
TrackerColumns* find_head(const Values& values, std::vector<TrackerColumns>& poses) {
  const auto height = [&](const TrackerColumns& pose) { return usual(values[pose.position[1]]); };
  TrackerColumns& highest = *std::ranges::max_element(poses, {}, height);
  const double up = height(highest);
  return (up > 1 && up < 2.2) || (up > 100 && up < 220) ? &highest : nullptr;
}

/// The cosine of its usual tilt from +Y, if w is last. If w is first, it is the negative of that.
double uprightness(const Values& values, const TrackerColumns& pose) {
  std::vector<double> cosines;
  for (std::size_t row = 0; row < values[0].size(); ++row) {
    const auto square = [&](std::size_t part) {
      return values[pose.rotation[part]][row] * values[pose.rotation[part]][row];
    };
    cosines.push_back(square(1) + square(3) - square(0) - square(2));
  }
  return usual(std::move(cosines));
}

void put_w_first(std::vector<TrackerColumns>& poses) {
  for (TrackerColumns& pose : poses) std::ranges::rotate(pose.rotation, pose.rotation.begin() + 1);
}

/// Three rows of a matrix's rotation have norms of 1 too, and would pass for parts of poses.
void refuse_matrices(const Values& values, const std::string& place) {
  const auto product = [&](std::size_t a, std::size_t b, std::size_t row) {
    return values[a][row] * values[b][row] + values[a + 1][row] * values[b + 1][row] +
           values[a + 2][row] * values[b + 2][row];
  };
  const auto is_rotation = [&](std::size_t a, std::size_t apart, std::size_t row) {
    const std::size_t b = a + apart;
    const std::size_t c = b + apart;
    return std::ranges::all_of(std::array{product(a, a, row) - 1, product(b, b, row) - 1, product(c, c, row) - 1,
                                          product(a, b, row), product(a, c, row), product(b, c, row)},
                               [](double error) { return std::abs(error) < 0.02; });
  };
  const std::size_t rows = values[0].size();
  for (const std::size_t apart : {4U, 3U}) {
    for (std::size_t first = 0; rows > 0 && first + 2 * apart + 3 <= values.size(); ++first) {
      if (!is_rotation(first, apart, rows / 2) || !is_rotation(first, apart, rows - 1)) continue;
      throw Error(
          place, fmt::format("the columns from {} on hold a matrix, whose rotation is not read", first + 1),
          R"(Say which are its position with --map FILE, as in {"trackers": {"head": {"position": [5, 9, 13]}}})");
    }
  }
}

/// A time, a position and a quaternion. EuRoC's has whole nanoseconds, and may go on with more. ORB-SLAM writes TUM's
/// order after nanoseconds that have decimals.
bool take_as_robot_log(const Values& values, std::string_view stamp, std::vector<TrackerColumns>& poses,
                       Recording& recording) {
  if (poses.size() != 1 || poses[0].position[0] != 1 || poses[0].rotation[0] != 4) return false;
  const bool has_ns = values[0][0] > 1e18;
  const bool is_euroc =
      has_ns && (values.size() == 17 || (values.size() == 8 && stamp.find_first_of(".,") == std::string_view::npos));
  if (!is_euroc && values.size() != 8) return false;
  if (!is_euroc && find_head(values, poses) != nullptr && uprightness(values, poses[0]) < -0.5) {
    recording.warnings.emplace_back("with w last, a head would be upside down: check the quaternion's order (--map)");
  }
  recording.format = is_euroc ? "euroc" : "tum";
  // Both orders are written in eight columns with nanoseconds.
  (has_ns && values.size() == 8 ? recording.warnings : recording.assumptions)
      .push_back(fmt::format("the columns are {} (--map overrides)", is_euroc
                                                                         ? "EuRoC's: time, x, y, z, qw, qx, qy, qz"
                                                                         : "TUM's: time, x, y, z, qx, qy, qz, qw"));
  poses[0].name_in_file = "root";
  if (is_euroc) put_w_first(poses);
  return true;
}

void settle_order(const Values& values, std::vector<TrackerColumns>& poses, Recording& recording) {
  TrackerColumns* head = find_head(values, poses);
  const double upright = head != nullptr ? uprightness(values, *head) : 0;
  if (poses.size() == 1) poses[0].name_in_file = "root";
  if (head != nullptr) head->name_in_file = "head";
  for (const TrackerColumns& pose : poses) {
    recording.assumptions.push_back(fmt::format("columns {} to {} are the position of {}{} (--map overrides)",
                                                pose.position[0] + 1, pose.position[2] + 1, pose.name_in_file,
                                                &pose == head ? ", by its height" : ""));
  }
  if (std::abs(upright) > 0.5) {
    recording.assumptions.push_back(fmt::format("quaternions have w {}, as the head is then upright (--map overrides)",
                                                upright > 0 ? "last" : "first"));
    if (upright < 0) put_w_first(poses);
    return;
  }
  recording.warnings.push_back(fmt::format(
      "columns {} to {} are a quaternion, but nothing says where its w is, so rotations are ignored (see --map)",
      poses[0].rotation[0] + 1, poses[0].rotation[3] + 1));
  for (TrackerColumns& pose : poses) pose.rotation.clear();
}

}  // namespace

std::vector<TrackerColumns> find_unnamed_trackers(const Table& table, const TraceFile& file, Recording& recording) {
  const Values values = first_values(table);
  refuse_matrices(values, file.place);
  const bool has_rate = file.options.frame_rate_hz || file.mapped("time");
  std::vector<TrackerColumns> poses = find_poses(values, has_rate && values.size() % 7 == 0 ? 0 : 1);
  if (!poses.empty()) {
    if (!take_as_robot_log(values, table.preview(1)[0][0], poses, recording)) settle_order(values, poses, recording);
    return poses;
  }
  if (const std::size_t x = values.size() - 3; values.size() == 4 || (values.size() == 3 && has_rate)) {
    recording.assumptions.push_back(fmt::format("columns {} to {} are a position (--map overrides)", x + 1, x + 3));
    return {{"root", "", {x, x + 1, x + 2}}};
  }
  throw Error(
      file.place,
      fmt::format("no header line names a position, and the values of its {} columns do not show one", values.size()),
      R"(Say which they are with --map FILE, as in {"time": {"column": 1}, "trackers": {"head": {"position": [2, 3, 4]}}})");
}

}  // namespace softsim
