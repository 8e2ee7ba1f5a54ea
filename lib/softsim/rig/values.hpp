#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "softsim/core/json_node.hpp"
#include "softsim/rig/rig.hpp"

/// Values that a model file and a scene both hold. Each throws, naming the JSON path, for one that a rig cannot have.
namespace softsim::rig {

inline constexpr double most_value = 1e6;

double number_within(const JsonNode& node, double least, double most);
std::int64_t whole_within(const JsonNode& node, double least, double most);

/// Of `key`, or `usual` if it is left out.
double amount_at(const JsonNode& parent, const std::string& key, double usual, double most = most_value);

Vec3 vector_of(const JsonNode& node);
Vec3 vector_at(const JsonNode& parent, const std::string& key, const Vec3& usual = {});

/// It is not zero.
Vec3 normal_at(const JsonNode& parent, const Vec3& usual);

/// Its norm is kept.
Quat quaternion_of(const JsonNode& node);

/// The same for the key `rotation`.
Quat rotation_at(const JsonNode& parent);

/// Empty if it is left out or null.
std::vector<JsonNode> list_at(const JsonNode& parent, const std::string& key);

/// Hands out names that differ.
class Names {
 public:
  /// `wanted`, made fit to be a name, and with a number after it if it is taken.
  std::string take(const std::string& wanted);

 private:
  std::set<std::string> taken_;
  std::map<std::string, std::size_t> repeats_;
};

}  // namespace softsim::rig
