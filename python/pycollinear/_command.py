"""The `collinear` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    """Run the program on this process's arguments."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Python's handler would only note the signal, and let the program run on.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_program(os.path.abspath(sys.argv[0]), sys.argv)
