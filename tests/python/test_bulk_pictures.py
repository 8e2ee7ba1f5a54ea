"""The plots and the report of particles, tissues and detail levels."""

import numpy as np
import pytest
from bulk_scenes import BRAID, SMALL_TISSUE, attracting, cloud, events, everything, shaken
from pages import listed

import softsim
from support import GAIT, cli, write_json


def panel(figure, **labels):
    (found,) = [
        axes for axes in figure.axes if all(getattr(axes, f"get_{key}")() == labels[key] for key in labels)
    ]
    return found


def test_a_runs_plot_has_its_offsets_paths_and_pops():
    run = softsim.run({key: value for key, value in everything().items() if key != "points"}, GAIT, ticks=90)
    figure = run.plot()
    offsets = [line.get_ydata() for line in panel(figure, ylabel="offset (mm)").lines]
    assert np.transpose(offsets) == pytest.approx(1000 * run.tissues.offset_m[:, 0])
    path = panel(figure, xlabel="x (m)", ylabel="y (m)").lines[0].get_xydata()
    assert (path == run.particles.position_m[:, 0, :2]).all()
    pops = panel(figure, ylabel="pop (mm)").lines[0].get_ydata()
    assert pops == pytest.approx([1000 * change.pop_m for change in run.detail.changes])


def test_the_probes_plots_have_their_figures():
    rung = softsim.ringdown({"tissues": [SMALL_TISSUE]})
    measured, computed = panel(rung.plot(), xlabel="sub-steps in a tick").lines
    assert list(measured.get_ydata()) == [trial.natural_hz for trial in rung.refinements]
    assert computed.get_ydata()[0] == rung.predicted.natural_hz
    result = softsim.detail({"chains": [BRAID]}, shaken())
    bars = panel(result.plot(), xlabel="error (mm)").patches
    assert [bar.get_width() for bar in bars] == pytest.approx(
        [1000 * each.error_rms_m for each in result.levels]
    )


@pytest.mark.parametrize(
    "words",
    [["conservation"], ["detail", "--crowd", 4, "--duration", 0.5], ["ringdown", "--part", "pad"]],
    ids=lambda words: words[0],
)
def test_each_command_draws(words, tmp_path):
    scene = write_json(tmp_path / "scene.json", everything())
    cli(words[0], scene, *words[1:], "--plot", tmp_path / "plot.png")
    assert (tmp_path / "plot.png").stat().st_size > 20_000


def test_the_page_has_each_verdict_and_change_and_keeps_names_as_text(visit, tmp_path):
    name = "<img src=x onerror=alert(1)> $x^$"
    scene = attracting(cloud(name, 6), substeps=4) | {"tissues": [SMALL_TISSUE]}
    scene["detail"] = {"events": events((5, "collapsed"), (9, "fine"), part=name)}
    run = softsim.run(scene, shaken(1))
    softsim.report(run, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    tones = [page.get_attribute(f"#verdict-{each}", "class") for each in ("particles", "tissue", "levels")]
    assert tones == ["good", "good", "note"]
    rows = [[cell.strip() for cell in row] for row in listed(page, "#levels tbody")]
    assert [row[:6] for row in rows] == [
        [name, each.from_level, each.to_level, "event", str(each.tick), f"{1000 * each.pop_m:.2f}"]
        for each in run.detail.changes
    ]
    assert page.locator("#plots img").count() == 5


def test_the_page_does_not_call_a_tissue_good_that_turned_inside_out(show):
    scene = {"tissues": [SMALL_TISSUE | {"youngs_modulus_pa": 100, "viscosity_pa_s": 1}]}
    page = show(softsim.run(scene, shaken(1, size_m=0.1)))
    assert page.get_attribute("#verdict-tissue", "class") == "bad"
