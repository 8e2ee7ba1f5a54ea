"""What the tests share. They run the installed product, as a user would."""

import json
import os
import re
import resource
import subprocess
import sys
import time
from pathlib import Path

import h5py
import jsonschema
import numpy as np
import pytest

from softsim_oracle.runfile import content_hash

ROOT = Path(__file__).resolve().parent.parent
CORPORA = ROOT / "corpora"
GAIT = CORPORA / "traces" / "gait.csv"
REGIONS = ["hair", "chest", "skirt", "belly", "glute", "thigh"]
BIN = Path(sys.executable).parent
SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs" / "scene.schema.json").read_text()))


def execute(program, *arguments, status=0, **options):
    done = subprocess.run(
        [BIN / program, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def cli(*arguments, **options):
    return execute("softsim", *arguments, **options)


def oracle(*arguments, **options):
    return execute("softsim-oracle", *arguments, **options)


def report(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def refusal(*arguments, status=2, **options):
    """The one line that a refused command prints."""
    done = cli(*arguments, status=status, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    assert line.startswith("error: ")
    return line


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_resumes_after_a_kill(words, folder):
    """The run that `words` ask for goes on from its first checkpoint, to the bytes of an unbroken one."""
    whole, output = folder / "whole.h5", folder / "run.h5"
    cli(*words, "-o", whole)
    command = [BIN / "softsim", *map(str, words), "-o", output, "--checkpoint-every", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        wait_until((folder / "run.h5.checkpoint" / "softsim-state").exists)
        process.kill()
    assert re.search(r"resuming after tick \d+", cli(*words, "-o", output, "--resume").stderr)
    assert output.read_bytes() == whole.read_bytes()


def limited(kind, most):
    """Options for `execute`, which put the command under a limit of the `resource` module."""
    return {"preexec_fn": lambda: resource.setrlimit(kind, (most, most))}


def peak_megabytes(*arguments):
    """A forked child's peak starts at its parent's size, so this watches the command's own."""
    if not os.path.exists("/proc/self/status"):
        pytest.skip("needs /proc")
    with subprocess.Popen([BIN / "softsim", *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            with open(f"/proc/{process.pid}/status") as status:
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.005)
    assert process.returncode == 0
    return peak / 1024


def real_trace(name):
    if "SOFTSIM_DATA" not in os.environ:
        pytest.skip("set SOFTSIM_DATA to the folder of real recordings")
    return Path(os.environ["SOFTSIM_DATA"], "traces", name)


def dataset(path, name):
    with h5py.File(path) as file:
        return file[name][...]


def dataset_names(path):
    names = []
    with h5py.File(path) as file:
        file.visititems(lambda name, item: names.append(name) if isinstance(item, h5py.Dataset) else None)
    return names


def unseal(path):
    """As a copy by h5repack would be, or a file that an edit has made longer."""
    content = path.read_bytes()
    if content[-16:-8] == b"SOFTSEAL":
        path.write_bytes(content[:-16] + bytes(16))
    return path


def repair_content_hash(path):
    unseal(path)
    repaired = content_hash(path)
    with h5py.File(path, "r+") as file:
        file.attrs["content_hash"] = repaired


def write_json(path, content):
    path.write_text(json.dumps(content))
    return path


def write_csv(path, times, **trackers):
    """Each tracker is an array with three columns, or seven if it has a rotation."""
    parts = ["pos_x", "pos_y", "pos_z", "rot_x", "rot_y", "rot_z", "rot_w"]
    header = ["time_s"] + [
        f"{name}_{part}" for name, rows in trackers.items() for part in parts[: len(rows[0])]
    ]
    rows = np.column_stack([times, *trackers.values()]).tolist()
    path.write_text("\n".join([",".join(header), *(",".join(map(repr, row)) for row in rows)]) + "\n")
    return path


def same_bits(a, b):
    a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    return a.shape == b.shape and a.tobytes() == b.tobytes()
