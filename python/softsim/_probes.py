"""The probes. docs/probes.md gives their methods."""

import json

from softsim import _core
from softsim._arguments import Branches, Path, Scene, for_core
from softsim._errors import warn
from softsim._results import Conservation, Deadzone, Ringdown, from_json


def ringdown(
    scene: Scene | None = None,
    *,
    part: str | None = None,
    preset: str | None = None,
    k: Branches | None = None,
    c: Branches | None = None,
    frequency_hz: float | None = None,
    zeta: float | None = None,
    clamp_units: int | None = None,
    axis: str = "y",
    amplitude_q8: int | None = None,
    solver: str | None = None,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
) -> Ringdown:
    """The frequency and damping of one spring: requested, predicted and measured.

    Name the spring in one of four ways: `preset`, a region of the body; `k` and `c`, each one integer or
    four; `frequency_hz` and `zeta`; or `scene` and `part`. It is released from `amplitude_q8`, by default
    90% of its clamp. Where nothing can be measured, `measured` is None and `status` says why.
    """
    result = from_json(Ringdown, json.loads(_core.ringdown(for_core(locals()))))
    warn(result.warnings)
    return result


def deadzone(
    scene: Scene | None = None,
    *,
    part: str | None = None,
    preset: str | None = None,
    k: Branches | None = None,
    c: Branches | None = None,
    frequency_hz: float | None = None,
    zeta: float | None = None,
    clamp_units: int | None = None,
    max_states: int | None = None,
    solver: str | None = None,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
    threads: int = 0,
) -> Deadzone:
    """Whether one spring comes to rest: its dead zones, limit cycles and stuck offsets on each axis.

    Name the spring as for `ringdown`. If an axis has over `max_states` states that could lie on a cycle,
    and no cycle turns up, its verdict is "unproved".
    """
    result = from_json(Deadzone, json.loads(_core.deadzone(for_core(locals()))))
    warn(result.warnings)
    return result


def conservation(
    scene: Scene,
    trace: Path | None = None,
    *,
    ticks: int | None = None,
    units: str | None = None,
    axes: str | None = None,
    time_unit: str | None = None,
    follow: str | None = None,
    anchor: str | None = None,
    solver: str | None = None,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
    threads: int = 0,
    kernel: str = "auto",
) -> Conservation:
    """The momentum and energy ledgers of a scene, or of a run file given in its place.

    The arguments are those of `run`. With neither `trace` nor `ticks`, a synthetic walk, run, jump and
    stop drives the scene.
    """
    result = from_json(Conservation, json.loads(_core.conservation(for_core(locals()))))
    warn(result.warnings)
    return result
