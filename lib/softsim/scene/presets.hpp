#pragma once

#include <span>
#include <string_view>

namespace softsim {

/// A scene from corpora/scenes, embedded when the library was built.
struct Preset {
  std::string_view name;
  std::string_view text;
};

std::span<const Preset> presets();

}  // namespace softsim
