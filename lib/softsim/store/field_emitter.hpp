#pragma once

#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "softsim/core/progress.hpp"
#include "softsim/math/vec.hpp"
#include "softsim/store/field.hpp"

namespace softsim {

inline void add_vector(std::vector<double>& reals, const Vec3& v) { reals.insert(reals.end(), {v.x, v.y, v.z}); }

/// A dimension whose coordinates are 0, 1, 2, ...
inline std::shared_ptr<const Dimension> numbered(std::string name, std::size_t size) {
  return std::make_shared<Dimension>(Dimension{std::move(name), size, {}});
}

/// A dimension with these labels.
template <typename Labels>
std::shared_ptr<const Dimension> labelled(std::string name, const Labels& labels) {
  return std::make_shared<Dimension>(
      Dimension{std::move(name), std::size(labels), {std::begin(labels), std::end(labels)}});
}

/// Sends typed values to a `FieldSink`, and gives each group the coordinates that its fields need (spec 6.3).
class FieldEmitter {
 public:
  /// A declared field of `Number`s.
  template <typename Number>
  struct Handle {
    std::size_t index = 0;
  };

  FieldEmitter(FieldSink& sink, const Progress& progress) : sink_(&sink), progress_(&progress) {}

  /// For the fields that follow.
  void set_role(Field::Role role) { role_ = role; }

  template <typename Number>
  Handle<Number> declare(const std::string& path, const Dimensions& dimensions, const std::string& units = {}) {
    static_assert(sizeof(Number) == 8);
    constexpr ElementType integer = std::is_signed_v<Number> ? ElementType::int64 : ElementType::uint64;
    return {declare({path, std::is_integral_v<Number> ? integer : ElementType::float64, 8, dimensions, units, role_})};
  }

  template <typename Number>
  void append(Handle<Number> field, const std::vector<Number>& rows) {
    if (!rows.empty()) sink_->append(field.index, std::as_bytes(std::span(rows)));
  }

  /// A whole field at once.
  template <typename Number>
  void put(const std::string& path, const Dimensions& dimensions, const std::vector<Number>& values,
           const std::string& units = {}) {
    append(declare<Number>(path, dimensions, units), values);
  }

  void put_text(const std::string& path, const Dimensions& dimensions, std::span<const std::string> texts);

 private:
  std::size_t declare(const Field& field);
  std::size_t send_declaration(const Field& field);
  void send_coordinate(const std::string& path, const std::shared_ptr<const Dimension>& dimension, Field::Role role);

  FieldSink* sink_;
  const Progress* progress_;
  Field::Role role_ = Field::Role::replayed;
  std::size_t declared_ = 0;
  std::set<std::string> coordinates_;
};

}  // namespace softsim
