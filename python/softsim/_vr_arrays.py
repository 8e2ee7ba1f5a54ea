"""The arrays of a run file's /vr group, sorted by what they run along. All are in world space."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from softsim._arrays import Column, Dataset, Group
from softsim._results import Reals, Texts, Words, counted, index_named


class _Named(Group):
    _path = "/vr"
    _noun: ClassVar[str]

    @property
    def name(self) -> Texts:
        return self._source.read(f"/vr/{self._noun}", slice(None))

    def index(self, name: str) -> int:
        """Where the one of that name is along the second dimension."""
        return index_named(self.name.tolist(), name, self._noun)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(self.name)}, {counted(self._rows, 'row')}>"


class Bodies(_Named):
    """The rigid bodies: the hands, props, pads and torso.

    Attributes:
        name: (body,).
        position_m: (tick, body, xyz).
        rotation: (tick, body, xyzw).
        velocity_m_s: (tick, body, xyz).
        spin_rad_s: (tick, body, xyz).
        contact_force_n: (tick, body, xyz).
        unswept: (tick,): 1 if that tick could not be resolved, and is not to be trusted.
    """

    _noun = "body"

    position_m = Dataset[Reals]()
    rotation = Dataset[Reals]()
    velocity_m_s = Dataset[Reals]()
    spin_rad_s = Dataset[Reals]()
    contact_force_n = Dataset[Reals]()
    unswept = Dataset[Words]()


class Chasers(_Named):
    """The bodies that have a target. Props have none, so an index here need not be that in `Bodies`.

    Attributes:
        name: (chaser,).
        target_m: (tick, chaser, xyz).
        target_rotation: (tick, chaser, xyzw).
        lag_m: (tick, chaser): how far it is from its target.
        force_n: (tick, chaser, xyz): what steers it.
        torque_n_m: (tick, chaser, xyz).
        at_force_budget: (tick, chaser): 1 or 0.
        at_torque_budget: (tick, chaser): 1 or 0.
        ghost: (tick, chaser): 1 if its lag is over its `ghost_m`.
        holds: (tick, chaser): the index in `Bodies` of the prop that it holds, or -1.
    """

    _noun = "chaser"

    target_m = Dataset[Reals]()
    target_rotation = Dataset[Reals]()
    lag_m = Dataset[Reals]()
    force_n = Dataset[Reals]()
    torque_n_m = Dataset[Reals]()
    at_force_budget = Dataset[Words]()
    at_torque_budget = Dataset[Words]()
    ghost = Dataset[Words]()
    holds = Dataset[Words]()


class Arms(_Named):
    """Each is named after its hand. The arrays are (tick, arm, xyz)."""

    _noun = "arm"

    shoulder_m = Dataset[Reals]()
    elbow_m = Dataset[Reals]()
    wrist_m = Dataset[Reals]()


class Player(Group):
    """The headset and the play space. The arrays are (tick, xyz) and (tick, xyzw)."""

    _path = "/vr"

    head_m = Dataset[Reals]()
    head_rotation = Dataset[Reals]()
    play_space_m = Dataset[Reals]()
    play_space_rotation = Dataset[Reals]()

    def __repr__(self) -> str:
        return f"<Player: {counted(self._rows, 'row')}>"


class VrEvents(Group):
    """Contacts, touches, grabs, breaks and snaps in order, of every tick, whether or not it was kept.

    Attributes:
        tick: (event,).
        kind: (event,): one of the keys of `VrBody.event_counts`.
        part: (event,): a body's name.
        other: (event,): that of what it met or holds, or "".
        position_m: (event, xyz).
        speed_m_s: (event,).
        impulse_n_s: (event,): 0 unless it is a "contact_begin".
    """

    _path = "/vr/events"

    tick = Column[Words](np.int64)
    kind = Column[Texts](np.str_)
    part = Column[Texts](np.str_)
    other = Column[Texts](np.str_)
    position_m = Column[Reals](np.float64, 3)
    speed_m_s = Column[Reals](np.float64)
    impulse_n_s = Column[Reals](np.float64)

    def __len__(self) -> int:
        return int(sum(self._source.findings["vr"]["event_counts"].values()))

    def __repr__(self) -> str:
        return f"<VrEvents: {counted(len(self), 'event')}>"
