"""The plots draw what was measured, and say what they leave out."""

import dataclasses
import gc
import io
import weakref
from xml.etree import ElementTree

import matplotlib
import nbclient
import nbformat
import numpy as np
import pytest

import softsim
from softsim._plots import deadzone, envelope
from softsim._plots.figure import VERDICT_COLOURS
from support import GAIT, execute, real_trace

TIME_S = np.arange(600) / 100
DECAY = 2 + np.exp(-TIME_S) * np.cos(20 * TIME_S)


def panel(figure, label):
    (axes,) = [each for each in figure.axes if each.get_label() == label]
    return axes


def drawn(axes, label):
    return [each for each in axes.get_children() if str(each.get_label()).startswith(label)]


def text_of(figure):
    return " ".join(" ".join(each.get_text().split()) for each in figure.findobj(matplotlib.text.Text))


def corners(band):
    return band.get_paths()[0].vertices


def test_a_plants_fit_is_the_probes_own():
    result = softsim.ringdown(preset="hair")
    figure = result.plot()
    offsets = result.trials[0].offset_q8
    (samples,) = drawn(panel(figure, "decay"), "release from 1382")
    assert np.array_equal(samples.get_xydata(), np.c_[np.arange(len(offsets)) / 60, offsets])
    left = panel(figure, "left").lines[0].get_ydata()
    assert np.linalg.norm(left) / np.linalg.norm(offsets) == pytest.approx(result.residual, rel=1e-3)
    (fit,) = drawn(panel(figure, "decay"), "fit")
    assert np.interp(samples.get_xdata(), *fit.get_data()) == pytest.approx(offsets - left, abs=1)
    assert "requested 4.221 4.212 0.067" in text_of(figure)
    assert "measured (95%) 4.302 (4.286 to 4.318)" in text_of(figure)


def test_the_band_spans_the_interval_of_the_half_life():
    result = softsim.ringdown(preset="hair")
    time_s, height = corners(drawn(panel(result.plot(), "decay"), "envelope")[0]).T
    ends = np.unique(height[time_s == time_s.max()])
    half_lives = time_s.max() / np.log2(height.max() / ends)
    assert half_lives == pytest.approx(result.measured.intervals["half_life_s"])


def test_each_side_of_the_chest_is_drawn_only_on_its_side():
    figure = softsim.ringdown(preset="chest").plot()
    decay = panel(figure, "decay")
    assert not drawn(decay, "envelope")
    for side, sign in (("above", 1), ("below", -1)):
        colour = drawn(decay, f"fit {side}")[0].get_color()
        assert all(
            np.nanmin(sign * each.get_ydata()) >= 0 for each in decay.lines if each.get_color() == colour
        )
    samples, above = drawn(decay, "release from 460")[0], drawn(decay, "fit above")[0]
    known = np.isfinite(above.get_ydata())
    curve = np.interp(samples.get_xdata()[1:7], above.get_xdata()[known], above.get_ydata()[known])
    assert curve == pytest.approx(samples.get_ydata()[1:7], abs=2)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 0, "c": 60},
        {"k": 3600, "c": 600},
        {"k": 10, "c": 600},
        {"k": 200, "c": 60, "kick_q8": 900},
        {"signal": (TIME_S, np.exp(-TIME_S))},
        {"signal": (TIME_S, np.exp(TIME_S) * np.cos(20 * TIME_S))},
    ],
)
def test_where_nothing_is_measured_no_fit_is_drawn(options):
    result = softsim.ringdown(**options)
    figure = result.plot()
    assert f"Nothing measured: {result.status}" in text_of(figure)
    assert not drawn(panel(figure, "decay"), "fit")
    assert "95%" not in text_of(figure)


def test_a_runs_ringdown_has_figures_but_no_motion():
    figure = softsim.run("body", ticks=1).ringdown["hair"]["y"].plot()
    assert "keeps no trials" in text_of(figure)
    assert "4.302" in text_of(figure)


def test_against_amplitude_the_unmeasured_are_kept_apart():
    result = softsim.ringdown(preset="hair", amplitudes=[8, 100, 1000])
    zeta = panel(result.plot(), "zeta")
    expected = [[each.amplitude_q8, each.measured.zeta] for each in result.amplitudes[1:]]
    assert drawn(zeta, "measured")[0].get_xydata().tolist() == expected
    assert list(drawn(zeta, "not measured")[0].get_xdata()) == [8, 8]


