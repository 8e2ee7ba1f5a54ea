"""The VR body from Python gives what the command prints and what the run file holds."""

import dataclasses
import json
import pickle

import h5py
import numpy as np
import pytest
from chain_scenes import write_avatar

import softsim
from humanoids import dance
from support import CORPORA, dataset_names, real_trace, report, same_bits, write_csv, write_json
from vr_rigs import NO_PLAYER, ONE_HAND, RIGHT, SABRE, keyed, path, standing, wall

TIME = np.arange(271) / 90
SWING = standing(right_hand=path(RIGHT, x=keyed((0, 0), (0.3, 0), (0.6, 0.45), (1.2, 0.45), (1.4, 0))))
TRACKS = {name: poses(TIME) for name, poses in SWING.items()}
PAD = {"name": "pad", "position_m": [-2, 1, 0], "radius_m": 0.1}
GRAB = {"hand": "right_hand", "prop": "sabre", "tick": 150, "release_tick": 250}
ROOM = {"props": [SABRE], "pads": [PAD], "obstacles": [wall(0.55)], "grabs": [GRAB]}
SCENE = {"rate_hz": 90, "vr_body": ROOM}
READING = {"units": "m", "axes": "openxr"}
GROUPS = ("bodies", "chasers", "arms", "player")


@pytest.fixture
def take(tmp_path):
    return write_csv(tmp_path / "take.csv", TIME, **TRACKS)


@pytest.fixture
def scene(tmp_path):
    return write_json(tmp_path / "room.json", SCENE)


@pytest.fixture
def printed(scene, take):
    def command(name, *flags, **options):
        return report(name, scene, "--trace", take, "--units", "m", "--axes", "openxr", *flags, **options)

    return command


def assert_holds(result, keys):
    """`result` has every key with its value, and nothing else but None."""
    if dataclasses.is_dataclass(result):
        fields = {name: value for name, value in vars(result).items() if name in keys or value is not None}
        assert fields.keys() == keys.keys()
        for name in keys:
            assert_holds(fields[name], keys[name])
    elif isinstance(keys, dict):
        assert result.keys() == keys.keys()
        for name in keys:
            assert_holds(result[name], keys[name])
    elif isinstance(keys, list):
        for each, expected in zip(result, keys, strict=True):
            assert_holds(each, expected)
    else:
        assert result == keys


def test_the_findings_have_every_key_that_the_command_prints(scene, take, printed):
    vr = softsim.run(scene, take, **READING).vr
    assert_holds(vr, printed("run")["vr"])
    assert [each.role for each in vr.bodies] == ["hand", "hand", "prop", "pad", "torso"]
    assert [each.name for each in vr.steered] == ["left_hand", "right_hand", "torso"]
    assert vr.body("right_hand").peak_lag_m > 0.1
    assert [(each.tick, each.kind) for each in vr.incidents] == [
        (150, "release"),
        (150, "grab"),
        (250, "release"),
    ]
    with pytest.raises(softsim.InputError, match="right_hand"):
        vr.body("right_hnad")


@pytest.mark.parametrize("every", [1, 7])
def test_every_stored_array_is_offered_fresh_and_opened(scene, take, printed, tmp_path, every):
    file = tmp_path / "cli.h5"
    printed("run", "--every", every, "-o", file)
    fresh = softsim.run(scene, take, every=every, **READING)
    fresh.save(tmp_path / "saved.h5")
    assert (tmp_path / "saved.h5").read_bytes() == file.read_bytes()
    with h5py.File(file) as opened:
        names = [name for name in dataset_names(file) if name[:3] == "vr/" and not opened[name].is_scale]
        stored = {name: opened[name][...] for name in names}
    assert len(stored) == 29
    for run in (fresh, softsim.open(file)):
        table = run.to_xarray()
        for name, values in stored.items():
            values = values.astype(str) if values.dtype.kind == "S" else values
            key = name.rpartition("/")[2]
            groups = [run.vr_events] if "/events/" in name else [getattr(run, each) for each in GROUPS]
            (array,) = [getattr(group, key) for group in groups if hasattr(group, key)]
            assert np.array_equal(array, values)
            assert not array.flags.writeable
            assert np.array_equal(table[name.replace("/", "_")], values)
        assert (run.bodies.index("torso"), run.chasers.index("torso")) == (4, 3)
        assert run.arms.name.tolist() == ["left_hand", "right_hand"]
        assert same_bits(table.vr_lag_m.sel(chaser="torso"), run.chasers.lag_m[:, 3])
        assert table.vr_torque_n_m.attrs["units"] == "N m"
        assert len(run.vr_events) == len(stored["vr/events/tick"])
    assert fresh.to_xarray().identical(softsim.open(file).to_xarray().load())


