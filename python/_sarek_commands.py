"""The wheel's commands. They stand outside the package, so that they start without importing it."""

import os
import signal
import sys
from typing import NoReturn


def _become(tool: str) -> NoReturn:
    # Python ignores these, and the tool would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    path = os.path.join(os.path.dirname(__file__), "sarek", "bin", tool)
    os.execv(path, [path, *sys.argv[1:]])


def sarek_compile() -> NoReturn:
    _become("sarek-compile")


def sarek_opt() -> NoReturn:
    _become("sarek-opt")


def sarek_run() -> NoReturn:
    _become("sarek-run")
