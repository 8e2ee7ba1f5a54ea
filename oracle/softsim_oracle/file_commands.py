"""The commands that check a list of files: `verify` and `vectors`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial

from .errors import AddedAttributes, Failure, Status
from .progress import progress_bar
from .report import Report, Result, announce, attempt, failed, outcome
from .vectors import check_vectors
from .verify import verify
from .wording import count, printable

_REMEDY = ". Do not rely on this file. Run its scene again, and report a bug if the new file fails too."


def verify_files(paths: Sequence[str], quiet: bool) -> Report:
    def check(path: str, number: int) -> Result:
        try:
            with progress_bar(path, "file", number, len(paths)) as progress:
                verified = verify(path, progress)
        except Failure as error:
            return failed(path, error, "" if isinstance(error, AddedAttributes) else _REMEDY)
        synthetic = " The input is synthetic, not a recording." if verified.synthetic else ""
        parts, analysis = count(verified.points, "point"), " and the ringdown and deadzone"
        if verified.chains:
            parts += f", {count(verified.chains, 'chain')}"
            analysis = ", the model and the ringdown, deadzone and clipping"
        if verified.rigid_bodies:
            parts += f", a VR body of {count(verified.rigid_bodies, 'moving part')}"
        for number, noun in (verified.particles, "particle"), (verified.tissues, "tissue"):
            parts += f", {count(number, noun)}" if number else ""
        text = (
            f"PASS {printable(path)}: {count(verified.ticks, 'tick')}, {parts}, "
            f"{verified.words_compared} words compared, final hash {verified.final_hash}\n"
            f"  The findings{analysis} analysis are covered only by the content hash."
            f"{synthetic}"
        )
        return Result(path, Status.PASSED, text, asdict(verified))

    return _check_each(paths, check, quiet)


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
    files = []
    for result in results:
        file = {"path": result.name, **outcome(result.status), **result.details}
        if result.status != Status.PASSED:
            file.setdefault("difference", None)
        files.append(file)
    return Report(results, {"files": files})
