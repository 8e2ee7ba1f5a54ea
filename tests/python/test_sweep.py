"""A sweep's cells are what the single calls give."""

import itertools
import pickle
import shutil

import numpy as np
import pytest
import xarray

import softsim
from softsim import Between, InputError, SoftsimWarning, sweep
from support import GAIT, REGIONS, real_trace

KICKED = {
    "points": [
        {"name": "tail", "k": 200, "c": 60, "follow": "head", "offset_m": [0, 0.05, 0.12]},
        {"name": "cuff", "frequency_hz": 4, "zeta": 0.3, "follow": "right_hand", "clamp_units": 2},
    ],
    "kicks": [
        {"tick": 30, "part": "tail", "velocity_q8": [0, 300, 0]},
        {"tick": 360, "velocity_q8": [90, 0, 0]},
    ],
}


def one_point(**keys):
    return {"points": [keys]}


def cells_of(grid):
    sizes = grid.error.sizes
    for index in np.ndindex(*sizes.values()):
        yield grid.isel(dict(zip(sizes, index, strict=True)))


def assert_is_run(cell, run):
    assert cell.error.item() == ""
    assert cell.final_hash.item() == run.hash[-1]
    for name in ("rms_offset_m", "peak_offset_m", "clamp_share"):
        assert np.ravel(cell[name]).tolist() == [getattr(each, name) for each in run.summary.values()]


def test_each_cell_has_the_bits_of_a_run_with_every_kernel():
    values = {"k": [0, 200, 3700], "c": [0, 60, 900], "clamp_units": [0, 2, 40]}
    grid, *others = (
        sweep("run", trace=GAIT, follow="right_hand", kernel=each, **values) for each in softsim.kernels()
    )
    assert all(other.identical(grid) for other in others)
    assert isinstance(grid, xarray.Dataset)
    for cell in cells_of(grid):
        scene = one_point(name="plant", **{name: cell[name].item() for name in values})
        run = softsim.run(scene, GAIT, follow="right_hand")
        assert_is_run(cell, run)
        assert cell.warning.item() == "; ".join(each for each in run.warnings if each.startswith("plant"))


def test_cells_on_a_real_recording_have_the_bits_of_runs():
    trace = softsim.Trace(real_trace("beatsaber_steam.bsor"))  # Longer than the kernel takes at once.
    grid = sweep("run", "body", trace, firmness=[0, 3], follow=["head", "right_hand"])
    for cell in cells_of(grid):
        assert_is_run(
            cell, softsim.run("body", trace, firmness=cell.firmness.item(), follow=cell.follow.item())
        )
    assert any("jumps left in" in line for line in grid.attrs["warnings"].splitlines())


def test_the_result_is_labelled_in_the_order_given_and_has_units():
    grid = sweep("run", "body", [GAIT], snap=[True, False], rate_hz=[60, 90, 120], ticks=50)
    assert grid.rms_offset_m.dims == ("trace", "snap", "rate_hz", "point")
    assert grid.final_hash.dims == ("trace", "snap", "rate_hz")
    assert grid.point.values.tolist() == REGIONS
    units = {name: each.attrs.get("units") for name, each in grid.variables.items()}
    assert units.items() >= {
        ("rate_hz", "Hz"),
        ("ticks", "tick"),
        ("rms_offset_m", "m"),
        ("time_to_rest_s", "s"),
    }
    assert sweep("run", trace=GAIT, k=[1, 2], rate_hz=[60, 90], c=[3, 4, 5]).error.dims == (
        "k",
        "rate_hz",
        "c",
    )
    assert pickle.loads(pickle.dumps(grid)).identical(grid)


