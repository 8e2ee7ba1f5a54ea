#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>

namespace softsim {

/// An open file or folder. What fails leaves its reason in `errno`.
class Descriptor {
 public:
  Descriptor() = default;

  /// As the system's `open`. A program that this one starts does not inherit it.
  Descriptor(const std::filesystem::path& path, int flags);

  ~Descriptor();
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

  [[nodiscard]] bool write_all(std::string_view bytes) const;

  enum class Lock : std::uint8_t {
    taken,
    busy,         ///< Another descriptor has it.
    unsupported,  ///< By the file system.
  };

  /// Never waits. The lock lasts until the descriptor is closed, however the process ends.
  [[nodiscard]] Lock lock() const;

  /// Whether `path` still names what is open.
  [[nodiscard]] bool is_at(const std::filesystem::path& path) const;

 private:
  int number_ = -1;
};

}  // namespace softsim
