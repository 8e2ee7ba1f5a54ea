"""Holding a folder of run files to a corpus, from which every expectation comes (spec 7.2)."""

import json
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import h5py

from . import stored_events, stored_frames
from .document import parse_json
from .errors import BadInput, Failure, io_failure
from .golden import Golden
from .hashes import FNV_START, fnv1a, hash_text
from .pacing import Pacing
from .progress import Progress
from .runfile import Contents
from .scene import parse_scene
from .verify import Verified, verify_then

_RUN_SUFFIXES = (".h5", ".hdf5")  # In any case of letters. Only NAME.h5 can belong to a golden case.
_BLOCK_ROWS = 1024


class RunFolder:
    """A folder of run files, and the count of those that were compared with a case."""

    def __init__(self, folder: Path) -> None:
        try:
            self._names = {path.name for path in folder.iterdir()}
        except (FileNotFoundError, NotADirectoryError) as error:
            raise BadInput("there is no such folder. Give --runs the folder of the run files.") from error
        except OSError as error:
            raise io_failure("read", folder, error) from error
        self._folder = folder
        self.compared = 0

    def check(self, name: str, golden: Golden, progress: Progress | None) -> None:
        """Returns only if the folder has what a case that passed calls for."""
        path = self._folder / f"{name}.h5"
        if golden.case.refused:
            if path.name in self._names:
                raise Failure(f"the case's run must be refused and leave no file, but there is {path}")
            return
        if path.name not in self._names:
            raise Failure(f"there is no run file {path}")
        self.compared += 1
        try:
            # The file is opened once, so that the file compared is the file verified.
            differences = verify_then(path, partial(_compare, golden), progress)
        except (BadInput, Failure) as error:
            failure = Failure(f"{path} does not verify: {error}")
            failure.difference = error.difference
            raise failure from error
        if differences:
            raise Failure(f"{path} is not the case's run: {'; '.join(differences)}")

    def faults(self, cases: Collection[str]) -> list[tuple[str, Failure]]:
        """What is wrong that belongs to no case, by path. It is for after the last `check`."""
        orphan = Failure("no case has this run file's name. Remove it, or add its case to golden/.")
        faults = [
            (str(self._folder / name), orphan)
            for name in sorted(self._names - {f"{case}.h5" for case in cases})
            if name.lower().endswith(_RUN_SUFFIXES)
        ]
        if not self.compared:
            idle = Failure("no run file was compared. The run of golden/NAME.json belongs here as NAME.h5.")
            faults.append((str(self._folder), idle))
        return faults


def _compare(golden: Golden, file: h5py.File, verified: Verified) -> list[str]:
    return list(_differences(Contents(file), verified.ticks, golden))


def _differences(contents: Contents, ticks: int, golden: Golden) -> Iterator[str]:
    """The first difference between a verified file and its case in each thing compared, causes first."""
    names = [name.decode() for name in contents.read("/points/name").tolist()]
    events = stored_events.read(contents, stored_events.count(contents))
    scene = bytes(contents.read("/scene")[0])
    pacing = stored_frames.read(contents, parse_scene(scene).rate_hz, ticks)
    stored = {
        "scene": parse_json(scene, "scene"),
        "ticks": ticks,
        "frames": _frames(pacing, golden.pacing),
        "input_hash": _input_hash(contents, ticks),
        "events": [event._asdict() for event in events],
        "trajectory_hash": _trajectory_hash(contents),
        "clamp_ticks": dict(zip(names, contents.read("/probes/summary/clamp_ticks").tolist(), strict=True)),
    }
    wanted = golden.expected | {
        "scene": parse_json(golden.scene, "scene"),
        "ticks": golden.case.ticks,
        "frames": _frames(golden.pacing, pacing),
        "events": [event._asdict() for event in golden.events],  # With the distances, which `expected` lacks.
    }
    for key, value in stored.items():
        yield from islice(_json_differences(key, value, wanted[key]), 1)


def _frames(own: Pacing | None, other: Pacing | None) -> object:
    """One side's frames. If the other has none, their number says enough."""
    if own is None:
        return None
    return len(own.time_s) if other is None else own.given()


def _input_hash(contents: Contents, ticks: int) -> str:
    """The datasets are little-endian float64, so their bytes are those of the words."""
    h = FNV_START
    for start in range(0, ticks + 1, _BLOCK_ROWS):
        positions = contents.read("/input/position_m", start, start + _BLOCK_ROWS).reshape(-1, 3)
        rotations = contents.read("/input/rotation", start, start + _BLOCK_ROWS).reshape(-1, 4)
        for position, rotation in zip(positions, rotations, strict=True):
            h = fnv1a(position.tobytes() + rotation.tobytes(), h)
    return hash_text(h)


def _trajectory_hash(contents: Contents) -> str:
    h = FNV_START
    for block in contents.blocks("/input/state_hash"):
        h = fnv1a(block, h)
    return hash_text(h)


def _json_differences(place: str, stored: object, wanted: object) -> Iterator[str]:
    """Both values are valid, so 1 never meets true, though 60 may meet and equal 60.0."""
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in wanted | stored:
            yield from _json_differences(f"{place}.{key}", stored.get(key), wanted.get(key))
    elif isinstance(stored, list) and isinstance(wanted, list):
        if len(stored) != len(wanted):
            yield _both(f"number of {place}", len(stored), len(wanted))
        for index, items in enumerate(zip(stored, wanted, strict=False)):
            yield from _json_differences(f"{place}[{index}]", *items)
    elif stored != wanted:
        yield _both(place, stored, wanted)


def _both(place: str, stored: object, wanted: object) -> str:
    return f"{place}: file {json.dumps(stored)}, case {json.dumps(wanted)}"
