#include "softsim/sim/stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "softsim/core/choice.hpp"
#include "softsim/core/error.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/core/json_node.hpp"
#include "softsim/core/text.hpp"
#include "softsim/math/elementary.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/sim/saved_state.hpp"

namespace softsim {
namespace {

Pose checked(const Stepper::Pose& given, const std::string& tracker, std::int64_t tick) {
  const auto& [p, q] = given;
  const Pose pose{{p[0], p[1], p[2]}, {q[0], q[1], q[2], q[3]}};
  const auto place = [&] { return fmt::format("tick {}, tracker {}", tick, in_quotes(tracker)); };
  if (!std::ranges::all_of(p, [](double each) { return std::isfinite(each); })) {
    throw Error(place(), "the position is not finite", "Leave the pose out to hold the last one");
  }
  const double norm = std::sqrt(dot(pose.rotation, pose.rotation));
  if (!(std::abs(norm - 1) <= 0.01)) {
    throw Error(place(), fmt::format("the rotation's norm is {:.4g}", norm), "Give a unit quaternion: x, y, z, w");
  }
  // Normalising twice can change the last bit, and a run's input must give that run's bits.
  return std::abs(norm - 1) < 1e-9 ? pose : Pose{pose.position_m, normalise(pose.rotation)};
}

}  // namespace

struct Stepper::Parts {
  struct Moment {
    State state;
    std::vector<softsim::Pose> poses;
  };

  explicit Parts(Scene scene)
      : job(std::make_shared<Job>(prepare(std::move(scene), {.ticks = most_ticks, .is_stepped = true}))) {
    now.poses.resize(model().trackers.size());
    job->read_input(0, now.poses);
    now.state = softsim::seat(model(), now.poses);
  }

  [[nodiscard]] const Model& model() const { return job->model; }

  /// As points and chains see them.
  [[nodiscard]] std::span<const softsim::Pose> poses() const { return poses_in(model(), now.state, now.poses); }

  /// Starts `draft` from the present, with the trackers moved to `poses` if there are any.
  void start_draft(std::span<const Stepper::Pose> poses, std::int64_t tick) {
    math::require_strict_arithmetic();
    const std::vector<std::string>& trackers = model().trackers;
    if (!poses.empty() && poses.size() != trackers.size()) {
      throw Error(fmt::format("tick {}", tick), "it has " + counted(poses.size(), "pose"),
                  fmt::format("Give one for each of: {}", fmt::join(trackers, ", ")));
    }
    draft = now;
    for (std::size_t index = 0; index < poses.size(); ++index) {
      draft.poses[index] = checked(poses[index], trackers[index], tick);
    }
  }

  void keep_draft() { std::swap(now, draft); }

  void kick(const KickSpec& spec) {
    start_draft({}, now.state.tick);
    apply_kick(model(), compile(spec, model(), "the kick"), draft.state, poses());
    keep_draft();
  }

