#include "softsim/probe/tick_walker.hpp"

#include <utility>

namespace softsim {

void TickWalker::start(const Block& block) {
  for (const std::size_t index : model_->q8_points) {
    const Point& point = model_->points[index];
    states_.push_back(block.states[point.slot]);
    anchors_.push_back(block.anchors[point.slot]);
    counts_.push_back(model_->is_plain() ? 1 : std::max<std::int64_t>(1, point.count(block.adaptive_counts[0])));
    springs_.push_back(spring_of(*model_, point, counts_.back()));
  }
}

TickView TickWalker::next_view(const Block& block, std::size_t row, std::size_t slot, std::span<const Kick> kicks,
                               SplitTick& split) {
  const std::int64_t tick = block.tick_of(row);
  const std::size_t index = model_->q8_points[slot];
  const q8::State& state = block.states[row * states_.size() + slot];
  const q8::Q8Vec& anchor = block.anchors[row * states_.size() + slot];
  const bool is_reseated = model_->is_reseated(index, tick);
  q8::State kicked = is_reseated ? q8::State{anchor, {}} : states_[slot];
  q8::Fault fault = q8::Fault::none;
  for (const Kick& kick : kicks) {
    if (fault == q8::Fault::none && kick.reaches(index)) fault = q8::kick(kicked, kick.velocity);
  }
  TickView view{tick,
                {q8::difference(states_[slot].position, anchors_[slot]), states_[slot].velocity},
                q8::stages(springs_[slot], kicked, anchor),
                {q8::difference(state.position, anchor), state.velocity},
                is_reseated};
  if (view.stages.hit_clamp) view.marks = mark::clamped;
  if (!model_->is_plain()) {
    const Point& point = model_->points[index];
    const std::int64_t count = point.count(block.adaptive_counts[row]);
    split.spring_before = std::exchange(springs_[slot], spring_of(*model_, point, count));
    split.count_before = std::exchange(counts_[slot], count);
    split.kicked = kicked.velocity;
    split.substeps.clear();
    const Arc* const arc = model_->has_paths ? &block.arcs[row * model_->trackers.size() + point.tracker] : nullptr;
    const Q8Outcome outcome = step_q8(*model_, point, springs_[slot], count, arc, anchor, kicked, split.waypoints,
                                      [&](const Q8Substep& substep) { split.substeps.push_back(substep); });
    view.stages = outcome.fault == q8::Fault::none ? split.substeps[0].stages : q8::Stages{outcome.fault};
    view.marks = outcome.marks;
    view.split = &split;
  }
  if (fault != q8::Fault::none) view.stages.fault = fault;
  states_[slot] = state;
  anchors_[slot] = anchor;
  return view;
}

}  // namespace softsim
