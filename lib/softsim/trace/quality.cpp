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

  /// With no division and no root, since it is asked of every sample.
  [[nodiscard]] bool bends_over(double limit_m) const {
    const double span_s = after->time_s - before->time_s;
    const Vec3& start = before->pose.position_m;
    const Vec3 off = (middle->pose.position_m - start) * span_s -
                     (after->pose.position_m - start) * (middle->time_s - before->time_s);
    return off.x * off.x + off.y * off.y + off.z * off.z > (limit_m * span_s) * (limit_m * span_s);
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
class Jumps {
 public:
  Jumps(Piece piece, double most_m_s2) : piece_(piece), most_m_s2_(most_m_s2) {
    const double rate_hz = static_cast<double>(piece.size() - 1) / (piece.back().time_s - piece.front().time_s);
    wide_ = static_cast<std::size_t>(std::clamp(rate_hz / 90 + 0.5, 1.0, 1000.0));
  }

  /// Each sample but the first, in order.
  void look_at(std::size_t index, Incidents& jumps) {
    const bool is_last = index + 1 == piece_.size();
    if (!is_last && (is_off(index, 1) || (wide_ > 1 && is_off(index, wide_)))) {
      take_in(index);
    } else if (largest_m_ > 0 && (is_last || index >= last_off_ + wide_)) {
      jumps.add(std::exchange(largest_m_, 0), piece_[fastest_m_ > 0 ? at_ : last_off_].time_s);
      fastest_m_ = 0;
    }
  }

 private:
  [[nodiscard]] bool is_off(std::size_t index, std::size_t stride) const {
    return Neighbours(piece_, index, stride).bends_over(0.01) && is_jump(piece_, index, stride, most_m_s2_);
  }

  void take_in(std::size_t index) {
    const Neighbours far(piece_, index, wide_);
    largest_m_ = std::max({largest_m_, distance(*far.before, *far.middle), distance(*far.middle, *far.after)});
    for (const std::size_t end : {index, index + 1}) {
      const double step_m = distance(piece_[end - 1], piece_[end]);
      if (step_m > fastest_m_) at_ = end;
      fastest_m_ = std::max(fastest_m_, step_m);
    }
    last_off_ = index;
  }

  Piece piece_;
  double most_m_s2_;
  std::size_t wide_ = 1;
  double largest_m_ = 0;  ///< Of the jump that is under way, or 0.
  double fastest_m_ = 0;
  std::size_t at_ = 0;
  std::size_t last_off_ = 0;
};

/// A step of over 20 degrees is a sudden turn if it is faster than the tracker can turn, or at eight times the rate
/// around it: a snap turn, or a marker taken for another.
void judge_turn(Piece piece, std::size_t step, double most_rad_s, Incidents& turns) {
  const auto angle = [&](std::size_t at) {
    const double cosine = dot(piece[at].pose.rotation, piece[at + 1].pose.rotation);
    return 2 * math::atan2(std::sqrt(std::max(0.0, 1 - cosine * cosine)), cosine);
  };
  const auto rate = [&](std::size_t at) {
    return at < piece.size() - 1 ? angle(at) / (piece[at + 1].time_s - piece[at].time_s) : 0;
  };
  std::array around{rate(step - 2), rate(step - 1), rate(step + 1), rate(step + 2)};
  std::ranges::sort(around);
  if (rate(step) > std::clamp(8 * around[1], 5.0, most_rad_s)) turns.add(angle(step), piece[step + 1].time_s);
}

/// The samples from `first` to `last` have one position.
void judge_hold(Piece piece, std::size_t first, std::size_t last, Quality& quality) {
  const double held_s = piece[last].time_s - piece[first].time_s;
  if (held_s >= 0.25) {
    quality.freezes.add(held_s, piece[first].time_s);
  } else if (first > 0 && last + 1 < piece.size() &&
             std::min(distance(piece[first - 1], piece[first]), distance(piece[last], piece[last + 1])) > 0.002) {
    quality.stalls.add(held_s, piece[first].time_s);
  }
}

void judge_piece(Piece piece, const Tracker& tracker, Quality& quality) {
  if (piece.size() < 2) return;
  const bool is_trunk = tracker.name == "head" || tracker.name == "chest" || tracker.name == "hips";
  const double least_gap_s = std::max(0.05, 2.5 * tracker.usual_step_s);
  Jumps jumps(piece, is_trunk ? 100 : 1500);
  std::size_t held_from = 0;
  for (std::size_t index = 1; index < piece.size(); ++index) {
    const Sample& before = piece[index - 1];
    const Sample& now = piece[index];
    if (now.time_s - before.time_s > least_gap_s) quality.gaps.add(now.time_s - before.time_s, before.time_s);
    jumps.look_at(index, quality.jumps);
    if (dot(before.pose.rotation, now.pose.rotation) <= 0.9848)
      judge_turn(piece, index - 1, is_trunk ? 25 : 100, quality.turns);
    if (now.pose.position_m == before.pose.position_m) continue;
    if (held_from + 1 < index) judge_hold(piece, held_from, index - 1, quality);
    held_from = index;
  }
  if (held_from + 1 < piece.size() && !quality.never_moves) judge_hold(piece, held_from, piece.size() - 1, quality);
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
  const auto judge_up_to = [&](Piece::iterator stop) {
    judge_piece({std::exchange(begin, stop), stop}, tracker, quality);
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
