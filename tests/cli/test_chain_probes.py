"""What check, rates and tune say of chains."""

import functools
import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest

from rigs import (
    CHAIN_METRICS,
    along,
    from_glb,
    matched_chain,
    real_file,
    sphere,
    spring_model,
    still,
    sway,
    to_glb,
    vrm_chain,
)
from support import cli, dataset, refusal, report


def statuses(found):
    return {check["name"]: check["status"] for check in found["checks"]}


def test_check_says_which_chain_clips_by_how_much_and_when(bench):
    """The finger crosses the middle of a bone, which the vrm solver does not feel."""
    chains = [
        vrm_chain(name=name, bones_m=[[0, -0.5, 0]], offset_m=[0, 0, z], radius_m=0.01)
        for name, z in (("near", 0), ("far", 1))
    ]
    finger = {"name": "finger", "shape": "sphere", "follow": "hand", "radius_m": 0.02}
    scene = bench.scene({"chains": chains, "colliders": [finger], "limits": {"*": {"rate_spread": None}}})
    trace = bench.trace(2, root=still, hand=lambda t: along(x=0.1 * (t - 1.25), y=-0.25, z=0.012))
    found = bench.report("check", scene, trace, "--junit", junit := bench.new("xml"), status=1)
    assert [name for name, status in statuses(found).items() if status != "passed"] == [
        "near/shaft_penetration_m"
    ]
    near = found["rig"]["chains"][0]
    assert near["tail"] is None
    assert near["shaft"] == {
        "depth_m": pytest.approx(0.018),
        "tick": 75,
        "time_s": 1.25,
        "joint": "near.1",
        "collider": "finger",
    }
    half_s = np.sqrt(0.029**2 - 0.012**2) / 0.1
    (spell,) = near["clips"]
    assert (spell["from_s"], spell["to_s"]) == pytest.approx((1.25 - half_s, 1.25 + half_s), abs=1 / 60)
    assert len(ET.parse(junit).findall(".//failure")) == 1
    assert "18.0  shaft in finger  1.25" in cli("check", scene, "--trace", trace, status=1).stdout


def test_tunnelling_is_seen_while_the_chain_lies_on_another_collider(bench):
    wall = {"shape": "plane", "offset_m": [0, 0, -0.01], "normal": [0, 0, 1]}
    chain = vrm_chain(radius_m=0.01, gravity_power=1, gravity_dir=[0, 0, -1])
    scene = {"chains": [chain], "colliders": [wall, {"shape": "sphere", "follow": "hand", "radius_m": 0.02}]}
    (found,) = bench.run(
        scene, bench.trace(1, root=still, hand=lambda t: along(x=6 * (t - 0.5) + 0.05, y=-0.1))
    ).chains
    assert (found["touch_share"], found["tunnel_ticks"], found["tunnel"]["tick"]) == (1, 1, 30)


def test_a_tail_that_is_pushed_out_on_the_far_side_has_been_tunnelled(bench):
    def outcome(at_tick_30_m):
        scene = {
            "chains": [vrm_chain(radius_m=0.02)],
            "colliders": [{"shape": "sphere", "follow": "hand", "radius_m": 0.03}],
        }
        trace = bench.trace(0.5, root=still, hand=lambda t: along(x=6 * (t - 0.5) + at_tick_30_m, y=-0.1))
        run = bench.run(scene, trace)
        return np.sign(run.tip[30, 0]), run.chains[0]["tunnel_ticks"]

    assert outcome(-0.02) == (1, 0)
    assert outcome(0.02) == (-1, 1)


def test_the_swing_from_a_rigid_start_is_reported_and_not_counted(bench):
    """The first tick's jolt throws the bone further than it ever lags."""
    rod = {"shape": "sphere", "follow": "root", "offset_m": [-0.04, -0.1, 0], "radius_m": 0.02}
    scene = {
        "chains": [vrm_chain(bones_m=[[0, -0.3, 0]], drag=0.1)],
        "colliders": [rod],
        "limits": {"*": {"rate_spread": None}},
    }
    walk = bench.trace(4, root=lambda t: along(x=1.5 * t))
    (chain,) = bench.report("check", scene, walk)["rig"]["chains"]
    assert (chain["lead_in_s"], chain["shaft"]) == (0.5, None)
    assert chain["lead_in"]["depth_m"] > 0.005
    assert "Not counted: the first 0.5 s" in cli("check", bench.scene(scene), "--trace", walk).stdout
    from_rest = bench.trace(4, root=lambda t: along(x=1.5 * np.maximum(0, t - 0.1)))
    (chain,) = bench.report("check", scene, from_rest, status=1)["rig"]["chains"]
    assert (chain["lead_in_s"], chain["lead_in"]) == (0, None)


