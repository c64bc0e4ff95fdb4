"""Runs many scalar ops over arrays in one program, and compares each with its reference."""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
# Holds every 64-bit integer, and has 11 bits more than f64.
Wide = np.longdouble
# Each case has an array, and a Vulkan kernel binds few.
VULKAN_CASES = 10


@dataclass(frozen=True)
class Float:
    name: str
    width: int
    precision: int
    highest_exponent: int

    def spacing(self, x: Array) -> Array:
        exponent = np.where(x == 0, -(10**4), np.frexp(x)[1] - 1)
        lowest = 1 - self.highest_exponent
        return np.asarray(np.ldexp(Wide(1), np.maximum(exponent, lowest) + 1 - self.precision))

    def round(self, values: Any, to_integer: Any = np.rint) -> Array:
        x = np.asarray(values, Wide)
        rounded = np.copysign(to_integer(x / self.spacing(x)) * self.spacing(x), x)
        largest = np.ldexp(2 - np.ldexp(Wide(1), 1 - self.precision), self.highest_exponent)
        # Only a mode that would round three quarters away from zero may reach infinity.
        limit = np.where(to_integer(np.copysign(0.75, x)) == 0, largest, np.inf)
        overflows = np.isfinite(x) & (abs(rounded) > largest)
        return np.asarray(np.where(overflows, np.copysign(limit, x), rounded))

    def flush(self, x: Array) -> Array:
        return np.asarray(np.where(abs(x) < 2.0 ** (1 - self.highest_exponent), x * 0, x))

    def encode(self, x: Array) -> Array:
        if self.name == "bf16":
            return (x.astype("f4").view("i4") >> 16).astype("i2")
        return np.asarray(x.astype(f"f{self.width // 8}").view(f"i{self.width // 8}"))

    def decode(self, bits: Array) -> Array:
        if self.name == "bf16":
            return (bits.astype("i4") << 16).view("f4").astype(Wide)
        return bits.view(f"f{self.width // 8}").astype(Wide)


FLOATS = {
    each.name: each
    for each in [
        Float("f16", 16, 11, 15),
        Float("bf16", 16, 8, 127),
        Float("f32", 32, 24, 127),
        Float("f64", 64, 53, 1023),
    ]
}
WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}


def wrap(values: Any, width: int) -> Array:
    """Python integers as signed ones of this width."""
    half = 1 << (width - 1)
    return np.array([(int(value) + half) % (2 * half) - half for value in values], np.int64)


@dataclass
class Case:
    """`code` defines %r from the inputs. Only the elements in `where` are compared."""

    code: str
    type: str
    expected: Any
    ulps: float = 0
    where: Any = True
    # The elements that are exact whatever `ulps` allows, as exp(0) is.
    special: Any = False
    # Other results that Vulkan may give. With none, its subnormal operands are not compared.
    on_vulkan: tuple[Array, ...] = ()

    def mistakes(self, got: Array) -> Array:
        if self.type not in FLOATS:
            width = WIDTHS[self.type]
            return np.asarray((wrap(got, width) != wrap(self.expected, width)) & self.where)
        kind = FLOATS[self.type]
        exact = np.asarray(self.expected, Wide)
        nearest = kind.round(exact)
        right = (got == nearest) & (np.signbit(got) == np.signbit(nearest))
        right |= np.isnan(got) & np.isnan(exact)
        if self.ulps:
            # C's special values are exact.
            ordinary = np.isfinite(exact) & (exact != 0) & ~np.asarray(self.special)
            right |= ordinary & (abs(got - exact) <= self.ulps * kind.spacing(exact))
        return np.asarray(~right & self.where)


def is_vulkan(command: list[str]) -> bool:
    return any(word.startswith("vulkan") for word in command)


def vulkan_mistakes(case: Case, got: Array, inputs: dict[str, tuple[str, Array]]) -> Array:
    """Vulkan may flush subnormal operands and results."""
    wrong = case.mistakes(got)
    for expected in (case.expected, *case.on_vulkan):
        wrong &= replace(case, expected=expected).mistakes(got)
        if case.type in FLOATS:
            kind, exact = FLOATS[case.type], np.asarray(expected, Wide)
            least = np.copysign(np.maximum(abs(exact) - case.ulps * kind.spacing(exact), 0), exact)
            wrong &= Case(case.code, case.type, kind.flush(least)).mistakes(got) | (got != 0)
    for name, (type, values) in inputs.items():
        if type in FLOATS and not case.on_vulkan and re.search(rf"%{name}\b", case.code):
            wrong &= (FLOATS[type].flush(values) != 0) | (values == 0)
    return wrong


