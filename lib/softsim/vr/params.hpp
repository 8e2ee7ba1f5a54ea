#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/rig/rig.hpp"

/// A VR body and what it meets, as authored (spec 16.1). docs/vr-body.md gives the reasons for the defaults.
namespace softsim::vr {

using rig::none;
using rig::Shape;

inline constexpr std::size_t most_parts = 256;
inline constexpr std::array<std::string_view, 2> hand_names{"left_hand", "right_hand"};
inline constexpr std::string_view torso_name = "torso";

/// What a body and an obstacle both have.
struct Part {
  std::string name;
  Shape shape = Shape::sphere;
  double radius_m = 0.05;
  double length_m = 0;   ///< Of a capsule, between the centres of its ends. 0 for any other shape.
  std::size_t axis = 1;  ///< That a capsule lies along.
  Vec3 size_m;
  Vec3 normal{0, 1, 0};
  double friction = 0.5;
  double restitution = 0;
  std::int64_t layers = 1;  ///< Bits. Two parts meet if each has a layer in the other's mask.
  std::int64_t mask = 0xFFFFFFFF;
  double mass_kg = 1;
  Pose pose;  ///< Of a prop, a pad or an obstacle. Its rotation may have any norm.
  bool is_solid = true;
};

enum class Steering : std::uint8_t { velocity, spring };
inline constexpr std::array<std::string_view, 2> steering_names{"velocity", "spring"};

/// What a spring's damper acts against. Against the world, a hand trails a player who moves.
enum class Damping : std::uint8_t { target, world };
inline constexpr std::array<std::string_view, 2> damping_names{"target", "world"};

/// How a chaser is steered. A pad uses only the spring.
struct Drive {
  double force_n = 90;
  double torque_n_m = 9;
  Steering steering = Steering::velocity;
  double frequency_hz = 10;
  double zeta = 1;
  Damping damping = Damping::target;
  double ghost_m = 0.1;
  std::optional<double> snap_m = 1;
};

struct Hand {
  Part part{.mass_kg = 0.4};
  Drive drive;
  std::string follow;
  Vec3 offset_m;  ///< In the controller's frame.

  [[nodiscard]] bool is_left() const { return part.name == hand_names[0]; }
};

struct Torso {
  Part part{.name = std::string(torso_name),
            .shape = Shape::capsule,
            .radius_m = 0.15,
            .length_m = 0.3,
            .size_m = {0.36, 0.6, 0.22},
            .mass_kg = 30};
  Drive drive{.force_n = 2400, .torque_n_m = 600, .snap_m = 2};
  Vec3 neck_m{0, -0.08, 0.08};  ///< In the headset's frame.
  double trunk_m = 0.5;         ///< From the neck down to the waist, about which it leans. Its centre is half way.
  double hand_yaw_share = 0.6;
  double hand_yaw_full_m = 0.3;
  double yaw_per_s = 12;
};

struct Arms {
  Vec3 shoulder_m{0.18, 0.12, 0};  ///< This and the next are the right arm's, in the torso's frame.
  Vec3 pole{0.5, -1, 0.5};
  double upper_m = 0.3;
  double lower_m = 0.36;  ///< To the middle of the grip.
  double reach = 0.98;    ///< This and the next are shares of the full length.
  double lean_until = 0.9;
  double pole_hand_share = 0.25;
  double pole_per_s = 10;
  double lean_after_s = 0.15;
  double lean_m = 0.2;
  double lean_per_s = 8;
};

/// What a recording's grip columns do. Binding turns them into grabs or pulls, and leaves this as `ignore`.
enum class Button : std::uint8_t { grab, pull, ignore };
inline constexpr std::array<std::string_view, 3> button_names{"grab", "pull", "ignore"};

struct Grip {
  double reach_m = 0.1;
  double break_m = 0.8;
  double two_hand_break_m = 0.4;
  double strain_m = 0.25;
  double strain_s = 0.25;
  Button button = Button::grab;
};

struct Prop {
  Part part;
  Vec3 velocity_m_s;
  Vec3 spin_rad_s;
  std::string held_by;  ///< Empty, or the hand that starts with it. Its pose is then in that hand's frame.
};

/// A part of another character, which gives way on a spring.
struct Pad {
  Part part{.radius_m = 0.1, .mass_kg = 2};
  Drive drive{.frequency_hz = 4, .zeta = 0.48};
  std::string follow;
  std::string node;
};

/// From `tick` up to, but not including, `end_tick`.
struct Span {
  std::int64_t tick = 1;
  std::int64_t end_tick = INT64_MAX;
  std::optional<std::array<double, 2>> span_s;  ///< If given, in the place of the ticks.
};

/// A grab, or a pull.
struct Hold {
  std::string hand;
  std::string prop;  ///< Empty takes the nearest.
  Span when;
};

struct Move {
  enum class Kind : std::uint8_t { travel, turn, snap_turn, teleport };

