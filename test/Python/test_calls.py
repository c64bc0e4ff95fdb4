"""What a jitted function takes and gives, and when it is compiled."""

import dataclasses
import gc
import pickle
import weakref
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sarek as sk
from sarek import _specialisation

OFFSET = 1
WEIGHTS = np.float32([1, 2, 3])


@pytest.fixture
def translations(monkeypatch):
    """Grows each time that a function is translated."""
    seen, translate = [], _specialisation.Specialisations.translate

    def counting(self, *args):
        seen.append(self.function)
        return translate(self, *args)

    monkeypatch.setattr(_specialisation.Specialisations, "translate", counting)
    return seen


@sk.jit
def double(x):
    """Twice as much."""
    return x + x


@dataclasses.dataclass
class Circle:
    radius: float


@dataclasses.dataclass(frozen=True)
class Layer:
    weights: np.ndarray
    bias: float
    mask: Circle | None = None

    @sk.jit
    def apply(self, x):
        return x * self.weights + self.bias


class Range(NamedTuple):
    low: float
    high: float


def test_sizes_and_values_do_not_compile_again(translations):
    scale = sk.jit(lambda x, k: x * k)
    for size, k in ((3, 2.0), (0, 0.0), (1, -1.0), (100, 0.5)):
        assert_array_equal(scale(np.ones(size), k), np.full(size, k))
    scale(sk.zeros(5), 1.0)
    assert len(translations) == 1

    for x in (np.ones(4)[::2], np.ones(9)[::-3], np.ones((2, 2)), np.ones(2, np.float32)):
        assert_array_equal(scale(x, 3.0), 3 * x, strict=True)
    assert len(translations) == 4


def test_static_arguments(translations):
    @sk.jit(static=("k",))
    def times(x, k=2):
        return x * k

    assert [times(3, 2), times(4, 2), times(3, 5)] == [6, 8, 15]
    assert len(translations) == 2
    results = [times(3), times(3, k=1), times(k=1.0, x=3), times(3, -0.0), times(3, 0.0)]
    assert list(map(repr, results)) == ["6", "3", "3.0", "-0.0", "0.0"]
    with pytest.raises(TypeError, match="must be hashable"):
        times(3, [1])
    with pytest.raises(ValueError, match="'n', which is not a parameter"):
        sk.jit(lambda x: x, static="n")


def test_keywords_and_defaults():
    @sk.jit
    def line(x, /, slope=2, *, intercept=0):
        return x * slope + intercept

    assert [line(1), line(1, intercept=5, slope=3), line(1, slope=5, intercept=3)] == [2, 8, 8]
    with pytest.raises(TypeError, match="colour"):
        line(1, colour=2)


def test_numbers():
    same = sk.jit(lambda x: x)
    for number in (True, -7, 0.3):
        assert repr(same(number)) == repr(number)
    assert same(2**63) == -(2**63)
    for number in (np.uint64(2**64 - 1), np.float16(0.1), np.bool_(True)):
        assert_array_equal(same(same(number)), number, strict=True)
    assert_array_equal(same([[1, 2], [3, 4]]), [[1, 2], [3, 4]], strict=True)
    endless = []
    endless.append(endless)
    for take in (same, sk.array):
        with pytest.raises(ValueError, match="maximum number of dimension"):
            take(endless)
    for unsupported in (1j, np.zeros(1, complex), {}, np.ma.zeros(1), np.array(["a"])):
        with pytest.raises(TypeError):
            same(unsupported)


def test_a_scalar_result_acts_as_a_number(device):
    total = sk.jit(lambda x: x.sum())(np.arange(4))
    assert (total.shape, total.dtype) == ((), np.int64)
    assert [float(total), total + 1, 8 / total > 1, f"{total:03}"] == [6.0, 7, True, "006"]
    assert {6: "found"}[total] == "found"
    assert total == pytest.approx(6)
    assert len(range(total)) == np.from_dlpack(total, device="cpu") == 6
    kept = total
    total += 1
    assert (kept, total) == (6, 7)