@pytest.mark.parametrize(
    ("name", "values", "edit"),
    [
        ("points[0].k", [100, 300], lambda scene, value: scene["points"][0].update(k=value)),
        ("points[0].c[2]", [9, 99], lambda scene, value: scene["points"][0].update(c=[60, 60, value, 60])),
        ("points[1].zeta", [0.1, 0.5], lambda scene, value: scene["points"][1].update(zeta=value)),
        ("points[1].follow", ["hips", "head"], lambda scene, value: scene["points"][1].update(follow=value)),
        ("$.kicks[0].tick", [1, 200], lambda scene, value: scene["kicks"][0].update(tick=value)),
        ("unit_m", [0.01, 0.02], lambda scene, value: scene.update(unit_m=value)),
        ("anchor", ["q8", "units"], lambda scene, value: scene.update(anchor=value)),
        ("rate_hz", [30, 144], lambda scene, value: scene.update(rate_hz=value)),
        (
            "clamp_units",
            [1, 3],
            lambda scene, value: [each.update(clamp_units=value) for each in scene["points"]],
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_any_value_of_a_scene_can_vary(name, values, edit):
    grid = sweep("run", KICKED, GAIT, vary={name: values})
    assert not np.array_equal(*grid.rms_offset_m.values)
    for cell, value in zip(cells_of(grid), values, strict=True):
        scene = pickle.loads(pickle.dumps(KICKED))
        edit(scene, value)
        assert_is_run(cell, softsim.run(scene, GAIT))


def test_part_keeps_one_point_with_its_own_kicks_and_the_rest_of_its_spring():
    grid = sweep("run", KICKED, GAIT, part="tail", k_y_down=[200, 900], offset_z_m=[0.12, -0.3])
    for cell in cells_of(grid):
        point = {"k": [200, 200, cell.k_y_down.item(), 200], "offset_m": [0, 0.05, cell.offset_z_m.item()]}
        assert_is_run(cell, softsim.run(KICKED | {"points": [KICKED["points"][0] | point]}, GAIT))
    whole = sweep("run", "body", GAIT, firmness=2)
    regions = sweep("run", trace=GAIT, preset=REGIONS, firmness=2)
    assert regions.rms_offset_m.values.tolist() == whole.rms_offset_m.values.tolist()


@pytest.mark.parametrize("ending", ["moving", "still", "kicked"])
def test_the_time_to_rest_counts_from_the_last_disturbance(ending):
    path = np.sin(np.arange(100) / 5)[:, None] * [0.02, 0.03, 0.01]
    if ending != "moving":
        path = np.vstack([path, np.repeat(path[-1:], 60, axis=0)])
    kicks = [{"tick": 140, "velocity_q8": [0, 77, 0]}] * (ending == "kicked")
    trace = {"time_s": np.arange(len(path)) / 60, "head": path}
    grid = sweep(
        "run", one_point(k=1, c=1) | {"kicks": kicks}, trace, k=[200, 300, 0], c=[60, 80, 700], hold_s=4
    )
    for cell in cells_of(grid):
        stepper = softsim.Stepper(one_point(k=cell.k.item(), c=cell.c.item()) | {"kicks": kicks}, path[0])
        moving = []
        for pose in [*path[1:], *[path[-1]] * 240]:
            stepper.step(pose)
            state = stepper.read()
            moving.append(state.offset_q8.any() or state.velocity_q8.any())
        at_rest = np.inf if moving[-1] else np.flatnonzero(moving)[-1] + 2
        assert cell.time_to_rest_s.item() == (at_rest - (139 if kicks else 99)) / 60
    assert np.isfinite(grid.time_to_rest_s).any()
    assert np.isinf(grid.time_to_rest_s).any()


def test_a_ringdown_cell_is_the_probes_result():
    grid = sweep("ringdown", frequency_hz=[2, 4, 25], zeta=[0.05, 0.4, 2], axis="x")
    assert len(set(grid.status.values.flat)) > 2
    for cell in cells_of(grid):
        alone = softsim.ringdown(frequency_hz=cell.frequency_hz.item(), zeta=cell.zeta.item(), axis="x")
        assert cell.status.item() == alone.status
        found = [
            cell[name].item() for name in ("measured_zeta", "zeta_low", "zeta_high", "measured_natural_hz")
        ]
        if mode := alone.measured:
            assert found == [mode.zeta, *mode.intervals["zeta"], mode.natural_hz]
        else:
            assert np.isnan(found).all()


def test_a_deadzone_cell_is_the_probes_result():
    for cell in cells_of(sweep("deadzone", k=[0, 200, 300, 2435], c=[80, 640], clamp_units=1, timing=True)):
        alone = softsim.deadzone(k=cell.k.item(), c=cell.c.item(), clamp_units=1)
        y = alone.axes["y"]
        assert (cell.verdict.item(), cell.rests.item()) == (alone.verdict, alone.rests)
        assert (cell.y_cycle_count.item(), cell.complete.item()) == (y.cycle_count, y.complete)
        np.testing.assert_equal(cell.y_widest_cycle_m.item(), y.cycles[0].amplitude_m if y.cycles else np.nan)
        np.testing.assert_equal(cell.worst_time_to_rest_s.item(), alone.worst_time_to_rest_s or np.nan)


def test_a_response_cell_is_the_probes_result():
    for cell in cells_of(sweep("response", trace=GAIT, preset=["hair", "belly"], drive_hz=[1, 4.3])):
        hz = cell.drive_hz.item()
        alone = softsim.response(preset=cell.preset.item(), trace=GAIT, min_hz=hz, max_hz=hz)
        assert cell.measured_gain.item() == alone.frequencies[0].measured.gain
        assert cell.predicted_phase_rad.item() == alone.frequencies[0].predicted.phase_rad
        assert (cell.resonates.item(), cell.clamp_share.item()) == (
            alone.resonates,
            alone.recording.clamp_share,
        )


def test_a_conservation_cell_is_the_probes_result():
    for cell in cells_of(sweep("conservation", KICKED, GAIT, snap=[True, False])):
        alone = softsim.conservation(KICKED, GAIT, snap=cell.snap.item())
        assert cell.passed.item() is alone.passed
        assert cell.energy_snap_q8.values.tolist() == [each.energy_q8["snap"] for each in alone.points]
    lags = sweep("conservation", k=200, c=[60, 400], speed_m_s=0.5, ticks=1).y_lag_m.values
    assert lags == pytest.approx([0.5 / 60 * (c / 200 - 1) for c in (60, 400)], rel=0.05)


def test_a_check_cell_keeps_the_scenes_limits_and_waivers():
    scene = one_point(name="tail", k=1, c=1) | {
        "limits": {"tail": {"clamp_share": [0, 0.001]}},
        "waivers": [{"check": "tail/rests", "reason": "too small to see"}],
    }
    grid = sweep("check", scene, GAIT, k=300, c=80, clamp_units=[1, 12])
    assert grid.passed.values.tolist() == [False, True]
    assert grid.missed.values.tolist() == ["tail/clamp_share", ""]
    assert grid.waived_count.values.tolist() == [1, 1]


def test_samples_are_seeded_and_more_of_them_keep_the_first():
    ranges = {"k": Between(100, 103), "c": [40, 60], "offset_y_m": Between(0.001, 1, log=True)}
    many = sweep("run", trace=GAIT, samples=400, ticks=30, **ranges)
    assert many.isel(sample=slice(20)).equals(sweep("run", trace=GAIT, samples=20, ticks=30, **ranges))
    assert not np.array_equal(
        many.k, sweep("run", trace=GAIT, samples=400, sample_seed=1, ticks=30, **ranges).k
    )
    assert set(zip(many.k.values, many.c.values, strict=True)) == set(
        itertools.product(range(100, 104), [40, 60])
    )
    assert np.histogram(np.log10(many.offset_y_m), [-3, -2, -1, 0])[0] == pytest.approx([133] * 3, abs=30)
    for cell in cells_of(many.isel(sample=slice(5))):
        scene = one_point(k=cell.k.item(), c=cell.c.item(), offset_m=[0, cell.offset_y_m.item(), 0])
        assert_is_run(cell, softsim.run(scene, GAIT, ticks=30))


def test_the_thread_count_changes_nothing():
    values = {"k": range(0, 3600, 30), "c": range(0, 1000, 10), "snap": [True, False]}
    assert sweep("run", trace=GAIT, threads=1, **values).identical(
        sweep("run", trace=GAIT, threads=7, **values)
    )


def test_a_bad_cell_has_its_reason_and_no_figures():
    kicked = one_point(k=200, c=60) | {"kicks": [{"tick": 7, "velocity_q8": [0, 0, 0]}]}
    with pytest.warns(SoftsimWarning) as warned:
        grid = sweep(
            "run", kicked, ticks=9, clamp_units=[-1, 6], vary={"kicks[0].velocity_q8[0]": [2**40, 50]}
        )
    assert "3 of 4 cells failed" in str(warned[0].message)
    assert grid.error.values[0, 1].startswith("clamp_units: -1 is out of range")
    assert grid.error.values[1, 0].startswith('tick 7, point "point0": a jump')
    assert (np.isnan(grid.time_to_rest_s) == (grid.error != "")).all()
    assert (np.isnan(grid.rms_offset_m) == (grid.final_hash == 0)).all()
    probed = sweep("ringdown", preset=["hair", "hare"], amplitude_q8=[1000, 9999])
    assert (probed.error != "").values.tolist() == [[False, True], [True, True]]


def test_a_bad_recording_among_several_fails_only_its_own_cells(tmp_path):
    (tmp_path / "notes.csv").write_text("no,recording\n1,2\n")
    twin = shutil.copy(GAIT, tmp_path)
    grid = sweep("run", trace=[GAIT, tmp_path / "notes.csv", "absent.bsor", twin], k=[100, 200], c=60)
    assert grid.trace.values.tolist() == ["gait.csv (0)", "notes.csv", "absent.bsor", "gait.csv (3)"]
    assert "no header line" in grid.error.values[1, 0]
    assert "no such file" in grid.error.values[2, 1]
    assert grid.final_hash.values[0].tolist() == grid.final_hash.values[3].tolist() != [0, 0]


@pytest.mark.parametrize(
    ("arguments", "keywords", "words"),
    [
        (["ringdwn"], {"k": 1, "c": 1}, 'Did you mean "ringdown"'),
        (["body"], {}, 'sweep("run", "body"'),
        (["ringdown"], {"k": [1, 2]}, "no plant is given"),
        (["ringdown"], {"k": 1, "c": 1, "clamp": 2}, '"clamp_units"'),
        (["ringdown"], {"k": 1, "c": 1, "zeta": 0.1}, "two ways"),
        (["ringdown"], {"k": [], "c": 1}, "no values"),
        (["ringdown"], {"k": [1.5, 2], "c": 1}, "1.5 is not an exact whole number"),
        (["ringdown"], {"k": [200, 80, 700, 200], "c": 1}, "k_y_down"),
        (["ringdown"], {"k": [[200, 80, 700, 300]], "c": 1}, "k_y_down"),
        (["ringdown"], {"k": Between(1, 9), "c": 1}, "samples=N"),
        (["ringdown"], {"k": Between(9, 1), "c": 1, "samples": 5}, "no interval"),
        (["ringdown"], {"k": 1, "c": 1, "samples": 5}, "no parameter varies"),
        (["ringdown"], {"k": range(10**5), "c": range(10**5)}, "10,000,000,000 plants"),
        (["ringdown"], {"k": 200, "c": 60, "side": ["up", "down"]}, "every cell failed"),
        (["ringdown"], {"k": np.ma.array([1, 2], mask=[0, 1]), "c": 1}, "masked"),
        (["ringdown"], {"k": [1, 2], "c": 1, "axis": "w"}, "Give x, y or z"),
        (["ringdown", "body"], {"firmness": [0, 1]}, "part='hair'"),
        (["ringdown", "body", GAIT], {"part": "hair"}, "keeps the anchor still"),
        (["ringdown"], {"preset": "chest", "zeta": [0.1, 0.2]}, "both frequency_hz and zeta"),
        (["run", "body"], {"firmness": [0, 1]}, "nothing drives the scene"),
        (["run", "body", GAIT], {"k": [1, 2]}, "with part"),
        (["run", "body", GAIT], {"offset_x_m": [0, 1]}, "a body's do not"),
        (["run", "body", "absent.bsor"], {}, "no such file"),
        (["run", "body", []], {}, "the list is empty"),
        (["run", KICKED, GAIT], {"vary": {"points[2].k": [1, 2]}}, "a list of 2"),
        (["run", KICKED, GAIT], {"vary": {"points[0].clamp": [1, 2]}}, '"clamp_units"'),
        (["run", KICKED, GAIT], {"vary": {"points[0].k": [1, 2]}, "k": 5}, "k sets that too"),
        (["run", KICKED, GAIT], {"vary": {"points[1].k": [1, 2]}}, "frequency_hz"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_sweep_that_is_wrong_as_a_whole_is_refused(arguments, keywords, words, tmp_path):
    with pytest.raises(InputError) as refusal:
        sweep(*arguments, output=tmp_path / "sweep.nc", **keywords)
    assert words in str(refusal.value)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "keywords", [{"k": ["1", "2"]}, {"k": [1, "2"]}, {"k": True}, {"snap": [0, 1]}], ids=str
)
def test_a_value_of_the_wrong_kind_is_a_type_error(keywords):
    with pytest.raises(TypeError, match=next(iter(keywords))):
        sweep("ringdown", **{"k": 200, "c": 60} | keywords)


def test_a_region_keeps_the_warnings_of_its_body():
    alone = softsim.ringdown(preset="hair", rate_hz=90).warnings
    assert sweep("ringdown", preset="hair", rate_hz=[60, 90]).warning.values.tolist() == ["", *alone]
    assert sweep("run", trace=GAIT, preset="hair", rate_hz=90, k=100).warning.item() == alone[0]


def test_a_dimension_that_changes_nothing_is_a_warning():
    with pytest.warns(SoftsimWarning) as warned:
        sweep("ringdown", KICKED, part="tail", vary={"points[1].zeta": [0.1, 0.5], "points[0].k": [200, 250]})
    assert [str(each.message).partition(" changes no result")[0] for each in warned] == ["points[1].zeta"]


@pytest.mark.parametrize("drop", [False, True])
def test_a_masked_sweep_keeps_its_hashes_and_can_be_drawn_and_exported(drop, tmp_path):
    grid = sweep("run", trace=GAIT, k=[100, 200, 300], c=[40, 80])
    some = grid.where((grid.k > 100) & (grid.k + grid.c < 380), drop=drop)
    assert some.final_hash.sel(k=300).values.tolist() == [grid.final_hash.sel(k=300, c=40).item(), 0]
    assert np.isfinite([line.get_ydata() for line in some.plot().axes[0].lines]).sum() == 3
    some.to_csv(tmp_path / "some.csv")
    assert (tmp_path / "some.csv").read_text().splitlines()[-1].endswith(",,,,,0x0000000000000000,,")


def test_a_map_gives_uneven_values_equal_cells_and_says_what_it_leaves_out():
    c = [*range(0, 400, 50), 900]
    figure = sweep(
        "run", trace=GAIT, k=range(100, 400, 20), c=c, clamp_units=range(8), snap=[True, False]
    ).plot()
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == list(map(str, c))
    assert "the first 12 of 16 panels" in figure.get_supxlabel()


def test_the_bar_counts_cells(capsys):
    sweep("ringdown", k=range(200, 207), c=60, progress=True)
    assert "7/7" in capsys.readouterr().err
    sweep("ringdown", k=range(200, 207), c=60)
    assert capsys.readouterr().err == ""


def test_a_plot_shows_each_cell_where_it_belongs():
    grid = sweep("run", trace=GAIT, k=range(400, 100, -20), c=range(40, 400, 30), clamp_units=[2, -1])
    first, second, bar = grid.plot(metric="peak_offset_m").axes
    assert (first.get_xlabel(), first.get_title("left")) == ("k (1/1024)", "clamp_units 2")
    assert (second.texts[0].get_text(), bar.get_ylabel()) == ("no value", "peak_offset_m (m)")
    good = grid.sel(clamp_units=2).sortby("k")
    brightness = good.plot().axes[0].collections[0].get_array()[..., 1]  # Viridis grows greener throughout.
    assert np.corrcoef(brightness.ravel(), good.rms_offset_m.values.T.ravel())[0, 1] > 0.99
    (line,) = good.sel(c=70).plot(metric="clamp_share").axes[0].lines
    assert line.get_ydata().tolist() == good.clamp_share.sel(c=70).values.tolist()
    with pytest.raises(InputError, match='Did you mean "clamp_share"'):
        grid.plot(metric="clamp_shar")


def test_a_plot_of_verdicts_counts_them():
    drawn = sweep("deadzone", k=Between(200, 480), c=Between(40, 200), clamp_units=1, samples=40)
    labels = {text.get_text() for text in drawn.plot().legends[0].get_texts()}
    assert labels == {
        f"{verdict}: {int((drawn.verdict == verdict).sum())}" for verdict in ("rests", "cycles")
    }
