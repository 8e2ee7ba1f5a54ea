"""Spec 6.4 and 6.5: no change to a run file gets past the verifier, and it names the right one."""

import json
import shutil
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest

from oracle_fixtures import BUSY_SCENE, at, point, scene, wander
from oracle_run_files import create, datasets_of, editing, nudge, replace, text, write_run
from softsim_oracle import layout
from softsim_oracle import verify as verify_module
from softsim_oracle.compare import Mismatch
from softsim_oracle.errors import BadInput, Failure
from softsim_oracle.runfile import content_hash
from softsim_oracle.verify import verify

pytestmark = pytest.mark.usefixtures("no_child_process")

TICKS, EVERY = 130, 3
ANALYSIS = [
    "/probes/deadzone/width_q8",
    "/probes/deadzone/q8_point",
    "/probes/ringdown/frequency_hz",
    "/probes/ringdown/point",
]
TRUSTED = ["/scene", "/input/source", "/input/position_m", "/input/rotation", "/probes/findings"]
REQUIRED = sorted(layout.required(events=0))


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_run(tmp_path_factory.mktemp("run") / "run.h5", BUSY_SCENE, wander(TICKS, 2), EVERY)


@pytest.fixture
def run(original: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A copy to spoil. It is read in blocks of 50 rows, which `every` does not divide."""
    monkeypatch.setattr(verify_module, "_BLOCK_POINT_ROWS", 400)
    return Path(shutil.copy(original, tmp_path))


def mismatch_in(path: Path) -> Mismatch:
    with pytest.raises(Mismatch) as caught:
        verify(path)
    return caught.value


def test_a_file_written_from_the_spec_passes_with_every_replayed_word_counted(run: Path) -> None:
    verified = verify(run)
    with h5py.File(run) as file:
        assert set(datasets_of(file)) == {*REQUIRED, *ANALYSIS}
        words = sum(file[p].size for p in REQUIRED if p not in TRUSTED and file[p].dtype.kind != "S")
        assert (verified.ticks, verified.every, verified.points) == (TICKS, EVERY, 8)
        assert verified.words_compared == words
        assert verified.final_hash == f"{file['/input/state_hash'][-1]:016x}"
        assert verified.content_hash == content_hash(run) == file.attrs["content_hash"]
        assert file["/probes/summary/clamp_ticks"][...].any()


@pytest.mark.parametrize(("ticks", "every"), [(1, 1), (1, 5), (50, 50), (100, 1), (120, 110)])
def test_any_spacing_of_stored_rows_passes(run: Path, ticks: int, every: int) -> None:
    assert verify(write_run(run, BUSY_SCENE, wander(ticks, 2), every)).ticks == ticks


def test_text_attributes_of_fixed_length_pass_and_analysis_is_optional(run: Path) -> None:
    with editing(run) as file:
        del file["/probes/ringdown"], file["/probes/deadzone"]
        file.attrs["format"] = np.bytes_("softsim-run")
        file["/time"].attrs["units"] = np.bytes_("s")
        del file["/tick"].attrs["NAME"]
    assert verify(run).ticks == TICKS


def test_the_source_may_be_null_and_text_may_have_any_width(run: Path) -> None:
    with editing(run) as file:
        replace(file, "/input/source", np.array([b"null"], dtype=h5py.string_dtype("utf-8", 4)))
        replace(file, "/points/solver", np.array([b"q8"] * 8, dtype=h5py.string_dtype("utf-8", 40)))
    assert not verify(run).synthetic


@pytest.mark.parametrize(("name", "cap"), [("k", 3600), ("c", 1000)])
def test_coefficients_are_stored_both_after_and_before_the_caps(run: Path, name: str, cap: int) -> None:
    written = [-1, 0, cap, cap + 1]
    spring: dict[str, Any] = {name: written}
    for path, wrong in (f"/points/{name}", written), (f"/points/{name}_uncapped", [0, 0, cap, cap]):
        verify(write_run(run, scene(points=[point(**spring)]), wander(2, 1)))
        with editing(run) as file:
            file[path][0] = wrong
        assert mismatch_in(run).difference.field == path


@pytest.mark.parametrize("index", [0, -1])
@pytest.mark.parametrize("path", [path for path in REQUIRED if path not in TRUSTED])
def test_one_changed_bit_in_a_replayed_dataset_is_named_despite_a_new_content_hash(
    run: Path, path: str, index: int
) -> None:
    with editing(run) as file:
        nudge(file[path], index)
        place = tuple(index % size for size in file[path].shape)
    difference = mismatch_in(run).difference
    assert (difference.field, difference.index) == (path, place)


@pytest.mark.parametrize("path", ["/input/position_m", "/input/rotation"])
def test_a_change_to_the_input_shows_at_its_tick_even_if_that_row_is_not_stored(run: Path, path: str) -> None:
    with editing(run) as file:
        file[path][61, 0, 0] += 0.25
    difference = mismatch_in(run).difference
    assert (difference.tick, difference.field) == (61, "/input/state_hash")


@pytest.mark.parametrize(
    "change", [{"rate_hz": 91}, {"unit_m": 0.014}, {"anchor": "units"}, {"snap": False}, {"kicks": []}]
)
def test_a_change_to_the_scene_shows_despite_a_new_content_hash(run: Path, change: dict[str, Any]) -> None:
    with editing(run) as file:
        replace(file, "/scene", text([json.dumps(BUSY_SCENE | change)]))
    mismatch_in(run)


@pytest.mark.parametrize("path", ["/scene", "/input/source", "/probes/findings"])
def test_a_document_that_is_not_json_fails_despite_a_new_content_hash(run: Path, path: str) -> None:
    with editing(run) as file:
        nudge(file[path], 0)
    with pytest.raises(Failure, match="not valid JSON"):
        verify(run)


@pytest.mark.parametrize("path", ["/input/rotation", *ANALYSIS])
def test_what_no_replay_uses_is_covered_by_the_content_hash_alone(run: Path, path: str) -> None:
    with editing(run, reseal=False) as file:
        nudge(file[path])
    with pytest.raises(Failure, match="the replay agrees, but the content hash does not"):
        verify(run)
    with editing(run):
        pass
    assert verify(run).ticks == TICKS


def shorten(file: h5py.File, path: str) -> None:
    remake(file, path, file[path][:-1])


def retype(file: h5py.File, path: str) -> None:
    """Numbers become big-endian, and text becomes ASCII."""
    data = file[path][...]
    if data.dtype.kind == "S":
        remake(file, path, np.array(data.tolist(), dtype=f"S{data.itemsize}"))
    else:
        remake(file, path, data.astype(data.dtype.newbyteorder()))


def remake(file: h5py.File, path: str, data: Any) -> None:
    attributes = {name: value for name, value in file[path].attrs.items() if name in ("units", "_Encoding")}
    del file[path]
    file.create_dataset(path, data=data).attrs.update(attributes)


def remove(file: h5py.File, path: str) -> None:
    del file[path]


def change_unit(file: h5py.File, path: str) -> None:
    file[path].attrs["units"] = np.bytes_("km")


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (remove, "is missing"),
        (shorten, "has the shape"),
        (retype, "is not (of|UTF)"),
        (change_unit, "has the unit"),
    ],
)
@pytest.mark.parametrize("path", REQUIRED)
def test_a_dataset_of_the_wrong_form_fails_despite_a_new_content_hash(
    run: Path, path: str, spoil: Callable[[h5py.File, str], None], fault: str
) -> None:
    with editing(run) as file:
        spoil(file, path)
    if spoil is change_unit and layout.FIELDS[path].unit is None:
        fault = "does not belong"
    with pytest.raises(Failure, match=f"{path} {fault}"):
        verify(run)


@pytest.mark.parametrize("path", REQUIRED)
def test_removing_an_attribute_of_a_dataset_fails(original: Path, run: Path, path: str) -> None:
    """NAME is left out, since HDF5 lets a dimension scale have none."""
    with h5py.File(original) as file:
        names = set(file[path].attrs) - {"NAME"}
    assert names
    for name in names:
        shutil.copy(original, run)
        with editing(run, reseal=False) as file:
            del file[path].attrs[name]
        with pytest.raises(Failure, match=path):
            verify(run)


@pytest.mark.parametrize("reseal", [False, True])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("format_version", 0),
        ("format_version", 1.0),
        ("ticks", TICKS - 1),
        ("ticks", TICKS + 1),
        ("ticks", 0),
        ("ticks", 2**63 - 1),
        ("ticks", np.int32(TICKS)),
        ("every", EVERY - 1),
        ("every", EVERY + 1),
        ("every", 0),
        ("every", np.uint64(EVERY)),
        ("author", "me"),
    ],
)
def test_a_changed_root_attribute_fails(run: Path, name: str, value: object, reseal: bool) -> None:
    with editing(run, reseal) as file:
        file.attrs[name] = value
    with pytest.raises(Failure, match=r"attribute"):
        verify(run)


@pytest.mark.parametrize("value", [np.bytes_("0123456789abcdef"), np.bytes_(b"\xff"), 7, [b"a", b"b"]])
@pytest.mark.parametrize("name", ["softsim_version", "content_hash"])
def test_a_changed_version_or_content_hash_fails(run: Path, name: str, value: object) -> None:
    with editing(run, reseal=False) as file:
        file.attrs[name] = value
    with pytest.raises(Failure):
        verify(run)


@pytest.mark.parametrize("name", layout.ROOT_ATTRIBUTES)
def test_a_missing_root_attribute_is_named(run: Path, name: str) -> None:
    with editing(run, reseal=False) as file:
        del file.attrs[name]
    with pytest.raises(BadInput if name == "format" else Failure, match=name):
        verify(run)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda file: create(file, "/points/extra", np.arange(3)), "/points/extra does not belong"),
        (lambda file: create(file, "/probes/ringdown2/f", np.arange(3)), "ringdown2 does not belong"),
        (
            lambda file: file["/time"].attrs.create("scale_factor", 2.0),
            "scale_factor of /time does not belong",
        ),
        (lambda file: file["/points"].attrs.create("note", 1), "note of /points does not belong"),
        (lambda file: file["/probes/ringdown"].attrs.create("note", 1), "note of /probes/ringdown does not"),
        (lambda file: file[ANALYSIS[0]].attrs.create("scale_factor", 2), "scale_factor of /probes/deadzone"),
        (
            lambda file: create(file, "/probes/ringdown/extra", np.arange(3)),
            "extra does not have a dimension",
        ),
        (lambda file: replace(file, ANALYSIS[0], np.arange(3)), "that fits its axis 0"),
        (lambda file: file["/tick"].attrs.create("REFERENCE_LIST", [1, 2]), "references of /tick is damaged"),
        (lambda file: file["/time"].attrs.create("DIMENSION_LIST", [[1]]), "dimensions of /time is damaged"),
        (lambda file: file.update({"/clock": h5py.SoftLink("/time")}), "/clock is a link"),
        (lambda file: file.update({"/probes/ringdown/up": file["/probes"]}), "nor a group of its own"),
        (lambda file: file.update({"/probes/ringdown/notes": ["a"]}), "text of fixed length"),
        (lambda file: replace(file, "/time", file["/time"][...], chunks=True), "Fletcher32"),
        (
            lambda file: file["/time"].dims[0].attach_scale(file["/points/tick"]),
            "/tick as its dimension scale",
        ),
    ],
)
def test_a_file_holds_nothing_else(run: Path, spoil: Callable[[h5py.File], object], fault: str) -> None:
    with editing(run) as file:
        spoil(file)
    with pytest.raises(Failure, match=fault):
        verify(run)


def test_data_kept_in_another_file_fails(run: Path) -> None:
    with editing(run) as file:
        replace(file, "/time", file["/time"][...], external=str(run.with_suffix(".raw")))
    with pytest.raises(Failure, match="/time keeps its data outside the file"):
        verify(run)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("path", ["/input/position_m", "/input/rotation"])
def test_an_input_that_is_not_finite_fails_even_where_a_body_ignores_it(
    run: Path, path: str, value: float
) -> None:
    with editing(run) as file:
        file[path][100, 1, 2] = value
    with pytest.raises(Failure, match="not finite at tick 100, tracker hips"):
        verify(run)


@pytest.mark.parametrize(
    ("value", "shown"), [(-0.0, "-0.0 (0x8000000000000000)"), (np.nan, "nan (0x7ff8000000000000)")]
)
def test_reals_are_compared_by_bit_pattern(run: Path, value: float, shown: str) -> None:
    with editing(run) as file:
        file["/time"][0] = value
    assert str(mismatch_in(run)).endswith(f"stored {shown}, oracle 0.0 (0x0000000000000000)")


def test_differences_are_reported_in_the_order_of_the_spec(run: Path) -> None:
    """Each change below outranks all those before it."""
    changes = [
        ("/probes/conservation/momentum_q8", (0, 1, 2), (None, "tip", "spring", "z")),
        ("/points/anchor_q8", (21, 0, 0), (63, "tip", None, "x")),
        ("/points/checksum", (20,), (60, None, None, None)),
        ("/points/position_m", (20, 0, 0), (60, "tip", None, "x")),
        ("/points/anchor_m", (20, 1, 0), (60, "pöm", None, "x")),
        ("/points/velocity_q8", (20, 2, 0), (60, "left.hair", None, "x")),
        ("/points/position_q8", (20, 3, 0), (60, "left.chest", None, "x")),
        ("/points/anchor_q8", (20, 7, 0), (60, "left.thigh", None, "x")),
        ("/points/anchor_q8", (20, 6, 1), (60, "left.glute", None, "y")),
        ("/input/state_hash", (59,), (59, None, None, None)),
        ("/hash", (0,), (0, None, None, None)),
        ("/points/c", (7, 2), (None, "left.thigh", None, "y_down")),
    ]
    for path, index, place in changes:
        with editing(run, reseal=False) as file:
            nudge(file[path], index)
        found = mismatch_in(run).difference
        assert (found.field, found.tick, found.part, found.term, found.axis) == (path, *place)


def test_a_refused_replay_fails_unless_a_difference_comes_first(run: Path) -> None:
    with editing(run) as file:
        file["/input/position_m"][70, 1, 0] = 1e308
    with pytest.raises(Failure, match=r"refused at tick 70, part left\.hair"):
        verify(run)
    with editing(run) as file:
        nudge(file["/hash"], 23)
    assert mismatch_in(run).difference.tick == 69


def test_memory_does_not_grow_with_the_run(run: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("softsim_oracle.runfile._BLOCK_BYTES", 4096)
    monkeypatch.setattr("softsim_oracle.heap._BLOCK_BYTES", 4096)
    monkeypatch.setattr("softsim_oracle.seal._BLOCK_BYTES", 4096)
    peaks = []
    for ticks in (1000, 5000):
        write_run(run, scene(), [at((tick * 1000, 0, 0)) for tick in range(ticks + 1)])
        tracemalloc.start()
        verify(run)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] * 1.3
