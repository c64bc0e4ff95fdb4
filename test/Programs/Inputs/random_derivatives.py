"""Checks derivatives of random nested programs, and shrinks those that fail.

On a device, forward and reverse mode must agree in the dot-product test, and forward mode must
agree with finite differences of the program as the interpreter runs it. For every fourth seed, the
function that is checked is itself a derivative.

Example: random_derivatives.py --jobs 16 --keep failures 0 2000 sarek-run --device cpu
"""

import argparse
import re
from pathlib import Path

import numpy as np
from random_nests import Fault, Program, Trial, main
from runner import Array
from smooth_generator import SmoothGenerator

SIGNATURE = re.compile(r"@f\((.*)\) -> \((.*)\)")
STEP = 1e-6


def numbered(name: str, types: list[str]) -> list[str]:
    return [f"%{name}{number}" for number in range(len(types))]


def function(
    name: str, arguments: list[str], lines: list[str], given: list[str], types: list[str]
) -> str:
    declared = ", ".join(
        f"{x}: {t}" for x, t in zip(numbered("x", arguments), arguments, strict=True)
    )
    body = "\n  ".join([*lines, f"return {', '.join(given)} : {', '.join(types)}"])
    return f"func.func @{name}({declared}) -> ({', '.join(types)}) {{\n  {body}\n}}\n"


def derivatives(name: str, arguments: list[str], results: list[str]) -> list[str]:
    """Defines %y, %dy and %dx. The seeds are the cosines of %x and of %y."""
    call = f"@{name}({', '.join(numbered('x', arguments))})"
    type = f"({', '.join(arguments)}) -> ({', '.join(results)})"

    def differentiate(op: str, seeded: str, types: list[str], defined: list[str]) -> list[str]:
        seeds = numbered(f"s{seeded}", types)
        return [
            *(f"%s{seeded}{i} = math.cos %{seeded}{i} : {t}" for i, t in enumerate(types)),
            f"{', '.join(defined)} = sarek.{op} {call} seeds({', '.join(seeds)}) : {type}",
        ]

    return [
        *differentiate("jvp", "x", arguments, numbered("y", results) + numbered("dy", results)),
        *differentiate("vjp", "y", results, numbered("z", results) + numbered("dx", arguments)),
    ]


def joined(arrays: list[Array]) -> Array:
    return np.concatenate([array.ravel() for array in arrays])


def is_near(actual: Array, expected: Array, tolerance: float) -> bool:
    return bool(
        np.all(np.abs(actual - expected) <= tolerance * (1 + np.abs(expected).max(initial=0)))
    )


class DerivativeTrial(Trial):
    def generator_for(self, options: argparse.Namespace) -> type[SmoothGenerator]:
        return SmoothGenerator

    def numbers(self, random: np.random.Generator, sizes: list[int]) -> Array:
        return random.uniform(-2, 2, sizes)

    def whole(self, program: Program) -> str:
        return self.with_main(program.source)[0]

    def with_main(self, source: str) -> tuple[str, str, int]:
        """The source with a `main`, the name of the function that it checks, and its results."""
        signature = SIGNATURE.search(source)
        assert signature
        arguments = [argument.split(": ")[1] for argument in signature[1].split(", ")]
        name, results = "f", signature[2].split(", ")
        if self.seed % 4 == 3:
            lines = derivatives(name, arguments, results)
            name, given, results = (
                "g",
                *(("dx", arguments) if self.seed % 8 == 3 else ("dy", results)),
            )
            source += function(name, arguments, lines, numbered(given, results), results)
        lines = derivatives(name, arguments, results)
        given_all = numbered("z", results) + numbered("dy", results) + numbered("dx", arguments)
        source += function("main", arguments, lines, given_all, 2 * results + arguments)
        return source, name, len(results)

    def outputs(self, command: list[str], count: int) -> list[Array] | Fault:
        files = [self.folder / f"output{number}.npy" for number in range(count)]
        return self.run(command, files) or [np.load(file) for file in files]

    def interpret(self, name: str, count: int, step: float) -> list[Array] | Fault:
        """The results of a function, `step` along the seeds from the inputs."""
        files = [Path(file) for file in self.arguments[2::2]]
        inputs = [np.load(file) for file in files]
        for file, x in zip(files, inputs, strict=True):
            np.save(file, x + step * np.cos(x))
        results = self.outputs([self.command[0], "--entry", name, "--device", "interp"], count)
        for file, x in zip(files, inputs, strict=True):
            np.save(file, x)
        return results

    def fault_in(self, program: Program) -> Fault | None:
        source, name, count = self.with_main(program.source)
        self.file.write_text(source)
        inputs = [np.load(file) for file in self.arguments[2::2]]
        samples = []
        for step in (-STEP, 0, STEP):
            if isinstance(sample := self.interpret(name, count, step), Fault):
                return sample
            samples.append(joined(sample))
        if isinstance(found := self.outputs(self.command, 2 * count + len(inputs)), Fault):
            return found

        # A program may overflow, or have a step or a kink right at its inputs.
        before, middle, after = samples
        if not before.size == middle.size == after.size or not np.isfinite(samples).all():
            return None
        if not is_near((after - middle) / STEP, (middle - before) / STEP, 1e-3):
            return None
        y, dy, dx = (
            joined(found[:count]),
            joined(found[count : 2 * count]),
            joined(found[2 * count :]),
        )
        if [x.shape for x in found[2 * count :]] != [x.shape for x in inputs]:
            return Fault("an adjoint has the wrong shape", "")
        if y.size != middle.size or not is_near(y, middle, 1e-8):
            return Fault("the results differ", f"got {y}, expected {middle}")
        if not is_near(dy, slopes := (after - before) / (2 * STEP), 1e-5):
            return Fault("the tangents differ", f"got {dy}, expected {slopes}")
        forward, reverse = np.cos(y) * dy, np.cos(joined(inputs)) * dx
        if not abs(forward.sum() - reverse.sum()) <= 1e-8 * (
            1 + np.abs(reverse).sum() + np.abs(forward).sum()
        ):
            return Fault("the modes disagree", f"forward {forward.sum()}, reverse {reverse.sum()}")
        return None


if __name__ == "__main__":
    main(DerivativeTrial, __doc__)
