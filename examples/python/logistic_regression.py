"""Trains a logistic regression by gradient descent. The whole loop is one compiled program."""

import numpy as np

import sarek as sk


def loss(weights, bias, features, labels):
    scores = features @ weights + bias
    return np.mean(np.logaddexp(0, scores) - labels * scores)


@sk.jit
def train(features, labels, steps, rate):
    weights, bias = np.zeros_like(features[0]), np.float32(0)
    for _ in range(steps):
        d_weights, d_bias = sk.grad(loss, argnums=(0, 1))(weights, bias, features, labels)
        weights -= rate * d_weights
        bias -= rate * d_bias
    return weights, bias


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    features = rng.standard_normal((100_000, 4), np.float32)
    labels = features @ [2, -1, 0.3, 0.5] + 1 > rng.logistic(size=len(features))
    weights, bias = train(features, labels, steps=200, rate=2.0)
    print(f"weights {np.round(weights, 1)}, bias {bias:.1f}")
