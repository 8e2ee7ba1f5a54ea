"""The process that replays a file whose seal is broken. See `quarantine`."""

import faulthandler
import json
import sys
from dataclasses import asdict
from pathlib import Path

import h5py

from .errors import AddedAttributes, BadInput, OracleError, as_oracle_error
from .progress import Progress
from .runfile import open_hdf5
from .verify import verify_open


def main(path: str, patience_s: float) -> None:
    def restart_watchdog() -> None:
        # It needs neither the GIL, which h5py holds, nor the parent, which may have been killed.
        faulthandler.dump_traceback_later(patience_s, exit=True)

    def progress(done: int, total: int) -> None:
        restart_watchdog()
        _say({"progress": [done, total]})

    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash is expected, and must leave no core file.
    restart_watchdog()
    try:
        file = open_hdf5(Path(path))
    except Exception as error:
        _say({"fault": str(as_oracle_error(error)), "unopenable": isinstance(error, BadInput)})
    else:
        with file:
            _say(_verdict(file, progress))


def _verdict(file: h5py.File, progress: Progress) -> dict[str, object]:
    """Remedies that suit only a sound file, such as to install a newer oracle, are left out."""
    try:
        verify_open(file, progress)
    except BadInput:
        return {"fault": "its format or format_version is unreadable, or not that of a known run file"}
    except AddedAttributes as error:
        return {"fault": error.fault}
    except OracleError as error:
        return {"fault": str(error), "difference": error.difference and asdict(error.difference)}
    except Exception as error:
        return {"fault": f"it cannot be read ({type(error).__name__}: {error})"}
    return {"fault": None}


def _say(message: dict[str, object]) -> None:
    print(json.dumps(message), flush=True)
