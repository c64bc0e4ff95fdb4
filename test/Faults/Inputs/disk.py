"""A disk that fails, and signals in the middle of a write: disk.py FAILING_DISK.so"""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np

FAILING_DISK = sys.argv.pop(1)
PROGRAMS = Path(__file__).with_name("programs.mlir")
# Each of the two outputs has 4128 bytes.
WRITE_TWO = "--device interp --entry twice --input random:1000 --output a.npy --output b.npy"
IN_THE_SECOND = 6000


class DiskTest(unittest.TestCase):
    def setUp(self) -> None:
        self.disk = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def start(
        self, flags: str, tool: str = "sarek-run", how: Any = None, **settings: object
    ) -> subprocess.CompletedProcess[str]:
        variables = {"LD_PRELOAD": FAILING_DISK, "DISK": self.disk, **settings}
        return subprocess.run(
            [tool, PROGRAMS, *flags.split()],
            cwd=self.disk,
            env=os.environ | {name: str(value) for name, value in variables.items()},
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | (how or {}),
        )


class Outputs(DiskTest):
    def setUp(self) -> None:
        super().setUp()
        (self.disk / "a.npy").write_text("old")

    def assert_untouched(self) -> None:
        self.assertEqual(os.listdir(self.disk), ["a.npy"])
        self.assertEqual((self.disk / "a.npy").read_text(), "old")

    def assert_written(self) -> None:
        self.assertEqual(sorted(os.listdir(self.disk)), ["a.npy", "b.npy"])
        for name in ("a.npy", "b.npy"):
            self.assertEqual(np.load(self.disk / name).shape, (1000,))

    def has_nameless_files(self) -> bool:
        try:
            os.close(os.open(self.disk, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            return False
        return True

    def test_a_full_disk(self) -> None:
        for kind in ({}, {"DISK_NAMES_ALL": 1}):
            run = self.start(WRITE_TWO, DISK_ROOM=IN_THE_SECOND, **kind)
            self.assertIn("cannot write 'b.npy': No space left on device", run.stderr)
            self.assertEqual(run.returncode, 1)
            self.assert_untouched()

    def test_a_full_disk_stops_an_export(self) -> None:
        run = self.start("--emit spirv --entry main -o .", "sarek-compile", DISK_ROOM=100)
        self.assertIn("No space left on device", run.stderr)
        self.assertEqual(run.returncode, 2)
        self.assert_untouched()

    def test_a_full_disk_behind_standard_output(self) -> None:
        with open("/dev/full", "w") as full:
            run = self.start("--device interp --input [1]", how={"stdout": full})
            self.assertIn("cannot print the results: No space left on device", run.stderr)
            self.assertEqual(run.returncode, 1)

            flags = "--device cpu --entry greet --input 7 --output a.npy"
            run = self.start(flags, how={"stdout": full})
            self.assertIn("warning: some of what the program printed", run.stderr)
            self.assertEqual(np.load(self.disk / "a.npy"), 7)

    def test_a_limit_on_the_size_of_files(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        run = self.start(WRITE_TWO, how={"preexec_fn": limit})
        self.assertIn("cannot write 'a.npy': File too large", run.stderr)
        self.assert_untouched()

    def test_a_signal_during_a_write(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            run = self.start(
                WRITE_TWO, DISK_ROOM=IN_THE_SECOND, DISK_SIGNAL=number.value, DISK_NAMES_ALL=1
            )
            self.assertEqual((run.returncode, run.stderr), (-number, ""))
            self.assert_untouched()

    def test_a_kill_during_a_write(self) -> None:
        run = self.start(WRITE_TWO, DISK_ROOM=IN_THE_SECOND, DISK_SIGNAL=signal.SIGKILL.value)
        self.assertEqual(run.returncode, -signal.SIGKILL)
        if not self.has_nameless_files():
            for hidden in self.disk.glob(".sarek-*"):
                hidden.unlink()
        self.assert_untouched()

    def test_a_signal_waits_until_all_files_are_in_place(self) -> None:
        run = self.start(WRITE_TWO, DISK_RENAME_SIGNAL=signal.SIGINT.value)
        self.assertEqual(run.returncode, -signal.SIGINT)
        self.assert_written()

    def test_an_ignored_signal_stays_ignored(self) -> None:
        run = self.start(
            WRITE_TWO,
            how={"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)},
            DISK_ROOM=IN_THE_SECOND,
            DISK_SIGNAL=signal.SIGHUP.value,
            DISK_NAMES_ALL=1,
        )
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assert_written()


class Cache(DiskTest):
    def compile(self, flags: str = "", **settings: object) -> subprocess.CompletedProcess[str]:
        flags += " --device cpu --input [1,2] --report /dev/stdout"
        return self.start(flags, SAREK_CACHE_DIR=self.disk, SAREK_CACHE_SIZE="1G", **settings)

    def hits(self, flags: str = "", **settings: object) -> bool:
        run = self.compile(flags, **settings)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        result, report = run.stdout.split("\n", 1)
        self.assertEqual(result, "[2, 4]")
        return bool(json.loads(report)["cached"])

    def test_a_full_or_read_only_disk_is_still_read(self) -> None:
        self.hits()
        entries = sorted(self.disk.glob("*.sarek*"))
        for fault in ({"DISK_ROOM": 100}, {"DISK_READ_ONLY": 1}):
            self.assertFalse(self.hits("--unchecked", **fault))
            self.assertTrue(self.hits(**fault))
            self.assertEqual(sorted(self.disk.glob("*.sarek*")), entries)

    def test_a_kill_during_a_write(self) -> None:
        run = self.compile(DISK_ROOM=100, DISK_SIGNAL=signal.SIGKILL.value)
        self.assertEqual(run.returncode, -signal.SIGKILL)
        self.assertEqual(list(self.disk.glob("*.sarek")), [])
        self.assertFalse(self.hits())
        self.assertTrue(self.hits())


if __name__ == "__main__":
    # A shell starts a background job with this one ignored, which children would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    unittest.main()
