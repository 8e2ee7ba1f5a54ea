#include "softsim/scene/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "softsim/core/choice.hpp"
#include "softsim/core/file.hpp"
#include "softsim/scene/presets.hpp"
#include "softsim/scene/rig_keys.hpp"

namespace softsim {
namespace {

struct NamedForm {
  std::string_view name;
  AnchorForm form;
};

constexpr std::array anchor_forms{NamedForm{"q8", AnchorForm::q8}, NamedForm{"units", AnchorForm::units}};

struct Named {
  std::string_view name;
};

constexpr std::array solvers{Named{"q8"}, Named{"matched"}};
constexpr std::array roundings{Named{"truncate"}, Named{"away"}};

bool is_named_as_model(const std::filesystem::path& path) {
  return std::ranges::count(std::array{".vrm", ".glb", ".gltf"}, lower(path.extension().string())) > 0;
}

Scene scene_of_model(std::string content, const std::string& name, const std::string& profile) {
  Scene scene{.place = name, .file = name};
  take_model(std::move(content), name, {.profile = profile}, rig::Profile::reference, scene);
  if (scene.rig.empty()) {
    throw Error(
        name, "the model has no spring bones",
        R"(Add some, or write a scene with it as its "model" and with "chains". An animation goes after --trace)");
  }
  rig::prune(scene.rig);
  return scene;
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

Solver parse_solver(std::string_view name, std::string_view place) {
  return static_cast<Solver>(&choose(solvers, name, "solver", place) - solvers.data());
}

std::string_view solver_name(Solver solver) { return solvers[static_cast<std::size_t>(solver)].name; }

q8::Rounding parse_rounding(std::string_view name, std::string_view place) {
  return static_cast<q8::Rounding>(&choose(roundings, name, "rounding", place) - roundings.data());
}

std::string_view rounding_name(q8::Rounding rounding) { return roundings[static_cast<std::size_t>(rounding)].name; }

std::int64_t KickSpec::tick_at(double rate_hz) const {
  return time_s ? static_cast<std::int64_t>(*time_s * rate_hz + 0.001) + 1 : tick;
}

void require_point_count(std::size_t points, std::size_t bodies, std::string_view place) {
  constexpr std::size_t most_points = 1'000'000;
  if (const std::size_t count = points + 6 * bodies; count > most_points) {
    throw Error(place, fmt::format("the scene has {} points", count), fmt::format("Keep it to {}", most_points));
  }
}

void require_points(const Scene& scene, std::string_view what) {
  if (scene.has_points()) return;
  if (scene.has_masses()) {
    throw Error(scene.place, fmt::format("{} is for points, and the scene has none", what),
                scene.tissues.empty() ? "For particles there are run, check, conservation and detail"
                                      : "For a tissue there are run, check, ringdown, conservation, tune and detail");
  }
  if (scene.rig.empty()) {
    throw Error(
        scene.place, fmt::format("{} is for points, and the scene has only a VR body", what),
        "For that there are run, which gives its lag and step response, and check, conservation, tune and sweep lag");
  }
  throw Error(scene.place, fmt::format("{} is for points, and the scene has only chains", what),
              "For chains there are run, check, ringdown, rates and tune");
}

Scene load_scene(const std::string& name, const std::string& profile) {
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
  if (std::error_code unknown;
      std::filesystem::file_size(name, unknown) > most_scene_bytes && !unknown && !is_named_as_model(name)) {
    throw Error(name, "the file is over 256 MiB, too large for a scene", "A recording goes after --trace");
  }
  std::string bytes = read_file(name);
  if (bytes.starts_with("glTF") || is_named_as_model(name)) return scene_of_model(std::move(bytes), name, profile);
  const std::optional<std::string> text = decode_text(bytes);
  if (!text) {
    throw Error(name, "this is not a JSON scene",
                "Give a JSON file or a preset's name. A recording goes after --trace");
  }
  if (rig::is_model(*text)) return scene_of_model(std::move(bytes), name, profile);
  Scene scene = parse_scene(*text, name, {std::filesystem::path(name).parent_path(), profile});
  scene.file = name;
  return scene;
}

}  // namespace softsim