def test_a_signals_envelope_touches_its_fit():
    decay = panel(softsim.ringdown(signal=(TIME_S, DECAY)).plot(), "decay")
    fitted = drawn(decay, "fit")[0].get_ydata()
    assert fitted[np.isfinite(fitted)] == pytest.approx(DECAY[np.isfinite(fitted)], abs=1e-6)
    time_s, height = corners(drawn(decay, "envelope")[0]).T
    assert height == pytest.approx(2 + np.exp(-time_s), abs=1e-5)


def test_the_wheel_is_drawn_with_its_fit():
    figure = softsim.ringdown(signal=real_trace("ringdown_wheel_torsion.csv"), amplitudes=True).plot()
    assert "2.373" in text_of(figure)
    assert drawn(panel(figure, "decay"), "fit")


def test_each_cycle_of_the_skirt_is_a_closed_loop_of_its_width():
    result = softsim.deadzone(preset="skirt", timing=False)
    (axes,) = result.plot().axes
    assert axes.get_title("left") == "x, y, z: 9 cycles"
    for line, cycle in zip(drawn(axes, "limit cycle"), result.axes["y"].cycles, strict=True):
        states = line.get_xydata()
        assert len(states) == cycle.period_ticks + 1
        assert np.array_equal(states[0], states[-1])
        assert (states[:, 0].min(), states[:, 0].max()) == (cycle.min_q8, cycle.max_q8)


def test_each_distinct_axis_has_its_own_dead_zone():
    figure = softsim.deadzone(preset="chest", timing=False).plot()
    assert [axes.get_title("left") for axes in figure.axes] == ["x: rests", "y: rests", "z: rests"]
    assert drawn(figure.axes[1], "no spring force")[0].get_bbox().intervalx.tolist() == [-1.5, 12.5]
    assert [each.get_bbox().y1 for each in drawn(figure.axes[1], "no damper force")] == [1.5, 3.5]
    assert drawn(figure.axes[1], "one release")[0].get_xydata()[-1].tolist() == [0, 0]


def test_stuck_offsets_are_drawn_and_cycles_left_out_are_owned_up_to(monkeypatch):
    monkeypatch.setattr(deadzone, "MOST_CYCLES", 5)
    result = softsim.deadzone(k=60, c=100, clamp_units=2, snap=False, timing=False)
    figure = result.plot()
    assert tuple(drawn(figure.axes[0], "stuck")[0].get_xdata()) == result.axes["x"].stuck_offsets_q8
    assert len(drawn(figure.axes[0], "limit cycle")) == 5
    assert "53 cycles" in text_of(figure)
    assert "only the 5 widest cycles" in text_of(figure)


def test_a_bounce_on_several_axes_has_its_own_panel():
    result = softsim.deadzone(k=2435, c=640, clamp_units=1, timing=False)
    alone, coupled = result.plot().axes
    assert alone.get_title("left") == "x, y, z: rests"
    assert len(drawn(coupled, "limit cycle")) == len(result.coupled.cycles) > 0


def test_the_end_of_a_signal_is_drawn_alone_too():
    result = softsim.deadzone(signal=(TIME_S, DECAY), rest=2, tolerance=0.05)
    _, end = result.plot().axes
    assert np.array_equal(drawn(end, "signal")[0].get_ydata(), DECAY[result.from_s <= TIME_S])


def colours_of(atlas):
    (mesh,) = atlas.plot().axes[0].collections
    cells = mesh.to_rgba(mesh.get_array())
    return np.apply_along_axis(matplotlib.colors.to_hex, 2, cells).T, mesh.get_coordinates()


def test_each_cell_of_the_atlas_is_at_its_pair_in_its_verdicts_colour():
    atlas = softsim.atlas(k=range(0, 3601, 600), c=range(100, 1000, 300), clamp_units=1)
    colours, edges = colours_of(atlas)
    assert np.array_equal(colours, np.vectorize(VERDICT_COLOURS.get)(atlas.verdicts))
    assert np.array_equal(edges[0, :-1, 0] + 300, atlas.k)
    assert np.array_equal(edges[:-1, 0, 1] + 150, atlas.c)


