"""Usage: hists.py LENGTH sarek-run --device DEVICE

Compares `sarek.hist` with NumPy on LENGTH points, with so few and so many bins that each kind of
operator meets each schedule.
"""

import sys
from collections.abc import Sequence

import numpy as np
from runner import Array, expect_same, run

LENGTH = int(sys.argv[1])
COMMAND = sys.argv[2:]
NAMES = {"?": "i1", "b": "i8", "h": "i16", "i": "i32", "l": "i64", "f": "f32", "d": "f64"}
LARGER_WINS = """%larger = arith.cmpf ogt, %l0, %r0 : !T0
    %same = arith.cmpf oeq, %l0, %r0 : !T0
    %earlier = arith.cmpi slt, %l1, %r1 : !T1
    %tie = arith.andi %same, %earlier : i1
    %left = arith.ori %larger, %tie : i1
    %c0 = arith.select %left, %l0, %r0 : !T0
    %c1 = arith.select %left, %l1, %r1 : !T1"""

random = np.random.default_rng(0)


def hist(
    into: Sequence[Array], at: Sequence[Array], values: Sequence[Array], zeros: str, body: str
) -> list[Array]:
    """`body` combines each `%lN` and `%rN`, of type `!TN`, into `%cN`."""

    def each(pattern: str, count: int = len(into)) -> str:
        return ", ".join(pattern.replace("#", str(number)) for number in range(count))

    bins, column = f"tensor<{'?x' * len(at)}!T#>", "tensor<?x!T#>"
    source = "".join(f"!T{n} = {NAMES[array.dtype.char]}\n" for n, array in enumerate(into))
    source += f"""func.func @main({each("%d#: " + bins)}, {each("%i#: tensor<?xi64>", len(at))},
        {each("%x#: " + column)}) -> ({each(bins)}) {{\n"""
    for number, zero in enumerate(zeros.split()):
        source += f"%z{number} = arith.constant {zero} : !T{number}\n"
    source += f"""{each("%h#")} = sarek.hist into({each("%d#")} : {each(bins)})
        at({each("%i#", len(at))} : {each("tensor<?xi64>", len(at))})
        ins({each("%x#")} : {each(column)}) neutral({each("%z#")} : {each("!T#")})
        ({each("%l#: !T#")}, {each("%r#: !T#")}) {{
      {body}
      sarek.yield {each("%c#")} : {each("!T#")}
    }}
    return {each("%h#")} : {each(bins)}\n}}"""
    return run(COMMAND, source, [*into, *at, *values], len(into))


def places(shape: Sequence[int], length: int) -> tuple[list[Array], Array]:
    """Indices, some out of range and many the same, and whether each point is kept."""
    at = [random.integers(-1, size + 1, length) for size in shape]
    for indices, size in zip(at, shape, strict=True):
        indices[::4] = size - 1
        indices[1::97] = 2**40
    inside = [(indices >= 0) & (indices < size) for indices, size in zip(at, shape, strict=True)]
    return at, np.asarray(np.all(inside, axis=0))


def check_separate(
    shape: Sequence[int], *parts: tuple[str, str, str, np.ufunc], length: int = LENGTH
) -> None:
    """Each part is a dtype, a neutral value, an op and what NumPy calls it."""
    at, kept = places(shape, length)
    into = [random.integers(-9, 9, shape).astype(part[0]) for part in parts]
    values = [random.integers(-20, 20, length).astype(part[0]) for part in parts]
    body = "\n".join(
        f"%c{n} = arith.{part[2]} %l{n}, %r{n} : !T{n}" for n, part in enumerate(parts)
    )
    results = hist(into, at, values, " ".join(part[1] for part in parts), body)
    for actual, expected, column, part in zip(results, into, values, parts, strict=True):
        part[3].at(expected, tuple(indices[kept] for indices in at), column[kept])
        expect_same(actual, expected, f"{part[2]} of {part[0]} in {shape} bins")


