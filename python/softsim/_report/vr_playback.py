"""The motion of a VR body, packed for vr_motion.js on the frames that rig_playback.py chooses."""

from typing import Any

import numpy as np

from softsim._plots.depths import blocks_of, envelope_of
from softsim._plots.envelope import rows_of
from softsim._plots.posed import matrix_of
from softsim._plots.vr_rows import event_times_s, found_of, steered_lags_m
from softsim._report.playback import pack
from softsim._report.rig_rows import TIMELINE_SPANS, read_rows
from softsim._report.vr_verdicts import DEEDS
from softsim._results import Reals, Words
from softsim._run import Run
from softsim._vr import Incident, SteeredSummary

MOST_EVENTS = 2000
MOST_INCIDENTS = 40
LEAST_LAG_M = 1e-3  # Of a tick that a thinned page prefers to its neighbours.

# For each dataset that is played: the step of its whole numbers, and how many it has for one part.
_PLACE, _TURN = (1e-4, 3), (1e-3, 4)
_OF_HEAD = {"head_m": _PLACE, "head_rotation": _TURN}
_OF_BODIES = {"position_m": _PLACE, "rotation": _TURN, "contact_force_n": (0.1, 1)}
_OF_CHASERS = {"target_m": _PLACE, "target_rotation": _TURN, "lag_m": (1e-4, 1), "force_n": (0.1, 1)}
_OF_CHASERS |= dict.fromkeys(("ghost", "at_force_budget", "holds"), (1, 1))
_OF_ARMS = dict.fromkeys(("shoulder_m", "elbow_m", "wrist_m"), _PLACE)


def incidents(run: Run) -> list[Incident]:
    """Those that the page lists, in order of time. Snaps, misses and breaks are the last left out."""
    events, times_s = run.vr_events, event_times_s(run)
    is_meeting = np.char.startswith(events.kind, "contact") | np.char.startswith(events.kind, "touch")
    own = np.flatnonzero(~is_meeting)
    own = own[np.argsort(np.isin(events.kind[own], ["grab", "release"]), kind="stable")]
    return [
        Incident(
            int(events.tick[at]),
            float(times_s[at]),
            str(events.kind[at]),
            str(events.part[at]),
            str(events.other[at]) or None,
        )
        for at in np.sort(own[:MOST_INCIDENTS])
    ]


def _solid(part: dict[str, Any]) -> dict[str, Any]:
    """In its own frame. `half` goes from a capsule's middle to its end, or along a plane's normal."""
    half = np.eye(3)["xyz".index(part.get("axis", "y"))] * part.get("length_m", 0) / 2
    return {
        "shape": part["shape"],
        "radius_m": part.get("radius_m", 0),
        "half": part.get("normal", half.tolist()),
        "half_m": [side / 2 for side in part.get("size_m", [0, 0, 0])],
    }


def _obstacle(part: dict[str, Any]) -> dict[str, Any]:
    axes = matrix_of(part["rotation"]).T.round(9).tolist()
    return _solid(part) | {
        "name": part["name"],
        "place": part["position_m"],
        "axes": axes,
        "solid": part["solid"],
    }


