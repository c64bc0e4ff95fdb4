"""Runs one example on the best device present, and says how long it took."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).parent.parent / "examples" / "smooth.mlir"
ELEMENTS = 50_000_000


def main(sarek_run: str) -> int:
    print(f"\nExponential smoothing of {ELEMENTS:,} random numbers ({EXAMPLE.name})")
    with tempfile.NamedTemporaryFile(suffix=".json") as report_file:
        inputs = ["--input", f"random:{ELEMENTS}", "--input", "0.1"]
        timing = ["--repeat", "5", "--report", report_file.name]
        run = subprocess.run(
            [sarek_run, EXAMPLE, *inputs, *timing], stdout=subprocess.PIPE, text=True
        )
        if run.returncode != 0:
            return run.returncode
        report = json.loads(Path(report_file.name).read_text())

    print(f"  result  {run.stdout.strip()}")
    print(f"  device  {report['device']}")
    print(f"  time    {report['run_ms']:.2f} ms, after {report['compile_ms']:.0f} ms of compiling")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
