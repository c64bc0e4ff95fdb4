"""Checks the derivative of each scalar op against central differences of the op in Python.

Usage: scalar_slopes.py sarek-run --device DEVICE
"""

import math
import sys
from collections.abc import Callable

import numpy as np
from gradients import check
from runner import Array

Function = Callable[..., float]


def in_half(op: str) -> str:
    lines = [f"%h{i} = arith.truncf %x{i} : f32 to f16" for i in range(op.count("%h"))]
    return "\n".join([*lines, f"%z = {op} : f16", "%y = arith.extf %z : f16 to f32"])


IN_MATH = "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp exp2 expm1 log log2 log10"
IN_MATH += " log1p sqrt cbrt erf erfc floor ceil trunc"
# Each has its point, and defines %y from %x0, %x1 and so on.
CASES: list[tuple[str, Function, list[float]]] = [
    *((f"%y = math.{op} %x0 : f32", getattr(math, op), [0.6]) for op in IN_MATH.split()),
    ("%y = math.acosh %x0 : f32", math.acosh, [1.7]),
    # The squares of these overflow, or vanish, in half precision.
    (in_half("math.asinh %h0"), math.asinh, [-512]),
    (in_half("math.acosh %h0"), math.acosh, [1024]),
    (in_half("math.atan2 %h0, %h1"), math.atan2, [512, 512]),
    (in_half("math.atan2 %h0, %h1"), math.atan2, [2**-13, 2**-13]),
    ("%y = math.rsqrt %x0 : f32", lambda x: x**-0.5, [1.7]),
    ("%y = math.absf %x0 : f32", abs, [-1.7]),
    ("%y = math.round %x0 : f32", round, [1.7]),
    ("%y = math.roundeven %x0 : f32", round, [1.7]),
    ("%y = arith.negf %x0 : f32", lambda x: -x, [1.7]),
    ("%y, %c = math.sincos %x0 : f32", math.sin, [1.7]),
    ("%s, %y = math.sincos %x0 : f32", math.cos, [1.7]),
    ("%y = arith.addf %x0, %x1 : f32", lambda a, b: a + b, [1.7, 0.6]),
    ("%y = arith.subf %x0, %x1 : f32", lambda a, b: a - b, [1.7, 0.6]),
    ("%y = arith.mulf %x0, %x1 fastmath<fast> : f32", lambda a, b: a * b, [1.7, 0.6]),
    ("%y = arith.divf %x0, %x1 : f32", lambda a, b: a / b, [1.7, 0.6]),
    ("%y = arith.remf %x0, %x1 : f32", math.fmod, [-1.7, 0.6]),
    ("%y = arith.maximumf %x0, %x1 : f32", max, [1.7, 0.6]),
    ("%y = arith.maxnumf %x0, %x1 : f32", max, [0.6, 1.7]),
    ("%y = arith.minimumf %x0, %x1 : f32", min, [1.7, 0.6]),
    ("%y = arith.minnumf %x0, %x1 : f32", min, [0.6, 1.7]),
    ("%y = math.atan2 %x0, %x1 : f32", math.atan2, [1.7, -0.6]),
    ("%y = math.powf %x0, %x1 : f32", pow, [1.7, 0.6]),
    ("%y = math.copysign %x0, %x1 : f32", math.copysign, [1.7, -0.6]),
    ("%y = math.fma %x0, %x1, %x2 : f32", lambda a, b, c: a * b + c, [1.7, 0.6, 3]),
    *(
        ("%y = math.clampf %x0 to [%x1, %x2] : f32", lambda x, a, b: max(min(x, b), a), [x, 1, 2])
        for x in (0.5, 1.5, 2.5)
    ),
    ("%n = arith.constant -3 : i32\n%y = math.fpowi %x0, %n : f32, i32", lambda x: x**-3, [1.7]),
    ("%h = arith.truncf %x0 : f32 to f16\n%y = arith.extf %h : f16 to f32", float, [1.7]),
    ("%n = arith.fptosi %x0 : f32 to i32\n%y = arith.sitofp %n : i32 to f32", int, [1.7]),
    ('%y = sarek.intrinsic "hypot"(%x0, %x1) : (f32, f32) -> f32', math.hypot, [1.7, -0.6]),
]


def gradient(function: Function, point: list[float]) -> list[Array]:
    step = 1e-6
    return [
        np.array((function(*(point + offset)) - function(*(point - offset))) / (2 * step))
        for offset in step * np.eye(len(point))
    ]


def main() -> None:
    source, claims = "", []
    for number, (body, function, point) in enumerate(CASES):
        name = f'@"{number}: {body.splitlines()[-1].split()[2]}"'
        arguments = ", ".join(f"%x{i}: f32" for i in range(len(point)))
        source += f"func.func private {name}({arguments}) -> f32 {{\n{body}\nreturn %y : f32\n}}\n"
        claims.append((name, [np.array(x, np.float32) for x in point], gradient(function, point)))
    check(sys.argv[1:], source, claims)


if __name__ == "__main__":
    main()
