#include "softsim/solver/strands.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "softsim/math/elementary.hpp"
#include "softsim/solver/strands_contacts.hpp"
#include "softsim/solver/strands_rounds.hpp"

namespace softsim::strands {
namespace {

Seven seven_of(const Pose& pose) {
  const auto& [p, q] = pose;
  return {p.x, p.y, p.z, q.x, q.y, q.z, q.w};
}

Pose pose_of(const Seven& v) { return {{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}}; }

void set_poses(const rig::Layout& layout, const std::vector<Course>& courses, State& state) {
  for (std::size_t index = 0; index < courses.size(); ++index) {
    state.poses[layout.trackers[index]] = pose_of(courses[index].pose);
  }
}

void pose_wave(const rig::Layout& layout, const rig::Wave& wave, State& state, std::vector<rig::Frame>& world) {
  rig::pose_nodes(layout, wave.nodes, state.poses, [&](std::size_t bone) { return state.tails[bone].bend; }, world);
}

void pose_all(const rig::Layout& layout, State& state, std::vector<rig::Frame>& world) {
  for (const rig::Wave& wave : layout.waves) pose_wave(layout, wave, state, world);
}

/// Sets `ends` to what each course will be after this tick.
void extend_courses(const rig::Layout& layout, State& state, std::span<const Pose> poses, double step_s) {
  for (std::size_t index = 0; index < state.courses.size(); ++index) {
    const Course& from = state.courses[index];
    Course& to = state.ends[index];
    Pose pose = poses[layout.trackers[index]];
    if (dot(pose.rotation, pose_of(from.pose).rotation) < 0) pose.rotation = -pose.rotation;
    to.pose = seven_of(pose);
    for (std::size_t part = 0; part < to.pose.size(); ++part) {
      const double slope = to.slope[part] = (to.pose[part] - from.pose[part]) / step_s;
      to.tangent[part] = slope + (slope - from.slope[part]) * (step_s / (step_s + state.last_step_s));
    }
  }
}

/// `f` is the share of the tick that has passed.
void set_poses_between(const rig::Layout& layout, State& state, double f, double step_s) {
  const double b = 1 - f;
  for (std::size_t index = 0; index < state.courses.size(); ++index) {
    const Course& from = state.courses[index];
    const Course& to = state.ends[index];
    Seven pose{};
    for (std::size_t part = 0; part < pose.size(); ++part) {
      pose[part] = from.pose[part] + ((from.tangent[part] * ((f * b) * b) + to.slope[part] * ((f * f) * (3 - 2 * f))) -
                                      to.tangent[part] * ((f * f) * b)) *
                                         step_s;
    }
    state.poses[layout.trackers[index]] = pose_of(pose);
  }
}

void take_hold(const rig::Layout& layout, State& state, std::int64_t tick) {
  for (std::size_t index = 0; index < state.grips.size(); ++index) {
    const rig::Grab& grab = layout.rig.grabs[index];
    if (grab.tick != tick) continue;
    const rig::Frame& hand = state.old_world[grab.node];
    const rig::Strand& strand = layout.strands[grab.chain];
    const std::span<const Tail> tails = std::span(state.tails).subspan(strand.first, strand.count);
    const auto nearest = std::ranges::min_element(
        tails, {}, [&](const Tail& tail) { return dot(tail.position_m - hand.origin, tail.position_m - hand.origin); });
    const std::size_t bone = grab.bone == rig::none ? static_cast<std::size_t>(nearest - tails.begin()) : grab.bone;
    state.grips[index] = {static_cast<double>(bone), rig::into(hand, tails[bone].position_m)};
  }
}

bool is_teleported(const rig::Layout& layout, const State& state, double step_s) {
  const double most_m = std::max(layout.rig.teleport_m.value_or(HUGE_VAL), fastest_walk_m_s * step_s);
  return std::ranges::any_of(layout.strands, [&](const rig::Strand& strand) {
    return length(rig::at(state.new_world[strand.parent], strand.home) -
                  rig::at(state.old_world[strand.parent], strand.home)) > most_m;
  });
}

void carry_along(const rig::Layout& layout, State& state) {
  for (const rig::Strand& strand : layout.strands) {
    const rig::Frame& from = state.old_world[strand.parent];
    const rig::Frame& to = state.new_world[strand.parent];
    for (Tail& tail : std::span(state.tails).subspan(strand.first, strand.count)) {
      tail.position_m = rig::at(to, rig::into(from, tail.position_m));
      tail.velocity_m_s = rig::carry(to, rig::back(from, tail.velocity_m_s));
    }
  }
  for (std::size_t index = 0; index < state.courses.size(); ++index) state.courses[index].pose = state.ends[index].pose;
  state.teleports += 1;
}

matched::Branch branch_of(const rig::BoneParams& params) {
  const double turn_per_s = 2 * std::numbers::pi * params.frequency_hz;
  return {turn_per_s * turn_per_s, (2 * params.zeta) * turn_per_s + params.air_drag_per_s};
}

void set_coefficients(const rig::Layout& layout, State& state, double span_s) {
  state.span_s = span_s;
  for (std::size_t chain = 0; chain < layout.strands.size(); ++chain) {
    auto mass = state.masses_of(layout, chain).begin();
    for (const rig::BoneParams& params : layout.rig.chains[chain].bones) {
      const matched::Branch branch = branch_of(params);
      ++mass;
      mass->keep = math::exp(-(branch.c * span_s));
      mass->gain = gain_of(branch, span_s);
      mass->soft = params.stretch / ((branch.k * span_s) * span_s);
    }
  }
}

void predict(const rig::Layout& layout, State& state, std::size_t index) {
  const rig::Chain& chain = layout.rig.chains[index];
  const rig::Strand& strand = layout.strands[index];
  const rig::Frame& from = state.old_world[strand.parent];
  const rig::Frame& to = state.new_world[strand.parent];
  const std::span<Mass> masses = state.masses_of(layout, index);
  const double d = state.span_s;
  masses[0].start = rig::at(from, strand.home);
  masses[0].place = rig::at(to, strand.home);
  for (std::size_t j = 0; j < strand.count; ++j) {
    const Vec3& home = layout.bones[strand.first + j].home;
    Tail& tail = state.tails[strand.first + j];
    Mass& mass = masses[j + 1];
    const Vec3 target = rig::at(from, home);
    const Vec3 target_m_s = (rig::at(to, home) - target) * (1 / d);
    const Vec3 carried_m_s = state.moved(strand.center, target) * ((1 - chain.inertia) / d);
    const Vec3 air = (chain.wind_m_s - (target_m_s - carried_m_s)) * chain.bones[j].air_drag_per_s;
    const Vec3 force = (chain.gravity_m_s2 + air) - (tail.position_m - target) * branch_of(chain.bones[j]).k;
    const Vec3 jolt = (target_m_s - tail.target_m_s) - (carried_m_s - tail.carried_m_s);
    const Vec3 velocity_m_s = tail.velocity_m_s * mass.keep + (force * d - jolt) * mass.gain;
    mass.start = tail.position_m;
    mass.place = tail.position_m + (target_m_s + velocity_m_s) * d;
    mass.load = 0;
    tail.target_m_s = target_m_s;
    tail.carried_m_s = carried_m_s;
  }
}

void step_wave(const rig::Layout& layout, const Model& model, State& state, std::size_t number, std::int64_t tick) {
  const rig::Wave& wave = layout.waves[number];
  pose_wave(layout, wave, state, state.new_world);
  for (const std::size_t collider : wave.colliders) place_collider(layout, collider, state);
  for (const std::size_t chain : wave.chains) predict(layout, state, chain);
  find_contacts(layout, model.spans[number], state);
  take_rounds(layout, model, state, number, tick, false);
  for (const std::size_t chain : wave.chains) {
    auto tail = state.tails.begin() + static_cast<std::ptrdiff_t>(layout.strands[chain].first);
    for (const Mass& mass : state.masses_of(layout, chain).subspan(1)) {
      tail->velocity_m_s = (mass.place - mass.start) * (1 / state.span_s) - tail->target_m_s;
      ++tail;
    }
  }
  if (needs_pushing_out(state)) take_rounds(layout, model, state, number, tick, true);
  for (const std::size_t chain : wave.chains) fit(layout, state, chain);
}

}  // namespace

void seat(const rig::Layout& layout, State& state, std::span<const Pose> poses) {
  state.tails.assign(layout.bones.size(), {});
  state.courses.clear();
  for (const std::size_t tracker : layout.trackers) state.courses.push_back({seven_of(poses[tracker])});
  state.grips.resize(layout.rig.grabs.size());
  state.masses.resize(layout.bones.size() + layout.strands.size());
  state.ends = state.courses;
  state.poses.assign(poses.begin(), poses.end());
  state.old_world.assign(layout.world() + 1, rig::identity);
  state.new_world = state.old_world;
  state.placed.resize(layout.rig.colliders.size());
  state.reaches_m.resize(state.placed.size());
  for (const rig::Wave& wave : layout.waves) {
    pose_wave(layout, wave, state, state.new_world);
    for (const std::size_t chain : wave.chains) {
      const rig::Strand& strand = layout.strands[chain];
      const rig::Frame& parent = state.new_world[strand.parent];
      auto mass = state.masses_of(layout, chain).begin();
      *mass = {.place = rig::at(parent, strand.home), .weight = 0};
      for (const rig::Bone& bone : layout.bones_of(strand)) (++mass)->place = rig::at(parent, bone.home);
      fit(layout, state, chain);
    }
  }
}

void reseat_course(const rig::Layout& layout, State& state, std::size_t tracker, const Pose& pose) {
  for (std::size_t index = 0; index < state.courses.size(); ++index) {
    if (layout.trackers[index] == tracker) state.courses[index] = {seven_of(pose)};
  }
}

void resume_courses(const rig::Layout& layout, State& state, std::span<const Pose> before, std::span<const Pose> poses,
                    double step_s) {
  for (std::size_t index = 0; index < state.courses.size(); ++index) {
    state.courses[index].pose = seven_of(before[layout.trackers[index]]);
  }
  extend_courses(layout, state, poses, step_s);
  std::swap(state.courses, state.ends);
  for (Course& course : state.courses) course.tangent = course.slope;
  state.last_step_s = step_s;
}

double gain_of(const matched::Branch& branch, double span_s) {
  const matched::Response r = matched::response(branch, span_s);
  return (r[1] * (branch.k * r[1] + branch.c * r[0]) + r[0] * r[0]) / (span_s * span_s);
}

std::int64_t substeps_for(const rig::Layout& layout, double step_s) {
  return std::max(layout.rig.substeps, static_cast<std::int64_t>(std::ceil(step_s * layout.rig.least_rate_hz - 0.001)));
}

void step(const rig::Layout& layout, const Model& model, State& state, std::span<const Pose> poses, double step_s,
          std::int64_t tick) {
  for (Mass& mass : state.masses) mass.is_touched = false;
  extend_courses(layout, state, poses, step_s);
  set_poses(layout, state.ends, state);
  pose_all(layout, state, state.new_world);
  set_poses(layout, state.courses, state);
  pose_all(layout, state, state.old_world);
  take_hold(layout, state, tick);
  if (is_teleported(layout, state, step_s)) {
    carry_along(layout, state);
    return;
  }
  const std::int64_t count = substeps_for(layout, step_s);
  if (const double span_s = step_s / static_cast<double>(count); span_s != state.span_s) {
    set_coefficients(layout, state, span_s);
  }
  for (std::int64_t done = 1; done <= count; ++done) {
    if (done > 1) pose_all(layout, state, state.old_world);
    if (done == count) {
      set_poses(layout, state.ends, state);
    } else {
      set_poses_between(layout, state, static_cast<double>(done) / static_cast<double>(count), step_s);
    }
    for (std::size_t wave = 0; wave < layout.waves.size(); ++wave) step_wave(layout, model, state, wave, tick);
  }
  std::swap(state.courses, state.ends);
  state.last_step_s = step_s;
}

}  // namespace softsim::strands
