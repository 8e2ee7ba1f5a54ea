"""Crowds under a budget beside the same crowds all fine, and particles beside REBOUND."""

import os
import statistics
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import rebound
from chains import head_of_hair
from sweep import verdict

import softsim
from support import write_json

ROUNDS = 3
FINE_AVATARS = 60  # The budget, in avatars at the level fine.


def crowds(folder):
    """Each is a label, a scene's model, and the arguments that drive it."""
    data = Path(os.environ.get("SOFTSIM_DATA", folder))
    jumps, avatar = data / "traces" / "bvh_cmu_01_01_jumps.bvh", data / "models" / "Godette_vrm_v4.vrm"
    driven = {"trace": jumps} if jumps.exists() else {}
    for chains in (16, 64):
        hair = write_json(folder / f"hair{chains}.gltf", head_of_hair(chains, 8))
        yield "a head of hair, vrm", {"file": str(hair)}, driven | {"follow": "head"}
    for solver in ("vrm", "matched") if avatar.exists() else ():
        yield f"Godette, {solver}", {"file": str(avatar), "solver": solver}, driven


def report_crowds(folder):
    print(f"\n1,000 avatars for 3 s on one thread, with joints for {FINE_AVATARS}. Medians of {ROUNDS}.")
    print(f"  {'':<21}bones  ms fine  budget  times  error mm: RMS  peak  mrad: RMS  peak  peak pop mrad")
    for label, model, driven in crowds(folder):
        bones = softsim.detail({"model": model}, ticks=1).parts[0].joints
        found = [
            softsim.detail(
                {"model": model}, crowd=1000, duration_s=3, budget_joints=FINE_AVATARS * bones, **driven
            ).crowd
            for _ in range(ROUNDS)
        ]
        crowd = sorted(found, key=lambda each: each.speedup)[ROUNDS // 2]
        print(
            f"  {label:<21}{bones:5}{1000 * crowd.fine_tick_s:9.2f}{1000 * crowd.tick_s:8.2f}"
            f"{crowd.speedup:7.1f}{1000 * crowd.error_rms_m:15.0f}{1000 * crowd.error_peak_m:6.0f}"
            f"{1000 * crowd.error_rms_rad:11.1f}{1000 * crowd.error_peak_rad:6.1f}"
            f"{1000 * crowd.pop_peak_rad:15.1f}  (goal 5x: {verdict(crowd.speedup >= 5)})"
        )


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def leapfrog_seconds(count, ticks):
    """Of softsim and of REBOUND, from the same start."""
    group = {"mass_kg": 1 / count, "cloud": {"count": count, "radius_m": 1}}
    ours = softsim.Stepper({"particles": {"groups": [group], "attraction_n_m2_kg2": 1, "softening_m": 0.1}})
    peer, start = rebound.Simulation(), ours.read()
    peer.softening, peer.integrator, peer.dt = 0.1, "leapfrog", 1 / 60
    for (x, y, z), (vx, vy, vz) in zip(start.particle_position_m, start.particle_velocity_m_s, strict=True):
        peer.add(m=1 / count, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    ours.step(ticks=10)
    peer.steps(10)
    if np.abs(ours.read().particle_position_m - [each.xyz for each in peer.particles]).max() > 1e-12:
        sys.exit("softsim and REBOUND do not take the same steps")
    return seconds_of(lambda: ours.step(ticks=ticks)), seconds_of(lambda: peer.steps(ticks))


def report_masses():
    print(f"\nLeapfrog under attraction, on one thread. Median ns a pair-step of {ROUNDS}.")
    for count, ticks in ((16, 100_000), (1024, 50)):
        pairs = ticks * count * (count - 1) / 2
        ours, peer = np.median([leapfrog_seconds(count, ticks) for _ in range(ROUNDS)], axis=0) * 1e9 / pairs
        print(f"  {count:>5} particles {ours:7.2f}  REBOUND {peer:6.2f}  {peer / ours:.2f}x")
    tissue = softsim.Stepper("tissue", gravity_m_s2=9.81)
    tick_s = statistics.median(seconds_of(lambda: tissue.step(ticks=300)) / 300 for _ in range(ROUNDS))
    print(f"  The preset tissue takes {1000 * tick_s:.2f} ms a tick: {1 / 60 / tick_s:.0f}x real time")


def report_bulk(folder):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", softsim.SoftsimWarning)
        report_crowds(folder)
        report_masses()
