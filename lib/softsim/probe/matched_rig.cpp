#include "softsim/probe/matched_rig.hpp"

#include "softsim/core/error.hpp"
#include "softsim/probe/matched_ledger.hpp"

namespace softsim {

MatchedRig::MatchedRig(const Plant& plant, const matched::Params& params, bool sleeps)
    : step_s_(1 / plant.rate_hz),
      crowd_({{matched::compile(params, {}, sleeps), 0, plant.substeps}}, step_s_, {}, matched::unbounded),
      state_(crowd_.seated()) {}

void MatchedRig::start(const Vec3& offset_m, const Vec3& velocity_m_s, const Vec3& anchor_m) {
  crowd_.write(state_, 0, {{matched::to_triple(offset_m), matched::to_triple(velocity_m_s)}});
  path_ = {{anchor_m}};
}

void MatchedRig::step(const Vec3& anchor_m) {
  const Arc arc = extend(path_, {anchor_m}, step_s_, step_s_);
  if (crowd_.step(state_, {{&arc, 1}}))
    throw Error("the plant", "its motion leaves the solver's range", "Drive it less hard");
}

double MatchedRig::energy() const {
  return kinetic_energy(velocity_m_s()) + elastic_energy(spring(), {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, offset_m());
}

matched::Params weightless(const Plant& plant) {
  matched::Params params = matched_of(plant);
  params.gravity_m_s2 = {};
  return params;
}

matched::Params unconfined(const Plant& plant) {
  matched::Params params = weightless(plant);
  params.clamp_m = matched::unbounded;
  return params;
}

}  // namespace softsim
