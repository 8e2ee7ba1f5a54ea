// The scripts hold no list of their own. They ask the program, so they never go out of date.
#include <array>
#include <memory>

#include "command.hpp"
#include "softsim/core/choice.hpp"
#include "terminal.hpp"

namespace softsim::cli {
namespace {

struct Shell {
  std::string_view name;
  std::string_view script;
};

constexpr std::array shells{Shell{"bash", R"script(_softsim() {
  local word typed=${COMP_WORDS[COMP_CWORD]#=}
  COMPREPLY=()
  while IFS= read -r word; do
    if [[ $word != :files ]]; then
      COMPREPLY+=("$word")
    elif ((${#COMPREPLY[@]})); then
      compopt -o filenames
      mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
    else
      compopt -o default
    fi
  done < <("${1/#\~\//$HOME/}" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$typed" 2>/dev/null)
}
complete -F _softsim softsim)script"},
                            Shell{"zsh", R"script(_softsim() {
  local -a found=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  compadd -- ${found:#:files}
  [[ $found[-1] != :files ]] || _files
  return 0
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _softsim softsim)script"},
                            Shell{"fish", R"script(function __softsim
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    for word in ($words[1] __complete $words[2..] "$typed" 2>/dev/null)
        if test "$word" = :files
            __fish_complete_path "$typed"
        else
            printf '%s\n' $word
        end
    end
end
complete -c softsim -f -a '(__softsim)')script"}};

}  // namespace

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {{"completion"},
          "Print a script that completes commands, options and their values",
          "Put the line for your shell in its start-up file:\n"
          "  eval \"$(softsim completion bash)\"\n"
          "  eval \"$(softsim completion zsh)\"\n"
          "  softsim completion fish | source",
          {{"SHELL", "bash|zsh|fish", "Your shell", shell.get(), true}},
          [shell] {
            print_line(choose(shells, *shell, "shell").script);
            return exit_status::passed;
          }};
}

}  // namespace softsim::cli
