"""The state of a VR body's parts (spec 16.2), and its events (spec 16.10)."""

from typing import NamedTuple

from .affine import Frame, frame
from .colliders import Placed
from .geometry import IDENTITY, ORIGIN, Pose, Quat, Vec3, length, subtract
from .shapes import Shape
from .vr_body import Arms, VrBody
from .vr_parts import Drive, Hand, Pad, Part, Prop, Torso

HOME: Pose = (ORIGIN, IDENTITY)


class Piece:
    """A part at a pose. An obstacle is no more than this. Only `move_to` may change x and q."""

    def __init__(self, part: Part, pose: Pose = HOME) -> None:
        self.part = part
        self.bound = part.shape.bound
        self.move_to(*pose)

    def move_to(self, x: Vec3, q: Quat) -> None:
        self.x, self.q = x, q
        self._frame: Frame | None = None
        self._placed: dict[Shape, Placed] = {}

    def frame(self) -> Frame:
        if self._frame is None:
            self._frame = frame(self.q, self.x)
        return self._frame

    def placed(self, shape: Shape) -> Placed:
        """The same object until the part moves."""
        if shape not in self._placed:
            self._placed[shape] = shape.place(self.frame())
        return self._placed[shape]


class Body(Piece):
    def __init__(self, keys: Hand | Prop | Pad | Torso) -> None:
        super().__init__(keys.part)
        self.mass = keys.mass_kg
        self.moments = keys.part.shape.moments(keys.mass_kg)
        self.velocity = self.spin = ORIGIN
        self.pushed = ORIGIN  # In the tick in hand.


class Effort(NamedTuple):
    """What steering a chaser took in a tick (spec 17.2)."""

    force: Vec3 = ORIGIN
    torque: Vec3 = ORIGIN
    at_force_budget: bool = False
    at_torque_budget: bool = False


class Chaser(Body):
    def __init__(self, keys: Hand | Pad | Torso) -> None:
        super().__init__(keys)
        self.target = self.new_target = HOME
        self.drift = ORIGIN
        self.effort = Effort()

    def lag(self) -> float:
        return length(subtract(self.target[0], self.x))

    def seat(self) -> None:
        self.target = self.new_target
        self.move_to(*self.target)
        self.velocity = self.spin = self.drift = ORIGIN


class PadBody(Chaser):
    def __init__(self, keys: Pad) -> None:
        super().__init__(keys)
        self.keys = keys


class Driven(Chaser):
    """A hand, or the torso."""

    def __init__(self, keys: Hand | Torso) -> None:
        super().__init__(keys)
        self.drive: Drive = keys.drive
        self.fresh = False  # In the tick in hand.


class HandBody(Driven):
    def __init__(self, keys: Hand, arms: Arms) -> None:
        super().__init__(keys)
        self.keys = keys
        self.holds: int | None = None  # Among the props.
        self.strain = self.waited = 0.0
        self.reaching = False
        self.pole = ORIGIN
        # The keys `shoulder_m` and `pole` of its arm.
        self.shoulder_m, self.rest_pole = (
            (-x if keys.part.name == "left_hand" else x, y, z) for x, y, z in (arms.shoulder_m, arms.pole)
        )


class VrEvent(NamedTuple):
    """Its fields are named after the datasets of `/vr/events`."""

    tick: int
    kind: str
    part: str
    other: str
    position_m: Vec3
    speed_m_s: float
    impulse_n_s: float


class Cast:
    """All the parts of a VR body, and the events of the tick in hand."""

    def __init__(self, keys: VrBody) -> None:
        self.hands = [HandBody(hand, keys.arms) for hand in keys.hands]
        self.props = list(map(Body, keys.props))
        self.pads = list(map(PadBody, keys.pads))
        self.torso = Driven(keys.torso) if keys.torso else None
        self.obstacles = [Piece(obstacle.part, obstacle.pose) for obstacle in keys.obstacles]
        torsos = [self.torso] if self.torso else []
        self.bodies: list[Body] = [*self.hands, *self.props, *self.pads, *torsos]
        self.chasers: list[Chaser] = [*self.hands, *self.pads, *torsos]
        self.driven: list[Driven] = [*self.hands, *torsos]
        self.tick = 0
        self.events: list[VrEvent] = []

    def begin(self, tick: int) -> None:
        self.tick, self.events = tick, []
        for body in self.driven:
            body.fresh = tick == 1

    def note(self, kind: str, body: Body, other: Piece | None = None) -> None:
        """Adds an event of any kind but `contact_begin`."""
        name = "" if other is None else other.part.name
        self.events.append(VrEvent(self.tick, kind, body.part.name, name, body.x, length(body.velocity), 0.0))

    def reals(self) -> list[float]:
        """Items 1 to 3 of the state."""
        reals: list[float] = []
        for body in self.bodies:
            reals += body.x + body.q + body.velocity + body.spin
        for chaser in self.chasers:
            reals += chaser.target[0] + chaser.target[1] + chaser.drift
        for hand in self.hands:
            holds = -1.0 if hand.holds is None else float(hand.holds)
            reals += holds, hand.strain, float(hand.reaching), hand.waited, *hand.pole
        return reals
