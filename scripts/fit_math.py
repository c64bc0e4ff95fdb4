"""Prints the constants of the Vulkan math library, which are kept in the source tree:

    python3 scripts/fit_math.py > lib/Conversion/Arithmetic/Vulkan/Tables.h

A polynomial is a least-squares fit at Chebyshev nodes, weighted by how much its error changes the
function that it is part of. It has the fewest terms that keep that change below a tolerance.
"""

import struct
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Number = Any
Function = Callable[[Number], Number]
NODES = 96
mp.prec = 256


@dataclass(frozen=True)
class Format:
    width: int
    precision: int
    highest_exponent: int
    # Sines of smaller multiples of pi/2 than 2 to this power are reduced by subtraction.
    quadrant_bits: int
    # Where erfc has underflowed.
    erfc_limit: int

    def round(self, x: Number) -> float:
        code = "f" if self.width == 32 else "d"
        return float(struct.unpack(code, struct.pack(code, float(x)))[0])


SINGLE, DOUBLE = Format(32, 24, 127, 12, 11), Format(64, 53, 1023, 24, 28)


def fit(
    kind: Format, target: Function, weight: Function, low: float, high: float, ulps: float = 1
) -> list[float]:
    """Coefficients, the constant first. One of `ulps` is a relative error of 2^-precision."""
    angles = [mp.pi * (n + 0.5) / NODES for n in range(NODES)]
    nodes = [low + (high - low) * (1 + mp.cos(angle)) / 2 for angle in angles]
    samples = [(x, target(x), abs(weight(x))) for x in nodes]
    for count in range(1, 40):
        rows = mp.matrix([[w * x**k for k in range(count)] for x, _, w in samples])
        wanted = mp.matrix([w * y for _, y, w in samples])
        solution = mp.lu_solve(rows, wanted)
        if mp.norm(rows * solution - wanted, mp.inf) < ulps * 2.0**-kind.precision:
            return [kind.round(coefficient) for coefficient in solution]
    raise ArithmeticError("no polynomial is close enough")


def odd_tail(kind: Format, function: Function, high: float) -> list[float]:
    """P, where function(x) = x + x^3 P(x^2) for x up to `high`."""
    return fit(
        kind,
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        0,
        high**2,
        ulps=2,
    )


def pieces(kind: Format, value: Number, bits: int, count: int) -> list[float]:
    """Floats whose sum is `value`. All but the last have only `bits` bits."""
    found = []
    for _ in range(count - 1):
        with mp.workprec(bits):
            piece = +value
        found.append(float(piece))
        value -= piece
    return [*found, kind.round(value)]


def two_over_pi(kind: Format) -> list[int]:
    count = (kind.highest_exponent - kind.precision - 1) // kind.width + 5
    with mp.workprec(kind.width * (count + 1)):
        bits = int(mp.ldexp(2 / mp.pi, kind.width * (count - 1)))
    return [(bits >> kind.width * n) % 2**kind.width for n in reversed(range(count))]


