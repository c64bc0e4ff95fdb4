"""Each function and operator gives what it does in plain Python, whatever its arguments.

A case is a line of Python, whose last statement gives the result. Its names say what it takes:

| names | are |
|---|---|
| `x`, `y`, `z` | vectors; the first two have one length |
| `m`, `n`, `w`, `t` | a matrix; one that broadcasts with it; one for `m @ w`; a 3-D array |
| `row`, `col` | vectors that fit the rows and the columns of `m` |
| `at`, `mask` | integers and booleans, as many as `x` has |
| `a`, `b` | NumPy scalars |
| `i`, `j`, `k`; `r`; `flag` | Python's integers; a float; a boolean |
"""

import ast
import dataclasses
import itertools
import math
import random
import types

import numpy as np
import pytest
import sequential

import sarek as sk

pytest.importorskip("hypothesis")

from differential import DTYPES, LAYOUTS, Parameter, check, define, seeded  # noqa: E402

_AXES = {"x": "p", "y": "p", "z": "s", "at": "p", "mask": "p", "row": "q", "col": "p"}
_AXES |= {"m": "pq", "n": "PQ", "w": "qs", "t": "spq", "a": "", "b": ""}
_WEAK = {"i": int, "j": int, "k": int, "r": float, "flag": bool}


@dataclasses.dataclass
class Case:
    source: str
    kinds: str
    spread: str
    ulps: int

    def __str__(self):
        return self.source


def cases(text, *, each=("",), kinds="biuf", spread="wide", ulps=0):
    """Cases are parted by new lines or two spaces. `$` stands for each of some words."""
    sources = [source for line in text.splitlines() for source in line.split("  ") if source]
    words = each.split() if isinstance(each, str) else each
    return [Case(x.replace("$", word), kinds, spread, ulps) for x in sources for word in words]


ARITHMETIC = [
    *cases("x $ y  a $ b", each="+ - * // % < <= == !="),
    *cases("x $ k  r $ x  flag $ a  i $ j  i $ r", each="+ * // % >="),
    *cases("x / y  a / b  k / x  i / j  r / k  m / n", ulps=4),
    *cases("x $ y  a $ k  i $ j", each="& | ^ << >>", kinds="biu"),
    *cases("-x  +x  abs(x)  abs(a)  -flag  not a  a**3  m + n  m * col[:, None] - row"),
    *cases("x**2  a == 2**63  x < -(2**70)", kinds="iuf"),
    *cases(
        "~x  ~a  ~i  x**y  x ** (k | 1)  a**b  i ** abs(j)  x // 4  x % 8  x // -3", kinds="biu"
    ),
    *cases("x**y  x**0.5  x**-1  2**x  x**k  abs(r) ** i", kinds="f", spread="tame", ulps=16),
    *cases("x + z  t * n  x[:, None] - z  x + 300  x < 300  x > -1  x * 1e10"),
]

ELEMENTWISE = [
    *cases("np.$(x, y)", each="minimum maximum fmin fmax fmod copysign heaviside"),
    *cases("np.$(x, y)", each="logical_and logical_or logical_xor"),
    *cases("np.$(x)", each="sign signbit floor ceil trunc rint round square fabs logical_not"),
    *cases("np.$(x)", each="isnan isinf isfinite bitwise_count"),
    *cases("np.maximum(x, 0)  np.minimum(a, r)  np.add(i, j)  np.abs(i)  np.negative(r)"),
    *cases("np.round(x, 1)  np.round(x, -1)  np.round(a)", kinds="iuf", spread="small", ulps=4),
    *cases(
        "np.$(x)",
        each="sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh arcsin "
        "arccos arctan arcsinh arccosh arctanh degrees radians",
        spread="small",
        ulps=32,
    ),
    *cases("np.$(x, y)", each="arctan2 hypot logaddexp logaddexp2", spread="small", ulps=32),
    *cases("np.$(x)", each="modf frexp fix isposinf isneginf real nan_to_num"),
    *cases(
        "np.ldexp(x, k)  np.sinc(x)  np.isclose(x, y)  np.allclose(x, a)", spread="small", ulps=32
    ),
    *cases("np.add(x, k, dtype=np.float32)  np.multiply(x, y, dtype=z.dtype)", spread="natural"),
    *cases("np.floor_divide(y, x, out=y.copy(), where=x != 0)  np.array_equal(x, z)", kinds="i"),
    *cases("np.where(mask, x, y)  np.where(x, k, r)  np.where(m > 0, n, 0)  np.where(x)"),
    *cases("np.clip(x, y, a)  np.clip(x, i, j)  x.clip(0, None)  np.clip(m, -0.5, r)"),
    *cases("x.astype($)", each="bool float np.float16 np.float32"),
    *cases("x.astype($)", each="int np.int8 np.uint16 np.uint64", kinds="biu"),
    *cases("x.astype(y.dtype)  np.int32(a)  np.uint8(a)  np.float32(i)", spread="natural"),
]

