"""A sweep's results while they come in."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray

from softsim import _core
from softsim._errors import InputError
from softsim._results import Words
from softsim._sweep.dataset import FORMAT, FORMAT_VERSION, Sweep
from softsim._sweep.probes import PROBES, Metric, units_of
from softsim._sweep.recordings import Recording
from softsim._sweep.study import Computed, Study
from softsim._sweep.values import MOST_CELLS, kind_of

_COPIES_TO_SAVE = 4
_EMPTY: dict[type, tuple[Any, type]] = {
    float: (np.nan, np.float64),
    bool: (False, np.bool_),
    str: ("", object),
    np.uint64: (0, np.uint64),
}


def _with_units(name: str, kind: type, units: str | None = None) -> dict[str, str]:
    units = units or units_of(name, kind)
    return {"units": units} if units else {}


def _encoding(metric: Metric, probe: str) -> dict[str, Any]:
    """How a file is to hold it."""
    classes = {"classes": metric.classes} if metric.classes else {}
    return classes | ({"compression": "gzip"} if PROBES[probe].is_compressed else {})


class Table:
    """Each array is (recording, cell, part), with cells in the study's order, and 1 for what it lacks."""

    def __init__(
        self, study: Study, recordings: Sequence[Recording], has_trace_dimension: bool, *, is_saved: bool
    ) -> None:
        self._study = study
        self._recordings = recordings
        self._traces = {"trace": len(recordings)} if has_trace_dimension else {}
        shape = (max(1, len(recordings)), study.cells)
        if (count := shape[0] * shape[1] * len(study.parts)) > MOST_CELLS:
            raise InputError(
                f"the sweep has {count:,} plants. Keep it to {MOST_CELLS:,}, with steps or with samples."
            )
        hashes = [Metric("final_hash", "", np.uint64)] * (study.probe == "run")
        notes = [Metric("error", "", str), Metric("warning", "", str), Metric("done", "", bool)]
        self._metrics = [*study.metrics, *hashes, *notes]
        row = sum(study.width_of(each) * np.dtype(_EMPTY[each.kind][1]).itemsize for each in self._metrics)
        size = row * shape[0] * shape[1] * (_COPIES_TO_SAVE if is_saved else 1)
        _core.require_memory(size, "", f"a sweep of {count:,} plants", "Use steps or samples")
        self._arrays: dict[str, NDArray[Any]] = {
            metric.name: np.full((*shape, study.width_of(metric)), *_EMPTY[metric.kind])
            for metric in self._metrics
        }
        self._warnings: set[str] = set()
        self.done: NDArray[np.bool_] = self._arrays["done"][..., 0]

    @property
    def size(self) -> int:
        """How many values it holds."""
        return sum(array.size for array in self._arrays.values())

    def put(self, recording: int, cells: Words, computed: Computed) -> None:
        is_run = cells[-1] - cells[0] == len(cells) - 1
        where = slice(cells[0], cells[-1] + 1) if is_run else cells
        for name, values in computed.values.items():
            if name in self._arrays:
                self._arrays[name][recording, where] = values.reshape(len(cells), -1)
        if computed.recording_warnings:
            label = self._recordings[recording].label if self._recordings else "the synthetic trace"
            self._warnings.update(f"{label}: {each}" for each in computed.recording_warnings)
        self.done[recording, where] = True  # Last, so that Ctrl-C cannot leave a cell half made.

    def fail(self, recording: int, reason: str) -> None:
        self._arrays["error"][recording] = reason
        self.done[recording] = True

    def has_a_result(self) -> bool:
        return bool((self.done & (self._arrays["error"][..., 0] == "")).any())

    def first_error(self) -> str:
        return str(self._arrays["error"].flat[0])

    def forget(self, recording: int) -> None:
        for metric in self._metrics:
            self._arrays[metric.name][recording] = _EMPTY[metric.kind][0]

    def definition(self) -> dict[str, Any]:
        """All that decides the results. How they are computed does not."""
        study = self._study
        return {
            "probe": study.probe,
            "scene": study.scene,
            "fixed": dict(sorted(study.fixed.items())),
            "varied": {
                name: hashlib.sha256(
                    json.dumps(values.tolist()).encode() if kind_of(values) is str else values.tobytes()
                ).hexdigest()
                for name, values in study.varied.items()
            },
            "samples": study.samples,
            "traces": [each.digest for each in self._recordings],
            "dimensions": sorted(self._traces | study.sizes),
        }

    def _view(self, metric: Metric) -> xarray.Variable:
        """Of the array itself, with the dimensions in the order that the user gave them."""
        study = self._study
        parts = {study.along: len(study.parts)} if study.has_dimension_of_parts(metric) else {}
        sizes = self._traces | study.sizes | parts
        variable = xarray.Variable(
            list(sizes),
            self._arrays[metric.name].reshape(tuple(sizes.values())),
            _with_units(metric.name, metric.kind, metric.units),
            _encoding(metric, study.probe),
            fastpath=True,  # Or pandas would copy text into a type of its own.
        )
        return variable.transpose(*self._traces, *(study.sizes if study.samples else study.varied), *parts)

    def resume(self, stored: xarray.Dataset) -> None:
        """`stored` has the same definition."""
        for metric in self._metrics:
            view = self._view(metric)
            if metric.name == "done" and "done" not in stored:
                view.values[...] = True
            else:
                view.values[...] = stored[metric.name].transpose(*view.dims).values
        self._warnings.update(stored.attrs["warnings"].splitlines())

    def to_dataset(self) -> Sweep:
        study = self._study
        coordinates: dict[str, Any] = {}
        if self._traces:
            coordinates["trace"] = [each.label for each in self._recordings]
        if study.samples:
            coordinates["sample"] = np.arange(study.samples)
        for name, values in study.varied.items():
            coordinates[name] = (
                "sample" if study.samples else name,
                values,
                _with_units(name, kind_of(values)),
            )
        if any(map(study.has_dimension_of_parts, study.metrics)):
            coordinates[study.along] = list(study.parts)
        for name, value in study.fixed.items():
            coordinates[name] = ((), value, _with_units(name, type(value)))
        if self._recordings and not self._traces:
            coordinates["trace"] = self._recordings[0].label
        variables = {metric.name: self._view(metric) for metric in self._metrics}
        if self.done.all():
            del variables["done"]
        attributes = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "softsim_version": _core.version,
            "probe": study.probe,
            "definition": json.dumps(self.definition(), sort_keys=True),
            "warnings": "\n".join(sorted(self._warnings)),
        }
        return Sweep(variables, coordinates, attributes)
