"""Seeded random scenes, out to the ends of every range: against the oracle, and against the solver's laws."""

import json
import math
import random

import numpy as np
import pytest

import softsim
from determinism.replays import refusal_in
from support import oracle, write_csv, write_json

TRACKERS = ["head", "left_hand"]


class Draw(random.Random):
    def spread(self, least, most):
        """Evenly in the logarithm, or now and then one of the ends."""
        if self.random() < 0.2:
            return self.choice([least, most])
        return min(most, max(least, math.exp(self.uniform(math.log(least), math.log(most)))))

    def signed(self, most_bits):
        return self.choice([-1, 0, 1, 1]) * int(self.spread(1, 2**most_bits))

    def coefficients(self, cap):
        ends = [0, 1, 1023, 1024, cap, cap + 1, -1, 2**63 - 1, -(2**63)]
        return [self.choice(ends) if self.random() < 0.3 else self.randint(0, cap) for _ in range(4)]

    def point(self, name, wild):
        reach = self.spread(1e-3, 1e6) if wild and self.random() < 0.3 else 0.2
        point = {
            "name": name,
            "follow": self.choice(TRACKERS),
            "offset_m": [self.uniform(-reach, reach) for _ in range(3)],
            "solver": "q8",
            "clamp_units": self.choice([0, 1, 2, 6, 15, 16, int(self.spread(1, 2**22))]),
        }
        if self.random() < 0.3:
            return point | {"frequency_hz": self.spread(0.001, 10_000), "zeta": self.spread(1e-4, 1000)}
        return point | {"k": self.coefficients(3600), "c": self.coefficients(1000)}

    def scene(self, wild):
        points = [self.point(f"p{index}", wild) for index in range(self.randint(1, 3))]
        shape = {self.choice(["seed", "firmness"]): self.signed(62)}
        bodies = [{"name": "figure", "follow": self.choice(TRACKERS), **shape}] * (self.random() < 0.2)
        parts = ["", *(part["name"] for part in points + bodies)]
        kicks = [
            {
                "tick": self.randint(1, 70),
                "part": self.choice(parts),
                "velocity_q8": [self.signed(self.choice([12, 30, 46]) if wild else 12) for _ in range(3)],
            }
            for _ in range(self.randint(0, 3))
        ]
        return {
            "description": "",
            "rate_hz": self.spread(1, 100_000) if wild else 60,
            "unit_m": self.spread(1e-6, 1000) if wild else 1 / 64,
            "anchor": self.choice(["q8", "units"]),
            "snap": self.random() < 0.7,
            "points": points,
            "bodies": bodies,
            "kicks": kicks,
        }

    def matched_point(self, name, wild):
        def branches(least, most):
            values = [self.spread(least, most) for _ in range(4)]
            return self.choice([values, values[:1] * 4])

        return {
            "name": name,
            "follow": self.choice(TRACKERS),
            "offset_m": [self.uniform(-0.2, 0.2) for _ in range(3)],
            "solver": "matched",
            "frequency_hz": branches(0.001, 300) if wild else branches(0.5, 12),
            "zeta": self.choice([[0] * 4, [1] * 4, branches(1e-4, 1000), branches(0.1, 1)]),
            "air_drag_per_s": self.choice([[0] * 4, branches(1e-3, 1e6 if wild else 10)]),
            "clamp_m": self.choice([None, 0, self.spread(1e-6, 1e6), 0.02]),
            "gravity_m_s2": self.choice([[0, 0, 0], [self.signed(19 if wild else 3) for _ in range(3)]]),
            "axes": self.choice(["tracker", "world"]),
            "rest_m": self.choice([0, 1e-6, 1]),
        }

    def mixed_scene(self, wild):
        """With the keys of format 2."""
        scene = self.scene(wild)
        for part in scene["points"] + scene["bodies"]:
            part |= self.choice([{}, {"rounding": "away"}])
        for point in scene["points"]:
            point["clamp_units"] %= 3  # A wide clamp makes the search for cycles slow.
        scene["points"] += [self.matched_point(f"m{index}", wild) for index in range(self.randint(0, 3))]
        self.shuffle(scene["points"])
        for part in scene["points"] + scene["bodies"]:
            if count := self.choice([0, 0, 2, 3, 7, "adaptive"]):
                part["substeps"] = count
            if count == "adaptive":
                limits = {"min": self.randint(1, 3), "max": self.randint(3, 9), "budget": self.randint(1, 30)}
                scene["adaptive"] = limits | {"travel_m": self.spread(1e-4, 0.1)}
        return scene | self.choice([{}, {"speed_cap_m_s": self.spread(1e-6, 1e6)}, {"speed_cap_m_s": 0.5}])

    def trace(self, path, rate_hz):
        """Two wandering, tumbling trackers with uneven times, for up to some hundred ticks."""
        numbers = np.random.default_rng(self.getrandbits(64))
        step_s = max(1.5 / rate_hz, 1e-4)
        times = np.cumsum(numbers.uniform(0.7, 1.3, self.randint(4, 60))) * step_s
        trackers = {}
        for name in TRACKERS:
            strides = numbers.normal(0, min(step_s, 0.1) * self.spread(0.01, 2), (len(times), 3))
            strides[self.randrange(len(times))] += self.choice([0, 0, 30])
            turns = np.cumsum(numbers.normal(0, 0.05, (len(times), 4)), axis=0) + np.array([0, 0, 0, 1])
            turns /= np.linalg.norm(turns, axis=1, keepdims=True)
            trackers[name] = np.hstack([np.cumsum(strides, axis=0) + self.signed(16), turns])
        write_csv(path, times, **trackers)