def test_what_a_scene_lacks_is_said():
    points = softsim.run({"points": [{"k": 200, "c": 60}]}, ticks=5)
    assert points.vr is None
    assert points.conservation.vr is None
    assert not any(hasattr(points, name) for name in (*GROUPS, "vr_events"))
    with pytest.raises(softsim.InputError, match="no VR body"):
        _ = points.bodies
    hand = softsim.run({"vr_body": ONE_HAND}, ticks=5)
    assert hand.chasers.name.tolist() == ["right_hand"]
    assert not hasattr(hand, "arms")
    assert (hand.vr_events.position_m.shape, (hand.vr_events.kind == "snap").sum()) == ((0, 3), 0)
    ball = softsim.run({"vr_body": NO_PLAYER | {"props": [{"name": "ball"}]}}, ticks=5)
    assert not hasattr(ball, "chasers")
    assert ball.vr.steered == ()


@pytest.mark.parametrize(
    "keywords",
    [{"force_n": 40, "torque_n_m": 2}, {"steering": "spring"}, {"hand_frequency_hz": 4, "hand_zeta": 0.5}],
    ids=str,
)
def test_the_keywords_for_hands_are_the_commands_options(scene, take, printed, keywords):
    flags = [word for key, value in keywords.items() for word in (f"--{key.replace('_', '-')}", value)]
    expected = printed("run", *flags)
    assert expected["final_hash"] != printed("run")["final_hash"]
    run = softsim.run(scene, take, **keywords, **READING)
    assert run.findings["final_hash"] == expected["final_hash"]
    assert_holds(softsim.check(scene, take, **keywords, **READING).vr, expected["vr"])
    ledgers = softsim.conservation(scene, take, **keywords, **READING)
    assert ledgers
    assert_holds(ledgers.vr, printed("conservation", *flags)["vr"])
    assert_holds(run.conservation.vr, expected["vr"]["ledger"])


def test_a_runs_conservation_does_not_close_if_its_vr_ledger_does_not():
    run = softsim.run("vr-body", ticks=5)
    run.findings["vr"]["ledger"]["closes"] = False
    assert not run.conservation


def test_tune_gives_the_least_budget(scene, take, printed, tmp_path):
    limit = {"max_lag_m": 0.02, "percentile": 60, "part": "right_hand"}
    tuned = softsim.tune(scene, trace=take, output=tmp_path / "tuned.json", **limit, **READING)
    assert isinstance(tuned, softsim.VrTuning)
    assert_holds(tuned, printed("tune", "--max-lag", 0.02, "--percentile", 60, "--part", "right_hand"))
    assert f"{tuned.force_n:g} N keeps" in tuned._repr_html_()
    for force_n, keeps_up in ((tuned.force_n, True), (tuned.failing_force_n, False)):
        lag_m = softsim.run(scene, take, force_n=force_n, **READING).chasers.lag_m[1:, 1]
        assert (np.mean(lag_m <= 0.02) >= 0.6) == keeps_up
    written = json.loads((tmp_path / "tuned.json").read_text())["vr_body"]
    assert (written["left_hand"]["force_n"], written["right_hand"]["force_n"]) == (90, tuned.force_n)


def test_a_stepper_gives_a_runs_bits_also_after_pickling():
    scene = SCENE | {"points": [{"follow": "right_hand", "k": 200, "c": 60}]}
    run = softsim.run(scene, {"time_s": TIME, **TRACKS}, force_n=50)
    rows = np.concatenate([run["input/position_m"], run["input/rotation"]], axis=2)
    poses = [dict(zip(run["input/tracker"].tolist(), row, strict=True)) for row in rows]
    stepper = softsim.Stepper(scene, poses[0], force_n=50)
    assert stepper.bodies == tuple(run.bodies.name)
    chasers = [run.bodies.index(name) for name in run.chasers.name]
    for tick, pose in enumerate(poses):
        if tick:
            stepper.step(pose)
        if tick % 20 == 0:
            stepper = pickle.loads(pickle.dumps(stepper))
        state = stepper.read()
        assert state.hash == run.hash[tick]
        for name in ("position_m", "rotation", "velocity_m_s", "spin_rad_s"):
            assert same_bits(getattr(state, f"body_{name}"), getattr(run.bodies, name)[tick])
        assert same_bits(state.body_lag_m[chasers], run.chasers.lag_m[tick])
        assert same_bits(state.position_m, run.points.position_m[tick])
        assert state.body_holds == ("", "sabre" if tick < 250 else "", "", "", "")


