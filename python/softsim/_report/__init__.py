"""A run as one HTML page. docs/report.md says what is on it."""

from softsim._arguments import Path
from softsim._run import Run


def report(run: Run | Path, output: Path) -> None:
    """Write one self-contained page about a run: verdicts, plots and a playback.

    A run file is checked and replayed first. If the replay fails, the page says so, and that is a warning.

    Args:
        run: A run, or the path of a run file.
        output: The page, which is written atomically.

    Raises:
        DamagedRunError: If the file has changed since it was written. No page is written.
        InputError: If it is no run file, or `output` is the same file.
        OSError: If a file cannot be read or written.
    """
    from softsim._report.page import write  # matplotlib and Jinja are slow to import.

    write(run, output)
