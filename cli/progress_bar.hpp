#pragma once

#include <chrono>
#include <exception>
#include <string_view>

#include "softsim/core/progress.hpp"

namespace softsim::cli {

/// Thrown out of a progress report after Ctrl-C or a request to end, so that drafts are removed on the way out.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}

  int signal;
};

/// Ends the process by that signal, as a shell expects.
[[noreturn]] void die_of(const Interrupted& interrupted);

/// While it lives, signals to stop become `Interrupted`, and work that takes over half a second shows a bar on standard
/// error, if that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ProgressBar(ProgressBar&&) = delete;
  ProgressBar& operator=(ProgressBar&&) = delete;

  [[nodiscard]] Progress listener() {
    return [this](std::string_view stage, double share) { update(stage, share); };
  }

  /// Until it is next drawn, so that a line can be printed.
  void clear();

 private:
  void update(std::string_view stage, double share);

  std::chrono::steady_clock::time_point next_draw_;
  bool drawn_ = false;
};

/// `work(progress)`, under a `ProgressBar` that is gone before anything is printed.
template <typename Work>
auto with_progress(const Work& work) {
  ProgressBar bar;
  return work(bar.listener());
}

}  // namespace softsim::cli
