"""The plots of chains draw what was found."""

import numpy as np
import pytest
from chain_scenes import CLIPPING, MATCHED, MIXED, TAIL, fringe, shaken

import softsim
from softsim._plots import depths
from softsim._plots.swing import Swings
from support import CORPORA, GAIT, cli, write_json


def line(axes, label):
    (found,) = [each for each in axes.lines if each.get_label() == label]
    return found


def top_of(axes, label):
    (band,) = [each for each in axes.collections if each.get_label() == label]
    return band.get_paths()[0].vertices[:, 1].max()


@pytest.mark.parametrize("name", ["vrm-reference", "vrm-univrm", "matched-edges"])
def test_the_swing_that_is_drawn_is_the_probes_on_nested_scaled_and_mirrored_rigs(name):
    run = softsim.run(CORPORA / "scenes" / f"chains-{name}.json", CORPORA / "traces" / "chains.csv")
    angles = Swings(run, range(len(run.rig.chains))).angles_rad(range(1, len(run.tick)))
    assert angles.max(axis=0) == pytest.approx([each.peak_swing_rad for each in run.rig.chains], abs=1e-9)
    rms = np.sqrt((angles**2).mean(axis=0))
    assert rms == pytest.approx([each.rms_swing_rad for each in run.rig.chains], abs=1e-9)


def test_a_long_run_read_in_blocks_keeps_its_widest_swing_and_deepest_clip(monkeypatch):
    monkeypatch.setattr(depths, "_VALUES_A_READ", 4000)
    run = softsim.run(CLIPPING, shaken(60, jolt_s=41.3))
    swing, depth = run.plot().axes
    assert top_of(swing, "swing") == pytest.approx(np.degrees(run.rig.chains[0].peak_swing_rad))
    assert top_of(depth, "shaft or link") == pytest.approx(1000 * run.rig.clipping[0].depth_m)


def test_a_thinned_run_draws_the_swing_of_the_ticks_that_it_keeps():
    turning = CORPORA / "traces" / "chains.csv"
    whole, thin = (softsim.run({"chains": [TAIL]}, turning, every=every).plot().axes for every in (1, 3))
    assert len(thin) == 1
    assert line(thin[0], "swing").get_ydata() == pytest.approx(line(whole[0], "swing").get_ydata()[::3])


def test_a_mixed_run_has_its_points_and_then_its_chains():
    figure = softsim.run(MIXED, GAIT, profile="godot").plot()
    assert [axes.get_title("left") for axes in figure.axes] == ["hair", "", "", "", "tail", ""]
    assert "as godot (never run against its engine)" in figure.get_supxlabel()


def test_a_crowd_of_chains_has_a_map_of_all_and_curves_of_the_worst():
    run = softsim.run(fringe(100), GAIT, ticks=100)
    figure = run.plot()
    cells = figure.axes[0].collections[0].get_array().filled(0)
    assert cells.max(axis=1) == pytest.approx(
        [1000 * each.depth_m * bool(each.clips) for each in run.rig.chains]
    )
    assert [axes.get_title("left") for axes in figure.axes[1::2]] == [
        each.name for each in run.rig.clipping[:8]
    ]
    assert "8 of 100 chains" in figure.get_supxlabel()


def test_a_ringdown_draws_every_chain_and_names_some():
    result = softsim.ringdown(fringe(100))
    frequency = result.plot().axes[0]
    assert list(line(frequency, "measured").get_xdata()) == [
        each.measured.natural_hz for each in result.chains
    ]
    assert [each.get_text() for each in frequency.get_yticklabels()] == [f"lock{n}" for n in range(0, 100, 4)]


def test_a_chain_that_does_not_ring_says_so():
    figure = softsim.ringdown({"chains": [TAIL | {"bones_m": [[0, 0, 0]]}]}).plot()
    assert "does not swing" in figure.get_suptitle()
    assert [axes.texts[0].get_text() for axes in figure.axes] == ["Not measured"] * 3


def test_rates_draws_every_swing_and_the_greatest_changes():
    result = softsim.rates(fringe(20), GAIT, rates_hz=[30, 240], tolerance_m=0.001)
    swings, spreads, frequency, _ = result.plot().axes
    worst = max(result.chains, key=lambda each: each.spread_m)
    assert len(swings.lines) == 20
    assert list(line(swings, worst.name).get_ydata()) == [1000 * each.swing_m for each in worst.rates]
    widths = sorted((1000 * each.spread_m for each in result.chains), reverse=True)
    assert [bar.get_width() for bar in spreads.patches] == pytest.approx(widths[:18])
    assert list(frequency.lines[0].get_ydata()) == [each.ring.natural_hz for each in worst.rates]


def test_a_check_of_many_chains_shows_the_deepest_first():
    result = softsim.check(fringe(20), GAIT, ticks=100)
    (axes,) = [each for each in result.plot().axes if each.get_label() == "shaft_penetration_m"]
    deepest = max(result.rig.chains, key=lambda each: each.shaft.depth_m if each.shaft else 0)
    assert axes.get_yticklabels()[0].get_text() == deepest.name
    assert axes.lines[0].get_xdata()[0] == deepest.shaft.depth_m


@pytest.mark.parametrize("command", ["ringdown", "rates"])
def test_the_command_draws_what_the_module_does(command, tmp_path):
    scene = write_json(tmp_path / "scene.json", {"chains": MATCHED["chains"]})
    cli(command, scene, "--plot", tmp_path / "a.svg")
    getattr(softsim, command)(scene).plot(tmp_path / "b.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
