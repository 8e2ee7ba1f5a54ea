"""Contacts of rigid bodies: finding them, weighing, and their impulses (steps 2, 4 and 5 of spec 17.6)."""

from collections.abc import Callable, Iterator, Sequence

from .affine import UNIT_X, UNIT_Z, UP, carry
from .arithmetic import quotient
from .geometry import ORIGIN, Vec3, add, cross, dot3, length, scale, subtract
from .groups import Group
from .pairs import SKIN, SLOP, Pair
from .rigid import Body
from .rotations import cap, flat
from .shapes import Reading, is_long, reading, spread

_ROUNDS = 5000
_SETTLED = 1e-9  # The change, in m/s, that calls for no further round.
_LATE_ROUND, _LATE_SETTLED = 50, 1e-5  # From that round on, this change calls for none.
_DISTINCT = 0.001  # How far a t of the spread must be from that of `nearest`.


class Contact:
    def __init__(self, pair: Pair, at: Reading, bounce_m_s: float, left: float) -> None:
        self.pair, self.normal = pair, at.normal
        self._a, self._b = pair.group_a, pair.group_b
        self._point = subtract(at.p, scale(at.normal, pair.shape_a.collider.radius_m))
        self._ra, self._rb = subtract(self._point, self._a.centre), subtract(self._point, self._b.centre)
        self._kn = self._give(at.normal)
        self._kt = (((self._give(UNIT_X) + self._give(UP)) + self._give(UNIT_Z)) - self._kn) * 0.5
        self._approach = -dot3(self.relative(), at.normal)
        steered = dot3(subtract(self._b.steered_at(self._rb), self._a.steered_at(self._ra)), at.normal)
        blow = self._approach - max(steered, 0.0)
        bounces = pair.restitution > 0 and blow > bounce_m_s
        self.goal = pair.restitution * blow if bounces else -(max(at.gap, 0.0) / left)
        self._load, self._rub = 0.0, ORIGIN  # λ and f.

    def relative(self) -> Vec3:
        return subtract(self._a.velocity_at(self._ra), self._b.velocity_at(self._rb))

    def resolve(self) -> float:
        """Takes its turn in a round, and returns its change."""
        n, kn, kt = self.normal, self._kn, self._kt
        load = max(self._load + quotient(self.goal - dot3(self.relative(), n), kn), 0.0)
        self._push(scale(n, load - self._load))
        wanted = subtract(self._rub, scale(flat(self.relative(), n), quotient(1.0, kt)))
        rub, _ = cap(wanted, self.pair.friction * load)
        self._push(more := subtract(rub, self._rub))
        change = max(abs(load - self._load) * kn, length(more) * kt)
        self._load, self._rub = load, rub
        return change

    def book(self) -> None:
        """Adds what it gave to its pair's `impulse` and its bodies' `pushed`."""
        pair = self.pair
        if not self._load > 0:
            return
        if pair.impulse == 0:
            pair.point, pair.speed = self._point, self._approach
        pair.impulse = pair.impulse + self._load
        j = add(scale(self.normal, self._load), self._rub)
        pair.a.pushed = add(pair.a.pushed, j)
        if isinstance(pair.b, Body):
            pair.b.pushed = subtract(pair.b.pushed, j)

    def _give(self, e: Vec3) -> float:
        a, b, ea, eb = self._a, self._b, cross(self._ra, e), cross(self._rb, e)
        return (a.per_mass + dot3(ea, carry(a.per_tensor, ea))) + (
            b.per_mass + dot3(eb, carry(b.per_tensor, eb))
        )

    def _push(self, j: Vec3) -> None:
        self._a.kick(j, cross(self._ra, j))
        back = scale(j, -1.0)
        self._b.kick(back, cross(self._rb, back))


def find_contacts(pair: Pair, bounce_m_s: float, left: float) -> Iterator[Contact]:
    """Of a live pair whose groups are gathered."""
    first = pair.nearest()
    if not first.gap < SKIN:
        return
    yield Contact(pair, first, bounce_m_s, left)
    a, b = pair.placed()
    for t in spread(a, b, first.normal) if is_long(a) else ():
        if abs(t - first.t) > _DISTINCT and (other := reading(a, b, t)).gap < 2 * SLOP:
            yield Contact(pair, other, bounce_m_s, left)


def weigh(contacts: Sequence[Contact], gravity: Vec3, left: float) -> None:
    gain = length(gravity) * left
    marked = [each.pair for each in contacts if max(dot3(each.relative(), each.normal), each.goal) < gain]
    for group in (group for pair in marked for group in (pair.group_a, pair.group_b)):
        if isinstance(group, Group):
            group.weigh(left)


def resolve(contacts: Sequence[Contact], heartbeat: Callable[[int], None]) -> bool:
    """Returns whether the rounds ran out, which makes the tick unswept."""
    for number in range(1, _ROUNDS + 1):
        heartbeat(len(contacts))
        changes = [contact.resolve() for contact in contacts]
        most = _SETTLED if number < _LATE_ROUND else _LATE_SETTLED
        unsettled = any(change > most for change in changes)
        if not unsettled:
            break
    for contact in contacts:
        contact.book()
    return unsettled
