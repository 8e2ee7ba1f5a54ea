"""An array that xarray reads only as far as it is used."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing


@dataclass
class _Array(BackendArray):
    read: Callable[[tuple[int | slice, ...]], NDArray[Any]]
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __getitem__(self, key: Any) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self.read)


def lazy_array(
    read: Callable[[tuple[int | slice, ...]], NDArray[Any]], shape: tuple[int, ...], dtype: np.dtype[Any]
) -> Any:
    """`read` takes an integer or a rising slice for each dimension."""
    return indexing.MemoryCachedArray(indexing.LazilyIndexedArray(_Array(read, shape, dtype)))  # type: ignore[no-untyped-call]
