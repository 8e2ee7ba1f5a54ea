// Replays every golden case of a corpus on each kernel and thread count, and prints a line of JSON for each replay.
// It needs no HDF5, so that it builds for any target. Usage: softsim_replay CORPUS THREADS...
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/sim/simulate.hpp"
#include "softsim/sim/state.hpp"
#include "softsim/sim/variants.hpp"

namespace softsim {
namespace {

namespace fs = std::filesystem;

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
                                                .low_pass_hz = number("low_pass_hz")}});
}

Json words_of(const q8::State& state) {
  const auto& [p, v] = state;
  return Json::array({p[0], p[1], p[2], v[0], v[1], v[2]});
}

/// The path of `softsim run`.
void replay_run(const Job& job, const q8::Engine& engine, Json& result) {
  const std::size_t points = job.model.points.size();
  Fnv1a input;
  Fnv1a trajectory;
  std::vector<q8::State> last;
  simulate(job, engine, [&](const Block& block) {
    for (const auto& [p, q] : block.poses) {
      for (const double real : {p.x, p.y, p.z, q.x, q.y, q.z, q.w}) input.add_word(std::bit_cast<std::int64_t>(real));
    }
    for (const std::uint64_t hash : block.hashes) trajectory.add_word(std::bit_cast<std::int64_t>(hash));
    last.assign(block.states.last(points).begin(), block.states.end());
  });
  result["final_checksum"] = q8::checksum(last);
  result["input_hash"] = hash_text(input.value());
  result["trajectory_hash"] = hash_text(trajectory.value());
  for (std::size_t point = 0; point < points; ++point) {
    result["final_state_q8"][job.model.points[point].name] = words_of(last[point]);
  }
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
                                    std::bit_cast<std::int64_t>(state_hash(0, std::span(&tally.state, 1)))}) {
      hash.add_word(word);
    }
  }
  std::vector<q8::State> states(job.model.points.size(), {path[0], {}});
  const auto refusal = q8::advance(job.model.springs, states, path, engine);
  hash.add_word(std::bit_cast<std::int64_t>(refusal ? refusal->row : state_hash(0, states)));
  return hash_text(hash.value());
}

Json replay(const Job& job, const q8::Engine& engine, std::span<const q8::Q8Vec> path, Json result) {
  result["ticks"] = job.ticks;
  try {
    replay_run(job, engine, result);
  } catch (const Error& refusal) {
    result["refused"] = refusal.what();
  }
  result["shared_path_hash"] = shared_path_hash(job, engine, path);
  return result;
}

void replay_corpus(const fs::path& corpus, std::span<char*> thread_counts) {
  const fs::directory_iterator listing(corpus / "golden");
  for (const fs::path& file : std::set<fs::path>(begin(listing), end(listing))) {
    const Job job = job_of(corpus, Json::parse(read_file(file)));
    const std::vector<q8::Q8Vec> path = path_of_first_point(job);
    for (const std::string& kernel : q8::kernel_names()) {
      const Json swept = replay_sweep(job, {q8::find_kernel(kernel)});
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
