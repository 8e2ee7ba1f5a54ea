"""The report of a run with chains, as a browser shows it."""

import h5py
import numpy as np
import pytest
from chain_scenes import BALL, CLIPPING, MATCHED, MIXED, TAIL, fringe, real_model, shaken, write_avatar
from pages import CLIP, INK, listed, pixels, tick_of, where

import softsim
from softsim._report import rig_playback, rig_verdicts
from support import GAIT, real_trace, repair_content_hash


def assert_shows_the_worst_of(page, chain):
    assert tick_of(page) == chain.deepest.tick
    name, _, _, collider, depth_mm = listed(page)[0]
    assert (name, collider) == (chain.name, chain.deepest.collider)
    assert float(depth_mm) == pytest.approx(1000 * chain.depth_m, abs=0.006)


@pytest.mark.parametrize(
    ("follow", "sections", "plots"),
    [
        ("hips", ["Chains", "Playback of the chains"], 1),
        (None, ["VR body", "Chains", "Playback of the VR body and the chains"], 3),
    ],
    ids=["carried", "posed by a VR body"],
)
def test_a_model_has_a_page_with_no_points(visit, tmp_path, follow, sections, plots):
    run = softsim.run(
        write_avatar(tmp_path / "avatar.gltf"),
        GAIT,
        follow=follow,
        profile="godot",
        output=tmp_path / "run.h5",
    )
    softsim.report(tmp_path / "run.h5", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert page.locator("h2").all_inner_texts() == ["Verdicts", *sections, "Input", "Plots"]
    assert "Godot: never run against that engine" in page.inner_text("#verdict-solver")
    assert page.get_attribute("#verdict-file", "class") == "good"
    assert f"{np.degrees(run.rig.chains[0].peak_swing_rad):.1f}" in page.inner_text("#chains tbody")
    assert (
        page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth > 1000)") == [True] * plots
    )
    # The stick figure's right side is dark, and stays in the picture while the model runs on.
    for frame in (0, 360):
        page.fill("#rig-frame", str(frame))
        rows, _ = where(pixels(page), [0x44, 0x44, 0x44, 255])
        assert np.ptp(rows) > 0.6 * len(pixels(page))


def test_each_frame_lists_and_marks_the_bones_that_clip(show):
    run = softsim.run(CLIPPING, GAIT)
    page, depth_m = show(run), run.clipping.depth_m
    clipping = np.flatnonzero(depth_m.max(axis=1) > 0.001)
    for frame in (0, clipping[0] - 1, clipping[0], clipping[-1]):
        page.fill("#rig-frame", str(frame))
        expected = {
            run.chains.name[at]: 1000 * depth_m[frame, at] for at in np.flatnonzero(depth_m[frame] > 0.001)
        }
        assert {row[1]: float(row[4]) for row in listed(page)} == pytest.approx(expected, abs=0.011)
        assert bool(len(where(pixels(page), CLIP)[0])) == bool(expected)
    timeline = pixels(page, "#rig-timeline")
    _, columns = where(timeline, CLIP)
    assert [columns.min(), columns.max()] == pytest.approx(clipping[[0, -1]] / 360 * timeline.shape[1], abs=4)


