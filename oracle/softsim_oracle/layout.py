"""What a run file holds (spec 6.1 to 6.3, 6.7 to 6.10), as tables."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from .ledgers import ENERGY_TERMS, MOMENTUM_TERMS
from .scene import Scene

FORMAT = "softsim-run"
FORMAT_VERSION = 5  # The newest.
ROOT_ATTRIBUTES = ("format", "format_version", "softsim_version", "ticks", "every", "content_hash")
EVENTS = "/events"
FRAMES = "/frames"
VR_EVENTS = "/vr/events"
IMPACTS = "/particles/impacts"
CHANGES = "/detail/events"
ANALYSIS_GROUPS = ("/probes/ringdown", "/probes/deadzone")
VERSION_3_ANALYSIS_GROUPS = ("/probes/clipping", "/model")

Coordinates = dict[str, Sequence[int] | Sequence[str]]  # The labels along each dimension.
# What a run may have that adds datasets.
Feature = Literal[
    "matched",
    "cap",
    "adaptive",
    "frames",
    "chains",
    "colliders",
    "humanoid",
    "vr",
    "chasers",
    "arms",
    "vr_events",
    "particles",
    "impacts",
    "tissues",
    "detail",
    "changes",
]

# The groups that list what happens in a replay, each with its dimension. One with no entry is left out.
LISTS = {VR_EVENTS: "vr_event", IMPACTS: "impact", CHANGES: "change"}

# Three groups each have a dimension `event` of their own length, so here two have other names.
_STORED_NAMES = {"vr_event": "event", "change": "event"}
# The others have text labels.
_NUMBERED = ("tick", "input_tick", "document", "event", "frame", "tetrahedron", "corner", *LISTS.values())


class Field(NamedTuple):
    """A dataset. One in `EVENTS` is only in the file of a run with an event."""

    dimensions: tuple[str, ...]
    type: str  # "text", "int64", "uint64" or "float64".
    unit: str | None = None
    needs: Feature | None = None


_TRAJECTORY_M = Field(("tick", "point", "xyz"), "float64", "m")
_TRAJECTORY_Q8 = Field(("tick", "q8_point", "xyz"), "int64", "q8")

VARIABLES = {
    "/scene": Field(("document",), "text"),
    "/time": Field(("tick",), "float64", "s"),
    "/hash": Field(("tick",), "uint64"),
    "/input/source": Field(("document",), "text"),
    "/input/name": Field(("tracker",), "text"),
    "/input/position_m": Field(("input_tick", "tracker", "xyz"), "float64", "m"),
    "/input/rotation": Field(("input_tick", "tracker", "xyzw"), "float64", "1"),
    "/input/state_hash": Field(("input_tick",), "uint64"),
    "/events/start_tick": Field(("event",), "int64", "tick"),
    "/events/tick": Field(("event",), "int64", "tick"),
    "/events/tracker": Field(("event",), "text"),
    "/events/kind": Field(("event",), "text"),
    "/events/action": Field(("event",), "text"),
    "/events/distance_m": Field(("event",), "float64", "m"),
    "/points/name": Field(("point",), "text"),
    "/points/solver": Field(("point",), "text"),
    "/points/anchor_m": _TRAJECTORY_M,
    "/points/position_m": _TRAJECTORY_M,
    "/points/q8_index": Field(("q8_point",), "int64"),
    "/points/k": Field(("q8_point", "branch"), "int64", "1/1024"),
    "/points/c": Field(("q8_point", "branch"), "int64", "1/1024"),
    "/points/k_uncapped": Field(("q8_point", "branch"), "int64", "1/1024"),
    "/points/c_uncapped": Field(("q8_point", "branch"), "int64", "1/1024"),
    "/points/clamp_units": Field(("q8_point",), "int64", "unit"),
    "/points/anchor_q8": _TRAJECTORY_Q8,
    "/points/position_q8": _TRAJECTORY_Q8,
    "/points/velocity_q8": Field(("tick", "q8_point", "xyz"), "int64", "q8/tick"),
    "/points/checksum": Field(("tick",), "int64"),
    "/probes/summary/rms_offset_m": Field(("point",), "float64", "m"),
    "/probes/summary/peak_offset_m": Field(("point",), "float64", "m"),
    "/probes/summary/peak_to_peak_m": Field(("point", "xyz"), "float64", "m"),
    "/probes/summary/peak_length_q8": Field(("q8_point",), "int64", "q8"),
    "/probes/summary/peak_energy_proxy": Field(("q8_point",), "int64"),
    "/probes/summary/clamp_ticks": Field(("point",), "int64", "tick"),
    "/probes/summary/clamp_share": Field(("point",), "float64", "1"),
    "/probes/conservation/momentum_q8": Field(("q8_point", "momentum_term", "xyz"), "int64", "q8/tick"),
    "/probes/conservation/momentum_change_q8": Field(("q8_point", "xyz"), "int64", "q8/tick"),
    "/probes/conservation/energy_q8": Field(("q8_point", "energy_term"), "float64", "q8^2/tick^2"),
    "/probes/conservation/energy_change_q8": Field(("q8_point",), "float64", "q8^2/tick^2"),
    "/probes/findings": Field(("document",), "text"),
    "/points/matched_index": Field(("matched_point",), "int64", None, "matched"),
    "/points/frequency_hz": Field(("matched_point", "branch"), "float64", "Hz", "matched"),
    "/points/zeta": Field(("matched_point", "branch"), "float64", "1", "matched"),
    "/points/clamp_m": Field(("matched_point",), "float64", "m", "matched"),
    "/points/offset_m": Field(("tick", "matched_point", "xyz"), "float64", "m", "matched"),
    "/points/relative_velocity_m_s": Field(("tick", "matched_point", "xyz"), "float64", "m/s", "matched"),
    "/points/asleep": Field(("tick", "matched_point"), "int64", None, "matched"),
    "/probes/summary/sleep_ticks": Field(("matched_point",), "int64", "tick", "matched"),
    "/probes/summary/cap_ticks": Field(("point",), "int64", "tick", "cap"),
    "/input/substeps": Field(("input_tick",), "int64", None, "adaptive"),
    "/frames/time_s": Field(("frame",), "float64", "s", "frames"),
    "/frames/mode": Field(("document",), "text", None, "frames"),
    "/frames/max_steps": Field(("document",), "int64", None, "frames"),
    "/frames/steps": Field(("frame",), "int64", "tick", "frames"),
    "/frames/dropped_ticks": Field(("frame",), "int64", "tick", "frames"),
    "/chains/name": Field(("joint",), "text", None, "chains"),
    "/chains/chain": Field(("joint",), "text", None, "chains"),
    "/chains/parent": Field(("joint",), "int64", None, "chains"),
    "/chains/position_m": Field(("tick", "joint", "xyz"), "float64", "m", "chains"),
    "/chains/rotation": Field(("tick", "joint", "xyzw"), "float64", "1", "chains"),
    "/chains/touched": Field(("tick", "joint"), "int64", None, "chains"),
    "/colliders/start_m": Field(("tick", "collider", "xyz"), "float64", "m", "colliders"),
    "/colliders/end_m": Field(("tick", "collider", "xyz"), "float64", "m", "colliders"),
    "/humanoid/position_m": Field(("tick", "bone", "xyz"), "float64", "m", "humanoid"),
    "/vr/position_m": Field(("tick", "body", "xyz"), "float64", "m", "vr"),
    "/vr/rotation": Field(("tick", "body", "xyzw"), "float64", "1", "vr"),
    "/vr/velocity_m_s": Field(("tick", "body", "xyz"), "float64", "m/s", "vr"),
    "/vr/spin_rad_s": Field(("tick", "body", "xyz"), "float64", "rad/s", "vr"),
    "/vr/contact_force_n": Field(("tick", "body", "xyz"), "float64", "N", "vr"),
    "/vr/play_space_m": Field(("tick", "xyz"), "float64", "m", "vr"),
    "/vr/head_m": Field(("tick", "xyz"), "float64", "m", "vr"),
    "/vr/play_space_rotation": Field(("tick", "xyzw"), "float64", "1", "vr"),
    "/vr/head_rotation": Field(("tick", "xyzw"), "float64", "1", "vr"),
    "/vr/unswept": Field(("tick",), "int64", None, "vr"),
    "/vr/target_m": Field(("tick", "chaser", "xyz"), "float64", "m", "chasers"),
    "/vr/target_rotation": Field(("tick", "chaser", "xyzw"), "float64", "1", "chasers"),
    "/vr/lag_m": Field(("tick", "chaser"), "float64", "m", "chasers"),
    "/vr/force_n": Field(("tick", "chaser", "xyz"), "float64", "N", "chasers"),
    "/vr/torque_n_m": Field(("tick", "chaser", "xyz"), "float64", "N m", "chasers"),
    "/vr/at_force_budget": Field(("tick", "chaser"), "int64", None, "chasers"),
    "/vr/at_torque_budget": Field(("tick", "chaser"), "int64", None, "chasers"),
    "/vr/ghost": Field(("tick", "chaser"), "int64", None, "chasers"),
    "/vr/holds": Field(("tick", "chaser"), "int64", None, "chasers"),
    "/vr/shoulder_m": Field(("tick", "arm", "xyz"), "float64", "m", "arms"),
    "/vr/elbow_m": Field(("tick", "arm", "xyz"), "float64", "m", "arms"),
    "/vr/wrist_m": Field(("tick", "arm", "xyz"), "float64", "m", "arms"),
    "/vr/events/tick": Field(("vr_event",), "int64", "tick", "vr_events"),
    "/vr/events/kind": Field(("vr_event",), "text", None, "vr_events"),
    "/vr/events/part": Field(("vr_event",), "text", None, "vr_events"),
    "/vr/events/other": Field(("vr_event",), "text", None, "vr_events"),
    "/vr/events/position_m": Field(("vr_event", "xyz"), "float64", "m", "vr_events"),
    "/vr/events/speed_m_s": Field(("vr_event",), "float64", "m/s", "vr_events"),
    "/vr/events/impulse_n_s": Field(("vr_event",), "float64", "N s", "vr_events"),
    "/particles/group": Field(("particle",), "text", None, "particles"),
    "/particles/mass_kg": Field(("particle",), "float64", "kg", "particles"),
    "/particles/position_m": Field(("tick", "particle", "xyz"), "float64", "m", "particles"),
    "/particles/velocity_m_s": Field(("tick", "particle", "xyz"), "float64", "m/s", "particles"),
    "/particles/impacts/tick": Field(("impact",), "int64", "tick", "impacts"),
    "/particles/impacts/particle": Field(("impact",), "text", None, "impacts"),
    "/particles/impacts/other": Field(("impact",), "text", None, "impacts"),
    "/particles/impacts/speed_m_s": Field(("impact",), "float64", "m/s", "impacts"),
    "/particles/impacts/impulse_n_s": Field(("impact",), "float64", "N s", "impacts"),
    "/tissues/owner": Field(("vertex",), "text", None, "tissues"),
    "/tissues/mass_kg": Field(("vertex",), "float64", "kg", "tissues"),
    "/tissues/home_m": Field(("vertex", "xyz"), "float64", "m", "tissues"),
    "/tissues/corners": Field(("tetrahedron", "corner"), "int64", None, "tissues"),
    "/tissues/position_m": Field(("tick", "vertex", "xyz"), "float64", "m", "tissues"),
    "/tissues/center_m": Field(("tick", "tissue", "xyz"), "float64", "m", "tissues"),
    "/tissues/anchor_m": Field(("tick", "tissue", "xyz"), "float64", "m", "tissues"),
    "/detail/level": Field(("tick", "part"), "int64", None, "detail"),
    "/detail/events/tick": Field(("change",), "int64", "tick", "changes"),
    "/detail/events/part": Field(("change",), "text", None, "changes"),
    "/detail/events/from_level": Field(("change",), "text", None, "changes"),
    "/detail/events/to_level": Field(("change",), "text", None, "changes"),
    "/detail/events/cause": Field(("change",), "text", None, "changes"),
    "/detail/events/pop_m": Field(("change",), "float64", "m", "changes"),
}


def group_of(path: str) -> str:
    """The path of a dataset's group, which is empty for the root."""
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def coordinate_of(path: str, dimension: str) -> str:
    """The path of the coordinate that labels one dimension of a dataset."""
    return f"{group_of(path)}/{_STORED_NAMES.get(dimension, dimension)}"


