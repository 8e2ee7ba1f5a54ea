#include "softsim/trace/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/trace/recording.hpp"

namespace softsim {
namespace {

struct Spellings {
  std::string_view name;
  std::string_view squashed;  ///< Each between spaces, the surest first.
};

constexpr std::array spellings{
    Spellings{"head", " head hmd headset centereye centreeye eyecenter maincamera xrcamera vrcamera camera "},
    Spellings{"left_hand",
              " lefthand lhand lh handl handleft leftcontroller controllerleft lcontroller controllerl lefttouch ltouch"
              " lefthandcontroller leftctrl leftwrist lwrist wristl left "},
    Spellings{"right_hand",
              " righthand rhand rh handr handright rightcontroller controllerright rcontroller controllerr righttouch"
              " rtouch righthandcontroller rightctrl rightwrist rwrist wristr right "},
    Spellings{"hips", " hips hip pelvis waist "},
    Spellings{"chest", " chest "},
    Spellings{"root", " root "},
};

struct Claim {
  std::string_view name;
  std::size_t doubt = 0;  ///< Of two claims to one name, the lesser wins.
};

Claim claim_of(std::string_view name) {
  std::string word = squash(name.substr(name.find_last_of(":/") + 1));
  std::size_t doubt = 0;
  for (const std::string_view ending : {"world", "global", "pose", "transform", "anchor", "tracker"}) {
    if (!word.ends_with(ending)) continue;
    word.resize(word.size() - ending.size());
    doubt = 1000;
  }
  for (const Spellings& row : spellings) {
    const std::size_t at = row.squashed.find(" " + word + " ");
    if (at != std::string_view::npos) return {row.name, doubt + at};
  }
  return {};
}

/// A joint's name may have any prefix: "Bip01 L Hand", "J_Bip_C_Head". It is never `root`, which moves a whole model.
Claim claim_of(const RawTracker& tracker) {
  std::string_view name = tracker.name_in_file;
  Claim claim = claim_of(name);
  if (!tracker.is_joint) return claim;
  constexpr std::string_view sure = " head hips pelvis lefthand lhand righthand rhand ";
  for (name = name.substr(0, 100); claim.name.empty() && !name.empty();) {
    const std::size_t gap = lower(name).starts_with("mixamorig") ? 8 : name.find_first_of("_ .|-");
    name.remove_prefix(std::min(gap, name.size() - 1) + 1);
    if (sure.find(" " + squash(name) + " ") != std::string_view::npos) claim = {claim_of(name).name, 2000};
  }
  return claim.name == "root" ? Claim{} : claim;
}

void take_mapped_names(Recording& recording, const JsonNode& names) {
  std::vector<std::string> in_file;
  in_file.reserve(recording.trackers.size());
  for (const RawTracker& tracker : recording.trackers) in_file.push_back(tracker.name_in_file);
  std::set<std::string> given;
  for (const auto& [old_name, node] : names.members()) {
    auto found = std::ranges::find(in_file, old_name);
    if (found == in_file.end()) found = std::ranges::find(in_file, squash(old_name), &squash);
    if (found == in_file.end()) {
      throw Error(node.place(), "the recording has no tracker " + in_quotes(old_name), suggest(old_name, in_file));
    }
    const std::string name = printable(node.text());
    if (name.empty() || !given.insert(name).second) node.reject("a name that no other tracker is given");
    for (RawTracker& tracker : recording.trackers) {
      if (tracker.name == name) tracker.name.clear();
    }
    recording.trackers[static_cast<std::size_t>(found - in_file.begin())].name = name;
  }
}

void give_standard_names(Recording& recording) {
  std::map<std::string_view, std::pair<std::size_t, RawTracker*>> best;
  std::vector<std::string> rivals;
  for (RawTracker& tracker : recording.trackers) {
    const Claim claim = tracker.name.empty() ? claim_of(tracker) : Claim{};
    if (claim.name.empty() || std::ranges::count(recording.trackers, claim.name, &RawTracker::name) > 0) continue;
    const auto [entry, is_first] = best.try_emplace(claim.name, claim.doubt, &tracker);
    if (!is_first && claim.doubt == entry->second.first) rivals.emplace_back(claim.name);
    if (claim.doubt < entry->second.first) entry->second = {claim.doubt, &tracker};
  }
  for (const auto& [name, winner] : best) {
    winner.second->name = name;
    if (std::ranges::count(rivals, name) == 0) continue;
    recording.assumptions.push_back(
        fmt::format("of several, {} is {} (--map overrides)", in_quotes(winner.second->name_in_file), name));
  }
}

}  // namespace

std::string_view standard_tracker_name(std::string_view name) { return claim_of(name).name; }

void name_trackers(Recording& recording, const TraceFile& file) {
  if (const std::optional<JsonNode> names = file.mapped("names")) take_mapped_names(recording, *names);
  give_standard_names(recording);
  std::set<std::string> taken;
  for (const RawTracker& tracker : recording.trackers) taken.insert(tracker.name);
  // A skeleton's top joint is its hips, unless another is called that.
  if (RawTracker& top = recording.trackers.front(); recording.format == "bvh" && top.name.empty()) {
    if (taken.insert("hips").second) top.name = "hips";
  }
  std::map<std::string, int> repeats;
  for (RawTracker& tracker : recording.trackers) {
    if (!tracker.name.empty()) continue;
    const std::string stem = tracker.name_in_file.empty() ? "joint" : tracker.name_in_file;
    for (tracker.name = stem; !taken.insert(tracker.name).second;) {
      tracker.name = fmt::format("{}_{}", stem, ++repeats[stem] + 1);
    }
  }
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
