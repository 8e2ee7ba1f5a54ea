"""Checking stored runs. docs/run-files.md gives the meaning of each field."""

import json
import os
from dataclasses import dataclass
from typing import Any

from softsim import _core
from softsim._arguments import Path, path_bytes
from softsim._errors import Error, InputError, warn
from softsim._results import from_json


@dataclass(frozen=True)
class Mismatch:
    tick: int | None
    part: str | None
    field: str
    stored: str
    replayed: str


@dataclass(frozen=True)
class VerifiedFile:
    """One that did not pass has a `mismatch` or an `error`."""

    file: str
    passed: bool
    ticks: int | None = None
    points: int | None = None
    values_compared: int | None = None
    final_hash: str | None = None
    mismatch: Mismatch | None = None
    error: str | None = None
    chains: int | None = None
    rigid_bodies: int | None = None
    particles: int | None = None
    tissues: int | None = None


@dataclass(frozen=True)
class Verification:
    """True only if every file `passed`."""

    passed: bool
    files: tuple[VerifiedFile, ...]

    def __bool__(self) -> bool:
        return self.passed


def verify(run: Path, *runs: Path, threads: int = 0, kernel: str = "plain") -> Verification:
    """Replay run files with this build, and compare every stored value.

    A file that is missing or damaged fails, with its `error`, and the others are still checked. The kernel
    is "plain" by default, so that a run from the SIMD path is checked by the other one.
    """
    _core.thread_count(threads)
    if kernel not in ("auto", *_core.kernels()):
        raise InputError(f"there is no kernel {kernel!r}. {_core.suggest(kernel, _core.kernels())}")
    files = []
    for path in [path_bytes(each, "run") for each in (run, *runs)]:
        try:
            verdict = json.loads(_core.verify_run(path, {"threads": threads, "kernel": kernel}))
        except Error as error:
            verdict = {"passed": False, "error": str(error)}
        files.append(from_json(VerifiedFile, {"file": os.fsdecode(path), **verdict}))
    return Verification(all(file.passed for file in files), tuple(files))


def info(run: Path) -> dict[str, Any]:
    """The object that `softsim info --json` prints: a run file's attributes, findings and `resolved_scene`.

    Unlike `open`, it reads the whole file.

    Raises:
        DamagedRunError: If the file has changed since it was written.
    """
    described: dict[str, Any] = json.loads(_core.describe_run(path_bytes(run, "run"), True))
    warn(described["warnings"])
    return described
