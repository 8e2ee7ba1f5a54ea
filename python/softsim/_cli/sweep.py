"""`softsim sweep`: its options."""

import argparse
import contextlib
import functools
import json
import logging
import os
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np

import softsim
from softsim import _core
from softsim._arguments import for_core
from softsim._cli import sweep_text
from softsim._cli.usage import Once, Parser
from softsim._errors import FileError, InputError
from softsim._output import require_writable
from softsim._reading import READING
from softsim._sweep import scenes
from softsim._sweep.probes import PROBES
from softsim._sweep.values import MOST_CELLS, Between, require_room

_KINDS = {name: kind for probe in PROBES.values() for name, kind in probe.parameters.items()}

_SHORT = {
    "rate_hz": "--rate",
    "clamp_units": "--clamp",
    "frequency_hz": "--frequency",
    "amplitude_q8": "--amplitude",
    "kick_q8": "--kick",
    "speed_m_s": "--speed",
    "speed_cap_m_s": "--speed-cap",
    "gravity_m_s2": "--gravity",
    "air_drag_per_s": "--air-drag",
    "force_n": "--force",
    "torque_n_m": "--torque",
    "hand_frequency_hz": "--hand-frequency",
}

_EPILOG = """\
VALUES is one value, which is fixed; or A,B,C or FIRST:LAST[:STEP], which is a dimension. With --samples,
LOW:HIGH and LOW:HIGH:log are intervals to draw from. --k-y-down and the like set one branch of a spring.
A cell that fails is a warning, and its reason is in the result.

Examples:
  softsim sweep ringdown --k 50:399 --c 20:199 -o grid.nc --plot grid.png
  softsim sweep run --trace take.bsor --k 100:800:10 --c 40:400:10 --clamp 2,4,6 --csv grid.csv
  softsim sweep run body --trace a.bsor --trace b.bsor --firmness 0:3
  softsim sweep deadzone --frequency 2:8 --zeta 0.02:0.9:log --samples 500
  softsim sweep atlas --k 200:480 --c 40:200 --clamp 2 --rounding truncate,away --plot atlas.png
  softsim sweep lag vr-body --trace take.bsor --force 30:300:10 --plot lag.png"""


def add_options(parser: Parser) -> None:
    parser.usage = "softsim sweep PROBE [SCENE] [OPTIONS]"
    parser.description = "Run a probe or a scene over a grid or samples of its parameters"
    parser.epilog = _EPILOG

    def add(*flags: str, action: Any = Once, **more: Any) -> None:
        parser.add_argument(*flags, action=action, **more)

    parser.add_argument("probe", metavar="PROBE", help=", ".join(PROBES))
    parser.add_argument("scene", metavar="SCENE", nargs="?", help="A JSON scene, or a preset")
    add("--trace", metavar="FILE", action="extend", nargs="+", help="A recording. Several are a dimension")
    for name in READING:
        is_number = name.endswith(("_s", "_hz"))
        flag = "--" + name.replace("_", "-")
        add(
            *([flag.rpartition("-")[0], flag] if is_number else [flag]),
            dest=name,
            metavar="N" if is_number else "TEXT",
            type=functools.partial(_one, kind=float if is_number else str, flag=flag),
            help="As for softsim run, for every recording",
        )
    add(
        "--vary",
        metavar="PATH=VALUES",
        action="append",
        help="Any value of the scene, as in kicks[0].tick=1:9",
    )
    add("--samples", metavar="N", type=int, help="Draw N cells, in place of a grid")
    add("--sample-seed", metavar="N", type=int, help="The seed for that (default: 0)")
    add("-o", "--output", metavar="FILE", help="Save as netCDF as the work goes. The same command resumes it")
    add("--csv", metavar="FILE", help="Write a row for each cell too")
    add("--plot", metavar="FILE", help="Draw one metric too, as .png or .svg")
    add("--metric", metavar="NAME", help="Which one (default: the first)")
    add("--scheduler", metavar="ADDRESS", help="Have this dask.distributed cluster do the work")
    add(
        "--threads",
        metavar="N",
        type=lambda text: _one(text, int, "--threads"),
        help="Threads to use (default: one a core)",
    )
    add("--kernel", metavar="NAME", help=f"auto, {', '.join(_core.kernels())}. All give the same bits")
    add("--json", action="store_true", help="Print one JSON object and nothing else")
    group = parser.add_argument_group(
        "parameters", "Each takes VALUES. Beside it are the probes, if not all have it."
    )
    for name, kind in _KINDS.items():
        flags = [*([_SHORT[name]] if name in _SHORT else []), f"--{name.replace('_', '-')}"]
        takers = [probe for probe in PROBES if name in PROBES[probe].parameters]
        lacking = [probe for probe in PROBES if probe not in takers]
        note = f"not {lacking[0]}" if len(lacking) == 1 else ", ".join(takers) if lacking else None
        if kind is bool:
            group.add_argument(
                *flags, metavar="V", action=Once, help=note, dest=name, nargs="?", const="true"
            )
        else:
            group.add_argument(*flags, metavar="V", action=Once, help=note, dest=name)
    group.add_argument("--no-snap", dest="snap", action=Once, nargs=0, const="false")


