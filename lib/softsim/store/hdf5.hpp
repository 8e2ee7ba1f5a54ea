#pragma once

#include <hdf5.h>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "softsim/store/field.hpp"

/// A small RAII layer over HDF5's C API. Hold `lock()` for every call, as the library may not be built for threads.
namespace softsim::hdf5 {

/// A failed call. Callers turn it into an `Error` that names the file.
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& detail, int system_code) : std::runtime_error(detail), system_code_(system_code) {}

  /// The `errno` behind it, or 0.
  [[nodiscard]] int system_code() const { return system_code_; }

 private:
  int system_code_;
};

/// Also stops the library from printing its errors.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

[[noreturn]] void throw_last_failure();

/// Throws `Failure` for a negative result.
template <typename Result>
Result check(Result result) {
  if (result < 0) throw_last_failure();
  return result;
}

/// Owns an identifier of any kind.
class Id {
 public:
  Id() = default;
  explicit Id(hid_t id) : id_(check(id)) {}
  ~Id();
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;

  [[nodiscard]] hid_t get() const { return id_; }

  /// Unlike the destructor, throws if what is still buffered cannot be written.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// An open array.
struct Dataset {
  Id id;
  Id type;
  std::vector<std::size_t> shape;
  std::size_t row_bytes = 0;
};

/// File access in the 1.8 format, which checksums its metadata. It takes no locks: a run file is never written in
/// place.
Id file_access();

Id element_type(ElementType type, std::size_t bytes);

Id make_space(std::span<const std::size_t> shape);
std::vector<std::size_t> shape_of(const Id& dataset);

/// Some rows of a dataset of `shape`: the spaces to pass to H5Dread or H5Dwrite.
struct Rows {
  Rows(std::span<const std::size_t> shape, std::size_t first, std::size_t count);

  Id memory;
  Id file;
};

/// The chunk that starts at a row, as the file holds it.
std::string stored_chunk(const Id& dataset, std::size_t first_row);

void write_attribute(const Id& object, const char* name, const std::string& text);
void write_attribute(const Id& object, const char* name, std::int64_t number);

/// Nothing unless the attribute exists and is one string.
std::optional<std::string> text_attribute(const Id& object, const char* name);

/// Nothing unless the attribute exists and is one integer.
std::optional<std::int64_t> integer_attribute(const Id& object, const char* name);

}  // namespace softsim::hdf5