REDUCTIONS = [
    *cases(
        "np.$(x)  m.$(axis=0)  np.$(m, axis=-1)  t.$(1)  m.$()",
        each="sum min max any all argmin argmax cumsum",
        spread="tame",
    ),
    *cases("t.$(axis=(0, 2), keepdims=True)", each="sum max all", spread="tame"),
    *cases("np.mean(x)  m.mean(axis=0)  t.mean(-1)  m.std(axis=1)", spread="small", ulps=16),
    *cases("x[:4].prod()  np.prod(m[:4], axis=0)  np.cumprod(x[:3])", spread="small", ulps=4),
    *cases("x @ y  m @ w  m @ row  col @ m  t @ w  m.T @ m  x @ z", spread="small"),
    *cases("np.dot(x, y)  m.dot(w)  np.dot(t, row)  np.dot(a, x)  np.outer(x, z)", spread="small"),
    *cases("x.sum(dtype=np.float32)  x.max(initial=3)  np.count_nonzero(m, 0)", spread="small"),
    *cases("np.sort(x)  np.sort(m, axis=0)  np.sort(t)  np.sort(m, axis=None)"),
    *cases("np.argsort(x, stable=True)  m.argsort(axis=0, kind='stable')"),
    *cases(
        "np.bincount(at)  np.bincount(at % 5, x, 5) * 1.0  np.bincount(at & 3, minlength=k)",
        spread="small",
    ),
]

SHAPES = [
    *cases("x[i]  x[-1]  m[i]  m[i, j]  m[:, j]  m[i][j]  t[..., k]  t[i, :, j]"),
    *cases("x[i:j]  x[i:j:k]  x[::k]  x[i:][::-1][:j]  m[i:, :j]  m[::-1, ::k].T  x[1:] - x[:-1]"),
    *cases("x[:, None]  m[None, :, None]  m.T  t.T  t.transpose(1, 2, 0)  m.shape, m.size, m.ndim"),
    *cases("z[at]  m[at]  m[:, at]  m[at, at]  t[at, :, 0]  m[at[:, None], at]  x[[0, -1]]"),
    *cases("x[mask]  x[1:][mask]  m[mask]  m[m > 0]  t[:, mask]  m[mask, 1:]  x[x > 0][::-1]"),
    *cases("m.reshape(-1)  x.reshape(i, j)  x.reshape(-1, 1)  t.reshape(len(t), -1)  m.T.ravel()"),
    *cases("m.reshape(m.shape[::-1])  x[: len(x) // 2 * 2].reshape(-1, 2).T  m.flatten()"),
    *cases("np.zeros(k)  np.ones((i, j), x.dtype)  np.full(k, a)  np.full((2, k), r)"),
    *cases("np.zeros_like(m)  np.full(m.shape, row)  np.ones(m.shape, bool)  np.array([a, b])"),
    *cases("np.arange(k)  np.arange(i, j, k)  np.arange(r, 3, 0.25)  np.arange(k, dtype=np.int8)"),
    *cases("np.concatenate((x, z))  np.concatenate([m, n], axis=1)  np.stack((x, y), -1)"),
    *cases("np.repeat(x, abs(k))  np.repeat(x, at.astype(int) % 4)  m.repeat(2, axis=1)"),
    *cases("np.concatenate(t[:, None] if len(t) else np.ones((1, 1, 2, 2), t.dtype), axis=1)"),
    *cases("np.stack([x * v for v in range(abs(k) + 1)], axis=-1)  x[range(i, j)]  a[None]"),
    *cases("np.append(x, a)  np.column_stack((col, m))  np.ascontiguousarray(m.T)"),
    *cases("np.cross(m, row) if len(row) == 3 else m + row", kinds="if", spread="small"),
    *cases("np.reshape(m, -1, order='C')  np.arange(stop=k)  np.repeat(a, 3)"),
    *cases("np.roll(x, k)  np.flip(m, 1)  np.diff(x)  np.take(m, at, axis=1)"),
]

WRITES = [
    *cases("x[i] = a  x[i:j] = a  x[::k] = 1  x[:] = y  x[i:] = z  m[i] = row", spread="natural"),
    *cases(
        "m[:, j] = col  m[...] = n  m.T[i:] = col  t[:, i] = row  m[i][j] = r", spread="natural"
    ),
    *cases("x[1:] = x[:-1]  x[:] = x[::-1]  x[1:] += x[:-1]  x[i], x[j] = x[j], x[i]"),
    *cases("x $= y  m $= n  x[i:j] $= k", each="+ * |"),
    *cases("x[mask] = 0  x[mask] = y[mask]  m[m > 1] = 1  x[mask] += 1", spread="natural"),
    *cases("z[at] = 1  z[at] = x  z[at] += 1  m[at] = row  m[:, at] = 2", spread="natural"),
    *cases("v = x[::2]; v += 1; x[-1:] = 0; v  v = x.copy(); v[i:] = 0; v, x  x.sort()"),
    *cases(
        "v = x + y; x[:] = 0; v  v = m.T; v[i] = 1; m.sum()  x.reshape(-1, 1)[i] = 1",
        spread="small",
    ),
    *cases(
        "np.add.at(z, at, 1)  np.add(x, y, out=x)  x.fill(1)  np.fill_diagonal(m, 1)",
        spread="natural",
    ),
]

