#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

/// A run as a list of named arrays. `record_run` is the one list. Saving a run, holding it in memory and verifying it
/// are three sinks for that list, so none of them can miss a field.
namespace softsim {

static_assert(std::endian::native == std::endian::little,
              "Fields are passed as the little-endian bytes that a file holds");

struct Dimension {
  std::string name;
  std::size_t size = 0;
  std::vector<std::string> labels;  ///< If empty, index i stands for the number i * step.
  std::int64_t step = 1;
  bool counts_ticks = false;

  /// One with no size counts as having labels, since only a list of points can be empty.
  [[nodiscard]] bool has_labels() const { return labels.size() == size; }
};

using Dimensions = std::vector<std::shared_ptr<const Dimension>>;

enum class ElementType : std::uint8_t { int64, uint64, float64, text };

struct Field {
  /// How a field comes about (spec 6.2).
  enum class Role : std::uint8_t {
    given,     ///< A replay starts from it.
    replayed,  ///< A replay reproduces it.
    analysis,  ///< Not fixed to the bit.
  };

  std::string path;
  ElementType type = ElementType::float64;
  std::size_t element_bytes = 8;  ///< Text is UTF-8, padded to this with zero bytes.
  Dimensions dimensions;
  std::string units;  ///< Empty for none.
  Role role = Role::replayed;
  bool is_coordinate = false;  ///< It labels the dimension that it is named after, for its own group.

  /// The bytes of one index along the first dimension.
  [[nodiscard]] std::size_t row_bytes() const {
    std::size_t bytes = element_bytes;
    for (std::size_t axis = 1; axis < dimensions.size(); ++axis) bytes *= dimensions[axis]->size;
    return bytes;
  }

  [[nodiscard]] bool is_empty() const { return row_bytes() == 0 || dimensions[0]->size == 0; }

  [[nodiscard]] std::vector<std::size_t> shape() const {
    std::vector<std::size_t> sizes;
    sizes.reserve(dimensions.size());
    for (const auto& dimension : dimensions) sizes.push_back(dimension->size);
    return sizes;
  }
};

class FieldSink {
 public:
  FieldSink() = default;
  virtual ~FieldSink() = default;
  FieldSink(const FieldSink&) = delete;
  FieldSink& operator=(const FieldSink&) = delete;
  FieldSink(FieldSink&&) = delete;
  FieldSink& operator=(FieldSink&&) = delete;

  /// Fields are numbered from 0 as they are declared. A field's coordinates are declared before it.
  virtual void declare(const Field& field) = 0;

  /// The next whole rows of a field.
  virtual void append(std::size_t field, std::span<const std::byte> rows) = 0;
};

}  // namespace softsim
