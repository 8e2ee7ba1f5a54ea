"""What each probe takes and gives in a sweep. docs/sweeps.md lists the same."""

from collections.abc import Mapping
from dataclasses import dataclass

BRANCHES = ("x", "y_up", "y_down", "z")

COEFFICIENTS = dict.fromkeys(["k", "c", *(f"{each}_{branch}" for each in "kc" for branch in BRANCHES)], int)
REQUEST = {"frequency_hz": float, "zeta": float}

#: These go to the core as whole columns. Any other makes a scene of its own for each value.
SPRING = {**COEFFICIENTS, **REQUEST, "clamp_units": int}

OFFSETS = ("offset_x_m", "offset_y_m", "offset_z_m")

_SCENE = {"rate_hz": float, "unit_m": float, "snap": bool, "firmness": int, "seed": int, "solver": str}
_SCENE |= {"substeps": int, "rounding": str, "gravity_m_s2": float, "air_drag_per_s": float}
_HANDS = dict.fromkeys(["force_n", "torque_n_m", "hand_frequency_hz", "hand_zeta"], float) | {"steering": str}
_PART = {"part": str, "preset": str}
_DRIVE = {"follow": str, "anchor": str, "ticks": int, "speed_cap_m_s": float, **dict.fromkeys(OFFSETS, float)}
_SEARCH = {"max_states": int, "search": int}

_UNITS = {
    "_m_s2": "m/s^2",
    "_per_s": "1/s",
    "_m_s": "m/s",
    "_rad_s": "rad/s",
    "_n_m": "N m",
    "_n": "N",
    "_kg": "kg",
    "_hz": "Hz",
    "_m": "m",
    "_s": "s",
    "_rad": "rad",
    "_kick_q8": "q8/tick",
    "_velocity_q8": "q8/tick",
    "_q8": "q8",
    "_units": "unit",
    "_ticks": "tick",
    "_tick": "tick",
}


def units_of(name: str, kind: type) -> str | None:
    """From a name, or from the last key of a path. Text and truths have none."""
    key = name.rpartition(".")[2].partition("[")[0]
    if kind not in (int, float):
        return None
    if key in COEFFICIENTS:
        return "1/1024"
    return next((units for ending, units in _UNITS.items() if f"_{key}".endswith(ending)), "1")


@dataclass(frozen=True)
class Metric:
    """`pointer` leads into the probe's JSON report. With `{}` in it, there is a value for each part."""

    name: str
    pointer: str
    kind: type = float
    units: str | None = None
    needs_trace: bool = False
    needs_one_point: bool = False
    classes: tuple[str, ...] = ()  # Every text that it can be. A file then holds their indices.

    @property
    def is_per_part(self) -> bool:
        return "{}" in self.pointer


@dataclass(frozen=True)
class Probe:
    """Its first metric is the one that a plot shows by default. Its parts are `along` "point" or "body"."""

    options: Mapping[str, type]
    metrics: tuple[Metric, ...]
    takes_one_point: bool = False
    along: str = "point"
    scene: str | None = None  # If none is given.
    is_compressed: bool = False  # In a file. Measured reals are not worth the time.

    @property
    def parameters(self) -> dict[str, type]:
        return {**SPRING, **_SCENE, **self.options} if self.along == "point" else dict(self.options)

    @property
    def takes_trace(self) -> bool:
        return "ticks" in self.options


ENDINGS = ("rests", "unproved", "sticks", "cycles", "bounces", "unstable")

_MODE = ("zeta", "natural_hz", "damped_hz")
_ENERGY = ("kicks", "anchor", "damping", "rounding", "clamp", "snap", "branch")
_OF_A_BODY = (
    *("lag_p99_m", "lag_p95_m", "lag_p90_m", "lag_p50_m", "peak_lag_m", "rms_lag_m"),
    *("delay_p99_s", "delay_p95_s", "delay_p90_s", "delay_p50_s", "peak_delay_s", "peak_twist_rad"),
    *("peak_force_n", "peak_torque_n_m", "force_budget_share", "torque_budget_share"),
    *("ghost_s", "ghost_share", "longest_ghost_s", "recovery_s", "release_speed_m_s"),
    *("snaps", "grabs", "misses", "grip_breaks", "contacts", "peak_contact_force_n", "penetration_m"),
)

