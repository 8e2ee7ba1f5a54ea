"""Groups of bodies that move as one: gathering, kicks, and their flight (spec 17.1, 17.5, step 7 of 17.6)."""

from collections.abc import Callable, Sequence

from .affine import UNIT_X, UNIT_Z, UP, Frame, Inverse, add_scaled, carry, product, project
from .geometry import (
    ORIGIN,
    Pose,
    Vec3,
    add,
    cross,
    length,
    multiply,
    normalise,
    rotate,
    scale,
    subtract,
)
from .rigid import Body, Cast, HandBody, PadBody, Piece
from .rotations import times, turned

_ZEROS: Frame = (ORIGIN, ORIGIN, ORIGIN, ORIGIN)


def matrix(f: Callable[[Vec3], Vec3]) -> Frame:
    return f(UNIT_X), f(UP), f(UNIT_Z), ORIGIN


class Ground:
    """The group of every obstacle, and what other groups share with it."""

    bodies: Sequence[Body] = ()
    centre = velocity = spin = ORIGIN  # c, V and W.
    per_mass = 0.0  # w.
    per_tensor = _ZEROS  # J.
    steered_velocity = steered_spin = ORIGIN  # dV and dW.
    fall = sweep = ORIGIN
    falling = False

    def kick(self, p: Vec3, a: Vec3) -> None:
        """It has no effect."""

    def velocity_at(self, r: Vec3) -> Vec3:
        """Of the point at `r` from the centre."""
        return add(self.velocity, cross(self.spin, r))

    def steered_at(self, r: Vec3) -> Vec3:
        """What this tick's steering added to `velocity_at(r)`."""
        return add(self.steered_velocity, cross(self.steered_spin, r))

    def flight(self, t: float) -> tuple[Vec3, Vec3]:
        """The centre and the velocity after `t`."""
        mean = add_scaled(self.velocity, self.fall, t * 0.5)
        return add_scaled(self.centre, mean, t), add_scaled(self.velocity, self.fall, t)

    def speed(self, piece: Piece, left: float) -> float:
        """A bound on how fast any point of one of its parts moves in what is left of the tick."""
        own = length(self.velocity) + length(self.fall) * left
        reach = length(subtract(piece.x, self.centre)) + piece.bound
        return own + length(self.sweep) * reach if self.bodies else 0.0

    def pose_after(self, piece: Piece, t: float, centre: Vec3) -> Pose:
        """`centre` is that of `flight(t)`. The rotation is not normalised."""
        turn = turned(scale(self.sweep, t))
        return add(centre, rotate(turn, subtract(piece.x, self.centre))), multiply(turn, piece.q)


GROUND = Ground()


class Group(Ground):
    """A body and the hands that hold it, for one tick."""

    def __init__(self, body: Body, holders: Sequence[HandBody], free: bool, gravity: Vec3) -> None:
        self.body, self.holders, self.free = body, holders, free
        self.bodies = [body, *holders]
        self.falling, self.fall = free, gravity if free else ORIGIN
        self.mass, self.tensor = body.mass, _ZEROS  # M and I.

    def gather(self) -> None:
        body = self.body
        self.mass, self.centre, self.velocity, self.spin = body.mass, body.x, body.velocity, body.spin
        self.tensor = _tensor(body)
        for hand in self.holders:
            self._take_in(hand)
        self.per_mass = 1 / self.mass
        self.per_tensor = _ZEROS if isinstance(body, PadBody) else matrix(Inverse(self.tensor).back)

    def kick(self, p: Vec3, a: Vec3) -> None:
        self.velocity = add_scaled(self.velocity, p, self.per_mass)
        self.spin = add(self.spin, carry(self.per_tensor, a))

    def weigh(self, left: float) -> None:
        """Gives a falling group at once what it would have gained in the rest of the tick."""
        if self.falling:
            self.velocity = add_scaled(self.velocity, self.fall, left)
            self.falling, self.fall = False, ORIGIN

    def find_sweep(self) -> None:
        """For the spin as it stands."""
        self.sweep = self.spin
        if self.free:
            across = self.body.moments[(self.body.part.shape.axis + 1) % 3]
            self.sweep = scale(carry(self.tensor, self.spin), 1 / across)

    def move(self, t: float) -> None:
        turn = turned(scale(self.sweep, t))
        centre, velocity = self.flight(t)
        for body in self.bodies:
            arm = rotate(turn, subtract(body.x, self.centre))
            if self.free:
                roll = subtract(self.spin, self.sweep)
                q = times(turn, turned(scale(roll, t)), body.q)
                body.velocity, body.spin = velocity, add(self.sweep, rotate(turn, roll))
            else:
                q = multiply(turn, body.q)
                body.velocity, body.spin = add(velocity, cross(self.spin, arm)), self.spin
            body.move_to(add(centre, arm), normalise(q))

    def _take_in(self, hand: HandBody) -> None:
        own, other = self.tensor, _tensor(hand)
        share = hand.mass / (self.mass + hand.mass)
        mu, r, u = self.mass * share, subtract(hand.x, self.centre), subtract(hand.velocity, self.velocity)
        momentum = add_scaled(add(carry(own, self.spin), carry(other, hand.spin)), cross(r, u), mu)
        self.tensor = matrix(
            lambda e: add_scaled(add(carry(own, e), carry(other, e)), cross(r, cross(e, r)), mu)
        )
        self.mass = self.mass + hand.mass
        self.centre, self.velocity = add_scaled(self.centre, r, share), add_scaled(self.velocity, u, share)
        self.spin = Inverse(self.tensor).back(momentum)


def make_groups(cast: Cast, gravity: Vec3) -> list[Group]:
    """In order, by what the hands now hold. They are not yet gathered."""
    groups = [Group(hand, (), False, gravity) for hand in cast.hands if hand.holds is None]
    for index, prop in enumerate(cast.props):
        holders = [hand for hand in cast.hands if hand.holds == index]
        groups.append(Group(prop, holders, not holders, gravity))
    return groups + [Group(chaser, (), False, gravity) for chaser in cast.chasers[len(cast.hands) :]]


def _tensor(body: Body) -> Frame:
    f, moments = body.frame(), body.moments
    return matrix(lambda e: carry(f, product(moments, project(f, e))))
