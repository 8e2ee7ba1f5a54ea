"""Spec 2.3, 3 and 5: scenes, anchors, the range, and the ledgers."""

import json
import random
import re

import pytest

from oracle_fixtures import BUSY_SCENE, Json, assert_ledgers_close, at, kick, point, scene, wander
from softsim_oracle.errors import BadInput, Refused
from softsim_oracle.geometry import Pose
from softsim_oracle.ledgers import ENERGY_TERMS, MOMENTUM_TERMS
from softsim_oracle.replay import Row, Run, replay
from softsim_oracle.scene import Scene, parse_scene

ORIGIN = (0, 0, 0)
FREE: Json = {"k": [0] * 4, "c": [0] * 4}


def parse(document: Json) -> Scene:
    return parse_scene(json.dumps(document))


def rows_of(document: Json, poses: list[list[Pose]]) -> list[Row]:
    return replay(parse(document), poses)[0]


def body(name: str = "b", **changes: object) -> Json:
    return {"name": name, "follow": "hand", "firmness": 0} | changes


def test_points_come_before_bodies_and_trackers_in_order_of_first_use() -> None:
    model = parse(scene(points=[point(follow="z")], bodies=[body("", follow="a"), body("left", follow="z")]))
    regions = ["hair", "chest", "skirt", "belly", "glute", "thigh"]
    assert [p.name for p in model.points] == ["tip", *regions, *(f"left.{name}" for name in regions)]
    assert model.trackers == ("z", "a")


def test_a_points_frequency_follows_the_tick_rate_and_a_bodys_does_not() -> None:
    model = parse(scene(rate_hz=120, points=[point(frequency_hz=8, zeta=0.48)], bodies=[body()]))
    assert (model.points[0].k, model.points[0].c) == ((179,) * 4, (410,) * 4)
    assert model.points[2].k == (298, 80, 713, 293)


@pytest.mark.parametrize(("firmness", "k_x"), [(-9, 298), (0, 298), (1, 361), (2, 430), (3, 505), (4, 505)])
def test_firmness_is_brought_into_its_range(firmness: int, k_x: int) -> None:
    assert parse(scene(points=[], bodies=[body(firmness=firmness)])).points[1].k[0] == k_x


@pytest.mark.parametrize(
    ("document", "fault"),
    [
        ({key: value for key, value in scene().items() if key != "snap"}, "scene lacks the key 'snap'"),
        (scene(gravity=1), "must not have the key 'gravity'"),
        (scene(description=None), "scene.description must be text"),
        (scene(rate_hz=0.5), "scene.rate_hz must be from 1"),
        (scene(rate_hz=True), "scene.rate_hz must be a number"),
        (scene(rate_hz=float("nan")), "not valid JSON"),
        (scene(rate_hz=10**400), "must be finite"),
        (scene(unit_m=1001), "scene.unit_m must be from"),
        (scene(anchor="metres"), "scene.anchor must be"),
        (scene(snap=1), "scene.snap must be true or false"),
        (scene(points=[]), "a point or a body"),
        (scene(points=[point(), point()]), "points[1] uses the name 'tip' a second time"),
        (scene(bodies=[body("tip")]), "uses the name 'tip' a second time"),
        (scene(points=[point("b.hair")], bodies=[body()]), "uses the name 'b.hair' a second time"),
        (scene(points=[point("a\0")]), "control character"),
        (scene(points=[point(follow="a\x1f")]), "follow holds a control character"),
        (scene(bodies=[body("a\x7f")]), "name holds a control character"),
        (scene(points=[point("")]), "points[0].name must not be empty"),
        (scene(bodies=[body(""), body("")]), "uses the name 'hair' a second time"),
        (scene(points=[point("\ud800")]), "surrogate"),
        (scene(points=[point(follow="")]), "must name a tracker"),
        (scene(points=[point(solver="float")]), "solver must be 'q8'"),
        (scene(points=[point(clamp_units=2.0)]), "clamp_units must be an integer"),
        (scene(points=[point(clamp_units=2**22 + 1)]), "clamp_units must be from 0"),
        (scene(points=[point(k=[1, 2, 3])]), "k must have 4 items"),
        (scene(points=[point(k=200)]), "k must be a list"),
        (scene(points=[point(zeta=1)]), "must not have the key 'zeta'"),
        (scene(points=[point(frequency_hz=1e30, zeta=1)]), "do not fit in 64 bits"),
        (scene(points=[point(frequency_hz=1, zeta=1e308)]), "zeta is too large"),
        (scene(bodies=[body(seed=1)]), "must not have the key 'firmness'"),
        (scene(bodies=[{"name": "", "follow": "a", "seed": 2**63}]), "seed must be from"),
        (scene(kicks=[kick(0, ORIGIN)]), "tick must be from 1"),
        (scene(kicks=[kick(1, ORIGIN, "nose")]), "names no point or body"),
    ],
)
def test_a_scene_that_is_not_resolved_is_rejected_with_its_place(document: Json, fault: str) -> None:
    with pytest.raises(BadInput, match=re.escape(fault)):
        parse(document)


