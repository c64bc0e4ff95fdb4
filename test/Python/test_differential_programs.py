"""Whole random functions give, write and raise what they do in plain Python."""

import dataclasses
import typing

import numpy as np
import pytest

import sarek as sk

pytest.importorskip("hypothesis")

from differential import check, define, seeded  # noqa: E402
from random_functions import Writer  # noqa: E402


@seeded(range(32))
def test_program(where, case, seed):
    source, parameters = Writer(f"{case} {seed}").program()
    print(source)
    function = define(source, {"np": np, "dataclasses": dataclasses, "typing": typing})
    try:
        check(function, function, parameters, where, seed * 100 + case)
    except sk.CompileError as error:
        # The manual states this limit, on writes to an array whose layout depends on the path.
        if "may or may not share its memory" not in str(error):
            raise
        pytest.skip("a write that cannot be honoured")
