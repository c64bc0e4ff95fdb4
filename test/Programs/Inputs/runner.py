"""Runs a program on NumPy arrays, for tests that work out the right answer themselves."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def run(command: Sequence[str], source: str, inputs: Sequence[Array], results: int) -> list[Array]:
    """`command` is `sarek-run` with its device."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = folder / "program.mlir"
        program.write_text(source)
        line = [*command, str(program)]
        for number, array in enumerate(inputs):
            np.save(folder / f"input{number}.npy", array)
            line += ["--input", str(folder / f"input{number}.npy")]
        outputs = [folder / f"output{number}.npy" for number in range(results)]
        for output in outputs:
            line += ["--output", str(output)]
        if status := subprocess.run(line).returncode:
            sys.exit(f"{source}\n{' '.join(command)} ended with status {status} on this program")
        return [np.load(output) for output in outputs]


def difference(actual: Array, expected: Array) -> str | None:
    """Compares bit for bit, except that any NaN matches any other."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"got {actual.dtype}{actual.shape}, expected {expected.dtype}{expected.shape}"
    actual, expected = actual.ravel(), expected.ravel()
    same = actual == expected
    if actual.dtype.kind == "f":
        same &= np.signbit(actual) == np.signbit(expected)
        same |= np.isnan(actual) & np.isnan(expected)
    if same.all():
        return None
    first = int(np.argmin(same))
    return f"element {first} is {actual[first]}, expected {expected[first]}"


def expect_same(actual: Array, expected: Array, what: str) -> None:
    if how := difference(actual, expected):
        sys.exit(f"{what}: {how}")
