"""Python's exceptions for the errors of the C interface."""

from __future__ import annotations

import linecache
import os
import re
import sys
import warnings
from types import FrameType

from ._translation import THE_CALL, CompileError


class DeviceError(RuntimeError):
    """A device is missing, or its driver has failed."""

    __module__ = "sarek"


class CopyWarning(UserWarning):
    """The same host array is being copied to a GPU again and again."""

    __module__ = "sarek"


_BY_KIND: dict[int, type[Exception]] = {
    1: IndexError,
    2: ZeroDivisionError,
    3: ValueError,
    4: AssertionError,
    5: MemoryError,
    6: DeviceError,
    7: CompileError,
}
_NAMES_ITS_CLASS = r"(?s)(?:assertion failed: )?(\w+)(?:: (.*))?"


def exception_for(
    kind: int, message: str, text: str, file: str, line: int, column: int
) -> Exception:
    cls = _BY_KIND.get(kind, RuntimeError)
    if cls is CompileError and not file.endswith(".py") and text.count("\n") > 1:
        # The compiler has quoted the source itself, and may have notes.
        return cls(text.rstrip())
    if named := re.fullmatch(_NAMES_ITS_CLASS, message):
        builtin = getattr(sys.modules["builtins"], named[1], None)
        if isinstance(builtin, type) and issubclass(builtin, Exception):
            cls, message = builtin, named[2] or named[1]
    if file == THE_CALL:
        file, line, column = *_line_of_call(), 0
    return cls(f"{file}:{line}: {message}{_quote(file, line, column)}" if line else message)


def as_shown(error: Exception) -> Exception:
    """An error of the front end's, with a public class and the user's line."""
    file, line = _line_of_call()
    text = re.sub(
        f"{THE_CALL}:1:1(.*)",
        lambda rest: f"{file}:{line}{rest[1]}{_quote(file, line, 0)}",
        str(error),
    )
    if isinstance(error, CompileError):
        return CompileError(text)
    error.args = (text,)
    return error.with_traceback(None)


def _quote(file: str, line: int, column: int) -> str:
    source = linecache.getline(file, line).rstrip()
    code = source.lstrip()
    if not code:
        return ""
    caret = column - 1 - (len(source) - len(code))
    return f"\n    {code}" + (f"\n    {' ' * caret}^" if 0 <= caret < len(code) else "")


def _caller() -> tuple[FrameType, int]:
    """The innermost frame that is not the package's own, and how many lie inside it."""
    package = os.path.dirname(__file__) + os.sep
    frame, level = sys._getframe(), 0
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    return frame, level


def _line_of_call() -> tuple[str, int]:
    frame, _ = _caller()
    return frame.f_code.co_filename, frame.f_lineno


def warn_at_call(warning: Warning) -> None:
    warnings.warn(warning, stacklevel=_caller()[1])