def test_a_scalar_result_can_stay_on_the_device(device, monkeypatch):
    """As it does on CUDA."""
    translate = _specialisation.Specialisations.translate
    monkeypatch.setattr(
        _specialisation.Specialisations, "translate", lambda *args: translate(*args).boxed()
    )
    total, (size, any_large) = sk.jit(lambda x: (x.sum(), (len(x), (x > 2).any())))(WEIGHTS)
    assert total.device is any_large.device is sk.device(device)
    assert (total, size, any_large, double(total)) == (6, 3, True, 12)
    assert np.from_dlpack(total, device="cpu") == 6


def test_records_in_and_out(device):
    @sk.jit
    def step(layer, bounds):
        return dataclasses.replace(layer, weights=layer.weights + 1), Range(bounds.high, 0), None

    for mask in (None, Circle(2.5)):
        layer, bounds, nothing = step(Layer(np.zeros(2), 1, mask), Range(1, 2))
        assert (layer.weights.tolist(), layer.bias, layer.mask) == ([1, 1], 1.0, mask)
        assert (type(bounds), bounds, nothing) == (Range, (2, 0), None)
        assert isinstance(layer.bias, float)


def test_methods():
    class Scaler:
        factor = 2

        @sk.jit(static="shift")
        def apply(self, x, shift):
            return x * self.factor + shift

    scaler = Scaler()
    assert scaler.apply(5, 1) == 11
    scaler.factor = 3
    assert scaler.apply(5, 1) == 16
    layer = Layer(np.ones(2), 0.5)
    assert layer.apply(2).tolist() == [2.5, 2.5]
    assert "func.func @main" in layer.apply.mlir(2)


def test_it_looks_like_its_function():
    assert (double.__name__, double.__doc__) == ("double", "Twice as much.")
    text = double.mlir(WEIGHTS)
    assert_array_equal(sk.compile(text)(WEIGHTS), 2 * WEIGHTS)


def test_rebinding_compiles_again(monkeypatch):
    factor = 2

    def helper(x):
        return x + OFFSET

    compute = sk.jit(lambda x: helper(x) * factor)
    assert compute(1) == 4
    monkeypatch.setitem(globals(), "OFFSET", 2)
    assert compute(1) == 6
    factor = 10
    assert compute(1) == 30
    helper = abs  # noqa: F811
    assert compute(-1) == 10


def test_a_captured_array_is_read_on_each_call(device, monkeypatch):
    monkeypatch.setitem(globals(), "WEIGHTS", WEIGHTS.copy())
    weigh = sk.jit(lambda k: WEIGHTS * k)
    assert weigh(2).tolist() == [2, 4, 6]
    WEIGHTS[0] = 5
    assert weigh(2).tolist() == [10, 4, 6]
    monkeypatch.setitem(globals(), "WEIGHTS", sk.array([[7]]))
    assert weigh(2).tolist() == [[14]]


def test_axes_of_length_one_are_stretched(device):
    add = sk.jit(lambda a, b: a + b)
    for size in (3, 1, 3, 1):
        assert add(WEIGHTS, WEIGHTS[:size]).tolist() == (WEIGHTS + WEIGHTS[:size]).tolist()
    with pytest.raises(ValueError, match="test_calls.py"):
        add(WEIGHTS, WEIGHTS[:2])


def test_array_ops_outside_jit_compile_once(translations):
    for k in (1.0, 2.0, 3.0):
        x, table = np.arange(int(k) + 1), np.full(4, k)
        products = sk.map(lambda i: table[i] * k, x)  # noqa: B023
        assert sk.reduce(lambda a, b: a + b, 0, products) == k * k * len(x)
    assert len(translations) == 2
    assert sk.scan(lambda a, b: a + b, 0, [1, 2, 3], True).tolist() == [0, 1, 3]
    assert sk.sort([1, 3, 2], descending=True).tolist() == [3, 2, 1]


