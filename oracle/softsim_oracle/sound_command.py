"""The command `sound`: it verifies a run file, and holds a WAV file to that run's sound (spec 21)."""

from functools import partial
from pathlib import Path

import h5py

from . import wav
from .errors import BadInput, Failure, Status
from .file_commands import files_report, verify_file
from .progress import Progress
from .report import Report, Result, announce, attempt, failed
from .runfile import open_bytes
from .samples import make_samples, sample_count
from .strikes import Listener
from .verify import Verified, verify_then
from .wording import count, printable

_REMEDY = ". Check that it was exported from this run, with the same --part, and report a bug if it was."


def check_sound(run: str, path: str, part: str | None, quiet: bool) -> Report:
    """It has a result for the run and then, if that passes, one for the WAV file."""
    heard: list[Listener] = []

    def replay(progress: Progress | None) -> Verified:
        listener = Listener(part)
        verified, filled = verify_then(Path(run), partial(_with_sound, listener), progress, listener.add)
        heard.append(filled)
        return verified

    # The header is read first, so that a mistyped path does not cost a replay.
    if (result := attempt(path, partial(_check_header, path))).status != Status.PASSED:
        return files_report([announce(result, quiet)])
    results = [announce(attempt(run, partial(verify_file, run, replay)), quiet)]
    if heard:
        results.append(announce(attempt(path, partial(_compare, path, heard[0], part)), quiet))
    return files_report(results)


def _with_sound(listener: Listener, _file: h5py.File, verified: Verified) -> tuple[Verified, Listener]:
    """Sends the child's copy of the listener back."""
    if not listener.has_sound:
        raise BadInput("the run has no sound. Give one that has a VR body, a chain or particles.")
    return verified, listener


def _check_header(path: str) -> Result:
    with open_bytes(Path(path), wav.GIVE_A_WAV_FILE) as stream:
        wav.read_header(stream)
    return Result(path, Status.PASSED, "")


def _compare(path: str, listener: Listener, part: str | None) -> Result:
    with open_bytes(Path(path), wav.GIVE_A_WAV_FILE) as stream:
        header = wav.read_header(stream)
        rate_hz, strikes = header.sample_rate, len(listener.strikes)
        samples = sample_count(listener.end_s, rate_hz)
        try:
            wav.compare_header(header, samples)
            blocks = make_samples(listener.strikes, listener.end_s, rate_hz)
            sample_hash = wav.compare_samples(stream, header, blocks)
        except Failure as error:
            return failed(path, error, _REMEDY)
    text = (
        f"PASS {path}: {count(strikes, 'strike')}{'' if part is None else f' of {part}'}, "
        f"{samples} samples at {rate_hz} Hz, sample hash {sample_hash}"
    )
    details = {"strikes": strikes, "samples": samples, "sample_rate_hz": rate_hz, "sample_hash": sample_hash}
    return Result(path, Status.PASSED, printable(text), {"part": part, **details})
