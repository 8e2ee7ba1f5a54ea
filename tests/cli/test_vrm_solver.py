"""The vrm solver against closed forms and three-vrm's stored results, and what each profile changes."""

import csv

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rigs import RATES, along, extended, real_file, sphere, spring_model, springs_of, still, sway, vrm_chain
from support import cli, oracle, refusal, report, write_csv


@pytest.mark.parametrize("name", ["Godette_vrm_v4.vrm", "plane-collider.gltf", "sphere-collider.gltf"])
def test_real_models_move_as_in_three_vrm_with_its_bone_length_pinned(name, bench):
    model = real_file("models", name)
    run = bench.run(model, real_file("vectors", "vrm_sway_root.csv"), "--rate", 60)
    with real_file("vectors", f"vrm_sway_{model.stem}.csv").open() as file:
        rows = list(csv.DictReader(file))
    found = [run.joint(row["node"])[int(row["tick"])] for row in rows]
    assert len(rows) > 100
    np.testing.assert_allclose(
        found, [[float(row[axis]) for axis in "xyz"] for row in rows], rtol=0, atol=1e-6
    )
    oracle("verify", run.path)


def test_three_steps_give_the_published_vector(bench):
    trace = bench.trace(0.05, 60, root=lambda t: along(x=0.05 * (t > 0)))
    run = bench.run(vrm_chain(2, drag=0.5, gravity_power=0.5), trace)
    expected = [(-0.001534539, -0.191806097), (-0.001607536, -0.193226725), (0.003488393, -0.193985753)]
    np.testing.assert_allclose(run.position[1:, -1, :2], expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("rate", RATES)
def test_static_and_steady_angles_are_the_same_at_any_rate(rate, bench):
    pulled = bench.run(vrm_chain(gravity_power=1, gravity_dir=[1, 0, 0]), 5 * rate, "--rate", rate)
    assert pulled.swing[-1] == pytest.approx(45, abs=1e-9)
    towed = bench.run(vrm_chain(), bench.trace(5, root=lambda t: along(x=0.5 * t)), "--rate", rate)
    assert towed.swing[-1] == pytest.approx(np.degrees(np.arctan(0.4 * 0.5)), abs=1e-6)


@pytest.mark.parametrize(
    ("rate", "hz", "half_life_ms"), [(30, 2.497, 136), (60, 3.694, 112), (144, 5.877, 81), (240, 7.630, 63)]
)
def test_a_bone_rings_as_its_recurrence_says(rate, hz, half_life_ms, bench):
    ring = report("ringdown", bench.scene(vrm_chain(drag=0.05)), "--rate", rate)
    for mode in (ring["measured"], ring["predicted"]):
        assert mode["damped_hz"] == pytest.approx(hz, abs=6e-4)
        assert 1000 * mode["half_life_s"] == pytest.approx(half_life_ms, abs=0.6)


def test_a_centre_takes_away_its_own_motion_and_not_gravity(bench):
    model = spring_model(gravityPower=1, gravityDir=[1, 0, 0])
    springs_of(model)[0]["center"] = 0
    moved, held = (bench.run(model, bench.trace(2, root=move)) for move in (sway(0.3), still))
    np.testing.assert_allclose(moved.tip, held.tip, atol=1e-12)
    assert held.swing[-1] > 45


def test_an_extended_collider_takes_the_place_of_its_decoy(bench):
    model = spring_model(1, [extended(plane={"offset": [0.03, 0, 0], "normal": [-1, 0, 0]})], hitRadius=0.01)
    assert bench.run(model, 60).swing.max() == 0
    springs_of(model)[0]["joints"][0] |= {"gravityPower": 1, "gravityDir": [1, 0, 0]}
    assert bench.run(model, 120).tip[-1, 0] == pytest.approx(0.02, abs=0.002)


def test_every_kernel_and_the_broad_phase_give_the_same_bits(bench):
    random = np.random.default_rng(8)
    chains = [
        vrm_chain(
            1 + n % 5,
            name=f"c{n}",
            offset_m=[n // 8 * 2 + n % 8 * 0.03, 0, 0],
            radius_m=0.01,
            drag=random.random(),
        )
        for n in range(21)
    ]
    colliders = [
        {"shape": "sphere", "offset_m": [x, -0.25, 0.02], "radius_m": 0.06} for x in np.arange(0, 5, 0.4)
    ]
    scene = bench.scene({"chains": chains, "colliders": colliders})
    trace = bench.trace(1, root=sway(0.8, 1))
    fast, plain = (bench.run(scene, trace, "--kernel", kernel) for kernel in ("auto", "plain"))
    assert fast.touched.any(axis=0).sum() > 10
    assert fast.findings["final_hash"] == plain.findings["final_hash"]
    oracle("verify", fast.path)


def by_profile(bench, model, trace, profile):
    return bench.run(model, trace).position, bench.run(model, trace, "--profile", profile).position


def test_three_vrm_has_another_default_for_drag(bench):
    assert bench.run(spring_model(1), 1).scene["chains"][0]["drag"] == [0.5]
    assert bench.run(spring_model(1), 1, "--profile", "three-vrm").scene["chains"][0]["drag"] == [0.4]


def test_univrm_scales_a_colliders_radius_with_its_node(bench):
    model = spring_model(1, [sphere([0.2, 0, 0], 0.05)])
    model["nodes"][0]["scale"] = [2, 2, 2]
    for profile, radius in [("reference", 0.05), ("univrm", 0.1), ("godot", 0.05)]:
        assert bench.run(model, 1, "--profile", profile).scene["colliders"][0]["radius_m"] == radius


def test_univrm_writes_no_turn_under_a_twelfth_of_a_degree(bench):
    for degrees, written in [(0.07, 0), (0.09, 0.09)]:
        chain = vrm_chain(gravity_power=np.tan(np.radians(degrees)), gravity_dir=[1, 0, 0])
        assert bench.run(chain, 120, "--profile", "univrm").swing[-1] == pytest.approx(written, abs=1e-9)


@pytest.mark.parametrize("profile", ["three-vrm", "univrm", "godot"])
def test_a_profile_does_not_change_a_small_ring(profile, bench):
    scene = bench.scene(vrm_chain(2, drag=0.1))
    assert report("ringdown", scene, "--profile", profile)["measured"] == pytest.approx(
        report("ringdown", scene)["measured"], rel=1e-3
    )


def test_godot_turns_gravity_with_the_centre(bench):
    model = spring_model(1, gravityPower=1)
    springs_of(model)[0]["center"] = 0
    rolled = [0, 0, 0, *Rotation.from_euler("z", 90, degrees=True).as_quat()]
    reference, godot = by_profile(
        bench, model, write_csv(bench.new("csv"), [0, 3], root=[rolled] * 2), "godot"
    )
    np.testing.assert_allclose(reference[-1, -1], np.array([0.1, -0.1, 0]) / np.sqrt(2), atol=1e-9)
    np.testing.assert_allclose(godot[-1, -1], [0.1, 0, 0], atol=1e-9)


def test_godot_simulates_the_nodes_that_a_spring_skips(bench):
    model = spring_model(2)
    del springs_of(model)[0]["joints"][1]
    assert bench.run(model, 1).names == ["j0", "j2"]
    assert bench.run(model, 1, "--profile", "godot").names == ["j0", "j1", "j2"]


@pytest.mark.parametrize(("profile", "was_run"), [("three-vrm", True), ("univrm", False), ("godot", False)])
def test_a_profile_that_was_never_run_against_its_engine_says_so(profile, was_run, bench):
    arguments = ["run", bench.scene(spring_model()), "--ticks", 1, "--profile", profile]
    assert report(*arguments)["rig"]["profile_checked"] is was_run
    done = cli(*arguments)
    assert ("never run against" in done.stdout) is not was_run
    assert ("never run against" in done.stderr) is not was_run


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--profile", "unity"], "univrm"),
        (["--profile", "godot", "--solver", "matched"], "Leave one out"),
        (["--solver", "q8"], "Give vrm or matched"),
        (["--substeps", 2], "the vrm solver has no sub-steps"),
        (["--scale", 0], "--scale: 0 is out of range"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(flags, words, bench):
    assert words in refusal("run", bench.scene(spring_model()), "--ticks", 1, *flags)
