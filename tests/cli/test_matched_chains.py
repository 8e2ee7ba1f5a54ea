"""The matched solver for chains, against closed forms and SciPy."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from rigs import DOWN, along, degrees_between, eased, matched_chain, still, sway
from support import dataset, oracle, report

WEIGHT = [0, -9.81, 0]
LIMP = {"frequency_hz": 0.001, "zeta": 0}


def deepest_m(run):
    return max(
        [0]
        + [
            chain[kind]["depth_m"]
            for chain in run.chains
            for kind in ("tail", "shaft", "link")
            if chain[kind]
        ]
    )


@pytest.mark.parametrize(
    "bones", [[DOWN], [[0, -0.004, 0]] * 6, [[0.3, 0, 0], [0, -2, 0.5], [0.1, 0.1, 0.1]]]
)
@pytest.mark.parametrize("rate", [24, 90, 1000])
def test_a_chain_of_any_shape_rings_as_asked(bones, rate, bench):
    ring = report(
        "ringdown", bench.scene(matched_chain(bones_m=bones, frequency_hz=2.5, zeta=0.1)), "--rate", rate
    )
    for mode in (ring["measured"], ring["chains"][0]["tip"]["measured"]):
        assert (mode["natural_hz"], mode["zeta"]) == pytest.approx((2.5, 0.1), rel=2e-3)


def test_a_curve_gives_each_tail_its_own_ring(bench):
    chain = matched_chain(5, frequency_hz=[6, 4, 1], zeta=[0.1, 0.5])
    resolved = bench.run(chain, 1).scene["chains"][0]
    assert (resolved["frequency_hz"], resolved["zeta"]) == (
        [6, 5, 4, 2.5, 1],
        pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5]),
    )
    (ring,) = report("ringdown", bench.scene(chain))["chains"]
    assert (ring["measured"]["natural_hz"], ring["tip"]["measured"]["natural_hz"]) == pytest.approx(
        (6, 1), rel=0.01
    )


def test_gravity_stiffens_a_hanging_bone_as_it_does_a_pendulum(bench):
    ring = report("ringdown", bench.scene(matched_chain(frequency_hz=1, zeta=0.05, gravity_m_s2=WEIGHT)))
    assert ring["measured"]["natural_hz"] == pytest.approx(np.sqrt(1 + 98.1 / (2 * np.pi) ** 2), rel=2e-3)


def test_large_swings_follow_lagranges_equations(bench):
    """Three masses on rods in a plane, each sprung and damped to its target. The root is swept aside."""
    k, c, size = (2 * np.pi) ** 2, 2 * 0.3 * 2 * np.pi, 0.1
    below = np.tril(np.ones((3, 3)))

    def rates_of(t, state):
        angle, turn = state[:3], state[3:]
        share = min(t / 0.6, 1)
        push = 0.5 * (60 * share - 180 * share**2 + 120 * share**3) / 0.6**2
        across, out = np.array([np.cos(angle), np.sin(angle)]), np.array([np.sin(angle), -np.cos(angle)])
        jacobian = np.vstack([size * below * row for row in across])
        offset = size * (out - [[0], [-1]]) @ below.T
        force = (np.array([[-push], [-9.81]]) - k * offset + size * (out * turn**2) @ below.T).ravel()
        return [*turn, *np.linalg.lstsq(jacobian, force - c * jacobian @ turn, rcond=None)[0]]

    chain = matched_chain(3, frequency_hz=1, gravity_m_s2=WEIGHT)
    trace = bench.trace(2, root=lambda t: along(x=0.5 * eased(t, 0.6)))
    gaps_m = []
    for substeps in (6, 24):
        run = bench.run(chain, trace, "--rate", 120, "--substeps", substeps)
        angles = solve_ivp(rates_of, (0, 2), np.zeros(6), t_eval=run.time, rtol=1e-9, atol=1e-12).y[:3]
        assert np.degrees(np.abs(angles)).max() > 45
        gaps_m.append(
            np.hypot(
                *(run.tip[:, :2].T - size * np.array([np.sin(angles), -np.cos(angles)]).sum(axis=1))
            ).max()
        )
    assert gaps_m[0] < 0.004
    assert gaps_m[1] < gaps_m[0] / 3


def test_wind_and_travel_through_still_air_bend_it_alike(bench):
    expected = np.degrees(np.arctan(5 * 2 / ((6 * np.pi) ** 2 * 0.1)))
    blown = bench.run(matched_chain(air_drag_per_s=5, wind_m_s=[-2, 0, 0]), 300)
    towed = bench.run(matched_chain(air_drag_per_s=5), bench.trace(5, root=lambda t: along(x=2 * t)))
    assert (blown.swing[-1], towed.swing[-1]) == pytest.approx((expected, expected), rel=1e-3)
    assert max(blown.tip[-1, 0], towed.tip[-1, 0]) < 0


def test_the_inertia_share_scales_what_it_feels_of_the_root(bench):
    trace = bench.trace(2, root=sway(0.001, 2))
    none, half, whole = (bench.run(matched_chain(2, inertia=share), trace).tip[:, 0] for share in (0, 0.5, 1))
    assert np.abs(none).max() < 1e-12
    assert np.abs(whole).max() > 5e-4
    np.testing.assert_allclose(half, whole / 2, atol=1e-6)


def test_a_teleport_carries_a_swing_along_unless_that_is_switched_off(bench):
    def jump(size_m):
        return bench.trace(2, 60, root=lambda t: along(x=0.05 * eased(t, 0.2), z=size_m * (t > 0.5)))

    chain = matched_chain(2, zeta=0.05)
    plain, carried = (bench.run(chain, jump(size_m)) for size_m in (0, 10))
    np.testing.assert_allclose(carried.tip[31:], plain.tip[30:-1], atol=1e-9)
    assert bench.run({"chains": [chain], "teleport_m": None}, jump(10)).swing.max() > 60


def test_stretch_gives_under_weight_by_its_share_of_the_springs_give(bench):
    k = (6 * np.pi) ** 2
    run = bench.run(matched_chain(stretch=0.5, gravity_m_s2=WEIGHT), 300)
    assert -run.tip[-1, 1] - 0.1 == pytest.approx(9.81 / (k + k / 0.5), rel=0.01)
    rigid = bench.run(matched_chain(8, gravity_m_s2=WEIGHT), bench.trace(2, root=sway(0.5, 4)))
    assert rigid.chains[0]["length_error_m"] < 1e-12


def test_a_cone_holds_every_joint_and_the_chain_comes_to_rest(bench):
    chain = matched_chain(
        4, frequency_hz=1, gravity_m_s2=[20, 0, 0], limit={"shape": "cone", "angle_rad": 0.2}
    )
    run = bench.run(chain, bench.trace(1, root=sway(0.2)))
    shafts = np.diff(run.position, axis=1)
    bends = np.radians(
        degrees_between(shafts, np.concatenate([shafts[:1, :1].repeat(len(shafts), 0), shafts[:, :-1]], 1))
    )
    assert bends.max() == pytest.approx(0.2, abs=1e-9)
    assert run.chains[0]["jitter_m"] < 1e-6


SOLIDS = {
    "sphere": {"shape": "sphere", "offset_m": [0.1, -0.15, 0], "radius_m": 0.04},
    "thin capsule": {
        "shape": "capsule",
        "offset_m": [0.1, -0.15, -1],
        "tail_m": [0.1, -0.15, 1],
        "radius_m": 0.001,
    },
    "plane": {"shape": "plane", "offset_m": [0.1, 0, 0], "normal": [-1, 0.2, 0]},
    "box": {
        "shape": "box",
        "offset_m": [0.1, -0.15, 0],
        "size_m": [0.01, 0.02, 2],
        "rotation": [0, 0, 0.3, 0.95],
    },
    "inside sphere": {"shape": "sphere", "offset_m": [-0.2, -0.1, 0], "radius_m": 0.33, "inside": True},
    "inside capsule": {
        "shape": "capsule",
        "offset_m": [0, 1, 0],
        "tail_m": [0, -1, 0],
        "radius_m": 0.1,
        "inside": True,
    },
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_chain_that_is_thrown_at_a_collider_stays_out_and_comes_to_rest(name, bench):
    chain = matched_chain(3, frequency_hz=1, radius_m=0.005, gravity_m_s2=[40, -9.81, 0])
    run = bench.run({"chains": [chain], "colliders": [SOLIDS[name]]}, 180)
    assert run.touched[-1].any()
    assert deepest_m(run) < 0.001
    assert run.chains[0]["tunnel_ticks"] == 0
    assert run.chains[0]["jitter_m"] < 1e-5


def test_a_collider_meets_the_middle_of_a_long_bone(bench):
    finger = {"shape": "sphere", "follow": "right_hand", "radius_m": 0.01}
    scene = {
        "chains": [matched_chain(bones_m=[[0, -0.5, 0]], follow="head", radius_m=0.01)],
        "colliders": [finger],
    }
    trace = bench.trace(3, head=still, right_hand=lambda t: along(x=0.2 * eased(t) - 0.1, y=-0.25))
    tangent = np.arctan2(0.1, 0.25) + np.arcsin(0.02 / np.hypot(0.1, 0.25))
    assert bench.run(scene, trace).swing[-1] == pytest.approx(np.degrees(tangent), abs=0.01)


@pytest.mark.parametrize("bones", [1, 8])
def test_a_straight_chain_that_is_lowered_onto_a_floor_gives_way(bones, bench):
    scene = {"chains": [matched_chain(bones, gravity_m_s2=WEIGHT)], "colliders": [{"shape": "plane"}]}
    run = bench.run(scene, bench.trace(3, root=lambda t: along(y=0.1 * bones + 0.01 - 0.07 * eased(t, 2))))
    assert run.position[..., 1].min() > -1e-4
    assert run.chains[0]["jitter_m"] < 1e-5


def test_scale_changes_the_size_of_the_motion_alone(bench):
    ball = {"shape": "sphere", "follow": "root", "offset_m": [0.1, -0.2, 0], "radius_m": 0.06}
    scene = {"chains": [matched_chain(3, gravity_m_s2=WEIGHT, radius_m=0.01)], "colliders": [ball]}
    whole, small = (
        bench.run(scene, bench.trace(1, root=sway(0.1 * size, 2)), "--scale", size) for size in (1, 0.25)
    )
    assert whole.touched.any()
    np.testing.assert_allclose(small.position, whole.position / 4, atol=1e-6)


def test_pushing_out_adds_no_energy(bench):
    """With no spring, damper or weight, any speed that it was given would stay."""
    ball = {"shape": "sphere", "offset_m": [0.01, -0.2, 0], "radius_m": 0.06}
    run = bench.run({"chains": [matched_chain(3, **LIMP)], "colliders": [ball]}, 120)
    assert np.linalg.norm(run.position[0, 2] - ball["offset_m"]) == pytest.approx(0.01)
    assert dataset(run.path, "probes/clipping/shaft_m")[5:].max() < 1e-6
    assert np.abs(run.position[-1] - run.position[5]).max() < 1e-4


def test_a_bounce_never_gains_energy(bench):
    chain = matched_chain(bones_m=[[0.1, 0, 0]], gravity_m_s2=WEIGHT, **LIMP)
    free = bench.run(chain, 600, "--rate", 240)
    assert free.tip[1:, 1].max() <= 0
    assert free.tip[:, 0].min() < -0.099
    walled = bench.run(
        {"chains": [chain], "colliders": [{"shape": "plane", "normal": [1, 0, 0]}]}, 600, "--rate", 240
    )
    assert np.abs(walled.tip[120:, 0]).max() < 1e-3


@pytest.mark.parametrize(("friction", "slides"), [(0, True), (0.45, True), (0.55, False)])
def test_friction_holds_a_tail_up_to_coulombs_limit(friction, slides, bench):
    chain = matched_chain(bones_m=[[0.3, 0, 0]], gravity_m_s2=[0, -10, 5], **LIMP)
    run = bench.run({"chains": [chain], "colliders": [{"shape": "plane", "friction": friction}]}, 12)
    expected_m = max(0, 5 - 10 * friction) * 0.2**2 / 2
    assert run.tip[-1, 2] == pytest.approx(expected_m, rel=0.03, abs=1e-6)
    assert (expected_m > 0) is slides


def test_a_hand_grabs_pulls_and_lets_go(bench):
    grab = {"chain": "tail", "follow": "right_hand", "from_s": 0.2, "to_s": 3}
    scene = {"chains": [matched_chain(4, follow="head")], "grabs": [grab]}

    def hand(t):
        return along(x=0.2 * eased(t - 0.3, 0.5) + eased(t - 1.5), y=-0.3 + 0.1 * eased(t - 0.3, 0.5))

    run = bench.run(scene, bench.trace(6, head=still, right_hand=hand))
    held = run.joint("tail.3")
    np.testing.assert_allclose(held[:90], hand(run.time[:90]), atol=1e-3)
    assert np.linalg.norm(held[178]) == pytest.approx(0.3, abs=1e-3)
    assert degrees_between(held[178], hand(run.time)[178]) < 4
    assert np.abs(np.diff(held[165:179], axis=0)).max() < 1e-4
    assert np.abs(run.position[-1] - run.position[0]).max() < 1e-4
    oracle("verify", run.path)


def test_links_drag_a_neighbour_along_once_they_are_taut(bench):
    chains = [
        matched_chain(name="a", gravity_m_s2=[-20, 0, 0]),
        matched_chain(name="b", offset_m=[0.1, 0, 0]),
    ]
    for stretch, is_taut in [(0.1, True), (1, False)]:
        run = bench.run({"chains": chains, "links": [{"chains": ["a", "b"], "stretch": stretch}]}, 300)
        assert bool(run.joint("b.1")[-1, 0] < 0.09) is is_taut
        if is_taut:
            assert np.linalg.norm(run.joint("a.1")[-1] - run.joint("b.1")[-1]) == pytest.approx(
                0.11, abs=1e-6
            )


def test_a_hanging_point_is_anchored_to_its_parent(bench):
    spring = {"k": 200, "c": 60, "clamp_units": 60, "offset_m": [0, -0.125, 0]}
    points = [spring | {"name": "top"}, spring | {"name": "end", "parent": "top"}]
    trace, path, alone = bench.trace(3, root=sway()), bench.new("h5"), bench.new("h5")
    bench.report("run", {"points": points}, trace, "-o", path)
    bench.report("run", {"points": points[:1]}, trace, "-o", alone)
    position = dataset(path, "points/position_q8")
    assert (dataset(path, "points/anchor_q8")[:, 1] == position[:, 0] + [0, -2048, 0]).all()
    assert (position[:, :1] == dataset(alone, "points/position_q8")).all()
    assert np.ptp(position[:, 1, 0]) > 1.5 * np.ptp(position[:, 0, 0])
    oracle("verify", path)
