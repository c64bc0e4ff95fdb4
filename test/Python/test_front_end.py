"""Where source is found, what is refused, the options, and the code that comes out."""

import array
import functools
import linecache
import re
import subprocess
import sys
from collections import UserDict, deque
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pytest
from plain import assert_same, ramp

import sarek as sk

X = ramp(4, dtype=np.float32)


def changes_type(x):
    total = np.int32(0)
    for value in x:  # changes type round this loop, from int32 to float64
        total = total + value
    return total


def changes_rank(x):
    y = x
    if x[0] > 0:  # 'y' is float32 on one path and a 1-D array
        y = x[0]
    return y


def writes_from_map(x):
    def body(i):
        x[i] = 0  # cannot write to an array from outside
        return i

    return sk.tabulate(len(x), body)


def recurses(x):
    return x[0] + recurses(x[1:]) if len(x) else 0  # calls itself


def catches(x):
    try:  # 'try' is not supported
        return x[9]
    except IndexError:
        return 0


def unknown_function(x):
    return np.fft.fft(x)  # 'numpy.fft.fft' is not supported


def unknown_argument(x):
    return x.sum(where=x > 0)  # unexpected keyword argument 'where'


def undefined(x):
    return x + nowhere  # noqa: F821  # 'nowhere' is not defined


def float_index(x):
    return x[x[0]]  # float32 cannot index


def narrowing(x):
    y = np.zeros(4, np.int32)
    y += x  # float64 cannot be stored


def growing_list(x):
    values = []
    for value in x:
        values.append(value)  # a list cannot change


def lost_write(x):
    x[x > 0][0] = 1  # would be lost


def prints(x):
    print(x[0])  # only be used in a kernel


def run_time_axis(x):
    return x.sum(axis=len(x) - 4)  # must be a constant


def spent_iterator(x):
    values = (value for value in x)
    return sum(values), sum(values)  # can be used only once


def iterator_in_a_loop(x):
    pairs, total = enumerate((1, 2)), 0
    for _ in x:
        total += sum(a * b for a, b in pairs)  # can be used only once
    return total


def repeated_iterator(x):
    return sum(a * b for a, b in zip(*[iter(x)] * 2, strict=True))  # can be used only once


def chosen_list(x):
    first = [0, 1]
    chosen = first if x[0] > 0 else [2, 3]
    first[0] = 9  # a list cannot change
    return chosen


def assigns_in_a_comprehension(x):
    total = 0
    return [total := total + k for k in (1, 2)]  # not supported in a comprehension


def in_a_helper(x):
    return float_index(x)  # called from here


@pytest.mark.parametrize(
    "function",
    [
        *(changes_type, changes_rank, writes_from_map, recurses, catches, unknown_function),
        *(unknown_argument, undefined, float_index, narrowing, growing_list, lost_write, prints),
        *(run_time_axis, in_a_helper, spent_iterator, iterator_in_a_loop, chosen_list),
        *(assigns_in_a_comprehension, repeated_iterator),
    ],
)
def test_refusals_show_their_line(function):
    """The comment on the line at fault says what the message does."""
    lines = linecache.getlines(__file__)
    number = next(n for n in range(function.__code__.co_firstlineno, 999) if "#" in lines[n - 1])
    line = lines[number - 1].strip()
    with pytest.raises(sk.CompileError) as raised:
        sk.jit(function)(X)
    message, source = str(raised.value).split(f"{__file__}:{number}:")[1].splitlines()[:2]
    assert line.rpartition("# ")[2] in message
    assert source.strip() == line


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: sk.hist(max, 0, X, np.arange(3), X), ValueError),
        (lambda: sk.grad(np.sin)(X), sk.CompileError),
        (lambda: sk.jit(np.sum)(X, axis=np.int64(0)), sk.CompileError),
    ],
)
def test_an_error_outside_any_function_shows_the_call(call, error):
    with pytest.raises(error, match=f"^{__file__}:{call.__code__.co_firstlineno}: .*\n.*lambda"):
        call()


def test_a_refusal_has_the_public_class():
    for function in recurses, run_time_axis:
        with pytest.raises(sk.CompileError) as raised:
            sk.jit(function)(X)
        assert raised.type is sk.CompileError


def test_what_a_function_finds_missing_is_watched(monkeypatch):
    class Settings:
        pass

    settings = Settings()
    run = sk.jit(lambda k: abs(k) + getattr(settings, "offset", 0))
    assert run(-1) == 1
    settings.offset = 10
    assert run(-1) == 11
    monkeypatch.setitem(globals(), "abs", lambda k: k)
    assert run(-1) == 9


def test_overlapping_arguments():
    def shift(a, b):
        a[1:] = b[:-1]
        for i in range(1, len(a)):
            a[i] += b[i - 1]
        return b.sum()

    mine, theirs = ramp(9), ramp(9)
    assert_same(sk.jit(shift)(mine[:8], mine[:0:-1]), shift(theirs[:8], theirs[:0:-1]))
    assert_same(mine, theirs)


def test_a_write_is_not_repeated_for_broadcasting():
    @sk.jit
    def run(x, y):
        x += 1
        return x * y

    x = X.copy()
    assert_same(run(x, X[:1]), (X + 1) * X[0])
    assert_same(x, X + 1)


def test_a_read_only_array_is_not_written():
    x = X.copy()
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        sk.jit(lambda x: x.fill(0))(x)


