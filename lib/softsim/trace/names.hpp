#pragma once

#include <string_view>

namespace softsim {

/// `head`, `left_hand`, `right_hand`, `hips`, `chest` or `root`, if `name` is a usual spelling of one. Else empty.
/// Case, punctuation, a prefix such as "mixamorig:" and an ending such as "Anchor" do not count.
std::string_view standard_tracker_name(std::string_view name);

}  // namespace softsim
