"""Sweeps on a real scheduler and two worker processes, on loopback."""

import contextlib
import json
import shutil
import subprocess
import threading

import distributed
import pytest

import softsim
from support import BIN, GAIT, cli, wait_until


@pytest.fixture
def cluster(tmp_path):
    """A client, and the processes by name. They work in a folder of their own."""
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    contact = folder / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def start(*words):
            shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [BIN / "dask", *words, *shared, "--scheduler-file", contact]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        processes = {"scheduler": start("scheduler", "--port", "0")}
        processes |= {name: start("worker", "--no-nanny", "--nthreads", "1", "--name", name) for name in "ab"}
        wait_until(contact.exists)
        client = stack.enter_context(distributed.Client(scheduler_file=str(contact), set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield client, processes


def lots_done(client):
    """By each worker's name."""
    return dict(client.run(lambda dask_worker: (dask_worker.name, dask_worker.state.executed_count)).values())


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    client, processes = cluster
    monkeypatch.chdir(tmp_path)
    shutil.copy(GAIT, "take.csv")  # The workers cannot find it by this name.
    keywords = {
        "trace": ["take.csv", "absent.csv"],
        "k": range(0, 4000, 4),
        "c": range(0, 1000, 2),
        "kernel": "plain",
    }
    seen = {}

    def kill_midway():
        wait_until(lambda: min(lots_done(client).values()) >= 4)
        seen.update(lots_done(client))
        processes["a"].kill()

    killer = threading.Thread(target=kill_midway)
    killer.start()
    remote = softsim.sweep("run", client=client, output="sweep.nc", **keywords)
    killer.join()
    after = lots_done(client)
    assert list(after) == ["b"]
    assert after["b"] > seen["b"] + 2  # So the kill came before the end.
    assert remote.identical(softsim.sweep("run", **keywords | {"kernel": "auto"}))
    assert softsim.open_sweep("sweep.nc").identical(remote)


def test_the_command_sends_a_probe_to_a_scheduler(cluster):
    client, _ = cluster
    words = ["sweep", "ringdown", "--frequency", "1:9", "--zeta", "0.01:2:log", "--samples", 200, "--json"]
    assert json.loads(cli(*words, "--scheduler", client.scheduler.address).stdout) == json.loads(
        cli(*words).stdout
    )
    assert sum(lots_done(client).values()) > 2


def test_a_lost_scheduler_is_an_io_failure_and_what_was_done_is_saved(cluster, tmp_path):
    client, processes = cluster
    words = ["sweep", "ringdown", "--k", "1:2000", "--c", "1:200", "--scheduler", client.scheduler.address]
    client.close()
    killer = threading.Thread(
        target=lambda: wait_until((tmp_path / "a.nc").exists) or processes["scheduler"].kill()
    )
    killer.start()
    said = cli(*words, "-o", tmp_path / "a.nc", status=3).stderr
    killer.join()
    assert "Traceback" not in said
    assert said.splitlines()[-1].startswith("error: ")
    assert softsim.open_sweep(tmp_path / "a.nc").done.any()
