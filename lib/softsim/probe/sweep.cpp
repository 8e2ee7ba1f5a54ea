#include "softsim/probe/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "softsim/core/error.hpp"

namespace softsim {
namespace {

/// Null where the path meets a null or ends early.
const Json& value_at(const Json& report, const Json::json_pointer& pointer) {
  static const Json absent;
  return report.contains(pointer) ? report[pointer] : absent;
}

std::vector<Json::json_pointer> to_pointers(std::span<const std::string> paths) {
  std::vector<Json::json_pointer> pointers;
  pointers.reserve(paths.size());
  for (const std::string& path : paths) pointers.emplace_back(path);
  return pointers;
}

Json report_of(const SweepCells& cells, std::size_t cell, const SweepSetting& setting, const Progress& progress) {
  Scene scene = setting.scene;
  for (PointSpec& point : scene.points) cells.springs.set(cell, scene.unit_m, point);
  return setting.probe(std::move(scene), progress);
}

}  // namespace

std::int32_t Labels::code(const std::string& text) {
  if (text.empty()) return 0;
  const auto [entry, is_new] = codes_.try_emplace(text, static_cast<std::int32_t>(texts_.size()));
  if (is_new) texts_.push_back(text);
  return entry->second;
}

SweepResults::SweepResults(std::size_t cells, std::size_t number_count, std::size_t text_count)
    : numbers(cells * number_count, std::numeric_limits<double>::quiet_NaN()),
      texts(cells * text_count),
      error(cells),
      warning(cells),
      final_hash(cells) {}

void SweepResults::set_aside(const Json& source, std::vector<std::string>& warnings) {
  if (source.is_null()) return;
  for (const Json& each : source["warnings"]) {
    const auto text = each.get<std::string>();
    std::erase(warnings, text);
    if (std::ranges::find(recording_warnings, text) == recording_warnings.end()) recording_warnings.push_back(text);
  }
}

void SweepResults::warn(std::size_t cell, const std::vector<std::string>& warnings) {
  if (!warnings.empty()) warning[cell] = labels.code(fmt::format("{}", fmt::join(warnings, "; ")));
}

SweepResults sweep_probes(const SweepCells& cells, std::span<const std::string> numbers,
                          std::span<const std::string> texts, const Progress& progress) {
  const std::size_t count = cells.setting.size();
  const auto number_pointers = to_pointers(numbers);
  const auto text_pointers = to_pointers(texts);
  const auto sources = to_pointers(std::vector<std::string>{"/source", "/recording/source"});
  SweepResults results(count, numbers.size(), texts.size());
  for (std::size_t cell = 0; cell < count; ++cell) {
    progress("sweeping", static_cast<double>(cell) / static_cast<double>(count));
    const SweepSetting& setting = cells.settings[static_cast<std::size_t>(cells.setting[cell])];
    Json report;
    try {
      results.error[cell] = results.labels.code(setting.error);
      if (setting.error.empty()) report = report_of(cells, cell, setting, progress);
    } catch (const Error& error) {
      results.error[cell] = results.labels.code(error.what());
    }
    if (report.is_null()) continue;

    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const Json& value = value_at(report, number_pointers[index]);
      if (value.is_null()) continue;
      results.numbers[index * count + cell] =
          value.is_boolean() ? static_cast<double>(value.get<bool>()) : value.get<double>();
    }
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const Json& value = value_at(report, text_pointers[index]);
      if (!value.is_null()) results.texts[index * count + cell] = results.labels.code(value.get<std::string>());
    }
    auto warnings = report["warnings"].get<std::vector<std::string>>();
    for (const Json::json_pointer& source : sources) results.set_aside(value_at(report, source), warnings);
    results.warn(cell, warnings);
  }
  return results;
}

}  // namespace softsim
