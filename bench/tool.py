"""Finds sarek-run, and asks it for devices."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def find_sarek_run() -> str:
    """On the path, in the build folder, or in the bundle."""
    places = [os.environ.get("PATH", ""), BENCH.parent / "build" / "bin", BENCH.parent / "bin"]
    found = shutil.which("sarek-run", path=os.pathsep.join(map(str, places)))
    return found or sys.exit("error: sarek-run is not built; run `make bench`")


def list_devices() -> dict[str, str]:
    """Descriptions by name, in sarek-run's order."""
    listing = subprocess.check_output([find_sarek_run(), "--list-devices"], text=True)
    rows = (line.split(maxsplit=1) for line in listing.splitlines())
    return {row[0]: row[1] for row in rows}


def program_for(name: str) -> Path:
    own = BENCH / "programs" / f"{name}.mlir"
    return own if own.exists() else BENCH.parent / "examples" / f"{name}.mlir"