def test_a_recording_that_swings_nothing_shows_nothing_about_the_rate(bench):
    model, trace = bench.scene(spring_model()), bench.trace(1, root=still)
    assert statuses(bench.report("check", model, trace, status=1))["tail/rate_spread"] == "error"
    assert "Not measured" in cli("rates", model, "--trace", trace, status=1).stdout
    assert "swings none of its chains" in refusal("tune", model, "--trace", trace, "--to-rate", 90)


def test_a_chain_that_never_rests_is_named_with_how_far_it_shakes(bench):
    slack = {"stiffness": 0.03, "gravity_power": 0.03, "gravity_dir": [1, 0, 0]}
    scene = {"chains": [vrm_chain(drag=0, **slack), vrm_chain(name="creeps", drag=1, **slack)]}
    found = bench.report("check", scene, 60, status=1)
    assert [statuses(found)[f"{name}/jitter_m"] for name in ("tail", "creeps")] == ["failed", "passed"]
    last_second = bench.run(scene, 600).position[-61:, 1::2]
    motions_m = [chain["rest_motion_m"] for chain in found["rig"]["chains"]]
    assert motions_m == pytest.approx(np.linalg.norm(np.ptp(last_second, axis=0), axis=1))
    assert min(motions_m) > 1e-4


def test_a_check_that_could_not_fail_is_left_out_and_limits_can_be_changed(bench):
    trace = bench.trace(2, root=sway(0.02, 1))
    assert set(statuses(bench.report("check", matched_chain(), trace))) == {
        f"tail/{name}" for name in ("jitter_m", "rate_spread", "length_error_m")
    }
    scene = {"chains": [matched_chain()], "limits": {"tail": {"ring_hz": [4, 5], "jitter_m": None}}}
    found = statuses(bench.report("check", scene, trace, status=1))
    assert (found["tail/ring_hz"], "tail/jitter_m" in found) == ("failed", False)
    bench.report(
        "check", scene | {"waivers": [{"check": "*/ring_hz", "reason": "It is meant to be slack"}]}, trace
    )


def test_every_metric_is_the_figure_in_the_findings_and_can_miss(bench):
    scene = {
        "chains": [vrm_chain(2, radius_m=0.01), vrm_chain(2, name="next", offset_m=[0, 0, 0.1])],
        "links": [{"chains": ["tail", "next"]}],
        "colliders": [{"shape": "box", "offset_m": [0.06, -0.15, 0], "size_m": [0.04, 0.2, 0.3]}],
        "limits": {"tail": dict.fromkeys(CHAIN_METRICS, (None, -1))},
    }
    found = bench.report("check", scene, bench.trace(2, root=sway(0.1, 1)), status=1)
    checks = {check["name"]: check for check in found["checks"]}
    for metric, keys in CHAIN_METRICS.items():
        value = functools.reduce(dict.get, keys.split("/"), found["rig"]["chains"][0])
        assert (checks[f"tail/{metric}"]["value"], checks[f"tail/{metric}"]["status"]) == (value, "failed")


def test_length_error_is_that_of_the_posed_nodes(bench):
    run = bench.run(matched_chain(2, stretch=1), bench.trace(1, root=lambda t: sway(0.05)(t)[:, [1, 0, 2]]))
    lengths_m = np.linalg.norm(np.diff(run.position, axis=1), axis=2)
    assert run.chains[0]["length_error_m"] == pytest.approx(np.abs(lengths_m - 0.1).max())
    assert run.chains[0]["length_error_m"] > 0.005


def test_the_stored_depths_are_those_of_a_brute_force_search(bench):
    box = {"shape": "box", "offset_m": [0.06, -0.15, 0], "size_m": [0.04, 0.02, 0.3]}
    run = bench.run(
        {"chains": [vrm_chain(2, radius_m=0.01)], "colliders": [box]}, bench.trace(1, root=sway(0.1, 1))
    )
    points = np.linspace(run.position[:, 1], run.position[:, 2], 20001)
    over = np.abs(points - box["offset_m"]) - np.divide(box["size_m"], 2)
    depth_m = 0.01 - np.linalg.norm(np.maximum(over, 0), axis=-1) - np.minimum(over.max(axis=-1), 0)
    assert depth_m.max() > 0.015
    np.testing.assert_allclose(
        dataset(run.path, "probes/clipping/shaft_m")[:, 2], np.maximum(depth_m.max(axis=0), 0), atol=5e-6
    )


