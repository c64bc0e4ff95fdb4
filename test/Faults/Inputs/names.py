"""A name that would be code in each language that Sarek writes stays a name.

names.py COMMAND... -- TEST...
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

SAREK_RUN = sys.argv[1 : sys.argv.index("--")]
NAME = "../*/ \"'`$(ls)` %s%n {} {0} ??/ \\\n#error \x00é"
FILE = "*\"'$(ls) %s%n {0}\n#error.mlir"
NOT_UTF8 = r'"\FF"'


def quoted(name: str) -> str:
    return '"' + "".join(f"\\{byte:02X}" for byte in name.encode()) + '"'


PROGRAM = """
!R = !sarek.record<NAME, NAME: i32, NOT_UTF8: i32>
sarek.kernel @KERNEL(%rs: memref<?x!R>, %xs: memref<?xi32>) {
  %i = sarek.global_id x
  %r = memref.load %rs[%i] : memref<?x!R>
  %x = sarek.get %r[NAME] : !R
  %zero = arith.constant 0 : i32
  %fits = arith.cmpi sge, %x, %zero : i32
  cf.assert %fits, MESSAGE
  memref.store %x, %xs[%i] : memref<?xi32>
  sarek.return
}
func.func @NAME(%rs: memref<?x!R>, %xs: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %xs, %c0 : memref<?xi32>
  sarek.launch @KERNEL range(%n) args(%rs, %xs : memref<?x!R>, memref<?xi32>)
  return
}
func.func @main(%x: i32, %xs: memref<?xi32>) -> (memref<?x!R>, memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rs = memref.alloc(%c1) : memref<?x!R>
  %r = sarek.make(%x, %x) : !R
  memref.store %r, %rs[%c0] : memref<?x!R>
  func.call @NAME(%rs, %xs) : (memref<?x!R>, memref<?xi32>) -> ()
  return %rs, %xs : memref<?x!R>, memref<?xi32>
}
"""
MESSAGE = NAME.replace("\x00", "")


class NamesTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        source = PROGRAM.replace("NOT_UTF8", NOT_UTF8).replace("MESSAGE", quoted(MESSAGE))
        source = source.replace("KERNEL", quoted(NAME + "k")).replace("NAME", quoted(NAME))
        (self.folder / FILE).write_text(source)

    def start(self, *command: str | Path, status: int = 0) -> str:
        run = subprocess.run(command, cwd=self.folder, capture_output=True)
        said = (run.stdout + run.stderr).decode(errors="replace")
        self.assertEqual(run.returncode, status, said)
        return said


class Running(NamesTest):
    def test_results_and_errors(self) -> None:
        run = (*SAREK_RUN, FILE)
        self.start(*run, "--input=7", "--input=[0]", "--output=rs.npy", "--output=xs.npy")
        records = np.load(self.folder / "rs.npy")
        self.assertEqual((records.dtype.names, records.tolist()), ((NAME, "\xff"), [(7, 7)]))
        self.assertEqual(np.load(self.folder / "xs.npy").tolist(), [7])

        said = self.start(*run, "--input=-1", "--input=[0]", status=1)
        self.assertIn(f"{FILE}:9:3: error: assertion failed: {MESSAGE}", said)


class Exporting(NamesTest):
    def export(self, language: str, *flags: str) -> list[Path]:
        self.start("sarek-compile", FILE, "--emit", language, "-o", "out", *flags)
        self.assertEqual(set(os.listdir(self.folder)), {FILE, "out"})
        return sorted((self.folder / "out").iterdir())

    def export_kernel(self, language: str) -> Path:
        files = self.export(language)
        manifest = json.loads((self.folder / "out" / "manifest.json").read_text())
        self.assertIn(NAME + "k", manifest["kernels"][0]["name"])
        self.assertIn(f"{FILE}:9:3", [check["location"] for check in manifest["checks"]])
        listed = [kernel["file"] for kernel in manifest["kernels"]]
        self.assertEqual([file.name for file in files], sorted([*listed, "manifest.json"]))
        self.assertRegex(listed[0], r"^\w+\.\w+$")
        return self.folder / "out" / listed[0]

    def test_ptx(self) -> None:
        kernel = self.export_kernel("ptx")
        self.assertNotIn("#error", kernel.read_text())
        if shutil.which("ptxas"):
            self.start("ptxas", "-arch=sm_75", kernel, "-o", os.devnull)

    def test_glsl(self) -> None:
        kernel = self.export_kernel("glsl")
        self.start("glslangValidator", "--target-env", "vulkan1.1", kernel, "-o", os.devnull)

    def test_library(self) -> None:
        (header,) = [file for file in self.export("library") if file.suffix == ".h"]
        self.start(os.environ["CC"], "-xc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", header)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[sys.argv.index("--") :])
