"""What the oracle expects of a VR body: its datasets and its results in a golden case (spec 6.9, 7)."""

from collections import Counter
from collections.abc import Sequence

from .compare import Values
from .hashes import FNV_START, fnv1a, hash_text, real_bytes, word_bytes
from .vr_body import VrBody
from .vr_run import VrRow


def poses(rows: Sequence[VrRow]) -> dict[str, Values]:
    """For the stored rows, the two datasets that come first of all in a tick."""
    bodies = [body for row in rows for body in row.bodies]
    return {
        "/vr/position_m": [x for body in bodies for x in body.position],
        "/vr/rotation": [x for body in bodies for x in body.rotation],
    }


def others(rows: Sequence[VrRow]) -> dict[str, Values]:
    bodies = [body for row in rows for body in row.bodies]
    chasers = [chaser for row in rows for chaser in row.chasers]
    arms = [arm for row in rows for arm in row.arms]
    return {
        "/vr/play_space_m": [x for row in rows for x in row.play_space[0]],
        "/vr/play_space_rotation": [x for row in rows for x in row.play_space[1]],
        "/vr/head_m": [x for row in rows for x in row.head[0]],
        "/vr/head_rotation": [x for row in rows for x in row.head[1]],
        "/vr/target_m": [x for chaser in chasers for x in chaser.target[0]],
        "/vr/target_rotation": [x for chaser in chasers for x in chaser.target[1]],
        "/vr/holds": [chaser.holds for chaser in chasers],
        "/vr/force_n": [x for chaser in chasers for x in chaser.effort.force],
        "/vr/torque_n_m": [x for chaser in chasers for x in chaser.effort.torque],
        "/vr/at_force_budget": [int(chaser.effort.at_force_budget) for chaser in chasers],
        "/vr/at_torque_budget": [int(chaser.effort.at_torque_budget) for chaser in chasers],
        "/vr/contact_force_n": [x for body in bodies for x in body.contact_force],
        "/vr/velocity_m_s": [x for body in bodies for x in body.velocity],
        "/vr/spin_rad_s": [x for body in bodies for x in body.spin],
        "/vr/unswept": [int(row.unswept) for row in rows],
        "/vr/lag_m": [chaser.lag for chaser in chasers],
        "/vr/ghost": [int(chaser.ghost) for chaser in chasers],
        "/vr/shoulder_m": [x for arm in arms for x in arm.shoulder],
        "/vr/elbow_m": [x for arm in arms for x in arm.elbow],
        "/vr/wrist_m": [x for arm in arms for x in arm.wrist],
    }


class Tally:
    """The keys of a case's `expected` that a VR body adds."""

    def __init__(self) -> None:
        self._hash = FNV_START
        self._kinds: Counter[str] = Counter()

    def add(self, row: VrRow) -> None:
        words = [real_bytes(body.contact_force) for body in row.bodies]
        for force, torque, *budgets in (chaser.effort for chaser in row.chasers):
            words += real_bytes(force + torque), word_bytes(budgets)
        words += [real_bytes(arm.elbow + arm.wrist) for arm in row.arms]
        words.append(word_bytes([row.unswept]))
        words += [real_bytes((*event.position_m, event.speed_m_s, event.impulse_n_s)) for event in row.events]
        self._hash = fnv1a(b"".join(words), self._hash)
        self._kinds.update(event.kind for event in row.events)

    def results(self, keys: VrBody, last: VrRow) -> dict[str, object]:
        places = zip(keys.body_names, last.bodies, strict=True)
        return {
            "final_body_m": {name: list(body.position) for name, body in places},
            "vr_events": dict(sorted(self._kinds.items())),
            "vr_hash": hash_text(self._hash),
        }
