#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "softsim/core/json.hpp"

namespace softsim {

/// Parses JSON that a person wrote. Comments are allowed. A key given twice is an error, not a silent overwrite.
Json parse_json(std::string_view text, const std::string& place);

/// A value in a JSON document that knows where it is. Each accessor throws, naming the path and the value, if the value
/// is not of its kind. The document outlives the node.
class JsonNode {
 public:
  JsonNode(const Json& value, std::string file, std::string path = "$");

  /// "FILE, $.points[0].k".
  [[nodiscard]] std::string place() const;

  /// Throws unless this is an object with no key outside `allowed`.
  void require_keys(const std::vector<std::string>& allowed) const;

  [[nodiscard]] std::optional<JsonNode> find(const std::string& key) const;

  /// `remedy` is for when the key is missing.
  [[nodiscard]] JsonNode at(const std::string& key, std::string_view remedy) const;

  /// Of an object, in the order written.
  [[nodiscard]] std::vector<std::pair<std::string, JsonNode>> members() const;

  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] std::vector<JsonNode> list() const;

  /// A list of exactly `size` values. `wanted` describes it.
  [[nodiscard]] std::vector<JsonNode> list(std::size_t size, std::string_view wanted) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;

  /// 200 or 200.0, within 64 signed bits.
  [[nodiscard]] std::int64_t integer() const;

  /// Throws that this value is not what was `wanted`.
  [[noreturn]] void reject(std::string_view wanted) const;

 private:
  const Json* value_;
  std::string file_;
  std::string path_;
};

}  // namespace softsim