def test_a_gradient_of_a_new_lambda_compiles_once(translations):
    for k in (1, 2, 3):
        layer = Layer(np.full(k, 2.0), k)
        slope = sk.grad(lambda x, layer=layer: (x * layer.weights).sum() * k)  # noqa: B023
        assert slope(1.0) == 2 * k * k
    assert len(translations) == 1

    power = sk.jit(lambda n, x: x ** (1, 2, 3)[n], static="n")
    assert sk.grad(sk.grad(power, argnums=1), argnums=1)(2, 5.0) == 30


def test_what_a_function_argument_captures_may_have_to_be_constant():
    apply = sk.jit(lambda f, x: f(x))
    m, scales = np.arange(6).reshape(2, 3), {"k": np.array([2])}

    def depth(n):
        return 0 if n == 0 else 1 + depth(n - 1)

    for axis in (0, 1):
        scales["k"] += 1
        result = apply(lambda x: x.sum(axis=axis) * scales["k"] + depth(2), m)  # noqa: B023
        assert_array_equal(result, m.sum(axis) * scales["k"] + 2)
    with pytest.raises(sk.CompileError, match="open"):
        apply(lambda x: open(axis), m)  # noqa: SIM115


def test_launches(device):
    @sk.kernel
    def scale(m, k=1):
        i, j = sk.index()
        m[i, j] *= k

    @sk.kernel
    def number(out):
        if sk.global_id(0) < len(out):
            out[sk.global_id(0)] = sk.block_dim(0)

    m = np.ones((2, 3), np.int32)
    scale.launch(m, k=5, shape=[2, 2])
    scale.launch(m, k=7, shape=(0, 3))
    assert m.tolist() == [[5, 5, 1], [5, 5, 1]]
    number.launch(m[0], grid=1)
    number.launch(m[1], grid=(1,), block=2)
    assert m.tolist() == [[256, 256, 256], [2, 2, 1]]
    assert "sarek.launch" in scale.mlir(m)


def test_wrong_launches():
    idle = sk.kernel(lambda: None)
    for sizes in ({}, {"shape": 1, "grid": 1}, {"shape": 1, "block": 1}, {"shape": 1.5}):
        with pytest.raises(TypeError):
            idle.launch(**sizes)
    for sizes in ({"shape": -1}, {"grid": (1, 1, 1, 1)}, {"grid": 1, "block": 0}):
        with pytest.raises(ValueError):
            idle.launch(**sizes)
    with pytest.raises(TypeError, match="not called, but launched"):
        idle()


def test_nothing_is_kept_after_a_call(device):
    x, local = np.ones(3, np.float32), sk.jit(lambda x: x + x)
    references = [weakref.ref(value) for value in (x, local, local(x))]
    del x, local
    gc.collect()
    assert [reference() for reference in references] == [None] * 3


def test_derivatives_pickle():
    @sk.custom_vjp
    def steep(x):
        return x

    steep.defvjp(lambda x: (steep(x), None), lambda _, seed: (10 * seed,))
    slope = sk.jit(sk.grad(lambda x: steep(x) * x))
    assert pickle.loads(pickle.dumps(slope))(2.0) == 22


def test_pickling(run_script, tmp_path):
    assert pickle.loads(pickle.dumps(double)) is double
    file = tmp_path / "function.pickle"
    run_script(
        """
        import functools, pickle, sys, numpy as np, sarek as sk

        SHIFT = np.float32([10, 20])

        def power(x, n):
            return x ** n

        def make(k):
            square = functools.partial(power, n=2)
            inner = sk.jit(lambda x: square(x) * k)

            @sk.jit(static="n", default_float=np.float32)
            def outer(x, n=1):
                return np.sqrt(inner(x)) * n + SHIFT
            return outer

        with open(sys.argv[1], "wb") as file:
            pickle.dump(make(4), file)
        """,
        file,
    )
    expected = np.float32([16, 32])
    (tmp_path / "script.py").write_text("# Another file has taken its place.\n")
    assert_array_equal(pickle.loads(file.read_bytes())(WEIGHTS[:2], 3), expected, strict=True)
    (tmp_path / "script.py").unlink()
    again = pickle.loads(pickle.dumps(pickle.loads(file.read_bytes())))
    assert_array_equal(again(WEIGHTS[:2], n=3), expected, strict=True)