def test_a_key_given_twice_is_rejected() -> None:
    with pytest.raises(BadInput, match="'snap' is given twice"):
        parse_scene(json.dumps(scene())[:-1] + ', "snap": false}')


def test_anchors_round_halves_away_from_zero_in_both_forms() -> None:
    assert rows_of(scene(), [at((2.5, -2.5, 0.49))] * 2)[0].anchors == [(3, -3, 0)]
    assert rows_of(scene(anchor="units"), [at((128, -640, 127))] * 2)[0].anchors == [(256, -768, 0)]


def test_a_points_offset_turns_with_its_tracker_and_a_body_ignores_the_turn() -> None:
    pose: Pose = ((10.0, 20.0, 30.0), (0.5, 0.5, 0.5, 0.5))
    anchors = rows_of(scene(points=[point(offset_m=[1, 2, 3])], bodies=[body()]), [[pose]] * 2)[0].anchors
    assert anchors == [(13, 21, 32)] + [(10, 20 + 256 * height, 30) for height in (17, 12, 7, 7, 7, 7)]


def test_a_kick_reaches_a_point_a_body_or_everything_and_a_late_one_does_nothing() -> None:
    kicks = [kick(1, [1, 0, 0], "tip"), kick(1, [0, 0, 2], "b"), kick(1, [0, 4, 0]), kick(2, [2**50, 0, 0])]
    document = scene(snap=False, points=[point(**FREE)], bodies=[body()], kicks=kicks)
    assert rows_of(document, [at(ORIGIN)] * 2)[1].velocities[:2] == [(1, 4, 0), (0, 4, 2)]


def test_with_the_snap_off_a_point_can_rest_beside_its_anchor() -> None:
    poses = [at(ORIGIN), at((3, 0, 0))]
    assert [rows_of(scene(snap=snap), poses)[1].positions for snap in (True, False)] == [
        [(3, 0, 0)],
        [ORIGIN],
    ]


@pytest.mark.parametrize(("distance", "clamp_ticks"), [(512, 0), (513, 1)])
def test_a_point_exactly_at_its_limit_is_not_clamped(distance: int, clamp_ticks: int) -> None:
    _, (report,) = replay(parse(scene(points=[point(**FREE)])), [at(ORIGIN), at((distance, 0, 0))])
    assert report.clamp_ticks == clamp_ticks


@pytest.mark.parametrize(("k", "c", "x"), [(255, 1, 0), (256, 1, 4), (1, 511, 0), (1, 512, 2)])
def test_a_product_of_exactly_1024_does_not_snap(k: int, c: int, x: int) -> None:
    """Step 3 leaves x = v = 4 under the light damper, and x = v = 2 under the heavy one."""
    document = scene(points=[point(k=[k] * 4, c=[c] * 4)], kicks=[kick(1, [4 if c == 1 else 3, 0, 0])])
    assert rows_of(document, [at(ORIGIN)] * 2)[1].positions == [(x, 0, 0)]


def test_a_body_follows_its_root_along_each_axis_alone() -> None:
    roots = [ORIGIN, (0, 0, 1), (0, 2, 1), (3, 2, 1), ORIGIN]
    rows = rows_of(scene(points=[], bodies=[body()]), [at(root) for root in roots])
    assert [row.anchors[0] for row in rows] == [(x, y + 256 * 17, z) for x, y, z in roots]


def test_the_edge_of_the_range_is_inside_it() -> None:
    assert rows_of(scene(), [at((2**46, 0, -(2**46)))] * 2)[1].positions == [(2**46, 0, -(2**46))]
    assert rows_of(scene(points=[point(**FREE)]), [at(ORIGIN), at((3037000499, 0, 0))])[1].tick == 1


