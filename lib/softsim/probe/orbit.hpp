#pragma once

#include <cstdint>
#include <optional>

namespace softsim {

/// Steps from `state` until it is on the cycle that it ends in, by Brent's method, which needs no memory. A state that
/// stands still is a cycle too. Each step takes one from `steps_left`, and the result is nothing if they run out.
template <typename State, typename Step>
std::optional<State> state_on_final_cycle(State state, const Step& step, std::int64_t& steps_left) {
  for (std::int64_t lap = 1;; lap *= 2) {
    const State mark = state;
    for (std::int64_t taken = 0; taken < lap; ++taken) {
      if (--steps_left < 0) return std::nullopt;
      const State before = state;
      state = step(state);
      if (state == mark || state == before) return state;
    }
  }
}

}  // namespace softsim
