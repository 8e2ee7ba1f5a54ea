// A scene's particles. The keys here are those of docs/scene.schema.json.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "softsim/bulk/draws.hpp"
#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/rig/values.hpp"
#include "softsim/scene/bulk_scene.hpp"
#include "softsim/scene/rig_parts.hpp"

namespace softsim {
namespace {

namespace particles = bulk::particles;

constexpr std::size_t most_particles = 20'000;

/// One value for all, or one for each. `depth` is how many lists deep one value is.
template <typename Parse>
auto one_or_each(const JsonNode& node, std::size_t count, int depth, const Parse& parse) {
  const bool is_each = node.is_list() && (depth == 0 || (!node.list().empty() && node.list()[0].is_list()));
  if (!is_each) return std::vector(count, parse(node));
  std::vector<decltype(parse(node))> values;
  for (const JsonNode& each :
       node.list(count, fmt::format("one value, or one for each of {}", counted(count, "particle")))) {
    values.push_back(parse(each));
  }
  return values;
}

/// Evenly within the unit ball, and then moved to have its centre of mass at the origin.
std::vector<Vec3> scattered(bulk::Draws& draws, std::span<const double> masses_kg, double& root_mean_square) {
  std::vector<Vec3> drawn(masses_kg.size());
  for (Vec3& each : drawn) each = draws.in_ball();
  const Vec3 mean = particles::mean_of(drawn, masses_kg);
  std::vector<Vec3> squares;
  for (Vec3& each : drawn) {
    each = masses_kg.size() > 1 ? each - mean : Vec3{};
    squares.push_back({dot(each, each)});
  }
  root_mean_square = std::sqrt(particles::mean_of(squares, masses_kg).x);
  return drawn;
}

/// The RMS speed that balances a cloud's own attraction, by the virial theorem. A sample stands for a large one.
double balancing_speed_m_s(const particles::Params& params, const particles::Group& group) {
  const particles::Span sample{0, std::min<std::size_t>(group.masses_kg.size(), 1024)};
  const auto mass_of = [](std::span<const double> masses_kg) {
    return std::accumulate(masses_kg.begin(), masses_kg.end(), 0.0);
  };
  const double sample_kg = mass_of(sample.of(group.masses_kg));
  const double virial_j = particles::binding_of(params, group.positions_m, group.masses_kg, sample).slope_j;
  return std::sqrt(virial_j / sample_kg * (mass_of(group.masses_kg) / sample_kg));
}

void fill_cloud(const JsonNode& node, const particles::Params& params, particles::Group& group) {
  const std::optional<JsonNode> seed = node.find("seed");
  bulk::Draws draws({static_cast<std::uint64_t>(seed ? seed->integer() : 0), params.groups.size()});
  const double radius_m =
      rig::number_within(node.at("radius_m", "Give that of the ball that it fills"), 0, rig::most_value);
  double spread = 0;
  group.positions_m = scattered(draws, group.masses_kg, spread);
  for (Vec3& each : group.positions_m) each = each * radius_m;
  const std::size_t count = group.masses_kg.size();
  const bool is_balanced = params.attraction_n_m2_kg2 > 0 && !group.is_frozen && !node.find("speed_m_s");
  const double speed_m_s = is_balanced ? balancing_speed_m_s(params, group) : rig::amount_at(node, "speed_m_s", 0);
  if (group.is_frozen && speed_m_s > 0) throw Error(node.place(), "a frozen group has no speed", "Leave out speed_m_s");
  const std::vector<Vec3> velocities = scattered(draws, group.masses_kg, spread);
  const Vec3 center_m = rig::vector_at(node, "center_m");
  for (std::size_t index = 0; index < count; ++index) {
    const Vec3& position_m = group.positions_m[index] = group.positions_m[index] + center_m;
    Vec3& velocity_m_s = group.velocities_m_s[index];
    if (spread > 0) velocity_m_s = velocity_m_s + velocities[index] * (speed_m_s / spread);
    if (!(std::max(length(position_m), length(velocity_m_s)) <= rig::most_value)) {
      throw Error(node.place(), "it gives a position or a speed of over 1e6", "Make it smaller, or give speed_m_s");
    }
  }
}

std::size_t count_of_group(const JsonNode& node) {
  const std::optional<JsonNode> cloud = node.find("cloud");
  if (!cloud) {
    const JsonNode places = node.at("position_m", "Give [x, y, z] for each particle, or a cloud");
    if (places.list().empty()) places.reject("[x, y, z] for each particle, of which there is at least one");
    return places.list()[0].is_list() ? places.list().size() : 1;
  }
  if (node.find("position_m")) throw Error(node.place(), "it has both cloud and position_m", "Give one");
  cloud->require_keys({"count", "radius_m", "center_m", "speed_m_s", "seed"});
  const JsonNode count = cloud->at("count", "Give the number of particles");
  return static_cast<std::size_t>(rig::whole_within(count, 1, most_particles));
}

particles::Group parse_group(const JsonNode& node, const particles::Params& params) {
  node.require_keys({"name", "mass_kg", "position_m", "velocity_m_s", "cloud", "radius_m", "frozen", "follow"});
  const std::optional<JsonNode> name = node.find("name");
  particles::Group group{.name = name ? checked_name(*name) : fmt::format("group{}", params.groups.size()),
                         .radius_m = rig::amount_at(node, "radius_m", 0)};
  if (const auto follow = node.find("follow"); follow && !follow->is_null()) group.follow = checked_name(*follow);
  const std::optional<JsonNode> frozen = node.find("frozen");
  group.is_frozen = frozen ? frozen->boolean() : !group.follow.empty();
  if (!group.is_frozen && !group.follow.empty()) {
    throw Error(node.place(), "only a frozen group follows a tracker", "Leave out frozen or follow");
  }
  const std::size_t count = count_of_group(node);
  group.masses_kg = one_or_each(node.at("mass_kg", "Give that of each particle"), count, 0,
                                [](const JsonNode& each) { return rig::number_within(each, 1e-9, 1e12); });
  group.velocities_m_s.resize(count);
  if (const auto velocity = node.find("velocity_m_s")) {
    if (group.is_frozen)
      throw Error(velocity->place(), "a frozen group has no velocity", "Leave it out, or give it a follow");
    group.velocities_m_s = one_or_each(*velocity, count, 1, rig::vector_of);
  }
  if (const auto cloud = node.find("cloud")) {
    fill_cloud(*cloud, params, group);
  } else {
    group.positions_m = one_or_each(node.at("position_m", ""), count, 1, rig::vector_of);
  }
  return group;
}

/// Each particle's number and place, by its name. A group of one answers to the group's name too.
using Roll = std::map<std::string, std::pair<std::size_t, Vec3>>;

Roll roll_of(const particles::Params& params) {
  Roll roll;
  std::size_t number = 0;
  for (const particles::Group& group : params.groups) {
    for (std::size_t index = 0; index < group.positions_m.size(); ++index, ++number) {
      roll[fmt::format("{}.{}", group.name, index)] = {number, group.positions_m[index]};
      if (group.positions_m.size() == 1) roll.try_emplace(group.name, number, group.positions_m[0]);
    }
  }
  return roll;
}

particles::Spring parse_pair_spring(const JsonNode& node, const Roll& roll) {
  node.require_keys({"between", "stiffness_n_m", "rest_m"});
  const JsonNode between = node.at("between", R"(Name two particles, as in ["rope.0", "rope.1"])");
  std::array<Roll::mapped_type, 2> ends;
  std::ranges::transform(between.list(2, "the names of two particles"), ends.begin(), [&](const JsonNode& name) {
    if (const auto found = roll.find(name.text()); found != roll.end()) return found->second;
    throw Error(name.place(), "there is no particle " + in_quotes(name.text()),
                "Give its group's name, a dot and its number from 0, as in " + in_quotes(roll.rbegin()->first));
  });
  if (ends[0].first == ends[1].first) between.reject("two different particles");
  const double apart_m = std::min(length(ends[1].second - ends[0].second), rig::most_value);
  return {{ends[0].first, ends[1].first},
          rig::number_within(node.at("stiffness_n_m", "Give it in newtons a metre"), 0, 1e12),
          rig::amount_at(node, "rest_m", apart_m)};
}

rig::Collider parse_wall(const JsonNode& node, std::size_t number, const Roll& roll) {
  if (!node.is_object()) node.reject("an object, in braces");
  const std::optional<JsonNode> name = node.find("name");
  rig::Collider wall{.name = name ? checked_name(*name) : fmt::format("wall{}", number),
                     .offset_m = rig::vector_at(node, "offset_m")};
  parse_shape(node, {"name", "offset_m"}, wall);
  if (roll.contains(wall.name)) {
    throw Error(node.place(), "the name " + in_quotes(wall.name) + " is a particle's", "Give the wall its own");
  }
  return wall;
}

}  // namespace

particles::Params parse_particles(const JsonNode& node) {
  node.require_keys({"groups", "springs", "walls", "attraction_n_m2_kg2", "softening_m", "gravity_m_s2", "restitution",
                     "bounce_m_s", "substeps"});
  particles::Params params;
  params.attraction_n_m2_kg2 = rig::amount_at(node, "attraction_n_m2_kg2", 0);
  if (const auto softening = node.find("softening_m"))
    params.softening_m = rig::number_within(*softening, 1e-9, rig::most_value);
  params.gravity_m_s2 = rig::vector_at(node, "gravity_m_s2");
  params.restitution = rig::amount_at(node, "restitution", params.restitution, 1);
  params.bounce_m_s = rig::amount_at(node, "bounce_m_s", params.bounce_m_s);
  if (const auto count = node.find("substeps")) {
    require_in(substeps_range, count->number(), count->place());
    params.substeps = count->integer();
  }
  const JsonNode groups = node.at("groups", "Give a list of them");
  std::size_t count = 0;
  for (const JsonNode& group : groups.list()) {
    if (group.is_object()) count += count_of_group(group);
    if (count > most_particles) {
      throw Error(group.place(), fmt::format("there are over {} particles", most_particles), "Use fewer");
    }
    params.groups.push_back(parse_group(group, params));
  }
  if (std::ranges::all_of(params.groups, &particles::Group::is_frozen)) {
    groups.reject("at least one group that is not frozen");
  }
  const Roll roll = roll_of(params);
  for (const JsonNode& spring : rig::list_at(node, "springs"))
    params.springs.push_back(parse_pair_spring(spring, roll));
  for (const JsonNode& wall : rig::list_at(node, "walls"))
    params.walls.push_back(parse_wall(wall, params.walls.size(), roll));
  return params;
}

}  // namespace softsim
