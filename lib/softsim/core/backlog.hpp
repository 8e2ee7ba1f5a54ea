#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace softsim {

/// Work that is done in the order given, by another thread if one is started, and otherwise at once.
/// What a piece throws on that thread comes out of each later call, and no more is done.
class Backlog {
 public:
  /// `add` waits while what is unfinished holds that much.
  explicit Backlog(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// Drops the pieces that have not begun.
  ~Backlog();
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  Backlog(Backlog&&) = delete;
  Backlog& operator=(Backlog&&) = delete;

  /// Does nothing if the system has no thread to give.
  void start_thread();

  void add(std::function<void()> work, std::size_t bytes);

  /// Waits until every piece is done.
  void finish();

 private:
  struct Piece {
    std::function<void()> work;
    std::size_t bytes = 0;
  };

  void serve();

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::deque<Piece> pieces_;  ///< The first stays until it is done.
  std::exception_ptr failure_;
  bool is_closing_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace softsim
