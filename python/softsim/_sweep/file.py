"""A sweep on disk: netCDF-4 that xarray opens, and then a checksum. docs/sweeps.md gives the layout."""

import hashlib
import io
import math
from collections.abc import Callable, Sequence
from typing import Any

import h5py
import numpy as np
import xarray
from numpy.typing import NDArray

from softsim import _core
from softsim._arguments import Path, path_bytes
from softsim._errors import DamagedRunError, InputError
from softsim._output import write_pieces
from softsim._sweep.dataset import FORMAT, FORMAT_VERSION, Sweep

_MARK = b"\nsoftsim-sweep sha256 "
_SEAL_BYTES = len(_MARK) + 64


def _seal(image: bytes | memoryview) -> bytes:
    """HDF5 ignores what follows its own end, and can hang on damage that only this would catch first."""
    return _MARK + hashlib.sha256(image).hexdigest().encode()


def _slabs(shape: tuple[int, ...]) -> list[Any]:
    """Parts that cover an array. h5py takes a hundred bytes for each text that it is given at once."""
    if not shape:
        return [...]
    axis = shape.index(max(shape))
    step = max(1, 50000 * shape[axis] // math.prod(shape))
    return [(*[slice(None)] * axis, slice(first, first + step)) for first in range(0, shape[axis], step)]


def _codes(texts: NDArray[Any], classes: Sequence[str]) -> NDArray[np.int8]:
    """The empty text has 0."""
    code_of = {text: code for code, text in enumerate(["", *classes])}
    return np.fromiter(map(code_of.__getitem__, texts.flat), np.int8, texts.size).reshape(texts.shape)


def _store(file: h5py.File, name: str, variable: xarray.Variable, go_on: Callable[[], None]) -> h5py.Dataset:
    values = np.asarray(variable.values)
    attributes = dict(variable.attrs)
    if classes := variable.encoding.get("classes"):  # As the CF conventions keep them.
        values = _codes(values, classes)
        attributes["flag_values"] = np.arange(1, len(classes) + 1, dtype=np.int8)
        attributes["flag_meanings"] = " ".join(classes)
    if values.dtype.kind in "OUT":
        dataset = file.create_dataset(name, values.shape, h5py.string_dtype(), track_times=False)
        for slab in _slabs(values.shape):
            go_on()
            if (
                (texts := np.asarray(values[slab], object)).astype(bool).any()
            ):  # Unwritten text reads as empty.
                dataset[slab] = texts
    else:
        if values.dtype == bool:
            values, attributes["dtype"] = values.astype(np.int8), "bool"  # As xarray keeps them.
        filters = {"fletcher32": True, "compression": variable.encoding.get("compression")}
        dataset = file.create_dataset(name, data=values, track_times=False, **filters if values.ndim else {})
    dataset.attrs.update(attributes)
    return dataset


def write(sweep: xarray.Dataset, path: Path, go_on: Callable[[], None]) -> None:
    """`go_on` may raise, to leave the file as it was."""
    memory = io.BytesIO()  # HDF5 does not recover from a full disk.
    with h5py.File(memory, "w") as file:
        stored = {str(name): _store(file, str(name), each, go_on) for name, each in sweep.variables.items()}
        for dimension in map(str, sweep.sizes):
            stored[dimension].make_scale(dimension)
        for name, variable in sweep.variables.items():
            for axis, along in enumerate(variable.dims if name not in sweep.sizes else ()):
                stored[str(name)].dims[axis].attach_scale(stored[str(along)])
        file.attrs.update(sweep.attrs)
        file.attrs["coordinates"] = " ".join(str(name) for name in sweep.coords if name not in sweep.sizes)
        file.attrs["variables"] = " ".join(stored)
    image = memory.getvalue()
    write_pieces(path, [image, _seal(image)])


def _load(name: str, dataset: h5py.Dataset) -> xarray.Variable:
    dimensions = [name] if dataset.is_scale else [each[0].name[1:] for each in dataset.dims]
    values = dataset.asstr()[...] if dataset.dtype.kind == "O" else dataset[...]
    values = np.asarray(values, bool if dataset.attrs.get("dtype") == "bool" else dataset.dtype.base.str)
    if "flag_meanings" in dataset.attrs:
        classes = np.array(["", *dataset.attrs["flag_meanings"].split()], object)
        values = classes[values.ravel()].reshape(values.shape)
    units = {"units": dataset.attrs["units"]} if "units" in dataset.attrs else {}
    return xarray.Variable(dimensions, values, units, fastpath=True)


def read(path: Path) -> Sweep:
    place = _core.printable(path_bytes(path, "path"))
    content = _core.read_file(path_bytes(path, "path"))
    if not content[-_SEAL_BYTES:].startswith(_MARK):
        raise InputError(
            f"{place}: this is not a file that a sweep wrote, or it has been cut short or edited."
        )
    if content[-_SEAL_BYTES:] != _seal(memoryview(content)[:-_SEAL_BYTES]):
        raise DamagedRunError(f"{place}: the file has changed since the sweep wrote it. Copy it again.")
    with h5py.File(io.BytesIO(content)) as file:
        attributes = dict(file.attrs)
        attributes["format_version"] = version = int(attributes["format_version"])
        if attributes["format"] != FORMAT or version > FORMAT_VERSION:
            raise InputError(
                f"{place}: the file is of format version {version}, and this softsim reads up to "
                f"{FORMAT_VERSION}. Use a newer softsim."
            )
        variables = {name: _load(name, file[name]) for name in attributes.pop("variables").split()}
    others = attributes.pop("coordinates").split()
    coordinates = {name: each for name, each in variables.items() if name in others or each.dims == (name,)}
    for each in coordinates.values():
        if each.dtype == object:
            each.data = each.values.astype(str)
    return Sweep(
        {name: each for name, each in variables.items() if name not in coordinates}, coordinates, attributes
    )