@pytest.mark.parametrize(
    "collider",
    [
        {"shape": "sphere", "offset_m": [0.067, -0.15, 0], "radius_m": 0.05},
        {"shape": "capsule", "offset_m": [-1, -0.15, 0.067], "tail_m": [1, -0.15, 0.067], "radius_m": 0.05},
        # Its edge points at the bone.
        {
            "shape": "box",
            "offset_m": [0.017 + 0.02 * 2**0.5, -0.15, 0],
            "size_m": [0.04, 0.04, 1],
            "rotation": [0, 0, np.sin(np.pi / 8), np.cos(np.pi / 8)],
        },
    ],
    ids=lambda collider: collider["shape"],
)
def test_a_clip_of_3_mm_is_seen_close_up_at_its_true_size(show, collider):
    """The vrm solver tests only tails, so it leaves a shaft where it is."""
    run = softsim.run({"chains": [TAIL], "colliders": [collider]}, ticks=2)
    assert run.rig.chains[0].depth_m == pytest.approx(0.003)
    page = show(run)
    page.click("#rig-worst")
    assert_shows_the_worst_of(page, run.rig.chains[0])
    image = pixels(page)
    middle = [side // 2 for side in image.shape[:2]]
    # From the middle to the top is 2.5 radii of the bone. The bar's ends are 2 pixels thick.
    _, columns = where(image[middle[0] - 20 : middle[0] + 20, middle[1] - 40 : middle[1] + 40], INK)
    assert np.ptp(columns) == pytest.approx(0.003 / 0.05 * middle[0], abs=2)


@pytest.mark.parametrize(
    "collider",
    [
        {"shape": "plane", "offset_m": [0.01, 0, 0], "normal": [-1, 0, 0]},
        {"shape": "sphere", "inside": True, "offset_m": [0, -0.1, 0], "radius_m": 0.11},
        {"shape": "capsule", "inside": True, "tail_m": [0, -0.05, 0], "radius_m": 0.16},
    ],
    ids=lambda collider: collider["shape"],
)
def test_a_seated_clip_is_blamed_on_the_collider_that_it_is_in(show, collider):
    colliders = [BALL, collider | {"name": "wall", "follow": "head"}]
    page = show(softsim.run({"chains": [TAIL], "colliders": colliders}, ticks=1))
    assert listed(page)[0][3:] == ["wall", "10.00"]
    assert "findings leave this tick out" in page.inner_text("#rig-status")


def test_a_link_that_clips_is_told_from_its_bones(show):
    chains = [TAIL | {"name": name, "offset_m": [x, 0, 0]} for name, x in (("a", -0.1), ("b", 0.1))]
    scene = {
        "chains": chains,
        "links": [{"chains": ["a", "b"]}],
        "colliders": [BALL | {"offset_m": [0, -0.2, 0.07]}],
    }
    page = show(softsim.run(scene, ticks=1))
    page.click("#rig-worst")
    assert listed(page) == [["a", "a.2", "link", "ball", "10.00"]]
    assert "link" in page.inner_text("#chains thead")


def test_a_thinned_page_keeps_the_worst_moment_of_each_chain(show, monkeypatch):
    monkeypatch.setattr(rig_playback, "MOST_VALUES", 4000)
    run = softsim.run(fringe(3), shaken(100, jolt_s=61.3))
    page = show(run)
    assert int(page.get_attribute("#rig-frame", "max")) < 100
    assert "it plays one" in page.inner_text("#rig-playback")
    assert len(run.rig.clipping) == 3
    for row, chain in enumerate(run.rig.clipping):
        page.locator("#chains button").nth(row).click()
        assert_shows_the_worst_of(page, chain)
    page.click("#rig-next")
    assert tick_of(page) == chain.deepest.tick + 1
    page.click("#rig-reset")
    page.fill("#rig-frame", "0")
    across = page.locator("#rig-timeline").bounding_box()["width"] * run.rig.clipping[0].deepest.time_s / 100
    page.click("#rig-timeline", position={"x": across + 1, "y": 30})
    assert_shows_the_worst_of(page, run.rig.clipping[0])


def test_of_too_many_chains_the_worst_are_played(show, monkeypatch):
    monkeypatch.setattr(rig_playback, "MOST_CHAINS", 2)
    run = softsim.run(fringe(45), GAIT, ticks=100)
    page = show(run)
    assert "40 of 45 chains are listed" in page.inner_text("#chains")
    assert "2 of 45 chains" in page.inner_text("#rig-playback")
    assert page.locator("#chains button").count() == 2
    page.locator("#chains button").last.click()
    assert_shows_the_worst_of(page, run.rig.clipping[1])


def test_a_mixed_scene_has_two_players_that_keep_their_own_time(show):
    page = show(softsim.run(MIXED, GAIT, every=2))
    assert "may be deeper than any shown" in page.inner_text("#rig-playback")
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.dispatch_event("#rig-play", "click")
    page.clock.run_for(500)
    page.fill("#frame", "100")
    assert tick_of(page) == pytest.approx(30, abs=4)
    assert page.inner_text("#clock").endswith("tick 200")


def test_a_run_of_one_stored_row_plays(visit, tmp_path):
    softsim.report(softsim.run({"chains": [TAIL]}, ticks=1, every=5), tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    for button in ("play", "worst", "next", "timeline"):
        page.click(f"#rig-{button}")
    assert page.inner_text("#rig-clock") == "0.000 s, tick 0"


def test_names_stay_text(show):
    name, solid = "</script><img src=x onerror=alert(1)>{{7*7}}", '"><b x="<!--'
    collider = BALL | {"name": solid, "offset_m": [0, -0.1, 0.07]}
    page = show(softsim.run({"chains": [TAIL | {"name": name}], "colliders": [collider]}, GAIT))
    page.click("#chains button")
    assert (listed(page)[0][0], listed(page)[0][3]) == (name, solid)
    assert page.inner_text("#chains li").startswith(name)
    assert page.locator("#rig-follow option").last.inner_text() == f"follows {name}"
    assert page.locator("script").count() == 2
    assert page.locator("b, img, [x]").count() == 0


@pytest.mark.parametrize(
    ("scene", "tone"),
    [
        (CLIPPING, "bad"),
        (MATCHED, "good"),
        ({"chains": [TAIL]}, "unknown"),
        (
            MATCHED | {"chains": [*MATCHED["chains"], MATCHED["chains"][0] | {"name": "b", "colliders": []}]},
            "unknown",
        ),
    ],
)
def test_only_chains_that_all_have_colliders_are_called_clear(scene, tone):
    verdicts = rig_verdicts.of(softsim.run(scene, GAIT).rig)
    assert {each.subject: each.tone for each in verdicts}["Clipping"] == tone


def test_a_bone_that_passes_through_a_collider_is_a_verdict_and_its_worst_moment(show):
    trace = {"time_s": np.arange(9) / 60, "head": np.arange(9)[:, None] * [0.1, 0, 0] + [0, 1.6, 0]}
    post = {"shape": "capsule", "offset_m": [0.45, 1.6, -1], "tail_m": [0.45, 1.6, 1], "radius_m": 0.005}
    stub = TAIL | {"bones_m": [[0, -0.02, 0]], "radius_m": 0.005}
    page = show(softsim.run({"chains": [stub], "colliders": [post]}, trace))
    assert page.get_attribute("#verdict-tunnelling", "class") == "bad"
    page.click("#rig-worst")
    assert tick_of(page) == 5


def test_chains_that_do_not_replay_have_nothing_good(show, tmp_path):
    softsim.run(MATCHED, GAIT, output=tmp_path / "run.h5")
    with h5py.File(tmp_path / "run.h5", "r+") as file:
        file["chains/position_m"][100, 2, 1] += 1e-3
    repair_content_hash(tmp_path / "run.h5")
    page = show(tmp_path / "run.h5")
    assert "at tick 100" in page.inner_text("#verdict-file")
    assert page.locator(".good").count() == 0


def test_each_clip_of_a_real_avatar_is_one_click_away(show):
    run = softsim.run(real_model("Godette_vrm_v4.vrm"), real_trace("bvh_mocopi_jump.bvh"))
    page = show(run)
    assert run.rig.clipping
    for row, chain in enumerate(run.rig.clipping):
        page.locator("#chains button").nth(row).click()
        assert_shows_the_worst_of(page, chain)
