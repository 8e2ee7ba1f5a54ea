"""The arrays of a run file's groups /particles, /tissues and /detail."""

from __future__ import annotations

import numpy as np

from softsim._arrays import Column, Dataset, Group, span_named
from softsim._results import Reals, Texts, Words, counted, index_named


class Particles(Group):
    """Those of each group in turn, in world space. Those of a collapsed group are all at its centre.

    Attributes:
        name: (particle,): such as "cluster.0".
        group: (particle,): its group's name.
        mass_kg: (particle,).
        position_m: (tick, particle, xyz).
        velocity_m_s: (tick, particle, xyz).
    """

    _path = "/particles"

    name = Dataset[Texts]("particle")
    group = Dataset[Texts]()
    mass_kg = Dataset[Reals]()
    position_m = Dataset[Reals]()
    velocity_m_s = Dataset[Reals]()

    def particles_of(self, group: str) -> slice:
        """Where one group's are along the dimension `particle`."""
        return span_named(self.group, group, "group")

    def __repr__(self) -> str:
        count = self._source.findings["particles"]["count"]
        return f"<Particles: {counted(count, 'particle')}, {counted(self._rows, 'row')}>"


class Impacts(Group):
    """The particles' impacts in order, of every tick, whether or not it was kept. Each array is (impact,).

    Attributes:
        other: The name of the other particle, or of the wall.
        speed_m_s: At which they approach.
    """

    _path = "/particles/impacts"

    tick = Column[Words](np.int64)
    particle = Column[Texts](np.str_)
    other = Column[Texts](np.str_)
    speed_m_s = Column[Reals](np.float64)
    impulse_n_s = Column[Reals](np.float64)

    def __len__(self) -> int:
        return int(self._source.findings["particles"]["impacts"])

    def __repr__(self) -> str:
        return f"<Impacts: {counted(len(self), 'impact')}>"


class Tissues(Group):
    """Each tissue, and the vertices and tetrahedra of each in turn.

    Attributes:
        name: (tissue,).
        center_m: (tick, tissue, xyz): its centre of mass, in world space.
        anchor_m: (tick, tissue, xyz): where that would be if it were rigid.
        owner: (vertex,): its tissue's name.
        mass_kg: (vertex,): 0 if it is pinned.
        home_m: (vertex, xyz): at rest, in its tracker's frame.
        position_m: (tick, vertex, xyz), in world space.
        corners: (tetrahedron, 4): indices of vertices.
    """

    _path = "/tissues"

    name = Dataset[Texts]("tissue")
    center_m = Dataset[Reals]()
    anchor_m = Dataset[Reals]()
    owner = Dataset[Texts]()
    mass_kg = Dataset[Reals]()
    home_m = Dataset[Reals]()
    position_m = Dataset[Reals]()
    corners = Dataset[Words]()

    @property
    def offset_m(self) -> Reals:
        """(tick, tissue, xyz): the centre less the anchor, in world axes."""
        return self.center_m - self.anchor_m

    def vertices_of(self, tissue: str) -> slice:
        """Where one tissue's are along the dimension `vertex`."""
        return span_named(self.owner, tissue, "tissue")

    def __repr__(self) -> str:
        return f"<Tissues: {', '.join(self.name)}, {counted(self._rows, 'row')}>"


class Levels(Group):
    """The detail level at which each part is shown in each row.

    Attributes:
        name: (part,).
        rank: (tick, part): 0 for "fine", and 1 more for each level under it.
    """

    _path = "/detail"

    name = Dataset[Texts]("part")
    rank = Dataset[Words]("level")

    def of(self, part: str) -> Texts:
        """(tick,): the names of one part's levels."""
        index = index_named(self.name.tolist(), part, "part")
        names: Texts = np.array(list(self._source.findings["detail"]["parts"][index]["ticks"]))
        return names[self.rank[:, index]]

    def __repr__(self) -> str:
        return f"<Levels: {counted(len(self.name), 'part')}, {counted(self._rows, 'row')}>"
