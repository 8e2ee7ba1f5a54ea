"""Finding out what else is wrong with a file whose seal is broken, without handing it to HDF5 here.

HDF5 trusts its index of chunks: one flipped bit that leaves a chunk shorter than its checksum is a
segmentation fault. But the seal is reported last (spec 6.5), so the file must still be replayed. A child
process does that. The file fails however the child ends, which decides only how much the message can say.

The child, `quarantine_child`, writes a JSON object on each line: any number with `progress`, then a verdict.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from .compare import Difference
from .errors import BadInput, Failure, OracleError
from .progress import Progress
from .runfile import GET_IT_AGAIN

_BROKEN = "seal is broken: the file is damaged, or was edited in place"
_PATIENCE_S = 30.0  # How long the child may go without progress.
_BYTES_PER_EXTRA_S = 5e6  # It shows none while it computes the content hash.
# The child takes this process's path, so that it runs the same oracle and nothing from the working folder.
_START = (
    f"import sys; sys.path[:] = sys.argv[3:]; from {__package__}.quarantine_child import main; "
    "main(sys.argv[1], float(sys.argv[2]))"
)


def diagnose(path: Path, progress: Progress | None) -> OracleError:
    """The error for a file whose seal is broken. It leads with the fault that spec 6.5 puts first."""
    verdict = _ask_child(path, progress)
    if verdict.get("unopenable"):
        return BadInput(f"its {_BROKEN}, and HDF5 cannot open it. {GET_IT_AGAIN}")
    if verdict["fault"] is None:
        return Failure(f"the replay and the content hash agree, but the {_BROKEN}")
    failure = Failure(f"{verdict['fault'].removesuffix('.')}. Its {_BROKEN}")
    if (difference := verdict.get("difference")) is not None:
        failure.difference = Difference(**difference | {"index": tuple(difference["index"])})
    return failure


def _ask_child(path: Path, progress: Progress | None) -> dict[str, Any]:
    try:
        patience_s = _PATIENCE_S + path.stat().st_size / _BYTES_PER_EXTRA_S
        child = subprocess.Popen(
            [sys.executable, "-c", _START, str(path), str(patience_s), *map(str, sys.path)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        return {"fault": f"no process could be started to replay it ({error.strerror or error})"}
    with child:
        try:
            for line in child.stdout or ():
                try:
                    message: dict[str, Any] = json.loads(line)
                    if "progress" not in message:
                        return message
                except ValueError:  # Half a line from a child that died, or the greeting of a site's hook.
                    continue
                if progress is not None:
                    progress(*message["progress"])
        finally:
            child.kill()
    return {"fault": "the process that read it crashed or hung"}
