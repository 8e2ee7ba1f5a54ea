"""Chains, colliders and models through the module."""

import dataclasses
import json
import pickle

import numpy as np
import pytest
from chain_scenes import CLIPPING, MATCHED, MIXED, TAIL, fringe, real_model, write_avatar

import softsim
from support import GAIT, cli, real_trace, report, same_bits, write_json


@pytest.fixture(scope="module")
def avatar(tmp_path_factory):
    return write_avatar(tmp_path_factory.mktemp("model") / "avatar.gltf")


def as_json(result):
    return json.loads(json.dumps(dataclasses.asdict(result)))


def test_a_models_run_is_the_commands_file_and_reads_back_alike(avatar, tmp_path):
    run = softsim.run(avatar, GAIT, profile="univrm", scale=1.5)
    run.save(tmp_path / "a.h5")
    cli("run", avatar, "--trace", GAIT, "--profile", "univrm", "--scale", 1.5, "-o", tmp_path / "b.h5")
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()
    opened = softsim.open(tmp_path / "b.h5")
    assert opened.rig == run.rig
    assert (run.rig.profile, run.rig.profile_checked) == ("univrm", False)
    assert "never run against its engine" in repr(run.rig)
    assert opened.to_xarray().identical(run.to_xarray())
    assert softsim.verify(tmp_path / "a.h5").files[0].chains == 1
    for each in (run, opened):
        assert repr(each) == "<Run: avatar.gltf on gait.csv, 1 chain, a VR body, 360 ticks at 60 Hz>"
        assert each.chains.name.tolist() == ["hair0", "hair1", "hair2"]
        assert each.chains.parent.tolist() == [-1, 0, 1]
        assert np.linalg.norm(np.diff(each.chains.position_m, axis=1), axis=2) == pytest.approx(0.15)
        assert not each.chains.rotation.flags.writeable
        head = each.humanoid.position_m[:, each.humanoid.name.tolist().index("head")]
        assert each.colliders.start_m[:, 0] == pytest.approx(head)


def test_the_depths_are_those_of_the_geometry_and_the_findings_are_their_worst():
    run = softsim.run(CLIPPING, GAIT)
    joints, centre = run.chains.position_m, run.colliders.start_m
    shares = np.linspace(0, 1, 2001)[:, None]
    shaft = joints[:, 1:2] + shares * (joints[:, 2:3] - joints[:, 1:2])
    depth_m = np.maximum(0.08 - np.linalg.norm(shaft - centre, axis=2).min(axis=1), 0)
    assert run.clipping.shaft_m[:, 2] == pytest.approx(depth_m, abs=1e-6)
    (chain,) = run.rig.clipping
    assert chain is run.rig.chain("tail")
    assert chain.depth_m == run.clipping.depth_m.max() > 0.003
    assert chain.deepest.tick == run.clipping.depth_m.max(axis=1).argmax()
    assert chain.deepest.collider == run.colliders.name[0] == "ball"
    assert chain.touch_share == run.chains.touched[1:].any(axis=1).mean()


def test_a_dataset_has_the_points_and_the_chains_side_by_side():
    run = softsim.run(MIXED, GAIT, every=4)
    data = run.to_xarray()
    assert data.position_m.dims == ("tick", "point", "xyz")
    assert data.chains_rotation.dims == ("tick", "joint", "xyzw")
    assert same_bits(data.colliders_end_m.sel(collider="ball"), run.colliders.end_m[:, 0])
    assert (data.clipping_shaft_m.units, data.sizes["tick"]) == ("m", 91)
    assert "point" not in softsim.run(CLIPPING, ticks=1).to_xarray().dims


def test_a_chain_is_found_by_its_name():
    run = softsim.run(fringe(3), ticks=1)
    assert run.chains.joints_of("lock1") == slice(3, 6)
    for find in (run.chains.joints_of, run.rig.chain):
        with pytest.raises(softsim.InputError, match=r"no chain 'lokc1'.*lock1"):
            find("lokc1")