PROBES = {
    # The core gives a run's numbers in this order, and has no report.
    "run": Probe(
        {**_PART, **_DRIVE, **_HANDS, "hold_s": float},
        tuple(
            Metric(name, "{}") for name in ("rms_offset_m", "peak_offset_m", "clamp_share", "time_to_rest_s")
        ),
    ),
    "ringdown": Probe(
        {**_PART, "axis": str, "protocol": str, "side": str, "amplitude_q8": int, "kick_q8": int},
        (
            *(
                Metric(f"{how}_{name}", f"/{how}/{name}")
                for how in ("measured", "predicted")
                for name in _MODE
            ),
            Metric("zeta_low", "/measured/intervals/zeta/0"),
            Metric("zeta_high", "/measured/intervals/zeta/1"),
            Metric("natural_low_hz", "/measured/intervals/natural_hz/0"),
            Metric("natural_high_hz", "/measured/intervals/natural_hz/1"),
            Metric("settling_time_s", "/measured/settling_time_s"),
            Metric("observed_settling_s", "/observed_settling_s"),
            Metric("residual", "/residual"),
            Metric("status", "/status", str),
        ),
        takes_one_point=True,
    ),
    "deadzone": Probe(
        {**_PART, **_SEARCH, "search_seed": int, "timing": bool},
        (
            Metric("verdict", "/verdict", str),
            Metric("rests", "/rests", bool),
            Metric("stable", "/stable", bool),
            *(Metric(f"{axis}_cycle_count", f"/axes/{axis}/cycle_count") for axis in "xyz"),
            *(Metric(f"{axis}_widest_cycle_m", f"/axes/{axis}/cycles/0/amplitude_m") for axis in "xyz"),
            Metric("complete", "/complete", bool),
            Metric("cycling_starts", "/coupled/cycling_starts"),
            Metric("worst_time_to_rest_s", "/worst_time_to_rest_s"),
        ),
        takes_one_point=True,
    ),
    "atlas": Probe(
        {**_PART, "max_states": int},
        (
            Metric("ending", "/ending", str, classes=ENDINGS),
            Metric("rests", "/rests", bool),
            *(Metric(name, f"/{name}") for name in ("period_ticks", "start_offset_q8", "start_velocity_q8")),
        ),
        takes_one_point=True,
        is_compressed=True,
    ),
    "conservation": Probe(
        {**_PART, **_DRIVE, **_HANDS, "speed_m_s": float},
        (
            Metric("passed", "/passed", bool),
            Metric("closes", "/closes", bool),
            Metric("holds", "/holds", bool),
            *(
                Metric(f"energy_{term}_q8", f"/points/{{}}/energy_q8/{term}", units="q8^2/tick^2")
                for term in _ENERGY
            ),
            *(
                Metric(f"{axis}_lag_m", f"/plants/0/lag/{index}/measured_m", needs_one_point=True)
                for index, axis in enumerate("xyz")
            ),
        ),
    ),
    "response": Probe(
        {**_PART, **_DRIVE, "axis": str, "amplitude_q8": int, "drive_hz": float},
        (
            *(
                Metric(f"{how}_{name}", f"/frequencies/0/{how}/{name}")
                for how in ("measured", "predicted")
                for name in ("gain", "phase_rad")
            ),
            Metric("status", "/frequencies/0/status", str),
            Metric("predicted_peak_hz", "/peak/frequency_hz"),
            Metric("measured_peak_gain", "/peak/measured/gain"),
            Metric("stable", "/stable", bool),
            Metric("resonates", "/resonates", bool, needs_trace=True),
            Metric("clamp_share", "/recording/clamp_share", needs_trace=True),
        ),
        takes_one_point=True,
    ),
    "check": Probe(
        {**_DRIVE, **_HANDS, **_SEARCH},
        (
            Metric("passed", "/passed", bool),
            *(Metric(f"{status}_count", f"/counts/{status}") for status in ("failed", "error", "waived")),
            Metric("missed", "/missed", str),
        ),
    ),
    "lag": Probe(
        {**_HANDS, "rate_hz": float, "snap": bool, "gravity_m_s2": float, "ticks": int},
        (
            *(Metric(name, f"/bodies/{{}}/{name}") for name in _OF_A_BODY),
            *(
                Metric(f"step_{name}", f"/bodies/{{}}/step/{name}")
                for name in ("rise_s", "settling_s", "overshoot")
            ),
            Metric("unswept_ticks", "/vr/unswept_ticks"),
            Metric("closes", "/vr/ledger/closes", bool),
        ),
        along="body",
        scene="vr-body",
    ),
}
