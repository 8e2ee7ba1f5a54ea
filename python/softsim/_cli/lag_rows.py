"""`softsim sweep lag`: its table, which has a row for each cell of each body."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from softsim._results import counted

if TYPE_CHECKING:
    from softsim._sweep.dataset import Sweep

_MOST_CELLS = 40

#: Each metric's two lines of heading, what it is multiplied by, and its decimals.
_COLUMNS = {
    "lag_p95_m": ("p95 lag", "mm", 1000, 1),
    "lag_p99_m": ("p99 lag", "mm", 1000, 1),
    "peak_lag_m": ("peak lag", "mm", 1000, 1),
    "delay_p99_s": ("p99 delay", "ms", 1000, 1),
    "force_budget_share": ("at force", "budget %", 100, 2),
    "torque_budget_share": ("at torque", "budget %", 100, 2),
    "ghost_s": ("ghost", "s", 1, 2),
    "snaps": ("snaps", "", 1, 0),
    "contacts": ("contacts", "", 1, 0),
    "grip_breaks": ("grip", "breaks", 1, 0),
}
_ONLY_IF_ANY = ("contacts", "grip_breaks")


def _figure(name: str, value: float) -> str:
    *_, factor, decimals = _COLUMNS[name]
    return "-" if np.isnan(value) else f"{factor * value:.{decimals}f}"


def _label(value: Any) -> str:
    return (
        f"{value:.6g}"
        if isinstance(value, float)
        else str(value).lower()
        if isinstance(value, bool)
        else str(value)
    )


def lag_rows(result: Sweep) -> tuple[list[list[str]], list[str]]:
    """The headings and the rows, and notes to go under them. Cells that failed are left out."""
    sizes = dict(result.error.sizes)
    good = np.flatnonzero(~result.error.values.astype(bool))

    def cells_of(variable: Any) -> NDArray[Any]:
        return np.asarray(variable.variable.set_dims(sizes).values).ravel()[good]

    varied = [name for name, each in result.coords.items() if each.ndim and name not in ("body", "sample")]
    labels = [cells_of(result[name]) for name in varied]
    order = np.lexsort(labels[::-1]) if "sample" in sizes else np.arange(len(good))
    shown = order[np.linspace(0, len(good) - 1, min(len(good), _MOST_CELLS)).round().astype(int)]
    names = [name for name in _COLUMNS if name not in _ONLY_IF_ANY or (result[name] > 0).any()]

    rows = [
        ["body", *map(str, varied), *(_COLUMNS[name][0] for name in names)],
        ["", *("" for _ in varied), *(_COLUMNS[name][1] for name in names)],
    ]
    is_made_up = "trace" not in result.coords and "ticks" not in result.coords
    notes = ["This is on the synthetic trace. Give a recording with --trace FILE."] * is_made_up
    for body in result["body"].values.tolist():
        figures = np.column_stack([cells_of(result[name].sel(body=body)) for name in names])
        if np.isnan(figures).any():
            notes.append(f"{body} has no figures where the recording does not track it.")
        is_constant = len(good) > 1 and np.array_equal(figures[1:], figures[:-1], equal_nan=True)
        for at, cell in enumerate(shown[:1] if is_constant else shown):
            where = ["any" if is_constant else _label(values[cell].item()) for values in labels]
            rows.append(["" if at else body, *where, *map(_figure, names, figures[cell])])
    if len(shown) < len(good):
        notes.append(f"These are {len(shown)} of {counted(len(good), 'cell')}, evenly spread.")
    if not cells_of(result.closes).all():
        notes.append("The ledger does not close in every cell. The variable closes says in which.")
    return rows, notes
