"""Compares stages.mlir with NumPy, in one batch and in several."""

from functools import partial

import numpy as np
from entries import IS_INTERPRETED, check_entry

RANDOM = np.random.default_rng(3)
check = partial(check_entry, "stages.mlir")


def digits(*shape):
    return RANDOM.integers(-9, 10, shape, np.int32)


layers = [(21, 9, 14, 13), (3, 2, 0, 4)] + ([] if IS_INTERPRETED else [(70_001, 4, 300, 2)])
for count, inputs, hidden, outputs in layers:
    samples, first, second = digits(count, inputs), digits(hidden, inputs), digits(outputs, hidden)
    middle = samples @ first.T
    out = (middle - middle.sum(1, np.int32, keepdims=True)) @ second.T
    check("layers", [samples, first, second], [out, out.sum(1, np.int32)])

for shape in [(2, 3, 70)] + ([] if IS_INTERPRETED else [(3, 1001, 2200)]):
    cube = digits(*shape)
    scanned = cube.cumsum(2, np.int32)
    check("mirrored_scans", [cube], [(scanned * scanned[..., ::-1]).sum(2, np.int32)])

numbers, table, weights = RANDOM.integers(0, 5, 17), digits(5, 9), digits(13, 9)
check("looked_up", [numbers, table, weights], [table[numbers] @ weights.T])

for shape in [(2, 3, 9), (2, 2, 50)] + ([] if IS_INTERPRETED else [(1, 1, 801), (3, 1300, 801)]):
    cube, labels = digits(*shape), digits(shape[2])
    order = cube.argsort(kind="stable")
    ranked, carried = np.take_along_axis(cube, order, 2), labels[order]
    again = np.take_along_axis(ranked, (-carried).argsort(kind="stable"), 2)
    check("ranked", [cube, labels], [ranked[..., shape[2] // 2], carried, again])