@pytest.mark.parametrize(
    ("scene", "names"),
    [
        ("body", ["chains", "colliders", "humanoid", "clipping", "rig"]),
        ({"chains": [TAIL]}, ["colliders", "humanoid", "conservation"]),
    ],
)
def test_a_run_says_what_its_scene_lacks(scene, names):
    run = softsim.run(scene, ticks=1)
    for name in names:
        assert not hasattr(run, name)
        with pytest.raises(softsim.InputError, match="the scene has no"):
            getattr(run, name)


@pytest.mark.parametrize(
    ("command", "kind", "keywords", "options"),
    [
        ("ringdown", softsim.ChainRingdown, {"profile": "godot"}, ["--profile", "godot"]),
        ("rates", softsim.ChainRates, {"trace": GAIT, "scale": 2}, ["--trace", GAIT, "--scale", 2]),
        ("tune", softsim.ModelTuning, {"trace": GAIT, "to_scale": 2}, ["--trace", GAIT, "--to-scale", 2]),
    ],
)
def test_a_result_has_every_key_that_the_command_prints(avatar, command, kind, keywords, options):
    result = getattr(softsim, command)(avatar, **keywords)
    assert type(result) is kind
    assert as_json(result) == report(command, avatar, *options, status=0 if result else 1)


def test_a_check_has_the_findings_of_its_rig(tmp_path):
    scene = write_json(tmp_path / "scene.json", MIXED)
    result = softsim.check(scene, GAIT)
    assert not result
    assert as_json(result.rig) == report("check", scene, "--trace", GAIT, status=1)["rig"]
    outcome = next(each for each in result.checks if each.name == "tail/shaft_penetration_m")
    assert (outcome.status, outcome.value) == ("failed", result.rig.chain("tail").shaft.depth_m)
    assert softsim.check({"points": MIXED["points"]}, ticks=1).rig is None


def test_a_matched_chain_rings_as_asked_at_any_rate():
    measured = softsim.ringdown(MATCHED).measured
    assert (measured.natural_hz, measured.zeta) == pytest.approx((3, 0.2), rel=1e-3)
    assert softsim.rates({"chains": MATCHED["chains"]}, GAIT, rates_hz=[45, 240])


def test_in_a_mixed_scene_a_probe_is_of_the_points_unless_a_chain_is_named():
    assert type(softsim.ringdown(MIXED)) is softsim.Ringdown
    assert softsim.ringdown(MIXED, part="tail").chain("tail").status == "ok"
    assert type(softsim.rates(MIXED, GAIT, rates_hz=60, substeps=1)) is softsim.Rates
    assert type(softsim.rates(MIXED, GAIT, rates_hz=[30, 60], part="tail")) is softsim.ChainRates


def test_a_tuned_model_differs_only_by_its_changes(avatar, tmp_path):
    result = softsim.tune(avatar, trace=GAIT, to_rate_hz=144, output=tmp_path / "new.gltf")
    assert result.chain("ponytail").after.error_m < result.chain("ponytail").before.error_m
    expected = json.loads(avatar.read_text())
    for change in result.changes:
        place = expected
        *way, last = change.pointer.split("/")[1:]
        for step in way:
            place = place[int(step) if step.isdigit() else step]
        place[last] = change.after
    assert json.loads((tmp_path / "new.gltf").read_text()) == expected != json.loads(avatar.read_text())


def test_a_model_in_a_dict_is_found_from_the_current_folder(avatar, monkeypatch, tmp_path):
    monkeypatch.chdir(avatar.parent)
    run = softsim.run({"model": avatar.name}, GAIT)
    assert run.hash[-1] == softsim.run(avatar, GAIT).hash[-1]
    monkeypatch.chdir(tmp_path)
    run.save("run.h5")
    assert softsim.open("run.h5")["model/glb"].tobytes().startswith(b"glTF")
    with pytest.raises(FileNotFoundError):
        softsim.run({"model": avatar.name}, ticks=1)


def test_a_run_is_baked_with_or_without_its_model(avatar, tmp_path):
    for keep_model in (True, False):
        softsim.run(avatar, GAIT, output=tmp_path / "run.h5", keep_model=keep_model)
        softsim.export(tmp_path / "run.h5", tmp_path / "baked.glb")
        content = (tmp_path / "baked.glb").read_bytes()
        document = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
        moved = {
            document["nodes"][each["target"]["node"]]["name"]
            for each in document["animations"][-1]["channels"]
        }
        assert {"hair0", "hair1"} <= moved
        assert ("VRMC_vrm" in document.get("extensions", {})) == keep_model