  Kind kind = Kind::travel;
  Span when;
  Vec3 vector;       ///< The velocity of a travel, or where a teleport leads.
  double angle = 0;  ///< The rate of a turn, or the angle of a snap turn. Positive is to the left.

  [[nodiscard]] bool lasts() const { return kind <= Kind::turn; }
};
inline constexpr std::array<std::string_view, 4> move_names{"travel", "turn", "snap_turn", "teleport"};

struct PlaySpace {
  Vec3 origin_m;
  double yaw_rad = 0;
  double scale = 1;
  double lean_back_rad = 0;  ///< By which the player lies back, and which is taken out.
  Vec3 lean_back_m;
  std::vector<Move> moves;
  std::vector<Hold> pulls;
  bool is_placed = false;  ///< Its scale or its origin was given, so it is not fitted to a model.
};

enum class Hips : std::uint8_t { torso, controller, animation };
inline constexpr std::array<std::string_view, 3> hips_names{"torso", "controller", "animation"};

enum class Head : std::uint8_t { headset, view, animation };
inline constexpr std::array<std::string_view, 3> head_names{"headset", "view", "animation"};

/// The bones of each arm, from the top down.
inline constexpr std::array<std::array<std::string_view, 3>, 2> arm_bones{
    {{"leftUpperArm", "leftLowerArm", "leftHand"}, {"rightUpperArm", "rightLowerArm", "rightHand"}}};

/// How the scene's rig is posed.
struct Avatar {
  Hips hips = Hips::torso;
  std::string controller;
  Head head = Head::headset;
  double neck_share = 0.4;
  std::int64_t calibrate_tick = 0;
  Quat facing;
  std::array<std::optional<Quat>, 2> hand_rotations;  ///< Of the bone, in the hand's frame. None leaves the arm alone.

  // What the scene left open, and an animation changes.
  bool is_hips_open = true;
  bool is_head_open = true;
  bool are_arms_open = true;
};

struct Params {
  std::string head = "head";  ///< Its tracker, or empty.
  std::vector<Hand> hands;    ///< The left comes first.
  bool has_torso = false;
  Torso torso;
  Arms arms;
  Grip grip;
  PlaySpace play_space;
  std::vector<Prop> props;
  std::vector<Pad> pads;
  std::vector<Part> obstacles;
  std::vector<Hold> grabs;
  bool has_avatar = false;
  Avatar avatar;
  Vec3 gravity_m_s2{0, -9.81, 0};
  double bounce_m_s = 0.1;  ///< A slower impact does not bounce.
  double step_m = 0.3;      ///< This and the next are for probes.
  double display_hz = 90;

  [[nodiscard]] std::size_t body_count() const {
    return hands.size() + props.size() + pads.size() + static_cast<std::size_t>(has_torso);
  }
  [[nodiscard]] bool empty() const { return body_count() == 0; }
};

}  // namespace softsim::vr
