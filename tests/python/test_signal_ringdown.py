"""The estimator, against closed forms, its own claims of confidence, and SciPy."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import curve_fit
from scipy.signal import lfilter

import softsim
from softsim_oracle import q8
from support import real_trace, report

TIME_S = np.arange(1000) / 100


def decay(time_s, hz, zeta, phase=0.0):
    turn = 2 * np.pi * hz * time_s
    return np.exp(-zeta * turn) * np.cos(np.sqrt(1 - zeta**2) * turn + phase)


def noise(rms, count=1000):
    return np.random.default_rng(0).normal(0, rms, count)


def ringdown(values, **options):
    return softsim.ringdown(signal=(TIME_S, values), **options)


@pytest.mark.parametrize("zeta", [0.002, 0.01, 0.07, 0.3, 0.5, 0.7, 0.9])
@pytest.mark.parametrize(
    ("hz", "rate_hz", "seconds"), [(4, 60, 3), (0.3, 500, 20), (23, 60, 2), (440, 48000, 0.1)]
)
@pytest.mark.parametrize("jitter", [0, 0.4])
def test_a_noiseless_decay_is_right_to_a_millionth(zeta, hz, rate_hz, seconds, jitter):
    generator = np.random.default_rng(1)
    ticks = np.arange(rate_hz * seconds)
    time_s = (ticks + generator.uniform(-jitter, jitter, len(ticks))) / rate_hz
    result = softsim.ringdown(signal=(time_s, 3.3 + decay(time_s, hz, zeta, generator.uniform(0, 6))))
    assert (result.measured.natural_hz, result.measured.zeta) == pytest.approx((hz, zeta), rel=1e-6)
    assert (result.offset, len(result.modes), result.warnings) == (pytest.approx(3.3), 1, ())


@pytest.mark.parametrize(
    ("zeta", "count", "rms", "memory", "lead_in"),
    [
        (0.002, 300, 0.05, 0, 0),
        (0.07, 30, 0.02, 0, 0),
        (0.5, 120, 0.02, 0, 40),
        (0.9, 120, 0.002, 0, 0),
        (0.05, 400, 0.02, 0.6, 0),
    ],
)
def test_the_intervals_cover_the_truth_in_92_to_98_percent_of_1000_trials(zeta, count, rms, memory, lead_in):
    generator = np.random.default_rng(2)
    time_s = np.arange(lead_in + count) / 100
    clean = np.r_[np.ones(lead_in), decay(time_s[:count], 4, zeta)]
    root = np.sqrt(1 - zeta**2)
    truth = {
        "natural_hz": 4,
        "damped_hz": 4 * root,
        "zeta": zeta,
        "quality_factor": 0.5 / zeta,
        "half_life_s": np.log(2) / (8 * np.pi * zeta),
        "overshoot": np.exp(-np.pi * zeta / root),
        "settling_time_s": np.log(50 / root) / (8 * np.pi * zeta),
    }
    covered = dict.fromkeys(truth, 0)
    for _ in range(1000):
        errors = lfilter([1], [1, -memory], generator.normal(0, rms, len(clean) + 50))[50:]
        measured = softsim.ringdown(signal=(time_s, clean + errors)).measured
        for name, (least, most) in measured.intervals.items() if measured else ():
            covered[name] += (
                least is not None and least <= truth[name] and (most is None or truth[name] <= most)
            )
    assert all(920 <= each <= 980 for each in covered.values()), covered


def test_the_wheel_gives_what_scipy_does():
    path = real_trace("ringdown_wheel_torsion.csv")
    result = report("ringdown", "--signal", path)
    measured = result["measured"]
    assert measured["damped_hz"] == pytest.approx(2.373, rel=0.002)
    assert measured["zeta"] == pytest.approx(0.0152, rel=0.05)
    assert result["cross_checks"]["agree"]

    def model(time_s, hz, zeta, phase, amplitude, offset):
        return amplitude * decay(time_s, hz, zeta, phase) + offset

    samples = np.loadtxt(path, delimiter=",", skiprows=1).T
    theirs = curve_fit(model, *samples, [2.4, 0.01, 0, 3, 0])[0]
    for name, value in zip(("natural_hz", "zeta"), theirs, strict=False):
        assert measured["intervals"][name][0] < value < measured["intervals"][name][1]
    alike = report("ringdown", "--signal", path, "--from", 0, "--modes", 1)
    ours = [alike["measured"]["natural_hz"], alike["measured"]["zeta"], alike["offset"]]
    assert ours == pytest.approx(theirs[[0, 1, 4]], rel=1e-5)


@pytest.mark.parametrize(
    "modes",
    [
        [(2, 0.02, 1), (7, 0.05, 0.5), (19, 0.01, 0.1)],
        [(4, 0.01, 1), (4.2, 0.01, -0.9)],
        [(3, 0.5, 1), (11, 0.3, 0.5)],
    ],
)
def test_several_modes_are_told_apart(modes):
    values = sum(amplitude * decay(TIME_S, hz, zeta) for hz, zeta, amplitude in modes) + noise(1e-4)
    found = [(mode.natural_hz, mode.zeta, mode.amplitude) for mode in ringdown(values, from_s=0).modes]
    assert np.array(found) == pytest.approx(np.abs(modes), rel=0.01)
    assert [mode.natural_hz for mode in ringdown(values).modes] == pytest.approx(
        [hz for hz, *_ in modes], rel=0.01
    )


@pytest.mark.parametrize(
    ("lead_in", "phase"),
    [(0 * TIME_S, 0), (0 * TIME_S, np.pi / 2), (1 + 0 * TIME_S, 0), (np.clip(TIME_S - 0.5, 0, 1), 0)],
    ids=["jump", "kick", "hold", "pull"],
)
@pytest.mark.parametrize("rms", [0, 0.002])
def test_a_lead_in_is_left_out(lead_in, phase, rms):
    result = ringdown(np.where(TIME_S < 2, lead_in, decay(np.abs(TIME_S - 2), 3, 0.2, phase)) + noise(rms))
    assert 2 <= result.from_s < 2.2
    assert (result.measured.natural_hz, result.measured.zeta) == pytest.approx((3, 0.2), rel=1e-6 + 5 * rms)


@pytest.mark.parametrize(
    ("values", "warning"),
    [(np.clip(decay(TIME_S, 2, 0.03), -0.5, 0.5), "clipped"), (decay(TIME_S, 2, 0.03) + TIME_S / 2, "drift")],
)
def test_clipping_and_drift_are_named_and_do_not_bias_it(values, warning):
    result = ringdown(values)
    assert (result.measured.natural_hz, result.measured.zeta) == pytest.approx((2, 0.03), rel=1e-4)
    assert warning in result.warnings[0]


@pytest.mark.parametrize("rms", [0, 0.002])
def test_a_spring_that_is_stiffer_on_one_side_gives_both_branches(rms):
    def slope(_, state):
        turn = 2 * np.pi * (1 if state[0] > 0 else 3)
        return [state[1], -(turn**2) * state[0] - 0.4 * turn * state[1]]

    values = solve_ivp(slope, (0, 10), [-1, 0], t_eval=TIME_S, rtol=1e-9, max_step=0.005).y[0]
    result = ringdown(values + 2 + noise(rms))
    assert [branch.measured.natural_hz for branch in result.branches] == pytest.approx([1, 3], rel=0.01)
    for name, truth in (("natural_hz", 1.5), ("zeta", 0.2)):
        least, most = result.measured.intervals[name]
        assert 0.9 * truth < least < 1.001 * truth
        assert 0.999 * truth < most < 1.1 * truth


@pytest.mark.parametrize("start", [(460, 0), (400, 0), (250, 0), (-460, 0), (-300, 0), (0, 300), (0, -300)])
def test_a_dump_of_the_chest_is_not_taken_for_one_mode(start):
    spring = q8.make_spring((0, 80, 713, 0), (0, 274, 819, 0), 2, True)
    states = [((0, start[0], 0), (0, start[1], 0))]
    while len(states) < 120:
        states.append(q8.step(spring, *states[-1], (0, 0, 0))[:2])
    result = softsim.ringdown(signal=(np.arange(120) / 60, [position[1] for position, _ in states]))
    assert result.measured is None
    assert result.branches[0].measured.natural_hz == pytest.approx(2.89, rel=0.1)


@pytest.mark.parametrize("preset", ["hair", "skirt", "belly", "thigh"])
def test_a_dump_of_a_one_sided_plant_gives_what_the_plant_does(preset):
    plant = softsim.ringdown(preset=preset)
    motion = np.r_[plant.trials[0].offset_q8, np.zeros(50)]
    result = softsim.ringdown(signal=(np.arange(len(motion)) / 60, motion))
    assert result.method == "fit"
    assert result.measured.natural_hz == pytest.approx(plant.measured.natural_hz, rel=0.05)
    assert result.measured.zeta == pytest.approx(plant.measured.zeta, rel=0.05)


def test_hum_is_listed_but_not_taken_for_the_decay():
    result = ringdown(decay(TIME_S, 3, 0.3) + 0.15 * decay(TIME_S, 40, 0) + noise(0.001))
    assert [mode.natural_hz for mode in result.modes] == pytest.approx([3, 40], rel=0.002)
    assert "steady tone at 40 Hz" in result.warnings[0]


def test_the_intervals_widen_for_noise_that_scales_with_the_signal():
    generator = np.random.default_rng(4)
    covered = 0
    for _ in range(200):
        values = decay(TIME_S[:240], 4, 0.1) * generator.normal(1, 0.03, 240)
        least, most = softsim.ringdown(signal=(TIME_S[:240], values), modes=1).measured.intervals["zeta"]
        covered += least < 0.1 < most
    assert 175 < covered < 200


def test_dry_friction_shows_as_more_damping_at_a_smaller_swing():
    result = ringdown(np.maximum(1 - TIME_S / 8, 0) * decay(TIME_S, 2, 0), amplitudes=True)
    assert len(result.modes) == 1
    assert "not quite linear" in result.warnings[0]
    for window in result.amplitudes[:8]:
        assert window.measured.zeta == pytest.approx(1 / (4 * np.pi * (7.5 - window.from_s)), rel=0.03)
    assert len(result.amplitudes) > 8


@pytest.mark.parametrize(
    ("values", "status"),
    [
        (np.exp(-TIME_S) - 0.3 * np.exp(-5 * TIME_S) + noise(0.001), "overdamped"),
        ((1 + 3 * TIME_S) * np.exp(-3 * TIME_S), "overdamped"),
        (np.exp(-TIME_S), "overdamped"),
        (decay(TIME_S, 2, -0.02) + noise(0.01), "unstable"),
        (np.exp(TIME_S), "unstable"),
        (np.clip(decay(TIME_S, 2, 0.001), -0.5, 0.5), "hit the clamp"),
        (noise(1), "too small to measure"),
        (np.ones(1000), "too small to measure"),
        (np.cumsum(noise(1)), "poor fit"),
        (TIME_S + noise(0.01), "poor fit"),
        (np.abs(decay(TIME_S, 2, 0.1)), "poor fit"),
        (decay(TIME_S % 5, 2, 0.1) + noise(0.003), "poor fit"),
        (np.exp(-TIME_S / 3) * np.cos(4 * np.pi * TIME_S + 0.6 * TIME_S**2), "poor fit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_gives_a_reason_in_place_of_a_made_up_number(values, status):
    result = ringdown(values)
    assert (result.status, result.measured) == (status, None)


def test_no_random_walk_passes_for_a_decay():
    walks = np.random.default_rng(3).normal(size=(40, 1000)).cumsum(axis=1)
    assert {ringdown(walk).status for walk in walks} <= {"poor fit", "too small to measure"}


def test_an_undamped_signal_has_no_upper_end_to_its_half_life():
    measured = ringdown(decay(TIME_S, 2, 0) + noise(0.01)).measured
    assert measured.intervals["zeta"][0] < 0 < measured.intervals["zeta"][1]
    assert measured.intervals["half_life_s"][1] is None


@pytest.mark.parametrize(
    ("signal", "error", "words"),
    [
        ((TIME_S, TIME_S[1:]), softsim.InputError, "1000 times and 999 values"),
        ((TIME_S[::-1], TIME_S), softsim.InputError, "backwards"),
        ((TIME_S, np.where(TIME_S == 1, np.nan, 0)), softsim.InputError, "sample 100 is not finite"),
        ((TIME_S, np.ma.masked_equal(TIME_S, 1)), softsim.InputError, "sample 100 is not finite"),
        (([0, 1], [0, 1]), softsim.InputError, "too few"),
        ((TIME_S, TIME_S * 1j), TypeError, "real numbers"),
        (TIME_S, TypeError, "must be a path"),
    ],
)
def test_bad_samples_are_refused(signal, error, words):
    with pytest.raises(error, match=words):
        softsim.ringdown(signal=signal)
