"""The two ways to come by a `Run`: simulating a scene, and opening a file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from softsim import _core
from softsim._arguments import Path, Scene
from softsim._errors import InputError, warn
from softsim._run import Run
from softsim._sources import Simulated, Stored
from softsim._trace import TraceLike, for_core_with_trace

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from softsim._reading import Reading


def run(
    scene: Scene,
    trace: TraceLike | None = None,
    *,
    output: Path | None = None,
    every: int = 1,
    ticks: int | None = None,
    animation: Path | None = None,
    follow: str | None = None,
    anchor: str | None = None,
    solver: str | None = None,
    substeps: int | str | None = None,
    rounding: str | None = None,
    gravity_m_s2: float | None = None,
    air_drag_per_s: float | None = None,
    speed_cap_m_s: float | None = None,
    frames: Path | ArrayLike | None = None,
    fps: float | None = None,
    jitter: float | None = None,
    frame_seed: int | None = None,
    hitch_s: float | None = None,
    hitch_every_s: float | None = None,
    max_steps: int | None = None,
    variable_step: bool = False,
    rate_hz: float | None = None,
    snap: bool | None = None,
    firmness: int | None = None,
    seed: int | None = None,
    profile: str | None = None,
    scale: float | None = None,
    force_n: float | None = None,
    torque_n_m: float | None = None,
    steering: str | None = None,
    hand_frequency_hz: float | None = None,
    hand_zeta: float | None = None,
    keep_model: bool = True,
    threads: int = 0,
    kernel: str = "auto",
    checkpoint_every_s: float | None = 5.0,
    resume: bool = False,
    **reading: Unpack[Reading],
) -> Run:
    """Simulate a scene on a recording, and probe it. A setting left as None stays as the scene has it.

    Args:
        scene: A preset's name, the path of a JSON file, or the same content as a dict, in which a "model" is
            relative to the current folder. Or the path of a .vrm, .glb or .gltf file.
        trace: The path of a recording; a dict of arrays, as for `Trace`; or a `Trace`.
        output: Stream the run to this file. Its arrays then take no memory until they are read.
        every: Keep every nth tick of the trajectory. The probes still see them all.
        ticks: Stop after this many. With no trace, the anchors stay still.
        animation: A BVH, VRMA or glTF animation for a model to play under the headset's look.
        follow: The tracker that every part follows.
        anchor: "q8", or "units" to round anchors to whole units.
        solver: For every part: "q8" or "matched" for points, and "vrm" or "matched" for chains.
        substeps: For every part: a count, "adaptive", or "MIN:MAX" to adapt within.
        rounding: Of q8's damper: "truncate" or "away".
        gravity_m_s2: Downward, for every matched part, prop, particle and tissue.
        air_drag_per_s: For every matched part.
        speed_cap_m_s: Keep every point under this speed. It is a warning when that acts.
        frames: Take ticks as an engine's frames fall due: "steady", "jittery", "hitching", "recording", the
            path of a table, or the frames' times in seconds.
        fps: Of frames that are made up. By default 90.
        jitter: The most that such a frame's length strays, as a share of it.
        frame_seed: The seed for that.
        hitch_s: The length of a hitch. By default 0.25.
        hitch_every_s: How often there is one. By default 2.
        max_steps: The most ticks in one frame, 8 by default. More are dropped, and `frames` reports them.
        variable_step: Take one tick a frame, as long as that frame.
        rate_hz: Ticks a second.
        snap: Whether a spring snaps to rest, and a VR body snaps back.
        firmness: Sets the chest of each body, from 0 to 3.
        seed: Sets it from a seed instead.
        profile: Give the vrm solver an engine's known faults: "three-vrm", "univrm" or "godot".
        scale: Of the model, or whatever else the chains hang from.
        force_n: The force budget of each hand of a VR body.
        torque_n_m: Its torque budget.
        steering: How it is steered: "velocity" or "spring".
        hand_frequency_hz: Steer it by a spring of this frequency.
        hand_zeta: That spring's damping ratio.
        keep_model: Whether the run holds the model's meshes and images, for `export` to bake onto.
        threads: 0 means one a core.
        kernel: "auto", or one of `kernels()`.
        checkpoint_every_s: How often, by the clock, a run to `output` is saved in OUTPUT.checkpoint. None
            for never.
        resume: Go on from that checkpoint, if there is one. The file is the same, byte for byte.
        reading: How to read the trace, as for `Trace`: `units`, `axes`, `map`, `from_s`, `breaks` and so on.

    Raises:
        InputError: For a bad scene, recording or argument, or a jump too large for the arithmetic.
        OSError: If a file cannot be read or written.
    """
    if resume and output is None:
        raise InputError("resume: there is no output to resume. Name the run file with output.")
    arguments = for_core_with_trace(locals())
    result = Run(Simulated(_core.PreparedRun(arguments), output, arguments))
    warn(result.warnings)
    return result


def open(run: Path) -> Run:
    """A stored run. Its findings are read now, and each array when it is first asked for.

    The file is checked against the checksum that it ends with. `info` also checks the content hash, which
    catches an edit, and `verify` replays the run.

    Raises:
        InputError: If the file is missing, cut short, or no run.
        DamagedRunError: Now or at a later read, if what is read is damaged.
    """
    return Run(Stored(run))
