"""Whole random functions give, write and raise what they do in plain Python."""

import dataclasses
import typing
import zlib

import numpy as np
import pytest
import sequential

import sarek as sk

pytest.importorskip("hypothesis")

from differential import check, define, seeded  # noqa: E402
from random_functions import Writer  # noqa: E402


@seeded([f"{place} {number}" for place in ["host", "map", "kernel"] for number in range(7)])
def test_program(where, case, seed):
    source, parameters = Writer(f"{case} {seed}", case.split()[0]).program()
    print(source)
    scope = {"np": np, "dataclasses": dataclasses, "typing": typing}
    plain, function = (define(source, scope | {"sk": ops}) for ops in (sequential, sk))
    try:
        check(plain, function, parameters, where, zlib.crc32(source.encode()))
    except sk.CompileError as error:
        # The manual states this limit, on writes to an array whose layout depends on the path.
        if "may or may not share its memory" not in str(error):
            raise
        pytest.skip("a write that cannot be honoured")