@pytest.mark.parametrize("seed", range(8))
def test_the_module_and_the_oracle_agree_on_every_bit_and_every_refusal(seed, tmp_path):
    draw, refusals = Draw(seed), {}
    folders = {name: tmp_path / name for name in ("scenes", "traces", "golden", "runs")}
    for folder in folders.values():
        folder.mkdir()
    for index in range(25):
        name, scene = f"case{index}", (draw.scene if seed < 4 else draw.mixed_scene)(wild=index % 5 > 0)
        trace = folders["traces"] / f"{name}.csv"
        draw.trace(trace, scene["rate_hz"])
        reading = {"breaks": draw.choice(["hold", "reseat"])}
        loaded = softsim.Trace(trace, units="m", axes="openxr", **reading)
        ticks = math.floor(loaded.info.duration_s * scene["rate_hz"] + 0.001)
        case = {"scene": f"{name}.json", "trace": trace.name, "reading": reading, "ticks": ticks}
        try:
            softsim.run(
                scene, loaded, output=folders["runs"] / f"{name}.h5", kernel=draw.choice(softsim.kernels())
            )
        except softsim.InputError as error:
            refusals[name], case["refused"] = refusal_in(str(error)), True
        write_json(folders["scenes"] / case["scene"], scene)
        write_json(folders["golden"] / f"{name}.json", case)
    oracle("corpus", tmp_path, "--update")
    assert (
        json.loads(oracle("corpus", tmp_path, "--runs", folders["runs"], "--json").stdout)["runs_compared"]
        >= 10
    )
    assert refusals
    for name, refusal in refusals.items():
        assert json.loads((folders["golden"] / f"{name}.json").read_text())["expected"]["refusal"] == refusal


def random_batch(seed):
    """Springs, and a path on some scale from a tremor to a jump of kilometres."""
    draw, numbers = Draw(seed), np.random.default_rng(seed)
    springs = [
        np.array([draw.coefficients(3600) for _ in range(90)]),
        np.array([draw.coefficients(1000) for _ in range(90)]),
        np.array([int(draw.spread(1, 5000)) - 1 for _ in range(90)]),
    ]
    stride = int(draw.spread(1, 2**26))
    return springs, np.cumsum(numbers.integers(-stride, stride + 1, (draw.randint(2, 600), 3)), axis=0)


@pytest.mark.parametrize("seed", range(40))
def test_any_spring_on_any_path_keeps_the_solvers_symmetries_and_its_clamp(seed):
    springs, path = random_batch(seed)
    states = softsim.step_batch(*springs, path)

    shift = np.array([2**45, -(2**44) - 1, 12345])
    assert np.array_equal(softsim.step_batch(*springs, path + shift), states + np.append(shift, [0, 0, 0]))

    mirror = np.array([-1, 1, -1])  # Not y, whose branches differ.
    assert np.array_equal(softsim.step_batch(*springs, path * mirror), states * np.tile(mirror, 2))

    order = np.random.default_rng(seed).permutation(90)[:37]
    assert np.array_equal(softsim.step_batch(*(each[order] for each in springs), path), states[order])

    # The clamp divides by a root that was rounded down, so a point may end under one Q8 outside it.
    assert np.all(np.linalg.norm(states[:, :3] - path[-1], axis=1) < 256 * springs[2] + 1)


@pytest.mark.parametrize("seed", range(30))
def test_any_run_closes_its_ledgers_and_comes_again_from_its_resolved_scene(seed, tmp_path):
    draw = Draw(seed)
    draw.trace(tmp_path / "trace.csv", 60)
    trace = softsim.Trace(tmp_path / "trace.csv", units="m", axes="openxr")
    run, every = (
        softsim.run((draw.scene if seed < 10 else draw.mixed_scene)(wild=False), trace),
        draw.randint(2, 9),
    )
    for ledger in run.conservation.points + run.conservation.matched_points:
        assert ledger.closes or ledger.first_imbalance.field == "stiffness"
    assert np.array_equal(softsim.run(run.scene, trace, every=every).hash, run.hash[::every])


@pytest.mark.parametrize("metres", [1e13, 1e300, 1.7e308])
def test_an_anchor_that_is_out_of_range_or_not_finite_ends_a_run_by_name(metres):
    stepper = softsim.Stepper({"unit_m": 1e-6, "points": [{"name": "tail", "k": 200, "c": 60}]})
    stepper.step(ticks=6)
    with pytest.raises(softsim.InputError, match='tick 7, point "tail"'):
        stepper.step([0, metres, 0])
