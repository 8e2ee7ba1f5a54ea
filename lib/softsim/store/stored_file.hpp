#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "softsim/core/error.hpp"
#include "softsim/core/progress.hpp"
#include "softsim/store/field.hpp"
#include "softsim/store/seal.hpp"

namespace softsim {

/// One of softsim's kinds of HDF5 file.
struct FileKind {
  std::string_view format;
  std::int64_t version;  ///< The newest, or that of a file to be written.
  std::string_view noun;
  std::string_view writer;  ///< The command.
  bool has_ticks;           ///< The attributes `ticks` and `every`. Without them, the content hash takes both as 0.
  Error::Kind damage;       ///< What a fault in its content is.
};

/// Such a file, open for reading. It trusts nothing in the file: whatever is missing, misshapen or unreadable throws.
class StoredFile {
 public:
  /// Whether `path` starts as an HDF5 file does.
  static bool looks_like_one(const std::filesystem::path& path);

  /// Throws `bad_input` for a file that is not of that kind, or is of a newer format.
  StoredFile(const std::filesystem::path& path, const FileKind& kind);

  /// From its bytes. `place` only names them.
  StoredFile(std::string bytes, std::string place, const FileKind& kind);

  ~StoredFile();
  StoredFile(const StoredFile&) = delete;
  StoredFile& operator=(const StoredFile&) = delete;
  StoredFile(StoredFile&&) = delete;
  StoredFile& operator=(StoredFile&&) = delete;

  struct Attributes {
    std::int64_t format_version = 0;
    std::string softsim_version;
    std::int64_t ticks = 0;
    std::int64_t every = 0;
    std::string content_hash;
  };

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] const Attributes& attributes() const { return attributes_; }

  /// Whether any dataset is in that group.
  [[nodiscard]] bool has_group(const std::string& path) const;

  /// The size of a dataset's first dimension. Throws if a file of this size could not hold the dataset, so that it is
  /// safe to read whole.
  [[nodiscard]] std::size_t rows(const std::string& path) const;

  /// Requires a dataset of this shape, type and unit. Returns the bytes of one element, which for text may be any
  /// number.
  std::size_t require(const std::string& path, ElementType type, const std::vector<std::size_t>& shape,
                      std::string_view units);

  /// Fills `rows` with whole rows from row `first` on, of a dataset that was required.
  void read(const std::string& path, std::size_t first, std::span<std::byte> rows);

  /// A whole dataset of std::int64_t or double.
  template <typename Number>
  std::vector<Number> numbers(const std::string& path, const std::vector<std::size_t>& shape, std::string_view units) {
    require(path, std::is_integral_v<Number> ? ElementType::int64 : ElementType::float64, shape, units);
    std::size_t count = rows(path);
    for (const std::size_t size : std::span(shape).subspan(1)) count *= size;
    std::vector<Number> values(count);
    read(path, 0, std::as_writable_bytes(std::span(values)));
    return values;
  }

  std::vector<std::string> texts(const std::string& path, std::size_t count);

  /// The text of a dataset along the dimension `document`.
  std::string document(const std::string& path);

  /// Whether its content hash and its seal are still right.
  bool is_intact(const Progress& progress);

  void require_intact(const Progress& progress);

  /// The part of that which needs no more reading.
  void require_unbroken_seal() const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Handles;

  void read_structure();
  std::string content_hash(const Progress& progress);

  std::string place_;
  FileKind kind_;
  std::size_t bytes_ = 0;
  SealState seal_ = SealState::absent;
  Attributes attributes_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace softsim