COORDINATES = {
    coordinate_of(path, dimension): Field((dimension,), "int64" if dimension in _NUMBERED else "text")
    for path, field in VARIABLES.items()
    for dimension in field.dimensions
}
FIELDS = VARIABLES | COORDINATES


def lists(scene: Scene) -> list[str]:
    """Those of `LISTS` that a run of the scene may have."""
    owners = {VR_EVENTS: scene.vr_body, IMPACTS: scene.particles, CHANGES: scene.detail}
    return [group for group, owner in owners.items() if owner is not None]


def features(scene: Scene, has_frames: bool, entries: Mapping[str, int]) -> set[Feature]:
    """`entries` has the length of each of the scene's `lists`."""
    vr = scene.vr_body
    present: dict[Feature, bool] = {
        "matched": bool(scene.matched_points),
        "cap": scene.speed_cap_m_s is not None,
        "adaptive": scene.adaptive is not None,
        "frames": has_frames,
        "chains": scene.rig is not None,
        "colliders": scene.rig is not None and bool(scene.rig.colliders),
        "humanoid": scene.rig is not None and bool(scene.rig.humanoid),
        "vr": vr is not None,
        "chasers": vr is not None and bool(vr.chaser_names),
        "arms": vr is not None and bool(vr.arm_names),
        "vr_events": bool(entries.get(VR_EVENTS)),
        "particles": scene.particles is not None,
        "impacts": bool(entries.get(IMPACTS)),
        "tissues": bool(scene.tissues),
        "detail": scene.detail is not None,
        "changes": bool(entries.get(CHANGES)),
    }
    return {feature for feature, is_present in present.items() if is_present}


