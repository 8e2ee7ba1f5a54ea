"""Spec 11.2, 11.6, 11.7 and 3.5: a tracker's path, the frames, and the state hash that covers both."""

import struct

import pytest

from oracle_fixtures import IDENTITY, kick, matched, point, scene
from oracle_motion import along_x, push, run, still
from oracle_run_files import fnv
from softsim_oracle.breaks import Break
from softsim_oracle.errors import BadInput
from softsim_oracle.events import Span, find_events
from softsim_oracle.pacing import Pacing
from softsim_oracle.path import Curve, Path


def test_from_its_third_tick_a_path_follows_a_parabola_exactly_whatever_the_steps() -> None:
    path, now, last_step = Path(((0.0, 0.0, 0.0), IDENTITY)), 0.0, 0.25
    curves = []
    for h in 0.25, 0.5, 0.125:
        now += h
        curves.append(Curve(path, ((3 * now * now, 0.0, 0.0), IDENTITY), h, last_step))
        path, last_step = curves[-1].end, h
    curve, t = curves[-1], 0.05
    found = curve.travel(t)[0], curve.velocity(t)[0], curve.acceleration(t)[0], curve.jerk[0]
    assert found == pytest.approx((3 * (0.8**2 - 0.75**2), 6 * 0.8, 6, 0), abs=1e-12)


def path_words(x: float, slope: float, tangent: float) -> bytes:
    return struct.pack("<31d", x, 0, 0, *IDENTITY, slope, *[0] * 11, tangent, *[0] * 11)


def test_the_state_hash_goes_on_over_matched_points_paths_and_the_last_step() -> None:
    """A reseat zeroes the path, and leaves `last_step` to the tick."""
    document = scene(rate_hz=4, points=[matched(), point()])
    rows, _ = run(document, along_x(1, 4, 9), reseats=[(2, "hand")], times=[0, 0.75, 1.25])
    paths = [(1, 0, 0), (4, 4, 4 + 4 * 0.75), (9, 0, 0)]
    for row, path, last_step in zip(rows, paths, [0.25, 0.75, 0.5], strict=True):
        (bob,) = row.matched
        state = struct.pack("<7q", row.tick, *row.positions[0], *row.velocities[0])
        state += struct.pack("<6dq", *bob.offset, *bob.velocity, bob.asleep)
        assert row.state_hash == fnv(state + path_words(*path) + struct.pack("<d", last_step))
    assert [row.matched[0].asleep for row in rows] == [False, False, True]


def test_only_a_scene_with_paths_hashes_them() -> None:
    plain = struct.pack("<7q", 0, 1, 0, 0, 0, 0, 0)
    without = scene(speed_cap_m_s=1, points=[point(rounding="away")])
    assert run(without, along_x(1, 1), times=[0, 1])[0][0].state_hash == fnv(plain)
    with_paths = plain + path_words(1, 0, 0) + struct.pack("<d", 1 / 60)
    assert run(scene(points=[point(substeps=2)]), along_x(1, 1))[0][0].state_hash == fnv(with_paths)


def test_a_long_frame_drops_its_oldest_ticks() -> None:
    pacing = Pacing([0, 0.05, 0.25, 0.29, 0.95, 1.0], "fixed", 3, 10)
    assert (pacing.steps, pacing.dropped) == ([0, 0, 2, 0, 3, 1], [0, 0, 0, 0, 4, 0])
    assert [pacing.elapsed(row) for row in range(pacing.ticks + 1)] == [0, 0.1, 0.2, 0.7, 0.8, 0.9, 1.0]


def test_a_tick_is_due_a_thousandth_of_a_tick_early() -> None:
    assert Pacing([0, 0.09989, 0.09991], "fixed", 1, 10).steps == [0, 0, 1]


def test_a_break_among_dropped_ticks_is_an_event_of_the_next_row() -> None:
    span = Span(2.0, 10, 4, Pacing([0, 0.2, 0.9], "fixed", 2, 10))
    (event,) = find_events({"hand": [Break("teleport", 2.35, 2.45, 1.0)]}, span, "reseat")
    assert (event.start_tick, event.tick, event.action) == (3, 3, "reseat")


@pytest.mark.parametrize(("inside", "outside"), [(1e-6, 0.99e-6), (60, 60.001)])
def test_a_variable_step_has_a_range(inside: float, outside: float) -> None:
    assert Pacing([0, inside], "variable", 1, 60).ticks == 1
    with pytest.raises(BadInput, match="must give a step of 1e-6 to 60 s"):
        Pacing([0, outside], "variable", 1, 60)


def test_under_variable_steps_q8_goes_by_the_tick_and_a_matched_point_by_the_clock() -> None:
    document = scene(
        unit_m=0.01, points=[point(substeps=2), matched()], kicks=[kick(1, [99, 0, 0]), push(1, [0, 1, 0])]
    )
    even, _ = run(document, still(6))
    uneven, _ = run(document, still(3), times=[0, 0.003, 0.08, 0.1])
    assert [row.time_s for row in uneven] == [0, 0.003, 0.08, 0.1]
    assert [row.positions for row in uneven] == [row.positions for row in even[:4]]
    assert uneven[-1].matched[0].offset == pytest.approx(even[-1].matched[0].offset, rel=1e-13)
