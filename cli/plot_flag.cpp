#include "plot_flag.hpp"

#include <nlohmann/json.hpp>

#include "progress_bar.hpp"
#include "python_side.hpp"
#include "softsim/core/output_file.hpp"
#include "softsim/core/text.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace fs = std::filesystem;
namespace {

void call_plot(const std::string& file, const std::string& result, const std::string& source,
               const std::string& input) {
  finish_output();
  const int status = with_progress([&](const Progress& progress) {
    const int ended = call_python_side({"plot", "--", result, source, file}, input);
    progress("plotting", 1);  // Hears of a Ctrl-C that came meanwhile.
    return ended;
  });
  if (status != exit_status::passed) throw Error(file, "the plot was not written", {}, Error::Kind::io);
}

bool is_picture(const fs::path& path) {
  const std::string ending = lower(path.extension().string());
  return ending == ".png" || ending == ".svg";
}

}  // namespace

Option PlotFlag::option() { return {"--plot", "FILE", "Draw the result too, as .png or .svg", &file}; }

void PlotFlag::require_possible(const std::vector<std::string>& others) const {
  if (file.empty()) return;
  if (!is_picture(file)) {
    throw Error("--plot", in_quotes(file) + " is not the name of a picture", "End it in .png or .svg");
  }
  const AtomicFile writable(file);
  for (const std::string& other : others) {
    std::error_code unknown;
    if (other.empty() || fs::weakly_canonical(fs::absolute(other), unknown) != fs::weakly_canonical(fs::absolute(file)))
      continue;
    throw Error("--plot", in_quotes(file) + " is another of this command's files", "Choose another name for the plot");
  }
  // A recording may name further files, such as a glTF's buffers.
  if (std::error_code unknown; fs::exists(file, unknown) && !is_picture(fs::canonical(file))) {
    throw Error("--plot", in_quotes(file) + " is a link to a file that is no picture",
                "Choose another name for the plot");
  }
  find_python_side();
}

void PlotFlag::draw(const std::string& result, const Json& report, const std::function<Json()>& samples) const {
  if (file.empty()) return;
  Json whole = report;
  if (samples) whole["samples"] = samples();
  call_plot(file, result, "-", whole.dump());
}

void PlotFlag::draw_run(const std::string& run) const {
  if (!file.empty()) call_plot(file, "Run", run, "");
}

}  // namespace softsim::cli
