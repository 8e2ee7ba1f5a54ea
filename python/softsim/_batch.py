"""Many springs on one path, straight through the SIMD kernel."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softsim import _core
from softsim._arguments import word_array
from softsim._errors import InputError, warn


def _require_shape(array: NDArray[np.int64], name: str, fits: bool, wanted: str) -> None:
    if not fits:
        raise InputError(f"{name}: the shape is {array.shape}. Give {wanted}.")


def step_batch(
    k: ArrayLike,
    c: ArrayLike,
    clamp_units: ArrayLike,
    anchor_q8: ArrayLike,
    threads: int = 1,
    *,
    snap: bool = True,
    rounding: str = "truncate",
    kernel: str = "auto",
) -> NDArray[np.int64]:
    """Step many q8 springs along one anchor path, and return their last states.

    C-ordered int64 arrays are read in place, so do not change them from another thread meanwhile.
    The result is the same for every kernel and thread count.

    Args:
        k: Stiffness, (point, 4): x, y above the anchor, y below it, z.
        c: Damping, likewise.
        clamp_units: (point,).
        anchor_q8: (tick, 3). Row 0 seats the points, and each later row is a tick.
        threads: 0 means one a core.
        snap: Whether the solver snaps to rest.
        rounding: Of the damper: "truncate" or "away".
        kernel: "auto", or one of `kernels()`.

    Returns:
        (point, 6): px, py, pz, vx, vy, vz.

    Raises:
        InputError: For a wrong shape, or a jump too large for the arithmetic. It names the tick.
    """
    k, c = word_array(k, "k"), word_array(c, "c")
    clamp_units, anchor_q8 = word_array(clamp_units, "clamp_units"), word_array(anchor_q8, "anchor_q8")
    _require_shape(k, "k", k.shape[1:] == (4,), "(point, 4)")
    _require_shape(c, "c", c.shape == k.shape, f"{k.shape}, as k has")
    _require_shape(clamp_units, "clamp_units", clamp_units.shape == (len(k),), f"({len(k)},), one a point")
    has_rows = anchor_q8.shape[1:] == (3,) and len(anchor_q8) > 0
    _require_shape(anchor_q8, "anchor_q8", has_rows, "(tick, 3), with at least the row that seats")
    options = {"threads": threads, "snap": snap, "rounding": rounding, "kernel": kernel}
    states, warnings = _core.step_batch(k, c, clamp_units, anchor_q8, options)
    warn(warnings)
    return states


def kernels() -> list[str]:
    """The kernels that this processor can run, best first. The last, "plain", uses no SIMD."""
    return _core.kernels()
