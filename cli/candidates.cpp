#include "candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "python_side.hpp"
#include "shared_options.hpp"
#include "softsim/scene/presets.hpp"
#include "softsim/solver/q8_lanes.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view any_file = ":files";

/// For the options whose `value_name` does not list them. Other values may be allowed too.
Words usual_values(const std::string& flag) {
  if (flag == "--kernel") return split_at(fmt::format("auto|{}", fmt::join(q8::kernel_names(), "|")), '|');
  const std::map<std::string, std::string> values{{"--anchor", "q8|units"},
                                                  {"--angle-unit", "deg|rad"},
                                                  {"--axes", "openxr|unity|unreal|z-up"},
                                                  {"--axis", "x|y|z"},
                                                  {"--breaks", "hold|reseat|refuse"},
                                                  {"--euler", "xyz|xzy|yxz|yzx|zxy|zyx"},
                                                  {"--follow", "head|left_hand|right_hand|hips|chest|root"},
                                                  {"--frames", "steady|jittery|hitching|recording|:files"},
                                                  {"--preset", "hair|chest|skirt|belly|glute|thigh"},
                                                  {"--profile", "three-vrm|univrm|godot"},
                                                  {"--protocol", "release|kick"},
                                                  {"--rounding", "truncate|away"},
                                                  {"--side", "positive|negative|both"},
                                                  {"--solver", "q8|matched|vrm"},
                                                  {"--steering", "velocity|spring"},
                                                  {"--time-unit", "s|ms|us|ns|ticks|min"},
                                                  {"--units", "m|cm|mm|in"},
                                                  {"MOTION", "walk|run|jump|stop"}};
  const auto found = values.find(flag);
  return found == values.end() ? Words{} : split_at(found->second, '|');
}

Words scene_names() {
  Words names;
  for (const Preset& preset : presets()) names.emplace_back(preset.name);
  names.emplace_back(any_file);
  return names;
}

Words values_of(const Option& option) {
  if (option.names.starts_with("SCENE")) return scene_names();
  if (Words usual = usual_values(split_at(option.names, ',')[0]); !usual.empty()) return usual;
  if (option.value_name.find('|') != std::string::npos) return split_at(option.value_name, '|');
  return option.value_name.starts_with("FILE") || !option.names.starts_with('-') ? Words{std::string(any_file)}
                                                                                 : Words{};
}

const Option* option_with_value(const Command& command, const std::string& flag) {
  const auto found = std::ranges::find_if(command.options, [&](const Option& option) {
    return flag.starts_with('-') && std::ranges::count(split_at(option.names, ','), flag) > 0;
  });
  return found == command.options.end() || std::holds_alternative<bool*>(found->target) ? nullptr : &*found;
}

/// One long name for each option.
Words flags_of(const Command& command) {
  Words flags{"--help"};
  for (const Option& option : command.options) {
    const Words names = split_at(option.names, ',');
    const auto flag = std::ranges::find_if(names, [](const std::string& name) { return name.starts_with("--"); });
    if (flag != names.end()) flags.push_back(*flag);
  }
  return flags;
}

/// `given` are the words after the command's own.
Words within(const Command& command, std::span<const std::string> given, const std::string& typed) {
  std::size_t positionals = 0;
  for (std::size_t at = 0; at < given.size(); ++at) {
    const Option* const option = option_with_value(command, given[at]);
    if (option != nullptr && ++at == given.size()) return values_of(*option);
    if (option == nullptr && !given[at].starts_with('-')) ++positionals;
  }
  for (const Option& option : command.options) {
    if (option.names.starts_with('-') || typed.starts_with('-')) continue;
    if (std::holds_alternative<std::vector<std::string>*>(option.target) || positionals-- == 0)
      return values_of(option);
  }
  return flags_of(command);
}

Words candidates(std::span<const Command> commands, const Words& given, const std::string& typed) {
  Words next;
  for (const Command& command : commands) {
    const auto [own, rest] = std::ranges::mismatch(command.path, given);
    if (own != command.path.end()) {
      if (rest == given.end()) next.push_back(*own);
    } else if (command.run) {
      return within(command, {rest, given.end()}, typed);
    } else if (Words usual = usual_values(given.back()); !usual.empty()) {
      return usual;
    } else if (given.size() == 2 && given[0] == "sweep" && !given[1].starts_with('-') && !typed.starts_with('-')) {
      return scene_names();
    } else {
      hand_over({"__complete", given.front(), given.back(), typed});
    }
  }
  return typed.starts_with('-') && given.empty() ? Words{"--help", "--version"} : next;
}

}  // namespace

void print_candidates(std::span<const Command> commands, std::span<const std::string> words) {
  if (words.empty()) return;
  Words given;
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {  // Bash makes a word of each "=" and ":".
    if (words[at] != "=" && words[at] != ":" && (at == 0 || words[at - 1] != ":")) given.push_back(words[at]);
  }
  const Words found = candidates(commands, given, words.back());
  for (const std::string& word : std::set(found.begin(), found.end())) {
    if (word.starts_with(words.back()) && word != any_file) print_line(word);
  }
  if (std::ranges::count(found, any_file) > 0) print_line(any_file);
}

}  // namespace softsim::cli
