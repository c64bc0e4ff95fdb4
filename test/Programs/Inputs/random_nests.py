"""Compares a device with the interpreter on random nested programs, and shrinks those that differ.

Example: random_nests.py --jobs 16 --keep failures 0 2000 sarek-run --device cpu
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from integer_generator import IntegerGenerator
from nest_generator import NestGenerator
from nest_writer import shape_of
from random_programs import NUMBERS
from runner import Array, difference

NAME = re.compile(r"%\w+")
DEFINITION = re.compile(r" *(%[%\w, ]+) = ")
CONTINUATION = re.compile(r" *(}|else|do|case|default)")


@dataclass(frozen=True)
class Program:
    source: str
    results: int


@dataclass(frozen=True)
class Fault:
    """`kind` stays the same as a program shrinks; `details` may not."""

    kind: str
    details: str


def without_dead_code(source: str) -> str:
    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    lines, uses = source.splitlines(keepends=True), Counter(NAME.findall(source))
    for first in reversed(range(len(lines))):
        defined = DEFINITION.match(lines[first])
        if defined and all(uses[name] == 1 for name in NAME.findall(defined[1])):
            end, own = first + 1, indent(lines[first])
            while indent(lines[end]) > own or CONTINUATION.match(lines[end]):
                end += 1
            uses.subtract(NAME.findall("".join(lines[first:end])))
            del lines[first:end]
    return "".join(lines)


class Trial:
    """One seed's inputs, on which its program and smaller ones are tried."""

    def __init__(self, seed: int, options: argparse.Namespace, folder: Path) -> None:
        self.seed, self.folder = seed, folder
        self.command: list[str] = options.command
        self.seconds: float = options.timeout
        self.generator = self.generator_for(options)(seed)
        source, arguments, results = self.generator.program()
        self.program = Program(source, len(results))
        self.file = folder / "program.mlir"
        self.arguments = [str(self.file)]
        random = np.random.default_rng(seed)
        for number, argument in enumerate(arguments):
            sizes = [size.most for size in shape_of(argument)]
            numbers = self.numbers(random, sizes)
            if options.integers:
                numbers ^= random.integers(-(2**63), 2**63, sizes) * random.integers(0, 2, sizes)
            np.save(folder / f"input{number}.npy", numbers.astype(NUMBERS[argument.element]))
            self.arguments += ["--input", str(folder / f"input{number}.npy")]

    def generator_for(self, options: argparse.Namespace) -> type[NestGenerator]:
        return IntegerGenerator if options.integers else NestGenerator

    def numbers(self, random: np.random.Generator, sizes: list[int]) -> Array:
        return random.integers(-128, 128, sizes)

    def whole(self, program: Program) -> str:
        return program.source

    def run(self, command: list[str], outputs: list[Path]) -> Fault | None:
        line = [*command, *self.arguments, *(f"--output={output}" for output in outputs)]
        try:
            ended = subprocess.run(
                line, capture_output=True, text=True, errors="replace", timeout=self.seconds
            )
        except subprocess.TimeoutExpired:
            return Fault(f"{command[-1]} did not finish", "")
        if ended.returncode == 0:
            return None
        message = re.sub(r".*error: |[-\d]+", "", ended.stderr.partition("\n")[0])[:60]
        kind = f"{command[-1]} ended with status {ended.returncode}: {message}"
        return Fault(kind, ended.stderr[:1000])

    def fault_in(self, program: Program) -> Fault | None:
        self.file.write_text(program.source)
        expected, actual = (
            [self.folder / f"{name}{number}.npy" for number in range(program.results)]
            for name in ("expected", "actual")
        )
        interpreter = [self.command[0], "--device", "interp"]
        if fault := self.run(interpreter, expected) or self.run(self.command, actual):
            return fault
        for number, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
            if how := difference(np.load(got), np.load(wanted)):
                return Fault("the results differ", f"result {number}: {how}")
        return None

    def shrink(self, fault: Fault) -> Fault:
        """Keeps each simplification after which the program fails in the same way."""

        def still_fails(pruned: frozenset[int], focus: int | None) -> bool:
            nonlocal fault
            source, _, results = type(self.generator)(self.seed, pruned, focus).program()
            smaller = Program(without_dead_code(source), len(results))
            if smaller.source.count("\n") >= self.program.source.count("\n"):
                return False
            found = self.fault_in(smaller)
            if not found or found.kind != fault.kind:
                return False
            fault, self.program = found, smaller
            return True

        pruned: frozenset[int] = frozenset()
        focus = next((node for node in self.generator.outermost if still_fails(pruned, node)), None)
        for node in range(self.generator.nodes):
            if still_fails(pruned | {node}, focus):
                pruned |= {node}
        return fault


def check(kind: type[Trial], options: argparse.Namespace, seed: int) -> str | None:
    """A report, if the device and the interpreter disagree."""
    with tempfile.TemporaryDirectory() as name:
        trial = kind(seed, options, Path(name))
        fault = trial.fault_in(trial.program)
        if not fault:
            return None
        if options.shrink:
            fault = trial.shrink(fault)
        report = f"seed {seed}: {fault.kind}\n{fault.details}\n"
        if not options.keep:
            return report + trial.whole(trial.program)
        kept = kind(seed, options, new_folder(options.keep / str(seed)))
        kept.file.write_text(trial.whole(trial.program))
        return report + shlex.join(options.command + kept.arguments)


def new_folder(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    return path


def main(kind: type[Trial] = Trial, description: str | None = __doc__) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--jobs", type=int, default=1, help="programs to try at once")
    parser.add_argument("--integers", action="store_true", help="maps of integer arithmetic")
    parser.add_argument("--keep", type=Path, help="a folder for failing programs and their inputs")
    parser.add_argument("--no-shrink", dest="shrink", action="store_false")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for one run")
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="sarek-run, with its device")
    options = parser.parse_args()

    failures = 0
    seeds = range(options.first, options.first + options.count)
    with ProcessPoolExecutor(options.jobs) as pool:
        for report in filter(None, pool.map(partial(check, kind, options), seeds)):
            failures += 1
            print(report, end="\n\n", flush=True)
    print(f"{options.count - failures} of {options.count} programs agree")
    sys.exit(failures != 0)


if __name__ == "__main__":
    main()