def tables(kind: Format) -> dict[tuple[str, str], list[float]]:
    def ratio(function: Function) -> Function:
        return lambda z: function(mp.sqrt(z)) / mp.sqrt(z)

    def scaled_erfc(t: Number) -> Number:
        x = 3 * (1 + t) / (1 - t)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)

    atanh, erf = ratio(mp.atanh), ratio(mp.erf)
    # s = (m - 1) / (m + 1), for m within a factor of sqrt(2) from 1.
    log_limit = 0.1716**2
    overflow = kind.highest_exponent * mp.ln2
    erfc_limit = (kind.erfc_limit - 3) / (kind.erfc_limit + 3)
    exponent_bits = (kind.highest_exponent + 1).bit_length()
    return {
        ("logOfTwo", "log(2), in pieces of which the first times an exponent is exact."): pieces(
            kind, +mp.ln2, kind.precision - exponent_bits, 2
        ),
        ("halfPi", "pi/2, in pieces of which all but the last times a quadrant are exact."): pieces(
            kind, mp.pi / 2, kind.precision - kind.quadrant_bits, 4
        ),
        ("powScale", "2 / (3 log(2)), in two pieces."): pieces(
            kind, 2 / (3 * mp.ln2), kind.precision // 2, 2
        ),
        ("expTail", "exp(x) = 1 + x + x^2 P(x), for |x| <= log(2)/2."): fit(
            kind, lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x), -0.347, 0.347, 2
        ),
        ("logTail", "2 atanh(x) = 2x + x^3 P(x^2), for |x| <= 3 - 2 sqrt(2)."): fit(
            kind, lambda z: 2 * (atanh(z) - 1) / z, lambda z: z / 2, 0, log_limit, 4
        ),
        ("powTail", "3 atanh(x) = 3x + x^3 + x^5 P(x^2), there too but more closely."): fit(
            kind,
            lambda z: (3 * atanh(z) - 3 - z) / z**2,
            lambda z: overflow * z**2 / 3,
            0,
            log_limit,
        ),
        ("sinTail", "sin(x) = x + x^3 P(x^2), for |x| <= pi/4."): odd_tail(kind, mp.sin, 0.787),
        ("cosTail", "cos(x) = 1 + x^2 P(x^2), for |x| <= pi/4."): fit(
            kind,
            lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
            lambda z: z / mp.cos(mp.sqrt(z)),
            0,
            0.787**2,
            2,
        ),
        ("sinhTail", "sinh(x) = x + x^3 P(x^2), for |x| <= 1."): odd_tail(kind, mp.sinh, 1),
        ("asinTail", "asin(x) = x + x^3 P(x^2), for |x| <= 1/2."): odd_tail(kind, mp.asin, 0.5),
        ("atanTail", "atan(x) = x + x^3 P(x^2), for |x| <= 1."): odd_tail(kind, mp.atan, 1),
        ("erfNearZero", "erf(x) = x P(x^2), for |x| <= 7/8."): fit(
            kind, erf, lambda z: 1 / erf(z), 0, 0.875**2, 2
        ),
        ("erfcExponent", "erf(x) = 1 - exp(P(x)), for 7/8 <= x <= 4, in `f32` only."): (
            fit(kind, lambda x: mp.log(mp.erfc(x)), lambda x: mp.erfc(x) / mp.erf(x), 0.875, 4, 4)
            if kind == SINGLE
            else []
        ),
        ("erfcScaled", "(1 + 2x) exp(x^2) erfc(x) = P((x - 3) / (x + 3)), for x >= 0."): fit(
            kind, scaled_erfc, lambda t: 1 / scaled_erfc(t), -1, erfc_limit, 2
        ),
    }


def declare(type: str, name: str, comment: str, rows: list[list[str]]) -> str:
    lists = [
        textwrap.fill(
            f"{{{', '.join(row)}}},", 100, initial_indent=" " * 4, subsequent_indent=" " * 5
        )
        for row in rows
    ]
    return "\n".join(
        [f"/// {comment}", f"inline constexpr Table<{type}> {name} = {{", *lists, "};"]
    )


HEADER = """\
// Printed by scripts/fit_math.py. Each polynomial P has its constant term first.
#ifndef SAREK_CONVERSION_ARITHMETIC_VULKAN_TABLES_H
#define SAREK_CONVERSION_ARITHMETIC_VULKAN_TABLES_H

#include "Dialect/Builder/Real.h"

namespace sarek::shader {

template <typename Number>
struct Table {
  llvm::ArrayRef<Number> of(const Real &x) const { return x.element().isF32() ? f32 : f64; }

  std::initializer_list<Number> f32, f64;
};

// clang-format off
"""
FOOTER = """
// clang-format on

} // namespace sarek::shader

#endif // SAREK_CONVERSION_ARITHMETIC_VULKAN_TABLES_H"""


def main() -> None:
    single, double = tables(SINGLE), tables(DOUBLE)
    declarations = [
        declare("double", *key, [[repr(x) for x in each[key]] for each in (single, double)])
        for key in single
    ]
    words = [[hex(word) for word in two_over_pi(kind)] for kind in (SINGLE, DOUBLE)]
    comment = "2/pi in words as wide as the float. The point is after the first."
    declarations.append(declare("uint64_t", "twoOverPi", comment, words))
    print(HEADER + "\n\n".join(declarations) + FOOTER)


if __name__ == "__main__":
    main()
