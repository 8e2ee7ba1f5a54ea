"""What a scene has its VR body do at set ticks: grabs, pulls and moves of the play space (spec 16.1)."""

from collections.abc import Mapping
from typing import NamedTuple

from .document import Node
from .geometry import ORIGIN, Vec3
from .nodes import look_up
from .parts import vector

_MOVE_KEYS = {
    "travel": ("velocity_m_s", "end_tick"),
    "turn": ("rate_rad_s", "end_tick"),
    "snap_turn": ("angle_rad",),
    "teleport": ("to_m",),
}


class Hold(NamedTuple):
    """A grab, or a pull."""

    hand: int  # Among the hands that exist.
    tick: int
    release_tick: int
    prop: int | None  # Among the props. None for the nearest, and for a pull.


class Move(NamedTuple):
    kind: str
    tick: int
    end_tick: int  # The tick after, for a kind that has none.
    vector: Vec3  # `velocity_m_s` or `to_m`, or else zero.
    real: float  # `rate_rad_s` or `angle_rad`, or else zero.


class PlaySpaceKeys(NamedTuple):
    origin_m: Vec3
    lean_back_m: Vec3
    yaw_rad: float
    lean_back_rad: float
    scale: float
    moves: list[Move]
    pulls: list[Hold]


def parse_play_space(node: Node, hands: Mapping[str, int]) -> PlaySpaceKeys:
    keys = node.members(PlaySpaceKeys._fields)
    return PlaySpaceKeys(
        origin_m=vector(keys["origin_m"]),
        lean_back_m=vector(keys["lean_back_m"]),
        yaw_rad=keys["yaw_rad"].real(),
        lean_back_rad=keys["lean_back_rad"].real(),
        scale=keys["scale"].real(1e-6, 1e6),
        moves=list(map(_move, keys["moves"].items())),
        pulls=parse_holds(keys["pulls"], hands, None),
    )


def parse_holds(items: Node, hands: Mapping[str, int], props: Mapping[str, int] | None) -> list[Hold]:
    """Grabs, or pulls if `props` is None."""
    holds: list[Hold] = []
    free_from: dict[int, int] = {}
    for item in items.items():
        keys = item.members(("hand", "tick", "release_tick", *(() if props is None else ("prop",))))
        hand, tick, prop = look_up(hands, keys["hand"], "hand that exists"), keys["tick"].integer(1), None
        if tick < free_from.get(hand, 1):
            keys["tick"].reject(f"must be at least {free_from[hand]}, an earlier 'release_tick' of that hand")
        free_from[hand] = keys["release_tick"].integer(tick + 1)
        if props is not None and keys["prop"].value is not None:
            prop = look_up(props, keys["prop"], "prop")
        holds.append(Hold(hand, tick, free_from[hand], prop))
    return holds


def _move(item: Node) -> Move:
    kind = item.member("kind").choice(*_MOVE_KEYS)
    keys = item.members(("kind", "tick", *_MOVE_KEYS[kind]))
    tick, value = keys["tick"].integer(1), keys[_MOVE_KEYS[kind][0]]
    end_tick = keys["end_tick"].integer(tick + 1) if "end_tick" in keys else tick + 1
    if kind in ("travel", "teleport"):
        return Move(kind, tick, end_tick, vector(value), 0.0)
    return Move(kind, tick, end_tick, ORIGIN, value.real())
