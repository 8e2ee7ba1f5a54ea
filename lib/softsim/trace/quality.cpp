// Faults that are reported and left in. None of this changes a run, so the spec does not fix it.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "softsim/math/elementary.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

using Piece = std::span<const Sample>;

void find_gaps(Piece piece, double usual_step_s, Incidents& gaps) {
  for (std::size_t index = 1; index < piece.size(); ++index) {
    const double step_s = piece[index].time_s - piece[index - 1].time_s;
    if (step_s > std::max(0.05, 2.5 * usual_step_s)) gaps.add(step_s, piece[index - 1].time_s);
  }
}

/// The samples `stride` before and after one, or the ends of the piece if they are nearer.
struct Neighbours {
  Neighbours(Piece piece, std::size_t index, std::size_t stride)
      : before(&piece[index - std::min(index, stride)]),
        middle(&piece[index]),
        after(&piece[std::min(index + stride, piece.size() - 1)]) {}

  /// How far the middle one is from the straight line between the others, at its time.
  [[nodiscard]] double bend_m() const {
    const double share = (middle->time_s - before->time_s) / (after->time_s - before->time_s);
    const Vec3& start = before->pose.position_m;
    return length(middle->pose.position_m - start - (after->pose.position_m - start) * share);
  }

  /// Whether it goes over 2 cm to the middle one, and comes back over 2 cm.
  [[nodiscard]] bool doubles_back() const {
    return std::min(distance(*before, *middle), distance(*middle, *after)) > std::max(0.02, distance(*before, *after));
  }

  const Sample* before;
  const Sample* middle;
  const Sample* after;
};

/// A step of 2 cm bends the path by 1 cm. Such a bend is a jump if it takes more acceleration than the tracker can
/// have, or if it takes 3 g or 5 cm while the samples around bend far less, or zigzag with it.
bool is_jump(Piece piece, std::size_t index, std::size_t stride, double most_m_s2) {
  const Neighbours here(piece, index, stride);
  const double size_m = here.bend_m();
  const double before_s = here.middle->time_s - here.before->time_s;
  const double after_s = here.after->time_s - here.middle->time_s;
  const double acceleration_m_s2 = 2 * size_m / (before_s * after_s);
  if (acceleration_m_s2 > most_m_s2) return true;
  if (acceleration_m_s2 < 30 && size_m < 0.025) return false;
  std::vector<double> around;
  int zigzags = here.doubles_back() ? 1 : 0;
  for (std::size_t away = stride; away <= 5 * stride; away += stride) {
    for (const std::size_t other : {index - away, index + away}) {
      if (other - 1 >= piece.size() - 2) continue;  // An end, or past one.
      if (away > stride) around.push_back(Neighbours(piece, other, stride).bend_m());
      if (away == stride && Neighbours(piece, other, stride).doubles_back()) ++zigzags;
    }
  }
  return (zigzags == 3 && acceleration_m_s2 > 100) || (!around.empty() && size_m > 6 * median(std::move(around)));
}

/// Neighbouring samples that are off count as one jump. Its time and size are those of the longest step beside them.
/// A fast tracker can spread a jump over many samples, so it is also looked at as one of 90 Hz would see it.
void find_jumps(Piece piece, double most_m_s2, Incidents& jumps) {
  if (piece.size() < 3) return;
  const double rate_hz = static_cast<double>(piece.size() - 1) / (piece.back().time_s - piece.front().time_s);
  const auto wide = static_cast<std::size_t>(std::clamp(rate_hz / 90 + 0.5, 1.0, 1000.0));
  const auto is_off = [&](std::size_t index, std::size_t stride) {
    return Neighbours(piece, index, stride).bend_m() > 0.01 && is_jump(piece, index, stride, most_m_s2);
  };
  double largest_m = 0;
  double fastest_m = 0;
  std::size_t at = 0;
  std::size_t last_off = 0;
  for (std::size_t index = 1; index < piece.size(); ++index) {
    const bool is_last = index + 1 == piece.size();
    if (!is_last && (is_off(index, 1) || (wide > 1 && is_off(index, wide)))) {
      const Neighbours far(piece, index, wide);
      largest_m = std::max({largest_m, distance(*far.before, piece[index]), distance(piece[index], *far.after)});
      for (const std::size_t end : {index, index + 1}) {
        const double step_m = distance(piece[end - 1], piece[end]);
        if (step_m > fastest_m) at = end;
        fastest_m = std::max(fastest_m, step_m);
      }
      last_off = index;
    } else if (largest_m > 0 && (is_last || index >= last_off + wide)) {
      jumps.add(std::exchange(largest_m, 0), piece[fastest_m > 0 ? at : last_off].time_s);
      fastest_m = 0;
    }
  }
}

