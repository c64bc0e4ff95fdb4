"""The disk cache, as sarek-run uses it: cache.py COMMAND... -- TEST..."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

SAREK_RUN = sys.argv[1 : sys.argv.index("--")]

# Each branch has a kernel of its own.
PROGRAM = """
func.func @main(%xs: tensor<?xi32>, %divide: i1) -> tensor<?xi32> {
  %k = sarek.intrinsic "Mine.factor"() : () -> i32
  %ys = scf.if %divide -> tensor<?xi32> {
    %quotients = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
      %y = arith.divsi %k, %x : i32
      sarek.yield %y : i32
    }
    scf.yield %quotients : tensor<?xi32>
  } else {
    %products = sarek.map ins(%xs : tensor<?xi32>) -> tensor<?xi32> (%x: i32) {
      %y = arith.muli %k, %x : i32
      sarek.yield %y : i32
    }
    scf.yield %products : tensor<?xi32>
  }
  return %ys : tensor<?xi32>
}
func.func @other(%xs: tensor<?xi32>, %divide: i1) -> tensor<?xi32> {
  return %xs : tensor<?xi32>
}
"""
FILTER = """
func.func @main(%xs: tensor<?xi32>, %least: i32) -> tensor<?xi32> {
  %kept = sarek.filter ins(%xs : tensor<?xi32>) (%x: i32) {
    %isKept = arith.cmpi sge, %x, %least : i32
    sarek.yield %isKept : i1
  }
  return %kept : tensor<?xi32>
}
"""
LIBRARY = """
module @Mine {
  func.func @factor() -> i32 {
    %k = arith.constant 6 : i32
    return %k : i32
  }
}
"""


class CacheTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "new" / "cache"
        self.environment = os.environ | {"SAREK_CACHE_DIR": str(self.cache)}
        self.environment.pop("SAREK_CACHE_SIZE", None)
        (self.folder / "a.mlir").write_text(PROGRAM)
        (self.folder / "mine.mlir").write_text(LIBRARY)

    def start(
        self, *flags: str, file: str = "a.mlir", xs: str = "[2, 3]", divide: int = 0, **how: Any
    ) -> subprocess.CompletedProcess[str]:
        command = [*SAREK_RUN, file, "--library=mine.mlir", f"--input={xs}", f"--input={divide}"]
        command += ["--report=/dev/stdout", *flags]
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, **how
        )

    def hits(self, *flags: str, prints: str = "[12, 18]", **how: Any) -> bool:
        run = self.start(*flags, **how)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        result, report = run.stdout.split("\n", 1)
        self.assertEqual(result, prints)
        return bool(json.loads(report)["cached"])

    def entries(self) -> list[Path]:
        return sorted(self.cache.glob("*.sarek*"))


class Entries(CacheTest):
    def test_a_later_process_adds_the_kernels_that_it_launches(self) -> None:
        self.assertFalse(self.hits())
        self.assertFalse(self.hits(divide=1, prints="[3, 2]"))
        self.assertTrue(self.hits(divide=1, prints="[3, 2]"))
        self.assertTrue(self.hits(xs="[1]", prints="[6]"))
        self.assertRegex(self.start(xs="[0]", divide=1).stderr, r"^a\.mlir:6:12: error: .*zero")

    def test_a_later_process_can_add_a_kernel_that_calls_intrinsics(self) -> None:
        (self.folder / "filter.mlir").write_text(FILTER)
        self.assertFalse(self.hits(file="filter.mlir", xs="[]", prints="[]"))
        self.assertFalse(self.hits(file="filter.mlir", xs="[2, -1, 3]", prints="[2, 3]"))


class Keys(CacheTest):
    def test_any_change_compiles_again(self) -> None:
        self.assertFalse(self.hits())
        self.assertFalse(self.hits("--unchecked"))
        self.assertFalse(self.hits("--entry=other", prints="[2, 3]"))
        (self.folder / "b.mlir").write_text(PROGRAM)
        self.assertRegex(self.start(file="b.mlir", xs="[0]", divide=1).stderr, r"^b\.mlir:6:12")
        self.assertTrue(self.hits("--threads=1"))

        (self.folder / "mine.mlir").write_text(LIBRARY.replace("6", "7"))
        self.assertFalse(self.hits(prints="[14, 21]"))
        (self.folder / "a.mlir").write_text(PROGRAM.replace("muli", "addi"))
        self.assertFalse(self.hits(prints="[9, 10]"))

    def test_no_cache_neither_writes_nor_reads(self) -> None:
        self.assertFalse(self.hits("--no-cache"))
        self.assertFalse(self.cache.exists())
        self.hits()
        self.assertFalse(self.hits("--no-cache"))
        self.assertIn("remark", self.start("--explain").stderr)


class Folder(CacheTest):
    def test_damaged_entries_are_rebuilt(self) -> None:
        self.hits()
        first, second = self.entries()
        for entry, other in ((first, second), (second, first)):
            whole = entry.read_bytes()
            flipped = bytearray(whole)
            flipped[len(whole) // 2] ^= 1
            for damaged in (b"", whole[:-1], bytes(flipped), other.read_bytes()):
                entry.write_bytes(damaged)
                self.assertFalse(self.hits())
        self.assertTrue(self.hits())

    def test_processes_race(self) -> None:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda _: self.hits(), range(6)))
        self.assertTrue(self.hits())
        self.assertEqual({entry.suffix for entry in self.entries()}, {".sarek"})

    def test_the_least_recently_used_go_first(self) -> None:
        self.hits()
        for entry in self.entries():
            os.utime(entry, (1, 1))
        others = [self.cache / f"{number:064x}.sarek" for number in range(100)]
        half_written, foreign = self.cache / f"{0:064x}.sarek.12.34", self.cache / "notes.txt"
        for age, file in enumerate([*reversed(others), half_written, foreign]):
            file.write_bytes(bytes(4096))
            os.utime(file, (1000 - age, 1000 - age))
        self.assertTrue(self.hits())

        self.environment["SAREK_CACHE_SIZE"] = "0.0625M"
        self.hits("--unchecked")
        self.assertLessEqual(sum(entry.stat().st_size for entry in self.entries()), 64 << 10)
        self.assertTrue(self.hits())
        kept = [file.exists() for file in (others[-1], foreign, others[0], half_written)]
        self.assertEqual(kept, [True, True, False, False])

    def test_a_folder_that_cannot_be_made_is_skipped(self) -> None:
        self.cache.parent.write_text("a file")
        self.assertFalse(self.hits())

    def test_no_room_to_write(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assertFalse(self.hits(preexec_fn=limit))
        self.assertEqual(self.entries(), [])

    def test_what_others_can_write_is_not_loaded(self) -> None:
        self.hits()
        self.assertEqual(self.cache.stat().st_mode & 0o777, 0o700)
        self.cache.chmod(0o777)
        self.assertFalse(self.hits())
        self.cache.chmod(0o555)
        self.assertTrue(self.hits())
        self.cache.chmod(0o700)
        self.entries()[0].chmod(0o666)
        self.assertFalse(self.hits())

    def test_the_default_is_the_users_cache_folder(self) -> None:
        del self.environment["SAREK_CACHE_DIR"]
        self.environment |= {"HOME": str(self.folder), "XDG_CACHE_HOME": ""}
        self.hits()
        self.environment |= {"HOME": "/", "XDG_CACHE_HOME": str(self.folder / ".cache")}
        self.assertTrue(self.hits())
        self.assertTrue((self.folder / ".cache" / "sarek" / "programs").is_dir())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[sys.argv.index("--") :])
