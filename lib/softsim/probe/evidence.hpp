#pragma once

#include <cstddef>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <tuple>

#include "softsim/probe/deadzone.hpp"
#include "softsim/sim/simulate.hpp"

namespace softsim {

/// What a probe says of one metric.
struct Finding {
  Json value;          ///< A number or a truth; or null if the probe has no answer, or failed.
  std::string detail;  ///< Why, if there is more to say.
};

/// The probes' findings about a job. Each probe runs when it is first asked for, and once for points that are alike.
class Evidence {
 public:
  /// `job` and `progress` outlive it. Rest is timed only if `deadzone` says so.
  Evidence(const Job& job, const q8::Engine& engine, const DeadzoneOptions& deadzone, const Progress& progress);

  /// A probe that throws an `Error`, or runs out of memory, gives a null with that message.
  Finding find(std::size_t point, const Limit& limit);

  /// Of what the run showed, if one was needed.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  /// Each gives an object with the metrics under their names, and perhaps a "detail".
  Json spring(std::size_t point, const Limit& limit);
  Json deadzone(std::size_t point, const Limit& limit);
  Json run(std::size_t point, const Limit& limit);
  Json laws(std::size_t point, const Limit& limit);
  Json lag(std::size_t point, const Limit& limit);
  Json ringdown(std::size_t point, const Limit& limit);
  Json settling(std::size_t point, const Limit& limit);
  Json excursion(std::size_t point, const Limit& limit);
  Json band(std::size_t point, const Limit& limit);
  Json spectrum(std::size_t point, const Limit& limit);

  [[nodiscard]] const Plant& plant(std::size_t point) const {
    return distinct_.plants[distinct_.plant_of_point[point]];
  }

  const Job* job_;
  q8::Engine engine_;
  DeadzoneOptions deadzone_options_;
  const Progress* progress_;
  DistinctPlants distinct_;
  std::optional<Json> runs_;  ///< One report for each point, from one simulation.
  std::vector<std::string> warnings_;
  std::map<std::tuple<std::string_view, std::size_t, std::string>, Json> by_plant_;
};

}  // namespace softsim
