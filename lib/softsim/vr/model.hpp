#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "softsim/vr/params.hpp"
#include "softsim/vr/shapes.hpp"

/// A VR body, checked and ready to step. Its bodies are the hands, the props, the pads and the torso, in that order.
namespace softsim::vr {

enum class Role : std::uint8_t { hand, prop, pad, torso };

struct Body {
  Role role = Role::prop;
  Drive drive;
  Vec3 moments;                ///< Of inertia, about its own axes.
  double across = 0;           ///< The one of those that is across a round body's axis.
  double bound_m = 0;          ///< No point of its core is further from its centre.
  std::size_t tracker = none;  ///< That a hand or a pad follows, or that the torso or a prop gives.
  std::size_t node = none;     ///< That a pad is on.
};

struct Pair {
  std::size_t a = 0;        ///< A body.
  std::size_t b = 0;        ///< A later part.
  std::size_t shape_a = 0;  ///< In `Model::parts`. It is `a`, but for a box torso against an obstacle.
  double friction = 0;
  double restitution = 0;
  bool senses = false;  ///< It reports an overlap, and pushes nothing.
};

struct TimedHold {
  std::int64_t tick = 0;
  std::int64_t end_tick = 0;
  std::size_t prop = none;  ///< A body.
};

/// The grabs and the pulls of one hand. Each list is in order, and has no overlap.
struct Schedule {
  std::vector<TimedHold> grabs;
  std::vector<TimedHold> pulls;
};

/// The nodes that an avatar or a pad reads or moves.
struct Skeleton {
  std::vector<std::size_t> nodes;  ///< Those and their ancestors, in order.
  std::vector<rig::Frame> rest;    ///< This and the next are for each node of the rig, and then the world.
  std::vector<Quat> rest_rotations;
  std::size_t hips = none;
  std::size_t neck = none;
  std::size_t head = none;
  std::array<std::array<std::size_t, 3>, 2> arms{};  ///< For each hand.
  Quat facing;
};

/// Empty for a scene with no VR body.
struct Model {
  Params params;  ///< Every span is in ticks.
  std::vector<Body> bodies;
  std::vector<Part> parts;  ///< The bodies, the obstacles, and the capsule that stands in for a box torso.
  std::vector<Placed> placed_obstacles;
  std::vector<Pair> pairs;
  std::vector<std::size_t> chasers;  ///< The bodies that are not props.
  std::vector<std::size_t> steered;  ///< The hands and the torso.
  std::vector<std::size_t> props;
  std::vector<std::size_t> pads;
  std::vector<Schedule> schedules;  ///< For each hand.
  std::size_t head_tracker = none;
  std::size_t controller = none;
  Skeleton skeleton;

  [[nodiscard]] bool empty() const { return bodies.empty(); }
  [[nodiscard]] std::size_t hands() const { return params.hands.size(); }
  [[nodiscard]] std::size_t arms() const { return hands() * static_cast<std::size_t>(params.has_torso); }
  [[nodiscard]] std::size_t torso() const { return bodies.size() - 1; }
};

}  // namespace softsim::vr