def test_a_diff_finds_the_joint_that_differs(tmp_path):
    softsim.run(CLIPPING, GAIT, output=tmp_path / "a.h5")
    run = softsim.run(
        CLIPPING | {"chains": [TAIL | {"stiffness": [0.5, 0.6]}]}, GAIT, output=tmp_path / "b.h5"
    )
    result = softsim.diff(tmp_path / "a.h5", tmp_path / "b.h5")
    assert [each.part for each in result.first_by_part] == [run.chains.name[-1]]
    assert result.plot().axes[0].patches


@pytest.mark.parametrize("scene", [MATCHED, MIXED])
def test_a_stepper_gives_a_runs_joints(scene):
    run = softsim.run(scene, GAIT, ticks=90)
    poses = np.concatenate([run["input/position_m"], run["input/rotation"]], axis=2)[:, 0]
    stepper = softsim.Stepper(scene, poses[0])
    for tick, pose in enumerate(poses[1:]):
        stepper = pickle.loads(pickle.dumps(stepper)) if tick == 45 else stepper
        stepper.step(pose)
    state = stepper.read()
    assert stepper.joints == tuple(run.chains.name)
    assert "3 joints following head" in repr(stepper)
    assert state.hash == run.hash[-1]
    assert same_bits(state.joint_position_m, run.chains.position_m[-1])
    assert same_bits(state.joint_rotation, run.chains.rotation[-1])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: softsim.deadzone(MATCHED), "only chains"),
        (lambda: softsim.response(MATCHED), "only chains"),
        (lambda: softsim.conservation(MATCHED), "only chains"),
        (lambda: softsim.Stepper(MATCHED).kick([0, 1, 0]), "only chains"),
        (lambda: softsim.tune(MATCHED, to_rate_hz=90), "a model's own file"),
        (lambda: softsim.rates(MATCHED, substeps=2), "^substeps: chains"),
        (lambda: softsim.run("body", ticks=1, profile="godot"), "^profile: it is for chains"),
        (lambda: softsim.sweep("check", scene=MIXED, rate_hz=[30, 60]), "a sweep is of points"),
    ],
)
def test_what_is_for_one_kind_of_part_refuses_the_other(call, words):
    with pytest.raises(softsim.InputError, match=words):
        call()


def test_a_notebooks_table_has_the_figures_and_keeps_names_as_text(avatar):
    scene = CLIPPING | {"chains": [CLIPPING["chains"][0] | {"name": "<i>$x$"}]}
    rig = softsim.run(scene, GAIT).rig
    assert f"<td>{1000 * rig.chains[0].depth_m:.2f}</td>" in rig._repr_html_()
    for result in (rig, softsim.ringdown(scene), softsim.rates(scene, GAIT, rates_hz=[30, 60])):
        assert "<td>&lt;i&gt;<span>$</span>x<span>$</span></td>" in result._repr_html_()
    assert "<td>hitRadius</td><td>0.02</td><td>0.04</td>" in softsim.tune(avatar, to_scale=2)._repr_html_()
    assert "40 of 41 rows" in softsim.ringdown(fringe(41))._repr_html_()


def test_a_real_avatar_on_a_real_jump():
    run = softsim.run(real_model("Godette_vrm_v4.vrm"), real_trace("bvh_mocopi_jump.bvh"))
    assert (len(run.rig.chains), len(run.colliders.name)) == (8, 4)
    assert {each.part for each in run.rig.lint} == {"FrontHair_L", "FrontHair_R"}
    worst = run.rig.clipping[0]
    assert worst.depth_m == run.clipping.depth_m[1:, run.chains.joints_of(worst.name)].max()
    height = dict(zip(run.humanoid.name, run.humanoid.position_m[:, :, 1].T, strict=True))
    assert np.all((height["head"] > height["hips"]) & (height["hips"] > height["leftFoot"]))
