"""The plots of a VR body draw what was stored."""

import dataclasses

import numpy as np
import pytest
from chain_scenes import MIXED, TAIL
from matplotlib.image import imread
from vr_scenes import BALL, IN_ROOM, PROPS, ROOM, in_room, take, waving

import softsim
from humanoids import avatar, dance
from rigs import to_glb
from softsim._plots import depths
from softsim._plots.swing import Swings
from support import cli, write_json
from vr_rigs import HEAD, ONE_HAND, RIGHT, SABRE, after, norm, path


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return in_room(tmp_path_factory.mktemp("room"))


def lines(axes):
    return {each.get_label(): each for each in axes.lines}


def panels(figure, name):
    (at,) = [at for at, axes in enumerate(figure.axes) if axes.get_title("left") == name]
    return figure.axes[at : at + 2]


def labelled(figure, label):
    return next(axes for axes in figure.axes if axes.get_label() == label)


def test_a_hand_has_its_lag_under_the_ghost_line_and_its_force_under_the_budget(run):
    lag, force = map(lines, panels(run.plot(), "right_hand"))
    at = run.chasers.index("right_hand")
    assert lag["lag"].get_xydata() == pytest.approx(np.c_[run.time, 1000 * run.chasers.lag_m[:, at]])
    assert force["steering force"].get_ydata() == pytest.approx(norm(run.chasers.force_n[:, at]))
    assert (lag["ghost above"].get_ydata()[0], force["budget"].get_ydata()[0]) == (100, 90)


def test_the_torso_and_a_pad_are_not_mistaken_for_the_props_between_them(run):
    figure = run.plot()
    torso, pad = (run.chasers.index(name) for name in ("torso", "belly"))
    force_n = lines(panels(figure, "torso")[1])["steering force"].get_ydata()
    assert force_n == pytest.approx(norm(run.chasers.force_n[:, torso]))
    offset, contact = map(lines, panels(figure, "belly"))
    assert offset["height or offset"].get_ydata() == pytest.approx(1000 * run.chasers.lag_m[:, pad])
    assert contact["contact force"].get_ydata().max() == pytest.approx(
        run.vr.body("belly").peak_contact_force_n
    )


@pytest.mark.parametrize("every", [1, 7])
def test_each_event_is_marked_at_its_time_on_both_of_its_bodies(tmp_path, every):
    grabs = [
        {"hand": "left_hand", "from_s": 2.5},
        {"hand": "left_hand", "prop": "ball", "from_s": 0.1, "to_s": 0.2},
    ]
    run = in_room(tmp_path, ROOM | {"vr_body": ROOM["vr_body"] | {"grabs": grabs[::-1]}}, every=every)
    figure, events = run.plot(), run.vr_events
    for name, label, kind in [
        ("right_hand", "broken grip", "break_strain"),
        ("sabre", "broken grip", "break_strain"),
        ("right_hand", "snap", "snap"),
        ("left_hand", "missed grab", "miss"),
        ("left_hand", "grab", "grab"),
        ("ball", "release", "release"),
        ("ball", "contact", "contact_begin"),
    ]:
        ticks = events.tick[(events.kind == kind) & ((events.part == name) | (events.other == name))]
        left, right = map(lines, panels(figure, name))
        assert (left | right)[label].get_xdata() == pytest.approx(np.unique(ticks) / 90)
    assert "snap" not in lines(panels(figure, "left_hand")[0])


def test_the_distribution_is_the_share_of_ticks_over_each_lag(run, monkeypatch):
    monkeypatch.setattr(depths, "_VALUES_A_READ", 4000)
    axes = labelled(run.plot(), "lags")
    for name in ("left_hand", "right_hand"):
        levels_mm, shares = lines(axes)[name].get_data()
        lags_m = run.chasers.lag_m[1:, run.chasers.index(name), None]
        assert np.nan_to_num(shares[:-1]) == pytest.approx(
            100 * (lags_m > levels_mm[:-1] / 1000).mean(axis=0)
        )
    assert axes.get_title("right") == "no curve: torso"


