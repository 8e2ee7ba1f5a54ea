#include "softsim/trace/names.hpp"

#include <array>
#include <string>

#include "softsim/core/text.hpp"
#include "softsim/trace/trace.hpp"

namespace softsim {

std::string_view standard_tracker_name(std::string_view name) {
  struct Spellings {
    std::string_view name;
    std::string_view squashed;  ///< Each between spaces.
  };
  static constexpr std::array table{
      Spellings{"head", " head hmd headset centereye centereyeanchor "},
      Spellings{"left_hand", " lefthand lhand lh handl handleft leftcontroller controllerleft lefttouch left "},
      Spellings{"right_hand", " righthand rhand rh handr handright rightcontroller controllerright righttouch right "},
      Spellings{"hips", " hips hip pelvis waist "},
      Spellings{"chest", " chest "},
      Spellings{"root", " root "},
  };
  const std::string word = " " + squash(name.substr(name.rfind(':') + 1)) + " ";
  for (const Spellings& row : table) {
    if (row.squashed.find(word) != std::string_view::npos) return row.name;
  }
  return {};
}

const Tracker* Trace::find(std::string_view wanted) const {
  const auto first = [&](const auto& matches) -> const Tracker* {
    for (const Tracker& tracker : trackers) {
      if (matches(tracker)) return &tracker;
    }
    return nullptr;
  };
  if (const Tracker* exact = first([&](const Tracker& each) { return each.name == wanted; })) return exact;
  if (const Tracker* spelt = first([&](const Tracker& each) { return squash(each.name_in_file) == squash(wanted); })) {
    return spelt;
  }
  return first([&](const Tracker& each) { return each.name == standard_tracker_name(wanted); });
}

}  // namespace softsim
