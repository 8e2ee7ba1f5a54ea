#include "softsim/store/export.hpp"

#include <fmt/format.h>

#include <array>
#include <iterator>
#include <nlohmann/json.hpp>
#include <numeric>

#include "softsim/core/choice.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/probe/dump.hpp"
#include "softsim/store/bake.hpp"
#include "softsim/store/chain_fields.hpp"
#include "softsim/store/run_trajectory.hpp"
#include "softsim/store/verify.hpp"
#include "softsim/store/wave_file.hpp"

namespace softsim {
namespace {

struct Source {
  const Job* job;
  const Model* model;
  /// The points, then the joints, the VR body's bodies, the particles and the vertices.
  std::span<const Trajectory::Part> parts;
  std::vector<std::size_t> points;  ///< Those of them that are asked for.
  std::function<bool(Frame&)> next;
  RunFile* file;
  const Progress* progress;
};

/// Words `first` up to `end`, which are Q8, with commas between.
void add_integers(std::string& text, const Words& words, std::size_t first, std::size_t end) {
  for (std::size_t word = first; word < end; ++word) {
    fmt::format_to(std::back_inserter(text), "{}{}", word == first ? "" : ",", static_cast<std::int64_t>(words[word]));
  }
}

void write_csv(const Source& source, const AtomicFile& output) {
  std::vector<std::string> cells;
  cells.reserve(source.parts.size());
  for (const Trajectory::Part& part : source.parts) cells.push_back(name_cell(part.name));
  // Without the mark, a spreadsheet takes UTF-8 for some older encoding. Most programs are better off without it.
  const bool is_ascii = std::ranges::all_of(source.points, [&](std::size_t point) {
    return std::ranges::all_of(cells[point], [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
  });
  std::string text = is_ascii ? "tick,time_s,part" : "\xEF\xBB\xBFtick,time_s,part";
  for (std::size_t word = 0; word < word_count; ++word) text += "," + word_name(word);
  text += '\n';
  for (Frame frame; source.next(frame);) {
    for (const std::size_t point : source.points) {
      const Words words = frame.parts[point].value_or(Words{});
      fmt::format_to(std::back_inserter(text), "{},{},{},", frame.tick, source.job->time_s(frame.tick), cells[point]);
      const std::size_t first = word_count - source.parts[point].words.count();
      if (first == 0) add_integers(text, words, 0, first_word_in_metres);
      text.append(first == 0 ? 1 : first, ',');
      fmt::format_to(std::back_inserter(text), "{}\n",
                     fmt::join(std::span(words).subspan(std::max(first, first_word_in_metres)), ","));
    }
    if (text.size() > (1U << 20U)) output.append(std::exchange(text, {}));
  }
  output.append(text);
}

Json case_head(const Model& model, std::size_t point, std::int64_t ticks) {
  Json kicks = Json::array();
  for (const Kick& kick : model.kicks_in(1, ticks)) {
    if (kick.reaches(point)) kicks.push_back({{"tick", kick.tick}, {"velocity_q8", kick.velocity}});
  }
  const q8::Params& params = model.points[point].params;
  Json head{{"name", model.points[point].name},  {"k", params.k},       {"c", params.c},
            {"clamp_units", params.clamp_units}, {"snap", params.snap}, {"kicks", std::move(kicks)}};
  if (params.rounding != q8::Rounding::truncate) head["rounding"] = rounding_name(params.rounding);
  for (const Reseat& reseat : model.reseats_in(1, ticks)) {
    if (reseat.tracker == model.points[point].tracker) head["reseats"].push_back(reseat.tick);
  }
  return head;
}

/// Throws for a point that a case cannot describe (spec 9).
int vectors_version(const Source& source) {
  int version = 1;
  for (const std::size_t index : source.points) {
    const Point* const point = index < source.model->points.size() ? &source.model->points[index] : nullptr;
    if (point == nullptr || point->is_matched() || point->method.substeps != 1 || source.model->has_cap()) {
      throw Error("--format",
                  "vectors hold q8 points with one sub-step and no speed cap, and " +
                      in_quotes(source.parts[index].name) + " is not one",
                  "Export it as CSV, or name another with --part");
    }
    if (point->method.rounding != q8::Rounding::truncate) version = 2;
  }
  return version;
}

/// The rows come by tick and go out by point, so their text is held in memory.
void write_vectors(const Source& source, const AtomicFile& output) {
  constexpr std::string_view about =
      "For each case, seat the point on anchor_q8[0] with no velocity. For each tick t from 1, seat it again on "
      "anchor_q8[t] if the case has reseats and t is among them, add the kicks of that tick to the velocity, "
      "step against anchor_q8[t], and compare with state_q8[t], which is [px,py,pz,vx,vy,vz]. k and c "
      "are [x, y above the anchor, y below it, z], before the caps.";
  const int version = vectors_version(source);
  std::vector<std::array<std::string, 2>> lists(source.points.size());
  Frame frame;
  while (source.next(frame)) {
    for (std::size_t index = 0; index < lists.size(); ++index) {
      const Words words = frame.parts[source.points[index]].value_or(Words{});
      for (std::size_t list = 0; list < 2; ++list) {
        lists[index][list] += frame.tick == 0 ? "[" : ",[";
        add_integers(lists[index][list], words, 3 * list, 3 + 6 * list);
        lists[index][list] += ']';
      }
    }
  }
  output.append(
      fmt::format(R"({{"format":"softsim-vectors","format_version":{},"about":"{}{}","cases":[)", version, about,
                  version == 1 ? "" : " With the rounding away, the damper's quotient is rounded away from zero."));
  for (std::size_t index = 0; index < lists.size(); ++index) {
    std::string head = case_head(*source.model, source.points[index], frame.tick).dump();
    head.pop_back();
    output.append(fmt::format("{}\n{},\n\"anchor_q8\":[{}],\n\"state_q8\":[{}]}}", index == 0 ? "" : ",", head,
                              lists[index][0], lists[index][1]));
  }
  output.append("\n]}\n");
}

void write_glb(const Source& source, const AtomicFile& output) {
  if (!source.model->has_rig()) throw Error(source.file->place(), "it has no chains to bake", "Export it as CSV");
  if (source.points.size() != source.parts.size()) throw Error("--part", "a GLB holds the whole rig", "Leave it out");
  output.append(bake(*source.job, stored_model(*source.file), source.file->place(), *source.progress));
}

std::string_view noun_for_parts(const Model& model) {
  if (model.has_vr_body() || !model.bulk.particles.empty() || !model.bulk.tissues.empty()) return "part";
  return model.has_rig() ? "point or joint" : "point";
}

struct Format {
  std::string_view name;
  void (*write)(const Source&, const AtomicFile&);  ///< Null for sound, which is not of a trajectory.
};

constexpr std::array formats{Format{"csv", write_csv}, Format{"vectors", write_vectors}, Format{"glb", write_glb},
                             Format{"wav", nullptr}};

const Format& format_for(const std::filesystem::path& output, const std::string& asked) {
  const std::string ending = lower(output.extension().string());
  if (ending == ".h5" || ending == ".hdf5")
    throw Error(output.string(), "export writes text, a GLB or sound, not HDF5", "Name it .csv, .json, .glb or .wav");
  if (!asked.empty()) return choose(formats, asked, "format", "--format");
  if (ending == ".gltf" || ending == ".vrm" || ending == ".vrma")
    throw Error(output.string(), "the motion is baked into a GLB", "Name it .glb");
  if (std::ranges::count(std::array{".mp3", ".ogg", ".flac", ".aiff"}, ending) > 0)
    throw Error(output.string(), "sound is written as a WAV file", "Name it .wav");
  if (ending == ".glb") return formats[2];
  if (ending == ".wav") return formats[3];
  return formats[ending == ".json" ? 1 : 0];
}

}  // namespace

Json export_run(const std::filesystem::path& run, const std::filesystem::path& output, const ExportOptions& options,
                const Progress& progress) {
  RunFile file(run);
  const Job job = stored_job(file);
  require_distinct(output, {&run, 1});
  const Format& format = format_for(output, options.format);
  if (options.sample_rate_hz && format.write != nullptr)
    throw Error("--sample-rate", "it is for sound", "Name the output .wav");
  AtomicFile written(output);
  if (format.write == nullptr) {
    require_verified(file, {}, progress);
    Json report{{"file", printable(output.string())},
                {"format", format.name},
                {"trajectory", "replayed"},
                {"ticks", job.ticks}};
    report.update(write_wave(job, options.part, options.sample_rate_hz, written, progress));
    written.publish();
    return report;
  }
  const Trajectory trajectory = run_trajectory(file, job, progress);
  const std::vector<Trajectory::Part>& parts = trajectory.parts;
  std::vector<std::size_t> points(parts.size());
  std::iota(points.begin(), points.end(), 0);
  if (!options.part.empty()) {
    points = {
        static_cast<std::size_t>(&choose(parts, options.part, noun_for_parts(job.model), "--part") - parts.data())};
  }
  if (trajectory.kind == "stored") require_verified(file, {}, progress);
  const auto next = [&](Frame& frame) {
    progress("exporting", static_cast<double>(frame.tick) / static_cast<double>(job.ticks));
    return trajectory.next(frame);
  };
  format.write({&job, &job.model, parts, points, next, &file, &progress}, written);
  written.publish();
  Json warnings = Json::array();
  const auto is_of_a_model = [](const rig::Node& node) { return node.source != rig::none; };
  if (format.name == "glb" && !file.has_group("/model") && std::ranges::any_of(job.scene.rig.nodes, is_of_a_model)) {
    warnings.push_back("the run does not hold its model, so the file has the nodes and no mesh");
  }
  return {{"file", printable(output.string())},
          {"format", format.name},
          {"trajectory", trajectory.kind},
          {"ticks", job.ticks},
          {"parts", points.size()},
          {"warnings", std::move(warnings)}};
}

}  // namespace softsim
