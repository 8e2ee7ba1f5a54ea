#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "softsim/core/json.hpp"
#include "softsim/sim/job.hpp"
#include "softsim/sim/state.hpp"

/// What the `detail` probe steps and compares.
namespace softsim {

/// The root mean square and the peak of some lengths.
struct Spread {
  double squares = 0;
  double peak = 0;
  std::int64_t count = 0;

  void add(double value) {
    squares += value * value;
    peak = std::max(peak, value);
    ++count;
  }

  /// `NAME_rms_UNIT` and `NAME_peak_UNIT`, which are null if there were none.
  [[nodiscard]] Json to_json(std::string_view name, std::string_view unit) const;
};

/// A second, or a third of the job if that is less. Parts are fine for it, so that none is frozen before it settles.
std::int64_t lead_in_ticks(const Job& job);

/// Copies of a job's model that each play its input from a row of their own, and the time that their ticks take.
class Troupe {
 public:
  /// `input` has every row. The job and the input outlive it. Unless `chooses_levels`, they stay fine until changed.
  Troupe(const Job& job, std::span<const Pose> input, std::span<const std::int64_t> starts, bool chooses_levels,
         q8::Kernel kernel);

  [[nodiscard]] std::size_t size() const { return states_.size(); }
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] State& state(std::size_t member) { return states_[member]; }
  [[nodiscard]] std::span<const Pose> poses(std::size_t member) const;
  [[nodiscard]] double seconds() const { return spent_.count(); }

  /// Returns the seconds so far.
  double restart_clock() { return std::exchange(spent_, {}).count(); }

  /// Takes a tick of each, and then calls `choose`. Both are timed.
  template <typename Choose>
  void step(const Choose& choose) {
    const auto start = std::chrono::steady_clock::now();
    step_all();
    choose();
    spent_ += std::chrono::steady_clock::now() - start;
  }

  /// The change is then the last of its state's.
  void change(std::size_t member, std::size_t part, bulk::Level to);

  /// That which a change would give now. It is not made.
  [[nodiscard]] double pop_of(std::size_t member, std::size_t part, bulk::Level to) const;

  /// The warning is of each tissue that was inside out when they were noted.
  void note_inversions();
  void warn_of_inversions(Json& warnings) const;

  /// How far each of a part's free masses is from its twin in `other`.
  std::vector<double> distances_m(Troupe& other, std::size_t member, std::size_t part);

 private:
  void step_all();
  [[nodiscard]] std::span<const Pose> row(std::int64_t tick) const;

  const Job* job_;
  Model model_;
  std::span<const Pose> input_;
  Kernels kernels_;
  std::vector<State> states_;
  std::chrono::duration<double> spent_{};
  std::set<std::string> inverted_;
};

}  // namespace softsim