def version(scene: Scene, has_frames: bool) -> int:
    """The one format version that the file of such a run may have."""
    if scene.has_matter:
        return 5
    if scene.vr_body is not None:
        return 4
    if scene.rig is not None or scene.has_hanging_points:
        return 3
    return 2 if scene.matched_points or scene.has_further_keys or has_frames else 1


def required(events: int, features: Collection[Feature] = ()) -> list[str]:
    """The paths in `FIELDS` that a run with this many events and these features has. It has no other."""
    variables = [
        path
        for path, field in VARIABLES.items()
        if (events or group_of(path) != EVENTS) and (field.needs is None or field.needs in features)
    ]
    scales = [coordinate_of(path, dimension) for path in variables for dimension in FIELDS[path].dimensions]
    return [*variables, *dict.fromkeys(scales)]


def is_analysis(path: str, version: int = FORMAT_VERSION) -> bool:
    """Whether a path is one of the groups that the manual describes, or lies in one."""
    groups = ANALYSIS_GROUPS + (VERSION_3_ANALYSIS_GROUPS if version >= 3 else ())
    return any(f"{path}/".startswith(f"{group}/") for group in groups)


def coordinates(
    scene: Scene, ticks: int, every: int, events: int, frames: int, entries: Mapping[str, int]
) -> Coordinates:
    rig, vr = scene.rig, scene.vr_body
    return {
        "tick": range(0, ticks + 1, every),
        "input_tick": range(ticks + 1),
        "document": [0],
        "event": range(events),
        "frame": range(frames),
        "point": [point.name for point in scene.points],
        "q8_point": [point.name for point in scene.q8_points.values()],
        "matched_point": [point.name for point in scene.matched_points.values()],
        "tracker": scene.trackers,
        "joint": [rig.tree.nodes[joint].name for joint in rig.joints] if rig else [],
        "collider": [collider.name for collider in rig.colliders] if rig else [],
        "bone": list(rig.humanoid) if rig else [],
        "body": vr.body_names if vr else [],
        "chaser": vr.chaser_names if vr else [],
        "arm": vr.arm_names if vr else [],
        "particle": scene.particles.names if scene.particles else [],
        "tissue": [tissue.name for tissue in scene.tissues],
        "vertex": [name for tissue in scene.tissues for name in tissue.vertex_names],
        "tetrahedron": range(len([each for tissue in scene.tissues for each in tissue.mesh.tetrahedra])),
        "corner": range(4),
        "part": [part.name for part in scene.detail.parts] if scene.detail else [],
        **{dimension: range(entries.get(group, 0)) for group, dimension in LISTS.items()},
        "xyz": ["x", "y", "z"],
        "xyzw": ["x", "y", "z", "w"],
        "branch": ["x", "y_up", "y_down", "z"],
        "momentum_term": MOMENTUM_TERMS,
        "energy_term": ENERGY_TERMS,
    }
