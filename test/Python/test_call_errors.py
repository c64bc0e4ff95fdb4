"""A run's errors have Python's classes, show the user's line, and leave the device usable."""

import numpy as np
import pytest

import sarek as sk

X = np.int32([4, 0, 2])


def gather(x, i):
    return sk.map(lambda a: x[a + i], x)


def divide(x, i):
    return 8 // (x + i)


def insist(x, i):
    assert x[0] + i != 4, "four is unlucky"


def subtract(x, i):
    return x[-i:] - x[1:]


def allocate(x, i):
    return np.zeros(2**50 * (2 + i) + 1)


@pytest.mark.parametrize(
    ("function", "error", "cause", "source"),
    [
        (gather, IndexError, "index 4 is out of bounds", "x[a + i]"),
        (divide, ZeroDivisionError, "by zero", "8 // (x + i)"),
        (insist, AssertionError, "four is unlucky", "assert x[0]"),
        (subtract, ValueError, "3", "x[-i:] - x[1:]"),
        (allocate, MemoryError, "bytes", "np.zeros("),
    ],
)
def test_an_error_shows_its_line(device, function, error, cause, source):
    compiled = sk.jit(function)
    with pytest.raises(error) as raised:
        compiled(sk.array(X), 0)
    heading, quoted = str(raised.value).splitlines()[:2]
    assert heading.startswith(f"{__file__}:{function.__code__.co_firstlineno + 1}:")
    assert cause in heading
    assert source in quoted
    assert not any(word in str(raised.value) for word in ("sarek.", "tensor<", "%", "Error"))
    if function is not gather:
        compiled(X, -2 if function is allocate else 2)


def test_a_device_limit_shows_the_launched_kernel(gpu):
    @sk.kernel
    def greedy(out):
        tile = sk.shared(1 << 20, np.float32)
        tile[sk.thread_id(0)] = 1
        sk.barrier()
        out[0] = tile[0]

    with pytest.raises(sk.CompileError, match=r"test_call_errors\.py:\d+.*shared memory") as raised:
        greedy.launch(np.zeros(1, np.float32), grid=1)
    assert "memref" not in str(raised.value)


def test_and_is_not_eager(device):
    @sk.jit
    def positives(x, n):
        return sk.map(lambda i: i < len(x) and x[i] > 0, sk.iota(n))

    assert positives(X, 5).tolist() == [True, False, True, False, False]
