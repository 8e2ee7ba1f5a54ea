"""What `ringdown`, `rates` and `tune` give for chains. docs/chain-probes.md explains each field."""

from dataclasses import dataclass, field
from typing import Any

from softsim._display import html_table, millimetres
from softsim._results import Plottable, counted
from softsim._rig import ChainRing, RateSpread, Ring, Solved, chain_named, ring_words, solver_words


@dataclass(frozen=True)
class RungChain(ChainRing):
    name: str


@dataclass(frozen=True, kw_only=True)
class ChainRingdown(Solved, Plottable):
    """How each chain rings. `requested`, `predicted` and `measured` are None unless there is just one."""

    scene: str
    rate_hz: float
    requested: Ring | None
    predicted: Ring | None
    measured: Ring | None
    chains: tuple[RungChain, ...] = field(repr=False)
    warnings: tuple[str, ...]

    def chain(self, name: str) -> RungChain:
        """The one of that name."""
        return chain_named(self.chains, name)

    def _repr_html_(self) -> str:
        rows = [
            [
                each.name,
                ring_words(each.requested),
                ring_words(each.predicted),
                ring_words(each.measured, each.status),
                ring_words(each.tip.measured, each.tip.status) if each.tip else "-",
            ]
            for each in self.chains
        ]
        caption = f"{self.scene} at {self.rate_hz:g} Hz, by {solver_words(self)}"
        return html_table(caption, ["chain", "requested", "predicted", "measured", "its tip"], rows)


@dataclass(frozen=True)
class ChainSpread(RateSpread):
    """It `changes` if its spread is over the tolerance."""

    name: str
    changes: bool


@dataclass(frozen=True, kw_only=True)
class ChainRates(Solved, Plottable):
    """How each chain swings at each tick rate. True if some swing, and none changes by over the tolerance."""

    passed: bool
    scene: str
    source: dict[str, Any] | None = field(repr=False)
    duration_s: float
    settle_s: float
    rate_hz: float
    tolerance: float | None
    tolerance_m: float | None
    chains: tuple[ChainSpread, ...] = field(repr=False)
    warnings: tuple[str, ...]

    def chain(self, name: str) -> ChainSpread:
        """The one of that name."""
        return chain_named(self.chains, name)

    def __bool__(self) -> bool:
        return self.passed

    def _repr_html_(self) -> str:
        heading = ["chain", *(f"{each.rate_hz:g} Hz" for each in self.chains[0].rates), "change"]
        rows = [
            [
                chain.name,
                *(millimetres(each.swing_m) for each in chain.rates),
                f"{chain.spread:.1%}" + ", over the tolerance" * chain.changes,
            ]
            for chain in sorted(self.chains, key=lambda chain: -chain.spread)
        ]
        return html_table(f"The swing in mm of {self.scene}, by {solver_words(self)}", heading, rows)


@dataclass(frozen=True)
class Likeness:
    """The RMS distance of a chain's joints from the look to keep, and that as a share of its swing."""

    error_m: float
    error_share: float
    ring: Ring | None


@dataclass(frozen=True)
class TunedChain:
    """`swing_m` and `ring` are of the look to keep. `before` is with the model's own values."""

    name: str
    swing_m: float
    ring: Ring | None
    before: Likeness
    after: Likeness


@dataclass(frozen=True)
class Change:
    """One value in the model's file, at a JSON pointer."""

    part: str
    pointer: str
    before: float
    after: float


@dataclass(frozen=True, kw_only=True)
class ModelTuning(Solved):
    """The values that best keep a model's look at another rate or scale. `file` is the copy, or None."""

    scene: str
    source: dict[str, Any] | None = field(repr=False)
    rate_hz: float
    to_rate_hz: float
    to_scale: float
    chains: tuple[TunedChain, ...] = field(repr=False)
    changes: tuple[Change, ...] = field(repr=False)
    file: str | None
    warnings: tuple[str, ...]

    def chain(self, name: str) -> TunedChain:
        """The one of that name."""
        return chain_named(self.chains, name)

    def _repr_html_(self) -> str:
        errors = [
            [each.name, *map(millimetres, (each.swing_m, each.before.error_m, each.after.error_m))]
            for each in sorted(self.chains, key=lambda each: -each.after.error_m)
        ]
        changes = [
            [each.part, each.pointer.rpartition("/")[2], f"{each.before:.6g}", f"{each.after:.6g}"]
            for each in self.changes
        ]
        aim = f"{self.scene} at {self.to_rate_hz:g} Hz and scale {self.to_scale:g}, by {solver_words(self)}"
        return html_table(aim, ["chain", "swing mm", "error untuned, mm", "tuned"], errors) + html_table(
            counted(len(changes), "change"), ["of", "value", "was", "becomes"], changes
        )
