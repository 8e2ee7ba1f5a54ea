#include "softsim/core/json_node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "softsim/core/error.hpp"
#include "softsim/core/memory.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

/// A first pass that finds what the parser would hide or choke on: repeated keys, and absurd depth or size.
class Inspector final : public Json::json_sax_t {
 public:
  explicit Inspector(std::string place) : place_(std::move(place)) {}

  bool null() override { return value(); }
  bool boolean(bool /*value*/) override { return value(); }
  bool number_integer(std::int64_t /*value*/) override { return value(); }
  bool number_unsigned(std::uint64_t /*value*/) override { return value(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return value(); }
  bool string(std::string& /*value*/) override { return value(); }
  bool binary(Json::binary_t& /*value*/) override { return value(); }
  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    Level& level = levels_.back();
    level.key = name;
    if (!level.keys.insert(name).second) throw Error(place(), "this key is given twice", "Remove one");
    if (level.keys.size() > 1000)
      throw Error(place_, "an object has over 1000 keys", "Check that this is the right file");
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    std::string_view detail = error.what();
    detail.remove_prefix(detail.find("] ") + 2);  // The library's code for the error.
    throw Error(place(), fmt::format("this is not valid JSON: {}", detail.substr(0, 300)),
                "Look for a cut-off end, a missing or extra comma, or a value such as NaN that JSON does not have");
  }

 private:
  struct Level {
    bool is_list = false;
    std::size_t index = 0;
    std::string key;
    std::set<std::string> keys;
  };

  [[nodiscard]] std::string place() const {
    std::string path;
    for (const Level& level : levels_) {
      if (level.is_list) path += fmt::format("[{}]", level.index);
      if (!level.key.empty()) path += "." + level.key.substr(0, 60);
    }
    return path.empty() ? place_ : place_ + ", $" + path;
  }

  bool value() {
    if (++values_ > most_values_) {
      throw Error(place_, fmt::format("the JSON has over {} values, too many to hold in memory", most_values_),
                  "Use a smaller scene");
    }
    if (!levels_.empty()) ++levels_.back().index;
    return true;
  }

  bool open(bool is_list) {
    if (levels_.size() == 32)
      throw Error(place_, "the JSON is nested over 32 deep", "Check that this is the right file");
    levels_.push_back({is_list, 0, {}, {}});
    return true;
  }

  bool close() {
    levels_.pop_back();
    return value();
  }

  std::string place_;
  std::vector<Level> levels_;
  std::size_t values_ = 0;
  std::size_t most_values_ = static_cast<std::size_t>(memory_limit() / 400);  ///< With all that is made of each.
};

}  // namespace

Json parse_json(std::string_view text, const std::string& place) {
  Inspector inspector(place);
  Json::sax_parse(text, &inspector, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

JsonNode::JsonNode(const Json& value, std::string file, std::string path)
    : value_(&value), file_(std::move(file)), path_(std::move(path)) {}

std::string JsonNode::place() const { return file_ + ", " + path_; }

void JsonNode::require_keys(const std::vector<std::string>& allowed) const {
  if (!value_->is_object()) reject("an object, in braces");
  for (const auto& item : value_->items()) {
    if (std::ranges::find(allowed, item.key()) == allowed.end()) {
      throw Error(place(), "unknown key " + in_quotes(item.key()), suggest(item.key(), allowed));
    }
  }
}

std::optional<JsonNode> JsonNode::find(const std::string& key) const {
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  return JsonNode(*found, file_, path_ + "." + key);
}

JsonNode JsonNode::at(const std::string& key, std::string_view remedy) const {
  if (std::optional<JsonNode> found = find(key)) return *found;
  throw Error(place(), "the key " + in_quotes(key) + " is missing", remedy);
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  if (!value_->is_object()) reject("an object, in braces");
  std::vector<std::pair<std::string, JsonNode>> nodes;
  for (const auto& item : value_->items()) {
    nodes.emplace_back(item.key(), JsonNode(item.value(), file_, path_ + "." + printable(item.key())));
  }
  return nodes;
}

bool JsonNode::is_null() const { return value_->is_null(); }

bool JsonNode::is_true() const { return *value_ == true; }

bool JsonNode::is_number() const { return value_->is_number(); }

bool JsonNode::is_text() const { return value_->is_string(); }
bool JsonNode::is_object() const { return value_->is_object(); }
bool JsonNode::is_list() const { return value_->is_array(); }

std::vector<JsonNode> JsonNode::list() const {
  if (!is_list()) reject("a list, in square brackets");
  std::vector<JsonNode> nodes;
  nodes.reserve(value_->size());
  for (const Json& item : *value_) nodes.emplace_back(item, file_, fmt::format("{}[{}]", path_, nodes.size()));
  return nodes;
}

std::vector<JsonNode> JsonNode::list(std::size_t size, std::string_view wanted) const {
  if (!is_list() || value_->size() != size) reject(wanted);
  return list();
}

std::string JsonNode::text() const {
  if (!value_->is_string()) reject("text, in quotes");
  return value_->get<std::string>();
}

bool JsonNode::boolean() const {
  if (!value_->is_boolean()) reject("true or false");
  return value_->get<bool>();
}

double JsonNode::number() const {
  if (!value_->is_number()) reject("a number");
  return value_->get<double>();
}

std::int64_t JsonNode::integer() const {
  if (value_->is_number_float()) {
    const double real = number();
    if (real == std::floor(real) && std::abs(real) < 0x1p53) return static_cast<std::int64_t>(real);
  } else if (value_->is_number_integer()) {
    const bool too_large =
        value_->is_number_unsigned() && value_->get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max();
    if (!too_large) return value_->get<std::int64_t>();
  }
  reject(value_->is_number() && std::abs(number()) >= 0x1p53 ? "a whole number, in digits, that fits 64 signed bits"
                                                             : "a whole number");
}

void JsonNode::reject(std::string_view wanted) const {
  const std::string value = value_->dump(-1, ' ', /*ensure_ascii=*/true);
  throw Error(place(), fmt::format("{}{} is not allowed here", value.substr(0, 60), value.size() > 60 ? "..." : ""),
              fmt::format("Give {}", wanted));
}

}  // namespace softsim