def test_a_large_atlas_loses_no_lone_cycle():
    verdicts = np.full((3600, 3), "rests", dtype="U8")
    verdicts[1777, 1] = "cycles"
    atlas = dataclasses.replace(softsim.atlas(k=1, c=1), k=np.arange(3600), c=np.arange(3), verdicts=verdicts)
    assert np.argwhere(colours_of(atlas)[0] == VERDICT_COLOURS["cycles"]).tolist() == [[1777 // 6, 1]]


def test_the_stacks_of_a_ledger_add_up_to_the_marked_change():
    result = softsim.run("body", GAIT).conservation
    figure = result.plot()
    for name in ("energy", "x", "y", "z"):
        axes = panel(figure, name)
        widths = np.array([[bar.get_width() for bar in bars] for bars in axes.containers])
        ends = np.array([[bar.get_x() + bar.get_width() for bar in bars] for bars in axes.containers])
        assert widths.sum(axis=0) == pytest.approx(drawn(axes, "change")[0].get_xdata(), abs=1e-6)
        assert ends.max(axis=0) == pytest.approx(widths.clip(min=0).sum(axis=0))
    bars = {each.get_label(): each[1].get_width() for each in panel(figure, "energy").containers}
    assert bars == pytest.approx(result.points[1].energy_q8)


def test_a_ledger_that_does_not_close_is_never_the_one_left_out():
    result = softsim.run({"points": [{"k": 200, "c": 60}] * 30}, GAIT).conservation
    points = (*result.points[:-1], dataclasses.replace(result.points[-1], closes=False))
    words = text_of(dataclasses.replace(result, closes=False, points=points).plot())
    assert all(each in words for each in ("open for 1 of 30 points", "point29 opens", "12 of 30 points"))


def test_the_bode_plot_keeps_clamped_frequencies_apart():
    result = softsim.response(preset="hair", trace=GAIT, amplitude_q8=400)
    gain, phase, spectrum = result.plot().axes
    for line, status in zip(drawn(gain, "measured"), ("ok", "hit the clamp"), strict=True):
        rows = [[at.frequency_hz, at.measured.gain] for at in result.frequencies if at.status == status]
        assert line.get_xydata().tolist() == rows
    degrees = np.degrees([at.predicted.phase_rad for at in result.frequencies])
    assert drawn(phase, "predicted")[0].get_ydata() == pytest.approx(degrees)
    hz, mm = drawn(spectrum, "y")[0].get_data()
    found = result.recording.spectrum
    assert mm == pytest.approx(1000 * found.amplitude_m["y"][np.rint(hz / found.step_hz).astype(int)])


@pytest.mark.parametrize(
    ("k", "c", "words"), [(3600, 600, "no steady response"), (0, 60, "gain is 0"), (200, 0, "without bound")]
)
def test_a_degenerate_response_is_put_in_words(k, c, words):
    assert words in text_of(softsim.response(k=k, c=c, steps=5).plot())


def test_a_check_shows_each_value_against_its_limit():
    points = [{"name": "a", "k": 200, "c": 60}, {"name": "b", "k": 10, "c": 600}]
    result = softsim.check({"points": points, "limits": {"*": {"zeta/y": [0.1, 0.2]}}}, GAIT)
    figure = result.plot()
    zeta = panel(figure, "zeta")
    (mark,) = zeta.lines
    assert (mark.get_gid(), mark.get_xdata()[0]) == ("failed", softsim.ringdown(k=200, c=60).measured.zeta)
    assert zeta.patches[0].get_bbox().intervalx == pytest.approx([0.1, 0.2])
    assert [each.get_text() for each in zeta.texts] == ["error: no value"]
    flags = [each.status for each in result.checks if each.limit is True]
    assert [each.get_gid() for each in panel(figure, "holds").lines] == flags


def test_the_error_of_a_diff_is_drawn_at_its_ticks(tmp_path):
    paths = [tmp_path / "a.h5", tmp_path / "b.h5"]
    runs = [
        softsim.run({"points": [{"k": k, "c": 60}]}, GAIT, output=path)
        for k, path in zip((200, 210), paths, strict=True)
    ]
    a, b = (np.concatenate([run.points.position_q8, run.points.velocity_q8], axis=2) for run in runs)
    errors = np.abs(a - b).max(axis=(1, 2))
    heights, edges, _ = drawn(softsim.diff(*paths).plot().axes[0], "greatest")[0].get_data()
    assert heights == pytest.approx(np.maximum.reduceat(errors, np.ceil(edges[:-1]).astype(int)))
    assert "They agree" in text_of(softsim.diff(paths[0], paths[0]).plot())


def test_a_long_run_is_capped_and_loses_no_peak(monkeypatch):
    monkeypatch.setattr(envelope, "_VALUES_A_READ", 5000)
    kicks = [{"tick": 31_337, "velocity_q8": [0, -300, 0]}]
    run = softsim.run({"points": [{"k": 200, "c": 60}], "kicks": kicks}, ticks=50_000)
    figure = run.plot()
    time_s, mm = corners(drawn(figure.axes[1], "y")[0]).T
    offset_mm = 1000 * (run.points.position_m - run.points.anchor_m)[:, 0, 1]
    assert len(mm) < 2100
    assert (mm.min(), mm.max()) == (offset_mm.min(), offset_mm.max())
    assert time_s[mm.argmin()] == pytest.approx(run.time[offset_mm.argmin()], abs=0.5)
    assert drawn(figure.axes[3], "clamp")[0].get_ydata()[0] == 93.75
    assert "each 51 ticks" in text_of(figure)


def test_a_thinned_crowd_says_what_is_left_out_and_marks_the_true_peak():
    points = [{"k": 200, "c": 60, "clamp_units": 6 if index < 99 else 1} for index in range(100)]
    run = softsim.run({"points": points}, GAIT, every=50)
    figure = run.plot()
    assert all(each in text_of(figure) for each in ("one tick in 50", "8 of 100 points", "point99"))
    assert (
        drawn(figure.axes[-1], "true peak")[0].get_ydata()[0] == 1000 * run.summary["point99"].peak_offset_m
    )


@pytest.mark.parametrize(
    ("name", "shown"), [(r"$\oops$", r"$\oops$"), ("_a<b>&", "\u200b_a<b>&"), ("髪", r"\u9aea")]
)
def test_a_name_is_drawn_as_it_is(name, shown):
    figure = softsim.run({"points": [{"name": name, "k": 200, "c": 60}]}, ticks=1).plot()
    content = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(content, format="svg")
    assert shown in ElementTree.fromstring(content.getvalue()).itertext()


@pytest.mark.parametrize(("name", "start"), [("plot.png", b"\x89PNG"), ("plot.SVG", b"<?xml")])
def test_a_file_has_the_same_bytes_whatever_the_users_settings(tmp_path, name, start):
    result = softsim.ringdown(preset="chest")
    result.plot(tmp_path / name)
    first = (tmp_path / name).read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9, "savefig.bbox": "tight"}):
        before = dict.copy(matplotlib.rcParams)
        result.plot(tmp_path / name)
        assert dict.copy(matplotlib.rcParams) == before
    assert first.startswith(start)
    assert (tmp_path / name).read_bytes() == first
    assert [each.name for each in tmp_path.iterdir()] == [name]


