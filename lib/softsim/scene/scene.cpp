#include "softsim/scene/scene.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "softsim/core/choice.hpp"
#include "softsim/core/file.hpp"
#include "softsim/scene/presets.hpp"

namespace softsim {
namespace {

struct NamedForm {
  std::string_view name;
  AnchorForm form;
};

constexpr std::array anchor_forms{NamedForm{"q8", AnchorForm::q8}, NamedForm{"units", AnchorForm::units}};

Json to_json(const PointSpec& point) {
  Json json{{"name", point.name},
            {"follow", point.follow},
            {"offset_m", {point.offset_m.x, point.offset_m.y, point.offset_m.z}},
            {"solver", "q8"}};
  if (point.request) {
    json["frequency_hz"] = point.request->frequency_hz;
    json["zeta"] = point.request->zeta;
  } else {
    json["k"] = point.k;
    json["c"] = point.c;
  }
  json["clamp_units"] = point.clamp_units;
  return json;
}

}  // namespace

double require_in(const Range& range, double value, std::string_view place) {
  if (value >= range.least && value <= range.most) return value;
  throw Error(place, fmt::format("{} is out of range", value), fmt::format("Give {} to {}", range.least, range.most));
}

AnchorForm parse_anchor_form(std::string_view name, std::string_view place) {
  return choose(anchor_forms, name, "anchor form", place).form;
}

std::string_view anchor_form_name(AnchorForm form) { return anchor_forms[static_cast<std::size_t>(form)].name; }

void require_point_solver(std::string_view name, std::string_view place) {
  struct Solver {
    std::string_view name;
  };
  static constexpr std::array solvers{Solver{"q8"}};
  choose(solvers, name, "solver", place);
}

void require_point_count(std::size_t points, std::size_t bodies, std::string_view place) {
  constexpr std::size_t most_points = 1'000'000;
  if (const std::size_t count = points + 6 * bodies; count > most_points) {
    throw Error(place, fmt::format("the scene has {} points", count), fmt::format("Keep it to {}", most_points));
  }
}

Scene load_scene(const std::string& name) {
  constexpr std::uintmax_t most_scene_bytes = std::uintmax_t{1} << 28U;
  std::vector<std::string> names;
  for (const Preset& preset : presets()) {
    if (preset.name == name) return parse_scene(preset.text, name);
    names.emplace_back(preset.name);
  }
  if (std::error_code unknown;
      name.find_first_of("./") == std::string::npos && !std::filesystem::exists(name, unknown)) {
    throw Error("", "there is no scene file or preset " + in_quotes(name), suggest(name, names),
                Error::Kind::missing_file);
  }
  if (std::error_code unknown; std::filesystem::file_size(name, unknown) > most_scene_bytes && !unknown) {
    throw Error(name, "the file is over 256 MiB, too large for a scene", "A recording goes after --trace");
  }
  const std::optional<std::string> text = decode_text(read_file(name));
  if (!text) {
    throw Error(name, "this is not a JSON scene",
                "Give a JSON file or a preset's name. A recording goes after --trace");
  }
  Scene scene = parse_scene(*text, name);
  scene.file = name;
  return scene;
}

void apply(const SceneOptions& options, Scene& scene) {
  if (options.rate_hz) scene.rate_hz = require_in(rate_range, *options.rate_hz, "--rate");
  if (!options.anchor.empty()) scene.anchor = parse_anchor_form(options.anchor, "--anchor");
  if (!options.solver.empty()) require_point_solver(options.solver, "--solver");
  scene.snap = options.snap.value_or(scene.snap);
  if (options.firmness && options.seed)
    throw Error("", "--firmness and --seed both set the chest's frequency", "Give one");
  if ((options.firmness || options.seed) && scene.bodies.empty()) {
    throw Error(scene.place, "there is no body for --firmness or --seed to set", "Leave the option out");
  }
  for (BodySpec& body : scene.bodies) {
    if (options.firmness || options.seed) body.seed = options.seed;
    body.firmness = options.firmness.value_or(body.firmness);
    if (!options.follow.empty()) body.follow = printable(options.follow);
  }
  for (PointSpec& point : scene.points) {
    if (!options.follow.empty()) point.follow = printable(options.follow);
  }
}

Json to_json(const Scene& scene) {
  Json points = Json::array();
  Json bodies = Json::array();
  Json kicks = Json::array();
  for (const PointSpec& point : scene.points) points.push_back(to_json(point));
  for (const BodySpec& body : scene.bodies) {
    bodies.push_back({{"name", body.name},
                      {"follow", body.follow},
                      {body.seed ? "seed" : "firmness", body.seed.value_or(body.firmness)}});
  }
  for (const KickSpec& kick : scene.kicks) {
    kicks.push_back({{"tick", kick.tick}, {"part", kick.part}, {"velocity_q8", kick.velocity_q8}});
  }
  return {{"description", scene.description},
          {"rate_hz", scene.rate_hz},
          {"unit_m", scene.unit_m},
          {"anchor", anchor_form_name(scene.anchor)},
          {"snap", scene.snap},
          {"points", std::move(points)},
          {"bodies", std::move(bodies)},
          {"kicks", std::move(kicks)}};
}

}  // namespace softsim
