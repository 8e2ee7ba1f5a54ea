#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "softsim/solver/matched_lanes.hpp"
#include "softsim/solver/substeps.hpp"

/// All of a scene's matched points, laid out for the kernel.
namespace softsim::matched {

struct Member {
  Spring spring;
  std::size_t tracker = 0;
  std::int64_t substeps = 1;  ///< Or `adaptive_substeps`.
};

/// The members that have every sub-step's `Moment` in common.
struct Team {
  std::vector<std::size_t> members;  ///< Rising.
  std::size_t first_pack = 0;        ///< In the crowd's state.
  bool has_medium = false;
  std::vector<SpringPack> springs;
  std::vector<std::vector<ResponsePack>> responses;  ///< For each count that can be asked, from the least.
};

/// The motion of every member. `Crowd::read` finds one.
using CrowdState = std::vector<StatePack>;

/// What a tick gives the crowd.
struct Tick {
  std::span<const Arc> arcs;  ///< For each tracker.
  std::int64_t adaptive_count = 0;
  Kernel kernel = nullptr;
};

/// Why a member cannot go on (spec 12.5).
struct Refusal {
  std::size_t member = 0;
  bool is_of_anchor = false;

  auto operator<=>(const Refusal&) const = default;
};

/// It never changes once it is made.
class Crowd {
 public:
  Crowd() = default;

  /// Ticks of `step_s` are made ready for. Any other step costs several times as much.
  Crowd(std::vector<Member> members, double step_s, const Adaptive& adaptive, double cap_m_s);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

  [[nodiscard]] CrowdState seated() const { return CrowdState(packs_); }
  [[nodiscard]] State read(const CrowdState& states, std::size_t member) const;
  void write(CrowdState& states, std::size_t member, const State& state) const;

  /// One tick of every member. It allocates nothing. After a refusal, which is the first member's, the states mean
  /// nothing.
  [[nodiscard]] std::optional<Refusal> step(CrowdState& states, const Tick& tick) const;

 private:
  struct Place {
    std::size_t pack = 0;
    std::size_t lane = 0;
  };

  struct TeamTick;

  [[nodiscard]] ResponsePack pack_responses(const Team& team, std::size_t pack, double span_s) const;
  [[nodiscard]] bool step_moving(const TeamTick& tick) const;
  [[nodiscard]] bool step_still(const TeamTick& tick) const;

  std::vector<Member> members_;
  std::vector<Place> places_;  ///< For each member.
  std::vector<Team> teams_;
  std::size_t packs_ = 0;
  double step_s_ = 0;
  std::int64_t least_adaptive_ = 1;
  double cap_m_s_ = unbounded;
};

}  // namespace softsim::matched
