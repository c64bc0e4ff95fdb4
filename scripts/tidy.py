"""Runs clang-tidy over a finished build: tidy.py BUILD [FILE]...

A file that passed is not checked again until it, a header of the project that it includes, its
command, the checks or clang-tidy changes. Those passes are kept in the user's cache folder.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
SOURCE = Path(__file__).resolve().parent.parent
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sarek" / "tidy"
PLUGIN_SOURCE = SOURCE / "scripts" / "TidyScope.cpp"


@dataclass
class Unit:
    file: Path
    command: str
    inputs: list[Path]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def inputs_by_source(build: Path) -> dict[Path, list[Path]]:
    """What the compiler read for each source, apart from the system's headers."""
    inputs = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        names = [line.strip() for line in record.splitlines() if line.startswith(" ")]
        paths = [(build / name).resolve() for name in names if not name.startswith("/usr/")]
        for source in (path for path in paths if path.suffix in (".c", ".cpp")):
            inputs[source] = [path for path in paths if path.suffix != ".pch"]
    return inputs


def units_of(build: Path) -> list[Unit]:
    inputs = inputs_by_source(build)
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    return [
        Unit(file, command, inputs.get(file, []))
        for file, command in sorted(commands.items())
        if file.is_relative_to(SOURCE) and not file.is_relative_to(build)
    ]


@functools.cache
def digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def build_plugin() -> Path:
    """Its name stands for its source and for the version of clang-tidy."""
    key = hashlib.sha256(output_of(CLANG_TIDY, "--version").encode() + digest(PLUGIN_SOURCE))
    plugin = PASSES / f"{key.hexdigest()}.so"
    if not plugin.exists():
        headers = output_of("llvm-config-22", "--includedir").strip()
        partial = plugin.with_suffix(f".{os.getpid()}")
        flags = ["-std=c++20", "-shared", "-fPIC", "-isystem", headers]
        subprocess.run(["clang++-22", *flags, PLUGIN_SOURCE, "-o", partial], check=True)
        partial.rename(plugin)
    return plugin


def check(unit: Unit, build: Path, plugin: Path) -> bool:
    key = hashlib.sha256((plugin.name + unit.command.replace(str(SOURCE), "")).encode())
    for file in [SOURCE / ".clang-tidy", unit.file, *unit.inputs]:
        key.update(digest(file))
    passed = PASSES / key.hexdigest()
    if passed.exists():
        return True

    command = [CLANG_TIDY, "--quiet", f"--load={plugin}", "-p", str(build), str(unit.file)]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if run.returncode != 0:
        print(run.stdout, flush=True)
        return False
    # A file that was never built has no list of headers, so nothing says when its pass goes stale.
    if unit.inputs:
        passed.touch()
    return True


def main(build: Path, files: list[Path]) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    plugin = build_plugin()
    units = [unit for unit in units_of(build) if not files or unit.file in files]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: check(unit, build, plugin), units))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    folder, *chosen = (Path(argument).resolve() for argument in sys.argv[1:])
    sys.exit(main(folder, chosen))
