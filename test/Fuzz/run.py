"""Runs libFuzzer targets, one at a time, from seeds that are drawn from the tests and examples."""

import argparse
import hashlib
import io
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from sanitized_environment import sanitized_environment

SOURCE = Path(__file__).resolve().parents[2]
LONGEST_INPUT = 8192
CHECKSUM_BYTES = 56


def texts(*patterns: str) -> Iterator[str]:
    for folder in ("examples", "test"):
        for pattern in patterns:
            for file in sorted((SOURCE / folder).rglob(pattern)):
                yield file.read_text(encoding="utf-8", errors="replace")


def syntax_seeds(sarek_run: Path) -> Iterator[bytes]:
    """Each function, after the aliases of its file, and each part of a file that is split."""
    for text in texts("*.mlir"):
        for part in text.split("// -----"):
            code = re.sub(r"(?m)^\s*//.*\n", "", part)
            aliases = "".join(re.findall(r"(?m)^[!#].*\n", code))
            yield code.encode()
            for function in re.findall(r"(?ms)^(?:func\.func|sarek\.kernel) .*?^}", code):
                yield (aliases + function).encode()


def literal_seeds(sarek_run: Path) -> Iterator[bytes]:
    for text in texts("*.mlir", "*.test"):
        for quoted, bare in re.findall(r"--input[ =](?:'([^']*)'|(\S+))", text):
            yield (quoted or bare).encode()
    yield b"[{x: 1, 'y z': (2.5, true)}]"
    yield b"[Maybe(Set(true)), Maybe(Unset)]"


def npy_seeds(sarek_run: Path) -> Iterator[bytes]:
    scalars = ["?", "i1", ">u2", "<i4", "u8", "f2", ">f4", "f8", "V2", "c8"]
    structures = [
        np.dtype("f4,i4"),
        np.dtype([("x", "f4"), (("title", "y"), ">f8")]),
        np.dtype([("x", "i1"), ("y z", "f8,?")], align=True),
        np.dtype([("tag", "i4"), ("payload", "V8")]),
        np.dtype([("tag", "u1"), ("payload", "u1", (8,))]),
    ]
    for dtype in [*map(np.dtype, scalars), *structures]:
        for number, shape in enumerate([(), (3,), (2, 0), (2, 3), (3, 2, 2)]):
            file = io.BytesIO()
            array = np.zeros(shape, dtype, order="F" if number % 2 == 0 else "C")
            np.lib.format.write_array(file, array, version=(1 + number % 3, 0))
            yield file.getvalue()


def cache_seeds(sarek_run: Path) -> Iterator[bytes]:
    """The entries that a few of the tests' programs leave, without their checksums."""
    programs = [
        "test/Tools/Inputs/identity.mlir --input [1]",
        "test/Programs/Checks/sizes.mlir --entry iota --input 3",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for program in programs:
            for device in ("cpu", "vulkan"):
                subprocess.run(
                    [sarek_run, *shlex.split(program), "--device", device],
                    cwd=SOURCE,
                    env=os.environ | {"SAREK_CACHE_DIR": folder},
                    capture_output=True,
                    check=device == "cpu",
                )
        for entry in Path(folder).glob("*.sarek"):
            yield entry.read_bytes()[CHECKSUM_BYTES:]


SEEDS: dict[str, Callable[[Path], Iterator[bytes]]] = {
    "Syntax": syntax_seeds,
    "Literal": literal_seeds,
    "Npy": npy_seeds,
    "Cache": cache_seeds,
}


def fuzz(target: str, build: Path, sarek_run: Path, seconds: int) -> bool:
    folder = build / "fuzz" / target
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[target](sarek_run):
        if len(seed) <= LONGEST_INPUT:
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    command = [
        str(build / "libexec" / f"{target}Fuzzer"),
        f"-max_total_time={seconds}",
        f"-max_len={LONGEST_INPUT}",
        "-timeout=60",
        f"-artifact_prefix={folder}/",
        str(corpus),
    ]
    environment = os.environ | sanitized_environment(str(build))
    environment["SAREK_CACHE_DIR"] = str(folder / "cache")
    log = folder / "log"
    with log.open("wb") as output:
        passed = subprocess.run(command, stderr=output, env=environment).returncode == 0
    last_line = log.read_text(errors="replace").splitlines()[-1]
    print(f"{target}: {last_line}" if passed else f"{target} failed: see {log}", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build that has the fuzzers")
    parser.add_argument("sarek_run", type=Path, help="a sarek-run, to write entries of the cache")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--targets", nargs="+", choices=SEEDS, default=list(SEEDS))
    options = parser.parse_args()
    build, sarek_run = options.build.resolve(), options.sarek_run.resolve()
    passed = [fuzz(target, build, sarek_run, options.seconds) for target in options.targets]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
