"""Completing a word of `sweep` or `report`. cli/candidates.hpp says what is printed."""

import argparse

from softsim._sweep.probes import PROBES


def _flags(actions: list[argparse.Action]) -> list[str]:
    """One long name for each option."""
    longs = ([flag for flag in action.option_strings if flag.startswith("--")] for action in actions)
    return sorted(names[0] for names in longs if names)


def print_candidates(parser: argparse.ArgumentParser, before: str, typed: str) -> None:
    actions = parser._actions
    option = next((each for each in actions if before in each.option_strings and each.nargs != 0), None)
    if option and option.nargs != "?":
        words = [":files"] * (option.metavar == "FILE")
    elif before in ("sweep", "report") and not typed.startswith("-"):
        words = sorted(PROBES) if before == "sweep" else [":files"]
    else:
        words = [":files"] if typed[:1] not in ("", "-") else _flags(actions)
    for word in words:
        if word.startswith(typed) or word == ":files":
            print(word)