class Motion:
    """`moments` are the rows that must be played, and `urgency` ranks the others in a span."""

    def __init__(self, run: Run) -> None:
        self._run, self._found, self._scene = run, found_of(run), run.scene["vr_body"]
        bodies, avatar = found_of(run).bodies, self._scene["avatar"] or {}
        self._chasers = [each.name for each in bodies if each.role != "prop"]
        self._arms = [each.name for each in bodies if each.role == "hand" and self._scene["torso"]]
        # The humanoid's own bones show an arm that is posed.
        self._bare_arms = [at for at, name in enumerate(self._arms) if not avatar.get(f"{name}_rotation")]
        groups = [
            (_OF_HEAD, [0] * bool(self._scene["head"])),
            (_OF_BODIES, list(range(len(bodies)))),
            (_OF_CHASERS, list(range(len(self._chasers)))),
            (_OF_ARMS, self._bare_arms),
        ]
        self._fields = [(name, *form, parts) for group, parts in groups for name, form in group.items()]
        self.width = sum(size * len(parts) for _, _, size, parts in self._fields)
        self.urgency: Reals = np.zeros(rows_of(run))
        if found_of(run).steered:
            lag_m = np.concatenate([steered_lags_m(run, rows).max(axis=1) for rows in blocks_of(run)])
            self.urgency = np.where(lag_m > LEAST_LAG_M, lag_m, 0)
        self._hit = [self._row_at(body.peak_contact_time_s) for body in bodies]
        self._worst = [
            self._row_at(body.peak_lag_time_s) if isinstance(body, SteeredSummary) else hit
            for body, hit in zip(bodies, self._hit, strict=True)
        ]
        self._incidents = [self._row_of(each.tick) for each in incidents(run)]
        self.moments: Words = np.array(self._worst + self._incidents + self._hit)

    def _row_of(self, tick: int) -> int:
        """The first that is stored from that tick on, or else the last."""
        return int(min(-(-tick // self._run.findings["every"]), rows_of(self._run) - 1))

    def _row_at(self, time_s: float | None) -> int:
        return int(np.abs(self._run.time - (time_s or 0)).argmin())

    def _series(self, rows: Words) -> Words:
        columns = []
        for name, step, size, parts in self._fields:
            if parts:
                values = read_rows(self._run, f"vr/{name}", rows, None if name in _OF_HEAD else parts)
                values = np.linalg.norm(values, axis=2) if size == 1 and values.ndim == 3 else values
                columns.append(np.rint(np.clip(values / step, -1e15, 1e15)).reshape(len(rows), -1))
        return np.column_stack(columns).astype(np.int64).T

    def _bodies(self, rows: Words) -> list[dict[str, Any]]:
        named = {part["name"]: part for part in self._scene["props"] + self._scene["pads"]}
        return [
            _solid(named.get(body.name) or self._scene[body.name])
            | {
                "name": body.name,
                "role": body.role,
                "chaser": self._chasers.index(body.name) if body.role != "prop" else -1,
                "worst_frame": int(np.searchsorted(rows, worst)),
                "hit_frame": int(np.searchsorted(rows, hit)),
            }
            | (
                {"ghost_m": body.ghost_m, "force_n": body.force_n, "peak_lag_m": body.peak_lag_m}
                if isinstance(body, SteeredSummary)
                else {}
            )
            for body, worst, hit in zip(self._found.bodies, self._worst, self._hit, strict=True)
        ]

    def _events(self) -> list[list[Any]]:
        """Each is its tick, time, kind, part and other. Contacts and touches are the first to be left out."""
        events, times_s = self._run.vr_events, event_times_s(self._run)
        rank = np.char.endswith(events.kind, "_begin") + 2 * np.char.endswith(events.kind, "_end")
        kept = np.sort(np.argsort(rank, kind="stable")[:MOST_EVENTS])
        columns = (events.tick, times_s.round(6), events.kind, events.part, events.other)
        return [list(event) for event in zip(*(each[kept].tolist() for each in columns), strict=True)]

    def _timeline(self) -> dict[str, Any] | None:
        """Its series are each span's time in µs, and the greatest lag of each hand and the torso, in µm."""
        run = self._run
        if not found_of(run).steered:
            return None
        spans = envelope_of(run, lambda rows: steered_lags_m(run, rows), -(-rows_of(run) // TIMELINE_SPANS))
        series = np.rint(1e6 * np.vstack([spans.time_s, spans.most.T])).astype(np.int64)
        return {"spans": len(spans.time_s), "packed": pack(series)}

    def notes(self) -> list[str]:
        count = len(self._run.vr_events)
        return [f"It marks {MOST_EVENTS:,} of {count:,} events: contacts and touches last."] * (
            count > MOST_EVENTS
        )

    def packed(self, rows: Words) -> dict[str, Any]:
        """`fields` names the series in order. A force is its size alone."""
        names = [body.name for body in self._found.bodies]
        return {
            "bodies": self._bodies(rows),
            "obstacles": [_obstacle(part) for part in self._scene["obstacles"]],
            "arms": [names.index(self._arms[at]) for at in self._bare_arms],
            "fields": [
                {"name": name, "step": step, "size": size, "count": len(parts)}
                for name, step, size, parts in self._fields
            ],
            "packed": pack(self._series(rows)),
            "events": self._events(),
            "deeds": DEEDS,
            "incident_frames": np.searchsorted(rows, self._incidents).tolist(),
            "duration_s": self._run.findings["duration_s"],
            "timeline": self._timeline(),
        }
