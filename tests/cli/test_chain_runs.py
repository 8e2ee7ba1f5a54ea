"""Run files with chains, through every command that reads one."""

import csv

import h5py
import numpy as np
import pytest
import xarray
from scipy.spatial.transform import Rotation

from outside import gltf_faults
from rigs import from_glb, matched_chain, real_file, sphere, spring_model, sway
from support import (
    CORPORA,
    assert_resumes_after_a_kill,
    cli,
    oracle,
    refusal,
    repair_content_hash,
    report,
)


@pytest.fixture
def run(bench):
    model = spring_model(3, [sphere([0.08, -0.2, 0], 0.05)])
    return bench.run(model, bench.trace(1, root=sway(0.1)))


def test_a_run_has_its_joints_by_name_and_opens_in_xarray(run):
    assert report("info", run.path)["format_version"] == 3
    with xarray.open_dataset(run.path, group="chains", engine="h5netcdf") as chains:
        assert chains.position_m.dims == ("tick", "joint", "xyz")
        assert chains.rotation.shape == (61, 4, 4)
        assert list(chains.parent) == [-1, 0, 1, 2]
        assert set(chains.chain.values) == {"tail"}
        shaft = Rotation.from_quat(chains.rotation.sel(joint="j1").values).apply([0, -0.1, 0])
    np.testing.assert_allclose(shaft, run.joint("j2") - run.joint("j1"), atol=1e-12)


@pytest.mark.parametrize("name", ["chains/position_m", "chains/rotation", "colliders/start_m"])
def test_both_verifiers_find_one_wrong_bit(name, run):
    with h5py.File(run.path, "r+") as file:
        file[name][40, -1, 1] = np.nextafter(file[name][40, -1, 1], 9)
    repair_content_hash(run.path)
    for verify in (cli, oracle):
        done = verify("verify", run.path, status=1)
        said = done.stdout + done.stderr
        assert "tick 40" in said
        assert name.split("/")[1] in said


def test_a_run_needs_neither_its_model_nor_its_recording_and_may_be_thinned(bench):
    model, trace = bench.scene(spring_model()), bench.trace(1, root=sway())
    whole, thinned = bench.run(model, trace), bench.run(model, trace, "--every", 7, "--no-model")
    model.unlink()
    trace.unlink()
    assert (thinned.position == whole.position[::7]).all()
    assert thinned.chains == whole.chains
    oracle("verify", whole.path, thinned.path)
    cli("diff", whole.path, thinned.path)
    cli("export", thinned.path, "--part", "j2", "-o", table := bench.new("csv"))
    with table.open() as file:
        rows = [[float(row[f"position_m_{axis}"]) for axis in "xyz"] for row in csv.DictReader(file)]
    assert (rows == whole.joint("j2")).all()


@pytest.mark.parametrize("flags", [["--profile", "three-vrm"], ["--solver", "matched"]])
def test_a_killed_run_of_chains_resumes_to_the_same_bytes(flags, bench, tmp_path):
    model = bench.scene(spring_model(8, [sphere([0.08, -0.2, 0], 0.05)]))
    words = ["run", model, "--trace", bench.trace(100, 30, root=sway(0.1, 1)), "--rate", 480, *flags]
    assert_resumes_after_a_kill(words, tmp_path)


def test_a_file_of_format_3_still_opens_verifies_and_bakes(tmp_path):
    path = CORPORA / "runs" / "format-3.h5"
    info = report("info", path)
    assert info["format_version"] == 3
    assert info["final_hash"] in cli("verify", path).stdout
    assert info["final_hash"] in oracle("verify", path).stdout
    assert report("export", path, "-o", tmp_path / "baked.glb")["warnings"] == []


def played(path):
    """Each node's place at each key of the first animation, by name, as a glTF player would have it."""
    document, binary = from_glb(path.read_bytes())

    def values(index):
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        return np.frombuffer(binary, "<f4", view["byteLength"] // 4, view["byteOffset"]).reshape(
            accessor["count"], -1
        )

    nodes, animation, places = document["nodes"], document["animations"][0], {}
    for channel in animation["channels"]:
        nodes[channel["target"]["node"]][channel["target"]["path"]] = values(
            animation["samplers"][channel["sampler"]]["output"]
        )

    def visit(index, axes, origin):
        node = nodes[index]
        origin = places[node["name"]] = (
            origin + (axes @ np.array(node.get("translation", [0, 0, 0]))[..., None])[..., 0]
        )
        axes = (
            axes
            @ Rotation.from_quat(np.array(node.get("rotation", [0, 0, 0, 1]))).as_matrix()
            * node.get("scale", 1)
        )
        for child in node.get("children", []):
            visit(child, axes, origin)

    for top in document["scenes"][0]["nodes"]:
        visit(top, np.eye(3), np.zeros(3))
    return values(animation["samplers"][0]["input"])[:, 0], places


def assert_baked(run, baked):
    cli("export", run.path, "-o", baked)
    times, places = played(baked)
    np.testing.assert_allclose(times, run.time, atol=1e-6)
    for name in run.names:
        np.testing.assert_allclose(places[name], run.joint(name), atol=5e-6, err_msg=name)
    assert [fault for fault in gltf_faults(baked) if fault["severity"] == 0] == []


def test_a_baked_file_is_valid_and_plays_the_run(run, bench):
    assert_baked(run, bench.new("glb"))
    model = spring_model()
    model["nodes"][1]["matrix"] = [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1]
    trace = bench.trace(1, root=sway(0.1))
    assert_baked(bench.run(model, trace, "--scale", 0.5), bench.new("glb"))
    assert_baked(bench.run(matched_chain(3, stretch=1, gravity_m_s2=[0, -9, 0]), trace), bench.new("glb"))


@pytest.mark.parametrize(
    "name", ["Godette_vrm_v4.vrm", "plane-collider.gltf", "sphere-collider.gltf", "inside-collider.gltf"]
)
def test_a_real_model_keeps_its_meshes_when_it_is_baked(name, bench):
    run = bench.run(real_file("models", name), real_file("traces", "bvh_pymo_walk_xyz.bvh"), "--to", 2)
    assert_baked(run, baked := bench.new("glb"))
    document = from_glb(baked.read_bytes())[0]
    assert document["meshes"]
    assert not any("uri" in buffer for buffer in document["buffers"])


def test_a_run_with_no_chain_has_nothing_to_bake(run_file, tmp_path):
    assert "no chains to bake" in refusal("export", run_file, "-o", tmp_path / "baked.glb")
