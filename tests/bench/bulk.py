"""Crowds under a budget beside the same crowds all fine, and particles beside REBOUND."""

import functools
import os
from pathlib import Path

import numpy as np
import rebound
from chains import head_of_hair
from table import Row, medians, require, seconds_of

import softsim
from support import write_json

ROUNDS = 3
FINE_AVATARS = 60  # The budget, in avatars at the level fine.


def crowds(folder):
    """Each is a label, a scene's model, and the arguments that drive it."""
    data = Path(os.environ.get("SOFTSIM_DATA", folder))
    jumps, avatar = data / "traces" / "bvh_cmu_01_01_jumps.bvh", data / "models" / "Godette_vrm_v4.vrm"
    driven = {"trace": jumps} if jumps.exists() else {}
    hair = write_json(folder / "hair16.gltf", head_of_hair(16, 8))
    yield "hair", {"file": str(hair)}, driven | {"follow": "head"}
    for solver in ("vrm", "matched") if avatar.exists() else ():
        yield f"Godette, `{solver}`", {"file": str(avatar), "solver": solver}, driven


def crowd_rows(bench):
    for label, model, driven in crowds(bench.folder):
        bones = softsim.detail({"model": model}, ticks=1).parts[0].joints
        found = [
            softsim.detail(
                {"model": model}, crowd=1000, duration_s=3, budget_joints=FINE_AVATARS * bones, **driven
            ).crowd
            for _ in range(ROUNDS)
        ]
        crowd = sorted(found, key=lambda each: each.speedup)[ROUNDS // 2]
        yield Row(
            f"Crowd of {label}", "ms a tick", 1000 * crowd.tick_s, "All fine", 1000 * crowd.fine_tick_s, 5
        )
        bench.notes.append(
            f"bulk: the crowd of {label} is off by {1000 * crowd.error_rms_m:.0f} mm RMS. As seen, that is "
            f"{1000 * crowd.error_rms_rad:.1f} mrad, with a peak of {1000 * crowd.error_peak_rad:.1f} "
            f"and pops of up to {1000 * crowd.pop_peak_rad:.1f}."
        )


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
    gap_m = np.abs(ours.read().particle_position_m - [each.xyz for each in peer.particles]).max()
    require(gap_m <= 1e-12, "softsim and REBOUND do not take the same steps")
    return {"ours": seconds_of(ours.step, ticks=ticks), "peer": seconds_of(peer.steps, ticks)}


def rows(bench):
    yield from crowd_rows(bench)
    for count, ticks in ((16, 100_000), (1024, 50)):
        s = medians(ROUNDS, functools.partial(leapfrog_seconds, count, ticks))
        ns = 2e9 / (ticks * count * (count - 1))
        yield Row(f"{count:,} particles", "ns a pair-tick", s["ours"] * ns, "REBOUND", s["peer"] * ns)
    tissue = softsim.Stepper("tissue", gravity_m_s2=9.81)
    tick_ms = medians(ROUNDS, lambda: {"ms": 1000 * seconds_of(tissue.step, ticks=300) / 300})["ms"]
    yield Row("The preset tissue", "ms a tick", tick_ms, "Real time", 1000 / 60)
