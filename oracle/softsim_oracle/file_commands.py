"""The commands that check a list of files: `verify` and `vectors`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

from .errors import AddedAttributes, Failure, Status
from .progress import Progress, progress_bar
from .report import Report, Result, announce, attempt, failed, outcome
from .vectors import check_vectors
from .verify import Verified, verify
from .wording import count, printable

_REMEDY = ". Do not rely on this file. Run its scene again, and report a bug if the new file fails too."


def verify_files(paths: Sequence[str], quiet: bool) -> Report:
    def check(path: str, number: int) -> Result:
        return verify_file(path, partial(verify, path), number, len(paths))

    return _check_each(paths, check, quiet)


def verify_file(
    path: str, replay: Callable[[Progress | None], Verified], number: int = 1, of: int = 1
) -> Result:
    """The verdict on a run file that `replay` verifies. Files are counted from 1."""
    try:
        with progress_bar(path, "file", number, of) as progress:
            verified = replay(progress)
    except Failure as error:
        return failed(path, error, "" if isinstance(error, AddedAttributes) else _REMEDY)
    synthetic = " The input is synthetic, not a recording." if verified.synthetic else ""
    parts, analysis = count(verified.points, "point"), " and the ringdown and deadzone"
    if verified.chains:
        parts += f", {count(verified.chains, 'chain')}"
        analysis = ", the model and the ringdown, deadzone and clipping"
    if verified.rigid_bodies:
        parts += f", a VR body of {count(verified.rigid_bodies, 'moving part')}"
    if verified.particles:
        parts += f", {count(verified.particles, 'particle')}"
    if verified.tissues:
        parts += f", {count(verified.tissues, 'tissue')}"
    text = (
        f"PASS {printable(path)}: {count(verified.ticks, 'tick')}, {parts}, "
        f"{verified.words_compared} words compared, final hash {verified.final_hash}\n"
        f"  The findings{analysis} analysis are covered only by the content hash."
        f"{synthetic}"
    )
    return Result(path, Status.PASSED, text, asdict(verified))


def replay_vectors(paths: Sequence[str], quiet: bool) -> Report:
    def check(path: str, _number: int) -> Result:
        replayed = check_vectors(path)
        text = (
            f"PASS {printable(path)}: {count(replayed.cases, 'case')}, {count(replayed.ticks, 'tick')}, "
            f"{replayed.words_compared} words compared"
        )
        return Result(path, Status.PASSED, text, asdict(replayed))

    return _check_each(paths, check, quiet)


def _check_each(paths: Sequence[str], check: Callable[[str, int], Result], quiet: bool) -> Report:
    results = [
        announce(attempt(path, partial(check, path, number)), quiet) for number, path in enumerate(paths, 1)
    ]
    return files_report(results)


def files_report(results: list[Result]) -> Report:
    files = []
    for result in results:
        file = {"path": result.name, **outcome(result.status), **result.details}
        if result.status != Status.PASSED:
            file.setdefault("difference", None)
        files.append(file)
    return Report(results, {"files": files})
