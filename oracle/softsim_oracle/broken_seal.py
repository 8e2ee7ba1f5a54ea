"""The error for a file whose seal is broken.

The seal is reported last (spec 6.5), so the file is still replayed. It fails however that ends, which decides
only how much the message can say. Remedies that suit only a sound file, such as to install a newer oracle,
are left out.
"""

from .errors import AddedAttributes, BadInput, Failure, OracleError, Unopenable
from .quarantine import Crashed, Unfinished
from .runfile import GET_IT_AGAIN

_BROKEN = "seal is broken: the file is damaged, or was edited in place"


def diagnose(error: OracleError | None) -> OracleError:
    """Leads with `error`, the first other fault, if the replay found one."""
    if error is None:
        return Failure(f"the replay and the content hash agree, but the {_BROKEN}")
    if isinstance(error, Unopenable):
        return BadInput(f"its {_BROKEN}, and HDF5 cannot open it. {GET_IT_AGAIN}")
    if isinstance(error, BadInput):
        fault = "its format or format_version is unreadable, or not that of a known run file"
    elif isinstance(error, AddedAttributes | Crashed | Unfinished):
        fault = error.fault
    else:
        fault = str(error).removesuffix(".")
    failure = Failure(f"{fault}. Its {_BROKEN}")
    failure.difference = error.difference
    return failure
