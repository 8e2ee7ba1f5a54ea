#pragma once

#include <cstdint>

#include "softsim/core/json.hpp"
#include "softsim/vr/state.hpp"

namespace softsim {

/// The momentum and the kinetic energy of a VR body's bodies, against the impulses that changed them. It is saved as
/// its bytes.
class VrLedger {
 public:
  void add(const vr::Model& model, const vr::State& before, const vr::State& after, std::int64_t tick, double step_s);

  [[nodiscard]] bool closes() const { return first_open_tick_ == 0; }
  [[nodiscard]] Json to_json() const;

 private:
  vr::Ledger sums_;
  vr::Ledger::Entry change_;
  double supplied_j_ = 0;  ///< By the actuators, in the ticks in which they add energy.
  double worst_share_ = 0;
  std::int64_t first_open_tick_ = 0;
};

}  // namespace softsim