def test_what_a_function_reads_is_watched():
    class Settings:
        gain = 2

    table, weights, offset = np.ones(4), [1, 2], 0

    helper = np.positive
    run = sk.jit(lambda x: helper(x) * Settings.gain + table + sum(weights) + offset)
    assert_same(run(X), X * 2 + table + 3)
    table[0], Settings.gain, offset, helper = 5, 3, 1, abs
    weights.append(4)
    assert_same(run(X), abs(X) * 3 + table + 8)


def test_every_kind_of_attribute_is_watched():
    class Model:
        rate = 1.0

        def __getattr__(self, name):
            return self.rate * 2

        def bias(self):
            return 10

    def helper():
        return helper.offset

    model, helper.offset = Model(), 100
    run = sk.jit(lambda: model.doubled + model.bias() + helper())
    assert run() == 112
    (first,) = run._table.known.values()
    assert run() == 112
    assert list(run._table.known.values()) == [first]
    model.rate = 2.0
    assert run() == 114
    model.bias = lambda: 20
    assert run() == 124
    helper.offset = 200
    assert run() == 224


@pytest.mark.parametrize(
    "table", [deque([1]), array.array("d", [1]), UserDict({0: 1}), MappingProxyType({0: 1})]
)
def test_a_container_that_cannot_be_watched_is_refused(table):
    with pytest.raises(sk.CompileError, match="may change unseen"):
        sk.jit(lambda x: x * table[0])(X)


def test_a_decorator_around_a_compiled_function_is_run():
    inner = sk.jit(lambda x: x * 2)

    @functools.wraps(inner)
    def plus_one(x):
        return inner(x) + 1

    assert sk.jit(plus_one)(3) == sk.jit(lambda x: plus_one(x))(3) == 7


HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: range(len(x)) == range(4),
        lambda x: f"{len(x)}" == "4",
        lambda x: {"n": len(x)} == {"n": 4},
        lambda x: 2 / len(x) == HALF,
        lambda x: x[0] == (-1, 6),
    ],
)
def test_a_comparison_that_cannot_be_made_is_not_false(function):
    assert np.any(function(X))
    with pytest.raises(sk.CompileError, match=r"cannot be compared|only on constants"):
        sk.jit(function)(X)


def test_a_passed_lambda_is_not_told_from_itself():
    known = (lambda x: x,)
    for function in (lambda f: f is known[0], lambda f: f in known):
        with pytest.raises(sk.CompileError, match=r"identity|cannot be compared"):
            sk.jit(function)(known[0])


def test_an_attribute_that_is_an_array_changes_in_place():
    class Model:
        @sk.jit
        def step(self, change):
            self.weights += change

    model = Model()
    model.weights = X.copy()
    model.step(1)
    assert_same(model.weights, X + 1)


def test_lambdas_on_one_line():
    functions = lambda x: x + 1, lambda x: x + 2, (lambda k: lambda x: x + k)(3), lambda x: 4
    assert [sk.jit(function)(0) for function in functions] == [1, 2, 3, 4]


def test_a_notebook_cell_and_an_edited_file(monkeypatch):
    cell, names = "def double(x):\n    return 2 * x\n", {}
    exec(compile(cell, "<cell 1>", "exec"), names)
    monkeypatch.setitem(linecache.cache, "<cell 1>", (0, None, cell.splitlines(True), "<cell 1>"))
    assert sk.jit(names["double"])(4) == 8
    edited = cell.replace("*", "+").splitlines(True)
    monkeypatch.setitem(linecache.cache, "<cell 1>", (0, None, edited, "<cell 1>"))
    with pytest.raises(sk.CompileError, match="has changed since it was loaded"):
        sk.jit(names["double"])(4)


def test_a_command_line():
    code = "import sarek as sk\nwith sk.device('cpu'): print(sk.jit(lambda n: n * n)(7))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "49\n"


def code_of(function, *args):
    """The program without its locations, whose paths may hold any word."""
    return re.sub(r" loc\(.*", "", function.mlir(*args))


def test_options():
    def f(x, k):
        return x[k] * x + 1, np.zeros(2), np.arange(3) / k

    assert "contract" in code_of(sk.jit(f), X, 1)
    assert "fastmath" not in code_of(sk.jit(f, contract=False), X, 1)
    assert "afn" in code_of(sk.jit(f, fastmath=True), X, 1)
    assert "f64" not in code_of(sk.jit(f, default_float=np.float32), X, 1)
    assert "index)" not in code_of(sk.jit(f, static=("k",)), X, 1).partition("{")[0]
    inner = sk.jit(lambda n: np.ones(n), default_float=np.float32)
    assert_same(sk.jit(lambda n: inner(n))(2), np.ones(2, np.float32))


def test_the_code_is_plain():
    @sk.jit
    def f(x, n):
        total = 0
        for i in range(len(x)):
            total += x[i] + x[i // 2]
        return total, sk.reduce(lambda a, b: a if a > b else b, 0, n)

    text = code_of(f, X, np.arange(3))
    assert "scf.for" in text and "arith.maxsi" in text
    assert not any(op in text for op in ("scf.while", "scf.if", "select", "memref", "check"))


def test_rebinding_a_method_a_property_or_a_default():
    class Model:
        scale = property(lambda self: 2)

        def shift(self, x, by=1):
            return x + by

    model = Model()
    compiled = sk.jit(lambda x: model.shift(x) * model.scale)
    results = [compiled(1)]
    for owner, name, value in [
        (Model.shift, "__defaults__", (2,)),
        (Model, "scale", property(lambda self: 3)),
        (Model, "shift", lambda self, x: -x),
    ]:
        setattr(owner, name, value)
        results.append(compiled(1))
    assert results == [4, 6, 9, -3]