def check_extremes(bins: int) -> None:
    """The four minima and maxima of `f32`, where bins meet NaNs of both signs, and both zeros."""
    ops = {"maximumf": np.maximum, "minimumf": np.minimum, "maxnumf": np.fmax, "minnumf": np.fmin}
    at = random.integers(0, bins, LENGTH)
    values = (random.normal(size=LENGTH) + at % 7 * 3 - 9).astype("f4")
    values[at == 0] = random.choice([0.0, -0.0], np.sum(at == 0))
    at[:6], values[:6] = [0, 0, 1, 2, 3, 4], [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf]
    into = [np.full(bins, start, "f4") for start in (-np.inf, np.inf, -np.inf, np.inf)]
    body = "\n".join(f"%c{n} = arith.{op} %l{n}, %r{n} : f32" for n, op in enumerate(ops))
    results = hist(into, [at], [values] * 4, "0xFF800000 0x7F800000 " * 2, body)
    for actual, expected, op in zip(results, into, ops, strict=True):
        with np.errstate(invalid="ignore"):
            ops[op].at(expected, at, values)
        expected[0] = {"maximumf": 0.0, "minimumf": -0.0}.get(op, actual[0] * 0)
        expect_same(actual, expected, f"{op} in {bins} bins")


def check_argmax(bins: int, real: str) -> None:
    (at,), kept = places([bins], LENGTH)
    values, names = random.integers(0, 50, LENGTH).astype(real), np.arange(LENGTH, dtype="i4")
    best, winner = np.full(bins, -1, real), np.full(bins, LENGTH, "i4")
    results = hist([best, winner], [at], [values, names], f"-1.0 {LENGTH}", LARGER_WINS)
    np.maximum.at(best, at[kept], values[kept])
    won = np.flatnonzero(kept)[values[kept] == best[at[kept]]]
    np.minimum.at(winner, at[won], names[won])
    for actual, expected in zip(results, (best, winner), strict=True):
        expect_same(actual, expected, f"argmax of {real} in {bins} bins")


def check_rows(bins: int, width: int) -> None:
    source = """!Row = tensor<?xi32>
    !Rows = tensor<?x?xi32>
    func.func @main(%d: !Rows, %i: tensor<?xi64>, %x: !Rows, %zeros: !Row) -> !Rows {
      %h = sarek.hist into(%d : !Rows) at(%i : tensor<?xi64>) ins(%x : !Rows)
          neutral(%zeros : !Row) (%l: !Row, %r: !Row) {
        %sum = arith.addi %l, %r : !Row
        sarek.yield %sum : !Row
      }
      return %h : !Rows
    }"""
    (at,), kept = places([bins], LENGTH // width)
    sums, rows = (random.integers(0, 99, (count, width), "i4") for count in (bins, len(at)))
    (actual,) = run(COMMAND, source, [sums, at, rows, np.zeros(width, "i4")], 1)
    np.add.at(sums, at[kept], rows[kept])
    expect_same(actual, sums, f"sums of rows in {bins} bins")


COUNT = ("i4", "0", "addi", np.add)
SUM = ("f4", "0.0", "addf", np.add)
LARGEST = ("f8", "-99.0", "maximumf", np.maximum)
LEAST = ("i2", "99", "minsi", np.minimum)
WRAPPING = ("i1", "0", "addi", np.add)

for count in (7, LENGTH // 5, LENGTH * 3):
    check_separate([count], COUNT, SUM, LARGEST)
for count in (LENGTH // 5, LENGTH // 2):
    check_separate([count], LEAST, WRAPPING)
for count in (40, LENGTH // 2, LENGTH * 3):
    check_argmax(count, "f4")
check_argmax(3, "f8")
check_extremes(29)
check_separate([5, 9], COUNT)
check_rows(11, 13)
check_rows(LENGTH // 19, 19)
check_separate([0], WRAPPING)
check_separate([3], WRAPPING, length=0)
