#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/rig/frame.hpp"

/// Nodes, the chains of bones on them, and what those meet, as authored (spec 13.1).
namespace softsim::rig {

/// In the place of an index. As a node, it is the world.
inline constexpr std::size_t none = SIZE_MAX;

inline constexpr std::size_t most_nodes = 100'000;
inline constexpr std::size_t most_chains = 5'000;
inline constexpr double least_scale = 1e-6;
inline constexpr double least_bone_m = 1e-6;  ///< A shorter bone is idle: it stays at rest.

struct Node {
  std::string name;
  std::size_t parent = none;  ///< An earlier node.
  Vec3 translation_m;         ///< This and the next two are in the parent's frame.
  Quat rotation;
  Vec3 scale{1, 1, 1};
  bool follows = false;       ///< A tracker gives it its translation and its rotation.
  std::string follow;         ///< Empty leaves the choice to the trace.
  std::string bone;           ///< Its name in a humanoid, if it has one.
  std::size_t source = none;  ///< Its index in the model file.

  [[nodiscard]] Frame own() const { return scaled(frame_of(rotation, translation_m), scale); }
};

enum class Shape : std::uint8_t { sphere, capsule, plane, box };
inline constexpr std::array<std::string_view, 4> shape_names{"sphere", "capsule", "plane", "box"};

struct Collider {
  std::string name;
  std::size_t node = none;
  Shape shape = Shape::sphere;
  Vec3 offset_m;  ///< This and the next two are in the node's frame.
  Vec3 tail_m;
  Vec3 normal{0, 0, 1};
  double radius_m = 0;  ///< In the world, whatever the node's scale.
  bool inside = false;  ///< It keeps chains in, and not out.
  Vec3 size_m;          ///< This and the next are a box's.
  Quat rotation;
  double friction = 0;  ///< Coulomb's coefficient, for the matched solver.
  std::string source;   ///< A JSON pointer to the object that has its radius, in the model file.
};

enum class LimitShape : std::uint8_t { free, cone, hinge, spherical };
inline constexpr std::array<std::string_view, 4> limit_names{"", "cone", "hinge", "spherical"};

/// How far a bone may turn from where its parent would hold it (spec 13.6).
struct Limit {
  LimitShape shape = LimitShape::free;
  double angle_rad = 0;  ///< The pitch, if it is spherical.
  double yaw_rad = 0;
  Quat rotation;
};

struct BoneParams {
  double radius_m = 0;
  Limit limit;

  // For the vrm solver.
  double stiffness = 1;  ///< In effect m/s, like `gravity_power`.
  double drag = 0.5;     ///< The share of its speed that it loses in a tick.
  double gravity_power = 0;
  Vec3 gravity_dir{0, -1, 0};
  std::string source;  ///< A JSON pointer to the object that has these, in the model file.

  // For the matched solver.
  double frequency_hz = 0;
  double zeta = 0;
  double stretch = 0;  ///< How soft it is along its length, for how soft it is across. 0 is rigid.
  double air_drag_per_s = 0;
};

struct Chain {
  std::string name;
  std::vector<std::size_t> joints;  ///< Nodes, each an ancestor of the next.
  std::vector<BoneParams> bones;    ///< One fewer.
  std::size_t center = none;
  std::vector<std::size_t> colliders;
  bool has_virtual_tail = false;
  Vec3 gravity_m_s2;  ///< This and the next two are for the matched solver.
  Vec3 wind_m_s;
  double inertia = 1;  ///< The share of its centre's motion that it feels.
};

/// Keeps the joints of two chains from parting, as the cloth between them would.
struct Link {
  std::array<std::size_t, 2> chains{};
  double stretch = 0;  ///< The share by which they may.
};

struct Grab {
  std::size_t chain = 0;
  std::size_t bone = none;  ///< Whose tail it takes. By default, that which is nearest.
  std::size_t node = 0;
  std::int64_t tick = 1;
  std::int64_t release_tick = INT64_MAX;
  std::optional<std::array<double, 2>> span_s;  ///< If given, in the place of the ticks.
};

/// Whose known departures from the reference algorithm the vrm solver makes.
enum class Profile : std::uint8_t { reference, three_vrm, univrm, godot };

Profile parse_profile(std::string_view name, std::string_view place);
std::string_view profile_name(Profile profile);

/// Whether its results have been compared with the engine's own.
inline bool is_checked_against_engine(Profile profile) { return profile <= Profile::three_vrm; }

/// Something in a rig that is allowed, and likely not meant.
struct Lint {
  std::string kind;
  std::string part;
  std::string message;
};

struct Rig {
  std::vector<Node> nodes;
  std::vector<Collider> colliders;
  std::vector<Chain> chains;
  std::vector<Link> links;
  std::vector<Grab> grabs;
  bool is_matched = false;  ///< Or else the vrm solver steps it.
  Profile profile = Profile::reference;
  std::int64_t substeps = 1;
  double least_rate_hz = 720;  ///< Of the matched solver's sub-steps. The usual frame rates all divide it.
  std::optional<double> teleport_m = 0.5;
  std::vector<Lint> lint;  ///< Of what was changed or left out when the model was read.

  [[nodiscard]] bool empty() const { return chains.empty(); }
  [[nodiscard]] std::size_t parent_of(const Chain& chain) const { return nodes[chain.joints[0]].parent; }

  /// `none` if there is no such bone.
  [[nodiscard]] std::size_t node_of_bone(std::string_view bone) const;

  /// Whether `node` is `top` or hangs from it. Nothing is under the world.
  [[nodiscard]] bool is_under(std::size_t node, std::size_t top) const;

  /// The nodes between a bone's head and its tail, from the top down.
  [[nodiscard]] std::vector<std::size_t> skipped(std::size_t head, std::size_t tail) const;

  /// Each node's world frame at rest.
  [[nodiscard]] std::vector<Frame> rest() const;

  /// Each node's world rotation at rest.
  [[nodiscard]] std::vector<Quat> rest_rotations() const;
};

/// Takes out the model file's nodes that nothing needs.
void prune(Rig& rig);

/// The longest of a frame's axes.
double greatest_scale(const Frame& frame);

}  // namespace softsim::rig