def test_a_bad_path_is_refused(tmp_path):
    result = softsim.ringdown(k=0, c=60)
    with pytest.raises(softsim.InputError, match=r"\.png or \.svg"):
        result.plot(tmp_path / "plot.pdf")
    with pytest.raises(softsim.Error):
        result.plot(tmp_path / "missing" / "plot.png")
    assert list(tmp_path.iterdir()) == []


def test_a_figure_is_freed():
    figure = weakref.ref(softsim.ringdown(k=0, c=60).plot())
    gc.collect()
    assert figure() is None


def test_matplotlib_is_imported_only_to_plot_and_pyplot_only_to_show():
    code = """if True:
        import sys, softsim
        assert "matplotlib" not in sys.modules and "jinja2" not in sys.modules
        figure = softsim.ringdown(k=0, c=60).plot()
        assert "matplotlib.pyplot" not in sys.modules
        from matplotlib import pyplot
        pyplot.switch_backend("agg")
        shown = []
        pyplot.show = lambda: shown.append(pyplot.gcf())
        figure.show()
        assert shown == [figure]
    """
    execute("python", "-c", code)


def test_a_notebook_shows_a_figure_once_with_or_without_pyplot():
    plot = "import softsim\nsoftsim.ringdown(k=0, c=60).plot()"
    sources = [plot, "from matplotlib import pyplot\npyplot.close(pyplot.figure())", plot]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources])
    nbclient.NotebookClient(notebook, timeout=60).execute()
    pictures = [sum("image/png" in each.get("data", {}) for each in cell.outputs) for cell in notebook.cells]
    assert pictures == [1, 0, 1]
