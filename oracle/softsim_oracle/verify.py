"""Verifying a run file: replay its scene on its input, and compare everything else (spec 6.5)."""

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from math import isfinite, prod
from pathlib import Path
from typing import TypeVar

import h5py

from . import broken_seal, expected, layout, quarantine, seal, stored_events, stored_frames, structure
from .compare import Comparer, Mismatch
from .document import parse_json
from .errors import BadInput, Failure, OracleError
from .geometry import Pose
from .hashes import hash_text
from .layout import FIELDS
from .progress import Progress
from .quarantine_child import stop_watchdog
from .replay import Row, Run
from .runfile import Contents, hash_contents, open_bytes, open_hdf5, root_integer, root_text
from .scene import Scene, parse_scene
from .stored_lists import ListCheck

T = TypeVar("T")
Watch = Callable[[Scene, list[Row]], None]  # Called with each block of rows, once they agree with the file.

_PATIENCE_S = 30.0  # How long the child may go without progress.
_BYTES_PER_EXTRA_S = 5e6  # It shows none while it computes the content hash.
_BLOCK_POINT_ROWS = 4096  # Rows times all that has a place in each, in a block. It bounds memory.
_DOCUMENTS = ("/scene", "/input/source", "/probes/findings")
_EVENTS = tuple(path for path in layout.VARIABLES if layout.group_of(path) == layout.EVENTS)
_NOT_COMPARED = (*_DOCUMENTS, "/input/position_m", "/input/rotation", *_EVENTS, *stored_frames.GIVEN)


@dataclass(frozen=True)
class Verified:
    """What a pass covered."""

    ticks: int
    every: int
    points: int
    chains: int
    rigid_bodies: int  # Those of the VR body.
    particles: int
    tissues: int
    words_compared: int  # Stored numbers that the replay reproduced. Names are compared but not counted.
    final_hash: str  # The state hash of row T.
    content_hash: str
    synthetic: bool  # Whether the source says that the input was generated and not recorded.


def verify(path: str | Path, progress: Progress | None = None) -> Verified:
    """Returns only if the file passes. Otherwise raises an OracleError that has the exit status."""
    return verify_then(Path(path), _as_verified, progress)


def verify_then(
    path: Path,
    then: Callable[[h5py.File, Verified], T],
    progress: Progress | None,
    watch: Watch | None = None,
) -> T:
    """Verifies a file in a child process, and returns what `then` finds in it there.

    `then` and `watch` must pickle. They are copied together, so they may be methods of one object.
    """
    with open_bytes(path) as stream:
        broken = seal.is_broken(stream)
        patience_s = _PATIENCE_S + stream.seek(0, os.SEEK_END) / _BYTES_PER_EXTRA_S
    if not broken:
        return quarantine.run(partial(_read, path, then, watch), patience_s, progress)
    try:
        quarantine.run(partial(_read_broken, path), patience_s, progress)
    except OracleError as error:
        raise broken_seal.diagnose(error) from error
    raise broken_seal.diagnose(None)


def _as_verified(_file: h5py.File, verified: Verified) -> Verified:
    return verified


def _read(path: Path, then: Callable[[h5py.File, Verified], T], watch: Watch | None, progress: Progress) -> T:
    with open_hdf5(path) as file:
        verified = verify_open(file, progress, watch)
        stop_watchdog()  # HDF5 has now read the whole file without hanging.
        return then(file, verified)


def _read_broken(path: Path, progress: Progress) -> None:
    """With a broken seal, an unforeseen error is the file's fault and not a bug here."""
    try:
        _read(path, _as_verified, None, progress)
    except OracleError:
        raise
    except Exception as error:
        raise Failure(f"it cannot be read ({type(error).__name__}: {error})") from error