def stored(type: str) -> str:
    """Floats travel as their bits, so that no file format has a say."""
    return f"i{FLOATS[type].width}" if type in FLOATS else type


def program(inputs: dict[str, tuple[str, Array]], cases: list[Case]) -> str:
    def tensors(types: list[str]) -> str:
        return ", ".join(f"tensor<?x{stored(type)}>" for type in types)

    def cast(source: str, before: str, after: str) -> str:
        return f"arith.bitcast {source} : {before} to {after}"

    types = {name: type for name, (type, _) in inputs.items()}
    floats = {name: type for name, type in types.items() if type in FLOATS}
    body = [f"%{n} = {cast(f'%{n}_bits', stored(t), t)}" for n, t in floats.items()]
    for n, case in enumerate(cases):
        code = case.code.replace("%r", f"%r{n}").replace("%tmp", f"%tmp{n}")
        if case.type in FLOATS:
            code = code.replace(f"%r{n}", f"%float{n}")
            code += f"\n%r{n} = {cast(f'%float{n}', case.type, stored(case.type))}"
        body.append(code)

    results = tensors([case.type for case in cases])
    arguments = ", ".join(f"%{n}s: {tensors([t])}" for n, t in types.items())
    elements = ", ".join(f"%{n}{'_bits' * (n in floats)}: {stored(t)}" for n, t in types.items())
    return "\n".join(
        [
            f"func.func @main({arguments}) -> ({results}) {{",
            f"%all:{len(cases)} = sarek.map ins({', '.join(f'%{n}s' for n in types)}",
            f"  : {tensors(list(types.values()))}) -> ({results}) ({elements}) {{",
            *body,
            f"sarek.yield {', '.join(f'%r{n}' for n in range(len(cases)))}",
            f"  : {', '.join(stored(case.type) for case in cases)} }}",
            f"return {', '.join(f'%all#{n}' for n in range(len(cases)))} : {results} }}",
        ]
    )


def run(command: list[str], inputs: dict[str, tuple[str, Array]], cases: list[Case]) -> list[Array]:
    if is_vulkan(command) and len(cases) > VULKAN_CASES:
        first, rest = cases[:VULKAN_CASES], cases[VULKAN_CASES:]
        return run(command, inputs, first) + run(command, inputs, rest)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "ops.mlir").write_text(program(inputs, cases))
        command = [*command, str(folder / "ops.mlir")]
        for name, (type, values) in inputs.items():
            data = FLOATS[type].encode(values) if type in FLOATS else values
            np.save(folder / f"{name}.npy", data != 0 if type == "i1" else data)
            command += ["--input", str(folder / f"{name}.npy")]
        outputs = [folder / f"{n}.npy" for n in range(len(cases))]
        subprocess.run([*command, *(f"--output={path}" for path in outputs)], check=True)
        return [
            FLOATS[case.type].decode(np.load(path)) if case.type in FLOATS else np.load(path)
            for case, path in zip(cases, outputs, strict=True)
        ]


def check(command: list[str], inputs: dict[str, tuple[str, Array]], cases: list[Case]) -> None:
    """Exits after printing the first mistake of each case that has any."""
    failed = False
    for case, got in zip(cases, run(command, inputs, cases), strict=True):
        mistakes = vulkan_mistakes(case, got, inputs) if is_vulkan(command) else case.mistakes(got)
        wrong = np.flatnonzero(mistakes)
        if wrong.size:
            at = wrong[0]
            given = ", ".join(f"%{name} = {values[at]!s}" for name, (_, values) in inputs.items())
            print(f"{case.code}\n  is wrong {wrong.size} times, first for {given}:")
            print(f"  got {got[at]!s}, expected {case.expected[at]!s}")
            failed = True
    if failed:
        sys.exit(1)
