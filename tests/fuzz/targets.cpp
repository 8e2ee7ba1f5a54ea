// One libFuzzer program for every parser: `softsim_fuzz --target=NAME`, and then libFuzzer's own arguments.
// A target may throw `Error` and nothing else, and what it accepts must keep the promises of its header.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <span>
#include <tuple>

#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"
#include "softsim/core/text.hpp"
#include "softsim/probe/diff.hpp"
#include "softsim/probe/dump.hpp"
#include "softsim/probe/findings.hpp"
#include "softsim/probe/rig_lint.hpp"
#include "softsim/rig/model_edit.hpp"
#include "softsim/store/bake.hpp"
#include "softsim/store/checkpoint_folder.hpp"
#include "softsim/store/trace_file.hpp"
#include "softsim/store/verify.hpp"
#include "softsim/store/write_run.hpp"
#include "softsim/trace/frame_log.hpp"
#include "softsim/trace/recording.hpp"
#include "softsim/trace/report.hpp"
#include "softsim/trace/signal.hpp"

namespace softsim::fuzz {
namespace {

namespace fs = std::filesystem;

void require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::print(stderr, "Broken promise: {}\n", promise);
  std::abort();
}

/// A name in a folder that holds nothing else, so that no input can refer to a real file.
class Scratch {
 public:
  Scratch() { fs::create_directory(folder_); }
  ~Scratch() {
    std::error_code left;
    fs::remove_all(folder_, left);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(Scratch&&) = delete;

  [[nodiscard]] fs::path file() const { return folder_ / "input"; }

 private:
  fs::path folder_ = fs::temp_directory_path() / fmt::format("softsim-fuzz-{}", getpid());
};

fs::path input_name() {
  static const Scratch scratch;
  return scratch.file();
}

fs::path as_file(std::string_view bytes) {
  fs::remove(input_name());
  std::ofstream(input_name(), std::ios::binary) << bytes;
  return input_name();
}

void simulate_briefly(Job job) {
  job.ticks = std::min<std::int64_t>(job.ticks, 8);
  const Measurements measured = simulate_and_measure(job, {}, [](const Block& /*block*/) {}, no_progress);
  for (const Point& point : job.model.points) {
    const bool is_unchecked =
        point.is_matched() && measured.books.matched_ledgers[point.slot].first_miss == MatchedLedger::Miss::stiffness;
    require(is_unchecked || measured.books.closes(point), "every ledger closes");
  }
}

void use_trace(std::string_view bytes, const TraceOptions& options) {
  const auto trace = std::make_shared<Trace>(parse_any_trace(bytes, input_name(), options));
  require(!trace->trackers.empty() && std::isfinite(trace->duration_s), "a trace has a tracker and a duration");
  for (const Tracker& tracker : trace->trackers) {
    require(!tracker.samples.empty(), "a tracker has a sample");
    double before_s = -HUGE_VAL;
    for (const auto& [time_s, pose] : tracker.samples) {
      require(std::isfinite(time_s) && time_s > before_s, "times rise");
      require(std::isfinite(pose.position_m.x + pose.position_m.y + pose.position_m.z), "positions are finite");
      require(std::abs(dot(pose.rotation, pose.rotation) - 1) < 1e-6, "quaternions have norm 1");
      before_s = time_s;
    }
  }
  std::ignore = describe(*trace).dump();  // Throws for text that is not UTF-8.
  Scene scene;
  scene.points.push_back({.name = "point", .follow = trace->trackers.back().name, .offset_m = {0, 0.1, 0}});
  simulate_briefly(prepare(std::move(scene), {.loaded = trace}));
}

/// The input's size chooses the options, so that a finding is a file that a user could have.
void use_recording(std::string_view bytes) {
  const std::array<TraceOptions, 4> choices{
      TraceOptions{}, TraceOptions{.units = "cm", .axes = "unreal", .euler = bytes.size() % 8 > 3 ? "zxy" : ""},
      TraceOptions{.units = "m", .axes = "unity", .breaks = "reseat", .low_pass_hz = 2},
      TraceOptions{.frame_rate_hz = bytes.size() % 8 > 3 ? std::optional(60.0) : std::nullopt, .max_gap_s = 0.05}};
  use_trace(bytes, choices.at(bytes.size() % choices.size()));
}

/// For a format that states its own units, axes and times, and refuses any others.
void use_stated(std::string_view bytes) {
  const std::array<TraceOptions, 3> choices{TraceOptions{}, TraceOptions{.breaks = "reseat", .low_pass_hz = 2},
                                            TraceOptions{.max_gap_s = 0.05}};
  use_trace(bytes, choices.at(bytes.size() % choices.size()));
}

void use_mapping(std::string_view bytes) {
  use_trace(
      "t,device,a,b,c,d,e,f,g,head_pos_x,head_pos_y,head_pos_z\n"
      "0,left,0,1,0,0,0,0,1,0,1.6,0\n0.1,right,0,1,0.1,0,0,0.1,1,0,1.6,0.1\n"
      "0.2,left,0,1,0.2,0,0,0.2,1,0,1.6,0.2\n0.3,right,0,1,0.3,0,0,0.3,1,0,1.6,0.3\n",
      {.map = "map.json", .map_json = std::string(bytes)});
}

/// Under ASan, these take longer than an input is given.
bool has_heavy_masses(const Scene& scene) {
  double particles = 0;
  for (const bulk::particles::Group& group : scene.particles.groups)
    particles += static_cast<double>(group.masses_kg.size());
  double cell_steps = 0;
  for (const bulk::tissue::Params& tissue : scene.tissues) {
    const auto [x, y, z] = tissue.cells;
    cell_steps += static_cast<double>(x * y * z) * std::max(30.0, tissue.substeps_per_s / scene.rate_hz);
  }
  return particles * particles * static_cast<double>(scene.particles.substeps) > 1e4 || cell_steps > 2000;
}

void use_scene(std::string_view bytes) {
  Scene scene = load_scene(as_file(bytes));
  if (has_heavy_masses(scene)) return;
  const Job job = prepare(std::move(scene), {.ticks = 8});
  const std::string resolved = to_json(job.scene).dump();
  require(to_json(parse_scene(resolved, "resolved")).dump() == resolved, "a resolved scene reads back the same");
  // Under ASan, a pile of 200 props takes longer than an input is given.
  constexpr std::size_t most_props = 64;
  if (job.scene.vr.props.size() <= most_props) simulate_briefly(job);
}

void use_model(std::string_view bytes) {
  const std::array<std::string, 5> profiles{"", "", "three-vrm", "univrm", "godot"};
  const std::size_t choice = bytes.size() / 4 % profiles.size();  // A GLB's size is a multiple of 4.
  Scene scene = load_scene(as_file(bytes), profiles.at(choice));
  if (!scene.model) return;
  if (choice == 1) apply({.solver = "matched"}, scene);
  Job job = prepare_or_make_up(std::move(scene), {});
  job.ticks = 8;
  const std::string resolved = to_json(job.scene).dump();
  require(to_json(parse_scene(resolved, "resolved")).dump() == resolved, "a resolved scene reads back the same");
  std::ignore = rig_warnings(job.model.chains.layout);
  simulate_briefly(job);
  const std::string& source = job.scene.rig.chains[0].bones[0].source;
  const std::string tuned = rig::edited(*job.scene.model, {{source, {{"dragForce", 0.125}}}});
  require(rig::open_model(tuned, "tuned").document->at(Json::json_pointer(source)).at("dragForce") == 0.125,
          "an edit lands in its place");
  std::ignore = bake(job, rig::pack_model(*job.scene.model).glb, "run", no_progress);
}

void use_signal(std::string_view bytes) {
  const Signal signal =
      read_signal(as_file(bytes), {.rate_hz = bytes.size() % 2 == 0 ? std::optional(60.0) : std::nullopt});
  const auto is_finite = [](double value) { return std::isfinite(value); };
  require(signal.values.size() == signal.time_s.size() && signal.values.size() >= 8, "a signal has eight samples");
  require(std::ranges::all_of(signal.values, is_finite) && std::ranges::all_of(signal.time_s, is_finite),
          "a signal is finite");
  require(std::ranges::adjacent_find(signal.time_s, std::greater_equal()) == signal.time_s.end(), "times rise");
  std::ignore = to_json(signal).dump();
}

void use_frame_log(std::string_view bytes) {
  std::vector<std::string> warnings;
  const std::vector<double> time_s = parse_frame_log(bytes, "frames", warnings);
  require(!time_s.empty() && std::isfinite(time_s.back()) && std::ranges::is_sorted(time_s), "frames are in order");
  const FrameOptions frames{.time_s = time_s, .variable_step = bytes.size() % 2 == 0};
  simulate_briefly(prepare(load_scene("recoil"), {.frames = frames}));
}

void use_dump(std::string_view bytes) {
  const fs::path path = as_file(bytes);
  std::ignore =
      diff_report(read_dump(path), read_dump(path), {.tick_offset = std::ssize(bytes) % 2}, no_progress).dump();
}

void use_stored(std::string_view bytes) {
  if (bytes.find("softsim-trace") != nowhere) {
    use_trace(bytes, {});
    return;
  }
  RunFile file(as_file(bytes));
  std::ignore = to_json(verify(file, {}, no_progress)).dump();
}

/// Damages a real checkpoint with the input, by exclusive or. Resuming must still write the unbroken run's bytes.
void use_checkpoint(std::string_view bytes) {
  static const Job job =
      prepare(parse_scene(R"({"points": [{"k": 0, "c": 0, "clamp_units": 0}]})", "scene"), {.ticks = 3});
  const fs::path folder = CheckpointFolder(input_name()).path();
  static const std::string state = [&] {
    try {
      write_run(job, {}, input_name(), {.every_s = 0}, [](std::string_view stage, double /*share*/) {
        if (stage == "writing") throw std::runtime_error("stopped");
      });
    } catch (const std::runtime_error&) {
      return read_file(folder / "softsim-state");
    }
    std::abort();
  }();
  static const std::string log = read_file(folder / "softsim-chunks");
  static const std::string unbroken = (write_run(job, {}, input_name(), {}, no_progress), read_file(input_name()));

  std::string both = state + log;
  both.resize(std::max(both.size(), bytes.size()));
  std::ranges::transform(bytes, both, both.begin(), [](char a, char b) { return static_cast<char>(a ^ b); });
  if (bytes.size() % 4 == 3) both.resize(bytes.size());
  fs::create_directory(folder);
  std::ofstream(folder / "softsim-state", std::ios::binary) << both.substr(0, state.size());
  std::ofstream(folder / "softsim-chunks", std::ios::binary) << both.substr(std::min(state.size(), both.size()));
  write_run(job, {}, input_name(), {.resume = true}, no_progress);
  require(read_file(input_name()) == unbroken, "a resumed run writes the same bytes");
}

bool is_short(std::string_view bytes) { return bytes.size() < 4096; }
bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF"); }
bool is_json(std::string_view bytes) { return bytes.substr(0, 16).find('{') != nowhere; }
bool is_any_gltf(std::string_view bytes) { return is_glb(bytes) || is_gltf(bytes); }
bool is_export(std::string_view bytes) { return is_motive(bytes) || is_vicon(bytes) || is_trc(bytes); }
bool is_other(std::string_view bytes) {
  return !is_hdf5(bytes) && !is_bsor(bytes) && !is_any_gltf(bytes) && !is_bvh(bytes) && !is_export(bytes);
}

struct Target {
  std::string_view name;
  bool (*wants)(std::string_view bytes);  ///< Keeps its time for its own parser.
  void (*use)(std::string_view bytes);
};

constexpr std::array targets{
    Target{"table", is_other, use_recording},  Target{"export", is_export, use_recording},
    Target{"bvh", is_bvh, use_recording},      Target{"bsor", is_bsor, use_stated},
    Target{"gltf", is_any_gltf, use_stated},   Target{"mapping", is_json, use_mapping},
    Target{"scene", is_json, use_scene},       Target{"signal", is_other, use_signal},
    Target{"frames", is_other, use_frame_log}, Target{"dump", is_other, use_dump},
    Target{"stored", is_hdf5, use_stored},     Target{"checkpoint", is_short, use_checkpoint},
    Target{"model", rig::is_model, use_model},
};

Target& chosen() {
  static Target target{};
  return target;
}

}  // namespace
}  // namespace softsim::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer fixes both

/// With no target, it lists them.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace softsim::fuzz;
  for (const Target& target : targets) {
    if (*count > 1 && (*arguments)[1] == fmt::format("--target={}", target.name)) chosen() = target;
  }
  if (chosen().use != nullptr) return 0;
  for (const Target& target : targets) fmt::print("{}\n", target.name);
  std::ignore = std::fflush(stdout);
  std::_Exit(*count > 1 ? 2 : 0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace softsim::fuzz;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (!chosen().wants(bytes)) return -1;
  try {
    chosen().use(bytes);
  } catch (const softsim::Error& error) {
    require(softsim::printable(error.what()) == error.what(), "an error is safe to print");
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)

/// HDF5 1.10 leaks a little on its way out of a damaged file.
// NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp, readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() { return "leak:libhdf5"; }
