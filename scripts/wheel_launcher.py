"""The `softsim` command of a wheel. The program itself lies beside the libraries that it loads."""

import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    os.execv(os.path.join(os.path.dirname(__file__), "softsim.scripts", "softsim"), sys.argv)
