#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/store/field.hpp"

namespace softsim {

/// A run file open for reading. It trusts nothing in the file: whatever is missing, misshapen or unreadable throws an
/// `Error` of the kind `damaged`.
class RunFile {
 public:
  /// Whether `path` starts as an HDF5 file does.
  static bool looks_like_one(const std::filesystem::path& path);

  /// Throws `bad_input` for a file that is not a run, or is of a newer format.
  explicit RunFile(const std::filesystem::path& path);
  ~RunFile();
  RunFile(const RunFile&) = delete;
  RunFile& operator=(const RunFile&) = delete;
  RunFile(RunFile&&) = delete;
  RunFile& operator=(RunFile&&) = delete;

  struct Attributes {
    std::int64_t format_version = 0;
    std::string softsim_version;
    std::int64_t ticks = 0;
    std::int64_t every = 0;
    std::string content_hash;
  };

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] const Attributes& attributes() const { return attributes_; }

  /// Requires a dataset of this shape, type and unit. Returns the bytes of one element, which for text may be any
  /// number.
  std::size_t require(const std::string& path, ElementType type, const std::vector<std::size_t>& shape,
                      std::string_view units);

  /// Fills `rows` with whole rows from row `first` on, of a dataset that was required.
  void read(const std::string& path, std::size_t first, std::span<std::byte> rows);

  /// The text of a dataset along the dimension `document`.
  std::string document(const std::string& path);

  /// The content hash of what the file holds now.
  std::string content_hash(const Progress& progress);

  /// Throws unless that is the one that it was written with.
  void require_intact(const Progress& progress);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Handles;

  std::string place_;
  Attributes attributes_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace softsim
