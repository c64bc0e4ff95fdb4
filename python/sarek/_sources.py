"""The source of functions that come from other processes, whose files may not be here."""

from __future__ import annotations

import hashlib
import linecache
import sys
from types import CodeType

_files: dict[CodeType, str] = {}
"""Code objects that differ only in their file are equal."""


def file_of(code: CodeType) -> str:
    """`cloudpickle` drops the file's name, even from a class that comes back to its own process."""
    file = code.co_filename
    return _files.get(code, file) if file == "<dynamic-code>" else file


def text_of(file: str) -> str:
    if file == "<string>" and "-c" in sys.orig_argv[:-1]:
        return sys.orig_argv[sys.orig_argv.index("-c") + 1]
    return "".join(linecache.getlines(file))


def send(code: CodeType) -> tuple[str, str]:
    """The name and the text of the code's file."""
    file = _files[code] = file_of(code)
    return file, text_of(file)


def receive(code: CodeType, file: str, text: str) -> CodeType:
    """The same code, in a file that `linecache` has this text for."""
    if text and text != (present := text_of(file)):
        if present or file == "<string>":
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
            file = f"{file} (pickled as {digest[:8]})"
        # With no time, the entry is never compared with a file.
        lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
        linecache.cache[file] = len(text), None, lines, file
    _files[code] = file
    return _moved(code, file)


def _moved(code: CodeType, file: str) -> CodeType:
    constants = (_moved(c, file) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_filename=file, co_consts=tuple(constants))
