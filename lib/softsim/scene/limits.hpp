#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/rig/rig.hpp"

/// What `check` holds a scene to. None of it changes a run.
namespace softsim {

class JsonNode;

struct Metric {
  enum class Kind : std::uint8_t {
    truth,   ///< Must be true.
    number,  ///< Must lie in a range.
    band,    ///< The range is of frequencies, and nothing in it may resonate.
  };

  std::string_view name;
  Kind kind;
  std::string_view axes;   ///< Their letters, or none if it is of the whole point.
  std::string_view probe;  ///< Whose report has it, under this name. See probe/evidence.cpp.
};

/// What a limit is held against. A chaser is a hand or the torso, and a body is a prop or a pad.
enum class Subject : std::uint8_t { point, chain, chaser, body, vr_body, tissue, particles, detail };

/// One metric on one axis, and what it may be.
struct Limit {
  const Metric* metric = nullptr;
  std::string axis;             ///< Empty if the metric has none.
  bool is_lifted = false;       ///< It takes away an earlier limit.
  std::optional<double> least;  ///< Ends are included.
  std::optional<double> most;

  /// "zeta/y".
  [[nodiscard]] std::string key() const;

  [[nodiscard]] bool suits(Subject subject) const;

  /// Those that it suits, in words.
  [[nodiscard]] std::string_view subjects() const;
};

struct PartLimits {
  std::string pattern;  ///< Of the names of parts.
  std::string place;    ///< For messages.
  std::vector<Limit> limits;
};

/// Lets a known miss pass.
struct Waiver {
  std::string check;  ///< A pattern of checks' names, such as "skirt/rests".
  std::string reason;
};

std::vector<PartLimits> parse_limits(const JsonNode& node);
Waiver parse_waiver(const JsonNode& node);

/// Whether all of `name` fits `pattern`, in which `*` stands for any text.
bool matches(std::string_view pattern, std::string_view name);

/// The defaults for a point, changed by each of `parts` that matches it, in order. `region` is empty unless the point
/// is a body's. None is lifted.
std::vector<Limit> limits_for(const std::vector<PartLimits>& parts, std::string_view name, std::string_view region);

/// The same for a chain.
std::vector<Limit> limits_for_chain(const std::vector<PartLimits>& parts, const rig::Chain& chain, bool has_links);

/// The same for a part of a VR body, or for the whole. A default that could not fail is left out.
std::vector<Limit> limits_for_vr(const std::vector<PartLimits>& parts, std::string_view name, Subject subject,
                                 bool may_grip, bool may_meet);

/// The same for a tissue, for all the particles, or for the changes of level. `has_groups` is of those changes.
std::vector<Limit> limits_for_bulk(const std::vector<PartLimits>& parts, std::string_view name, Subject subject,
                                   bool has_groups = false);

/// As a scene would give it: true, or the two ends.
Json to_json(const Limit& limit);

/// The limits of "any", "soft_tissue" or "chest". The chest's are those of soft tissue and more.
const std::vector<Limit>& bands(const std::string& name);

}  // namespace softsim
