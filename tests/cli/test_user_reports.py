"""Faults that users have reported: the probes show each in the vrm solver, and the matched one lacks it.

docs/chains.md lists the reports.
"""

import itertools

import numpy as np
import pytest

from rigs import (
    RATES,
    along,
    eased,
    matched_chain,
    sphere,
    spring_model,
    springs_of,
    still,
    sway,
    vrm_chain,
)
from support import oracle, report

MATCHED = ["--solver", "matched"]
AT_RATES = ["--rates", ",".join(map(str, RATES))]


def test_1_ears_bounce_more_as_the_frame_rate_falls(bench):
    ear, trace = vrm_chain(drag=0.05), bench.trace(8, root=sway())
    (vrm,) = bench.report("rates", ear, trace, *AT_RATES, status=1)["chains"]
    assert vrm["changes"]
    assert [round(np.degrees(rate["peak_swing_rad"]), 1) for rate in vrm["rates"]] == [16.3, 11.9, 3.8, 2.3]

    (matched,) = bench.report("rates", ear, trace, *MATCHED)["chains"]
    swings = [rate["rms_swing_rad"] for rate in matched["rates"]]
    assert max(swings) / min(swings) < 1.02
    for rate in matched["rates"]:
        assert rate["ring"] == pytest.approx(vrm["rates"][1]["ring"], rel=1e-3)


def test_2_the_ring_rises_with_the_frame_rate(bench):
    scene = bench.scene(vrm_chain(drag=0.05))
    rings = [report("ringdown", scene, "--rate", rate)["measured"]["damped_hz"] for rate in (30, 240)]
    assert rings == pytest.approx([2.5, 7.6], abs=0.05)
    scene = bench.scene(matched_chain(frequency_hz=3.8, zeta=0.25))
    for rate in (30, 240):
        ring = report("ringdown", scene, "--rate", rate)["measured"]
        assert (ring["natural_hz"], ring["zeta"]) == pytest.approx((3.8, 0.25), rel=1e-3)