  std::shared_ptr<const Job> job;
  Kernels kernels{q8::find_kernel("auto")};
  Moment now;
  Moment draft;  ///< Where a change is made, so that a refused one leaves nothing behind.
};

Stepper::Stepper(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Stepper::Stepper(const Stepper& other) : parts_(std::make_unique<Parts>(*other.parts_)) {}
Stepper::Stepper(Stepper&& other) noexcept = default;
Stepper& Stepper::operator=(Stepper&& other) noexcept = default;
Stepper::~Stepper() = default;

Stepper& Stepper::operator=(const Stepper& other) {
  if (this != &other) parts_ = std::make_unique<Parts>(*other.parts_);
  return *this;
}

Stepper Stepper::load(const std::string& scene) { return Stepper(std::make_unique<Parts>(load_scene(scene))); }

Stepper Stepper::parse(std::string_view scene_json) {
  return Stepper(std::make_unique<Parts>(parse_scene(scene_json, "scene")));
}

void Stepper::seat(std::span<const Pose> poses) {
  parts_->start_draft(poses, 0);
  parts_->draft.state = softsim::seat(parts_->model(), parts_->draft.poses);
  parts_->keep_draft();
}

void Stepper::step(std::span<const Pose> poses) { step_for(parts_->model().step_s(), poses); }

void Stepper::step_for(double step_s, std::span<const Pose> poses) {
  require_in(variable_step_range, step_s, "step_s");
  if (step_s != parts_->model().step_s()) require_free_steps(parts_->model(), "step_s");
  parts_->start_draft(poses, tick() + 1);
  softsim::step(parts_->model(), parts_->draft.state, parts_->draft.poses, {step_s, parts_->kernels, false});
  parts_->keep_draft();
}

void Stepper::kick(const std::array<std::int64_t, 3>& velocity_q8, const std::string& part) {
  require_points(parts_->job->scene, "a kick");
  const std::size_t first = parts_->model().points_of(part, "part").first;
  if (!q8::within(velocity_q8, q8::most_magnitude)) {
    q8::refuse(q8::Fault::kick, tick() + 1, in_quotes(parts_->model().points[first].name));
  }
  parts_->kick({tick() + 1, part, velocity_q8});
}

void Stepper::kick_m_s(const std::array<double, 3>& velocity_m_s, const std::string& part) {
  require_points(parts_->job->scene, "a kick");
  std::ignore = parts_->model().points_of(part, "part");
  const auto speed = [&](std::size_t axis) { return require_in(offset_range, velocity_m_s[axis], "velocity_m_s"); };
  parts_->kick({.tick = tick() + 1, .part = part, .velocity_m_s = Vec3{speed(0), speed(1), speed(2)}});
}

std::vector<Stepper::Reading> Stepper::read() const {
  const Model& model = parts_->model();
  std::vector<Reading> readings;
  readings.reserve(model.points.size());
  for (std::size_t point = 0; point < model.points.size(); ++point) {
    const Point& part = model.points[point];
    const Place place = place_in(model, parts_->now.state, point, parts_->poses());
    Reading& reading = readings.emplace_back(Reading{to_array(place.anchor_m), to_array(place.position_m)});
    if (part.is_matched()) continue;
    reading.anchor_q8 = anchor_of(model, part, parts_->poses(), parts_->now.state.points);
    reading.position_q8 = parts_->now.state.points[part.slot].position;
    reading.velocity_q8 = parts_->now.state.points[part.slot].velocity;
  }
  return readings;
}

std::vector<Stepper::Status> Stepper::status() const {
  const Model& model = parts_->model();
  const State& state = parts_->now.state;
  std::vector<Status> all;
  all.reserve(model.points.size());
  for (const Point& part : model.points) {
    const Marks marks = place_in(model, state, all.size(), parts_->poses()).marks;
    const bool is_asleep = part.is_matched()
                               ? has(marks, mark::asleep)
                               : state.points[part.slot] ==
                                     q8::State{anchor_of(model, part, parts_->poses(), parts_->now.state.points), {}};
    const Vec3 velocity = part.is_matched()
                              ? matched::to_vec(model.crowd.read(state.crowd, part.slot).motion.velocity_m_s)
                              : to_m(state.points[part.slot].velocity, model.unit_m) * (1 / state.last_step_s);
    all.push_back({to_array(velocity), is_asleep, has(marks, mark::clamped), has(marks, mark::capped)});
  }
  return all;
}

std::vector<std::string> Stepper::joints() const {
  const rig::Rig& rig = parts_->job->scene.rig;
  std::vector<std::string> names;
  for (const rig::Chain& chain : rig.chains) {
    for (const std::size_t node : chain.joints) names.push_back(rig.nodes[node].name);
  }
  return names;
}

std::vector<Stepper::Pose> Stepper::read_joints() const {
  rig::Posture posture;
  chains::read(parts_->model().chains, parts_->now.state.chains, parts_->poses(), posture);
  std::vector<Pose> poses;
  for (const rig::Chain& chain : parts_->job->scene.rig.chains) {
    for (const std::size_t node : chain.joints) {
      const Quat& q = posture.rotations[node];
      poses.push_back({to_array(posture.world[node].origin), {q.x, q.y, q.z, q.w}});
    }
  }
  return poses;
}

std::vector<std::string> Stepper::bodies() const {
  const vr::Model& model = parts_->model().vr;
  std::vector<std::string> names(model.bodies.size());
  std::ranges::transform(std::span(model.parts).first(names.size()), names.begin(), &vr::Part::name);
  return names;
}

std::vector<Stepper::Body> Stepper::read_bodies() const {
  const vr::Model& model = parts_->model().vr;
  const vr::State& state = parts_->now.state.vr;
  std::vector<Body> bodies;
  for (const vr::BodyState& body : state.bodies) {
    const std::size_t index = bodies.size();
    const Quat& q = body.pose.rotation;
    const std::size_t held = index < model.hands() ? vr::held_by(model, state, index) : vr::none;
    bodies.push_back({{to_array(body.pose.position_m), {q.x, q.y, q.z, q.w}},
                      to_array(body.velocity_m_s),
                      to_array(body.spin_rad_s),
                      model.bodies[index].role == vr::Role::prop ? 0 : body.lag_m(),
                      held == vr::none ? "" : model.parts[held].name});
  }
  return bodies;
}

std::vector<std::string> Stepper::particles() const { return parts_->model().bulk.particles.names(); }

std::vector<Stepper::Mass> Stepper::read_particles() const {
  const bulk::particles::State& state = parts_->now.state.bulk.particles;
  std::vector<Mass> masses(state.positions_m.size());
  std::ranges::transform(state.positions_m, state.velocities_m_s, masses.begin(),
                         [](const Vec3& x, const Vec3& v) { return Mass{to_array(x), to_array(v)}; });
  return masses;
}

std::vector<std::string> Stepper::tissues() const {
  std::vector<std::string> names;
  for (const bulk::tissue::Params& tissue : parts_->job->scene.tissues) names.push_back(tissue.name);
  return names;
}

std::vector<Stepper::Mass> Stepper::read_tissue(const std::string& name) const {
  const std::vector<bulk::tissue::Params>& all = parts_->job->scene.tissues;
  const auto index = static_cast<std::size_t>(&choose(all, name, "tissue") - all.data());
  std::vector<Mass> masses;
  for (const bulk::tissue::Vertex& vertex :
       bulk::tissue::vertices_of(parts_->model().bulk.tissues[index], parts_->now.state.bulk.tissues[index])) {
    masses.push_back({to_array(vertex.position_m), to_array(vertex.velocity_m_s)});
  }
  return masses;
}

std::vector<Stepper::Level> Stepper::levels() const {
  const bulk::Model& model = parts_->model().bulk;
  std::vector<Level> all;
  for (const bulk::Part& part : model.parts) {
    const bulk::Level level = bulk::level_of(model, parts_->now.state.bulk, all.size());
    all.push_back({part.name, std::string(part.name_of(level))});
  }
  return all;
}

std::int64_t Stepper::tick() const { return parts_->now.state.tick; }
std::uint64_t Stepper::hash() const { return state_hash(parts_->model(), parts_->now.state); }
double Stepper::rate_hz() const { return parts_->model().rate_hz; }
std::vector<std::string> Stepper::trackers() const { return parts_->model().trackers; }
std::vector<std::string> Stepper::warnings() const { return parts_->job->warnings; }

std::vector<std::string> Stepper::points() const {
  std::vector<std::string> names(parts_->model().points.size());
  std::ranges::transform(parts_->model().points, names.begin(), &Point::name);
  return names;
}

std::string Stepper::save() const {
  Json poses = Json::array();
  for (const auto& [p, q] : parts_->now.poses) poses.push_back({p.x, p.y, p.z, q.x, q.y, q.z, q.w});
  Json saved{{"format", "softsim-stepper"},
             {"format_version", parts_->job->format_version()},
             {"scene", to_json(parts_->job->scene)},
             {"tick", tick()},
             {"poses", std::move(poses)}};
  save_state(parts_->model(), parts_->now.state, saved);
  saved["hash"] = hash_text(hash());
  return saved.dump();
}

Stepper Stepper::restore(std::string_view saved) {
  const std::string place = "the saved stepper";
  const Json document = parse_json(saved, place);
  const JsonNode root(document, place);
  const auto at = [&](const char* key) { return root.at(key, "Give what save returned"); };
  if (at("format").text() != "softsim-stepper") at("format").reject("softsim-stepper");
  const std::int64_t version = at("format_version").integer();
  if (version < 1 || version > 5) at("format_version").reject("1 to 5, or else a newer softsim");
  root.require_keys({"format", "format_version", "scene", "tick", "poses", "state_q8", "state_m", "paths",
                     "last_step_s", "chains", "vr_body", "vr_row", "bulk", "hash"});
  Stepper stepper = parse(document.value("scene", Json()).dump());

  std::vector<Pose> poses;
  for (const JsonNode& node : at("poses").list(stepper.trackers().size(), "one pose for each tracker")) {
    const std::vector<JsonNode> values = node.list(7, "a position and a quaternion");
    const auto value = [&](std::size_t index) { return values[index].number(); };
    poses.push_back({{value(0), value(1), value(2)}, {value(3), value(4), value(5), value(6)}});
  }
  stepper.seat(poses);

  restore_state(stepper.parts_->model(), root, stepper.parts_->now.state);
  if (at("hash").text() != hash_text(stepper.hash())) {
    throw Error(place, "its state has changed since it was saved", "Save it again", Error::Kind::damaged);
  }
  return stepper;
}

}  // namespace softsim
