#include "softsim/bulk/policy.hpp"

#include <algorithm>

namespace softsim::bulk {
namespace {

void update_band(const Policy& policy, double remoteness, std::size_t& band) {
  const auto edge = [&](std::size_t index) {
    return policy.is_by_size ? 1 / policy.thresholds[index] : policy.thresholds[index];
  };
  while (band < policy.thresholds.size() && remoteness > edge(band) * (1 + policy.hysteresis)) ++band;
  while (band > 0 && remoteness < edge(band - 1) * (1 - policy.hysteresis)) --band;
}

void charge(const Claim& claim, Cost& left) {
  const Cost& cost = claim.part->costs[rank_of(claim.granted)];
  left = {std::max<std::int64_t>(left.joints - cost.joints, 0), std::max<std::int64_t>(left.checks - cost.checks, 0)};
}

}  // namespace

void grant(const Policy& policy, std::span<Claim> claims, Queue& queue) {
  Cost left = policy.budget;
  queue.clear();
  for (std::size_t index = 0; index < claims.size(); ++index) {
    Claim& claim = claims[index];
    double remoteness = policy.is_by_size ? claim.distance_m / std::max(claim.size_m, 1e-9) : claim.distance_m;
    update_band(policy, remoteness, claim.standing->band);
    if (claim.standing->is_held) {
      claim.granted = claim.standing->held;
      claim.cause = Cause::event;
      charge(claim, left);
      continue;
    }
    // A part keeps its share of the budget until another is clearly nearer.
    for (std::size_t rank = 0; rank < rank_of(claim.level); ++rank) remoteness *= 1 + policy.hysteresis;
    queue.emplace_back(remoteness, index);
  }
  std::ranges::sort(queue);
  for (const auto& [remoteness, index] : queue) {
    Claim& claim = claims[index];
    const auto fits = [&](const Cost& cost) { return cost.joints <= left.joints && cost.checks <= left.checks; };
    std::size_t rank = std::min(claim.standing->band, rank_of(claim.part->deepest));
    claim.cause = Cause::view;
    for (; rank < rank_of(claim.part->deepest) && !fits(claim.part->costs[rank]); ++rank) claim.cause = Cause::budget;
    claim.granted = static_cast<Level>(rank);
    charge(claim, left);
  }
}

}  // namespace softsim::bulk
