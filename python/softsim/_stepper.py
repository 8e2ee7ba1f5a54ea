"""Driving the solver tick by tick."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softsim import _core
from softsim._arguments import Scene, for_core, real_array, word_array
from softsim._errors import InputError, warn
from softsim._results import Reals, Words, counted

Poses: TypeAlias = ArrayLike | Mapping[str, ArrayLike]


@dataclass(frozen=True, eq=False)
class State:
    """A stepper at one tick. Each array is (point, xyz) in world axes, or (point,), and is a copy.

    A matched point's Q8 are 0. Its `velocity_m_s` is relative to its anchor, and a q8 point's is not.
    The chains' joints are in world space: `joint_position_m` is (joint, xyz), and `joint_rotation` is
    (joint, xyzw). So are a VR body's, whose arrays are along `Stepper.bodies`. A prop's `body_lag_m` is 0,
    and `body_holds` has the name of the prop that each holds, or "". The particles' arrays are in world space
    too, as are each tissue's, which are (vertex, xyz) under its name. `levels` has each part's detail level.
    """

    tick: int
    time_s: float
    hash: int
    anchor_m: Reals
    position_m: Reals
    anchor_q8: Words
    position_q8: Words
    velocity_q8: Words
    velocity_m_s: Reals
    asleep: NDArray[np.bool_]
    clamped: NDArray[np.bool_]
    capped: NDArray[np.bool_]
    joint_position_m: Reals
    joint_rotation: Reals
    body_position_m: Reals
    body_rotation: Reals
    body_velocity_m_s: Reals
    body_spin_rad_s: Reals
    body_lag_m: Reals
    body_holds: tuple[str, ...]
    particle_position_m: Reals
    particle_velocity_m_s: Reals
    tissue_position_m: dict[str, Reals]
    tissue_velocity_m_s: dict[str, Reals]
    levels: dict[str, str]

    @property
    def offset_m(self) -> Reals:
        return self.position_m - self.anchor_m

    @property
    def offset_q8(self) -> Words:
        return self.position_q8 - self.anchor_q8


def _as_row(pose: ArrayLike, place: str) -> list[float]:
    values = real_array(pose, place)
    if values.shape not in ((3,), (7,)):
        raise InputError(
            f"{place}: the shape is {values.shape}. Give a position in metres, (3,), or that and a "
            "quaternion's x, y, z and w, (7,)."
        )
    row: list[float] = values.tolist()
    return row if len(row) == 7 else [*row, 0, 0, 0, 1]


class Stepper:
    """A scene and its state, for driving the solver yourself. Given a run's input, it gives that run's bits.

        stepper = softsim.Stepper({"points": [{"k": 200, "c": 60}]})
        stepper.kick([0, 100, 0])
        stepper.step(ticks=10)
        stepper.read().offset_m

    A pose is a position in metres, or that and a quaternion's x, y, z and w. If the scene follows several
    trackers, give a dict with a pose for each of `trackers`. A refused tick or kick changes nothing.
    A stepper can be copied and pickled.

    Args:
        scene: A preset's name, the path of a JSON file or of a model, or a scene's content as a dict.
        pose: Where the parts are seated. By default the origin, so give it if the first step is elsewhere.

    The other arguments are those of `softsim.run`.
    """

    def __init__(
        self,
        scene: Scene,
        pose: Poses | None = None,
        *,
        follow: str | None = None,
        anchor: str | None = None,
        solver: str | None = None,
        substeps: int | str | None = None,
        rounding: str | None = None,
        gravity_m_s2: float | None = None,
        air_drag_per_s: float | None = None,
        speed_cap_m_s: float | None = None,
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
    ) -> None:
        self._adopt(_core.Stepper(for_core(locals())))
        self.seat(pose)
        warn(self._stepper.warnings())

    def _adopt(self, stepper: _core.Stepper, ahead_s: float = 0.0) -> None:
        self._ahead_s = ahead_s  # What steps of their own length have added to the time.
        self._stepper = stepper
        self._trackers = tuple(stepper.trackers())

    @property
    def points(self) -> tuple[str, ...]:
        """The points' names, in the order of a state's rows."""
        return tuple(self._stepper.points())

    @property
    def joints(self) -> tuple[str, ...]:
        """The names of each chain's joints in turn, in the order of a state's rows."""
        return tuple(self._stepper.joints())

    @property
    def bodies(self) -> tuple[str, ...]:
        """The names of a VR body's hands, props, pads and torso, in the order of a state's rows."""
        return tuple(self._stepper.bodies())

    @property
    def particles(self) -> tuple[str, ...]:
        """The particles' names, in the order of a state's rows."""
        return tuple(self._stepper.particles())

    @property
    def tissues(self) -> tuple[str, ...]:
        return tuple(self._stepper.tissues())

    @property
    def trackers(self) -> tuple[str, ...]:
        """Those that the scene follows. A part that names none follows "root"."""
        return self._trackers

    @property
    def rate_hz(self) -> float:
        return self._stepper.rate_hz()

    @property
    def tick(self) -> int:
        """How many ticks it has taken since it was seated."""
        return self._stepper.tick()

    def _rows(self, pose: Poses | None) -> list[list[float]]:
        if pose is None:
            return []
        if not isinstance(pose, Mapping):
            if len(self._trackers) == 1:
                return [_as_row(pose, "pose")]
            pose = {}
        if any(name not in pose for name in self._trackers):
            raise InputError(f"pose: give a dict with one for each of: {', '.join(self._trackers)}.")
        return [_as_row(pose[name], f"pose[{name!r}]") for name in self._trackers]

    def seat(self, pose: Poses | None = None) -> None:
        """Go back to tick 0, with each point at rest on its anchor, at `pose` or else where it is now."""
        self._stepper.seat(self._rows(pose))
        self._ahead_s = 0.0

    def step(self, pose: Poses | None = None, *, ticks: int = 1, step_s: float | None = None) -> None:
        """Move the trackers to `pose`, or leave them, and take `ticks` ticks. The scene's own kicks apply.

        With `step_s`, each tick is that long. A matched point follows suit, and a q8 point does not.
        """
        if not 0 <= operator.index(ticks) < 2**46:
            raise InputError(f"ticks: {ticks} is out of range. Give 0 or more, below 2^46.")
        before = self.tick
        try:
            self._stepper.step(self._rows(pose), ticks, step_s)
        finally:
            if step_s is not None and self.tick > before:
                self._ahead_s += (self.tick - before) * (step_s - 1 / self.rate_hz)

    def kick(self, velocity_q8: ArrayLike, part: str | None = None) -> None:
        """Add three integers, in Q8 a tick, to the velocity of a point, a body, or by default every point."""
        velocity = word_array(velocity_q8, "velocity_q8")
        if velocity.shape != (3,):
            raise InputError(
                f"velocity_q8: the shape is {np.shape(velocity_q8)}. Give three integers: x, y, z."
            )
        self._stepper.kick(velocity.tolist(), part or "")

    def kick_m_s(self, velocity_m_s: ArrayLike, part: str | None = None) -> None:
        """The same in metres a second."""
        velocity = real_array(velocity_m_s, "velocity_m_s")
        if velocity.shape != (3,):
            raise InputError(f"velocity_m_s: the shape is {velocity.shape}. Give three numbers: x, y, z.")
        self._stepper.kick_m_s(velocity.tolist(), part or "")

    def read(self) -> State:
        """The present state. Its `hash` is the one that a run file has for this tick."""
        time_s, joints = self.tick / self.rate_hz + self._ahead_s, self._stepper.read_joints()
        bodies, holds = self._stepper.read_bodies()
        particles = self._stepper.read_particles()
        tissues = {name: self._stepper.read_tissue(name) for name in self.tissues}
        return State(
            self.tick,
            time_s,
            self._stepper.hash(),
            *self._stepper.read(),
            joint_position_m=joints[:, :3],
            joint_rotation=joints[:, 3:],
            body_position_m=bodies[:, :3],
            body_rotation=bodies[:, 3:7],
            body_velocity_m_s=bodies[:, 7:10],
            body_spin_rad_s=bodies[:, 10:13],
            body_lag_m=bodies[:, 13],
            body_holds=tuple(holds),
            particle_position_m=particles[0],
            particle_velocity_m_s=particles[1],
            tissue_position_m={name: each[0] for name, each in tissues.items()},
            tissue_velocity_m_s={name: each[1] for name, each in tissues.items()},
            levels=self._stepper.levels(),
        )

    def copy(self) -> Stepper:
        """One that goes its own way from here."""
        twin = object.__new__(type(self))
        twin._adopt(self._stepper.copy(), self._ahead_s)
        return twin

    __copy__ = copy

    def __getstate__(self) -> str | tuple[str, float]:
        return (self._stepper.save(), self._ahead_s) if self._ahead_s else self._stepper.save()

    def __setstate__(self, saved: str | tuple[str, float]) -> None:
        text, ahead_s = saved if isinstance(saved, tuple) else (saved, 0.0)
        self._adopt(_core.Stepper.restore(text), ahead_s)

    def __repr__(self) -> str:
        counts = {"point": len(self.points), "joint": len(self.joints)}
        counts |= {"particle": len(self.particles), "tissue": len(self.tissues)}
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        parts += ["a VR body"] * bool(self.bodies)
        return (
            f"<Stepper: {' and '.join(parts)} following {', '.join(self._trackers) or 'nothing'}, "
            f"at tick {self.tick} of {self.rate_hz:g} Hz>"
        )
