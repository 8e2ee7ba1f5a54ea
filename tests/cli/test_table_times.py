"""The ways in which a table keeps its time."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from recordings import assert_motion, assert_poses, columns, lines, motion, read, said, saved, table
from softsim import InputError
from support import refusal, report

ROWS = range(151)
TIMES = np.arange(151) / 50
UNIX_S = 1_706_706_511
NOON = datetime(2024, 1, 31, 12, 59, 58, 780_000)
MIDNIGHT = datetime(2023, 12, 31, 23, 59, 58, 780_000)


def timed(clocks, times=TIMES):
    """Semicolons leave the comma free for a decimal mark."""
    return table({**clocks, **columns("head", times=times)}, ";")


def counts(step, first=0):
    return [first + step * row for row in ROWS]


def dates(pattern, start=NOON):
    moments = [start + timedelta(milliseconds=20 * row) for row in ROWS]
    return [each.strftime(pattern.replace("%f", f"{each.microsecond // 1000:03}")) for each in moments]


def assert_on_time(trace, within=1e-9):
    assert_motion(trace, "head", times=TIMES, rate_hz=50, within=within)


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("time_s", 0.02),
        ("Time [ms]", 20),
        ("elapsedMillis", 20),
        ("time_us", 20_000),
        ("t (µs)", 20_000),
        ("time_ns", 20_000_000),
    ],
)
def test_a_unit_in_the_name_is_used_without_remark_and_defended(name, step, tmp_path):
    content = timed({name: counts(step, 50 * step)})
    trace = read(tmp_path, content)
    assert not said(trace.info.assumptions + trace.info.warnings, "--time-unit")
    assert_on_time(trace)
    with pytest.raises(InputError, match="but time_unit says ticks"):
        read(tmp_path, content, time_unit="ticks")


@pytest.mark.parametrize("start", [NOON, MIDNIGHT], ids=["past one o'clock", "past midnight"])
@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y-%m-%d %H:%M:%S.%f+01:00",
        "%d.%m.%Y %H:%M:%S,%f",
        "%m/%d/%Y %I:%M:%S.%f %p",
        "%I:%M:%S.%f %p",
        "%H:%M:%S.%f",
        "%H:%M:%S:%f",
    ],
)
def test_dates_and_times_of_day_are_read_as_such(pattern, start, tmp_path):
    assert_on_time(read(tmp_path, timed({"timestamp": dates(pattern, start)})))


def test_only_a_date_that_starts_with_its_year_may_change_by_day(tmp_path):
    def two_days(pattern):
        return timed({"time": dates(pattern)[:100] + dates(pattern, NOON + timedelta(days=1))[100:]})

    assert read(tmp_path, two_days("%Y-%m-%d %H:%M:%S.%f")).info.duration_s == pytest.approx(86403, abs=1e-6)
    with pytest.raises(InputError, match=r"line 102.*the date changes"):
        read(tmp_path, two_days("%d.%m.%Y %H:%M:%S.%f"))


@pytest.mark.parametrize("unix_s", [1_000_000_001, UNIX_S, 2_490_000_000], ids=["2001", "2024", "2048"])
@pytest.mark.parametrize(
    ("per_second", "epoch_s", "words", "within"),
    [
        (1, 0, "in seconds", 1e-6),
        (10**3, 0, "in milliseconds", 1e-6),
        (10**6, 0, "in microseconds", 1e-6),
        (10**9, 0, "in nanoseconds", 1e-12),
        (10**7, (datetime(1970, 1, 1) - datetime(1, 1, 1)).days * 86400, "in ticks", 1e-12),
        (10**7, (datetime(1970, 1, 1) - datetime(1601, 1, 1)).days * 86400, "in ticks", 1e-12),
    ],
    ids=["s", "ms", "us", "ns", ".NET", "Windows"],
)
def test_a_calendar_clock_is_known_by_its_size_and_loses_no_digit(
    per_second, epoch_s, words, within, unix_s, tmp_path
):
    stamps = counts(per_second // 50 or 0.02, (epoch_s + unix_s) * per_second + 1)
    trace = read(tmp_path, timed({"timestamp": stamps}))
    assert said(trace.info.assumptions, words, "--time-unit")
    assert_on_time(trace, within)


@pytest.mark.parametrize(
    ("step", "step_s", "words", "warns"),
    [
        (0.001, 0.001, "in seconds", False),
        (0.2, 0.2, "in seconds", False),
        (0.7, 0.7, "in seconds", True),
        (2, 0.002, "in milliseconds", True),
        (250, 0.25, "in milliseconds", True),
        (4_000_000, 0.004, "in nanoseconds", False),
        (100_000_000, 0.1, "in nanoseconds", False),
    ],
)
def test_the_size_of_the_steps_gives_their_unit_aloud(step, step_s, words, warns, tmp_path):
    info = read(tmp_path, timed({"time": counts(step)})).info
    assert info.duration_s == pytest.approx(150 * step_s)
    assert said(info.warnings if warns else info.assumptions, words, "--time-unit")


@pytest.mark.parametrize(("rows", "step_s"), [(19, 5), (20, 0.005)])
def test_a_few_typed_rows_are_in_seconds(rows, step_s, tmp_path):
    info = read(tmp_path, timed({"time": counts(5)[:rows]}, TIMES[:rows])).info
    assert info.duration_s == pytest.approx((rows - 1) * step_s)


@pytest.mark.parametrize(
    ("step", "unit"),
    [
        (1, "50Hz"),
        (1.8, "90Hz"),
        (251, "12550Hz"),
        (20_000, "us"),
        (200_000, "ticks"),
        (3_900_000, "195e6Hz"),
        (101_000_000, "505e7Hz"),
    ],
)
def test_any_other_steps_are_refused_until_their_unit_is_given(step, unit, tmp_path):
    content = timed({"time": counts(step)})
    with pytest.raises(InputError, match=r"does not say its unit.*time_unit"):
        read(tmp_path, content)
    assert_on_time(read(tmp_path, content, time_unit=unit))


UNEVEN = np.random.default_rng(0).uniform(0.015, 0.025, 151)


@pytest.mark.parametrize(
    ("name", "values", "steps"),
    [
        ("deltaTime", UNEVEN, UNEVEN),
        ("dt", UNEVEN, UNEVEN),
        ("delta_time_ms", 1000 * UNEVEN, UNEVEN),
        ("dt", [0.02] * 151, [0.02] * 151),
        ("dt", [0] + [0.02] * 150, [0.02] * 151),
        ("deltaTime", np.cumsum(UNEVEN), UNEVEN),
    ],
    ids=["deltaTime", "dt", "in ms", "steady", "steady from 0", "a running clock after all"],
)
def test_each_rows_step_is_summed(name, values, steps, tmp_path):
    times = np.cumsum(steps) - steps[0]
    ticks = np.arange(int(50 * times[-1] + 0.001) + 1) / 50
    position = motion("head", times)[0]
    trace = read(tmp_path, table({name: values, **columns("head", times=times, rotations=False)}))
    assert_poses(
        trace, "head", np.transpose([np.interp(ticks, times, axis) for axis in position.T]), rate_hz=50
    )


@pytest.mark.parametrize(
    "stamps",
    [
        [(row + 39) // 50 for row in ROWS],
        [UNIX_S + (row + 39) // 50 for row in ROWS],
        dates("%I:%M:%S %p"),
        dates("%d.%m.%Y %H:%M:%S", MIDNIGHT),
        [f"01:00:{(row + 39) // 50:02}:{(row + 39) % 50:02}" for row in ROWS],
        [(row + 3) // 5 / 10 for row in ROWS],
    ],
    ids=["whole seconds", "unix seconds", "time of day", "date", "timecode", "tenths"],
)
def test_coarse_stamps_are_spread_evenly_aloud_though_the_first_and_last_are_not_full(stamps, tmp_path):
    trace = read(tmp_path, timed({"time": stamps}))
    assert said(trace.info.warnings, "spread evenly")
    assert_on_time(trace, within=1e-6)


@pytest.mark.parametrize(
    "clocks",
    [
        {"uptime": 4 * TIMES, "timestamp": 3 * TIMES, "elapsed": 2 * TIMES, "t": TIMES},
        {"t": 2 * TIMES, "time": TIMES},
        {"uptime": 3 * TIMES, "timestamp": 2 * TIMES, "elapsed": TIMES},
        {"uptime": 2 * TIMES, "timestamp": TIMES},
        {"reaction_time": UNEVEN, "GameTime": TIMES},
        {"time": TIMES // 1, "uptime": TIMES},
        {"deltaTime": UNEVEN, "time": TIMES},
        {
            "stamp.sec": [UNIX_S + row // 50 for row in ROWS],
            "stamp.nanosec": [row % 50 * 20_000_000 for row in ROWS],
        },
    ],
    ids=" ".join,
)
def test_the_right_clock_is_chosen_among_several(clocks, tmp_path):
    assert_on_time(read(tmp_path, timed(clocks)))


def test_a_table_with_no_time_needs_a_frame_rate(tmp_path):
    path = saved(tmp_path, timed({}))
    assert "--frame-rate" in refusal("trace", "info", path)
    assert report("trace", "info", path, "--frame-rate", 75)["duration_s"] == pytest.approx(2)
    assert_on_time(read(tmp_path, timed({}), frame_rate_hz=50))
    assert_on_time(
        read(tmp_path, lines(zip(*columns("head", times=TIMES).values(), strict=True)), frame_rate_hz=50)
    )


def test_a_frame_column_shows_dropped_frames_as_a_gap(tmp_path):
    kept = np.r_[0:50, 75:151]
    info = read(tmp_path, timed({"Frame": 1000 + kept}, TIMES[kept]), frame_rate_hz=50).info
    (gap,) = info.trackers["head"].breaks
    assert gap.kind == "gap"
    assert (gap.begin_s, gap.end_s, info.duration_s) == pytest.approx((49 / 50, 75 / 50, 3))


@pytest.mark.parametrize(
    "stamps", [[0] * 151, TIMES[::-1], ["soon"] * 151], ids=["still", "backwards", "text"]
)
def test_a_frame_rate_replaces_a_useless_time_aloud(stamps, tmp_path):
    trace = read(tmp_path, timed({"time": stamps}), frame_rate_hz=50)
    assert said(trace.info.warnings, '"time" is ignored')
    assert_on_time(trace)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--frame-rate", 0], "--frame-rate"),
        (["--frame-rate", -50], "--frame-rate"),
        (["--frame-rate", 50, "--time-unit", "s"], "Give one of them"),
        (["--time-unit", "0Hz"], "not a rate"),
        (["--time-unit", "minutes"], "minutes"),
    ],
)
def test_a_bad_rate_or_unit_is_refused(flags, words, tmp_path):
    assert words in refusal("trace", "info", saved(tmp_path, timed({"time": TIMES})), *flags)
