"""How the motion of one axis ends, found by visiting every state (spec 8.2, 8.3)."""

from typing import Any

import numpy as np

from . import orbits
from .axis import Axis, Flags, Integers, make_axis
from .errors import BadInput
from .q8 import GREATEST_CLAMP_UNITS

# Each keeps the memory in use to about 2 GB.
MOST_STATES = 90_000_000
MOST_CYCLES = 2_500_000

_CYCLE_KEYS = ("period_ticks", "min_q8", "max_q8", "start_offset_q8", "start_velocity_q8", "hits_clamp")


def search(
    k: tuple[int, int], c: tuple[int, int], clamp_units: int, snap: bool, away: bool = False
) -> dict[str, Any]:
    """`rests`, `cycles`, `stuck_offsets_q8` and `time_to_rest`, ready for JSON.

    Each pair is (above, below), before the caps. Raises BadInput for a search that is too large.
    """
    axis = _searchable_axis(k, c, clamp_units, snap, away)
    following, clamped = axis.tabulate()
    recurs, ticks = orbits.follow(following, axis.rest)
    time_to_rest = _time_to_rest(axis, ticks)
    del ticks

    recurs[axis.rest] = False
    endless = np.flatnonzero(recurs).astype(np.int32)
    unchanged = following[endless] == endless
    stuck_offsets, _ = axis.state(endless[unchanged])
    cycling = endless[~unchanged]
    permutation, clamped = orbits.restrict(following, cycling), clamped[cycling]
    del following, recurs, endless, unchanged

    cycles = _cycles(axis, cycling, permutation, clamped)
    return {
        "rests": not cycles and not len(stuck_offsets),
        "cycles": cycles,
        "stuck_offsets_q8": stuck_offsets.tolist(),
        "time_to_rest": time_to_rest,
    }


def _searchable_axis(
    k: tuple[int, int], c: tuple[int, int], clamp_units: int, snap: bool, away: bool
) -> Axis:
    if not 0 <= clamp_units <= GREATEST_CLAMP_UNITS:
        raise BadInput(f"the clamp must be from 0 to {GREATEST_CLAMP_UNITS} units, not {clamp_units}.")
    axis = make_axis(k, c, clamp_units, snap, away)
    if axis.states > MOST_STATES:
        widest = 0
        while make_axis(k, c, widest + 1, snap).states <= MOST_STATES:
            widest += 1
        raise BadInput(
            f"a clamp of {clamp_units} units has {axis.states} states, too many to hold in 2 GB. "
            f"At this stiffness the oracle can search a clamp of up to {widest} units."
        )
    return axis


def _time_to_rest(axis: Axis, ticks: Integers) -> dict[str, int]:
    speed = 2 * axis.limit
    table = ticks.reshape(axis.offsets, axis.velocities)
    table = table[:, axis.top_speed - speed : axis.top_speed + speed + 1]
    worst = int(table.max())
    row = int(np.flatnonzero(table.max(axis=1) == worst)[-1])
    column = int(np.flatnonzero(table[row] == worst)[-1])
    return {
        "states": table.size,
        "restless_states": int(np.count_nonzero(table == orbits.NEVER)),
        "worst_ticks": worst,
        "start_offset_q8": row - axis.limit,
        "start_velocity_q8": column - speed,
    }


def _cycles(axis: Axis, states: Integers, permutation: Integers, clamped: Flags) -> list[dict[str, int]]:
    """`states` rise, so a cycle's start, with the greatest x and then v, is the last of its own."""
    start_of = orbits.greatest_on_cycle(permutation)
    places = np.arange(len(states), dtype=np.int32)
    starts = places[start_of == places]
    if len(starts) > MOST_CYCLES:
        raise BadInput(
            f"the axis does not rest, but its {len(starts)} cycles are too many to list in 2 GB. "
            "Try a smaller clamp."
        )

    least = states.copy()
    np.minimum.at(least, start_of, states)
    low, _ = axis.state(least[starts])
    high, velocity = axis.state(states[starts])
    period = np.bincount(start_of)[starts]
    hits_clamp = np.isin(starts, start_of[clamped])
    del start_of, places, least

    order = np.lexsort((velocity, high, high - low))[::-1]
    columns = (column[order].tolist() for column in (period, low, high, high, velocity, hits_clamp))
    return [dict(zip(_CYCLE_KEYS, row, strict=True)) for row in zip(*columns, strict=True)]
