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

/// How far a sample is from the straight line between its neighbours, at its time.
double bend_m(Piece piece, std::size_t index) {
  const Sample& before = piece[index - 1];
  const Sample& after = piece[index + 1];
  const double share = (piece[index].time_s - before.time_s) / (after.time_s - before.time_s);
  return length(piece[index].pose.position_m - lerp(before.pose.position_m, after.pose.position_m, share));
}

/// A step of 2 cm bends the path by 1 cm. That is a jump if it takes more acceleration than the tracker can have, or
/// if it takes 3 g or 5 cm while the samples around bend far less.
bool is_jump(Piece piece, std::size_t index, double size_m, double most_m_s2) {
  if (size_m <= 0.01) return false;
  const double before_s = piece[index].time_s - piece[index - 1].time_s;
  const double after_s = piece[index + 1].time_s - piece[index].time_s;
  const double acceleration_m_s2 = 2 * size_m / (before_s * after_s);
  if (acceleration_m_s2 > most_m_s2) return true;
  if (acceleration_m_s2 < 30 && size_m < 0.025) return false;
  std::vector<double> around;
  for (std::size_t other = std::max<std::size_t>(index, 6) - 5; other <= index + 5 && other + 1 < piece.size();
       ++other) {
    if (other + 1 < index || other > index + 1) around.push_back(bend_m(piece, other));
  }
  return !around.empty() && size_m > 6 * median(std::move(around));
}

/// Neighbouring samples that are off count as one jump. Its time and size are those of the longest step beside them.
void find_jumps(Piece piece, double most_m_s2, Incidents& jumps) {
  double largest_m = 0;
  double at_s = 0;
  for (std::size_t index = 1; index < piece.size(); ++index) {
    const double size_m = index + 1 < piece.size() ? bend_m(piece, index) : 0;
    if (is_jump(piece, index, size_m, most_m_s2)) {
      for (const std::size_t end : {index, index + 1}) {
        const double step_m = distance(piece[end - 1], piece[end]);
        if (step_m > largest_m) at_s = piece[end].time_s;
        largest_m = std::max(largest_m, step_m);
      }
    } else if (largest_m > 0) {
      jumps.add(std::exchange(largest_m, 0), at_s);
    }
  }
}

/// Over 20 degrees in one step, at eight times the rate around it: a snap turn, or a marker taken for another.
void find_turns(Piece piece, Incidents& turns) {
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
    if (rate(step) > std::max(5.0, 8 * around[2])) turns.add(angle(step), piece[step + 1].time_s);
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
    if (tracker.has_rotation) find_turns(piece, quality.turns);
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
