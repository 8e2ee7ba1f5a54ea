"""The report of a run with a VR body, as a browser shows it."""

import dataclasses

import h5py
import numpy as np
import pytest
from chain_scenes import CLIPPING, MIXED, real_model
from pages import CLIP, listed, pixels, tick_of, where
from vr_scenes import BALL, PROPS, ROOM, in_room, take

import softsim
from softsim._plots.posed import matrix_of
from softsim._report import rig_playback, vr_playback, vr_verdicts
from support import real_trace, repair_content_hash
from vr_rigs import FLOOR, SABRE, norm, standing

PROP = [0xB0, 0x7A, 0x00, 0x77]
POSE = """async (frame) =>
  (await RigMotion.load(JSON.parse(document.getElementById("rig-motion").textContent))).pose(frame).vr"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return in_room(tmp_path_factory.mktemp("room"))


def with_body(**keys):
    return ROOM | {"vr_body": ROOM["vr_body"] | keys}


def tones(vr):
    return {each.subject: each.tone for each in vr_verdicts.of(vr)}


def test_a_vr_body_alone_has_its_verdicts_tables_player_and_plots(visit, tmp_path):
    run = in_room(tmp_path, output=tmp_path / "run.h5")
    softsim.report(tmp_path / "run.h5", tmp_path / "page.html")
    page, hand = visit(tmp_path / "page.html"), run.vr.body("right_hand")
    sections = ["Verdicts", "VR body", "Playback of the VR body", "Input", "Plots"]
    assert page.locator("h2").all_inner_texts() == sections
    for subject, tone in {
        "file": "good",
        "lag": "caution",
        "snaps": "bad",
        "grips": "bad",
        "ledgers": "good",
    }.items():
        assert page.get_attribute(f"#verdict-{subject}", "class") == tone
    assert f"{1000 * hand.peak_lag_m:.1f} mm, by right_hand" in page.inner_text("#verdict-lag")
    figures = [float(cell.rstrip("%")) for cell in listed(page, "#vr-lag tbody")[1][1:-1]]
    thousandths = ("lag_p50_m", "lag_p95_m", "lag_p99_m", "peak_lag_m", "delay_p99_s", "peak_delay_s")
    expected = [1000 * getattr(hand, name) for name in thousandths]
    expected += [100 * hand.force_budget_share, 100 * hand.torque_budget_share, hand.ghost_s]
    assert figures == pytest.approx([*expected, 1000 * hand.step.settling_s, 0], abs=0.051)
    counts = [hand.snaps, hand.grabs, hand.misses, hand.grip_breaks, hand.contacts, hand.touches]
    figures = list(map(float, listed(page, "#vr-contacts tbody")[1][1:-1]))
    assert figures == pytest.approx(
        [*counts, hand.peak_contact_force_n, 1000 * hand.penetration_m], abs=0.051
    )
    assert page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth > 1000)") == [
        True,
        True,
    ]


def test_what_is_played_is_what_was_stored(show, run):
    page, sabre = show(run), run.bodies.index("sabre")
    for frame in (0, 100, 160):
        pose = page.evaluate(POSE, frame)
        places = [body["place"] for body in pose["bodies"]]
        assert places == pytest.approx(run.bodies.position_m[frame], abs=6e-5)
        targets = [body["target"]["place"] for body in pose["bodies"] if "target" in body]
        assert targets == pytest.approx(run.chasers.target_m[frame], abs=6e-5)
        joints = np.stack([run.arms.shoulder_m, run.arms.elbow_m, run.arms.wrist_m], axis=2)[frame]
        assert [arm["joints"] for arm in pose["arms"]] == pytest.approx(joints, abs=6e-5)
        assert pose["head"]["axes"] == pytest.approx(matrix_of(run.player.head_rotation[frame]).T, abs=3e-3)
        tip = run.bodies.position_m[frame, sabre] + matrix_of(run.bodies.rotation[frame, sabre]) @ [0, 0, 0.3]
        assert pose["bodies"][sabre]["end"] == pytest.approx(tip, abs=1e-3)


def test_each_frame_lists_lag_and_force_and_flags_a_ghost(show, run):
    page, at = show(run), run.chasers.index("right_hand")
    first = int(run.chasers.ghost[:, at].argmax())
    for frame, state in (
        (20, "holds sabre"),
        (first - 1, "at its budget, holds sabre"),
        (150, "ghost, at its budget"),
    ):
        page.fill("#rig-frame", str(frame))
        name, *figures, shown = listed(page, "#rig-bodies")[1]
        forces = norm([run.chasers.force_n[frame, at], run.bodies.contact_force_n[frame, at]])
        assert list(map(float, figures)) == pytest.approx(
            [1000 * run.chasers.lag_m[frame, at], *forces], abs=0.051
        )
        assert (name, shown) == ("right_hand", state)
        assert bool(len(where(pixels(page), CLIP)[0])) == run.chasers.ghost[frame, at]
    timeline = pixels(page, "#rig-lag")
    assert where(timeline[-3:], CLIP)[1].min() == pytest.approx(first / 270 * timeline.shape[1], abs=4)


def test_a_thinned_page_keeps_the_tick_of_each_button(show, tmp_path, monkeypatch):
    monkeypatch.setattr(rig_playback, "MOST_VALUES", 4000)
    run = in_room(tmp_path, seconds=30)
    page, hand = show(run), run.vr.body("right_hand")
    assert int(page.get_attribute("#rig-frame", "max")) < 100
    assert "that which lags most" in page.inner_text("#rig-playback")
    assert len(run.vr.incidents) >= 3
    for row, incident in enumerate(run.vr.incidents):
        page.locator("#vr-incidents button").nth(row).click()
        assert tick_of(page) == incident.tick
        assert f"Tick {incident.tick}: {incident.part} {vr_verdicts.DEEDS[incident.kind]}" in page.inner_text(
            "#rig-events"
        )
    page.get_by_label("Show the hardest contact of ball").click()
    assert tick_of(page) == round(90 * run.vr.body("ball").peak_contact_time_s)
    page.click("#rig-reset")
    page.click("#rig-worst")
    assert float(listed(page, "#rig-bodies")[1][1]) == pytest.approx(1000 * hand.peak_lag_m, abs=0.051)
    page.fill("#rig-frame", "0")
    across = page.locator("#rig-lag").bounding_box()["width"] * hand.peak_lag_time_s / 30
    page.click("#rig-lag", position={"x": across + 1, "y": 60})
    assert tick_of(page) == round(90 * hand.peak_lag_time_s)


def test_of_too_many_events_the_mishaps_are_kept(show, tmp_path, monkeypatch):
    monkeypatch.setattr(vr_playback, "MOST_INCIDENTS", 2)
    monkeypatch.setattr(vr_playback, "MOST_EVENTS", 6)
    run = in_room(
        tmp_path, with_body(grabs=[{"hand": "left_hand", "prop": "ball", "from_s": 0.1, "to_s": 0.2}])
    )
    page = show(run)
    mishaps = [each.tick for each in run.vr.incidents if each.kind not in ("grab", "release")]
    assert [int(row[0]) for row in listed(page, "#vr-incidents tbody")] == mishaps[:2]
    assert f"2 of {len(run.vr.incidents)} are listed" in page.inner_text("#vr-body")
    assert f"6 of {len(run.vr_events)} events" in page.inner_text("#rig-playback")
    page.locator("#vr-incidents button").last.click()
    assert "snaps back" in page.inner_text("#rig-events")


def test_a_prop_alone_falls_through_the_picture_at_its_true_size(show):
    run = softsim.run(PROPS, ticks=60)
    page = show(run)
    assert page.locator("#verdicts dt").all_inner_texts() == ["File", "Contacts", "Ledgers", "Input"]
    middles = []
    for frame in (0, 30):
        page.fill("#rig-frame", str(frame))
        rows, _ = where(pixels(page), PROP)
        middles.append(np.median(rows))
    radius = np.sqrt(len(rows) / np.pi) + 1  # Its edge has another colour.
    fall_m = 9.81 / 2 * (30 / 90) ** 2
    assert (middles[1] - middles[0]) / radius == pytest.approx(
        np.cos(0.2) * fall_m / BALL["radius_m"], rel=0.05
    )


@pytest.mark.parametrize(
    "body",
    [
        {"head": None, "left_hand": None, "props": [], "grabs": []},
        {"torso": None},
        {"torso": {"shape": "box", "size_m": [0.3, 0.6, 0.2]}},
        {"head": None, "hands": None, "props": [], "grabs": []},
        {
            "obstacles": [
                FLOOR,
                {
                    "name": "zone",
                    "shape": "sphere",
                    "radius_m": 0.3,
                    "position_m": [0, 1, -1],
                    "solid": False,
                },
            ]
        },
    ],
    ids=["a hand", "no torso", "a box", "a pad", "a zone"],
)
@pytest.mark.parametrize("every", [2, 500])
def test_any_set_of_parts_plays(show, tmp_path, body, every):
    page = show(in_room(tmp_path, with_body(**body), every=every))
    for button in ("worst", "next", "lag", "reset", "play"):
        page.click(f"#rig-{button}")
    assert (pixels(page)[:, 100:-150, 3] > 0).sum() > 2000
    assert "NaN" not in page.inner_text("#rig-playback")


def test_chains_and_a_vr_body_share_one_player(show, tmp_path):
    run = in_room(
        tmp_path, ROOM | MIXED | {"colliders": [CLIPPING["colliders"][0] | {"offset_m": [0, -0.15, 0.07]}]}
    )
    page = show(run)
    assert page.locator("canvas[tabindex]").count() == 2  # The other is that of the points.
    page.click("#rig-worst")
    assert tick_of(page) == run.rig.chains[0].deepest.tick
    page.select_option("#rig-follow", label="follows right_hand")
    page.click("#rig-worst")
    assert tick_of(page) == round(90 * run.vr.body("right_hand").peak_lag_time_s)
    assert "the VR body's motion" in page.inner_text("#verdict-ledgers")


def test_names_stay_text(show, tmp_path):
    name, solid = "</script><img src=x onerror=alert(1)>{{7*7}}", '"><b x="<!--'
    obstacles = [each | {"name": solid + each["name"]} for each in ROOM["vr_body"]["obstacles"]]
    page = show(in_room(tmp_path, with_body(props=[SABRE | {"name": name}], obstacles=obstacles)))
    assert listed(page, "#rig-bodies")[1][-1] == f"holds {name}"
    assert listed(page, "#vr-incidents tbody")[0][3] == name
    page.locator("#vr-incidents button").first.click()
    assert name[:20] in page.inner_text("#rig-events")
    assert page.locator("script").count() == 2
    assert page.locator("b, img, [x]").count() == 0


def test_what_was_not_tried_is_not_called_good(tmp_path):
    vr = softsim.run({"vr_body": {"obstacles": [FLOOR]}}, take(tmp_path, 1, **standing())).vr
    assert tones(vr) == {"Lag": "unknown", "Budget": "unknown", "Snaps": "note", "Contacts": "unknown"}


def test_penetration_and_impacts_that_were_not_followed_are_bad():
    vr = softsim.run(PROPS, ticks=90).vr
    sunk = dataclasses.replace(
        vr.bodies[0], penetration_m=0.002, penetration_time_s=1, penetration_into="floor"
    )
    assert tones(vr) == {"Contacts": "good"}
    assert tones(dataclasses.replace(vr, bodies=(sunk,))) == {"Contacts": "bad"}
    assert tones(dataclasses.replace(vr, unswept_ticks=1)) == {"Contacts": "bad"}


def test_a_body_that_does_not_replay_has_nothing_good(show, tmp_path):
    softsim.run(PROPS, ticks=90, output=tmp_path / "run.h5")
    with h5py.File(tmp_path / "run.h5", "r+") as file:
        file["vr/position_m"][50, 0, 1] += 1e-3
    repair_content_hash(tmp_path / "run.h5")
    page = show(tmp_path / "run.h5")
    assert "at tick 50" in page.inner_text("#verdict-file")
    assert page.locator(".good").count() == 0


@pytest.mark.parametrize("is_avatar", [False, True], ids=["alone", "posing an avatar"])
def test_five_minutes_of_real_play_make_a_small_page_that_has_the_greatest_lag(show, tmp_path, is_avatar):
    run = softsim.run(
        real_model("Godette_vrm_v4.vrm") if is_avatar else "vr-body", real_trace("beatsaber_steam.bsor")
    )
    page = show(run)
    assert (tmp_path / "page.html").stat().st_size < 5e6
    assert is_avatar or int(page.get_attribute("#rig-frame", "max")) == run.findings["ticks"]
    for row, body in enumerate(run.vr.steered):
        page.locator("#vr-lag button").nth(row).click()
        assert float(listed(page, "#rig-bodies")[row][1]) == pytest.approx(1000 * body.peak_lag_m, abs=0.051)
