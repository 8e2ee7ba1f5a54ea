"""Parsing options as the `softsim` command does."""

import argparse
import re
from typing import NoReturn

from softsim import _core
from softsim._errors import InputError


class Once(argparse.Action):
    """By default the last of two would win without a word."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{option} is given twice")
        if values == "":
            parser.error(f"the value of {option} is empty")
        setattr(namespace, self.dest, self.const if self.nargs == 0 else values)


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str) -> None:
        super().__init__(
            f"softsim {command}",
            allow_abbrev=False,
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=32),
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}. See {self.prog} --help.")

    def parse(self, words: list[str]) -> argparse.Namespace:
        joined: list[str] = []
        for word in words:
            # argparse takes a range that starts below zero for an option.
            if re.match(r"-[\d.]", word) and joined and re.fullmatch(r"--[\w-]+", joined[-1]):
                joined[-1] += f"={word}"
            else:
                joined.append(word)
        found, extras = self.parse_known_intermixed_args(joined)
        if extras and extras[0].startswith("--"):
            known = [action.option_strings[0] for action in self._actions if action.option_strings]
            flag = extras[0].partition("=")[0]
            raise InputError(f'{self.prog}: unexpected "{flag}". {_core.suggest(flag, known)}')
        if extras:
            self.error(f'unexpected "{extras[0]}"')
        return found