def verify_open(file: h5py.File, progress: Progress | None, watch: Watch | None = None) -> Verified:
    """All of `verify` but the seal, in this process, which a damaged file can crash."""
    structure.check_format(file)
    ticks, every = root_integer(file, "ticks"), root_integer(file, "every")
    stored_hash = root_text(file, "content_hash")
    contents = Contents(file)
    scene, source = _read_documents(contents)
    version = layout.version(scene, layout.FRAMES in contents.groups)
    structure.check_version(file, version)
    pacing = stored_frames.read(contents, scene.rate_hz, ticks)
    events = stored_events.count(contents)
    entries = {group: stored_events.count(contents, group) for group in layout.lists(scene)}
    frames = len(pacing.time_s) if pacing else 0
    coordinates = layout.coordinates(scene, ticks, every, events, frames, entries)
    required = layout.required(events, layout.features(scene, pacing is not None, entries))
    for path in required:
        structure.check_field(contents, path, coordinates)
    reseats = stored_events.read_reseats(contents, events, scene.trackers, ticks)

    def show(rows_done: int) -> None:
        if progress is not None:
            progress(rows_done, ticks + 1)

    comparer = Comparer(contents, coordinates)
    for path, values in expected.constants(scene, pacing, coordinates).items():
        if path in required:
            comparer.require(path, values)
    run = Run(scene, reseats, pacing, heartbeat=show)
    list_checks = [ListCheck(comparer, group, stored) for group, stored in entries.items()]
    for rows in _replay_in_blocks(run, scene, contents, ticks):
        _compare_rows(comparer, required, scene, every, rows)
        for check in list_checks:
            check.add(rows)
        if watch is not None:
            watch(scene, rows)
        show(rows[-1].tick + 1)
    for check in list_checks:
        check.finish()
    for path, values in expected.probes(scene, run.reports()).items():
        if path in required:
            comparer.require(path, values)
    words = _count_words(comparer, contents, required)

    structure.check_storage(contents, required, version)
    content_hash = hash_contents(file, contents)
    if content_hash != stored_hash:
        raise Failure(
            "the replay agrees, but the content hash does not: "
            f"stored {stored_hash!r}, oracle {content_hash!r}"
        )
    structure.check_no_added_attribute(contents)
    return Verified(
        ticks=ticks,
        every=every,
        points=len(scene.points),
        chains=len(scene.rig.chains) if scene.rig else 0,
        rigid_bodies=len(scene.vr_body.bodies) if scene.vr_body else 0,
        particles=len(coordinates["particle"]),
        tissues=len(scene.tissues),
        words_compared=words,
        final_hash=hash_text(rows[-1].state_hash),
        content_hash=content_hash,
        synthetic=isinstance(source, dict) and source.get("synthetic") is True,
    )


def _read_documents(contents: Contents) -> tuple[Scene, object]:
    """The scene and the source. The findings need only be JSON."""
    for path in _DOCUMENTS:
        structure.check_field(contents, path, {"document": [0]})
    scene, source, findings = (bytes(contents.read(path)[0]) for path in _DOCUMENTS)
    try:
        parse_json(findings, "/probes/findings")
        return parse_scene(scene), parse_json(source, "/input/source")
    except BadInput as error:
        raise Failure(f"the stored {error}") from error


def _replay_in_blocks(run: Run, scene: Scene, contents: Contents, ticks: int) -> Iterator[list[Row]]:
    """Rows 0 to T. A fault is raised after the rows before it, so that an earlier difference wins."""
    parts = len(scene.points) + (len(scene.rig.tree.nodes) if scene.rig else 0)
    parts += len(scene.vr_body.bodies) if scene.vr_body else 0
    parts += len(scene.particles.names) if scene.particles else 0
    for tissue in scene.tissues:
        parts += len(tissue.mesh.homes)
    size = max(1, _BLOCK_POINT_ROWS // parts)
    for start in range(0, ticks + 1, size):
        rows: list[Row] = []
        try:
            for poses in _input_rows(contents, scene, start, start + size):
                rows.append(run.advance(poses))
        except Failure:
            if rows:
                yield rows
            raise
        yield rows


def _input_rows(contents: Contents, scene: Scene, start: int, stop: int) -> Iterator[list[Pose]]:
    positions = contents.read("/input/position_m", start, stop).tolist()
    rotations = contents.read("/input/rotation", start, stop).tolist()
    for tick, row in enumerate(zip(positions, rotations, strict=True), start):
        poses: list[Pose] = []
        for tracker, position, rotation in zip(scene.trackers, *row, strict=True):
            if not all(map(isfinite, position + rotation)):
                raise Failure(
                    f"the input is not finite at tick {tick}, tracker {tracker}: "
                    f"position {position}, rotation {rotation}"
                )
            poses.append((tuple(position), tuple(rotation)))
        yield poses


def _compare_rows(
    comparer: Comparer, required: Collection[str], scene: Scene, every: int, rows: list[Row]
) -> None:
    """Raises Mismatch for the difference that spec 6.5 puts first among consecutive rows."""
    first, last = rows[0].tick, rows[-1].tick
    spans = {"input_tick": (first, last + 1), "tick": ((first + every - 1) // every, last // every + 1)}
    differences = [
        difference
        for path, values in expected.trajectory(scene, every, rows).items()
        if path in required
        and (difference := comparer.find(path, values, *spans[FIELDS[path].dimensions[0]])) is not None
    ]
    if differences:
        raise Mismatch(min(differences, key=lambda difference: difference.tick or 0))


def _count_words(comparer: Comparer, contents: Contents, required: Collection[str]) -> int:
    """The numbers compared. It also proves that no element was left out, which would be a bug here."""
    words = 0
    for path in required:
        count = comparer.compared[path]
        if path not in _NOT_COMPARED and count != prod(contents.datasets[path].shape):
            raise AssertionError(f"{path} was not compared in full")
        if FIELDS[path].type != "text":
            words += count
    return words
