#include "softsim/probe/junit.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"

namespace softsim {
namespace {

constexpr std::string_view junit_start =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"softsim check\"";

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

std::string document(const std::string& suite, const std::string& totals, std::size_t skipped,
                     const std::string& cases) {
  return fmt::format("{0} {1}>\n  <testsuite name=\"{2}\" {1} skipped=\"{3}\">\n{4}  </testsuite>\n</testsuites>\n",
                     junit_start, totals, escaped(suite), skipped, cases);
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
  return document(scene, totals, counts["waived"].get<std::size_t>() + stale, cases);
}

void withdraw_junit(const std::filesystem::path& path) {
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) return;
  std::string start(junit_start.size(), ' ');
  if (!std::ifstream(path).read(start.data(), std::ssize(start)) || start != junit_start) return;
  AtomicFile file(path);
  file.append(document("softsim check", R"(tests="1" failures="0" errors="1")", 0,
                       test_case("softsim check", "finished", "error", "the check was refused, or was stopped")));
  file.publish();
}

}  // namespace softsim
