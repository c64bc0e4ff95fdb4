"""Arrays of PyTorch, JAX and CuPy. A test skips itself if its library or its device is missing."""

import gc
import os

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sarek as sk

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

SIZE = 1 << 20
BUSY_CYCLES = 400_000_000
"""Keeps a CUDA stream busy for far longer than the host takes to make a call."""


@sk.jit
def double(x):
    return x + x


@sk.kernel(unchecked=True)
def increment(x):
    x[sk.index()] += 1


def need(name):
    if "SAREK_TEST_LIBRARIES" in os.environ and name != "cupy":
        return __import__(name)
    return pytest.importorskip(name)


@pytest.fixture
def torch():
    return need("torch")


@pytest.fixture(params=["cpu", "cuda"])
def place(request):
    """A device that the other libraries have too. The arrays choose it, not a `with`."""
    if request.param == "cuda":
        request.getfixturevalue("cuda")
    with sk.device("cpu"):
        yield request.param


@pytest.fixture
def cupy(cuda):
    return need("cupy")


def keep_busy(cupy):
    source = """extern "C" __global__ void spin(long long cycles) {
      for (long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    cupy.RawKernel(source, "spin")((1,), (1,), (np.int64(BUSY_CYCLES),))


def test_torch_tensors_in_and_out(torch, place):
    for dtype in (torch.float32, torch.float16, torch.uint8):
        x = torch.arange(12, device=place).to(dtype).reshape(3, 4)
        for view in (x, x.T, x[1:], x[:1].expand(5, 4), x[:0]):
            result = double(view)
            assert result.device.name.startswith(place)
            assert torch.equal(torch.from_dlpack(result), view + view)
    torch.from_dlpack(result := double(x))[0, 0] = 9
    assert result[0, 0] == 9


def test_torch_bfloat16(torch, place):
    need("ml_dtypes")
    x = torch.tensor([1.5, -3], dtype=torch.bfloat16, device=place)
    assert torch.equal(torch.from_dlpack(double(x)), x + x)


def test_torch_tensors_are_written_in_place(torch, place):
    x = torch.zeros(SIZE, device=place)
    increment.launch(x[1:], shape=SIZE - 1)
    increment.launch(x[::2], shape=2)
    assert (x[:4].tolist(), x[-1].item()) == ([1, 1, 2, 1], 1)


def test_torch_tensors_that_dlpack_would_misread(torch):
    x = torch.ones(2, requires_grad=True)
    with pytest.raises(TypeError, match="sarek.torch.differentiable"):
        double(x)
    with torch.no_grad():
        assert double(x).tolist() == [2, 2]
    assert double(torch.tensor([1 + 2j]).conj().imag).tolist() == [-4]


def test_a_differentiable_torch_function(torch, place):
    from sarek.torch import differentiable

    @differentiable
    @sk.jit(static="power")
    def model(x, picks, w, power, shift=0.0):
        y = x[picks] ** power * w + shift
        return y.sum(), y, picks + 1

    x = torch.tensor([1.0, 2, 3], dtype=torch.float64, device=place, requires_grad=True)
    w = torch.tensor(0.5, dtype=torch.float64, device=place, requires_grad=True)
    picks = torch.tensor([0, 0, 2], device=place)
    total, y, after = model(x, picks, w, 2, shift=1.0)
    assert (total.item(), total.device, after.requires_grad) == (8.5, x.device, False)
    (total + 2 * y[2]).backward()
    assert (x.grad.tolist(), w.grad.item()) == ([2, 0, 9], 29)
    assert torch.autograd.gradcheck(lambda x: model(x, picks, w.detach(), power=3)[1], (x,))


def test_a_differentiable_function_loses_no_gradient(torch):
    from sarek.torch import differentiable

    w = torch.ones(3, requires_grad=True)
    for function, argument in (lambda x: x * w, w), (lambda pair: pair[0] * pair[1], (w, w)):
        with pytest.raises(TypeError, match="an argument of its own"):
            differentiable(function)(argument)
        with torch.no_grad():
            assert differentiable(function)(argument).tolist() == [1, 1, 1]


def test_after_a_torch_side_stream(torch, cuda):
    x = torch.zeros(SIZE, device="cuda")
    double(x)
    x.fill_(0)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(BUSY_CYCLES)
        x.fill_(3)
        result = double(x)
    assert_array_equal(result, 6)


def test_before_a_torch_side_stream(torch, cuda):
    x, side = torch.zeros(SIZE, device="cuda"), torch.cuda.Stream()
    for cycles in (1, BUSY_CYCLES):
        x.zero_()
        torch.cuda.synchronize()
        torch.cuda._sleep(cycles)
        with torch.cuda.stream(side):
            increment.launch(x, shape=SIZE)
            seen = x.clone()
            doubled = double(x)
            x.fill_(-1)
            exported = torch.from_dlpack(doubled).clone()
        torch.cuda.synchronize()
        assert (seen.min().item(), exported.min().item()) == (1, 2)


def test_an_unknown_producer_on_a_side_stream(torch, cuda):
    class Producer:
        def __dlpack_device__(self):
            return x.__dlpack_device__()

        def __dlpack__(self, stream=None):
            return x.__dlpack__(stream=stream)

    x, side = torch.zeros(SIZE, device="cuda"), torch.cuda.Stream()
    for cycles in (1, BUSY_CYCLES):
        torch.cuda.synchronize()
        torch.cuda._sleep(2 * cycles)
        with torch.cuda.stream(side):
            torch.cuda._sleep(cycles)
            x.fill_(cycles % 7)
            increment.launch(Producer(), shape=SIZE)
            assert x.min().item() == cycles % 7 + 1


def test_a_call_does_not_wait_and_keeps_its_arguments(torch, cuda):
    total = sk.jit(lambda x: x.sum())
    x = torch.ones(SIZE, device="cuda")
    double(x), total(x)
    torch.cuda.synchronize()
    sk.synchronize()
    gc.collect()
    held = torch.cuda.memory_allocated()

    torch.cuda._sleep(4 * BUSY_CYCLES)
    doubled, summed = double(x), total(x)
    del x
    assert not torch.cuda.default_stream().query()
    assert torch.cuda.memory_allocated() == held
    sk.synchronize()
    assert torch.cuda.memory_allocated() <= held - 4 * SIZE
    assert (doubled[-1], summed) == (2, SIZE)


def test_jax_arrays(place):
    jax = need("jax")
    x = jax.device_put(np.arange(6, dtype=np.float32), jax.devices(place)[0])
    result = double(x * 2)
    assert result.device.name.startswith(place)
    back = jax.numpy.from_dlpack(result)
    assert back.devices() == x.devices()
    assert_array_equal(back, 4 * np.arange(6))
    with pytest.raises(ValueError, match="read-only"):
        increment.launch(x, shape=1)


def test_cupy_arrays(cupy):
    x = cupy.arange(12, dtype=np.float32)
    for view in (x, x[1:], x[::-2], x.reshape(3, 4).T, x[:0]):
        assert_array_equal(cupy.from_dlpack(double(view)).get(), 2 * view.get())
    increment.launch(x[1::2], shape=2)
    assert x[:5].tolist() == [0, 2, 2, 4, 4]

    result = sk.array(x)
    cupy.asarray(result)[0] = 9
    assert (result[0], x[0].item()) == (9, 0)


def test_a_cupy_side_stream(cupy):
    x, side = cupy.zeros(SIZE, np.float32), cupy.cuda.Stream(non_blocking=True)
    for value in (1, 2):
        cupy.cuda.Device().synchronize()
        with side:
            keep_busy(cupy)
            x.fill(value)
            first = double(x)
        keep_busy(cupy)
        with side:
            increment.launch(x, shape=SIZE)
            seen = x.copy()
        cupy.cuda.Device().synchronize()
        assert_array_equal(first, 2 * value)
        assert_array_equal(seen.get(), value + 1)


def test_beside_other_compilers(device):
    """Each of these has an LLVM of its own."""
    numba, jax = need("numba"), need("jax")
    x = np.linspace(0, 1, 100, dtype=np.float32)
    for compiler in (numba.njit, sk.jit, jax.jit, sk.jit):
        assert_allclose(compiler(lambda x: x * x + 1)(x), x * x + 1, rtol=1e-6)
