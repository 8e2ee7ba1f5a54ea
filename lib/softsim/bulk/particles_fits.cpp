// A coarse group's windows (spec 20.2).
#include <numbers>

#include "softsim/bulk/particles.hpp"
#include "softsim/math/elementary.hpp"

namespace softsim::bulk::particles {
namespace {

constexpr std::size_t degree = fit_terms - 1;

/// Of `eighths` eighths of a half turn.
double cosine_of(std::size_t eighths) {
  return math::cos(static_cast<double>(eighths % (2 * degree)) * (std::numbers::pi / degree));
}

/// The group alone, under its own forces and gravity.
void leap_alone(const Model& model, const Span& span, std::span<Body> bodies, double span_s) {
  for (Body& body : bodies) {
    body.position_m = body.position_m + body.velocity_m_s * (span_s * 0.5);
    body.pulled = {};
  }
  if (model.params.attraction_n_m2_kg2 > 0) attract(model.params, bodies, bodies, span_s);
  for (const Spring& spring : model.params.springs) {
    const std::size_t a = spring.ends[0] - span.first;
    const std::size_t b = spring.ends[1] - span.first;
    if (std::max(a, b) < bodies.size()) pull(spring, bodies[a], bodies[b], span_s);
  }
  for (Body& body : bodies) {
    body.velocity_m_s = body.velocity_m_s + (body.pulled * body.weight + model.params.gravity_m_s2 * span_s);
    body.position_m = body.position_m + body.velocity_m_s * (span_s * 0.5);
  }
}

}  // namespace

void fit(const Model& model, State& state, std::size_t group, double step_s) {
  const Span& span = model.spans[group];
  const std::span<Fit> fits = span.of(state.fits);
  const std::span<const Vec3> positions_m = span.of(state.positions_m);
  const std::span<const Vec3> velocities_m_s = span.of(state.velocities_m_s);
  std::vector<Body> bodies;
  for (std::size_t index = 0; index < fits.size(); ++index) {
    const double mass_kg = model.masses_kg[span.first + index];
    bodies.push_back({.position_m = positions_m[index], .velocity_m_s = velocities_m_s[index], .weight = 1 / mass_kg});
    bodies.back().mass_kg = mass_kg;
    fits[index] = {};
  }
  for (std::size_t node = 1; node <= degree; ++node) {
    const double span_s = ((cosine_of(node - 1) - cosine_of(node)) * (step_s * (window_ticks * 0.5))) /
                          static_cast<double>(model.coarsening.steps);
    for (std::int64_t done = 0; done < model.coarsening.steps; ++done) leap_alone(model, span, bodies, span_s);
    for (std::size_t term = 0; term <= degree; ++term) {
      const double share = cosine_of(term * node) * (node == degree ? 0.5 : 1) * (term % degree == 0 ? 0.125 : 0.25);
      // Changes are fitted, and not values, so that rounding does not grow with the distance from the origin.
      for (std::size_t index = 0; index < fits.size(); ++index) {
        Fit& each = fits[index];
        each.position_m[term] = each.position_m[term] + (bodies[index].position_m - positions_m[index]) * share;
        each.velocity_m_s[term] =
            each.velocity_m_s[term] + (bodies[index].velocity_m_s - velocities_m_s[index]) * share;
      }
    }
  }
  for (std::size_t index = 0; index < fits.size(); ++index) {
    fits[index].position_m[0] = fits[index].position_m[0] + positions_m[index];
    fits[index].velocity_m_s[0] = fits[index].velocity_m_s[0] + velocities_m_s[index];
  }
  state.groups[group].age = 0;
}

void read_fits(std::span<const Fit> fits, double share, std::span<Body> bodies) {
  std::array<double, fit_terms> chebyshev{1, 1 - 2 * share};
  for (std::size_t term = 2; term <= degree; ++term) {
    chebyshev[term] = (2 * chebyshev[1]) * chebyshev[term - 1] - chebyshev[term - 2];
  }
  for (std::size_t index = 0; index < fits.size(); ++index) {
    Vec3 position_m;
    Vec3 velocity_m_s;
    for (std::size_t term = fit_terms; term-- > 0;) {
      position_m = position_m + fits[index].position_m[term] * chebyshev[term];
      velocity_m_s = velocity_m_s + fits[index].velocity_m_s[term] * chebyshev[term];
    }
    bodies[index].position_m = position_m;
    bodies[index].carried_m_s = velocity_m_s;
  }
}

void settle(const Model& model, State& state, std::size_t group) {
  for (std::size_t index = model.spans[group].first; index < model.spans[group].end; ++index) {
    state.positions_m[index] = state.positions_m[index] + state.fits[index].owed_m;
    state.velocities_m_s[index] = state.velocities_m_s[index] + state.fits[index].owed_m_s;
  }
}

}  // namespace softsim::bulk::particles
