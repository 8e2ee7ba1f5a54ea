"""Runs of particles, tissues and detail levels in files and in a stepper, and the scenes that are refused."""

import csv
import pickle

import h5py
import numpy as np
import pytest
from bulk_scenes import BRAID, SMALL_TISSUE, attracting, ball, cloud, events, everything

import softsim
from support import (
    CORPORA,
    GAIT,
    SCHEMA,
    assert_resumes_after_a_kill,
    cli,
    oracle,
    refusal,
    repair_content_hash,
    report,
    write_json,
)


@pytest.fixture
def words(tmp_path):
    return ["run", write_json(tmp_path / "scene.json", everything()), "--trace", GAIT]


def test_every_reader_takes_a_run_whole_or_thinned(words, tmp_path):
    whole, thinned, other, table = (tmp_path / name for name in ("a.h5", "b.h5", "c.h5", "a.csv"))
    words += ["--ticks", 90]
    cli(*words, "-o", whole)
    cli(*words, "--every", 7, "-o", thinned)
    cli(*words, "--gravity", 1, "-o", other)
    oracle("verify", whole, thinned)
    assert [(each.particles, each.tissues) for each in softsim.verify(whole, thinned).files] == [(8, 1)] * 2
    cli("diff", whole, thinned)
    assert "swarm.0" in cli("diff", whole, other, "--part", "swarm.0", status=1).stdout
    cli("export", thinned, "-o", table)
    with table.open() as file:
        rows = [row for row in csv.DictReader(file) if row["part"] == "ball.0"]
    run = softsim.open(whole)
    assert [float(row["position_m_y"]) for row in rows] == run.particles.position_m[:, 7, 1].tolist()
    cli("diff", whole, table)
    assert report("conservation", whole)["detail"] == run.findings["detail"]
    assert softsim.open(thinned).impacts.tick.tolist() == run.impacts.tick.tolist() != []
    stored, fresh = run.to_xarray(), softsim.run(everything(), GAIT, ticks=90).to_xarray()
    assert stored.equals(fresh)
    assert stored.particles_position_m.dims == ("tick", "particle", "xyz")
    assert stored.detail_level.sel(part="swarm", tick=60) == 2


@pytest.mark.parametrize(
    "name",
    ["particles/velocity_m_s", "particles/impacts/speed_m_s", "tissues/position_m", "detail/events/pop_m"],
)
def test_both_verifiers_catch_an_altered_value(name, words, tmp_path):
    path = tmp_path / "run.h5"
    cli(*words, "--ticks", 42, "-o", path)
    with h5py.File(path, "r+") as file:
        file[name][0] += 1e-9
    repair_content_hash(path)
    for verify in (cli, oracle):
        done = verify("verify", path, status=1)
        assert name.split("/")[-1] in done.stdout + done.stderr


def test_a_killed_run_resumes_to_the_same_bytes(tmp_path):
    scene = everything()
    for event in scene["detail"]["events"]:
        event["tick"] *= 150
    words = ["run", write_json(tmp_path / "scene.json", scene), "--trace", GAIT, "--rate", 3000]
    assert_resumes_after_a_kill(words, tmp_path)


def test_a_stepper_gives_a_runs_bits_though_it_is_pickled_at_every_tick():
    run = softsim.run(everything(), GAIT, ticks=90)
    poses = np.concatenate([run["input/position_m"], run["input/rotation"]], axis=2)[:, 0]
    stepper = softsim.Stepper(everything(), poses[0])
    for pose, expected in zip(poses[1:], run.hash[1:], strict=True):
        stepper = pickle.loads(pickle.dumps(stepper))
        stepper.step(pose)
        assert stepper.read().hash == expected
    state = stepper.read()
    assert (state.particle_position_m == run.particles.position_m[-1]).all()
    assert (state.tissue_position_m["pad"] == run.tissues.position_m[-1]).all()
    assert stepper.particles == tuple(run.particles.name)


def test_a_file_of_format_5_still_opens_and_verifies():
    path = CORPORA / "runs" / "format-5.h5"
    info = report("info", path)
    assert info["format_version"] == 5
    assert info["final_hash"] in cli("verify", path).stdout
    assert info["final_hash"] in oracle("verify", path).stdout


def refused(scene, tmp_path):
    return refusal("run", write_json(tmp_path / "scene.json", scene), "--ticks", 5)


