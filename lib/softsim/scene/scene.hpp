#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/math/vec.hpp"
#include "softsim/scene/limits.hpp"
#include "softsim/solver/q8_body.hpp"

/// A scene as its author wrote it (spec 3.1).
namespace softsim {

/// The values that a number in a scene may take, ends included.
struct Range {
  double least;
  double most;
};

inline constexpr Range rate_range{1, 100000};
inline constexpr Range unit_range{1e-6, 1000};
inline constexpr Range offset_range{-1e6, 1e6};
inline constexpr Range frequency_range{0.001, 10000};
inline constexpr Range zeta_range{0, 1000};
inline constexpr std::int64_t default_clamp_units = 6;

/// Throws, naming `place`, unless `value` is in `range`.
double require_in(const Range& range, double value, std::string_view place);

enum class AnchorForm : std::uint8_t {
  q8,     ///< Rounded to 1/256 of a unit.
  units,  ///< Rounded to whole units, as the game feeds its body.
};

AnchorForm parse_anchor_form(std::string_view name, std::string_view place);
std::string_view anchor_form_name(AnchorForm form);

/// Throws unless `name` is a solver for points.
void require_point_solver(std::string_view name, std::string_view place);

struct PointSpec {
  std::string name;
  std::string follow;                  ///< Empty leaves the choice to the trace.
  Vec3 offset_m;                       ///< In the tracker's frame.
  std::optional<q8::Request> request;  ///< If given, K and C are derived from it.
  q8::Branches k{};
  q8::Branches c{};
  std::int64_t clamp_units = default_clamp_units;
};

struct BodySpec {
  std::string name;  ///< Empty gives points that are named by region alone.
  std::string follow;
  std::int64_t firmness = 0;
  std::optional<std::int64_t> seed;  ///< If given, the firmness does not count.
};

struct KickSpec {
  std::int64_t tick = 1;
  std::string part;  ///< A point, a body, or empty for every point.
  q8::Q8Vec velocity_q8{};
};

struct Scene {
  std::string place;           ///< Where it came from, for messages.
  std::filesystem::path file;  ///< Empty unless it came from one.
  std::string description;
  double rate_hz = q8::game_rate_hz;
  double unit_m = 1.0 / 64;
  AnchorForm anchor = AnchorForm::q8;
  bool snap = true;
  std::vector<PointSpec> points;
  std::vector<BodySpec> bodies;
  std::vector<KickSpec> kicks;
  std::vector<PartLimits> limits;
  std::vector<Waiver> waivers;
  std::vector<std::string> warnings;  ///< Of the scene that this one was cut from.
  std::string gate_json;  ///< An object of the limits and the waivers, as they were written. Empty if there are none.
};

/// Settings from the command line, which outrank a scene's own. An empty one changes nothing.
struct SceneOptions {
  std::optional<double> rate_hz;
  std::string anchor;
  std::string solver;
  std::string follow;  ///< For every part.
  std::optional<bool> snap;
  std::optional<std::int64_t> firmness;  ///< For every body.
  std::optional<std::int64_t> seed;      ///< For every body.

  bool operator==(const SceneOptions&) const = default;
};

/// Throws for over a million points, of which a body has six.
void require_point_count(std::size_t points, std::size_t bodies, std::string_view place);

/// A preset's name or a file's path. A preset wins: write "./body" for a file of that name.
Scene load_scene(const std::string& name);

/// Throws on anything that the schema does not allow, naming `place`, the JSON path, the value and what is allowed.
Scene parse_scene(std::string_view text, const std::string& place);

void apply(const SceneOptions& options, Scene& scene);

/// With every default written out, and without the limits and waivers.
Json to_json(const Scene& scene);

}  // namespace softsim
