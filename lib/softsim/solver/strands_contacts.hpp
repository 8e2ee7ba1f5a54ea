#pragma once

#include <span>

#include "softsim/solver/strands.hpp"

/// Where the matched chain solver's spans meet colliders (spec 15.4).
namespace softsim::strands {

/// For this sub-step, once both of its poses are known.
void place_collider(const rig::Layout& layout, std::size_t index, State& state);

/// Replaces the state's contacts, from the masses' starts and predicted places.
void find_contacts(const rig::Layout& layout, std::span<const Span> spans, State& state);

/// Whether any contact is deeper than it may stay.
bool needs_pushing_out(const State& state);

/// Step 4 of a round (spec 15.5).
void correct_contacts(State& state, bool is_pushing_out);

}  // namespace softsim::strands
