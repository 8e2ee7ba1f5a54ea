#include "softsim/probe/look_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "softsim/core/parallel.hpp"

namespace softsim {
namespace {

/// The logarithms of a spring's two factors.
struct Factors {
  double push = 0;
  double drag = 0;
};

/// For each chain, a number for the spring or the bone group that it is from.
std::vector<std::size_t> springs_of(const rig::Rig& rig) {
  std::map<std::string, std::size_t> numbers;
  std::vector<std::size_t> springs;
  for (const rig::Chain& chain : rig.chains) {
    const std::string& source = chain.bones[0].source;
    springs.push_back(numbers.emplace(source.substr(0, source.find("/joints/")), numbers.size()).first->second);
  }
  return springs;
}

rig::Rig with_factors(rig::Rig rig, std::span<const std::size_t> springs, std::span<const Factors> factors) {
  for (std::size_t chain = 0; chain < springs.size(); ++chain) {
    const auto [push, drag] = factors[springs[chain]];
    for (rig::BoneParams& bone : rig.chains[chain].bones) {
      bone.stiffness *= std::exp(push);
      bone.gravity_power *= std::exp(push);
      if (drag != 0) bone.drag = 1 - std::pow(1 - std::min(bone.drag, 0.999), std::exp(drag));
    }
  }
  return rig;
}

std::vector<double> swings_in(const Job& job) {
  const rig::Layout& layout = job.model.chains.layout;
  std::vector<Scatter> tails(layout.bones.size());
  play_chains(job, q8::find_kernel("auto"), [&](double time_s, const rig::Posture& posture) {
    for (std::size_t chain = 0; chain < layout.strands.size() && time_s > settle_s_of(job); ++chain) {
      const rig::Strand& strand = layout.strands[chain];
      const Quat to_parent = inverse(posture.rotations[strand.parent]);
      for (std::size_t level = 0; level < strand.count; ++level) {
        tails[strand.first + level].add(rotate(to_parent, tail_offset(layout, posture, chain, level)));
      }
    }
  });
  std::vector<double> swings_m;
  for (const rig::Strand& strand : layout.strands) {
    double sum = 0;
    for (const Scatter& tail : std::span(tails).subspan(strand.first, strand.count)) sum += tail.variance();
    swings_m.push_back(std::sqrt(sum / static_cast<double>(strand.count)));
  }
  return swings_m;
}

}  // namespace

LookSearch::LookSearch(const Job& look, Job other)
    : look_(look, q8::find_kernel("auto"), true),
      other_(std::move(other)),
      step_ratio_(look.model.rate_hz / other_.model.rate_hz),
      swings_m_(swings_in(look)) {}

std::vector<double> LookSearch::errors_m(const rig::Rig& rig) const {
  Job job = other_;
  job.model.chains = chains::Model(rig::lay_out(rig, job.model.trackers, job.scene.place));
  const rig::Layout& layout = job.model.chains.layout;
  std::vector<double> squares(layout.strands.size());
  double rows = 0;
  play_chains(job, q8::find_kernel("auto"), [&](double time_s, const rig::Posture& posture) {
    if (time_s <= settle_s_of(job)) return;
    rows += 1;
    for (std::size_t chain = 0; chain < squares.size(); ++chain) {
      const rig::Strand& strand = layout.strands[chain];
      for (std::size_t level = 0; level < strand.count; ++level) {
        const Vec3 miss = tail_offset(layout, posture, chain, level) - look_.at(time_s, strand.first + level);
        squares[chain] += dot(miss, miss) / static_cast<double>(strand.count);
      }
    }
  });
  for (double& each : squares) each = std::sqrt(each / rows);
  return squares;
}

rig::Rig LookSearch::best(const Progress& progress) const {
  const rig::Rig& rig = other_.scene.rig;
  const std::vector<std::size_t> springs = springs_of(rig);
  const std::size_t count = std::ranges::max(springs) + 1;
  // Springs hardly feel each other, so one run tries a candidate for each.
  const auto costs_of = [&](std::span<const Factors> factors) {
    const std::vector<double> errors = errors_m(with_factors(rig, springs, factors));
    std::vector<double> costs(count);
    for (std::size_t chain = 0; chain < springs.size(); ++chain) costs[springs[chain]] += errors[chain] * errors[chain];
    return costs;
  };
  // The start keeps the lag at a steady speed, and the frequency of a soft bone.
  std::vector<Factors> best(count, {std::log(step_ratio_), std::log(step_ratio_)});
  std::vector<double> least = costs_of(best);
  std::vector<double> reach(count, 0.4);
  constexpr std::array<Factors, 6> ways{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}}};
  constexpr int most_rounds = 24;
  for (int round = 0; round < most_rounds && std::ranges::max(reach) > 0.01; ++round) {
    progress("tuning", static_cast<double>(round) / most_rounds);
    std::array<std::vector<Factors>, ways.size()> tried;
    std::array<std::vector<double>, ways.size()> costs;
    parallel_for(ways.size(), thread_count(0), [&](std::size_t way) {
      for (std::size_t spring = 0; spring < count; ++spring) {
        tried[way].push_back(
            {best[spring].push + ways[way].push * reach[spring], best[spring].drag + ways[way].drag * reach[spring]});
      }
      costs[way] = costs_of(tried[way]);
    });
    for (std::size_t spring = 0; spring < count; ++spring) {
      const auto way = static_cast<std::size_t>(
          std::ranges::min_element(costs, {}, [&](const std::vector<double>& each) { return each[spring]; }) -
          costs.begin());
      if (costs[way][spring] < 0.999 * least[spring] - 1e-18) {
        least[spring] = costs[way][spring];
        best[spring] = tried[way][spring];
      } else {
        reach[spring] /= 2;
      }
    }
  }
  std::vector<bool> moves(count);
  for (std::size_t chain = 0; chain < springs.size(); ++chain)
    moves[springs[chain]] = moves[springs[chain]] || swings(chain);
  const std::vector<double> untouched = costs_of(std::vector<Factors>(count));
  for (std::size_t spring = 0; spring < count; ++spring) {
    if (untouched[spring] < least[spring] - 1e-18 || !moves[spring]) best[spring] = {};
  }
  return with_factors(rig, springs, best);
}

}  // namespace softsim
