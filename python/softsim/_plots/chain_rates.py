"""How each chain's swing changes with the tick rate, and the ring of the one that changes most."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from softsim._chain_probes import ChainRates, ChainSpread
from softsim._plots.figure import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALE,
    PURPLE,
    RED,
    SKY,
    legend_above,
    log_scale,
    new_figure,
    plain,
    say,
    warning_notes,
)
from softsim._results import counted
from softsim._rig import solver_words

MOST_BARS = 18
_LINES = ((BLUE, "o"), (ORANGE, "s"), (GREEN, "^"), (PURPLE, "v"), (SKY, "D"))


def _against_rate(axes: Axes, label: str) -> None:
    axes.set(xlabel="ticks a second", ylabel=label, ylim=(0, 1.15 * axes.dataLim.ymax or 1))
    log_scale(axes, "x")


def _draw_swings(axes: Axes, chains: Sequence[ChainSpread]) -> None:
    for index, chain in enumerate(chains):
        (line,) = axes.plot(
            [each.rate_hz for each in chain.rates], [1000 * each.swing_m for each in chain.rates]
        )
        if index < len(_LINES):
            colour, marker = _LINES[index]
            line.set(color=colour, marker=marker, markersize=4, zorder=3, label=plain(chain.name, 20))
        else:
            others = f"{len(chains) - len(_LINES):,} more" if index == len(_LINES) else "_"
            line.set(color=PALE, linewidth=0.8, label=others)
    _against_rate(axes, "the tip's RMS swing (mm)")
    legend_above(axes, 2)


def _draw_spreads(axes: Axes, chains: Sequence[ChainSpread], result: ChainRates) -> None:
    is_share = result.tolerance is not None
    scale = 100 if is_share else 1000
    tolerance = scale * (result.tolerance or result.tolerance_m or 0)
    shown = chains[:MOST_BARS]
    values = [scale * (each.spread if is_share else each.spread_m) for each in shown]
    bars = axes.barh(range(len(shown)), values, 0.7, color=[RED if each.changes else SKY for each in shown])
    axes.bar_label(bars, fmt="%.1f" if is_share else "%.2f", padding=2, fontsize=8)
    axes.axvline(tolerance, color=GREY, linestyle="--", label="tolerance")
    axes.set_yticks(range(len(shown)), [plain(each.name, 20) for each in shown], fontsize=8)
    spare = max(0, 5 - len(shown)) / 2 + 0.5
    axes.set(xlim=(0, 1.2 * max(*values, tolerance) or 1), ylim=(len(shown) - 1 + spare, -spare))
    axes.set_xlabel(f"the greatest swing less the least ({'%' if is_share else 'mm'})")
    axes.grid(False, axis="y")
    legend_above(axes)


def _draw_ring(axes: Axes, chain: ChainSpread, field: str, label: str) -> None:
    if not any(each.ring for each in chain.rates):
        say(axes, "Not measured at any rate")
        return
    values = [getattr(each.ring, field, math.nan) for each in chain.rates]
    axes.plot([each.rate_hz for each in chain.rates], values, "o-", color=BLUE, markersize=4)
    axes.set_title(f"The first bone of {plain(chain.name, 24)}")
    axes.update_datalim([(each.rate_hz, 0) for each in chain.rates])
    _against_rate(axes, label)


def draw(result: ChainRates) -> Figure:
    chains = sorted(result.chains, key=lambda each: -(each.spread_m if result.tolerance_m else each.spread))
    verdict = "no swing changes by over the tolerance"
    if not any(each.moves for each in chains):
        verdict = "nothing swings the chains"
    if changing := sum(each.changes for each in chains):
        verdict = f"the swing of {changing:,} of {counted(len(chains), 'chain')} depends on the rate"
    notes = [f"By {solver_words(result)}, from {result.settle_s:.3g} s to {result.duration_s:.3g} s."]
    if result.source:
        notes[0] += (
            f" Driven by {'the synthetic trace ' * result.source['synthetic']}{result.source['name']}."
        )
    if len(chains) > MOST_BARS:
        notes.append(f"The bars are of {MOST_BARS} of {len(chains):,} chains: those that change most.")
    figure = new_figure(
        f"Rates of {plain(result.scene)}: {verdict}", 6.5, notes + warning_notes(result.warnings)
    )
    panels = figure.subplot_mosaic([["swing", "spread"], ["natural_hz", "zeta"]], height_ratios=[3, 2])
    _draw_swings(panels["swing"], chains)
    _draw_spreads(panels["spread"], chains, result)
    _draw_ring(panels["natural_hz"], chains[0], "natural_hz", "natural frequency (Hz)")
    _draw_ring(panels["zeta"], chains[0], "zeta", "damping ratio ζ")
    return figure
