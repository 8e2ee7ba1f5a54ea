"""Checks of a run file's form: its format, and each dataset's shape, type, unit and storage (spec 6)."""

from collections.abc import Collection

import h5py
from h5py import h5t

from . import layout, scales
from .errors import AddedAttributes, BadInput, Failure
from .layout import FIELDS, Coordinates
from .runfile import Contents, reading, root_integer, text_attribute

_NUMBER_TYPES = {"int64": h5t.STD_I64LE, "uint64": h5t.STD_U64LE, "float64": h5t.IEEE_F64LE}


def check_format(file: h5py.File) -> None:
    """Raises BadInput unless this is a run file of a version that the oracle knows."""
    try:
        format_name = text_attribute(file, "format")
    except Failure as error:
        raise BadInput(f"{error}. If it is a run file, copy it again, or run its scene again.") from error
    if format_name != layout.FORMAT:
        found = "it has no format attribute" if format_name is None else f"its format is {format_name!r}"
        raise BadInput(f"it is HDF5 but not a run file: {found}. Give the path of a file that softsim wrote.")
    version = root_integer(file, "format_version")
    if version > layout.FORMAT_VERSION:
        raise BadInput(
            f"its format version is {version}, and this oracle knows none after {layout.FORMAT_VERSION}. "
            "Install a newer softsim-oracle."
        )


def check_version(file: h5py.File, wanted: int) -> None:
    """Fails unless the file has the format version that its run calls for (spec 6.7 to 6.10)."""
    if (version := root_integer(file, "format_version")) != wanted:
        raise Failure(f"the attribute format_version is {version}, and this run calls for {wanted}")


def coordinate_length(contents: Contents, path: str) -> int:
    """The length of a dimension that only its own coordinate gives."""
    if path not in contents.datasets:
        raise Failure(f"the dataset {path} is missing")
    with reading(path):
        shape = contents.datasets[path].shape
    if len(shape) != 1:
        raise Failure(f"{path} has the shape {shape}, and must have one dimension")
    return int(shape[0])


def check_field(contents: Contents, path: str, coordinates: Coordinates) -> None:
    """Fails unless a dataset is present with exactly its shape, type and unit.

    A unit where none belongs is left to `check_no_added_attribute`.
    """
    if path not in contents.datasets:
        raise Failure(f"the dataset {path} is missing")
    field, dataset = FIELDS[path], contents.datasets[path]
    shape = tuple(_length(coordinates, dimension) for dimension in field.dimensions)
    with reading(path):
        if dataset.shape != shape:
            raise Failure(
                f"{path} has the shape {dataset.shape}, and the scene and the attributes call for {shape}"
            )
        if field.type == "text":
            _check_text(path, dataset)
        elif dataset.id.get_type() != _NUMBER_TYPES[field.type]:
            raise Failure(f"{path} is not of the type {field.type}, little-endian")
    if field.unit is not None and (unit := text_attribute(dataset, "units")) != field.unit:
        raise Failure(f"{path} has {_unit_text(unit)}, and must have {_unit_text(field.unit)}")


def check_storage(contents: Contents, required: Collection[str], version: int) -> None:
    """The rest of spec 6.2 and 6.3: checksums, dimension scales, and no other group or dataset.

    No value depends on these, but what a reader shows does: xarray obeys scales.
    """
    groups = set(map(layout.group_of, required))
    for path in contents.groups:
        if path not in groups and not layout.is_analysis(path, version):
            known = path in map(layout.group_of, FIELDS) or layout.is_analysis(path)
            place = "the file of this run" if known else "a run file"
            raise Failure(f"the group {path} does not belong in {place}")
    for path, dataset in contents.datasets.items():
        if path not in required and not layout.is_analysis(layout.group_of(path), version):
            place = "the file of this run" if path in FIELDS else "a run file"
            raise Failure(f"the dataset {path} does not belong in {place}")
        with reading(path):
            if dataset.chunks is None or not dataset.fletcher32:
                raise Failure(f"{path} is not chunked with a Fletcher32 checksum")
            if path not in FIELDS and dataset.dtype.kind == "S":
                _check_text(path, dataset)
    scales.check(contents)


def check_no_added_attribute(contents: Contents) -> None:
    """Fails on attributes that the spec does not list, since xarray obeys some, such as `scale_factor`.

    It must be the last check, because its message says that nothing else is wrong.
    """
    additions: list[str] = []
    for path, group in sorted(contents.groups.items()):
        additions += _other_attributes(path or "/", group, () if path else layout.ROOT_ATTRIBUTES)
    for path, dataset in sorted(contents.datasets.items()):
        encoding = ("_Encoding",) if dataset.dtype.kind == "S" else ()
        # The spec does not say which datasets of the analysis have a unit.
        unit = ("units",) if path not in FIELDS or FIELDS[path].unit is not None else ()
        additions += _other_attributes(path, dataset, (*scales.attributes(contents, path), *encoding, *unit))
    if additions:
        raise AddedAttributes(additions)


def _length(coordinates: Coordinates, dimension: str) -> int:
    labels = coordinates[dimension]
    # `len` overflows on the range that a damaged `ticks` can give.
    return labels[-1] // labels.step + 1 if labels and isinstance(labels, range) else len(labels)


def _unit_text(unit: str | None) -> str:
    return "no unit" if unit is None else f"the unit {unit!r}"


def _check_text(path: str, dataset: h5py.Dataset) -> None:
    stored = dataset.id.get_type()
    if (
        stored.get_class() != h5t.STRING
        or stored.get_cset() != h5t.CSET_UTF8
        or stored.get_strpad() != h5t.STR_NULLPAD
    ):
        raise Failure(f"{path} is not UTF-8 text padded with zero bytes")
    if text_attribute(dataset, "_Encoding") != "utf-8":
        raise Failure(f'{path} lacks the attribute _Encoding = "utf-8"')


def _other_attributes(path: str, owner: h5py.HLObject, allowed: tuple[str, ...]) -> list[str]:
    with reading(f"an attribute of {path}"):
        return [f"{name} of {path}" for name in owner.attrs if name not in allowed]
