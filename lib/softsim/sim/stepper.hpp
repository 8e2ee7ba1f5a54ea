#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/export.hpp"

namespace softsim {

/// A scene and its state, for a program that drives the solver itself. Given a run's input, it gives that run's bits.
/// A copy goes its own way. Bad input throws `softsim::Error` and leaves the state as it was.
class SOFTSIM_PUBLIC Stepper {
 public:
  /// Where a tracker is: +Y up, -Z forward.
  struct Pose {
    std::array<double, 3> position_m{};
    std::array<double, 4> rotation{0, 0, 0, 1};  ///< x, y, z, w. Its norm must be within 1% of 1.
  };

  /// One point, in world space. Q8 is 1/256 of the scene's unit. A matched point has no Q8, and those are 0.
  struct Reading {
    std::array<double, 3> anchor_m{};
    std::array<double, 3> position_m{};
    std::array<std::int64_t, 3> anchor_q8{};
    std::array<std::int64_t, 3> position_q8{};
    std::array<std::int64_t, 3> velocity_q8{};  ///< For each tick.
  };

  /// How the last tick left a point.
  struct Status {
    std::array<double, 3> velocity_m_s{};  ///< Of a matched point, relative to its anchor. Of a q8 point, in the world.
    bool is_asleep = false;                ///< It stays as it is until its tracker moves or it is kicked.
    bool is_clamped = false;
    bool is_capped = false;  ///< By the scene's speed cap.
  };

  /// A hand, a prop, a pad or the torso of a VR body, in world space.
  struct Body {
    Pose pose;
    std::array<double, 3> velocity_m_s{};
    std::array<double, 3> spin_rad_s{};
    double lag_m = 0;   ///< From its target. 0 for a prop.
    std::string holds;  ///< The prop that a hand holds, or nothing.
  };

  /// A particle, or a vertex of a tissue, in world space.
  struct Mass {
    std::array<double, 3> position_m{};
    std::array<double, 3> velocity_m_s{};
  };

  /// The detail level that a part is at.
  struct Level {
    std::string part;
    std::string level;
  };

  /// From a preset's name or a file's path. The points start seated, with every tracker at the origin.
  static Stepper load(const std::string& scene);

  /// The same from a scene's JSON.
  static Stepper parse(std::string_view scene_json);

  /// From what `save` gave, in this release or an earlier one.
  static Stepper restore(std::string_view saved);

  Stepper(const Stepper& other);
  Stepper& operator=(const Stepper& other);
  Stepper(Stepper&& other) noexcept;
  Stepper& operator=(Stepper&& other) noexcept;
  ~Stepper();

  /// Goes back to tick 0, with each point at rest on its anchor. `poses` has one for each of `trackers()`.
  void seat(std::span<const Pose> poses);

  /// One tick, after any kicks that the scene has for it. With no poses, the trackers stay where they are.
  void step(std::span<const Pose> poses = {});

  /// The same for a tick of any length from 1e-6 to 60 s. That changes no q8 coefficient.
  void step_for(double step_s, std::span<const Pose> poses = {});

  /// Adds to the velocity of a point, of a body's points, or by default of every point.
  void kick(const std::array<std::int64_t, 3>& velocity_q8, const std::string& part = {});

  /// The same in metres a second.
  void kick_m_s(const std::array<double, 3>& velocity_m_s, const std::string& part = {});

  /// Each has one for each of `points()`.
  [[nodiscard]] std::vector<Reading> read() const;
  [[nodiscard]] std::vector<Status> status() const;

  /// The joints of each chain in turn, and where each is in the world.
  [[nodiscard]] std::vector<std::string> joints() const;
  [[nodiscard]] std::vector<Pose> read_joints() const;

  /// Those of the VR body: its hands, props, pads and torso.
  [[nodiscard]] std::vector<std::string> bodies() const;
  [[nodiscard]] std::vector<Body> read_bodies() const;

  /// Those of each group in turn.
  [[nodiscard]] std::vector<std::string> particles() const;
  [[nodiscard]] std::vector<Mass> read_particles() const;

  [[nodiscard]] std::vector<std::string> tissues() const;
  [[nodiscard]] std::vector<Mass> read_tissue(const std::string& name) const;

  /// Empty unless the scene has detail levels.
  [[nodiscard]] std::vector<Level> levels() const;

  [[nodiscard]] std::int64_t tick() const;

  /// Of the whole state, as a run file has it for each tick.
  [[nodiscard]] std::uint64_t hash() const;

  [[nodiscard]] double rate_hz() const;
  [[nodiscard]] std::vector<std::string> points() const;

  /// In order of first use. A part that names none follows "root".
  [[nodiscard]] std::vector<std::string> trackers() const;

  /// Caps that changed a coefficient, unstable springs, and the like.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// The scene and the state, as JSON.
  [[nodiscard]] std::string save() const;

 private:
  struct Parts;

  explicit Stepper(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace softsim