def with_detail(**detail):
    return attracting(cloud()) | {"detail": detail}


def named(value):
    return value if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (attracting(), "at least one group"),
        (attracting(cloud(mass_kg=0)), "mass_kg"),
        (attracting(cloud(count=0)), "count"),
        (attracting(cloud() | {"position_m": [0, 0, 0]}), "both cloud and position_m"),
        (attracting(cloud(), softening_m=0), "softening_m"),
        (attracting(cloud(), walls=[{"shape": "plane", "friction": 1}]), "friction"),
        ({"tissues": [{"poisson_ratio": 0.5}]}, "poisson_ratio"),
        ({"tissues": [{"cells": [4, 4, 17]}]}, "cells"),
        ({"tissues": [{"facing": "up"}]}, "+x, +y"),
        (with_detail(distances_m=[1], sizes_rad=[1]), "both distances_m and sizes_rad"),
        (with_detail(distances_m=[1, 2, 3, 4]), "only three levels"),
        (with_detail(close_on="energy"), "moments, energies or shells"),
        (with_detail(events=events((1, "corse"))), 'Did you mean "coarse"?'),
    ],
    ids=named,
)
def test_the_parser_and_the_schema_refuse_the_same(scene, words, tmp_path):
    assert words in refused(scene, tmp_path)
    assert not SCHEMA.is_valid(scene)


TIED = attracting(cloud(), springs=[{"between": ["cloud.0", "cloud.1"], "stiffness_n_m": 1}])


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (attracting(cloud(), cloud()), "used twice"),
        (attracting(cloud(mass_kg=[1, 2])), "one for each of 16 particles"),
        (
            attracting(cloud(), springs=[{"between": ["cloud.0", "cloud.16"], "stiffness_n_m": 1}]),
            "no particle",
        ),
        (attracting(cloud(count=20000), cloud("more")), "over 20000 particles"),
        ({"tissues": [{"size_m": [1, 1, 0.01]}]}, "20 times"),
        (with_detail(distances_m=[5, 2]), "out of order"),
        (with_detail(events=events((1, "spring"))), 'no level "spring"'),
        (with_detail(events=events((1, "fine"), part="clod")), 'Did you mean "cloud"?'),
        (TIED | {"detail": {"events": events((1, "collapsed"))}}, "since springs are tied"),
        ({"points": [{"k": 1, "c": 1}], "detail": {}}, "the scene has none"),
        ({"chains": [BRAID], "detail": {"colliders": ["skull"]}}, "skull"),
        (
            {"tissues": [SMALL_TISSUE], "detail": {"springs": [{"name": "pad", "inertia": 1}]}},
            "only frequency_hz",
        ),
    ],
    ids=named,
)
def test_what_makes_no_sense_is_refused_with_its_cause(scene, words, tmp_path):
    assert words in refused(scene, tmp_path)


@pytest.mark.parametrize(
    ("definition", "scene"),
    [
        ("particles", {"particles": {"?": 1}}),
        ("particle_group", attracting(cloud() | {"?": 1})),
        ("cloud", attracting(cloud(**{"?": 1}))),
        ("particle_spring", ball(springs=[{"?": 1}])),
        ("tissue", {"tissues": [{"?": 1}]}),
        ("detail", with_detail(**{"?": 1})),
        ("level_event", with_detail(events=[{"?": 1}])),
        ("stand_in", with_detail(springs=[{"?": 1}])),
    ],
    ids=named,
)
def test_the_parser_and_the_schema_know_the_same_keys(definition, scene, tmp_path):
    keys = refused(scene, tmp_path).rstrip(".").split("Choose from: ")[1].split(", ")
    assert set(keys) == set(SCHEMA.schema["$defs"][definition]["properties"])


@pytest.mark.parametrize(
    "name",
    [
        "pad/volume_error",
        "pad/peak_offset_m",
        "pad/natural_hz/y",
        "particles/energy_error",
        "detail/pop_m",
    ],
)
def test_a_limit_fails_just_under_the_measured_value(name):
    def outcome(limit):
        part, metric = name.split("/", 1)
        result = softsim.check(everything() | {"limits": {part: {metric: limit}}}, GAIT, ticks=90)
        return next(each for each in result.checks if each.name == name)

    found = outcome([0, 1e9])
    assert (found.status, outcome([0, 0.999 * found.value]).status) == ("passed", "failed")