PYTHON = [
    *cases("len(x), len(m), len(m.T)  len(range(i, j, k))  bool(a)  float(a)  bool(x)"),
    *cases(
        "int(a)  int(r)  math.trunc(r)  2.0**k  2 ** -abs(k)  round(a)  divmod(i, j)",
        kinds="iuf",
        spread="small",
    ),
    *cases("min(x)  max(x)  max(i, j, k)  min(i, r)  max(a, 0)  any(x)  all(m[0])"),
    *cases(
        "a and abs(a)  a or a  i and j  a if flag else abs(a)  i < a <= j  a in x  i in (1, 2)",
        spread="small",
    ),
    *cases(
        "sum(x)  sum(u * v for u, v in zip(x, z))  sum(range(i, j, k))", kinds="if", spread="small"
    ),
    *cases("max((v, p) for p, v in enumerate(x))  u, v = x; v, u  (i, j) < (j, k)", spread="small"),
    *cases(
        "math.$(a)",
        each="sqrt exp log log2 log10 log1p expm1 sin cos tan asin acos atan sinh cosh tanh asinh "
        "acosh atanh erf erfc fabs floor ceil isnan isinf isfinite modf gamma lgamma frexp",
        spread="small",
        ulps=32,
    ),
    *cases(
        "math.$(a, r)",
        each="atan2 hypot pow fmod copysign log isclose remainder",
        spread="small",
        ulps=32,
    ),
    *cases("next((v for v in x if v > 0), x.dtype.type(0))  max(filter(None, x))", spread="small"),
    *cases("sum(int(m[p]) * p[0] for p in np.ndindex(m.shape))", spread="small"),
    *cases("sum(p * q for p, q in itertools.product(range(i), range(j, k)))"),
    *cases("math.gcd(i, j)  math.lcm(i, j)  math.isqrt(k)  math.comb(i, j)  math.factorial(k)"),
    *cases("math.ldexp(r, k)  math.fsum(x)  math.prod(x[:2])", spread="small"),
]

ARRAY_OPS = [
    *cases("sk.map(lambda u, v: u * v + k, x, y)  sk.map(lambda u: u[::-1] * a, m)"),
    *cases("sk.map(lambda u: u.sum(), m)  sk.map(lambda u: (z > u).sum(), x)", spread="small"),
    *cases("sk.tabulate((abs(i), 3), lambda p, q: p * a + q)  sk.iota(abs(k))", spread="small"),
    *cases("sk.reduce(lambda u, v: u + v, 0, $)", each="x m", kinds="iuf", spread="tame"),
    *cases("sk.reduce(lambda u, v: v if v else u, 0, x)", kinds="iuf"),
    *cases(
        "sk.scan(lambda u, v: v if v else u, 0, x, exclusive=$)", each="False True", kinds="iuf"
    ),
    *cases("sk.filter(lambda u: u > a, x)  sk.filter(lambda u: u.any(), m)"),
    *cases("sk.scatter(z, np.arange(len(x)) * 2 + k, x)", spread="natural"),
    *cases("sk.hist(lambda u, v: u + v, 0, z, at, x)", kinds="iuf", spread="natural"),
    *cases("sk.sort(x)  sk.sort((x, y))  sk.sort((x, y), descending=True)"),
]


def _parameter(name, case, choose, usual):
    if name in _WEAK:
        return Parameter(_WEAK[name])
    if name in ("at", "mask"):
        kinds = "b" if name == "mask" else "iu"
        dtype = choose.choice([dtype for dtype in DTYPES if dtype.kind in kinds])
        return Parameter(dtype, _AXES[name], choose.choice(LAYOUTS[:-1]))
    layout = choose.choice(LAYOUTS)
    dtypes = [dtype for dtype in DTYPES if dtype.kind in case.kinds]
    dtype = usual if layout == "shared" or choose.random() < 0.4 else choose.choice(dtypes)
    return Parameter(dtype, _AXES[name], layout, case.spread)


@seeded(ARITHMETIC + ELEMENTWISE + REDUCTIONS + SHAPES + WRITES + PYTHON + ARRAY_OPS)
def test_function(where, case, seed):
    tree = ast.parse(case.source)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    names = [name for name in _AXES | _WEAK if name in used]
    *lines, last = case.source.split("; ")
    lines.append(f"return {last}" if isinstance(tree.body[-1], ast.Expr) else last)
    scope = {"np": np, "math": math, "itertools": itertools, "sk": sk}
    function = define(f"def f({', '.join(names)}):\n    {'; '.join(lines)}\n", scope)
    plain = types.FunctionType(function.__code__, function.__globals__ | {"sk": sequential})

    choose = random.Random(f"{case} {seed}")
    usual = choose.choice([dtype for dtype in DTYPES if dtype.kind in case.kinds])
    parameters = [_parameter(name, case, choose, usual) for name in names]
    check(plain, function, parameters, where, choose.getrandbits(32), case.ulps)