@pytest.mark.parametrize(
    ("anchors", "kicks", "refusal"),
    [
        ([(0, 0, -(2**46) - 1), ORIGIN], [], "tick 0, part a: a component of the anchor"),
        ([ORIGIN, (float("inf"), 0, 0)], [], "tick 1, part a: the anchor overflows"),
        ([ORIGIN, (3037000500, 0, 0)], [], "tick 1, part a: the squared offset"),
        ([ORIGIN, (2**32, 0, 0)], [kick(1, [2**32, 0, 0])], "tick 1, part a: the squared velocity"),
        (
            [ORIGIN] * 2,
            [kick(1, [0, 2**46, 0], "b"), kick(1, [0, 1, 0])],
            "part b: a component of the velocity",
        ),
        ([ORIGIN, (2**47, 0, 0)], [kick(1, [2**47, 0, 0], "b")], "tick 1, part b: a component of a kick"),
        ([ORIGIN] * 2, [kick(1, [2**47, 0, 0], part) for part in "ba"], "part b: a component of a kick"),
        ([ORIGIN] * 2, [kick(1, [2**47, 0, 0])], "part a: a component of a kick"),
    ],
)
def test_a_run_is_refused_at_the_first_tick_and_point_out_of_range(
    anchors: list[tuple[float, ...]], kicks: list[Json], refusal: str
) -> None:
    with pytest.raises(Refused, match=refusal):
        rows_of(scene(points=[point("a", **FREE), point("b", **FREE)], kicks=kicks), [at(q) for q in anchors])


def test_a_replay_needs_two_rows_and_a_pose_for_each_tracker() -> None:
    with pytest.raises(BadInput, match="rows 0 and 1"):
        rows_of(scene(), [at(ORIGIN)])
    with pytest.raises(BadInput, match="2 poses for 1 trackers"):
        rows_of(scene(), [at(ORIGIN, ORIGIN)] * 2)


def test_one_tick_gives_the_ledgers_worked_from_the_specs_tables() -> None:
    """On y: x0 = 0, v1 = -700, x1 = -100, spring 69, damper 559, x2 = -172, v2 = -72, x3 = 0."""
    document = scene(points=[point(clamp_units=0)], kicks=[kick(1, [0, -700, 0])])
    _, (report,) = replay(parse(document), [at(ORIGIN), at((0, 100, 0))])

    def above(x: int, v: int) -> int:
        return (2048 - 274) * v * v + 2 * 80 * x * x - 2 * 80 * x * v

    def below(x: int, v: int) -> int:
        return (2048 - 819) * v * v + 2 * 713 * x * x - 2 * 713 * x * v

    assert report.momentum_q8 == [[0, y, 0] for y in (-700, 69, 559, 36, 0)]
    assert [value * 2048 for value in report.energy_q8] == [
        above(0, -700),
        above(-100, -700) - above(0, -700),
        -819 * 772 * 772,
        2 * -772 * ((1024 * 69 - 713 * 100) + (1024 * 559 - 819 * 700)),
        below(0, -36) - below(-172, -72),
        0,
        below(-100, -700) - above(-100, -700) + above(0, -36) - below(0, -36),
    ]
    assert (report.energy_change_q8 * 2048, report.clamp_ticks) == (above(0, -36), 1)


def random_scene(seed: int) -> Json:
    rng = random.Random(seed)
    springs = [
        point(
            f"p{i}",
            k=[rng.randrange(-50, rng.choice([500, 4000])) for _ in range(4)],
            c=[rng.randrange(-50, 1100) for _ in range(4)],
            clamp_units=rng.choice([0, 1, 3, 2**10]),
        )
        for i in range(6)
    ]
    return BUSY_SCENE | {"points": BUSY_SCENE["points"] + springs}


@pytest.mark.parametrize("seed", range(5))
def test_both_ledgers_close_exactly_after_every_tick(seed: int) -> None:
    model = parse(random_scene(seed))
    run = Run(model)
    for poses in wander(240, 2, seed):
        assert_ledgers_close(model, run, run.advance(poses))
    # A ledger of zeros would close too.
    assert all(any(ledger.energy[term] for ledger in run.ledgers) for term in ENERGY_TERMS)
    assert all(any(any(ledger.momentum[term]) for ledger in run.ledgers) for term in MOMENTUM_TERMS)


def test_sums_beyond_64_bits_stay_exact() -> None:
    document = scene(points=[point(**FREE, clamp_units=2**22)])
    _, (report,) = replay(parse(document), [at(ORIGIN)] + [at((2**30, 0, 0))] * 100)
    assert report.rms_offset_m == report.peak_offset_m == 2**30


@pytest.mark.parametrize(
    ("total", "refused"), [(2**63 - 1, False), (2**63, True), (-(2**63), False), (-(2**63) - 1, True)]
)
def test_a_momentum_sum_must_end_within_64_bits(total: int, refused: bool) -> None:
    """The sum is planted, since a real one takes billions of ticks. Only where it ends counts."""
    run = Run(parse(scene(kicks=[kick(2, [0, 0, -1])])))
    run.advance(at(ORIGIN))
    run.ledgers[0].momentum["kicks"][2] = total + 1
    run.advance(at(ORIGIN))
    run.advance(at(ORIGIN))
    if refused:
        with pytest.raises(Refused, match="tick 2, part tip: the momentum term kicks"):
            run.reports()
    else:
        assert run.reports()[0].momentum_q8[0][2] == total