def _one(text: str, kind: type, flag: str) -> Any:
    try:
        if kind is int:
            return int(np.int64(int(text)))
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError, OverflowError):
        noun = {bool: "true or false", int: "a whole number that fits 64 bits", float: "a number"}[kind]
        raise InputError(f'{flag}: "{text}" is not {noun}.') from None


def _values(text: str, kind: type, flag: str, draws: bool) -> Any:
    if kind not in (int, float) or ":" not in text:
        values = [_one(each, kind, flag) for each in text.split(",")]
        return values if len(values) > 1 else values[0]
    ends = text.split(":")
    if draws and ends[2:] in ([], ["log"]):
        return Between(_one(ends[0], kind, flag), _one(ends[1], kind, flag), log=len(ends) == 3)
    if len(ends) > 3 or ends[-1] == "log" or (kind is float and len(ends) == 2 and "." in text):
        raise InputError(f'{flag}: "{text}" is no list of values. Give FIRST:LAST:STEP, or add --samples N.')
    for end in ends:
        _one(end, kind, flag)
    first, last, step = map(Decimal, [*ends, "1"][:3])  # In decimal, 0.1:0.3:0.1 ends on 0.3.
    with contextlib.suppress(ArithmeticError):
        if step > 0 and step.is_finite() and 0 <= (last - first) / step < MOST_CELLS:
            if kind is int:
                return range(int(first), int(last) + 1, int(step))
            count = int((last - first) // step) + 1
            require_room(flag, count)
            return [float(first + index * step) for index in range(count)]
    raise InputError(f'{flag}: "{text}" is no range. It must rise, in at most {MOST_CELLS:,} steps.')


def _parameters(given: argparse.Namespace, words: list[str]) -> dict[str, Any]:
    draws = given.samples is not None
    order = [word.partition("=")[0] for word in words]

    def place(name: str) -> int:
        flags = (_SHORT.get(name), f"--{name.replace('_', '-')}")
        return next((index for index, word in enumerate(order) if word in flags), 0)

    names = sorted((name for name in _KINDS if getattr(given, name) is not None), key=place)
    found = {name: _values(getattr(given, name), _KINDS[name], order[place(name)], draws) for name in names}
    scene = PROBES[given.probe].scene if given.scene is None and given.probe in PROBES else given.scene
    for each in given.vary or ():
        path, equals, text = each.partition("=")
        if not equals or not scenes.is_path(path) or path in found or scene is None:
            raise InputError(f'--vary: cannot use "{each}". Give a SCENE, and each PATH=VALUES in it once.')
        document = json.loads(_core.scene_document(for_core({"scene": scene})))
        found[path] = _values(text, scenes.kind_at(document, path), path, draws)
    return found


@contextlib.contextmanager
def _client(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise FileError(
            '--scheduler needs dask.distributed. Install it: pip install "dask[distributed]".'
        ) from None
    logging.disable()  # dask logs a traceback for each thing that also ends in an error of ours.
    try:
        client = Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except ValueError as error:
        raise InputError(f"--scheduler: {error}. Give an address such as tcp://HOST:8786.") from None
    with client:
        yield client


def _require_outputs(given: argparse.Namespace) -> None:
    """Before the work, which may be long."""
    outputs = [each for each in (given.output, given.csv, given.plot) if each is not None]
    if len({os.path.realpath(each) for each in outputs}) < len(outputs):
        raise InputError("two of -o, --csv and --plot name the same file. Give each its own.")
    for each in outputs:
        require_writable(each, [name for name in (given.scene, given.map, *(given.trace or ())) if name])
    if given.plot is not None:
        from softsim._plots.figure import format_of  # Slow to import.

        format_of(given.plot)
    if given.metric is not None and given.probe in PROBES:
        metrics = [
            metric.name for metric in PROBES[given.probe].metrics if given.trace or not metric.needs_trace
        ]
        if given.plot is None:
            raise InputError("--metric: it says what to draw. Give --plot FILE too.")
        if given.metric not in metrics:
            raise InputError(
                f'--metric: there is no "{given.metric}". {_core.suggest(given.metric, metrics)}'
            )


def command(parser: Parser, words: list[str]) -> int:
    add_options(parser)
    given = parser.parse(words)
    if (
        given.scene is None
        and given.trace
        and re.fullmatch(r"body|vr-body|vr-sabres|.*\.json", given.trace[-1])
    ):
        raise InputError(
            f'--trace: "{given.trace[-1]}" was taken for a recording. Put the scene before --trace.'
        )
    parameters = _parameters(given, words)
    _require_outputs(given)
    settings = ("samples", "sample_seed", "output", "threads", "kernel", *READING)
    with _client(given.scheduler) as client:
        result = softsim.sweep(
            given.probe,
            given.scene,
            given.trace[0] if len(given.trace or ()) == 1 else given.trace,
            vary=parameters,
            client=client,
            **{name: getattr(given, name) for name in settings if getattr(given, name) is not None},
        )
    if given.csv is not None:
        result.to_csv(given.csv)
    files = {name: getattr(given, name) for name in ("output", "csv", "plot")}
    if given.plot is not None:
        result.plot(given.plot, metric=given.metric)
    report = sweep_text.summarise(result, files)
    print(json.dumps(report, indent=2) if given.json else sweep_text.to_text(report, result))
    return 0
