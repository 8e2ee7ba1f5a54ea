#include "softsim/scene/scene.hpp"

#include <fmt/format.h>

#include <array>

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

struct Named {
  std::string_view name;
};

constexpr std::array solvers{Named{"q8"}, Named{"matched"}};
constexpr std::array roundings{Named{"truncate"}, Named{"away"}};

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

}  // namespace softsim
