#!/usr/bin/env python3
"""Times Sarek and its peers in one run, compares their results, and prints the ratios.

A ratio is the best peer's time over Sarek's, so above 1 is a win. See docs/benchmarking.md.
"""

import argparse
import datetime
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import costs
import figures
import peers
import sweep
from figures import HEADLINE, Row, cell
from peers.compiled import Compiled
from process import Failure
from settings import Device, Settings
from table import Entrants, Table
from tool import list_devices
from workload import LARGE, Workload
from workloads import BY_NAME, GROUPS

PARTS = ["table", "checks", "compiling", "memory", "growth", "sweep"]


def print_line(name: str, cells: Sequence[str]) -> None:
    print(f"{name:<28}" + "".join(f"{text:>11}" for text in cells), flush=True)


def driver_version() -> str:
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        return subprocess.check_output(query, text=True).partition("\n")[0]
    except (OSError, subprocess.CalledProcessError):
        return ""


class Run:
    """Everything that is measured on one device. Its file is written again after each step."""

    def __init__(self, settings: Settings, device: Device, options: argparse.Namespace) -> None:
        self.settings, self.device = settings, device
        self.has_failed = False
        self.figures: figures.Figures = {
            "device": device.name,
            "kind": device.kind,
            "hardware": device.description,
            "threads": settings.threads,
            "date": datetime.date.today().isoformat(),
            "commands": [options.command],
            "versions": {"Python": platform.python_version()},
            **{part: {} for part in ("workloads", "memory", "sweeps", "growth")},
        }
        self._json: Path | None = options.json
        self._folder: Path | None = options.figures
        self._process = settings.new_process(device.name)

    def save(self) -> None:
        if self._json:
            figures.save(self.figures, self._json)
        if self._folder:
            figures.merge_into(self._folder, self.figures)

    def report(self, problem: object) -> None:
        self.has_failed = True
        print(f"  error: {problem}", flush=True)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """In Sarek's process. It gives None after an error."""
        try:
            return self._process.call(self.settings.patience, function, *arguments)
        except Failure as failure:
            return self.report(failure)

    def stop(self) -> None:
        self._process.stop()

    def time_table(self, table: Table) -> None:
        self.figures["lacking"] = table.lacking
        self.figures["versions"] |= {name: peer.version() for name, peer in table.peers.items()}
        if "NVIDIA" in self.device.description:
            self.figures["versions"]["driver"] = driver_version()
        for name, lacking in table.lacking.items():
            print(f"skipping {name}: {lacking} is not installed")
        try:
            table.measure_ceilings()
            self.figures["ceilings"] = table.ceilings
            print(f"a copy moves {table.ceilings['bytes'] / 1e6:.1f} GB/s")
        except Failure as failure:
            self.report(f"no floors: {failure}")
        print_line(
            "ms", ["size", "sarek", *table.peers, "ratio", "of floor", "/original", "/primal"]
        )
        rows: dict[str, Row] = self.figures["workloads"]
        for number, row in enumerate(table.rows(), 1):
            rows[row["workload"]] = row
            times = [row.get("run_ms"), *map(row["peer_ms"].get, table.peers)]
            ratios = [
                figures.ratio(row),
                figures.share_of_floor(row),
                figures.against_original(row, rows),
                figures.against_primal(row),
            ]
            print_line(
                f"[{number}/{len(table.jobs)}] {row['workload']}",
                [
                    str(row["size"]),
                    *(cell(x, ".3f") for x in times),
                    *(cell(x, ".2f") for x in ratios),
                ],
            )
            for problem in row["problems"]:
                self.report(problem)
            self.save()
        for group in GROUPS:
            members = [row for row in rows.values() if row["group"] == group]
            if known := [x for x in map(figures.ratio, members) if x]:
                print(
                    f"{group}: geometric mean {figures.mean(known):.2f}, lowest {min(known):.2f}, "
                    f"over {len(known)} of {len(members)} workloads"
                )

    def measure_memory(self, workloads: Sequence[Workload]) -> None:
        # The inputs pass through files, so every device takes the CPU's sizes.
        cpu = Device("cpu", "")
        jobs = [self.settings.job(w, cpu) for w in workloads if w.group in HEADLINE]
        arguments = (jobs, self.device.name, self.settings.scratch, min(self.settings.threads, 8))
        self.figures["memory"] = self.call(costs.measure_memory, *arguments) or {}
        for name, share in self.figures["memory"].items():
            print(f"{name} holds {share:.1%} more than its inputs and results")
        self.save()

    def measure_growth(self) -> None:
        for kind in costs.GROWTH:
            if found := self.call(costs.measure_growth, kind):
                self.figures["growth"][kind] = found
                print(f"{kind}: " + ", ".join(f"{n} compile in {ms:.0f} ms" for n, ms in found))
        self.save()

    def sweep(self, workloads: Sequence[Workload]) -> None:
        largest = round(10**9 * self.settings.scale)
        elements = round(LARGE[self.device.sized_as] // 4 * self.settings.scale)
        sweeps: dict[str, tuple[Any, ...]]
        sweeps = {f"{w.name} sizes": (sweep.over_sizes, w.name, largest) for w in workloads}
        for workload in filter(sweep.has_widths, workloads):
            sweeps.setdefault(
                f"{workload.program} widths", (sweep.over_widths, workload.name, elements)
            )
        for number, (title, arguments) in enumerate(sweeps.items(), 1):
            points = self.call(*arguments) or []
            self.figures["sweeps"][title] = points
            times = " ".join(f"{time:.3g}" for _, time, *_ in points)
            print(f"[{number}/{len(sweeps)}] {title}, ms: {times}", flush=True)
            for cliff in figures.cliffs(title, points):
                print(f"  cliff: {cliff}")
            self.save()


def find_devices(wanted: Sequence[str]) -> list[Device]:
    """Of the hardware, the best is listed first."""
    present = [Device(*pair) for pair in list_devices().items()]
    hardware = [device for device in present if device.name.startswith(device.kind)]
    if wanted == ["all"]:
        return [
            next(x for x in hardware if x.kind == kind)
            for kind in dict.fromkeys(x.kind for x in hardware)
        ]
    names = {"auto": hardware[0]} | {x.name.removesuffix(":0"): x for x in present}
    return [
        names.get(name.removesuffix(":0")) or sys.exit(f"error: this machine has no device {name}")
        for name in wanted
    ]


def command_line() -> str:
    """Without the folders, which are of no interest to a reader of the figures."""
    words = shlex.join(["bench/run.py", *sys.argv[1:]])
    return re.sub(r" --(keep|json|figures|patience)[ =]('[^']*'|\S+)", "", words)


def parse_command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument

    def words(text: str) -> list[str]:
        return text.split(",")

    add("workloads", nargs="*", help=f"all by default: {', '.join([*GROUPS, *BY_NAME])}")
    add("--device", type=words, default="auto", help="auto, all, or a list such as cuda,vulkan,cpu")
    add("--parts", type=words, default="table", help=f"all, or some of {','.join(PARTS)}")
    add(
        "--peers", type=words, default=peers.NAMES, help=f"none, or some of {','.join(peers.NAMES)}"
    )
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for all contenders")
    add("--repeat", type=int, default=15, help="timed runs after the warm-up")
    add("--scale", type=float, default=1, help="multiplies each workload's size")
    add("--unchecked", action="store_true", help="time Sarek without its checks")
    add("--compare-all", action="store_true", help="compare large results whole, not in windows")
    add("--patience", type=float, default=300, metavar="SECONDS", help="for any one step")
    add("--keep", type=Path, metavar="FOLDER", help="keep the built peers for the next run")
    add(
        "--build-cuda", action="store_true", help="only build that peer into --keep, for $CUDAARCHS"
    )
    add("--json", type=Path, metavar="FILE", help="write one device's figures there")
    add("--figures", type=Path, metavar="FOLDER", help="merge them into a file for each device")
    options = parser.parse_args()
    options.parts = PARTS if options.parts == ["all"] else options.parts
    for given, known in (
        (options.workloads, [*GROUPS, *BY_NAME]),
        (options.peers, [*peers.NAMES, "none"]),
        (options.parts, PARTS),
    ):
        for name in set(given) - set(known):
            parser.error(f"{name!r} is not one of {', '.join(known)}")
    if min(options.threads, options.repeat, options.scale, options.patience) <= 0:
        parser.error("--threads, --repeat, --scale and --patience have to be positive")
    if options.json and (len(options.device) > 1 or options.device == ["all"]):
        parser.error("--json takes one device's figures; use --figures")
    if options.build_cuda and not options.keep:
        parser.error("--build-cuda needs --keep")
    options.command = command_line()
    return options


def measure(settings: Settings, runs: Sequence[Run], workloads: Sequence[Workload]) -> None:
    start = time.monotonic()

    def announce(run: Run, part: str) -> None:
        print(f"\n{part} on {run.device.name}, at {time.monotonic() - start:.0f} s", flush=True)

    if {"table", "checks", "compiling"} & set(settings.parts):
        entrants = Entrants(settings)
        tables = [Table(settings, run.device, workloads, entrants) for run in runs]
        try:
            entrants.prepare()
            for run, table in zip(runs, tables, strict=True):
                if table.jobs:
                    announce(run, "the table")
                    run.time_table(table)
        finally:
            entrants.dismiss()
    for run in runs:
        own = [w for w in workloads if run.device.sized_as in w.sizes]
        parts: dict[str, Callable[[Sequence[Workload]], None]] = {
            "memory": run.measure_memory,
            "growth": lambda _: run.measure_growth(),  # noqa: B023 (it is called at once)
            "sweep": run.sweep,
        }
        try:
            for part in filter(parts.__contains__, settings.parts):
                announce(run, part)
                parts[part](own)
        finally:
            run.stop()
    print(f"\ndone in {time.monotonic() - start:.0f} s")


def main() -> int:
    options = parse_command_line()
    chosen = options.workloads or GROUPS
    workloads = [w for w in BY_NAME.values() if w.name in chosen or w.group in chosen]
    for folder in filter(None, (options.keep, options.figures)):
        folder.mkdir(parents=True, exist_ok=True)
    if options.build_cuda:
        cuda = peers.cuda_peers("cuda")[0]
        assert isinstance(cuda, Compiled)
        for workload in filter(cuda.has, workloads):
            print(cuda.build(workload.program, options.keep.resolve()), flush=True)
        return 0

    cores = sorted(os.sched_getaffinity(0))
    # Sarek and JAX take a thread for each core that they may use.
    os.sched_setaffinity(0, cores[-options.threads :])
    devices = find_devices(options.device)
    for device in devices:
        print(f"{device.name}: {device.description}")
    if any(x.name == "cpu" for x in devices) and (load := os.getloadavg()[0]) > len(cores) / 2:
        print(f"warning: the load average is {load:.1f}; ratios mean little on a busy machine")

    with tempfile.TemporaryDirectory(prefix="sarek-bench-") as scratch:
        settings = Settings(
            tuple(options.parts),
            tuple(options.peers),
            min(options.threads, len(cores)),
            options.repeat,
            options.scale,
            options.unchecked,
            options.compare_all,
            options.patience,
            (options.keep or Path(scratch)).resolve(),
            Path(scratch),
        )
        runs = [Run(settings, device, options) for device in devices]
        measure(settings, runs, workloads)
    return 1 if any(run.has_failed for run in runs) else 0


if __name__ == "__main__":
    sys.exit(main())
