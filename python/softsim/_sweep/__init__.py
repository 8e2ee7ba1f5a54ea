"""A probe or a run over many values of its parameters. docs/sweeps.md is the manual."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from softsim._arguments import Path, Scene
from softsim._errors import InputError, SoftsimWarning, warn
from softsim._output import require_writable
from softsim._reading import READING
from softsim._sweep.doubts import warnings_of
from softsim._sweep.plan import make_study
from softsim._sweep.recordings import files_of, gather, is_many
from softsim._trace import TraceLike

if TYPE_CHECKING:
    from softsim._sweep.dataset import Sweep


def sweep(
    probe: str,
    scene: Scene | None = None,
    trace: TraceLike | Iterable[TraceLike] | None = None,
    *,
    vary: Mapping[str, Any] | None = None,
    samples: int | None = None,
    sample_seed: int = 0,
    output: Path | None = None,
    client: Any = None,
    progress: bool | None = None,
    threads: int = 0,
    kernel: str = "auto",
    **parameters: Any,
) -> Sweep:
    """Run a probe or a scene over a grid or samples of its parameters, and return an `xarray.Dataset`.

        softsim.sweep("ringdown", k=range(50, 400), c=range(20, 200)).measured_zeta
        softsim.sweep("run", "body", ["a.bsor", "b.bsor"], firmness=range(4)).clamp_share
        softsim.sweep("lag", "vr-body", "take.bsor", force_n=range(30, 301, 10)).lag_p99_m

    A parameter with one value is fixed. One with a list, a range or an array is a dimension. A cell that
    fails has its reason in `error`, and NaN, False or 0 for the rest.

    Args:
        probe: "run", "ringdown", "deadzone", "atlas", "conservation", "response", "check" or "lag".
        scene: As for `run`. Without it, give `preset`; or `k` and `c`; or `frequency_hz` and `zeta`.
            For "lag" it is "vr-body" by default.
        trace: As for `run`, or a list of those, which is a dimension.
        vary: More parameters, by a path in the scene such as "kicks[0].velocity_q8[1]".
        samples: In place of a grid, draw this many cells from the lists and from each `Between`.
        sample_seed: The same seed gives the same draws.
        output: Save to this netCDF file as the work goes. If it holds part of this sweep, go on from there.
        client: A `dask.distributed.Client` to do the work. The results are the same.
        progress: Whether to show a bar on standard error. By default, on a terminal and in a notebook.
        threads: 0 means one a core. A cluster's workers have their own.
        parameters: For every point, or for the one that `part` keeps: `k`, `c`, `frequency_hz`, `zeta`,
            `clamp_units`; one branch, as `k_y_down`; `offset_x_m`, `offset_y_m`, `offset_z_m`. For the scene:
            `rate_hz`, `unit_m`, `snap`, `firmness`, `seed`, `follow`, `anchor`, `ticks`, `solver`,
            `substeps`, `rounding`, `gravity_m_s2`, `air_drag_per_s`, `speed_cap_m_s`. For a VR body's
            hands: `force_n`, `torque_n_m`, `steering`, `hand_frequency_hz`, `hand_zeta`. And the probe's
            own options, such as `axis`. "run" has `hold_s`: how long to wait for rest after the trace ends.
            The options of `Trace`, such as `units` and `breaks`, take one value, for every recording.

    Raises:
        InputError: If the sweep as a whole is wrong, every cell fails, or `output` holds anything else.
        OSError: If `output` cannot be written.
    """
    # These bring in xarray, which is slow to import.
    from tqdm import tqdm

    from softsim._sweep.keeper import Keeper
    from softsim._sweep.table import Table
    from softsim._sweep.workers import Cluster, Threads, fill

    reading = {key: parameters.pop(key) for key in READING if key in parameters}
    if twice := set(vary or ()) & set(parameters):
        raise InputError(f"{twice.pop()}: it is given twice.")
    study = make_study(
        probe,
        scene,
        {**parameters, **(vary or {})},
        samples=samples,
        sample_seed=sample_seed,
        has_trace=trace is not None,
        kernel=kernel,
    )
    recordings = gather(trace, reading)
    table = Table(study, recordings, is_many(trace), is_saved=output is not None)
    keeper = None
    if output is not None:
        if os.fsdecode(output).lower().endswith(".csv"):
            raise InputError("output: a sweep is saved as netCDF. Name it .nc. For CSV, see to_csv or --csv.")
        scenes = [] if scene is None or isinstance(scene, Mapping) else [scene]
        require_writable(output, [*scenes, *files_of(recordings)])
        keeper = Keeper(table, output)
        warn(keeper.warnings)
    if len(recordings) > 1:
        warn([f"its cells will fail: {each.source}" for each in recordings if each.digest is None])

    cells = table.done.size
    shows = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    bar = tqdm(
        desc=probe,
        total=cells,
        initial=int(table.done.sum()),
        unit="cell",
        unit_scale=cells >= 10000,
        miniters=0,
        delay=0 if progress else 0.5,
        disable=not (shows if progress is None else progress),
    )

    def tell(left: int) -> None:
        bar.update(cells - left - bar.n)
        if keeper:
            keeper.save_if_due()

    try:
        with bar, contextlib.closing(Threads(threads) if client is None else Cluster(client)) as workers:
            fill(table, study, recordings, workers, tell)
    except BaseException as error:
        if keeper:
            if not isinstance(error, KeyboardInterrupt) or keeper.cost_s < 0.3:  # Ctrl-C must be quick.
                keeper.save()
            with contextlib.suppress(SoftsimWarning):  # Made an error by a filter, it would hide this one.
                warn([keeper.describe()])
        raise
    if not table.has_a_result():
        raise InputError(f"{'every cell failed. The first: ' * (cells > 1)}{table.first_error()}")
    if keeper:
        keeper.save()
    result = table.to_dataset()
    warn(warnings_of(result))
    return result


def open_sweep(path: Path) -> Sweep:
    """What `sweep` saved as its `output`. If it is unfinished, the variable `done` says which cells are.

    Raises:
        InputError: If the file is missing, or is no sweep.
        DamagedRunError: If it has changed since it was written.
    """
    from softsim._sweep.file import read

    result = read(path)
    warn(warnings_of(result))
    return result
