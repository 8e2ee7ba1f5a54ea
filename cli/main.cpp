#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <new>

#include "candidates.hpp"
#include "command.hpp"
#include "progress_bar.hpp"
#include "python_side.hpp"
#include "shared_options.hpp"
#include "softsim/core/error.hpp"
#include "softsim/core/text.hpp"
#include "softsim/core/version.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

void assign(const std::string& text, const std::string& flag, std::string* target) {
  if (text.empty()) throw Error(flag, "the value is empty", "Give one, or leave the option out");
  *target = text;
}

void assign(const std::string& text, const std::string& flag, std::optional<double>* target) {
  *target = to_real(text, flag);
}

void assign(const std::string& text, const std::string& flag, std::optional<std::int64_t>* target) {
  *target = to_integer(text, flag);
}

void assign(const std::string& text, const std::string& flag, std::vector<std::int64_t>* target) {
  *target = to_integers(text, ',', flag);
}

void assign(const std::string& text, const std::string& flag, std::optional<std::vector<std::int64_t>>* target) {
  std::vector<std::int64_t>& list = target->emplace();
  if (!text.empty()) assign(text, flag, &list);
}

void add_option(CLI::App& app, const Option& option) {
  const auto add = [&]<typename Value>(Value* target) -> CLI::Option* {
    if constexpr (std::is_same_v<Value, bool>) {
      return app.add_flag(option.names, *target, option.help);
    } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
      return app.add_option(option.names, *target, option.help);
    } else {
      const std::string flag = option.names.substr(0, option.names.find(','));
      CLI::Option* added = app.add_option_function<std::string>(
          option.names, [target, flag](const std::string& text) { assign(text, flag, target); }, option.help);
      return std::is_same_v<Value, std::optional<std::vector<std::int64_t>>> ? added->expected(0, 1) : added;
    }
  };
  std::visit(add, option.target)->type_name(option.value_name)->required(option.required);
}

/// The deepest command that was named.
const CLI::App& named_command(const CLI::App& app) {
  const CLI::App* named = &app;
  while (!named->get_subcommands().empty()) named = named->get_subcommands().front();
  return *named;
}

[[noreturn]] void refuse_usage(const CLI::App& app, std::string cause) {
  const CLI::App& named = named_command(app);
  std::string command = named.get_name();
  for (const CLI::App* parent = named.get_parent(); parent != nullptr; parent = parent->get_parent()) {
    command.insert(0, parent->get_name() + " ");
  }
  std::string remedy = fmt::format("See {} --help", command);
  if (const std::vector<std::string> extras = app.remaining(true); !extras.empty()) {
    std::vector<std::string> known;
    for (const CLI::App* subcommand : named.get_subcommands({})) known.push_back(subcommand->get_name());
    for (const CLI::Option* option : named.get_options()) {
      if (extras[0].starts_with('-') && option->nonpositional()) known.push_back("--" + option->get_lnames().front());
    }
    cause = "unexpected " + in_quotes(extras[0]);
    if (!known.empty()) remedy = suggest(extras[0], known);
  }
  throw Error(command, cause, remedy);
}

int dispatch(int argc, char** argv) {
  const std::vector<Command> commands{
      run_command(),           ringdown_command(),       deadzone_command(),  conservation_command(),
      response_command(),      check_command(),          rates_command(),     tune_command(),
      detail_command(),        sweep_command(),          report_command(),    info_command(),
      verify_command(),        diff_command(),           export_command(),    trace_info_command(),
      trace_convert_command(), trace_generate_command(), completion_command()};
  const std::vector<std::string> words(argv, argv + argc);
  if (!words.empty()) set_program_name(words[0]);
  if (words.size() > 1 && words[1] == "__complete") {
    print_candidates(commands, std::span(words).subspan(2));
    return exit_status::passed;
  }
  for (const Command& command : commands) {
    if (!command.run && words.size() > 1 && words[1] == command.path[0]) hand_over({words.begin() + 1, words.end()});
  }
  CLI::App app("Simulate secondary motion offline, and measure what the solver delivers.", "softsim");
  app.set_version_flag("--version", fmt::format("softsim {}", version));
  app.require_subcommand(1);
  app.get_formatter()->column_width(32);
  app.footer("Exit status: 0 done and passed, 1 a check failed, 2 bad usage or input, 3 I/O failure.");
  std::map<const CLI::App*, const Command*> command_of;
  CLI::App* trace = nullptr;
  for (const Command& command : commands) {
    if (command.path.size() > 1 && trace == nullptr) {
      trace = app.add_subcommand("trace", "Inspect or convert a recording, or generate a synthetic one")
                  ->require_subcommand(1);
    }
    CLI::App* added = (command.path.size() > 1 ? trace : &app)->add_subcommand(command.path.back(), command.summary);
    added->footer(command.examples);
    for (const Option& option : command.options) add_option(*added, option);
    command_of[added] = &command;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    if (argc > 1) refuse_usage(app, error.what());
    fmt::print(stderr, "{}", app.help());
    return exit_status::bad_input;
  }
  const Command& named = *command_of.at(&named_command(app));
  if (!named.run) hand_over(named.path);
  return named.run();
}

int run(int argc, char** argv) {
  try {
    const int status = dispatch(argc, argv);
    finish_output();
    return status;
  } catch (const Error& error) {
    print_error(error.what());
    return status_of(error);
  } catch (const Interrupted& interrupted) {
    die_of(interrupted);
  } catch (const std::bad_alloc&) {
    print_error("there is not enough memory. Use a smaller scene or recording.");
  } catch (const std::exception& error) {
    print_error(printable(error.what()));
  }
  return exit_status::io_failure;
}

}  // namespace
}  // namespace softsim::cli

int main(int argc, char** argv) { return softsim::cli::run(argc, argv); }