def test_3_a_tail_moves_otherwise_at_a_high_rate_and_in_slow_motion(bench):
    """Slow motion at a quarter of the speed and 60 frames a second is 240 ticks in a simulated second."""
    trace = bench.trace(3, root=lambda t: along(x=eased(t - 0.2)))

    def gaps(*flags):
        tips = [
            bench.run(vrm_chain(8), trace, *flags, "--rate", rate).tip[:: rate // 30]
            for rate in (30, 120, 240)
        ]
        return [np.linalg.norm(tip - tips[0], axis=1).max() for tip in tips[1:]]

    assert min(gaps()) > 0.05
    tail = matched_chain(8, frequency_hz=[4, 1], zeta=0.6)
    tips = [bench.run(tail, trace, "--rate", rate).tip[:: rate // 30] for rate in (30, 120, 240)]
    assert np.ptp(tips[0][:, 0]) > 0.1
    assert max(np.linalg.norm(tip - tips[0], axis=1).max() for tip in tips[1:]) < 0.002


def test_4_one_long_frame_throws_the_bone(bench):
    trace = bench.trace(5, root=lambda t: along(x=1.5 * t))
    times = np.concatenate([np.arange(121) / 60, 3 + np.arange(60) / 60])
    frames = bench.new("txt")
    frames.write_text("time_s\n" + "\n".join(map(str, times)))
    flags = ["--frames", frames, "--variable-step"]
    vrm = bench.run(vrm_chain(), trace, *flags).swing
    assert (vrm[120], vrm[121:].max()) == pytest.approx((31, 92), abs=0.6)
    matched = bench.run(matched_chain(air_drag_per_s=10), trace, *flags).swing
    assert matched[120] > 20
    assert matched[121:] == pytest.approx(matched[120], abs=0.01)


@pytest.mark.parametrize("flags", [[], MATCHED])
def test_8_a_bone_of_no_length_is_named_and_stays_finite(flags, bench):
    model = spring_model(3)
    model["nodes"][0]["translation"] = [0, 1.5, 0]
    model["nodes"][3]["translation"] = [0, -1.7e-7, 0]
    run = bench.run(model, bench.trace(2, root=sway(0.1)), *flags)
    assert [(lint["kind"], lint["part"]) for lint in run.findings["rig"]["lint"]] == [("zero_bone", "j1")]
    assert np.isfinite(run.position).all()
    assert run.swing.max() > 5


def passes(bench, speed, *flags):
    """A 30 mm sphere goes past a row of 100 tails of 20 mm, which are set out over a whole tick's travel."""
    chains = [
        vrm_chain(
            name=f"c{n}",
            follow="root",
            offset_m=[speed / 60 * n / 100, 0, n],
            radius_m=0.02,
            colliders=[f"s{n}"],
        )
        for n in range(100)
    ]
    balls = [
        {"name": f"s{n}", "shape": "sphere", "follow": "ball", "offset_m": [0, -0.1, n], "radius_m": 0.03}
        for n in range(100)
    ]
    trace = bench.trace(0.4, 60, root=still, ball=lambda t: along(x=speed * (t - 0.2)))
    return bench.report("run", {"chains": chains, "colliders": balls}, trace, *flags)["rig"]["chains"]


def test_9_a_fast_collider_goes_through(bench):
    for speed, misses in [(3, 0), (6, 1), (10, 41)]:
        chains = passes(bench, speed)
        missed = [chain["touch_share"] == 0 for chain in chains]
        assert sum(missed) == pytest.approx(misses, abs=1)
        assert all(chain["tunnel_ticks"] > 0 for chain in itertools.compress(chains, missed))
    for chain in passes(bench, 10, *MATCHED):
        assert chain["touch_share"] > 0
        assert chain["peak_swing_rad"] > 0.5
        assert chain["tunnel_ticks"] == 0


def test_10_a_capsule_acts_as_a_sphere_in_univrm(bench):
    capsule = {"shape": {"capsule": {"offset": [0.08, 0.1, 0], "tail": [0.08, -0.3, 0], "radius": 0.05}}}
    model = spring_model(1, [capsule], hitRadius=0.01, dragForce=0.4, gravityPower=2, gravityDir=[1, 0, 0])

    def last_depth_mm(*flags):
        run = bench.run(model, 300, *flags)
        depth = 0.06 - abs(run.tip[1:, 0] - 0.08)
        probed = run.chains[0]["tail"]
        assert (probed["depth_m"] if probed else 0) == pytest.approx(max(0, depth.max()), abs=1e-9)
        return 1000 * depth[-1]

    assert last_depth_mm() == pytest.approx(1.7, abs=0.05)
    assert last_depth_mm("--profile", "univrm") == pytest.approx(58, abs=0.5)
    assert abs(last_depth_mm(*MATCHED)) < 0.01


def skirt(make_chain):
    turns = 2 * np.pi * (np.arange(8) + 0.5) / 8
    chains = [
        make_chain(
            3,
            name=f"s{n}",
            follow="root",
            offset_m=[0.15 * np.cos(turn), 0, 0.15 * np.sin(turn)],
            radius_m=0.005,
        )
        for n, turn in enumerate(turns)
    ]
    leg = {"shape": "capsule", "follow": "leg", "tail_m": [0, -0.45, 0], "radius_m": 0.05}
    return {
        "chains": chains,
        "colliders": [leg],
        "links": [{"chains": [each["name"] for each in chains], "closed": True}],
    }


def test_11_a_leg_goes_between_the_chains_of_a_skirt(bench):
    def leg(t):
        angle = np.radians(50) * eased(t, 0.5)
        return np.column_stack([still(t), along(z=np.sin(angle / 2)), np.cos(angle / 2)])

    trace = bench.trace(1.5, root=still, leg=leg)
    checks = bench.report("check", skirt(vrm_chain), trace, status=1)["checks"]
    failed = {check["name"]: check["value"] for check in checks if check["status"] == "failed"}
    assert failed == {"s7/link_penetration_m": pytest.approx(0.055, abs=0.002)}

    run = bench.run(skirt(matched_chain), trace)
    assert (
        max(
            chain[kind]["depth_m"]
            for chain in run.chains
            for kind in ("tail", "shaft", "link")
            if chain[kind]
        )
        < 0.001
    )
    assert sum(chain["tunnel_ticks"] for chain in run.chains) == 0
    assert min(run.joint(name)[-1, 0] - run.joint(name)[0, 0] for name in ("s0.3", "s7.3")) > 0.05


def test_12_colliders_keep_their_size_when_the_model_shrinks(bench):
    model = spring_model(2, [sphere([0, 0, 0], 0.1)], hitRadius=0.01)
    model["nodes"][1]["translation"] = [0.13, 0.05, 0]
    assert bench.run(model, 60).findings["rig"]["lint"] == []
    small = bench.run(model, 60, "--scale", 0.2)
    assert {lint["kind"] for lint in small.findings["rig"]["lint"]} == {"rest_penetration", "scaled_collider"}
    assert small.chains[0]["tail"]["depth_m"] > 0.05

    whole = bench.run(model, bench.trace(2, root=sway(0.1)), *MATCHED)
    small = bench.run(model, bench.trace(2, root=sway(0.02)), *MATCHED, "--scale", 0.2)
    assert whole.touched.any()
    assert small.findings["rig"]["lint"] == []
    np.testing.assert_allclose(small.position / 0.2, whole.position, atol=1e-6)


def test_13_walking_drives_hair_into_the_body_unless_it_has_a_centre(bench):
    model = spring_model(1, dragForce=0.4)
    trace = bench.trace(4, root=lambda t: along(x=1.5 * t))
    assert bench.run(model, trace).swing[-1] == pytest.approx(31, abs=0.05)
    assert bench.run(model, trace, *MATCHED).swing[-1] < 1e-6

    model = spring_model(1, [sphere([-0.11, -0.08, 0], 0.1)], dragForce=0.4)
    assert bench.run(model, trace).chains[0]["touch_share"] > 0.9
    springs_of(model)[0]["center"] = 0
    assert bench.run(model, trace).swing.max() < 1e-6


def test_14_bones_race_to_catch_up_after_a_teleport(bench):
    trace = bench.trace(2, 60, root=lambda t: along(x=10.0 * (t > 0.5)))
    vrm = bench.run(vrm_chain(4), trace)
    assert vrm.swing.max() == pytest.approx(91, abs=1)
    assert bench.run(vrm_chain(4), trace, "--profile", "three-vrm").swing.max() == pytest.approx(154, abs=1)
    matched = bench.run(vrm_chain(4), trace, *MATCHED)
    assert matched.swing.max() < 1e-9
    assert matched.findings["rig"]["teleports"] == 1
    oracle("verify", matched.path)


@pytest.mark.parametrize(
    "flags", [[], MATCHED, ["--profile", "three-vrm"], ["--profile", "univrm"], ["--profile", "godot"]]
)
def test_15_every_value_in_the_file_changes_the_motion(flags, bench):
    usual = {
        "stiffness": 0.2,
        "dragForce": 0.2,
        "gravityPower": 0.2,
        "gravityDir": [0, -1, 0],
        "hitRadius": 0.01,
    }
    others = {
        "stiffness": 0.8,
        "dragForce": 0.8,
        "gravityPower": 0.8,
        "gravityDir": [0, 0, 1],
        "hitRadius": 0.03,
    }
    trace = bench.trace(1, root=sway(0.1))

    def tip(values):
        return bench.run(spring_model(2, [sphere([0.08, -0.2, 0], 0.04)], **values), trace, *flags).tip

    before = tip(usual)
    for key, value in others.items():
        assert np.abs(tip(usual | {key: value}) - before).max() > 0.002, key


def test_16_two_engines_part_at_a_tick_that_diff_names(bench):
    trace = bench.trace(5, 60, root=sway(0.1, 2))
    reference, three = (
        bench.run(vrm_chain(4), trace, "--profile", name) for name in ("reference", "three-vrm")
    )
    assert np.linalg.norm(reference.position - three.position, axis=2).max() > 0.014
    found = report("diff", reference.path, three.path, "--tolerance", "1mm", status=1)
    apart = (np.abs(reference.position - three.position) > 0.001).any(axis=(1, 2))
    assert found["first_difference"]["tick"] == np.argmax(apart)


ROOT_HALF = np.sqrt(0.5)
SINE, COSINE = np.sin(0.5), np.cos(0.5)
# The bone is along +Y. Each row is a limit, the way that it is pulled, and where it must end.
LIMIT_VECTORS = [
    ({"cone": {"angle": 0.5}}, [1, 0, 0], [SINE, COSINE, 0]),
    ({"cone": {"angle": 0.5}}, [-1, 0, 0], [-SINE, COSINE, 0]),
    ({"cone": {"angle": 0.5}}, [0, -1, 0], [0, COSINE, SINE]),
    ({"cone": {"angle": 0}}, [1, 0, 0], [0, 1, 0]),
    ({"cone": {"angle": np.pi}}, [0, -1, 0], [0, -1, 0]),
    ({"cone": {"angle": 7}}, [1, 0, 0], [1, 0, 0]),
    ({"hinge": {"angle": 0.5}}, [1, 0, 0], [0, 1, 0]),
    ({"hinge": {"angle": 0.5}}, [-1, 0, 0], [0, 1, 0]),
    ({"hinge": {"angle": 0.5}}, [0, -1, 0], [0, COSINE, SINE]),
    ({"hinge": {"angle": 0.5}}, [1, 0, -1], [0, COSINE, -SINE]),
    ({"hinge": {"angle": 0}}, [0, 0, 1], [0, 1, 0]),
    ({"hinge": {"angle": np.pi}}, [1, -1, 1], [0, -ROOT_HALF, ROOT_HALF]),
    ({"hinge": {"angle": 0.5, "rotation": [0, ROOT_HALF, 0, ROOT_HALF]}}, [1, 0, 0], [SINE, COSINE, 0]),
    ({"spherical": {"pitch": 1, "yaw": 0.5}}, [1, 0, 0], [SINE, COSINE, 0]),
    ({"spherical": {"pitch": 1, "yaw": 0.5}}, [-1, 0, 0], [-SINE, COSINE, 0]),
    ({"spherical": {"pitch": 0.5, "yaw": 1}}, [0, -1, 0], [0, COSINE, SINE]),
    ({"spherical": {"pitch": 0.5, "yaw": 0.5}}, [1, 0, 1], [SINE, COSINE * COSINE, COSINE * SINE]),
    ({"spherical": {"pitch": 0, "yaw": 0}}, [1, 0, 1], [0, 1, 0]),
    ({"spherical": {"pitch": np.pi, "yaw": np.pi}}, [1, -1, 0], [ROOT_HALF, -ROOT_HALF, 0]),
]


@pytest.mark.parametrize(("limit", "pull", "expected"), LIMIT_VECTORS)
def test_17_limits_hold_at_their_singular_directions(limit, pull, expected, bench):
    """With no stiffness, one tick of this gravity takes the tail from rest to just where it is pulled."""
    gravity = (np.array(pull) - [0, 1, 0]).tolist()
    extensions = {"VRMC_springBone_limit": {"limit": limit}}
    model = spring_model(1, stiffness=0, gravityPower=8, gravityDir=gravity, extensions=extensions)
    model["nodes"][2]["translation"] = [0, 0.125, 0]
    np.testing.assert_allclose(bench.run(model, 1, "--rate", 64).tip[1] / 0.125, expected, atol=1e-9)
