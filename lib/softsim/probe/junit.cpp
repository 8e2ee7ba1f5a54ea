#include "softsim/probe/junit.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "softsim/core/text.hpp"

namespace softsim {
namespace {

/// As the value of an attribute.
std::string escaped(const std::string& raw) {
  std::string text;
  for (const char letter : printable(raw)) {
    text += std::string_view("&<>\"").find(letter) == std::string_view::npos ? std::string(1, letter)
                                                                             : fmt::format("&#{};", int{letter});
    // XML has no way to write U+FFFE or U+FFFF, so they become U+FFFD.
    if (text.ends_with("\xEF\xBF\xBE") || text.ends_with("\xEF\xBF\xBF")) text.back() = '\xBD';
  }
  return text;
}

/// `outcome` is an element's name, or empty for a pass.
std::string test_case(const std::string& group, const Json& name, std::string_view outcome,
                      const std::string& message) {
  const std::string start =
      fmt::format(R"(    <testcase classname="{}" name="{}")", escaped(group), escaped(name.get<std::string>()));
  if (outcome.empty()) return start + "/>\n";
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{2}</{1}>\n    </testcase>\n", start, outcome, escaped(message));
}

/// With enough digits to show it on the wrong side of `end`.
std::string beyond(double value, double end) {
  const std::string brief = fmt::format("{:.4g}", value);
  const bool keeps_side = (parse_number(brief) > end) == (value > end) && parse_number(brief) != end;
  return fmt::format("{} is {} {}", keeps_side ? brief : fmt::format("{}", value), value > end ? "above" : "below",
                     end);
}

}  // namespace

std::string describe_miss(const Json& check) {
  const Json& value = check["value"];
  const auto detail = check["detail"].get<std::string>();
  if (value.is_null()) return detail.empty() ? "not measured" : "not measured: " + detail;
  if (value.is_boolean()) return detail.empty() ? "it is false" : detail;
  const Json& least = check["limit"][0];
  const Json& end = !least.is_null() && value < least ? least : check["limit"][1];
  return beyond(value.get<double>(), end.get<double>()) + (detail.empty() ? "" : " (" + detail + ")");
}

std::string to_junit(const Json& report) {
  const auto scene = report["scene"].get<std::string>();
  std::string cases;
  for (const Json& check : report["checks"]) {
    const std::string group = scene + "." + check["point"].get<std::string>();
    if (check["status"] == "passed") {
      cases += test_case(group, check["name"], "", "");
    } else if (check["status"] == "waived") {
      cases += test_case(group, check["name"], "skipped",
                         describe_miss(check) + ". Waived: " + check["reason"].get<std::string>());
    } else {
      cases += test_case(group, check["name"], check["status"] == "failed" ? "failure" : "error", describe_miss(check));
    }
  }
  for (const Json& waiver : report["stale_waivers"]) {
    cases += test_case(scene + ".stale waivers", waiver["check"], "skipped", waiver["cause"].get<std::string>());
  }
  const Json& counts = report["counts"];
  const std::size_t stale = report["stale_waivers"].size();
  const std::string totals = fmt::format(R"(tests="{}" failures="{}" errors="{}")", report["checks"].size() + stale,
                                         counts["failed"].dump(), counts["error"].dump());
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"softsim check\" {0}>\n"
      "  <testsuite name=\"{1}\" {0} skipped=\"{2}\">\n{3}  </testsuite>\n</testsuites>\n",
      totals, escaped(scene), counts["waived"].get<std::size_t>() + stale, cases);
}

}  // namespace softsim
