"""The array ops and launches as plain loops, which is what the compiled ones are compared with."""

import builtins
import itertools
import types

import numpy as np


def _collected(values, sample, shape):
    """The type comes from a sample, since there may be no values."""
    sample = np.asarray(sample)
    return np.array(list(values), sample.dtype).reshape(*shape, *sample.shape)


def _row_of(x):
    return np.ones(x.shape[1:], x.dtype)[()]


def map(f, *xs):
    return _collected(builtins.map(f, *xs), f(*builtins.map(_row_of, xs)), [len(xs[0])])


def tabulate(shape, f):
    return _collected(itertools.starmap(f, np.ndindex(shape)), f(*[0] * len(shape)), shape)


def iota(n):
    return np.arange(n, dtype=np.int64)


def _prefixes(op, neutral, xs):
    return list(itertools.accumulate(xs, op, initial=np.full_like(_row_of(xs), neutral)[()]))


def reduce(op, neutral, xs):
    return _prefixes(op, neutral, xs)[-1]


def scan(op, neutral, xs, exclusive=False):
    prefixes = _prefixes(op, neutral, xs)
    return _collected(prefixes[:-1] if exclusive else prefixes[1:], _row_of(xs), [len(xs)])


def filter(p, xs):
    return xs[np.array([bool(p(x)) for x in xs], bool)]


def hist(op, neutral, into, at, xs):
    result = into.copy()
    for index, x in zip(at, xs.astype(into.dtype), strict=True):
        if 0 <= index < len(into):
            result[index] = op(result[index], x)
    return result


def scatter(into, at, xs):
    return hist(lambda old, new: new, None, into, at, xs)


def sort(xs, descending=False):
    keys = xs[0] if isinstance(xs, tuple) else xs
    order = np.argsort(keys, stable=True)
    if descending:
        order = len(keys) - 1 - np.argsort(keys[::-1], stable=True)[::-1]
    return tuple(x[order] for x in xs) if isinstance(xs, tuple) else xs[order]


_running = []


def index():
    return _running[-1]


def kernel(function):
    def launch(*arguments, shape):
        for thread in range(shape):
            _running[:] = [thread]
            function(*arguments)

    return types.SimpleNamespace(launch=launch)
