#include "softsim/store/export.hpp"

#include <fmt/format.h>

#include <array>
#include <iterator>
#include <nlohmann/json.hpp>
#include <numeric>

#include "softsim/core/choice.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/probe/dump.hpp"
#include "softsim/store/run_trajectory.hpp"
#include "softsim/store/verify.hpp"

namespace softsim {
namespace {

struct Source {
  const Job* job;
  const Model* model;
  std::vector<std::size_t> points;
  std::function<bool(Frame&)> next;
};

/// Words `first` up to `end`, which are Q8, with commas between.
void add_integers(std::string& text, const Words& words, std::size_t first, std::size_t end) {
  for (std::size_t word = first; word < end; ++word) {
    fmt::format_to(std::back_inserter(text), "{}{}", word == first ? "" : ",", static_cast<std::int64_t>(words[word]));
  }
}

void write_csv(const Source& source, const AtomicFile& output) {
  std::vector<std::string> cells;
  cells.reserve(source.model->points.size());
  for (const Point& point : source.model->points) cells.push_back(name_cell(point.name));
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
      if (source.model->points[point].is_matched()) {
        text.append(first_word_in_metres - 1, ',');
      } else {
        add_integers(text, words, 0, first_word_in_metres);
      }
      fmt::format_to(std::back_inserter(text), ",{}\n", fmt::join(std::span(words).subspan(first_word_in_metres), ","));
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
    const Point& point = source.model->points[index];
    if (point.is_matched() || point.method.substeps != 1 || source.model->has_cap()) {
      throw Error(
          "--format",
          "vectors hold q8 points with one sub-step and no speed cap, and " + in_quotes(point.name) + " is not one",
          "Export it as CSV, or name another with --part");
    }
    if (point.method.rounding != q8::Rounding::truncate) version = 2;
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

struct Format {
  std::string_view name;
  void (*write)(const Source&, const AtomicFile&);
};

constexpr std::array formats{Format{"csv", write_csv}, Format{"vectors", write_vectors}};

}  // namespace

Json export_run(const std::filesystem::path& run, const std::filesystem::path& output, const ExportOptions& options,
                const Progress& progress) {
  const Format& format = options.format.empty() ? formats[lower(output.extension().string()) == ".json" ? 1 : 0]
                                                : choose(formats, options.format, "format", "--format");
  RunFile file(run);
  const Job job = stored_job(file);
  std::vector<std::size_t> points(job.model.points.size());
  std::iota(points.begin(), points.end(), 0);
  if (!options.part.empty()) {
    points = {
        static_cast<std::size_t>(&choose(job.model.points, options.part, "point", "--part") - job.model.points.data())};
  }
  require_distinct(output, {&run, 1});
  if (const std::string ending = lower(output.extension().string()); ending == ".h5" || ending == ".hdf5") {
    throw Error(output.string(), "export writes text, not HDF5", "Name it .csv or .json");
  }
  AtomicFile written(output);
  const Trajectory trajectory = run_trajectory(file, job, progress);
  if (trajectory.kind == "stored") require_verified(file, {}, progress);
  const auto next = [&](Frame& frame) {
    progress("exporting", static_cast<double>(frame.tick) / static_cast<double>(job.ticks));
    return trajectory.next(frame);
  };
  format.write({&job, &job.model, points, next}, written);
  written.publish();
  return {{"file", printable(output.string())},
          {"format", format.name},
          {"trajectory", trajectory.kind},
          {"ticks", job.ticks},
          {"parts", points.size()},
          {"warnings", Json::array()}};
}

}  // namespace softsim
