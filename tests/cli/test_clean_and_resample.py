"""The clean-up and resampling that every format shares, and the synthetic trace."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

import softsim
from softsim_oracle import trace as oracle_trace
from support import GAIT, cli, report, same_bits, write_csv

IDENTITY = [0, 0, 0, 1]


def wander(seed, frames=200):
    random = np.random.default_rng(seed)
    times = 7 + np.cumsum(random.uniform(0.004, 0.03, frames))
    positions = np.cumsum(random.normal(0, 0.01, (frames, 3)), axis=0)
    rotations = Rotation.from_rotvec(np.cumsum(random.normal(0, 0.2, (frames, 3)), axis=0))
    return times, positions, rotations


def test_resampling_agrees_with_numpy_and_scipy_whatever_the_signs_and_norms(tmp_path):
    times, positions, rotations = wander(0)
    scales = np.random.default_rng(1).choice([-1.3, -1, 0.9, 1], (len(times), 1))
    trace = write_csv(tmp_path / "take.csv", times, head=np.hstack([positions, rotations.as_quat() * scales]))
    run = softsim.run("body", trace, rate_hz=72)
    assert len(run.time) == int((times[-1] - times[0]) * 72) + 1
    at = times[0] + run.time
    expected = np.column_stack([np.interp(at, times, axis) for axis in positions.T])
    assert run["input/position_m"][:, 0] == pytest.approx(expected, abs=1e-13)
    quaternions = run["input/rotation"][:, 0].copy()
    assert (Rotation.from_quat(quaternions) * Slerp(times, rotations)(at).inv()).magnitude().max() < 1e-12
    assert np.linalg.norm(quaternions, axis=1) == pytest.approx(1, abs=1e-15)
    assert (np.sum(quaternions[1:] * quaternions[:-1], axis=1) > 0).all()


@pytest.mark.parametrize(
    ("units", "axes"), [("m", "openxr"), ("cm", "unreal"), ("mm", "z-up"), ("in", "unity")]
)
def test_the_oracle_makes_the_same_input_from_a_rough_recording(units, axes, tmp_path):
    times, positions, rotations = wander(2)
    times[[1, 2, 90]] = times[[0, 0, 89]]
    times[150:] += 0.4
    rows = np.hstack([positions, rotations.as_quat() * np.where(np.arange(200) % 9 < 4, -1.01, 1)[:, None]])
    rows[[0, 50, 51, 199]] = 0
    rows[100:110, 3:] = rows[99, 3:]
    run = softsim.run("body", write_csv(tmp_path / "take.csv", times, head=rows), units=units, axes=axes)
    samples = [oracle_trace.convert((tuple(row[:3]), tuple(row[3:])), units, axes) for row in rows.tolist()]
    expected = oracle_trace.resample(times.tolist(), {"head": samples}, 60.0)["head"]
    assert same_bits(run["input/position_m"][:, 0], [pose[0] for pose in expected])
    assert same_bits(run["input/rotation"][:, 0], [pose[1] for pose in expected])


@pytest.mark.parametrize(
    ("axes", "right", "up", "forward"),
    [
        ("unity", [1, 0, 0], [0, 1, 0], [0, 0, 1]),
        ("unreal", [0, 1, 0], [0, 0, 1], [1, 0, 0]),
        ("z-up", [1, 0, 0], [0, 0, 1], [0, 1, 0]),
    ],
)
def test_other_axes_keep_their_meaning_for_positions_and_rotations(axes, right, up, forward, tmp_path):
    to_ours = np.array([right, up, np.negative(forward)])
    rotation = Rotation.from_rotvec([0.3, -0.7, 1.1])
    trace = write_csv(tmp_path / "take.csv", [0, 0.5], head=[[1, 2, 3, *rotation.as_quat()]] * 2)
    run = softsim.run("body", trace, axes=axes, units="m")
    assert run["input/position_m"][0, 0] == pytest.approx(to_ours @ [1, 2, 3])
    ours = Rotation.from_quat(run["input/rotation"][0, 0].copy()).as_matrix()
    assert ours == pytest.approx(to_ours @ rotation.as_matrix() @ to_ours.T)


def test_each_mend_is_counted_and_none_kicks_the_springs():
    info = report("trace", "info", GAIT.with_name("rough.csv"))
    head = info["trackers"]["head"]
    assert head["mended"] == {
        "missing_samples": 0,
        "zero_frames": 2,
        "repeated_stamps": 1,
        "spike_samples": 0,
        "renormalised": 19,
        "sign_flips": 12,
        "gaps": 1,
    }
    assert [each["kind"] for each in head["breaks"]] == ["teleport"]
    assert info["trackers"]["marker"]["mended"]["missing_samples"] == 5
    assert len(info["warnings"]) == 7
    before_the_teleport = softsim.run("body", GAIT.with_name("rough.csv"), ticks=90)
    assert np.abs(np.diff(before_the_teleport["input/position_m"], axis=0)).max() < 0.06


@pytest.mark.parametrize(
    ("name", "spell", "height_m", "dropped"),
    [
        ("head", slice(0, 1), 1.6, 1),
        ("head", slice(20, 37), 1.6, 17),
        ("head", slice(58, 60), 1.6, 2),
        ("head", slice(20, 38), 1.6, 0),
        ("head", slice(20, 21), 0.2, 0),
        ("head", slice(0, 2), 100, 0),
        ("root", slice(0, 1), 1.6, 0),
    ],
)
@pytest.mark.parametrize("rotation", [[], IDENTITY])
def test_a_brief_spell_at_the_origin_is_lost_tracking(name, spell, height_m, dropped, rotation, tmp_path):
    times, rows = np.arange(60) / 64, np.array([[0.0, height_m, 0, *rotation]] * 60)
    rows[spell, :3] = 0
    run = softsim.run("body", write_csv(tmp_path / "take.csv", times, **{name: rows}), units="m")
    assert run.findings["source"]["trackers"][name]["mended"]["zero_frames"] == dropped
    assert (run.summary["hair"].peak_offset_m == 0) == (dropped > 0)
    samples = [(tuple(row[:3]), tuple(row[3:]) or None) for row in rows.tolist()]
    expected = oracle_trace.resample(times.tolist(), {name: samples}, 60.0)[name]
    assert same_bits(run["input/position_m"][:, 0], [pose[0] for pose in expected])


def test_of_repeated_stamps_the_last_drives_the_run(tmp_path):
    trace = write_csv(tmp_path / "take.csv", [0, 0, 0.5], head=[[0, 1, 0], [0, 2, 0], [0, 2, 0]])
    assert report("trace", "info", trace)["trackers"]["head"]["first_m"] == [0, 1, 0]
    assert softsim.run("body", trace).summary["hair"].peak_offset_m == 0


def test_rounded_stamps_do_not_lose_the_last_tick(tmp_path):
    trace = write_csv(tmp_path / "take.csv", [0, 0.016667, 0.033333], head=[[0, 1, 0, *IDENTITY]] * 3)
    assert report("run", "body", "--trace", trace)["ticks"] == 2


def generated(tmp_path, *arguments):
    cli("trace", "generate", *arguments, "-o", tmp_path / "made.csv")
    return np.genfromtxt(tmp_path / "made.csv", delimiter=",", names=True)


def test_the_synthetic_person_walks_runs_jumps_and_stops(tmp_path):
    table = generated(tmp_path)
    info = report("trace", "info", tmp_path / "made.csv")
    assert (info["synthetic"], info["duration_s"], info["warnings"]) == (True, 24, [])
    steady = [
        table[(table["time_s"] >= start + 1) & (table["time_s"] < start + 6)] for start in (0, 6, 12, 18)
    ]
    assert [-np.diff(part["hips_pos_z"]).mean() * 90 for part in steady] == pytest.approx(
        [1.4, 3, 0, 0], abs=1e-4
    )
    assert [np.abs(np.fft.rfft(part["hips_pos_y"]))[1:].argmax() + 1 for part in steady[:2]] == [
        2 * 5,
        2.6 * 5,
    ]
    airborne = steady[2]["hips_pos_y"][1:-1] > 1.05
    assert np.diff(steady[2]["hips_pos_y"], 2)[airborne] * 90**2 == pytest.approx(-9.81, abs=0.03)
    assert np.ptp(steady[3]["hips_pos_y"]) == 0
    assert np.abs(np.diff(table["hips_pos_y"], 2)).max() * 90**2 < 25, "no joint between motions is a kick"


def test_the_synthetic_motion_does_not_depend_on_the_frame_rate(tmp_path):
    slow, fast = (generated(tmp_path, "run", "jump", "--seconds", 2, "--rate", rate) for rate in (30, 120))
    assert np.array_equal(slow, fast[::4])
