#include "softsim/probe/tick_walker.hpp"

namespace softsim {

TickView TickWalker::next_view(std::size_t point, std::int64_t tick, std::span<const Kick> kicks,
                               const q8::State& state, const q8::Q8Vec& anchor) {
  const bool is_reseated = model_->is_reseated(point, tick);
  q8::State kicked = is_reseated ? q8::State{anchor, {}} : states_[point];
  q8::Fault fault = q8::Fault::none;
  for (const Kick& kick : kicks) {
    if (fault == q8::Fault::none && point >= kick.first_point && point < kick.end_point)
      fault = q8::kick(kicked, kick.velocity);
  }
  TickView view{tick,
                {q8::difference(states_[point].position, anchors_[point]), states_[point].velocity},
                q8::stages(model_->springs[point], kicked, anchor),
                {q8::difference(state.position, anchor), state.velocity},
                is_reseated};
  if (fault != q8::Fault::none) view.stages.fault = fault;
  states_[point] = state;
  anchors_[point] = anchor;
  return view;
}

}  // namespace softsim
