"""Checks of a run file's dimension scales (spec 6.3).

They are read as plain attributes, since HDF5's own routines for scales trust their shapes and types.
"""

from collections import Counter
from typing import Any

from h5py import h5r

from . import layout
from .errors import Failure
from .runfile import Contents, reading, text_attribute

_Use = tuple[str, int]  # A dataset's path, and one of its axes.


def attributes(contents: Contents, path: str) -> tuple[str, ...]:
    """The attributes in which HDF5 keeps a dataset's side of the scales."""
    return ("CLASS", "NAME", "REFERENCE_LIST") if _is_coordinate(contents, path) else ("DIMENSION_LIST",)


def check(contents: Contents) -> None:
    """Fails unless each axis has its coordinate attached, and each coordinate lists just those axes."""
    with reading("the datasets"):
        paths = {dataset.id: path for path, dataset in contents.datasets.items()}
    uses: dict[str, list[_Use]] = {path: [] for path in contents.datasets if _is_coordinate(contents, path)}
    for path in uses:
        _check_coordinate(contents, path)
    for path in contents.datasets:
        if path not in uses:
            for axis, coordinate in enumerate(_attached(contents, path, paths)):
                uses[coordinate].append((path, axis))
    for path, wanted in uses.items():
        if Counter(_listed(contents, path, paths)) != Counter(wanted):
            raise Failure(f"{path} does not list the datasets whose dimension scale it is")


def _is_coordinate(contents: Contents, path: str) -> bool:
    """The spec does not name the datasets of the analysis, so there a coordinate is one that says so."""
    if path in layout.FIELDS:
        return path in layout.COORDINATES
    with reading(path):
        return "CLASS" in contents.datasets[path].attrs


def _check_coordinate(contents: Contents, path: str) -> None:
    dataset = contents.datasets[path]
    if text_attribute(dataset, "CLASS") != "DIMENSION_SCALE":
        raise Failure(f"{path} is not a dimension scale")
    # HDF5 lets a scale have no name.
    if (name := text_attribute(dataset, "NAME")) not in (None, "", layout.name_of(path)):
        raise Failure(f"{path} is a dimension scale with another name, {name!r}")


def _attached(contents: Contents, path: str, paths: dict[Any, str]) -> list[str]:
    """The coordinate of each axis of a dataset."""
    dataset = contents.datasets[path]
    coordinates: list[str] = []
    with reading(f"the list of dimensions of {path}"):
        attached = dataset.attrs.get("DIMENSION_LIST", ())
        if len(attached) != len(dataset.shape):
            raise Failure(f"{path} does not have a dimension scale for each dimension")
        for axis, references in enumerate(attached):
            found = [paths.get(h5r.dereference(reference, dataset.id), "") for reference in references]
            if path in layout.FIELDS:
                wanted = layout.coordinate_of(path, layout.FIELDS[path].dimensions[axis])
                if found != [wanted]:
                    raise Failure(f"{path} does not have {wanted} as its dimension scale")
            elif not (
                len(found) == 1
                and layout.group_of(found[0]) == layout.group_of(path)
                and _is_coordinate(contents, found[0])
                and contents.datasets[found[0]].shape == (dataset.shape[axis],)
            ):
                raise Failure(f"{path} does not have a coordinate of its group that fits its axis {axis}")
            coordinates += found
    return coordinates


def _listed(contents: Contents, path: str, paths: dict[Any, str]) -> list[_Use]:
    dataset = contents.datasets[path]
    with reading(f"the list of references of {path}"):
        return [
            (paths.get(h5r.dereference(reference, dataset.id), ""), int(axis))
            for reference, axis in dataset.attrs.get("REFERENCE_LIST", ())
        ]
