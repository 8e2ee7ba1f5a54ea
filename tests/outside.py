"""The outside programs of tests/peers, which `make test` and `make bench` install in build/peers."""

import json
import subprocess
from pathlib import Path

import numpy as np

PEERS = Path(__file__).resolve().parent.parent / "build" / "peers"


def node(script, given):
    done = subprocess.run(["node", PEERS / script], input=given, capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def three_vrm(model, poses, rate=60, **options):
    """`rows` is (row, node of the file, xyz). three_vrm.js lists the options."""
    job = {"model": model, "poses": np.asarray(poses).tolist(), "step_s": 1 / rate, **options}
    return {key: np.array(value) for key, value in node("three_vrm.js", json.dumps(job).encode()).items()}


def gltf_faults(path):
    return node("validate.js", path.read_bytes())
