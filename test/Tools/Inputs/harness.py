"""Sends values through sarek-run, by way of a program that returns its arguments."""

import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class RoundTripTest(unittest.TestCase):
    """Each test has a folder of its own, in which sarek-run is started."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" 100%")))

    def save(self, name: str, array: Array) -> str:
        with (self.folder / name).open("wb") as file:
            np.save(file, array)
        return name

    def run_identity(
        self,
        types: Sequence[str],
        inputs: Sequence[str],
        outputs: Sequence[str] = (),
        stdin: bytes = b"",
        result_attributes: str = "",
    ) -> subprocess.CompletedProcess[bytes]:
        names = [f"%x{i}" for i in range(len(types))]
        arguments = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
        results = ", ".join(f"{type_} {result_attributes}" for type_ in types)
        (self.folder / "identity.mlir").write_text(
            f"func.func @main({arguments}) -> ({results}) {{\n"
            f"  return {', '.join(names)} : {', '.join(types)}\n}}\n",
            encoding="utf-8",
        )
        command = ["sarek-run", "identity.mlir", "--device", "interp"]
        command += [f"--input={value}" for value in inputs]
        command += [f"--output={name}" for name in outputs]
        return subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True)

    def through(self, types: Sequence[str], inputs: Sequence[Array | str]) -> list[Array]:
        """The results as NumPy loads them. A string is given to --input as it is."""
        values = [x if isinstance(x, str) else self.save(f"in{i}", x) for i, x in enumerate(inputs)]
        outputs = [f"out{i}.npy" for i in range(len(types))]
        run = self.run_identity(types, values, outputs)
        self.assertEqual(run.returncode, 0, run.stderr)
        return [np.load(self.folder / name, max_header_size=1 << 24) for name in outputs]

    def printed(self, type_: str, value: Array | str) -> str:
        run = self.run_identity([type_], [self.as_input(value)])
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout.decode().strip()

    def assert_refused(self, type_: str, value: Array | str | bytes, message: str) -> None:
        run = self.run_identity([type_], [self.as_input(value)])
        self.assertIn(message, run.stderr.decode(errors="replace"))
        self.assertEqual(run.returncode, 2)

    def assert_same(self, actual: Array, expected: Array) -> None:
        self.assertEqual((actual.dtype, actual.shape), (expected.dtype, expected.shape))
        self.assertEqual(actual.tobytes(), expected.tobytes())

    def as_input(self, value: Array | str | bytes) -> str:
        if isinstance(value, bytes):
            (self.folder / "x.npy").write_bytes(value)
            return "x.npy"
        return value if isinstance(value, str) else self.save("x.npy", value)
