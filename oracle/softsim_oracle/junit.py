"""The JUnit XML report."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from . import atomic
from .errors import OracleError, Status
from .report import Result
from .wording import printable


def write(path: Path, suite: str, results: Sequence[Result]) -> None:
    """Raises OracleError, after removing the older report if it can, since that one may be green."""
    try:
        atomic.write(path, render(suite, results))
    except OracleError:
        with suppress(OSError):
            if path.is_file():
                os.unlink(os.path.realpath(path))
        raise


def render(suite: str, results: Sequence[Result]) -> bytes:
    """One testcase for each result. It holds no time or host, so equal results give equal bytes."""
    if not results:
        results = [Result(suite, Status.FAILED, "nothing was checked")]
    statuses = [result.status for result in results]
    failures = statuses.count(Status.FAILED)
    errors = len(results) - statuses.count(Status.PASSED) - failures
    counts = {"tests": str(len(results)), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", {"name": "softsim-oracle", **counts})
    parent = ElementTree.SubElement(root, "testsuite", {"name": suite, **counts, "skipped": "0"})
    for result in results:
        case = ElementTree.SubElement(parent, "testcase", classname=suite, name=printable(result.name))
        if result.status != Status.PASSED:
            tag, text = "failure" if result.status == Status.FAILED else "error", printable(result.text)
            # Some services show the attribute, and others the text.
            ElementTree.SubElement(case, tag, message=text, type=f"status {result.status.value}").text = text
    ElementTree.indent(root)
    xml = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'.encode()
