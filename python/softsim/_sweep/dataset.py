"""What a sweep returns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray
from numpy.typing import NDArray
from xarray.plot.accessor import DatasetPlotAccessor

from softsim import _core
from softsim._arguments import Path
from softsim._output import write_pieces

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = "softsim-sweep"
FORMAT_VERSION = 1


class _Plot(DatasetPlotAccessor):
    """xarray's own, which cannot be called, made callable."""

    def __call__(self, path: Path | None = None, *, metric: str | None = None) -> Figure:  # type: ignore[override]
        """Draw one metric, by default the first. With `path`, write it there as .png or .svg."""
        from softsim._plots.sweep import draw_sweep

        return draw_sweep(self._ds, path, metric)


def _as_cells(values: NDArray[Any]) -> list[str]:
    if values.dtype.kind == "u":
        return [f"0x{value:016x}" for value in values.tolist()]  # A spreadsheet would round its digits.
    if values.dtype.kind in "OUT":
        cells = {text: _core.name_cell(text) for text in set(values.tolist()) if isinstance(text, str)}
        return [cells.get(text, "") for text in values.tolist()]
    return ["" if value != value else str(value) for value in values.tolist()]


class Sweep(xarray.Dataset):  # type: ignore[no-untyped-call]
    """An `xarray.Dataset` with `plot()` and `to_csv()`. A selection from one has them too."""

    __slots__ = ()

    @property
    def plot(self) -> _Plot:  # type: ignore[override]
        return _Plot(self)

    def where(self, cond: Any, *arguments: Any, **keywords: Any) -> Sweep:
        """As xarray's, but `final_hash` is 0 where it is masked: as a float it would lose its last digits."""
        kept = xarray.Dataset.where(self, cond, *arguments, **keywords)
        result = Sweep(kept.data_vars, kept.coords, kept.attrs)
        if "final_hash" in result:
            mask = cond(self) if callable(cond) else cond
            result["final_hash"] = self.final_hash.where(mask, np.uint64(0)).reindex_like(kept.final_hash)
        return result

    def to_csv(self, path: Path) -> None:
        """Write a row for each cell and part. Text stays text in a spreadsheet, and NaN is left empty."""
        names = [*self.coords, *self.data_vars]
        sizes = dict(self.sizes)
        columns = [np.asarray(self[name].variable.set_dims(sizes).values) for name in names]

        def pieces() -> Iterator[bytes]:
            # The mark tells a spreadsheet that this is UTF-8.
            yield (",".join(_core.name_cell(str(name)) for name in names) + "\n").encode("utf-8-sig")
            for first in range(0, columns[0].size, 10000):
                cells = [_as_cells(column.flat[first : first + 10000]) for column in columns]
                yield "".join(",".join(row) + "\n" for row in zip(*cells, strict=True)).encode()

        write_pieces(path, pieces())
