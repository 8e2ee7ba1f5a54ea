#include "softsim/scene/methods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

std::int64_t parse_count(const JsonNode& node) {
  require_in(substeps_range, node.number(), node.place());
  return node.integer();
}

std::int64_t parse_substeps(const JsonNode& node) {
  if (node.is_number()) return parse_count(node);
  if (!node.is_text() || node.text() != "adaptive")
    node.reject(fmt::format(R"(1 to {}, or "adaptive")", most_substeps));
  return adaptive_substeps;
}

}  // namespace

Methods::Methods(const JsonNode& scene) {
  if (const auto node = scene.find("rounding")) usual_.rounding = parse_rounding(node->text(), node->place());
  const std::optional<JsonNode> substeps = scene.find("substeps");
  if (!substeps) return;
  if (!substeps->is_object()) {
    usual_.substeps = parse_substeps(*substeps);
    return;
  }
  for (const auto& [kind, node] : substeps->members()) {
    const std::int64_t count = parse_substeps(node);
    if (kind == "*") {
      usual_.substeps = count;
      has_count_for_rest_ = true;
    } else {
      substeps_by_kind_.emplace(kind, node);
    }
  }
}

Method Methods::of(const JsonNode& part, const std::string& usual_kind) {
  Method method = usual_;
  if (const auto node = part.find("solver")) method.solver = parse_solver(node->text(), node->place());
  const std::optional<JsonNode> named = part.find("kind");
  const std::string& kind = *kinds_seen_.insert(named ? named->text() : usual_kind).first;
  if (const auto found = substeps_by_kind_.find(kind); found != substeps_by_kind_.end())
    method.substeps = parse_substeps(found->second);
  if (named && !substeps_by_kind_.contains(kind) && !part.find("substeps")) kinds_without_count_.insert(kind);
  if (const auto node = part.find("substeps")) method.substeps = parse_substeps(*node);
  if (const auto node = part.find("rounding")) method.rounding = parse_rounding(node->text(), node->place());
  return method.solver == Solver::q8 ? method : Method{method.solver, method.substeps};
}

void Methods::require_every_kind_used() const {
  for (const auto& [kind, node] : substeps_by_kind_) {
    if (kinds_seen_.contains(kind)) continue;
    throw Error(node.place(), "no part is of the kind " + in_quotes(kind),
                "A * stands for the rest. " + suggest(kind, std::vector(kinds_seen_.begin(), kinds_seen_.end())));
  }
}

std::vector<std::string> Methods::warnings() const {
  std::vector<std::string> warnings;
  for (const std::string& kind : kinds_without_count_) {
    const auto is_meant = [&](const auto& listed) {
      return !has_count_for_rest_ || squash(listed.first) == squash(kind);
    };
    if (std::ranges::none_of(substeps_by_kind_, is_meant)) continue;
    warnings.push_back("the scene's substeps do not list the kind " + in_quotes(kind) +
                       ", so it has the count of the rest");
  }
  return warnings;
}

Adaptive parse_adaptive(const JsonNode& node) {
  node.require_keys({"min", "max", "travel_m", "budget"});
  Adaptive adaptive;
  if (const auto least = node.find("min")) adaptive.least = parse_count(*least);
  if (const auto most = node.find("max")) adaptive.most = parse_count(*most);
  if (adaptive.least > adaptive.most) {
    throw Error(node.place(), fmt::format("min is {} and max is {}", adaptive.least, adaptive.most),
                "Keep min to max or less");
  }
  if (const auto travel = node.find("travel_m"))
    adaptive.travel_m = require_in({1e-9, 1e6}, travel->number(), travel->place());
  if (const auto budget = node.find("budget")) {
    adaptive.budget = budget->integer();
    if (adaptive.budget < 1) budget->reject("1 or more");
  }
  return adaptive;
}

}  // namespace softsim
