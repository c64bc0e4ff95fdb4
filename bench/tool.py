"""Finds Sarek's Python package and sarek-run: installed, in the build folder or in the bundle."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def find_sarek_run() -> str:
    places = [os.environ.get("PATH", ""), BENCH.parent / "build" / "bin", BENCH.parent / "bin"]
    found = shutil.which("sarek-run", path=os.pathsep.join(map(str, places)))
    return found or sys.exit("error: sarek-run is not built; run `make bench`")


# The build folder and the bundle both have the package in python/, beside bin/.
sys.path.append(str(Path(find_sarek_run()).parent.parent / "python"))

import sarek as sk  # noqa: E402

__all__ = ["BENCH", "find_sarek_run", "list_devices", "program_for", "sk"]


@functools.cache
def list_devices() -> dict[str, str]:
    """Descriptions by name, in sarek-run's order."""
    listing = subprocess.check_output([find_sarek_run(), "--list-devices"], text=True)
    rows = (line.split(maxsplit=1) for line in listing.splitlines())
    return {row[0]: row[1] for row in rows}


def program_for(name: str) -> Path:
    own = next((BENCH / "programs").rglob(f"{name}.mlir"), None)
    return own or BENCH.parent / "examples" / f"{name}.mlir"
