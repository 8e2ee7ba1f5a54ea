"""What a sweep is to compute, and computing some of it. This is all that a remote worker gets."""

from __future__ import annotations

import json
import math
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._errors import InputError, reworded
from softsim._results import Words
from softsim._sweep import scenes
from softsim._sweep.probes import PROBES, SPRING, Metric
from softsim._trace import Trace


class Computed(NamedTuple):
    """Each array's first dimension is the cell."""

    values: dict[str, NDArray[Any]]
    recording_warnings: list[str]
    seconds: float


@dataclass(frozen=True, eq=False)
class Study:
    """The cells on one recording. With `samples`, each of `varied` has one value for each cell."""

    probe: str
    scene: dict[str, Any]
    fixed: dict[str, Any]
    varied: dict[str, NDArray[Any]]
    samples: int | None
    parts: tuple[str, ...]
    has_trace: bool
    kernel: str
    version: str = _core.version

    @cached_property
    def sizes(self) -> dict[str, int]:
        """In the order that cells are counted in. Springs come last, so that neighbours share a scene."""
        if self.samples is not None:
            return {"sample": self.samples}
        return {name: len(self.varied[name]) for name in sorted(self.varied, key=lambda name: name in SPRING)}

    @property
    def along(self) -> str:
        """What `parts` are, and the name of their dimension."""
        return PROBES[self.probe].along

    @property
    def cells(self) -> int:
        return math.prod(self.sizes.values())

    @property
    def least_lot(self) -> int:
        """How many cells are worth handing out at once, however long they take: enough to fill the lanes."""
        if self.probe != "run":
            return 1
        if all(name in SPRING for name in self.varied):
            return 1024
        return min(1024, math.prod(size for name, size in self.sizes.items() if name in SPRING))

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        return tuple(
            metric
            for metric in PROBES[self.probe].metrics
            if (self.has_trace or not metric.needs_trace)
            and (len(self.parts) == 1 or not metric.needs_one_point)
        )

    def _columns(self, cells: Words) -> dict[str, NDArray[Any]]:
        if self.samples is not None or not self.varied:
            return {name: values[cells] for name, values in self.varied.items()}
        places = np.unravel_index(cells, tuple(self.sizes.values()))
        return {name: self.varied[name][place] for name, place in zip(self.sizes, places, strict=True)}

    def _arguments(self, varied: dict[str, Any], trace: Trace | None) -> dict[str, Any]:
        values = {name: value for name, value in self.fixed.items() if name not in SPRING} | varied
        part = values.pop("preset", values.get("part"))
        return values | {
            "scene_json": json.dumps(scenes.edited(self.scene, values, part)),
            "part": part,
            "loaded_trace": trace and trace._loaded,
            "kernel": self.kernel,
            "threads": 1,
        }

    def compute(self, trace: Trace | None, cells: Words, stop: _core.Stop | None = None) -> Computed | None:
        """None if it was stopped."""
        started = time.perf_counter()
        if self.version != _core.version:
            raise InputError(f"a worker has softsim {_core.version}, not {self.version}. Install the same.")
        columns = self._columns(cells)
        springs = {name: np.full(len(cells), self.fixed[name]) for name in SPRING if name in self.fixed}
        springs |= {name: columns.pop(name) for name in SPRING if name in columns}
        firsts, setting = [0], np.zeros(len(cells), np.int64)
        for column in columns.values():
            codes = setting * len(cells) + np.unique(column, return_inverse=True)[1]
            _, found, setting = np.unique(codes, return_index=True, return_inverse=True)
            firsts = found.tolist()
        settings = [
            self._arguments({name: column[first].item() for name, column in columns.items()}, trace)
            for first in firsts
        ]

        numbers = [metric for metric in self.metrics if metric.kind is not str]
        texts = [metric for metric in self.metrics if metric.kind is str]
        keys = self.parts if self.along == "body" else range(len(self.parts))
        pointers = [metric.pointer.format(key) for metric in numbers for key in keys[: self.width_of(metric)]]
        result = _core.sweep_cells(
            self.probe,
            settings,
            setting,
            springs,
            pointers,
            [metric.pointer for metric in texts],
            len(self.parts),
            stop or _core.Stop(),
        )
        if result is None:
            return None

        found_numbers, found_texts, error, warning, final_hash, label_list, recording_warnings = result
        labels = np.array(label_list, object)
        for code in np.unique(error[error > 0]):
            labels[code] = reworded(labels[code])
        values = {"error": labels[error], "warning": labels[warning], "final_hash": final_hash}
        for metric, text in zip(texts, found_texts.reshape(-1, len(cells)), strict=True):
            values[metric.name] = labels[text]
        rows = found_numbers.reshape(-1, len(cells))
        for metric in numbers:
            own, rows = np.split(rows, [self.width_of(metric)])
            values[metric.name] = own.T == 1 if metric.kind is bool else own.T
        return Computed(values, recording_warnings, time.perf_counter() - started)

    def width_of(self, metric: Metric) -> int:
        return len(self.parts) if metric.is_per_part else 1

    def has_dimension_of_parts(self, metric: Metric) -> bool:
        """A lone point needs no name. A lone body does, since it may be any of three."""
        return metric.is_per_part and (len(self.parts) > 1 or self.along == "body")