def test_stored_runs_are_verified_and_compared_by_their_bodies(scene, take, tmp_path):
    for name, force_n in (("a.h5", 90), ("b.h5", 80)):
        softsim.run(scene, take, force_n=force_n, output=tmp_path / name, **READING)
    (verified,) = softsim.verify(tmp_path / "a.h5").files
    assert (verified.passed, verified.points, verified.rigid_bodies) == (True, 0, 5)
    softsim.export(tmp_path / "a.h5", tmp_path / "a.csv")
    assert softsim.diff(tmp_path / "a.h5", tmp_path / "a.csv").parts == 5
    assert softsim.diff(tmp_path / "a.h5", tmp_path / "a.csv")
    a, b = (softsim.open(tmp_path / name).bodies.position_m for name in ("a.h5", "b.h5"))
    first = softsim.diff(tmp_path / "a.h5", tmp_path / "b.h5").first_difference
    assert first.tick == np.argmax((a != b).any(axis=(1, 2))) > 0
    assert_holds(softsim.conservation(tmp_path / "a.h5").vr, softsim.info(tmp_path / "a.h5")["vr"]["ledger"])


def test_a_model_plays_an_animation_under_the_headset(take, tmp_path):
    model, animation = write_avatar(tmp_path / "avatar.gltf"), tmp_path / "dance.bvh"
    dance(animation)
    run = softsim.run(model, take, animation=animation, **READING)
    flags = ("--trace", take, "--units", "m", "--axes", "openxr")
    assert run.hash[-1] == int(report("run", model, *flags, "--animation", animation)["final_hash"], 16)
    assert run.hash[-1] != softsim.run(model, take, **READING).hash[-1]
    assert run.vr.has_avatar
    assert run.to_xarray().vr_rotation.xyzw.equals(run.to_xarray().chains_rotation.xyzw)


def test_a_trace_lists_its_grips(take):
    header, *rows = take.read_text().splitlines()
    rows = [f"{row},{int(index % 100 > 50)}" for index, row in enumerate(rows)]
    take.write_text("\n".join([header + ",right_hand_grip", *rows]) + "\n")
    (grip,) = softsim.Trace(take, **READING).info.grips
    assert vars(grip) == {"tracker": "right_hand", "column": "right_hand_grip", "presses": 3}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: softsim.ringdown("vr-body"), "only a VR body"),
        (lambda: softsim.deadzone("vr-body"), "only a VR body"),
        (lambda: softsim.response("vr-body"), "only a VR body"),
        (lambda: softsim.rates("vr-body"), "only a VR body"),
        (lambda: softsim.Stepper("vr-body").kick([0, 1, 0]), "VR body"),
        (lambda: softsim.tune("vr-body"), "Give max_lag_m"),
        (lambda: softsim.run("vr-body", ticks=1, force_n=-1), "^force_n: "),
        (lambda: softsim.run("vr-body", ticks=1, hand_frequency_hz=-1), "^hand_frequency_hz: "),
        (lambda: softsim.run("body", ticks=1, torque_n_m=1), "no hand to act on"),
        (lambda: softsim.run("vr-body", ticks=1, animation=CORPORA / "a.bvh"), "^animation: "),
    ],
)
def test_what_does_not_apply_is_refused_in_pythons_words(call, words):
    with pytest.raises(softsim.InputError, match=words):
        call()


def test_each_result_says_what_it_is(scene, take):
    run = softsim.run(scene, take, **READING)
    assert repr(run) == "<Run: room.json on take.csv, a VR body, 270 ticks at 90 Hz>"
    assert repr(run.arms) == "<Arms: left_hand, right_hand, 271 rows>"
    assert repr(run.vr.body("left_hand")).startswith("<SteeredSummary: left_hand with 90 N lags 0.00 mm")
    assert f"{1000 * run.vr.body('right_hand').peak_lag_m:.2f}" in run.vr._repr_html_()
    assert repr(softsim.Stepper("vr-body")).startswith("<Stepper: a VR body following head, left_hand")


@pytest.mark.filterwarnings("ignore::softsim.SoftsimWarning")
def test_the_findings_on_a_real_recording_are_those_of_its_arrays():
    take = real_trace("beatsaber_steam.bsor")
    run = softsim.run("vr-body", take)
    assert_holds(run.vr, report("run", "vr-body", "--trace", take)["vr"])
    for body in run.vr.steered:
        at = run.chasers.index(body.name)
        assert body.peak_lag_m == run.chasers.lag_m[:, at].max()
        assert body.lag_p99_m == pytest.approx(np.percentile(run.chasers.lag_m[1:, at], 99), 0.02, 1e-6)
        assert body.force_budget_share == run.chasers.at_force_budget[1:, at].mean()
