"""The `deadzone` command."""

from . import rest, rest_text
from .errors import Status
from .report import Details, Report, Result, announce, attempt


def search_axis(
    k: tuple[int, int],
    c: tuple[int, int],
    clamp_units: int,
    snap: bool,
    rounding: str,
    quiet: bool,
) -> Report:
    def search() -> Result:
        found = rest.search(k, c, clamp_units, snap, rounding == "away")
        text = "" if quiet else rest_text.describe(found)
        return Result("deadzone", Status.PASSED if found["rests"] else Status.FAILED, text, {**found})

    result = attempt("deadzone", search)
    if result.status > Status.FAILED:
        announce(result, quiet)
    elif not quiet:
        print(result.text)  # An axis that does not rest is a finding, and so goes to stdout too.
    axis: Details = {"k": k, "c": c, "clamp_units": clamp_units, "snap": snap, "rounding": rounding}
    return Report([result], axis | result.details)
