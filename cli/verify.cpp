#include "softsim/store/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "phrases.hpp"
#include "progress_bar.hpp"
#include "shared_options.hpp"
#include "softsim/core/hash.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct VerifyArguments {
  std::vector<std::string> files;
  EngineFlags engine{std::nullopt, "plain"};  // So that a run from the tuned path is checked by the other one.
  bool json = false;
};

/// Adds to `result`, and returns the exit status.
int verify_one(const std::string& path, const q8::Engine& engine, bool quiet, Json& result) {
  try {
    RunFile file(path);
    const Verdict verdict = with_progress([&](const Progress& progress) { return verify(file, engine, progress); });
    result.update(to_json(verdict));
    if (verdict.mismatch) {
      if (!quiet)
        print_line(fmt::format("{} {}: {}", paint(Tone::bad, "FAIL"), printable(path), describe(*verdict.mismatch)));
      return exit_status::check_failed;
    }
    if (!quiet) {
      print_line(
          fmt::format("{} {}: a replay of {} and {} reproduces all {} values; final hash {}", paint(Tone::good, "PASS"),
                      printable(path), counted(static_cast<std::size_t>(verdict.ticks), "tick"),
                      parts_phrase(verdict.points, verdict.chains, verdict.bodies, verdict.particles, verdict.tissues),
                      verdict.values_compared, hash_text(verdict.final_hash)));
    }
    return exit_status::passed;
  } catch (const Error& error) {
    result["error"] = error.what();
    print_error(error.what());
    return status_of(error);
  }
}

int run(const VerifyArguments& arguments) {
  const q8::Engine engine = arguments.engine.resolved();
  int status = exit_status::passed;
  Json results = Json::array();
  for (const std::string& path : arguments.files) {
    results.push_back({{"file", printable(path)}, {"passed", false}});
    status = std::max(status, verify_one(path, engine, arguments.json, results.back()));
  }
  if (arguments.json) print_json({{"passed", status == exit_status::passed}, {"files", results}});
  return status;
}

}  // namespace

Command verify_command() {
  const auto arguments = std::make_shared<VerifyArguments>();
  return {{"verify"},
          "Replay run files with this build, and compare every stored value",
          "Exits 1 on a mismatch. softsim-oracle verify does the same with an independent implementation.\n\n"
          "Example:\n  softsim verify run.h5",
          joined({{{"RUN", "", "Run files", &arguments->files, true}},
                  arguments->engine.options(),
                  {json_option(arguments->json)}}),
          [arguments] { return run(*arguments); }};
}

}  // namespace softsim::cli
