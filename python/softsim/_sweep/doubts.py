"""What a user should hear about a sweep's result."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from softsim._sweep.dataset import Sweep


def _changes_nothing(result: Sweep, dimension: Hashable) -> bool:
    """Its two ends settle the usual case, at little cost."""
    variables = [each.variable for name, each in result.data_vars.items() if name != "warning"]
    return all(
        each.isel({dimension: others}).broadcast_equals(each.isel({dimension: 0}))  # type: ignore[no-untyped-call]
        for others in (-1, slice(None))
        for each in variables
    )


def warnings_of(result: Sweep) -> list[str]:
    messages: list[str] = result.attrs["warnings"].splitlines()
    for name, what in (("error", "failed"), ("warning", "have a warning")):
        texts = result[name].variable
        if (where := np.asarray(texts.values).astype(bool)).any():
            first = dict(zip(texts.dims, np.unravel_index(np.argmax(where), where.shape), strict=True))
            labels = ", ".join(f"{each} {result[each].values[index]}" for each, index in first.items())
            messages.append(
                f"{where.sum():,} of {where.size:,} cells {what}, as the variable {name} says. "
                f"The first{labels and ', at ' + labels}: {texts.values[tuple(first.values())]}"
            )
    if "done" not in result:
        messages += [
            f"{name} changes no result, so it may not apply to this probe or part"
            for name, size in result.sizes.items()
            if size > 1 and name not in ("point", "body", "trace") and _changes_nothing(result, name)
        ]
    else:
        messages.append(
            f"the sweep is unfinished: {int(result.done.sum()):,} of {result.done.size:,} cells are done"
        )
    return messages
