// Replays every golden case of a corpus on each kernel and thread count, and prints a line of JSON for each replay.
// It needs no HDF5, so that it builds for any target. Usage: softsim_replay CORPUS THREADS...
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <utility>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/sim/player.hpp"
#include "softsim/sim/simulate.hpp"
#include "softsim/sim/variants.hpp"

namespace softsim {
namespace {

namespace fs = std::filesystem;

FrameOptions frames_of(const Json& golden) {
  if (!golden.contains("frames")) return {};
  const Json& frames = golden["frames"];
  FrameOptions options{.time_s = frames.at("time_s").get<std::vector<double>>(),
                       .variable_step = frames.at("mode") == "variable"};
  if (!options.variable_step) options.max_steps = frames.at("max_steps").get<std::int64_t>();
  return options;
}

Job job_of(const fs::path& corpus, const Json& golden) {
  Scene scene = load_scene(corpus / "scenes" / golden.at("scene").get<std::string>());
  if (golden.at("trace").is_null()) return prepare(std::move(scene), {.ticks = golden.at("ticks").get<std::int64_t>()});
  const Json reading = golden.value("reading", Json::object());
  const auto number = [&](const char* key) {
    return reading.contains(key) ? std::optional(reading[key].get<double>()) : std::nullopt;
  };
  return prepare(std::move(scene), {.trace = corpus / "traces" / golden.at("trace").get<std::string>(),
                                    .reading = {.units = "m",
                                                .axes = "openxr",
                                                .time_unit = "s",
                                                .from_s = number("from_s"),
                                                .to_s = number("to_s"),
                                                .breaks = reading.value("breaks", ""),
                                                .max_gap_s = number("max_gap_s"),
                                                .low_pass_hz = number("low_pass_hz")},
                                    .frames = frames_of(golden)});
}

Json words_of(const q8::State& state) {
  const auto& [p, v] = state;
  return Json::array({p[0], p[1], p[2], v[0], v[1], v[2]});
}

/// Under `of_q8` and `of_matched`, by name.
void add_states(const Model& model, const State& state, const char* of_q8, const char* of_matched, Json& result) {
  result[of_q8] = Json::object();
  for (const Point& point : model.points) {
    if (point.is_matched()) {
      const auto [x, u] = model.crowd.read(state.crowd, point.slot).motion;
      result[of_matched][point.name] = {x.x, x.y, x.z, u.x, u.y, u.z};
    } else {
      result[of_q8][point.name] = words_of(state.points[point.slot]);
    }
  }
}

Json tips_of(const rig::Rig& rig, const rig::Posture& posture) {
  Json tips;
  for (const rig::Chain& chain : rig.chains) {
    const auto [x, y, z] = posture.world[chain.joints.back()].origin;
    tips[chain.name] = {x, y, z};
  }
  return tips;
}

void count_touches(const rig::Layout& layout, const rig::Posture& posture,
                   std::map<std::string, std::int64_t>& counts) {
  auto first = posture.is_touched.begin();
  for (const rig::Chain& chain : layout.rig.chains) {
    const auto last = first + std::ssize(chain.bones);
    counts[chain.name] += std::count(std::exchange(first, last), last, true);
  }
}

/// Spec 7: what a VR body's row has beyond its state.
void add_vr_row(const vr::Model& model, const vr::State& state, Fnv1a& hash,
                std::map<std::string, std::int64_t>& events) {
  const auto reals = [&](auto... each) { (hash.add_word(std::bit_cast<std::int64_t>(each)), ...); };
  const auto vectors = [&](const auto&... v) { (reals(v.x, v.y, v.z), ...); };
  const auto truths = [&](auto... each) { (hash.add_word(each ? 1 : 0), ...); };
  for (const vr::BodyState& body : state.bodies) vectors(body.contact_force_n);
  for (const std::size_t chaser : model.chasers) {
    const vr::BodyState& body = state.bodies[chaser];
    vectors(body.force_n, body.torque_n_m);
    truths(body.is_at_force_budget, body.is_at_torque_budget);
  }
  for (const vr::HandState& arm : std::span(state.hands).first(model.arms())) vectors(arm.elbow_m, arm.wrist_m);
  truths(state.is_unswept);
  for (const vr::Event& event : state.events) {
    vectors(event.position_m);
    reals(event.speed_m_s, event.impulse_n_s);
    ++events[std::string(vr::event_names.at(static_cast<std::size_t>(event.kind)))];
  }
}

/// Spec 7: a row's impacts and changes of level.
void add_bulk_row(const bulk::Model& model, const bulk::Row& row, Json& result) {
  if (!model.particles.empty()) result["impacts"] = result.value("impacts", 0U) + row.particles.impacts.size();
  if (model.has_levels()) result.emplace("changes", Json::array());
  for (const bulk::Change& change : row.changes) {
    const bulk::Part& part = model.parts[change.part];
    result["changes"].push_back({change.tick, part.name, part.name_of(change.from), part.name_of(change.to),
                                 bulk::cause_names.at(static_cast<std::size_t>(change.cause)), change.pop_m});
  }
}

Json centers_of(const bulk::Model& model, const bulk::Row& row) {
  Json centers;
  for (std::size_t group = 0; group < model.particles.spans.size(); ++group) {
    const bulk::particles::Span& span = model.particles.spans[group];
    const auto [x, y, z] =
        bulk::particles::mean_of(span.of(row.particles.positions_m), span.of(model.particles.masses_kg));
    centers[model.particles.params.groups[group].name] = {x, y, z};
  }
  for (std::size_t index = 0; index < model.tissues.size(); ++index) {
    const bulk::tissue::Model& tissue = model.tissues[index];
    const auto [x, y, z] = center_of(tissue, vertices_of(tissue, row.tissues[index]));
    centers[tissue.params.name] = {x, y, z};
  }
  return centers;
}

/// The path of `softsim run`.
void replay_run(const Job& job, const q8::Engine& engine, Json& result) {
  Fnv1a input;
  Fnv1a trajectory;
  State last;
  std::map<std::string, std::int64_t> touches;
  Fnv1a of_vr;
  std::map<std::string, std::int64_t> vr_events;
  simulate(job, engine, [&](const Block& block) {
    for (const vr::State& state : block.vr) add_vr_row(job.model.vr, state, of_vr, vr_events);
    for (const bulk::Row& row : block.bulk) add_bulk_row(job.model.bulk, row, result);
    for (const auto& [p, q] : block.input) {
      for (const double real : {p.x, p.y, p.z, q.x, q.y, q.z, q.w}) input.add_word(std::bit_cast<std::int64_t>(real));
    }
    for (const std::uint64_t hash : block.hashes) trajectory.add_word(std::bit_cast<std::int64_t>(hash));
    last = *block.last;
    for (const rig::Posture& posture : block.postures) count_touches(job.model.chains.layout, posture, touches);
    if (job.model.has_rig()) result["final_tip_m"] = tips_of(job.scene.rig, block.postures.back());
  });
  result["touched_ticks"] = touches;
  result["final_center_m"] = centers_of(job.model.bulk, last.bulk);
  if (job.model.has_vr_body()) result.update({{"vr_hash", hash_text(of_vr.value())}, {"vr_events", vr_events}});
  for (std::size_t body = 0; body < last.vr.bodies.size(); ++body) {
    const auto [x, y, z] = last.vr.bodies[body].pose.position_m;
    result["final_body_m"][job.model.vr.parts[body].name] = {x, y, z};
  }
  result["final_checksum"] = q8::checksum(last.points);
  result["input_hash"] = hash_text(input.value());
  result["trajectory_hash"] = hash_text(trajectory.value());
  add_states(job.model, last, "final_state_q8", "final_state_m", result);
  if (job.frames) result["dropped_ticks"] = job.frames->dropped();
  for (const Event& event : job.events) {
    result["events"].push_back(
        {event.start_tick, event.tick, job.model.trackers[event.tracker], event.kind, event.action});
  }
}

/// The path of a sweep, with each point as its own only variant. One variant takes one thread.
Json replay_sweep(const Job& job, const q8::Engine& engine) {
  Json result;
  for (std::size_t point = 0; point < job.model.points.size(); ++point) {
    const std::string& name = job.model.points[point].name;
    const q8::Tally tally =
        run_variants(job, point, std::span(job.model.springs).subspan(point, 1), 0, engine, no_progress).tallies[0];
    if (tally.fault == q8::Fault::none) {
      result["clamp_ticks"][name] = tally.clamp_ticks;
      result["swept_state_q8"][name] = words_of(tally.state);
    } else {
      result["swept_fault_tick"][name] = tally.fault_tick;
    }
  }
  return result;
}

/// The path of a sweep whose model is not plain, and of `rates`.
Json replay_alone(const Job& job, const q8::Engine& engine) {
  Json result{{"clamp_ticks", Json::object()}};
  std::vector<std::array<std::int64_t, 2>> counts(job.model.points.size());
  std::int64_t tick = 0;
  try {
    Player player(job, engine.kernel);
    for (tick = 1; !player.is_done(); ++tick) {
      player.next();
      for (std::size_t point = 0; point < counts.size(); ++point) {
        const Marks marks = player.place(point).marks;
        counts[point][0] += has(marks, mark::clamped) ? 1 : 0;
        counts[point][1] += has(marks, mark::capped) ? 1 : 0;
      }
    }
    add_states(job.model, player.state(), "swept_state_q8", "swept_state_m", result);
    result["swept_center_m"] = centers_of(job.model.bulk, player.state().bulk);
    if (rig::Posture posture; job.model.has_rig()) {
      player.read_rig(posture);
      result["swept_tip_m"] = tips_of(job.scene.rig, posture);
    }
    player.next();
    result["held_hash"] = hash_text(state_hash(job.model, player.state()));  // No golden file has this.
  } catch (const Error&) {
    for (const Point& point : job.model.points) result["swept_fault_tick"][point.name] = tick;
    for (const rig::Node& node : job.scene.rig.nodes) result["swept_fault_tick"][node.name] = tick;
    for (const auto& group : job.scene.particles.groups) result["swept_fault_tick"][group.name] = tick;
    for (const auto& tissue : job.scene.tissues) result["swept_fault_tick"][tissue.name] = tick;
  }
  for (std::size_t point = 0; point < counts.size(); ++point) {
    result["clamp_ticks"][job.model.points[point].name] = counts[point][0];
    if (job.model.has_cap()) result["cap_ticks"][job.model.points[point].name] = counts[point][1];
  }
  return result;
}

std::vector<q8::Q8Vec> path_of_first_point(const Job& job) {
  std::vector<Pose> poses(job.model.trackers.size());
  std::vector<q8::Q8Vec> path;
  for (std::int64_t tick = 0; tick <= job.ticks; ++tick) {
    job.read_input(tick, poses);
    path.push_back(anchor_of(job.model, job.model.points[0], poses));
  }
  return path;
}

/// A hash of every spring in the place of the first point, as a sweep and as `step_batch`. No golden file has this.
std::string shared_path_hash(const Job& job, const q8::Engine& engine, std::span<const q8::Q8Vec> path) {
  Fnv1a hash;
  const Variants variants = run_variants(job, 0, job.model.springs, 100, engine, no_progress);
  for (std::size_t point = 0; point < variants.tallies.size(); ++point) {
    const q8::Tally& tally = variants.tallies[point];
    if (tally.fault != q8::Fault::none) continue;
    for (const std::int64_t word : {static_cast<std::int64_t>(tally.sum_of_squares), tally.peak_square,
                                    tally.clamp_ticks, variants.ticks_to_rest[point].value_or(-1),
                                    std::bit_cast<std::int64_t>(state_hash({0, std::span(&tally.state, 1)}))}) {
      hash.add_word(word);
    }
  }
  std::vector<q8::State> states(job.model.points.size(), {path[0], {}});
  const auto refusal = q8::advance(job.model.springs, states, path, engine);
  hash.add_word(std::bit_cast<std::int64_t>(refusal ? refusal->row : state_hash({0, states})));
  return hash_text(hash.value());
}

Json replay(const Job& job, const q8::Engine& engine, std::span<const q8::Q8Vec> path, Json result) {
  result["ticks"] = job.ticks;
  try {
    replay_run(job, engine, result);
  } catch (const Error& refusal) {
    result["refused"] = refusal.what();
  }
  if (job.model.is_plain()) result["shared_path_hash"] = shared_path_hash(job, engine, path);
  return result;
}

void replay_corpus(const fs::path& corpus, std::span<char*> thread_counts) {
  const fs::directory_iterator listing(corpus / "golden");
  for (const fs::path& file : std::set<fs::path>(begin(listing), end(listing))) {
    const Job job = job_of(corpus, Json::parse(read_file(file)));
    const std::vector<q8::Q8Vec> path = job.model.is_plain() ? path_of_first_point(job) : std::vector<q8::Q8Vec>();
    for (const std::string& kernel : q8::kernel_names()) {
      const Json swept = (job.model.is_plain() ? replay_sweep : replay_alone)(job, {q8::find_kernel(kernel)});
      for (const char* count : thread_counts) {
        const q8::Engine engine{q8::find_kernel(kernel), std::stoul(count)};
        const Json line{{"case", file.stem().string()},
                        {"kernel", kernel},
                        {"threads", engine.threads},
                        {"result", replay(job, engine, path, swept)}};
        fmt::print("{}\n", line.dump());
        std::ignore = std::fflush(stdout);
      }
    }
  }
}

}  // namespace
}  // namespace softsim

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: softsim_replay CORPUS THREADS...");
  softsim::replay_corpus(argv[1], std::span(argv + 2, argv + argc));
  return 0;
} catch (const std::exception& error) {
  std::ignore = std::fputs(error.what(), stderr);
  return 2;
}
