#pragma once

#include "softsim/scene/scene.hpp"

/// The same part under the other solver.
namespace softsim {

/// What a q8 spring's coefficients stand for at `rate_hz`: k = K rate^2 / 1024 and c = C rate / 1024, as a frequency
/// and a damping ratio. The solver delivers something else. Throws, naming `place`, for a branch with no spring.
matched::Params nominal(const q8::Params& params, double rate_hz, double unit_m, std::string_view place);

/// A point keeps what was asked of it, or else takes what its coefficients stand for at the scene's rate.
/// Throws for what q8 does not have, such as gravity.
void convert(PointSpec& point, Solver solver, Scene& scene);
void convert(BodySpec& body, Solver solver, Scene& scene);

}  // namespace softsim