/// Over 20 degrees in one step, faster than the tracker can turn or at eight times the rate around it: a snap turn, or
/// a marker taken for another.
void find_turns(Piece piece, double most_rad_s, Incidents& turns) {
  const auto cosine = [&](std::size_t step) { return dot(piece[step].pose.rotation, piece[step + 1].pose.rotation); };
  const auto angle = [&](std::size_t step) {
    return 2 * math::atan2(std::sqrt(std::max(0.0, 1 - cosine(step) * cosine(step))), cosine(step));
  };
  const auto rate = [&](std::size_t step) {
    return step < piece.size() - 1 ? angle(step) / (piece[step + 1].time_s - piece[step].time_s) : 0;
  };
  for (std::size_t step = 0; step + 1 < piece.size(); ++step) {
    if (cosine(step) > 0.9848) continue;
    std::array around{rate(step - 2), rate(step - 1), rate(step + 1), rate(step + 2)};
    std::ranges::sort(around);
    if (rate(step) > std::clamp(8 * around[1], 5.0, most_rad_s)) turns.add(angle(step), piece[step + 1].time_s);
  }
}

void find_freezes(Piece piece, Quality& quality) {
  for (std::size_t first = 0, last = 0; first < piece.size(); first = ++last) {
    while (last + 1 < piece.size() && piece[last + 1].pose.position_m == piece[first].pose.position_m) ++last;
    if (last == first) continue;
    const double held_s = piece[last].time_s - piece[first].time_s;
    if (held_s >= 0.25) {
      quality.freezes.add(held_s, piece[first].time_s);
    } else if (first > 0 && last + 1 < piece.size() &&
               std::min(distance(piece[first - 1], piece[first]), distance(piece[last], piece[last + 1])) > 0.002) {
      quality.stalls.add(held_s, piece[first].time_s);
    }
  }
}

}  // namespace

void Incidents::add(double size, double time_s) {
  if (count++ < 100) times_s.push_back(time_s);
  if (size <= largest) return;
  largest = size;
  largest_at_s = time_s;
}

Quality judge_quality(const Tracker& tracker, double from_s, double to_s) {
  // With the sample on each side of the span, which its ends are drawn from.
  const Piece all(tracker.samples);
  auto begin = std::ranges::upper_bound(all.subspan(1), from_s, {}, &Sample::time_s) - 1;
  const auto end = std::ranges::lower_bound(begin, all.end() - 1, to_s, {}, &Sample::time_s) + 1;
  Quality quality{.never_moves = std::all_of(
                      begin, end, [&](const Sample& each) { return each.pose.position_m == begin->pose.position_m; })};
  const bool is_trunk = tracker.name == "head" || tracker.name == "chest" || tracker.name == "hips";
  const auto judge_up_to = [&](Piece::iterator stop) {
    const Piece piece(std::exchange(begin, stop), stop);
    find_gaps(piece, tracker.usual_step_s, quality.gaps);
    find_jumps(piece, is_trunk ? 100 : 1500, quality.jumps);
    if (tracker.has_rotation) find_turns(piece, is_trunk ? 25 : 100, quality.turns);
    if (!quality.never_moves) find_freezes(piece, quality);
  };
  for (const Break& each : tracker.breaks) {
    if (each.parts() && each.overlaps(from_s, to_s)) {
      judge_up_to(std::ranges::lower_bound(begin, end, each.end_s, {}, &Sample::time_s));
    }
  }
  judge_up_to(end);
  return quality;
}

}  // namespace softsim
