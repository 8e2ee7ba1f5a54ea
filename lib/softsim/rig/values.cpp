#include "softsim/rig/values.hpp"

#include <fmt/format.h>

#include "softsim/core/text.hpp"

namespace softsim::rig {

double number_within(const JsonNode& node, double least, double most) {
  const double value = node.number();
  if (value < least || value > most) node.reject(fmt::format("{} to {}", least, most));
  return value;
}

std::int64_t whole_within(const JsonNode& node, double least, double most) {
  number_within(node, least, most);
  return node.integer();
}

double amount_at(const JsonNode& parent, const std::string& key, double usual, double most) {
  const std::optional<JsonNode> node = parent.find(key);
  return node ? number_within(*node, 0, most) : usual;
}

Vec3 vector_of(const JsonNode& node) {
  const std::vector<JsonNode> values = node.list(3, "three numbers: x, y, z");
  const auto value = [&](std::size_t axis) { return number_within(values[axis], -most_value, most_value); };
  return {value(0), value(1), value(2)};
}

Vec3 vector_at(const JsonNode& parent, const std::string& key, const Vec3& usual) {
  const std::optional<JsonNode> node = parent.find(key);
  return node ? vector_of(*node) : usual;
}

Vec3 normal_at(const JsonNode& parent, const Vec3& usual) {
  const Vec3 normal = vector_at(parent, "normal", usual);
  if (length(normal) < 1e-9) parent.at("normal", "").reject("a direction");
  return normal;
}

Quat quaternion_of(const JsonNode& node) {
  constexpr std::string_view wanted = "a unit quaternion: x, y, z, w";
  const std::vector<JsonNode> values = node.list(4, wanted);
  const Quat q{values[0].number(), values[1].number(), values[2].number(), values[3].number()};
  if (!(dot(q, q) >= 0.25 && dot(q, q) <= 4)) node.reject(wanted);
  return q;
}

Quat rotation_at(const JsonNode& parent) {
  const std::optional<JsonNode> node = parent.find("rotation");
  return node ? quaternion_of(*node) : Quat{};
}

std::vector<JsonNode> list_at(const JsonNode& parent, const std::string& key) {
  const std::optional<JsonNode> node = parent.find(key);
  return node && !node->is_null() ? node->list() : std::vector<JsonNode>();
}

std::string Names::take(const std::string& wanted) {
  std::string stem = printable(wanted);
  if (stem.size() > 200) stem = printable(stem.substr(0, 200));  // The cut may split a letter.
  std::string name = stem;
  while (!taken_.insert(name).second) name = fmt::format("{}_{}", stem, ++repeats_[stem] + 1);
  return name;
}

}  // namespace softsim::rig