def test_the_step_response_is_the_probes(run):
    curve = run.vr.body("torso").step.curve
    drawn = lines(labelled(run.plot(), "steps"))["torso"].get_xydata()
    assert drawn == pytest.approx(1000 * np.c_[curve.time_s, curve.position_m])


def test_a_long_run_keeps_a_peak_of_one_tick(tmp_path):
    hand = path(RIGHT, x=after(41.3, 0.04))
    run = softsim.run({"rate_hz": 90, "vr_body": ONE_HAND}, take(tmp_path, 60, right_hand=hand))
    (band,) = run.plot().axes[0].collections
    assert band.get_paths()[0].vertices[:, 1].max() == pytest.approx(1000 * run.vr.steered[0].peak_lag_m)
    assert run.vr.steered[0].peak_lag_m > 0.01


def test_props_alone_have_their_height_and_their_contacts_or_else_their_speed():
    run = softsim.run(PROPS, ticks=200)
    height, contact = map(lines, run.plot().axes)
    assert height["height or offset"].get_ydata() == pytest.approx(run.bodies.position_m[:, 0, 1])
    assert contact["contact force"].get_ydata() == pytest.approx(norm(run.bodies.contact_force_n[:, 0]))
    falling = softsim.run(PROPS, ticks=20)
    assert lines(falling.plot().axes[1])["speed"].get_ydata() == pytest.approx(9.81 * falling.time)


def test_of_many_props_those_hit_hardest_are_drawn():
    props = [BALL | {"name": f"${n}$", "position_m": [n, 0.5, 0], "mass_kg": 1 + n} for n in range(12)]
    figure = softsim.run({"vr_body": PROPS["vr_body"] | {"props": props}}, ticks=60).plot()
    assert [axes.get_title("left") for axes in figure.axes[::2]] == [rf"\${n}\$" for n in range(4, 12)]
    assert "8 of 12 bodies" in figure.get_supxlabel()


def test_a_mixed_run_has_points_then_bodies_then_chains(tmp_path):
    figure = in_room(tmp_path, MIXED | {"vr_body": {"left_hand": None}}).plot()
    titles = [axes.get_title("left") for axes in figure.axes if axes.get_title("left")]
    assert titles[:3] + titles[-1:] == ["hair", "right_hand", "torso", "tail"]
    assert figure.get_suptitle().startswith("Points, VR body and chains")


def assert_swings_are_the_probes(run):
    angles = Swings(run, range(len(run.rig.chains))).angles_rad(range(1, len(run.tick)))
    assert angles.max(axis=0) == pytest.approx([each.peak_swing_rad for each in run.rig.chains], abs=1e-8)
    assert np.sqrt((angles**2).mean(axis=0)) == pytest.approx(
        [each.rms_swing_rad for each in run.rig.chains], abs=1e-8
    )


def test_a_chain_on_a_body_swings_from_that_body_and_not_from_its_tracker(tmp_path):
    chains = [
        TAIL | {"name": f"on {name}", "follow": name} for name in ("head", "right_hand", "torso", "sabre")
    ]
    body = {
        "props": [SABRE],
        "hands": {"torque_n_m": 0.5},
        "play_space": {"yaw_rad": 1, "lean_back_rad": 0.3},
    }
    assert_swings_are_the_probes(
        softsim.run({"chains": chains, "vr_body": body}, take(tmp_path, 2, **waving()))
    )


