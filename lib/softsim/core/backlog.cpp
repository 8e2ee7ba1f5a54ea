#include "softsim/core/backlog.hpp"

#include <system_error>

namespace softsim {

Backlog::~Backlog() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock held(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Backlog::start_thread() try { thread_ = std::thread(&Backlog::serve, this); } catch (const std::system_error&) {
  return;
}

void Backlog::add(std::function<void()> work, std::size_t bytes) {
  if (!thread_.joinable()) {
    work();
    return;
  }
  std::unique_lock held(mutex_);
  changed_.wait(held, [&] { return failure_ || bytes_ < most_bytes_; });
  if (failure_) std::rethrow_exception(failure_);
  pieces_.push_back({std::move(work), bytes});
  bytes_ += bytes;
  changed_.notify_all();
}

void Backlog::finish() {
  std::unique_lock held(mutex_);
  changed_.wait(held, [&] { return failure_ || pieces_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void Backlog::serve() {
  std::unique_lock held(mutex_);
  while (!failure_) {
    changed_.wait(held, [&] { return is_closing_ || !pieces_.empty(); });
    if (is_closing_) return;
    const std::function<void()> work = std::move(pieces_.front().work);
    std::exception_ptr failure;
    held.unlock();
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    held.lock();
    failure_ = failure;
    bytes_ -= pieces_.front().bytes;
    pieces_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace softsim
