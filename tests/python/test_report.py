"""The report, as a browser shows it."""

import base64
import io
import warnings

import h5py
import numpy as np
import pytest
from matplotlib.image import imread

import softsim
from softsim._report import panels, playback, report, verdicts
from support import GAIT, ROOT, repair_content_hash, write_csv, write_json

HAIR = {"name": "hair", "k": 200, "c": 60}


@pytest.fixture(scope="module")
def body_page(pristine_run, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    report(pristine_run, path)
    return path


@pytest.fixture
def no_plots(monkeypatch):
    """They take most of the time."""
    monkeypatch.setattr(panels, "_points_panel", lambda _, solver, __: panels.Panel(solver, []))


def tones(page):
    return {
        each.get_attribute("id")[8:]: each.get_attribute("class") for each in page.locator("dl > div").all()
    }


def picture(page):
    return page.locator("#view").evaluate("canvas => canvas.toDataURL()")


def assert_shows_stored_row(page, run):
    tick = int(page.inner_text("#clock").rpartition(" ")[2])
    row = run.tick.tolist().index(tick)
    cells = page.locator("#readout tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )
    points = [run.points.name.tolist().index(each[0]) for each in cells]
    shown = np.array([each[1:] for each in cells], dtype=float)
    position, anchor = run.points.position_m[row, points], run.points.anchor_m[row, points]
    assert shown[:, :3] == pytest.approx(position, abs=5.1e-6, rel=0)
    assert shown[:, 3:6] == pytest.approx(1000 * (position - anchor), abs=0.0051, rel=0)
    return tick


def test_verdicts_come_first_and_then_the_figures(visit, body_page):
    page = visit(body_page)
    assert page.locator("h2").all_inner_texts() == [
        "Verdicts",
        "Springs",
        "Points",
        "Input",
        "Plots",
        "Playback",
    ]
    assert tones(page) == {
        "file": "good",
        "ledgers": "good",
        "rest": "bad",
        "ringdown": "note",
        "clamp": "caution",
        "input": "caution",
    }
    assert "Synthetic" in page.inner_text("#verdict-input")
    skirt, hair = (" ".join(each.split()) for each in page.locator("#springs tbody").all_inner_texts()[:2])
    assert "9 cycles, up to ±1.46 mm" in skirt
    assert "4.221 0.067 4.321 0.06672 4.302 (4.286 to 4.318) 0.0626 (0.0591 to 0.0662) rests" in hair
    widths = page.locator("img").evaluate_all("images => images.map(each => each.naturalWidth)")
    assert len(widths) == 2 + 2 * 5
    assert min(widths) > 1000
    assert body_page.stat().st_size < 3e6


def test_the_slider_shows_the_stored_positions(visit, body_page, pristine_run):
    page, pictures = visit(body_page), set()
    for frame in (0, 100, 201, 360):
        page.fill("#frame", str(frame))
        assert assert_shows_stored_row(page, softsim.open(pristine_run)) == frame
        pictures.add(picture(page))
    assert len(pictures) == 4


def test_a_dot_is_drawn_at_its_offset_times_the_magnification(visit, tmp_path, no_plots):
    run = softsim.run({"points": [HAIR], "kicks": [{"tick": 1, "velocity_q8": [0, 200, 0]}]}, ticks=9)
    report(run, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    page.fill("#frame", "3")
    for magnify in (2, 5):
        page.select_option("#magnify", str(magnify))
        # The camera starts 0.3 radians above the level, with 0.25 m from the middle to the top.
        share = magnify * run.points.position_m[3, 0, 1] * np.cos(0.3) / 0.25
        pixels = imread(io.BytesIO(base64.b64decode(picture(page).partition(",")[2])))
        row, column = int(len(pixels) / 2 * (1 - share)), pixels.shape[1] // 2 - 3
        assert np.rint(255 * pixels[row, column]).tolist() == [0x00, 0x72, 0xB2, 255]


def test_each_control_changes_the_picture(visit, body_page):
    page = visit(body_page)
    page.fill("#frame", "100")
    pictures = [picture(page)]
    for change in (
        lambda: page.drag_and_drop("#view", "#view", target_position={"x": 100, "y": 100}),
        lambda: page.press("#view", "ArrowLeft"),
        lambda: page.select_option("#follow", "fixed"),
        lambda: page.select_option("#follow", "0"),
        lambda: page.select_option("#magnify", "20"),
        lambda: page.fill("#zoom", "1"),
    ):
        change()
        pictures.append(picture(page))
    assert len(set(pictures)) == len(pictures)


def test_it_plays_in_real_time_and_pauses(visit, body_page):
    page = visit(body_page)
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.dispatch_event("#play", "click")
    page.clock.run_for(1000)
    page.dispatch_event("#play", "click")
    page.clock.run_for(1000)
    assert int(page.input_value("#frame")) == pytest.approx(60, abs=3)
    page.select_option("#speed", "60")
    page.dispatch_event("#play", "click")
    page.clock.run_for(200)
    assert (page.input_value("#frame"), page.inner_text("#play")) == ("360", "Play")


def test_names_stay_text(visit, tmp_path):
    names = [
        "</script><script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "{{7*7}}",
        '"\' x="<!--$_$',
    ]
    tracker = "<b>'t'"
    trace = write_csv(tmp_path / "<img src=x>.csv", [0, 1], **{tracker: [[0, 1, 0], [0.1, 1, 0]]})
    points = [{"name": name, "k": 9999, "c": 60} for name in names]
    scene = write_json(tmp_path / "<i>{{x}}.json", {"description": " ".join(names), "points": points})
    run = softsim.run(scene, trace, output=tmp_path / "run.h5")
    report(tmp_path / "run.h5", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert page.inner_text("h1") == "<i>{{x}}.json on <img src=x>.csv"
    assert page.inner_text("#description") == " ".join(names)
    assert page.locator("#readout th").all_inner_texts() == names
    assert page.locator("#points tbody th").all_inner_texts() == names
    assert page.locator("#points td.name").first.inner_text() == run.summary[names[0]].follow
    assert page.locator("#input li").all_inner_texts()[-len(run.warnings) :] == list(run.warnings)
    assert page.locator("img").last.get_attribute("alt") == "Dead zone of " + ", ".join(names)
    assert page.locator("script").count() == 2
    assert page.locator("b, i, [onerror], [x], img:not([src^='data:'])").count() == 0


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, body_page, tmp_path):
    path = tmp_path / "page.html"
    path.write_text(body_page.read_text().replace("<main>", "<main><script>document.title = 'ran'</script>"))
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        assert page.title() == "body on gait.csv: softsim report"


def test_a_long_crowd_far_away_says_what_is_thinned(visit, tmp_path, no_plots, monkeypatch):
    monkeypatch.setattr(playback, "MOST_STATES", 5000)
    points = [{"k": 200, "c": 60, "offset_m": [-1e6, index, 0]} for index in range(50)]
    scene = {"points": points, "kicks": [{"tick": 7001, "part": "point49", "velocity_q8": [0, 300, 0]}]}
    trace = write_csv(tmp_path / "walk.csv", np.arange(200), head=np.arange(200)[:, None] * [0.01, 0, 0])
    run = softsim.run(scene, trace, every=2)
    report(run, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    text = " ".join(page.inner_text("body").split())
    for words in ("keeps one tick in 2", "40 of 50 points are listed", "24 of 50 points", "one tick in 58"):
        assert words in text
    page.fill("#frame", "121")
    assert assert_shows_stored_row(page, run) == 121 * 58
    page.select_option("#clip", "1")
    page.fill("#frame", "900")
    peak = np.abs(run.points.offset_q8[:, 49, 1]).argmax()
    assert assert_shows_stored_row(page, run) == run.tick[peak]


def test_a_run_of_one_stored_row_plays(visit, tmp_path):
    report(softsim.run({"points": [HAIR]}, ticks=1, every=5), tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    page.click("#play")
    assert page.inner_text("#clock") == "0.000 s, tick 0"
    assert tones(page)["file"] == tones(page)["clamp"] == "unknown"


@pytest.mark.parametrize(
    ("point", "subject", "tone"),
    [
        (HAIR, "Rest", "good"),
        ({"k": 200, "c": [60, 60, 61, 60], "clamp_units": 4000}, "Rest", "unknown"),
        ({"k": 0, "c": 60, "clamp_units": 1}, "Rest", "bad"),
        ({"k": 10, "c": 600}, "Ringdown", "unknown"),
        ({"k": 3600, "c": 600, "clamp_units": 1}, "Ringdown", "bad"),
    ],
)
def test_what_is_unproved_or_unmeasured_is_neither_good_nor_bad(point, subject, tone):
    run = softsim.run({"points": [point]}, ticks=1)
    assert {each.subject: each.tone for each in verdicts.of(run, None)}[subject] == tone


def spoil(path):
    with h5py.File(path, "r+") as file:
        file["points/position_q8"][100, 2, 1] += 1


def test_a_damaged_file_is_refused_and_an_old_page_is_kept(run_file, tmp_path):
    opened = softsim.open(run_file)
    spoil(run_file)
    (tmp_path / "page.html").write_text("old")
    for run in (run_file, opened):
        with pytest.raises(softsim.DamagedRunError):
            report(run, tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text() == "old"


def test_a_file_that_does_not_replay_has_nothing_good(visit, run_file, tmp_path, no_plots):
    spoil(run_file)
    repair_content_hash(run_file)
    with pytest.warns(softsim.SoftsimWarning, match="does not replay"):
        report(run_file, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert tones(page)["file"] == "bad"
    assert "skirt at tick 100" in page.inner_text("#verdict-file")
    assert page.locator(".good").count() == 0


def test_the_spring_with_the_widest_cycle_comes_first(tmp_path):
    points = [{"name": f"k{k}", "k": k, "c": 60, "clamp_units": 3} for k in (310, 3600)]
    report(softsim.run({"points": points}, ticks=2), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.index("The spring of k3600") < page.index("The spring of k310")


def test_a_ringdown_that_is_not_reproduced_is_not_drawn(tmp_path):
    run = softsim.run({"rate_hz": 90, "unit_m": 0.01, "snap": False, "points": [HAIR]}, ticks=1)
    assert len(panels.of(run)[0].groups[-1].pictures) == 2
    run.findings["plants"][0]["ringdown"]["y"]["measured"]["zeta"] *= 1.001
    group = panels.of(run)[0].groups[-1]
    assert [each.description for each in group.pictures] == ["Dead zone of hair"]
    assert "does not give the stored figures" in group.note


def test_the_same_run_gives_the_same_bytes_from_any_folder(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    run = softsim.run({"points": [HAIR]}, GAIT, output=tmp_path / "a.h5")
    run.save(tmp_path / "elsewhere" / "b.h5")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        report(tmp_path / "a.h5", tmp_path / "a.html")
        report(softsim.open(tmp_path / "elsewhere" / "b.h5"), tmp_path / "b.html")
    text = (tmp_path / "a.html").read_text()
    assert text == (tmp_path / "b.html").read_text()
    assert not any(each in text for each in (str(tmp_path), str(ROOT), "://"))


def test_the_page_never_takes_the_place_of_its_run(run_file):
    for run in (run_file, softsim.open(run_file)):
        with pytest.raises(softsim.InputError):
            report(run, run_file)
    assert softsim.verify(run_file)
