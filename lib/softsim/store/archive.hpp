#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace softsim {

/// Saves values as the bytes that they have in memory, or loads them. One list of calls to `pass` does both.
/// Whoever loads has checked that the bytes are those that the same list saved.
class Archive {
 public:
  /// To save.
  Archive() = default;

  /// To load.
  explicit Archive(std::string bytes) : bytes_(std::move(bytes)), is_loading_(true) {}

  template <typename Value>
    requires std::has_unique_object_representations_v<Value>
  void pass(Value& value) {
    pass_bytes(std::as_writable_bytes(std::span(&value, 1)));
  }

  /// What lies past the end of an archive is left as it is, and `is_spent` will be false.
  void pass_bytes(std::span<std::byte> value) {
    if (value.empty()) return;
    if (!is_loading_) bytes_.append(reinterpret_cast<const char*>(value.data()), value.size());
    if (is_loading_ && passed_ + value.size() <= bytes_.size())
      std::memcpy(value.data(), &bytes_[passed_], value.size());
    passed_ += value.size();
  }

  /// Whether exactly all of it has been passed.
  [[nodiscard]] bool is_spent() const { return passed_ == bytes_.size(); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
  std::size_t passed_ = 0;
  bool is_loading_ = false;
};

}  // namespace softsim
