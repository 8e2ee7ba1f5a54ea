"""What the probes find of a rig's chains. docs/chain-probes.md gives the meaning of each field."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, TypeVar

from softsim._display import html_table, millimetres
from softsim._results import Mode, counted, index_named

#: A bone that is no deeper than this in a collider is not said to clip.
LEAST_CLIP_M = 0.001

#: The result for chains, where a function's other result is for points. As Any, it asks nothing of callers
#: that only have points, and `isinstance` tells a type checker which it is.
OfChains: TypeAlias = Any


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_Chain = TypeVar("_Chain", bound=_Named)


def chain_named(chains: Sequence[_Chain], name: str) -> _Chain:
    return chains[index_named([chain.name for chain in chains], name, "chain")]


@dataclass(frozen=True, kw_only=True)
class Solved:
    """The matched solver has no `profile`. Unless `profile_checked`, one was never run against its engine."""

    solver: str
    profile: str | None
    profile_checked: bool | None


def solver_words(result: Solved) -> str:
    if result.profile in (None, "reference"):
        return f"the {result.solver} solver"
    doubt = "" if result.profile_checked else " (never run against its engine)"
    return f"the {result.solver} solver as {result.profile}{doubt}"


@dataclass(frozen=True)
class Ring(Mode):
    """`half_life_s` is None if it does not decay."""

    half_life_s: float | None


def ring_words(ring: Mode | None, otherwise: str = "-") -> str:
    return otherwise if ring is None else f"{ring.natural_hz:.2f} Hz, ζ {ring.zeta:.3f}"


@dataclass(frozen=True)
class TipRing:
    """Of a chain's last joint. `settling_s` is None if it does not settle."""

    status: str
    measured: Ring | None
    misfit: float | None
    settling_s: float | None


@dataclass(frozen=True)
class ChainRing:
    """Of a chain's first bone, after a small step of its root. `measured` is None unless `status` is "ok"."""

    status: str
    requested: Ring | None
    predicted: Ring | None
    measured: Ring | None
    misfit: float | None
    tip: TipRing | None


@dataclass(frozen=True)
class ChainAtRate:
    """The motion of a chain's tip at one rate. A difference is from its motion at the scene's own."""

    rate_hz: float
    swing_m: float
    rms_swing_rad: float
    peak_swing_rad: float
    rms_difference_m: float
    peak_difference_m: float
    ring: Ring | None


@dataclass(frozen=True)
class RateSpread:
    """The greatest swing less the least, in metres and as a share of the greatest, if it `moves`."""

    moves: bool
    spread: float
    spread_m: float
    most_at_hz: float
    least_at_hz: float
    rates: tuple[ChainAtRate, ...] = field(repr=False)


@dataclass(frozen=True)
class Penetration:
    """The deepest of its kind. `joint` is the tail of the bone."""

    depth_m: float
    tick: int
    time_s: float
    joint: str
    collider: str


@dataclass(frozen=True)
class Spell:
    """Ticks in a row in which a chain clips."""

    from_s: float
    to_s: float
    depth_m: float


@dataclass(frozen=True)
class ChainSummary:
    """One chain over a run. `clips` has its five deepest spells. Only `check` gives `rates`.

    Clipping is counted after `lead_in_s`, and `lead_in` is the deepest until then.
    """

    name: str
    bones: int
    length_m: float
    colliders: int
    rms_swing_rad: float
    peak_swing_rad: float
    peak_swing_time_s: float
    rms_offset_m: float
    peak_offset_m: float
    length_error_m: float
    tail: Penetration | None
    shaft: Penetration | None
    link: Penetration | None
    lead_in_s: float
    lead_in: Penetration | None
    tunnel: Penetration | None
    tunnel_ticks: int
    touch_share: float
    clip_share: float
    clips: tuple[Spell, ...] = field(repr=False)
    rest_motion_m: float
    jitter_m: float
    jitter_pose_s: float
    ringdown: ChainRing = field(repr=False)
    rates: RateSpread | None = field(default=None, repr=False)

    @property
    def deepest(self) -> Penetration | None:
        """Of `tail`, `shaft` and `link`. A shaft ends in its tail, so where they tie it is the tail."""
        found = None
        for each in filter(None, (self.tail, self.shaft, self.link)):
            if found is None or each.depth_m > found.depth_m + 1e-9:
                found = each
        return found

    @property
    def depth_m(self) -> float:
        """That of `deepest`, or 0."""
        return self.deepest.depth_m if self.deepest else 0.0


@dataclass(frozen=True)
class Lint:
    """A doubt about the rig itself, whatever drives it."""

    kind: str
    part: str
    message: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Rig(Solved):
    """The findings of a run or a check about its chains, which are in the scene's order."""

    colliders: int
    teleports: int
    lint: tuple[Lint, ...]
    chains: tuple[ChainSummary, ...]

    def chain(self, name: str) -> ChainSummary:
        """The one of that name."""
        return chain_named(self.chains, name)

    @property
    def clipping(self) -> tuple[ChainSummary, ...]:
        """The chains that clip by over 1 mm, the deepest first."""
        return tuple(sorted((each for each in self.chains if each.clips), key=lambda each: -each.depth_m))

    def _headline(self) -> str:
        parts = f"{counted(len(self.chains), 'chain')} and {counted(self.colliders, 'collider')}"
        return f"{parts}, by {solver_words(self)}, {len(self.clipping):,} clipping"

    def __repr__(self) -> str:
        return f"<Rig: {self._headline()}>"

    def _repr_html_(self) -> str:
        heading = [
            "chain",
            "first bone rings at",
            "peak swing °",
            "deepest mm",
            "at s",
            "tunnels",
            "jitter mm",
        ]
        rows = [
            [
                each.name,
                ring_words(each.ringdown.measured, each.ringdown.status),
                f"{math.degrees(each.peak_swing_rad):.1f}",
                millimetres(each.depth_m) if each.colliders else "no collider",
                f"{each.deepest.time_s:.2f}" if each.deepest else "-",
                f"{each.tunnel_ticks:,}" if each.colliders else "-",
                millimetres(each.jitter_m),
            ]
            for each in (self.chains[index] for index in worst_first(self))
        ]
        return html_table(self._headline(), heading, rows)


def worst_first(rig: Rig) -> list[int]:
    """The chains' indices: by the depth of their clips, then by their tunnels, then by their swings."""
    chains = rig.chains
    return sorted(
        range(len(chains)),
        key=lambda at: (
            -chains[at].depth_m * bool(chains[at].clips),
            -chains[at].tunnel_ticks,
            -chains[at].peak_swing_rad,
        ),
    )
