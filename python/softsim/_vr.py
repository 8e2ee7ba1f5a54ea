"""What the probes find of a VR body. docs/vr-probes.md gives the meaning of each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from softsim._display import html_table, millimetres
from softsim._results import Reals, counted, index_named


@dataclass(frozen=True, eq=False)
class StepCurve:
    time_s: Reals
    position_m: Reals


@dataclass(frozen=True)
class StepResponse:
    """To a jump of the target, alone and with no snap. A time is None if it does not get that far."""

    step_m: float
    rise_s: float | None
    settling_s: float | None
    overshoot: float
    peak_speed_m_s: float
    curve: StepCurve = field(repr=False, compare=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class BodySummary:
    """One rigid body over a run. `role` is "hand", "prop", "pad" or "torso".

    The time of what never happened is None. Only a pad has `peak_offset_m`.
    """

    name: str
    role: str
    mass_kg: float
    snaps: int
    grabs: int
    misses: int
    grip_breaks: int
    contacts: int
    touches: int
    peak_contact_force_n: float
    peak_contact_time_s: float | None
    penetration_m: float
    penetration_time_s: float | None
    penetration_into: str | None
    passing_s: float
    peak_offset_m: float | None = None

    @staticmethod
    def _kind_for(report: Mapping[str, Any]) -> type["BodySummary"]:
        return SteeredSummary if "steering" in report else BodySummary

    def __repr__(self) -> str:
        return f"<BodySummary: {self.name}, a {self.role} with {counted(self.contacts, 'contact')}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class SteeredSummary(BodySummary):
    """A hand or the torso. `force_n` and `torque_n_m` are its budgets.

    `recovery_s` and `release_speed_m_s` are None unless it was held back, and then came free.
    """

    steering: str
    force_n: float
    torque_n_m: float
    ghost_m: float
    lag_p50_m: float
    lag_p90_m: float
    lag_p95_m: float
    lag_p99_m: float
    peak_lag_m: float
    peak_lag_time_s: float | None
    rms_lag_m: float
    delay_p50_s: float
    delay_p90_s: float
    delay_p95_s: float
    delay_p99_s: float
    peak_delay_s: float
    peak_twist_rad: float
    peak_force_n: float
    peak_torque_n_m: float
    force_budget_share: float
    torque_budget_share: float
    ghost_s: float
    ghost_share: float
    longest_ghost_s: float
    recovery_s: float | None
    release_speed_m_s: float | None
    ends_held_back: bool
    shown_in_world_m: float
    shown_in_play_space_m: float
    step: StepResponse

    def __repr__(self) -> str:
        lag = f"{millimetres(self.lag_p99_m)} mm at p99 and {millimetres(self.peak_lag_m)} mm at most"
        return f"<SteeredSummary: {self.name} with {self.force_n:g} N lags {lag}>"


@dataclass(frozen=True)
class Incident:
    """A grab, a miss, a release, a snap or a grip's break. `other` is the prop, if there is one."""

    tick: int
    time_s: float
    kind: str
    part: str
    other: str | None


@dataclass(frozen=True, eq=False)
class VrLedger:
    """The momentum and the kinetic energy of all the bodies together, term by term."""

    closes: bool
    worst_share: float
    first_imbalance_tick: int | None
    momentum_n_s: dict[str, Reals] = field(repr=False)
    momentum_change_n_s: Reals = field(repr=False)
    momentum_residual_n_s: Reals = field(repr=False)
    energy_j: dict[str, float]
    energy_change_j: float
    energy_residual_j: float
    supplied_j: float


@dataclass(frozen=True, repr=False, eq=False)
class VrBody:
    """The findings of a run or a check about its VR body. `bodies` are the hands, props, pads and torso.

    `incidents` has the first 100, and `event_counts` counts them all.
    """

    bodies: tuple[BodySummary, ...]
    obstacles: int
    has_avatar: bool
    display_hz: float
    unswept_ticks: int
    event_counts: dict[str, int]
    incidents: tuple[Incident, ...]
    ledger: VrLedger

    def body(self, name: str) -> BodySummary | Any:
        """The one of that name. That of a hand or the torso is a `SteeredSummary`."""
        return self.bodies[index_named([each.name for each in self.bodies], name, "body")]

    @property
    def steered(self) -> tuple[SteeredSummary, ...]:
        """The hands and the torso."""
        return tuple(each for each in self.bodies if isinstance(each, SteeredSummary))

    def _headline(self) -> str:
        counts = self.event_counts
        breaks = sum(count for kind, count in counts.items() if kind.startswith("break_"))
        events = [(counts["contact_begin"], "contact"), (counts["snap"], "snap"), (breaks, "grip break")]
        names = ", ".join(each.name for each in self.bodies)
        return f"{names}, with {', '.join(counted(*each) for each in events)}"

    def __repr__(self) -> str:
        return f"<VrBody: {self._headline()}>"

    def _repr_html_(self) -> str:
        return _lag_table(self._headline(), self.steered)


@dataclass(frozen=True)
class VrTuning:
    """The least force budget that keeps up. True only if there is one, and `force_n` is otherwise None.

    `failing_force_n` is the next below it, or else the greatest that was tried. `before` has the tuned
    bodies at the scene's own budgets, and `after` has them at `force_n`, or else at that greatest.
    """

    passed: bool
    scene: str
    source: dict[str, Any] = field(repr=False)
    rate_hz: float
    max_lag_m: float
    percentile: float
    force_n: float | None
    failing_force_n: float | None
    leaves_out_contacts: bool
    trials: int = field(repr=False)
    before: tuple[SteeredSummary, ...] = field(repr=False)
    after: tuple[SteeredSummary, ...] = field(repr=False)
    warnings: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.passed

    def _repr_html_(self) -> str:
        budget = "No budget" if self.force_n is None else f"{self.force_n:g} N"
        ticks = f"{self.percentile:g}% of ticks{', leaving out contacts' * self.leaves_out_contacts}"
        caption = f"{budget} keeps the lag within {millimetres(self.max_lag_m)} mm in {ticks}"
        return _lag_table(caption, self.before + self.after)


def _lag_table(caption: str, bodies: Sequence[SteeredSummary]) -> str:
    heading = ["body", "budget N", "p99 lag mm", "peak lag mm", "p99 delay ms", "at budget %", "ghost s"]
    rows = [
        [
            each.name,
            f"{each.force_n:g}",
            millimetres(each.lag_p99_m),
            millimetres(each.peak_lag_m),
            f"{1000 * each.delay_p99_s:.1f}",
            f"{100 * each.force_budget_share:.2f}",
            f"{each.ghost_s:.2f}",
        ]
        for each in bodies
    ]
    return html_table(caption, heading, rows)
