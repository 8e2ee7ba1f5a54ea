"""The conservation probe. docs/conservation.md gives its method and the meaning of each field."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from softsim import _core
from softsim._arguments import Path, Scene
from softsim._bulk import LevelSummary, ParticleSummary, TissueSummary
from softsim._results import Plant, Plottable, Reals, Words, from_report
from softsim._trace import TraceLike, for_core_with_trace
from softsim._vr import VrLedger

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from softsim._reading import Reading


@dataclass(frozen=True)
class Imbalance:
    """That of a matched point has only the first two."""

    tick: int
    field: str
    axis: str | None = None
    found: int | None = None
    expected: int | None = None


@dataclass(frozen=True)
class Invariance:
    holds: bool
    translation_fails_at_tick: int | None
    mirror_fails_at_tick: int | None


@dataclass(frozen=True, eq=False)
class Ledger:
    """One point's momentum, term by term and axis by axis, and its energy, term by term."""

    name: str
    closes: bool
    momentum_q8: dict[str, Words]
    momentum_change_q8: Words
    momentum_residual_q8: Words
    energy_q8: dict[str, float]
    energy_change_q8: float
    energy_residual_q8: float
    first_imbalance: Imbalance | None
    invariance: Invariance | None = None


@dataclass(frozen=True, eq=False)
class MatchedLedger:
    """The same for a matched point: a unit mass, as its anchor sees it."""

    name: str
    closes: bool
    momentum_m_s: dict[str, Reals]
    momentum_change_m_s: Reals
    momentum_residual_m_s: Reals
    energy_j_kg: dict[str, float]
    energy_change_j_kg: float
    energy_residual_j_kg: float
    worst_share: float
    tolerance_share: float
    first_imbalance: Imbalance | None


@dataclass(frozen=True)
class Passivity:
    """A q8 spring has the figures in Q8, and a matched one those that are shares."""

    holds: bool
    stable: bool
    ticks: int
    gain_q8: float | None = None
    bound_q8: float | None = None
    clamp_gain_q8: float | None = None
    branch_gain_q8: float | None = None
    gain_share: float | None = None
    bound_share: float | None = None
    clamp_gain_share: float | None = None


@dataclass(frozen=True)
class Persistence:
    holds: bool
    stops: bool
    drift: float
    bound: float


@dataclass(frozen=True)
class Lag:
    axis: str
    speed_m_s: float
    predicted_m: float | None
    measured_m: float | None
    clamp_share: float


@dataclass(frozen=True)
class Laws:
    """What one spring does on its own."""

    plant: Plant
    points: tuple[str, ...]
    holds: bool
    passivity: Passivity
    undamped: Persistence
    lag: tuple[Lag, ...]
    invariance: Invariance | None = None  # For a matched spring. A q8 one has it in each point's ledger.


@dataclass(frozen=True)
class Conservation(Plottable):
    """`closes` is True only if every tick of every ledger balances, and `holds` if every law does.

    A `Run` keeps only the ledgers, so there `holds` and `passed` are None. `vr` is None unless the scene
    has a VR body, and `particles`, `tissues` and `detail` are likewise empty without theirs.
    """

    closes: bool
    ticks: int
    rate_hz: float
    trajectory: str
    source: dict[str, Any] | None = field(repr=False)
    points: tuple[Ledger, ...] = field(repr=False)
    holds: bool | None = None
    passed: bool | None = None
    plants: tuple[Laws, ...] = field(default=(), repr=False)
    warnings: tuple[str, ...] = ()
    matched_points: tuple[MatchedLedger, ...] = field(default=(), repr=False)
    vr: VrLedger | None = field(default=None, repr=False)
    particles: ParticleSummary | None = field(default=None, repr=False)
    tissues: tuple[TissueSummary, ...] = field(default=(), repr=False)
    detail: LevelSummary | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.closes and self.holds is not False


def conservation(
    scene: Scene,
    trace: TraceLike | None = None,
    *,
    speed_m_s: float | None = None,
    ticks: int | None = None,
    animation: Path | None = None,
    follow: str | None = None,
    anchor: str | None = None,
    solver: str | None = None,
    substeps: int | str | None = None,
    rounding: str | None = None,
    gravity_m_s2: float | None = None,
    air_drag_per_s: float | None = None,
    speed_cap_m_s: float | None = None,
    frames: Path | ArrayLike | None = None,
    fps: float | None = None,
    jitter: float | None = None,
    frame_seed: int | None = None,
    hitch_s: float | None = None,
    hitch_every_s: float | None = None,
    max_steps: int | None = None,
    variable_step: bool = False,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
    force_n: float | None = None,
    torque_n_m: float | None = None,
    steering: str | None = None,
    hand_frequency_hz: float | None = None,
    hand_zeta: float | None = None,
    threads: int = 0,
    kernel: str = "auto",
    **reading: Unpack[Reading],
) -> Conservation:
    """The ledgers and the laws of a scene, or of a run file given in its place.

    The lag is measured at `speed_m_s`, or else at 1.4 and 3. The other arguments are those of `run`. With
    neither `trace` nor `ticks`, a synthetic walk, run, jump and stop drives the scene.
    """
    return from_report(Conservation, _core.conservation(for_core_with_trace(locals())))