@pytest.mark.parametrize("command", ["deadzone", "response", "conservation"])
def test_a_probe_for_points_says_what_there_is_for_chains(command, bench):
    assert "For chains there are" in refusal(command, bench.scene(spring_model()))


def differences(before, after, path=""):
    if isinstance(before, dict):
        return [
            place
            for key in before | after
            for place in differences(before.get(key), after.get(key), f"{path}/{key}")
        ]
    if isinstance(before, list):
        return [
            place
            for n, pair in enumerate(zip(before, after, strict=True))
            for place in differences(*pair, f"{path}/{n}")
        ]
    return [] if before == after else [path]


def test_a_tuned_model_keeps_its_look_on_a_motion_that_it_was_not_tuned_on(bench, tmp_path):
    model = spring_model(3, stiffness=2, dragForce=0.1) | {"extras": {"ü": 1e-7}}
    old, new, binary = tmp_path / "old.vrm", tmp_path / "new.vrm", bytes(range(16))
    old.write_bytes(to_glb(model, binary))
    found = report("tune", old, "--to-rate", 144, "-o", new)
    document, kept = from_glb(new.read_bytes())
    assert kept == binary
    assert sorted(differences(model, document)) == sorted(change["pointer"] for change in found["changes"])
    assert {change["pointer"].split("/")[-1] for change in found["changes"]} == {"stiffness", "dragForce"}

    trace = bench.trace(4, root=sway(0.03, 2))
    look, untuned, tuned = (
        bench.run(file, trace, "--rate", rate).tip[:: rate // 12]
        for file, rate in [(old, 60), (old, 144), (new, 144)]
    )
    assert np.linalg.norm(tuned - look) < 0.7 * np.linalg.norm(untuned - look)


@pytest.mark.parametrize("profile", ["reference", "univrm"])
def test_a_model_that_is_tuned_to_a_scale_moves_as_a_copy_at_that_scale(profile, bench):
    old = bench.scene(spring_model(3, [sphere([0.08, -0.2, 0], 0.05)], hitRadius=0.01, gravityPower=0.3))
    cli("tune", old, "--to-scale", 0.2, "--profile", profile, "-o", new := bench.new("gltf"))
    look = bench.run(old, bench.trace(2, root=sway(0.1, 1)), "--profile", profile)
    small = bench.run(new, bench.trace(2, root=sway(0.02, 1)), "--scale", 0.2, "--profile", profile)
    assert look.touched.any()
    np.testing.assert_allclose(small.position / 0.2, look.position, atol=1e-9)


def test_tuning_keeps_every_other_byte_of_a_text_file(bench):
    old, new = bench.new("gltf"), bench.new("gltf")
    old.write_text(json.dumps(spring_model(1, stiffness=1.25), indent=3))
    cli("tune", old, "--to-scale", 2, "-o", new)
    assert new.read_text() == old.read_text().replace("1.25", "2.5", 1)


def test_godette_is_tuned_in_her_bone_groups_alone(tmp_path):
    model = real_file("models", "Godette_vrm_v4.vrm")
    found = report(
        "tune",
        model,
        "--to-rate",
        90,
        "--trace",
        real_file("traces", "bvh_pymo_walk_xyz.bvh"),
        "-o",
        tmp_path / "new.vrm",
    )
    (before, meshes), (after, kept) = (from_glb(path.read_bytes()) for path in (model, tmp_path / "new.vrm"))
    assert meshes == kept
    assert sorted(differences(before, after)) == sorted(change["pointer"] for change in found["changes"])
    errors_m = [sum(chain[when]["error_m"] for chain in found["chains"]) for when in ("before", "after")]
    assert errors_m[1] < 0.7 * errors_m[0]


def test_tune_never_writes_over_its_model_or_to_another_kind_of_file(bench):
    model = bench.scene(spring_model())
    before = model.read_bytes()
    refusal("tune", model, "--to-rate", 90, "-o", model)
    assert "Name it .gltf" in refusal("tune", model, "--to-rate", 90, "-o", bench.new("vrm"))
    assert "--to-rate HZ" in refusal("tune", model)
    assert model.read_bytes() == before
