"""What a run shows of its particles, tissues and detail levels. Their manual pages explain each field."""

from dataclasses import dataclass, field
from typing import Any

from softsim._results import Reals


@dataclass(frozen=True, eq=False)
class VectorSums:
    """The `terms` add up to `end` less `start`. Each is (xyz,)."""

    start: Reals
    end: Reals
    terms: dict[str, Reals]


@dataclass(frozen=True)
class Sums:
    start: float
    end: float
    terms: dict[str, float]


@dataclass(frozen=True, eq=False)
class Account:
    """The ledger of all the particles, or of one tissue, which has no angular momentum in it.

    `closes` is of momentum. The energy that no other term explains is the term "integration".
    """

    closes: bool
    worst_share: float
    first_imbalance_tick: int | None
    mass_kg: dict[str, float]
    momentum_n_s: VectorSums = field(repr=False)
    momentum_error: float
    energy_j: Sums = field(repr=False)
    energy_error_j: float
    peak_kinetic_j: float
    angular_momentum_n_m_s: VectorSums | None = field(default=None, repr=False)
    angular_momentum_error: float | None = None


@dataclass(frozen=True, eq=False)
class History:
    """An account at evenly spaced ticks. The errors in `Account` are the peaks of every tick."""

    time_s: Reals
    energy_j: Reals
    kinetic_j: Reals
    energy_error_j: Reals
    momentum_error_n_s: Reals
    owed_n_s: Reals


@dataclass(frozen=True)
class ParticleGroup:
    name: str
    count: int
    mass_kg: float
    radius_m: float
    frozen: bool


@dataclass(frozen=True)
class ParticleSummary:
    count: int
    groups: tuple[ParticleGroup, ...] = field(repr=False)
    substeps: int
    impacts: int
    overlap_m: float
    early_m: float
    balanced: bool
    energy_error: float
    peak_owed_n_s: float
    refit_pop_m: float
    ledger: Account = field(repr=False)
    history: History = field(repr=False)


@dataclass(frozen=True)
class TissueSummary:
    """Its offset is that of its centre of mass, from where that would be if it were rigid."""

    name: str
    follow: str
    vertices: int
    tetrahedra: int
    mass_kg: float
    substeps: int
    rms_offset_m: float
    peak_offset_m: float
    peak_to_peak_m: tuple[float, ...]
    volume_error: float
    inverted_ticks: int
    balanced: bool
    ledger: Account = field(repr=False)
    history: History = field(repr=False)


@dataclass(frozen=True)
class LevelChange:
    """`errors` and `out_of_reach` are those of a group that is rebuilt from its collapsed form."""

    tick: int
    time_s: float
    part: str
    from_level: str
    to_level: str
    cause: str
    pop_m: float
    energy_removed_j: float
    handed_n_s: tuple[float, ...]
    momentum_error: float
    angular_momentum_change_n_m_s: tuple[float, ...] | None = None
    errors: dict[str, float] | None = None
    out_of_reach: tuple[str, ...] = ()


@dataclass(frozen=True)
class PartLevels:
    """`ticks` has how many it took at each level. Only `softsim.detail` finds the errors."""

    name: str
    ticks: dict[str, int]
    changes: int
    pop_m: float
    energy_removed_j: float
    error_rms_m: float | None = None
    error_peak_m: float | None = None


@dataclass(frozen=True)
class LevelSummary:
    """`changes` has the first 1,000 of `change_count`. Only `softsim.detail` finds `time_share`."""

    parts: tuple[PartLevels, ...]
    change_count: int
    pop_m: float
    balanced: bool
    momentum_error: float
    close_on: str
    unclosed_expansions: int
    changes: tuple[LevelChange, ...] = field(repr=False)
    time_share: float | None = None


def has_bulk(findings: dict[str, Any]) -> bool:
    return any(key in findings for key in ("particles", "tissues", "detail"))


def are_balanced(findings: dict[str, Any]) -> bool:
    """True if the ledgers of all three close, or if there are none."""
    parts = [findings.get("particles"), *findings.get("tissues", ()), findings.get("detail")]
    return all(part["balanced"] for part in parts if part)
