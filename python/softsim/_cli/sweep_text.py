"""`softsim sweep`: what it prints."""

from __future__ import annotations

import os
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from softsim import _core
from softsim._cli.lag_rows import lag_rows
from softsim._results import counted
from softsim._sweep.doubts import warnings_of

if TYPE_CHECKING:
    import xarray

    from softsim._sweep.dataset import Sweep

_MOST_LISTED = 5


def _describe(metric: xarray.DataArray, is_good: xarray.DataArray) -> dict[str, Any]:
    values = metric.values[is_good.broadcast_like(metric).transpose(*metric.dims).values]
    if values.dtype.kind != "f":
        counts = Counter(values.tolist()).most_common()
        return {"counts": {str(value).lower() if values.dtype == bool else value: n for value, n in counts}}
    known = values[np.isfinite(values)]
    figures = np.quantile(known, [0, 0.5, 1]).tolist() if known.size else [None] * 3
    named = dict(zip(("least", "median", "greatest"), figures, strict=True))
    unknown = {"missing": int(np.isnan(values).sum()), "infinite": int(np.isinf(values).sum())}
    return {"units": metric.attrs["units"], **named, **unknown}


def summarise(result: Sweep, files: Mapping[str, str | None]) -> dict[str, Any]:
    """The object that --json prints. Its figures are of the finite values."""
    is_good = ~result.error.astype(bool)
    return {
        "probe": result.attrs["probe"],
        "dimensions": dict(result.sizes),
        "cells": is_good.size,
        "failed_cells": is_good.size - int(is_good.sum()),
        "metrics": {
            name: _describe(metric, is_good)
            for name, metric in result.data_vars.items()
            if name not in ("error", "warning", "final_hash")
        },
        "files": {key: name and _core.printable(os.fsencode(name)) for key, name in files.items()},
        "warnings": warnings_of(result),
    }


def _table(rows: Sequence[Sequence[str]], words: int) -> list[str]:
    """The first `words` columns are words, and the rest are figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "".join(f"  {cell:{'<' if at < words else '>'}{widths[at]}}" for at, cell in enumerate(row)).rstrip()
        for row in rows
    ]


def _summary_lines(report: Mapping[str, Any]) -> list[str]:
    rows = [["metric", "unit", "least", "median", "greatest", "no value"]]
    tallies = []
    for name, metric in report["metrics"].items():
        if "counts" in metric:
            counts = [
                f"{textwrap.shorten(value, 40, placeholder='...') or 'none'} {count:,}"
                for value, count in metric["counts"].items()
            ]
            more = [f"and {len(counts) - _MOST_LISTED} more"] * (len(counts) > _MOST_LISTED)
            tallies.append(f"  {name}: {'; '.join(counts[:_MOST_LISTED] + more)}")
        else:
            figures = [metric[key] for key in ("least", "median", "greatest")]
            cells = ["-" if each is None else f"{each:.4g}" for each in figures]
            rows.append(
                [
                    name,
                    metric["units"].replace("1", "", metric["units"] == "1"),
                    *cells,
                    f"{metric['missing']:,}",
                ]
            )
        if metric.get("infinite"):
            tallies.append(f"  {name} leaves out {metric['infinite']:,} that did not come to rest")
    return [*_table(rows, 2), *([""] if tallies else []), *tallies, ""]


def _lag_lines(result: Sweep) -> list[str]:
    rows, notes = lag_rows(result)
    return [*_table(rows, 1), "", *notes]


def to_text(report: Mapping[str, Any], result: Sweep) -> str:
    over = ", ".join(f"{name} ({size:,})" for name, size in report["dimensions"].items())
    lines = [f"{report['probe']} in {counted(report['cells'], 'cell')}{over and ', over ' + over}", ""]
    lines += _lag_lines(result) if report["probe"] == "lag" else _summary_lines(report)
    if report["failed_cells"]:
        lines.append(f"Left out above: {counted(report['failed_cells'], 'cell')} that failed.")
    if written := [name for name in report["files"].values() if name]:
        lines.append(f"Wrote {', '.join(written)}.")
    else:
        lines.append(
            "Nothing was stored. Add -o SWEEP.nc or --csv FILE to keep every cell, or --plot FILE.png."
        )
    return "\n".join(lines)
