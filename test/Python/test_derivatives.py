"""Derivatives of Python functions, inside compiled functions and outside."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from plain import assert_same, ramp

import sarek as sk


def loss(w, x, y):
    return ((x @ w - y) ** 2).mean()


W, X, Y = ramp(3), ramp(5, 3), ramp(5)
GRADIENT = 2 * X.T @ (X @ W - Y) / len(Y)


def test_gradients(device):
    value, (by_w, by_y) = sk.value_and_grad(loss, argnums=(0, 2))(W, X, Y)
    assert_same((value, by_w, by_y), (loss(W, X, Y), GRADIENT, -2 * (X @ W - Y) / len(Y)))


def test_training_inside_jit():
    @sk.jit
    def train(w, steps):
        for _ in range(steps):
            w = w - 0.01 * sk.grad(lambda w: loss(w, X, Y))(w)
        return w

    w = W
    for _ in range(3):
        w = w - 0.01 * 2 * X.T @ (X @ w - Y) / len(Y)
    assert_same(train(W, 3), w)


def test_control_flow_and_writes():
    def f(x, n):
        powers = np.ones(n)
        for i in range(1, n):
            powers[i] = powers[i - 1] * x[0]
        total = 0
        for v in x:
            total += math.sqrt(v) if v > 0 else 0
        return powers[-1] + total + sk.stop_gradient(x).sum()

    assert_same(sk.grad(f)(np.array([4.0, -1.0, 0.0]), 4), np.array([48.25, 0, 0]))


def correlate(image, weights):
    rows, columns = weights.shape
    shape = image.shape[0] - rows + 1, image.shape[1] - columns + 1
    return sk.tabulate(shape, lambda i, j: (image[i : i + rows, j : j + columns] * weights).sum())


def test_convolution():
    gradient = sk.grad(lambda image, weights: (correlate(image, weights) ** 2).sum() / 2, (0, 1))
    # The second weights are so large that most of them miss any one element.
    for image, weights in (ramp(9, 20), ramp(2, 3)), (ramp(5, 6), ramp(4, 5)):
        windows = np.lib.stride_tricks.sliding_window_view(image, weights.shape)
        y = np.einsum("ijab,ab->ij", windows, weights)
        by_image = np.zeros_like(image)
        for a, b in np.ndindex(weights.shape):
            by_image[a : a + y.shape[0], b : b + y.shape[1]] += y * weights[a, b]
        assert_same(gradient(image, weights), (by_image, np.einsum("ijab,ij->ab", windows, y)))


def test_nesting():
    def cube(x):
        return x**3

    def outer(x):
        return x * sk.grad(lambda y: x * y * y)(x)

    assert sk.grad(sk.grad(cube))(2.0) == 12
    assert sk.grad(outer)(2.0) == 24
    assert sk.jvp(sk.grad(cube), (2.0,), (0.5,)) == (12, 6)


def test_vjp_and_jvp():
    def f(w, k):
        return X @ w * k, k * k

    @sk.jit
    def both(w, k):
        y, pullback = sk.vjp(f, w, k)
        return y, pullback((Y, 1.0)), sk.jvp(f, (w, k), (w, 1.0))[1]

    expected = f(W, 2.0), (2 * X.T @ Y, Y @ X @ W + 4), (3 * X @ W, 4.0)
    assert_same(both(W, 2.0), expected)
    y, pullback = sk.vjp(f, W, 2.0)
    assert_same((y, pullback((Y, 1.0))), expected[:2])


@dataclass
class Model:
    weights: np.ndarray
    bias: float
    layers: int


def test_a_record_has_a_record_for_its_gradient():
    gradient = sk.grad(lambda m: (m.weights**2).sum() + m.bias * m.layers)(Model(W, 1.0, 3))
    assert_same(gradient, Model(2 * W, 3.0, 0))


@sk.custom_vjp
def clipped(x, limit):
    return x * x


clipped.defvjp(
    lambda x, limit: (clipped(x, limit), (x, limit)),
    lambda saved, dy: (np.clip(2 * saved[0] * dy, -saved[1], saved[1]), None),
)


def test_custom_vjp():
    assert_same(clipped(W, 3), W * W)
    assert_same(sk.grad(lambda w: clipped(w, 3).sum())(W), np.clip(2 * W, -3, 3))
    assert_same(
        sk.grad(lambda w: sk.map(lambda v: clipped(v, 2.5), w).sum())(W), np.clip(2 * W, -2.5, 2.5)
    )


def test_what_has_no_gradient():
    with pytest.raises(sk.CompileError, match="returns one float"):
        sk.grad(lambda w: w * 2)(W)
    with pytest.raises(sk.CompileError, match="must hold floats"):
        sk.grad(lambda n: n * 2.0)(3)


def test_formulas_have_slopes_at_their_special_points():
    softplus = sk.grad(lambda z: np.logaddexp(0, z))
    assert (softplus(0.0), sk.grad(softplus)(0.0)) == (0.5, 0.25)
    assert float(sk.grad(lambda x: math.gamma(x))(1.0)) == pytest.approx(-np.euler_gamma)
    assert float(sk.grad(sk.grad(lambda x: np.sinc(x)))(0.0)) == pytest.approx(-(np.pi**2) / 3)
    assert sk.grad(lambda y, x: np.arctan2(y, x))(1.0, np.inf) == 0


def test_formulas_have_slopes_where_they_are_zero():
    def f(x):
        return (x % 1 + x % -1 + np.modf(x)[0] + np.ldexp(x, 3)).sum() + math.remainder(x[0], 2)

    assert_same(sk.grad(f)(np.array([0.0, 3.0, -2.0])), np.array([12.0, 11.0, 11.0]))
    assert sk.grad(sk.grad(lambda x: np.hypot(x, 4)))(0.0) == 0.25


def test_a_pullback_keeps_its_arguments():
    x, layers = np.array([1.0, 2.0]), [np.array([3.0])]
    _, pullback = sk.vjp(lambda x, layers: (x * x).sum() * layers[0][0], x, layers)
    x[:] = layers[0][:] = 0
    assert_same(pullback(1.0), (np.array([6.0, 12.0]), [np.array([5.0])]))
