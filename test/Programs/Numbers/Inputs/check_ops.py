"""check_ops.py GROUP COUNT COMMAND...: a group of ops, on special and COUNT random values."""

import ctypes
import ctypes.util
import sys
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from harness import FLOATS, WIDTHS, Array, Case, Float, Wide, check, is_vulkan, wrap

GROUP, COUNT, COMMAND = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
VULKAN = is_vulkan(COMMAND)
# libdevice's loosest bound is 5 ULP from the correctly rounded result.
ULPS = 16 if VULKAN else 5.5 if "cuda" in COMMAND else 4
# Vulkan divides to 2.5 ULP, and its square root is the quotient of 1 and a reciprocal root.
INEXACT = {"divf": 2.5, "sqrt": 4.5} if VULKAN else {}
random = np.random.default_rng(1)
np.seterr(all="ignore")


def floats(kind: Float, operands: int) -> list[Array]:
    """All pairs of special values; then any bits, moderate values, and those near overflow."""
    tiny = kind.spacing(np.zeros(1))[0]
    sizes = [0, tiny, tiny * 2 ** (kind.precision - 1), 0.5, 1, 2, 2.5, 3, 1e30, 3e-20, np.inf]
    sizes += [
        np.nan,
        kind.round([Wide(2) ** 2000], np.trunc)[0],
        0.5 - 2.0 ** -(kind.precision + 1),
    ]
    special = kind.round(sizes + [-size for size in sizes])
    grid = [np.repeat(special, len(special)), np.tile(special, len(special))]
    overflow = np.log(2) * (kind.highest_exponent + 1)

    def column(n: int) -> Array:
        bits = np.frombuffer(random.bytes(COUNT * kind.width // 8), f"i{kind.width // 8}")
        scales = random.choice([1, 4, 12, 30, 1.2 * overflow], 2 * COUNT)
        offsets = random.uniform(-2, 1, COUNT) * random.choice([1, 1e-3, 1e-6], COUNT)
        edge = random.choice([-1, 1], COUNT) * (overflow + offsets)
        head = grid[n] if n < 2 else random.permutation(grid[0])
        moderate = random.uniform(-1, 1, 2 * COUNT) * scales
        return kind.round(np.concatenate([head, kind.decode(bits), moderate, edge]))

    return [column(n) for n in range(operands)]


def integers(width: int, count: int) -> Array:
    """Of every magnitude."""
    return wrap(random.integers(-(2**63), 2**63, count) >> random.integers(0, 64, count), width)


def from_libm(name: str) -> Callable[[Array], Array]:
    function = getattr(ctypes.CDLL(ctypes.util.find_library("m")), name)
    function.argtypes, function.restype = [ctypes.c_longdouble], ctypes.c_longdouble
    return lambda xs: np.array([function(float(x)) for x in xs], Wide)


NUMPY_NAMES = "sin cos tan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p cbrt"
UNARY = {name: getattr(np, name) for name in NUMPY_NAMES.split()}
UNARY |= {"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan}
UNARY |= {"erf": from_libm("erfl"), "erfc": from_libm("erfcl"), "rsqrt": lambda x: 1 / np.sqrt(x)}


def round_away(x: Array) -> Array:
    return np.asarray(np.trunc(x + np.copysign(Wide(0.5), x)))


def exact_fma(a: Array, b: Array, c: Array, kind: Float) -> Array:
    result = a * b + c
    for i in np.flatnonzero(np.isfinite(result) & (result != 0)):
        exact = Fraction(float(a[i])) * Fraction(float(b[i])) + Fraction(float(c[i]))
        spacing = kind.spacing(result[[i]] * (1 - Wide(2) ** -62))[0]
        units = round(exact / Fraction(*spacing.as_integer_ratio()))
        result[i] = np.copysign(Wide(units) * spacing, result[i])
    return np.asarray(result)


def extreme(pick: Any, a: Array, b: Array) -> Array:
    """np.minimum or np.maximum, with -0 below +0."""
    zeros = np.copysign(0, pick(np.copysign(1, a), np.copysign(1, b)))
    return np.asarray(np.where((a == 0) & (b == 0), zeros, pick(a, b)))


def fma_in_steps(a: Array, b: Array, c: Array, kind: Float) -> tuple[Array, ...]:
    """What Vulkan may make of fma: it may round the product, and flush anything."""
    through = FLOATS["f32"] if kind.width == 16 else kind
    results = []
    for flush in (np.asarray, kind.flush):
        x, y, z = flush(a), flush(b), flush(c)
        product = through.round(x.astype("f8") * y.astype("f8"))
        results.append(exact_fma(x, y, z, through))
        for kept in (product, through.flush(product)):
            results.append(through.round(kept.astype("f8") + z.astype("f8")))
    return tuple(results)


def hard_arguments(kind: Float) -> tuple[Array, Array, Array]:
    """Where reductions cancel and formulas change; and powers that magnify a logarithm's error."""
    quarter_turn = 2 * np.arctan(Wide(1))
    turns = np.rint(2 ** random.uniform(0, 30, COUNT)) * quarter_turn
    # The f32 and the f64 that are closest to a multiple of pi/2 (Muller, Elementary Functions).
    closest = [np.ldexp(Wide(16367173), 72), np.ldexp(Wide(6381956970095103), 797)]
    joints = random.choice([0.5, 0.5**0.5, 0.875, 1, 1, 1, 2**0.5, 4, 20], 2 * COUNT)
    offsets = random.choice([-1, 1], 2 * COUNT) * 2 ** -random.uniform(1, kind.precision, 2 * COUNT)
    sizes = 2 ** random.uniform(-12, 6, COUNT)
    small_turns = np.arange(1, 200) * quarter_turn
    a = np.concatenate([turns, small_turns, closest, joints * (1 + offsets), sizes])
    a = kind.round(a * random.choice([-1, 1, 1], len(a)))
    b = kind.round(random.uniform(-1, 1, len(a)) * (kind.highest_exponent + 2) / np.log2(abs(a)))
    return a, b, wrap(np.clip(np.nan_to_num(b), 1 - 2**31, 2**31 - 1), 32)


def check_functions(kind: Float) -> None:
    t = kind.name
    a, b = floats(kind, 2)
    n = np.where(
        random.random(len(a)) < 0.8, random.integers(-40, 40, len(a)), integers(32, len(a))
    )
    a, b, n = map(np.concatenate, zip((a, b, n), hard_arguments(kind), strict=True))
    ulps = ULPS if kind.width > 16 else 1
    unary = UNARY | {"asinh": np.arcsinh, "acosh": np.arccosh, "atanh": np.arctanh}
    ends = (a == 0) | np.isinf(a)
    cases = [
        Case(f"%r = math.{op} %a : {t}", t, f(a), ulps, special=ends, on_vulkan=(f(kind.flush(a)),))
        for op, f in unary.items()
    ]
    cases += [
        Case(f"%r, %tmp = math.sincos %a : {t}", t, np.sin(a), ulps),
        Case(f"%tmp, %r = math.sincos %a : {t}", t, np.cos(a), ulps),
        Case(f"%r = math.atan2 %a, %b : {t}", t, np.arctan2(a, b), ulps),
        Case(f"%r = math.powf %a, %b : {t}", t, np.power(a, b), ulps, special=(b == 0) | (a == 1)),
        Case(f"%r = math.fpowi %a, %n : {t}, i32", t, np.power(a, n.astype(Wide)), ulps),
    ]
    for k in range(-2, 6):
        power = np.power(a, np.full_like(a, k))
        real = f"%tmp = arith.constant {k}.0 : {t}\n%r = math.powf %a, %tmp : {t}"
        whole = f"%tmp = arith.constant {k} : i8\n%r = math.fpowi %a, %tmp : {t}, i8"
        cases += [Case(real, t, power, ulps), Case(whole, t, power, ulps)]
    check(COMMAND, {"a": (t, a), "b": (t, b), "n": ("i32", n)}, cases)


def check_approximations(kind: Float) -> None:
    """`afn` promises no bound. On moderate arguments it still gives the function that it names."""
    t = kind.name
    a, b = kind.round(random.uniform([[0.1], [1.5]], [[0.8], [3]], (2, COUNT)))
    ulps = 2.0 ** (kind.precision - 8)
    unary = UNARY | {"sqrt": np.sqrt}
    cases = [Case(f"%r = math.{n} %a fastmath<afn> : {t}", t, f(a), ulps) for n, f in unary.items()]
    whole = f"%tmp = math.ceil %b : {t}\n%r = math.powf %c, %tmp fastmath<afn> : {t}"
    cases += [
        Case(f"%r = math.powf %a, %b fastmath<afn> : {t}", t, np.power(a, b), ulps),
        Case(whole, t, np.power(-a, np.ceil(b)), ulps),
    ]
    check(COMMAND, {"a": (t, a), "b": (t, b), "c": (t, -a)}, cases)


def check_exact(kind: Float) -> None:
    t = kind.name
    a, b, c = floats(kind, 3)
    # An addend that is all but lost decides the ties of fma.
    c[::3] = kind.round(c[::3] * Wide(2) ** -(4 * kind.precision))
    # A dividend beside a multiple of the divisor has a quotient that may round up to that.
    a[-COUNT::2] = kind.round(b[-COUNT::2] * np.rint(2 ** random.uniform(0, 60, len(a[-COUNT::2]))))
    # These round once in f64, and harmlessly twice in the narrower types.
    x, y = a.astype("f8"), b.astype("f8")
    unary = {
        "arith.negf": -a,
        "math.absf": abs(a),
        "math.sqrt": np.sqrt(x),
        "math.floor": np.floor(a),
        "math.ceil": np.ceil(a),
        "math.trunc": np.trunc(a),
        "math.round": np.where(abs(a) < 2.0**60, round_away(a), a),
        "math.roundeven": np.rint(a),
    }
    binary = {
        "arith.addf": x + y,
        "arith.subf": x - y,
        "arith.mulf": x * y,
        "arith.divf": x / y,
        "arith.remf": np.fmod(a, b),
        "math.copysign": np.copysign(a, b),
        "arith.minimumf": extreme(np.minimum, a, b),
        "arith.maximumf": extreme(np.maximum, a, b),
    }
    normal = np.isfinite(a) & (abs(a) >= 2.0 ** (1 - kind.highest_exponent))
    classes = {"nan": np.isnan(a), "inf": np.isinf(a), "finite": np.isfinite(a), "normal": normal}
    orders = {"eq": a == b, "lt": a < b, "le": a <= b, "gt": a > b, "ge": a >= b}
    orders["ne"] = (a < b) | (a > b)
    unordered = np.isnan(a) | np.isnan(b)
    not_zeros = (a != 0) | (b != 0)
    clamped = extreme(np.maximum, extreme(np.minimum, a, c), b)
    two_ops = f"%tmp = arith.mulf %a, %b : {t}\n%r = arith.addf %tmp, %c : {t}"
    rounded_twice = kind.round(x * y).astype("f8") + c.astype("f8")

    def ulps(op: str) -> float:
        return min(INEXACT.get(op.split(".")[1], 0), 1 if kind.width == 16 else ULPS)

    steps = fma_in_steps(a, b, c, kind) if VULKAN else ()
    cases = [Case(f"%r = {op} %a : {t}", t, want, ulps(op)) for op, want in unary.items()]
    cases += [Case(f"%r = {op} %a, %b : {t}", t, want, ulps(op)) for op, want in binary.items()]
    cases += [Case(f"%r = math.is{name} %a : {t}", "i1", want) for name, want in classes.items()]
    for name, want in orders.items():
        cases.append(Case(f"%r = arith.cmpf o{name}, %a, %b : {t}", "i1", want))
        cases.append(Case(f"%r = arith.cmpf u{name}, %a, %b : {t}", "i1", want | unordered))
    for pick in (np.minimum, np.maximum):
        for k in (0.0, -0.0, 2.0):
            code = f"%tmp = arith.constant {k} : {t}\n%r = arith.{pick.__name__}f %a, %tmp : {t}"
            cases.append(Case(code, t, extreme(pick, a, np.full_like(a, k))))
    cases += [
        Case(f"%r = arith.minnumf %a, %b : {t}", t, np.fmin(a, b), where=not_zeros),
        Case(f"%r = arith.maxnumf %a, %b : {t}", t, np.fmax(a, b), where=not_zeros),
        Case(f"%r = math.clampf %a to [%b, %c] : {t}", t, clamped, where=~(b >= c)),
        Case(f"%r = math.fma %a, %b, %c : {t}", t, exact_fma(a, b, c, kind), on_vulkan=steps),
        Case(two_ops, t, rounded_twice, where=not VULKAN or kind.flush(x * y) == x * y),
    ]
    check(COMMAND, {"a": (t, a), "b": (t, b), "c": (t, c)}, cases)


def near_ties(kind: Float, count: int, nudge: float) -> Array:
    """Halfway between two floats of this kind, or off that by a relative `nudge`."""
    x = random.choice(floats(kind, 1)[0], count)
    return np.asarray((x + kind.spacing(x) / 2) * (1 + Wide(nudge) * random.integers(-1, 2, count)))


def check_casts(kind: Float) -> None:
    t = kind.name
    narrower = [other for other in FLOATS.values() if other.width < kind.width]
    ties = [near_ties(other, COUNT, 2.0 ** (1 - kind.precision)) for other in narrower]
    a = kind.round(np.concatenate([*floats(kind, 1), *ties]))
    # Integers that lie one off a tie show a cast that rounds twice.
    n = integers(64, len(a))
    shifts = random.integers(0, 63 - kind.precision, len(a[::2]))
    odd = 2 * random.integers(2 ** (kind.precision - 1), 2**kind.precision, len(shifts)) + 1
    n[::2] = (odd << shifts) * random.choice([-1, 1], len(odd)) + random.integers(-1, 2, len(odd))

    modes: dict[str, Any] = {"": np.rint, "upward": np.ceil, "downward": np.floor}
    modes |= {"toward_zero": np.trunc, "to_nearest_away": round_away}
    cases = [
        Case(f"%r = arith.truncf %a {mode} : {t} to {to.name}", to.name, to.round(a, how))
        for to in narrower
        for mode, how in modes.items()
    ]
    wider = [other.name for other in FLOATS.values() if other.width > kind.width]
    cases += [Case(f"%r = arith.extf %a : {t} to {to}", to, a) for to in wider]
    for i in ["i1", "i8", "i16", "i32", "i64"]:
        width = WIDTHS[i]
        cut = "arith.trunci %n : i64 to " + i if width < 64 else "arith.ori %n, %n : i64"
        signed = wrap(n, width).astype(Wide)
        for sign, low in [("si", -(Wide(2) ** (width - 1))), ("ui", Wide(0))]:
            value = np.where(signed < low, signed + Wide(2) ** width, signed)
            cases.append(Case(f"%tmp = {cut}\n%r = arith.{sign}tofp %tmp : {i} to {t}", t, value))
            fits = (np.trunc(a) >= low) & (np.trunc(a) < low + Wide(2) ** width)
            whole = np.where(fits, np.trunc(a), 0)
            cases.append(Case(f"%r = arith.fpto{sign} %a : {t} to {i}", i, whole, where=fits))
    check(COMMAND, {"a": (t, a), "n": ("i64", n)}, cases)


def check_integers(t: str) -> None:
    width = WIDTHS[t]
    size = 1 << width
    special = wrap([0, 1, -1, 2, -2, 3, 7, -7, size // 2, size // 2 - 1, size // 2 + 1], width)
    a = np.concatenate([np.repeat(special, len(special)), integers(width, COUNT)])
    b = np.concatenate([np.tile(special, len(special)), integers(width, COUNT)])
    d, s = np.where(b == 0, -1, b), b % width

    def truncated(x: int, y: int) -> int:
        return int(Fraction(x, y))

    def power(x: int, y: int) -> int:
        return int(pow(x, y, size) if y >= 0 else x ** (y % 2) if abs(x) == 1 else 0)

    # By op: its second operand, and the result from Python integers.
    binary: dict[str, tuple[str, Callable[[int, int], int]]] = {
        "arith.addi": ("b", lambda x, y: x + y),
        "arith.subi": ("b", lambda x, y: x - y),
        "arith.muli": ("b", lambda x, y: x * y),
        "arith.minsi": ("b", min),
        "arith.maxsi": ("b", max),
        "arith.minui": ("b", lambda x, y: min(x % size, y % size)),
        "arith.maxui": ("b", lambda x, y: max(x % size, y % size)),
        "math.ipowi": ("b", power),
        "arith.divsi": ("d", truncated),
        "arith.remsi": ("d", lambda x, y: x - truncated(x, y) * y),
        "arith.floordivsi": ("d", lambda x, y: x // y),
        "arith.ceildivsi": ("d", lambda x, y: -(-x // y)),
        "arith.divui": ("d", lambda x, y: (x % size) // (y % size)),
        "arith.remui": ("d", lambda x, y: (x % size) % (y % size)),
        "arith.ceildivui": ("d", lambda x, y: -(-(x % size) // (y % size))),
        "arith.shli": ("s", lambda x, y: x << y),
        "arith.shrsi": ("s", lambda x, y: x >> y),
        "arith.shrui": ("s", lambda x, y: (x % size) >> y),
    }
    unary: dict[str, Callable[[int], int]] = {
        "absi": abs,
        "ctlz": lambda x: width - (x % size).bit_length(),
        "cttz": lambda x: ((x | size) & -(x | size)).bit_length() - 1 if x else width,
        "ctpop": lambda x: (x % size).bit_count(),
    }
    inputs = {"a": (t, a), "b": (t, b), "d": (t, d), "s": (t, s)}

    def each(f: Callable[[int, int], int], second: str = "b") -> list[int]:
        return list(map(f, a.tolist(), inputs[second][1].tolist()))

    cases = [Case(f"%r = {op} %a, %{y} : {t}", t, each(f, y)) for op, (y, f) in binary.items()]
    cases += [Case(f"%r = math.{op} %a : {t}", t, [*map(f, a.tolist())]) for op, f in unary.items()]
    for op in ("arith.divsi", "arith.remsi", "arith.divui", "arith.remui"):
        for k in (7, -4, -size // 2) if width > 1 else ():
            code = f"%tmp = arith.constant {k} : {t}\n%r = {op} %a, %tmp : {t}"
            cases.append(Case(code, t, [binary[op][1](x, k) for x in a.tolist()]))
    signed_high = each(lambda x, y: x * y >> width)
    unsigned_high = each(lambda x, y: (x % size) * (y % size) >> width)
    carry = each(lambda x, y: x % size + y % size >= size)
    cases += [
        Case(f"%tmp, %r = arith.mulsi_extended %a, %b : {t}", t, signed_high),
        Case(f"%tmp, %r = arith.mului_extended %a, %b : {t}", t, unsigned_high),
        Case(f"%tmp, %r = arith.addui_extended %a, %b : {t}, i1", "i1", carry),
    ]
    check(COMMAND, inputs, cases)


def check_library(kind: Float) -> None:
    """The intrinsics of Float32 and Int32, or of Float64 and Int64."""
    t, i = kind.name, f"i{kind.width}"
    other = FLOATS["f32" if t == "f64" else "f64"]
    a, b = floats(kind, 2)
    n, m = integers(kind.width, len(a)), integers(kind.width, len(a))
    types = {"a": t, "b": t, "n": i, "m": i}

    def call(name: str, operands: str, result: str, expected: Any, **how: Any) -> Case:
        full = name if "." in name else f"Float{kind.width}.{name}"
        use = f'"{full}"({", ".join("%" + x for x in operands)})'
        signature = f"({', '.join(types[x] for x in operands)}) -> {result}"
        return Case(f"%r = sarek.intrinsic {use} : {signature}", result, expected, **how)

    cases = [call(name, "a", t, f(a), ulps=ULPS) for name, f in UNARY.items()]
    exact = {"sqrt": np.sqrt(a.astype("f8")), "ceil": np.ceil(a), "floor": np.floor(a)}
    exact |= {"round": round_away(a), "trunc": np.trunc(a), "abs": abs(a)}
    cases += [call(name, "a", t, want, ulps=INEXACT.get(name, 0)) for name, want in exact.items()]
    fits = abs(a) < 2.0 ** (kind.width - 1)
    steps = fma_in_steps(a, b, b, kind) if VULKAN else ()
    unsigned = [x % (1 << kind.width) for x in n.tolist()]
    cases += [
        call("atan2", "ab", t, np.arctan2(a, b), ulps=ULPS),
        call("pow", "ab", t, np.power(a, b), ulps=ULPS),
        call("hypot", "ab", t, np.hypot(a, b), ulps=ULPS if VULKAN else 2),
        call("copysign", "ab", t, np.copysign(a, b)),
        call("fma", "abb", t, exact_fma(a, b, b, kind), on_vulkan=steps),
        call("fmod", "ab", t, np.fmod(a, b)),
        call("min", "ab", t, extreme(np.minimum, a, b)),
        call("max", "ab", t, extreme(np.maximum, a, b)),
        call(f"of_int{kind.width}", "n", t, n),
        call(f"to_int{kind.width}", "a", i, np.where(fits, np.trunc(a), 0), where=fits),
        call(f"to_float{other.width}", "a", other.name, a),
        call("of_bits", "n", t, kind.decode(n.astype(f"i{kind.width // 8}"))),
        call("to_bits", "a", i, kind.encode(a)),
        call(f"Int{kind.width}.abs", "n", i, abs(n)),
        call(f"Int{kind.width}.min", "nm", i, np.minimum(n, m)),
        call(f"Int{kind.width}.max", "nm", i, np.maximum(n, m)),
        call(f"Int{kind.width}.clz", "n", i, [kind.width - x.bit_length() for x in unsigned]),
        call(
            f"Int{kind.width}.ctz",
            "n",
            i,
            [(x & -x).bit_length() - 1 if x else kind.width for x in unsigned],
        ),
        call(f"Int{kind.width}.popcount", "n", i, [x.bit_count() for x in unsigned]),
    ]
    check(COMMAND, {"a": (t, a), "b": (t, b), "n": (i, n), "m": (i, m)}, cases)


def main() -> None:
    if GROUP in ("library", "approximations"):
        for type in ("f32", "f64"):
            (check_library if GROUP == "library" else check_approximations)(FLOATS[type])
        return
    if GROUP == "integers":
        for type in WIDTHS:
            check_integers(type)
        return
    for kind in FLOATS.values():
        {"functions": check_functions, "exact": check_exact, "casts": check_casts}[GROUP](kind)


if __name__ == "__main__":
    main()