@pytest.mark.parametrize("is_old", [False, True], ids=["vrm1", "vrm0"])
@pytest.mark.parametrize(
    "body",
    [
        {},
        {"avatar": {"hips": "animation", "head": "view", "calibrate_tick": 9}},
        {"hands": None, "avatar": {"controller": "right_hand", "calibrate_tick": 9}},
        {
            "avatar": {"hips": "animation", "arms": True},
            "pads": [{"name": "cuff", "node": "leftHand", "radius_m": 0.4}],
        },
    ],
    ids=["trackers", "view", "controller", "pad"],
)
def test_a_chain_on_an_avatar_swings_from_the_pose_that_the_vr_body_gave_it(tmp_path, body, is_old):
    (tmp_path / "avatar.vrm").write_bytes(to_glb(avatar(is_old=is_old)))
    dance(tmp_path / "dance.bvh")
    bones = ("hips", "neck", "head", "leftUpperArm", "leftLowerArm", "rightLowerArm", "rightHand")
    chains = [{"name": f"on {bone}", "node": bone, "bones_m": [[0.03, -0.1, 0.05]]} for bone in bones]
    scene = {"model": str(tmp_path / "avatar.vrm"), "chains": chains, "vr_body": body}
    animation = tmp_path / "dance.bvh" if body.get("avatar", {}).get("hips") == "animation" else None
    assert_swings_are_the_probes(softsim.run(scene, take(tmp_path, 0.5, **waving()), animation=animation))


def test_the_ledger_has_a_bar_for_each_term(run):
    figure, ledger = run.conservation.plot(), run.vr.ledger
    energy, _, upward, _ = (
        {bar.get_label(): bar[0].get_width() for bar in axes.containers} for axes in figure.axes
    )
    assert energy == pytest.approx(ledger.energy_j)
    assert upward == pytest.approx({term: sums[1] for term, sums in ledger.momentum_n_s.items()})
    assert figure.get_suptitle().endswith("all close")


def test_an_open_ledger_is_blamed_on_the_vr_body_and_not_on_the_points(tmp_path):
    result = in_room(tmp_path, {"points": MIXED["points"], "vr_body": {}}).conservation
    opened = dataclasses.replace(result.vr, closes=False, first_imbalance_tick=7)
    figure = dataclasses.replace(result, closes=False, vr=opened).plot()
    assert figure.get_suptitle().endswith("open for the VR body")
    assert [axes.get_yticklabels()[0].get_text() for axes in figure.axes[::4]] == [
        "hair",
        "VR body\nopens at tick 7",
    ]


def test_a_check_has_each_metric_in_its_own_unit(tmp_path):
    limits = {"right_hand": {"release_speed_m_s": [None, 1], "peak_contact_force_n": [None, 50]}}
    result = softsim.check(ROOM | {"limits": limits}, take(tmp_path, 3, **IN_ROOM))
    figure = result.plot()
    expected = {"release_speed_m_s (m/s)", "peak_contact_force_n (N)", "snaps (count)", "grip_breaks (count)"}
    assert expected <= {axes.get_xlabel() for axes in figure.axes}
    (mark,) = labelled(figure, "peak_contact_force_n").lines
    assert (mark.get_gid(), mark.get_xdata()[0]) == (
        "failed",
        result.vr.body("right_hand").peak_contact_force_n,
    )


def test_a_player_who_stands_still_for_one_stored_row_has_a_plot(tmp_path):
    run = softsim.run({"vr_body": {"hands": None}}, take(tmp_path, 1, head=path(HEAD)), ticks=1, every=5)
    assert "No stored lag" in labelled(run.plot(tmp_path / "plot.png"), "lags").texts[0].get_text()


@pytest.mark.parametrize("command", ["run", "conservation", "check", "diff"])
def test_each_command_draws_a_scene_of_props(tmp_path, command):
    arguments = [write_json(tmp_path / "scene.json", PROPS), "--ticks", 90]
    if command == "diff":
        arguments = [tmp_path / "a.h5", tmp_path / "b.h5", "--tolerance", "1000mm"]
        for file, gravity in zip(arguments, (9, 10), strict=False):
            softsim.run(PROPS, ticks=90, gravity_m_s2=gravity, output=file)
    cli(command, *arguments, "--plot", tmp_path / "plot.png")
    assert (np.ptp(imread(tmp_path / "plot.png")[..., :3], axis=2) > 0.2).sum() > 1000
