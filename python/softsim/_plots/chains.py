"""Each chain's swing and clipping over a run."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from softsim._plots.depths import chain_depths, envelope_of
from softsim._plots.envelope import Envelope, draw_envelope, rows_of
from softsim._plots.figure import GREY, INK, PURPLE, RED, SKY, plain, say
from softsim._plots.swing import Swings
from softsim._rig import LEAST_CLIP_M, ChainSummary, solver_words, worst_first
from softsim._run import Run

MOST_CHAINS = 8
_MOST_NAMES = 24  # Beside the map.
_MAP_SPANS = 400
_MAP_ROWS = 150


def _has_map(run: Run) -> bool:
    return len(run.rig.chains) > MOST_CHAINS and bool(run.rig.clipping)


def _heights(run: Run) -> list[float]:
    count = len(run.rig.chains)
    return [0.4 + 0.12 * min(count, _MOST_NAMES)] * _has_map(run) + [0.8] * min(count, MOST_CHAINS)


def height_inches(run: Run) -> float:
    return sum(height + 0.35 for height in _heights(run))


def notes_of(run: Run) -> list[str]:
    count = len(run.rig.chains)
    notes = [f"By {solver_words(run.rig)}. A swing is the angle of the tip from where a rigid chain has it."]
    if count > MOST_CHAINS:
        notes.append(
            f"The curves are of {MOST_CHAINS} of {count:,} chains: those that clip deepest, then those that "
            "swing furthest."
        )
    return notes


def _draw_swing(axes: Axes, curve: Envelope, chain: ChainSummary) -> None:
    peak, rms = math.degrees(chain.peak_swing_rad), math.degrees(chain.rms_swing_rad)
    draw_envelope(axes, curve, PURPLE, "swing")
    axes.plot(chain.peak_swing_time_s, peak, "v", color=INK, markersize=4, label="the greatest")
    axes.set(title=plain(chain.name, 26), ylabel="swing (°)", ylim=(0, 1.15 * max(peak, 0.1)))
    axes.set_title(f"peak {peak:.1f}°, RMS {rms:.1f}°", loc="right", fontsize=8.5, color=GREY)


def _draw_depth(axes: Axes, depths: Envelope, index: int, chain: ChainSummary) -> None:
    if not chain.colliders:
        say(axes, "It meets no collider")
        return
    for part, colour, label in ((1, SKY, "shaft or link"), (0, RED, "tail")):
        most = 1000 * depths.most[:, index, part]
        axes.fill_between(depths.time_s, most, color=colour, linewidth=0.6, label=label)
    axes.axhline(1000 * LEAST_CLIP_M, color=GREY, linestyle="--", linewidth=0.9, label="1 mm")
    figures = "never in a collider"
    if worst := chain.deepest:
        axes.plot(worst.time_s, 1000 * worst.depth_m, "v", color=INK, markersize=4)
        figures = f"{1000 * worst.depth_m:.1f} mm in {plain(worst.collider, 20)} at {worst.time_s:.2f} s"
    figures += f"; tunnels in {chain.tunnel_ticks:,}" * bool(chain.tunnel_ticks)
    axes.set(ylabel="depth (mm)", ylim=(0, 1150 * max(chain.depth_m, 2 * LEAST_CLIP_M)))
    axes.set_title(figures, loc="right", fontsize=8.5, color=GREY)


def _draw_map(figure: Figure, axes: Axes, run: Run, end_s: float) -> None:
    """Every chain. A cell that stands for several ticks or chains has the deepest of them."""
    depths = envelope_of(run, partial(chain_depths, run), -(-rows_of(run) // _MAP_SPANS))
    chains = run.rig.chains
    firsts = np.arange(0, len(chains), -(-len(chains) // _MAP_ROWS))
    cells = np.ma.masked_less_equal(np.maximum.reduceat(depths.most[:, :, 1].T, firsts), LEAST_CLIP_M)
    edges_s = np.r_[0, (depths.time_s[1:] + depths.time_s[:-1]) / 2, end_s]
    deepest_mm = 1000 * run.rig.clipping[0].depth_m
    mesh = axes.pcolormesh(
        edges_s, np.r_[firsts, len(chains)] - 0.5, 1000 * cells, cmap="viridis_r", vmin=0, vmax=deepest_mm
    )
    mesh.set_rasterized(True)
    figure.colorbar(mesh, axes.inset_axes((1.01, 0, 0.015, 1)), label="depth (mm)")
    named = range(0, len(chains), -(-len(chains) // _MOST_NAMES))
    axes.set_yticks(named, [plain(chains[index].name, 16) for index in named], fontsize=7.5)
    axes.set(ylim=(len(chains) - 0.5, -0.5), xlim=(0, end_s))
    axes.set_title(f"Clipping by over 1 mm: {len(run.rig.clipping):,} of {len(chains):,} chains")
    axes.grid(False)


def draw_chains(figure: Figure, place: SubplotSpec, run: Run) -> None:
    shown = worst_first(run.rig)[:MOST_CHAINS]
    swings = envelope_of(run, Swings(run, shown).angles_rad)
    depths = envelope_of(run, lambda rows: chain_depths(run, rows)[:, shown])
    end_s = max(run.findings["duration_s"], swings.time_s[-1])
    heights = _heights(run)
    columns = 2 if any(run.rig.chains[index].colliders for index in shown) else 1
    grid = place.subgridspec(len(heights), columns, height_ratios=heights)
    if _has_map(run):
        _draw_map(figure, figure.add_subplot(grid[0, :], label="clipping"), run, end_s)
    for row, index in enumerate(shown):
        chain = run.rig.chains[index]
        panels = [figure.add_subplot(grid[row + _has_map(run), column]) for column in range(columns)]
        curve = swings._replace(least=np.degrees(swings.least[:, row]), most=np.degrees(swings.most[:, row]))
        _draw_swing(panels[0], curve, chain)
        for axes in panels[1:]:
            _draw_depth(axes, depths, row, chain)
        for axes in panels:
            axes.set(xlim=(-0.01 * end_s, 1.01 * end_s), xlabel="time (s)" * (row == len(shown) - 1))
