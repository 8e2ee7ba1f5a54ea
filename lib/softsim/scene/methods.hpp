#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "softsim/core/json_node.hpp"
#include "softsim/scene/scene.hpp"

namespace softsim {

/// Finds how each part of a scene is stepped: by its own keys, or else by those for its kind, or else by the scene's.
class Methods {
 public:
  explicit Methods(const JsonNode& scene);

  /// `usual_kind` is for a part that names none.
  Method of(const JsonNode& part, const std::string& usual_kind);

  /// Throws for a count that was given to a kind which no part has.
  void require_every_kind_used() const;

  /// Of each kind that a part names and that looks misspelt, since the scene gives it no count.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  Method usual_;
  std::map<std::string, JsonNode> substeps_by_kind_;
  bool has_count_for_rest_ = false;
  std::set<std::string> kinds_seen_;
  std::set<std::string> kinds_without_count_;
};

Adaptive parse_adaptive(const JsonNode& node);

}  // namespace softsim
