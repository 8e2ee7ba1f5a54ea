"""A run's groups of arrays. Each array is read-only, and is read when it is asked for."""

from __future__ import annotations

from collections.abc import Sized
from typing import Any, ClassVar, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from softsim import _core
from softsim._results import Reals, Texts, Words, counted, index_named
from softsim._sources import Simulated, Stored

_Array = TypeVar("_Array")


class Group:
    _path: ClassVar[str]
    _lack: ClassVar[str] = ""  # Why a run may have the group and not one of its datasets.

    def __init__(self, source: Simulated | Stored) -> None:
        self._source = source

    @property
    def _rows(self) -> int:
        return int(self._source.findings["ticks"] // self._source.findings["every"] + 1)


class Dataset(Generic[_Array]):
    """The group's dataset of the same name, or of the name `stored_as`."""

    def __init__(self, stored_as: str = "") -> None:
        self._name = stored_as

    def __set_name__(self, owner: type[Group], name: str) -> None:
        self._path = f"{owner._path}/{self._name or name}"

    def __get__(self, group: Group | None, owner: type[Group]) -> _Array:
        try:
            return cast(_Array, self if group is None else group._source.read(self._path, slice(None)))
        except KeyError:
            raise AttributeError(f"this run has no {self._path}{owner._lack}") from None


class Column(Dataset[_Array]):
    """A run with no event stores none of these, so they are then empty."""

    def __init__(self, element: type, *row_shape: int) -> None:
        super().__init__()
        self._none: Any = np.empty((0, *row_shape), element)

    def __get__(self, group: Group | None, owner: type[Group]) -> _Array:
        if isinstance(group, Sized) and len(group) == 0:
            return cast(_Array, self._none)
        return super().__get__(group, owner)


def span_named(owners: Texts, name: str, noun: str) -> slice:
    """Where those with one owner are. They lie side by side."""
    names = owners.tolist()
    index_named(list(dict.fromkeys(names)), name, noun)
    return slice(names.index(name), names.index(name) + names.count(name))


class Points(Group):
    """The arrays of a run file's /points group, and the solver's read-outs. All are read-only."""

    _path = "/points"
    _lack = ", which is for matched points"

    name = Dataset[Texts]()
    solver = Dataset[Texts]()
    anchor_m = Dataset[Reals]()
    position_m = Dataset[Reals]()
    q8_index = Dataset[Words]()
    k = Dataset[Words]()
    c = Dataset[Words]()
    clamp_units = Dataset[Words]()
    anchor_q8 = Dataset[Words]()
    position_q8 = Dataset[Words]()
    velocity_q8 = Dataset[Words]()
    checksum = Dataset[Words]()
    # These are there only if some point is matched.
    matched_index = Dataset[Words]()
    frequency_hz = Dataset[Reals]()
    zeta = Dataset[Reals]()
    clamp_m = Dataset[Reals]()
    offset_m = Dataset[Reals]()
    relative_velocity_m_s = Dataset[Reals]()
    asleep = Dataset[Words]()

    @property
    def offset_q8(self) -> NDArray[np.int64]:
        """(tick, q8_point, xyz): the position less the anchor."""
        return self.position_q8 - self.anchor_q8

    @property
    def length_q8(self) -> NDArray[np.int64]:
        """(tick, q8_point): the offset's length, rounded down."""
        return self._read_out(0)

    @property
    def energy_proxy(self) -> NDArray[np.int64]:
        """(tick, q8_point): the squared speed over 256, rounded down."""
        return self._read_out(1)

    def _read_out(self, which: int) -> NDArray[np.int64]:
        values = _core.read_out(self.position_q8, self.velocity_q8, self.anchor_q8)[which]
        return values.reshape(self.position_q8.shape[:2])

    def __repr__(self) -> str:
        return f"<Points: {len(self._source.findings['summary'])} points, {self._rows} rows>"


class Chains(Group):
    """The joints of each chain in turn, in world space. A bone is known by the joint at its tail.

    Attributes:
        name: (joint,): its node's name.
        chain: (joint,): its chain's name.
        parent: (joint,): the index of the joint before it, or -1 for a chain's first.
        position_m: (tick, joint, xyz).
        rotation: (tick, joint, xyzw).
        touched: (tick, joint): 1 if a collider pushed the bone in that tick.
    """

    _path = "/chains"

    name = Dataset[Texts]()
    chain = Dataset[Texts]()
    parent = Dataset[Words]()
    position_m = Dataset[Reals]()
    rotation = Dataset[Reals]()
    touched = Dataset[Words]()

    def joints_of(self, chain: str) -> slice:
        """Where one chain's joints are along the dimension `joint`."""
        return span_named(self.chain, chain, "chain")

    def __repr__(self) -> str:
        chains = counted(len(self._source.findings["rig"]["chains"]), "chain")
        return f"<Chains: {chains}, {len(self.name):,} joints, {counted(self._rows, 'row')}>"


class Colliders(Group):
    """Where each collider is. `Run.scene["colliders"]` has their shapes and sizes, in the same order.

    Attributes:
        name: (collider,).
        start_m: (tick, collider, xyz): a centre, one end of a capsule, or a point of a plane.
        end_m: The same, but for a capsule its other end, and for a plane `start_m` plus its unit normal.
    """

    _path = "/colliders"

    name = Dataset[Texts]("collider")
    start_m = Dataset[Reals]()
    end_m = Dataset[Reals]()

    def __repr__(self) -> str:
        return f"<Colliders: {counted(len(self.name), 'collider')}, {counted(self._rows, 'row')}>"


class Humanoid(Group):
    """The model's body, as the recording posed it.

    Attributes:
        name: (bone,): such as "hips" and "leftHand".
        position_m: (tick, bone, xyz).
    """

    _path = "/humanoid"

    name = Dataset[Texts]("bone")
    position_m = Dataset[Reals]()

    def __repr__(self) -> str:
        return f"<Humanoid: {counted(len(self.name), 'bone')}, {counted(self._rows, 'row')}>"


class Clipping(Group):
    """How deep each bone is in its colliders, with its radius. Row 0 is before the solver has acted.

    Attributes:
        tail_m: (tick, joint): of the joint itself. It is 0 where that is clear, and for a chain's first.
        shaft_m: (tick, joint): of any part of the bone that ends there, or of a link from there.
    """

    _path = "/probes/clipping"

    tail_m = Dataset[Reals]()
    shaft_m = Dataset[Reals]()

    @property
    def depth_m(self) -> Reals:
        """(tick, joint): the greater of the two."""
        return np.maximum(self.tail_m, self.shaft_m)

    def __repr__(self) -> str:
        joints = sum(chain["bones"] + 1 for chain in self._source.findings["rig"]["chains"])
        return f"<Clipping: {joints:,} joints, {counted(self._rows, 'row')}>"
