#include "python_side.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>

#include "command.hpp"
#include "softsim/core/error.hpp"
#include "softsim/core/file.hpp"

namespace softsim::cli {
namespace fs = std::filesystem;
namespace {

std::string& program_name() {
  static std::string name;
  return name;
}

bool is_program(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
}

/// Empty if it is not there.
fs::path on_search_path(const std::string& name) {
  const char* const folders = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  std::istringstream list(folders == nullptr ? "" : folders);
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty() && is_program(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  return {};
}

/// Puts the program before `arguments`, and points into them.
std::vector<char*> command_line(std::vector<std::string>& arguments) {
  arguments.insert(arguments.begin(), find_python_side().string());
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& word : arguments) words.push_back(word.data());
  words.push_back(nullptr);
  return words;
}

[[noreturn]] void fail_to_start(const char* program, int code) {
  throw Error(program, "cannot start it: " + system_message(code), "Install softsim's Python package again",
              Error::Kind::io);
}

}  // namespace

void set_program_name(const std::string& name) { program_name() = name; }

fs::path find_python_side() {
  const std::string name = "softsim-python";
  // A wheel's command is a script that starts this program from elsewhere, under the script's own name.
  const fs::path called =
      fs::path(program_name()).has_parent_path() ? program_name() : on_search_path(program_name()).string();
  for (const fs::path& self : {called, fs::path("/proc/self/exe")}) {
    std::error_code missing;
    const fs::path beside = fs::canonical(self, missing).parent_path() / name;
    if (!missing && is_program(beside)) return beside;
  }
  if (fs::path found = on_search_path(name); !found.empty()) return found;
  throw Error("", "sweeps, plots and reports need softsim's Python package, and its " + name + " is not on the PATH",
              "Install the package with pip, or activate the environment that has it", Error::Kind::io);
}

void hand_over(std::vector<std::string> arguments) {
  const std::vector<char*> words = command_line(arguments);
  execv(words[0], words.data());
  fail_to_start(words[0], errno);
}

int call_python_side(std::vector<std::string> arguments, const std::string& input) {
  const std::vector<char*> words = command_line(arguments);
  const auto close_file = [](std::FILE* file) { return std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close_file)> file(std::tmpfile());
  if (!file || std::fwrite(input.data(), 1, input.size(), file.get()) != input.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw Error("", "cannot write a temporary file: " + system_message(errno), "Free some space", Error::Kind::io);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(file.get()), STDIN_FILENO);
  pid_t child = 0;
  const int code = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) fail_to_start(words[0], code);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return exit_status::io_failure;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : exit_status::io_failure;
}

Command sweep_command() { return {{"sweep"}, "Run a probe or a scene over a grid or samples of its parameters"}; }

Command report_command() { return {{"report"}, "Write a stored run as one offline HTML page"}; }

}  // namespace softsim::cli
