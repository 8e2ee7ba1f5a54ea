"""Writing a run beside h5py, and the whole main job beside the parts of a script that would do it."""

import os

import h5py
import numba_peers
import numpy as np
import pandas as pd
from table import Row, json_from, medians, require, seconds_of

from support import cli, execute

ROUNDS = 7


def datasets_of(path):
    """For each path, what `create_dataset` needs to make it again."""
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset) and item.size:
            filters = ("chunks", "shuffle", "compression", "compression_opts", "fletcher32")
            found[name] = {"data": item[...], **{key: getattr(item, key) for key in filters}}

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


def write_with_h5py(path, datasets):
    with h5py.File(path, "w") as file:
        for name, dataset in datasets.items():
            file.create_dataset(name, **dataset)
    with path.open() as written:
        os.fsync(written)


def write_as_table(datasets, path):
    """The run's resampled input, with six decimals."""
    poses = [datasets[f"input/{name}"]["data"] for name in ("position_m", "rotation")]
    columns = [datasets["time"]["data"], *(each.reshape(len(each), -1) for each in poses)]
    pd.DataFrame(np.column_stack(columns)).to_csv(path, float_format="%.6f", index=False)


def rows(bench):
    run, copy, table = (bench.folder / name for name in ("run.h5", "copy.h5", "take.csv"))
    command = ("run", "body", "--trace", bench.recording, "-o", run)
    cli(*command)
    datasets = datasets_of(run)
    write_as_table(datasets, table)
    anchors = datasets["points/anchor_q8"]["data"]
    k, c, clamp_units = (datasets[f"points/{key}"]["data"] for key in ("k", "c", "clamp_units"))
    stepped = numba_peers.record(k, c, 256 * clamp_units, anchors)
    require(np.array_equal(stepped[..., :3], datasets["points/position_q8"]["data"]), "Numba goes elsewhere")

    def measure():
        written = json_from(bench.programs / "softsim_bare_write", "body", bench.recording, copy)
        require(copy.read_bytes() == run.read_bytes(), "the timed file is not the run's")
        h5py_s = seconds_of(write_with_h5py, copy, datasets)
        others_s = seconds_of(pd.read_csv, table) + seconds_of(
            numba_peers.record, k, c, 256 * clamp_units, anchors
        )
        return {
            "write": written["seconds"],
            "h5py": h5py_s,
            "run": seconds_of(cli, *command),
            "alone": seconds_of(cli, *command, "--threads", 1),
            "script": h5py_s + others_s,
            "verify": seconds_of(cli, "verify", run, "--threads", 1),
            "oracle": seconds_of(execute, "softsim-oracle", "verify", run),
        }

    s = medians(ROUNDS, measure)
    megabytes = sum(each["data"].nbytes for each in datasets.values()) / 1e6
    bench.notes.append(f"job: the run is {megabytes:.1f} MB, and its file {run.stat().st_size / 1e6:.1f} MB.")
    return [
        Row("Writing HDF5", "s", s["write"], "h5py", s["h5py"]),
        Row("Main job", "s", s["alone"], "pandas, Numba, h5py", s["script"]),
        Row("Main job, every core", "s", s["run"], "One thread", s["alone"]),
        Row("`softsim verify`", "s", s["verify"], "The oracle", s["oracle"]),
    ]
