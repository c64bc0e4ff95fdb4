"""Checks, in both modes, the gradients that the comments of a file state.

Usage: gradients.py FILE sarek-run --device DEVICE

A line `// At [1, 2]; 3 the gradient is [4, 5]; 6` is about the next function, which takes `f32`
scalars and tensors, and gives an `f32`.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from runner import Array, run

CLAIM = re.compile(r"// At (.*) the gradient is (.*)")
FUNCTION = re.compile(r"func\.func private (@\w+)")


def arrays(text: str) -> list[Array]:
    return [np.array(json.loads(part), np.float32) for part in text.split(";")]


def type_of(array: Array) -> str:
    return f"tensor<{'?x' * array.ndim}f32>" if array.ndim else "f32"


def check(
    command: list[str], source: str, claims: list[tuple[str, list[Array], list[Array]]]
) -> None:
    """Each claim is a function, a point and its gradient there. One program checks them all."""
    inputs: list[Array] = []
    expected: dict[str, tuple[str, Array]] = {}
    lines = ["%one = arith.constant 1.0 : f32"]
    for number, (name, point, gradient) in enumerate(claims):
        direction = [np.arange(1, x.size + 1, dtype=np.float32).reshape(x.shape) for x in point]
        values = [f"%in{len(inputs) + i}" for i in range(2 * len(point))]
        inputs += point + direction
        call = f"{name}({', '.join(values[: len(point)])})"
        seeds = ", ".join(values[len(point) :])
        signature = f"({', '.join(map(type_of, point))}) -> f32"
        adjoints = [f"%dx{number}_{i}" for i in range(len(point))]
        lines += [
            f"%y{number}, {', '.join(adjoints)} = sarek.vjp {call} seeds(%one) : {signature}",
            f"%z{number}, %dy{number} = sarek.jvp {call} seeds({seeds}) : {signature}",
        ]
        slope = sum(np.sum(g * d) for g, d in zip(gradient, direction, strict=True))
        expected[f"%dy{number}"] = f"the slope of {name} at {point}", np.array(slope)
        for adjoint, part in zip(adjoints, gradient, strict=True):
            expected[adjoint] = f"the gradient of {name} at {point}", part

    arguments = ", ".join(f"%in{i}: {type_of(x)}" for i, x in enumerate(inputs))
    results = ", ".join(type_of(value) for _, value in expected.values())
    lines.append(f"return {', '.join(expected)} : {results}")
    source += f"func.func @main({arguments}) -> ({results}) {{\n" + "\n".join(lines) + "\n}\n"
    faults = [
        f"{what} is {got}, but should be {wanted}"
        for got, (what, wanted) in zip(
            run(command, source, inputs, len(expected)), expected.values(), strict=True
        )
        if got.shape != wanted.shape or not np.allclose(got, wanted, rtol=1e-4, atol=1e-6)
    ]
    if faults:
        sys.exit("\n".join(faults))


def main() -> None:
    source = Path(sys.argv[1]).read_text()
    claims = [
        (FUNCTION.findall(source, claim.end())[0], arrays(claim[1]), arrays(claim[2]))
        for claim in CLAIM.finditer(source)
    ]
    assert claims
    check(sys.argv[2:], source, claims)


if __name__ == "__main__":
    main()
