#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/bulk/tissue.hpp"
#include "softsim/core/json.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/vec.hpp"
#include "softsim/rig/model_file.hpp"
#include "softsim/scene/detail.hpp"
#include "softsim/scene/limits.hpp"
#include "softsim/solver/matched.hpp"
#include "softsim/solver/q8_body.hpp"
#include "softsim/solver/substeps.hpp"
#include "softsim/vr/params.hpp"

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
inline constexpr Range size_range{0, 1e6};  ///< Of a clamp in metres, or of air drag.
inline constexpr Range chain_frequency_range{0.001, 100};
inline constexpr Range scale_range{0.001, 1000};
inline constexpr Range cap_range{1e-6, 1e6};
inline constexpr Range substeps_range{1, most_substeps};
inline constexpr std::int64_t default_clamp_units = 6;

/// Throws, naming `place`, unless `value` is in `range`.
double require_in(const Range& range, double value, std::string_view place);

enum class AnchorForm : std::uint8_t {
  q8,     ///< Rounded to 1/256 of a unit.
  units,  ///< Rounded to whole units, as the game feeds its body.
};

AnchorForm parse_anchor_form(std::string_view name, std::string_view place);
std::string_view anchor_form_name(AnchorForm form);

enum class Solver : std::uint8_t { q8, matched };

Solver parse_solver(std::string_view name, std::string_view place);
std::string_view solver_name(Solver solver);

q8::Rounding parse_rounding(std::string_view name, std::string_view place);
std::string_view rounding_name(q8::Rounding rounding);

/// How a point, or each point of a body, is stepped.
struct Method {
  Solver solver = Solver::q8;
  std::int64_t substeps = 1;                       ///< Or `adaptive_substeps`.
  q8::Rounding rounding = q8::Rounding::truncate;  ///< For q8.

  bool operator==(const Method&) const = default;
};

struct PointSpec {
  std::string name;
  std::string follow;                  ///< Empty leaves the choice to the trace.
  Vec3 offset_m;                       ///< In the tracker's frame.
  std::optional<q8::Request> request;  ///< If given, K and C are derived from it.
  q8::Branches k{};
  q8::Branches c{};
  std::int64_t clamp_units = default_clamp_units;
  Method method;
  matched::Params matched;  ///< If that is its solver, in the place of `request`, `k`, `c` and `clamp_units`.
  std::string parent;       ///< The point that it hangs from, if any (spec 3.7).
};

struct BodySpec {
  std::string name;  ///< Empty gives points that are named by region alone.
  std::string follow;
  std::int64_t firmness = 0;
  std::optional<std::int64_t> seed;  ///< If given, the firmness does not count.
  Method method;
  Vec3 gravity_m_s2;  ///< This and the next are for the matched solver.
  matched::Branches air_drag_per_s{};
};

struct KickSpec {
  std::int64_t tick = 1;
  std::string part;  ///< A point, a body, or empty for every point.
  q8::Q8Vec velocity_q8{};
  std::optional<Vec3> velocity_m_s;  ///< If given, in the place of `velocity_q8`.
  std::optional<double> time_s;      ///< If given, in the place of `tick`.
  bool turns = false;                ///< It is in the axes of each point's tracker.

  /// The tick that it comes just before.
  [[nodiscard]] std::int64_t tick_at(double rate_hz) const;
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
  Adaptive adaptive;
  std::optional<double> speed_cap_m_s;
  rig::Rig rig;
  std::shared_ptr<const rig::ModelFile> model;  ///< That the rig came from, if any.
  vr::Params vr;
  bool declines_vr_body = false;  ///< Even for a humanoid on a recording that has hands.
  bulk::particles::Params particles;
  std::vector<bulk::tissue::Params> tissues;
  std::optional<Detail> detail;

  /// For a report: `place` with no folder, and safe to print.
  [[nodiscard]] std::string name() const { return printable(std::filesystem::path(place).filename().string()); }

  [[nodiscard]] bool has_points() const { return !points.empty() || !bodies.empty(); }
  [[nodiscard]] bool has_masses() const { return !particles.empty() || !tissues.empty(); }

  /// For a probe of other parts. Chains are then always at the level `fine`.
  void leave_out_bulk() {
    particles = {};
    tissues.clear();
    detail.reset();
  }

  /// Whether any part asks for the adaptive count.
  [[nodiscard]] bool is_adaptive() const;

  /// Whether it has nothing that the first format of a run file lacks (spec 6.7).
  [[nodiscard]] bool fits_format_1() const;
};

/// For both hands of a VR body.
struct HandOptions {
  std::optional<double> force_n;
  std::optional<double> torque_n_m;
  std::string steering;
  std::optional<double> frequency_hz;  ///< This and the next make the steering a spring.
  std::optional<double> zeta;

  bool operator==(const HandOptions&) const = default;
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
  std::string substeps;                  ///< For every part: a count, "adaptive", or "MIN:MAX" for that within a range.
  std::string rounding;                  ///< For every q8 part.
  std::optional<double> speed_cap_m_s;
  std::optional<double> gravity_m_s2;    ///< Downward, for every matched part.
  std::optional<double> air_drag_per_s;  ///< For every matched part.
  std::string profile;                   ///< Of the vrm solver. A model must be loaded with it too.
  std::optional<double> scale;           ///< Of the nodes that chains hang from.
  HandOptions hands;

  bool operator==(const SceneOptions&) const = default;
};

/// Throws for over a million points, of which a body has six.
void require_point_count(std::size_t points, std::size_t bodies, std::string_view place);

/// How a scene comes by its model.
struct ModelAccess {
  std::optional<std::filesystem::path> folder;  ///< That the model's path starts from. With none, it may not have one.
  std::string profile;                          ///< Engines differ in how they read a model. It outranks the scene's.
};

/// A preset's name, or the path of a scene or a model. A preset wins: write "./body" for a file of that name.
Scene load_scene(const std::string& name, const std::string& profile = {});

/// Throws on anything that the schema does not allow, naming `place`, the JSON path, the value and what is allowed.
Scene parse_scene(std::string_view text, const std::string& place, const ModelAccess& access = {});

/// For work that is of points alone. Throws, saying that `what` is, if the scene has none.
void require_points(const Scene& scene, std::string_view what);

/// Throws for an option that would change nothing, and for a part that the solver asked for cannot stand in for.
void apply(const SceneOptions& options, Scene& scene);

/// As a resolved scene has them.
Json to_json(const Vec3& v);
Json to_json(const PointSpec& point);

/// With every default written out, and without the limits and waivers.
Json to_json(const Scene& scene);

/// The same with those, and with each time that was given in seconds left so. It can be run at any rate.
Json to_document(const Scene& scene);

}  // namespace softsim
