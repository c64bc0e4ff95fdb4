"""Outputs are written whole or not at all."""

import os
import stat
import subprocess
import unittest
from pathlib import Path

import numpy as np
from harness import RoundTripTest


class Outputs(RoundTripTest):
    def setUp(self) -> None:
        super().setUp()
        self.old = self.folder / "old.npy"
        self.old.write_text("old")

    def assert_untouched(self) -> None:
        self.assertEqual(self.old.read_text(), "old")
        self.assertLessEqual(set(os.listdir(self.folder)), {"old.npy", "identity.mlir"})

    def test_a_failed_run_writes_nothing(self) -> None:
        program = Path(__file__).with_name("identity.mlir")
        flags = "--device interp --entry divide --input 1 --input 0"
        flags += " --output old.npy --output new.npy --report report.json"
        run = subprocess.run(["sarek-run", program, *flags.split()], cwd=self.folder)
        self.assertEqual(run.returncode, 1)
        self.assert_untouched()

    def test_one_bad_place_stops_all(self) -> None:
        for second, status, message in (
            ("absent/y.npy", 2, "cannot write 'absent/y.npy': No such file or directory"),
            (".", 2, "cannot write '.': Is a directory"),
            ("./old.npy", 2, "'./old.npy' would be written twice"),
            ("/dev/full", 1, "cannot write '/dev/full': No space left on device"),
        ):
            run = self.run_identity(["i32", "i32"], ["1", "2"], ["old.npy", second])
            self.assertIn(message, run.stderr.decode())
            self.assertEqual(run.returncode, status)
            self.assert_untouched()

    def test_links_and_permissions_are_kept(self) -> None:
        self.old.chmod(0o640)
        (self.folder / "link").symlink_to("old.npy")
        (self.folder / "dangling").symlink_to("new.npy")
        self.run_identity(["i32"] * 3, ["1", "2", "3"], ["link", "dangling", "/dev/null"])
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual(np.load(self.old), 1)
        self.assertEqual(np.load(self.folder / "new.npy"), 2)
        self.assertEqual(stat.S_IMODE(self.old.stat().st_mode), 0o640)

    def test_an_input_may_be_replaced(self) -> None:
        name = self.save("x.npy", np.arange(100_000))
        self.run_identity(["tensor<?xi32>"], [name], [name])
        self.assert_same(np.load(self.folder / name), np.arange(100_000, dtype="i4"))

    def test_sarek_opt_replaces_its_input_only_on_success(self) -> None:
        command = ["sarek-opt", self.old, "-o", self.old]
        self.assertEqual(subprocess.run(command).returncode, 1)
        self.assert_untouched()
        self.old.write_text("func.func @f() { return }")
        subprocess.run(command, check=True)
        self.assertRegex(self.old.read_text(), r"^module {\s+func.func @f")


if __name__ == "__main__":
    unittest.main()
