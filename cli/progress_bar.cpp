#include "progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace softsim::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a signal handler has no other way to speak
std::atomic<int> pending_signal = 0;

void note_signal(int number) { pending_signal = number; }

/// A signal that the parent ignores, as nohup does, stays ignored.
void handle_stop_signals(void (*handler)(int)) {
  for (const int number : stop_signals) {
    if (std::signal(number, handler) == SIG_IGN) std::ignore = std::signal(number, SIG_IGN);
  }
}

}  // namespace

void die_of(const Interrupted& interrupted) {
  std::ignore = std::signal(interrupted.signal, SIG_DFL);
  std::ignore = std::raise(interrupted.signal);
  std::_Exit(128 + interrupted.signal);
}

ProgressBar::ProgressBar() : next_draw_(std::chrono::steady_clock::now() + 500ms) {
  handle_stop_signals(note_signal);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);  // Past a file size limit, get an error and clean up.
}

ProgressBar::~ProgressBar() {
  handle_stop_signals(SIG_DFL);
  clear();
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) std::ignore = std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::update(std::string_view stage, double share) {
  if (pending_signal != 0) throw Interrupted(pending_signal);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + 100ms;
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr std::size_t width = 30;
  const auto filled = static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * width);
  fmt::print(stderr, "\r\x1b[K{} [{:<{}}] {:.0f}%", stage, std::string(filled, '#'), width, 100 * share);
  drawn_ = true;
}

}  // namespace softsim::cli
