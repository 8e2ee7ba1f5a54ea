"""The `corpus` command: checking golden cases, updating them, or holding run files to them."""

from functools import partial
from pathlib import Path

from . import atomic, corpus
from .corpus_runs import RunFolder
from .errors import Failure, OracleError, Status
from .progress import progress_bar
from .report import Details, Report, Result, announce, attempt, failed, outcome
from .wording import count, printable

_NOT_A_CASE = (
    "it is not named NAME.json, so it would never be checked. Rename it, or move it out of the folder."
)


def run_corpus(folder: str, update: bool, runs_folder: str | None, quiet: bool) -> Report:
    places: Details = {"path": folder} if runs_folder is None else {"path": folder, "runs": runs_folder}
    subject, runs = folder, None
    try:
        paths, strays = corpus.find_cases(Path(folder)), corpus.find_strays(Path(folder))
        if runs_folder is not None:
            subject = runs_folder
            runs = RunFolder(Path(runs_folder))
    except OracleError as error:
        result = announce(failed(subject, error), quiet)
        return Report([result], {**places, "message": result.text, "cases": []})
    if update:
        atomic.sweep(paths[0].parent)  # Even if no case then needs writing.

    def check(path: Path, number: int) -> Result:
        name = path.stem
        with progress_bar(name, "case", number, len(paths)) as progress:
            if update:
                updated = corpus.update_case(path, progress)
                word = "UPDATED" if updated else "UNCHANGED"
                return Result(name, Status.PASSED, f"{word} {printable(name)}", {"updated": updated})
            golden = corpus.check_case(path, progress)
            if runs is not None:
                runs.check(name, golden, progress)
        return Result(name, Status.PASSED, f"PASS {printable(name)}")

    cases = [
        announce(attempt(path.stem, partial(check, path, number)), quiet)
        for number, path in enumerate(paths, 1)
    ]
    faults = [(f"golden/{path.name}", Failure(_NOT_A_CASE)) for path in strays]
    if runs is not None:
        faults += runs.faults([path.stem for path in paths])
    results = cases + [announce(failed(name, error), quiet) for name, error in faults]

    passes = [result.status for result in cases].count(Status.PASSED)
    message = f"{passes} of {count(len(cases), 'case')} {'up to date' if update else 'passed'}"
    if runs is not None:
        places["runs_compared"] = runs.compared
        message += f", {count(runs.compared, 'run file')} compared"
    if faults:
        message += f", {count(len(faults), 'other check')} failed"
    if not quiet:
        print(message)
    listed = [{"name": result.name, **outcome(result.status), **result.details} for result in results]
    return Report(results, {**places, "message": message, "cases": listed})
