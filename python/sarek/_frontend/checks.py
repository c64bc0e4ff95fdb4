"""Run-time errors. A message starts with the name of its exception, unless it is about an index."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from .._translation import ASSUMPTION_FAILED, GUESS_FAILED
from .._types import BOOL, INT, ScalarType
from .context import Unreachable, context, pure, writer
from .ir import quoted, typed
from .scalars import INT32, INT64, Number, Scalar, bounded, bounds_of, limits, ssa


def _holds(condition: Number) -> bool:
    return not isinstance(condition, Scalar) and bool(condition)


def _message(text: str, details: Sequence[Number]) -> str:
    values = [ssa(detail, INT) for detail in details]
    return quoted(text) + (f"({typed(values)})" if values else "")


def require(condition: Number, message: str, *details: Number) -> None:
    """Fails the run unless the condition holds. The message has a `{}` for each integer."""
    if not _holds(condition):
        writer().once(f"sarek.assert {ssa(condition, BOOL)}, {_message(message, details)}")


def throw(message: str, *details: Number) -> NoReturn:
    require(False, message, *details)
    raise Unreachable(message.replace("{}", "..."))


def assume(*conditions: Number) -> bool:
    """Whether the program may go on as if these held, leaving other runs to the general one."""
    now, unknown = context(), [condition for condition in conditions if not _holds(condition)]
    if not unknown:
        return True
    if not now.may_assume or now.in_kernel or not all(isinstance(x, Scalar) for x in unknown):
        return False
    # A run must not fail in this way once it has written an argument.
    writes = now.may_write_arguments
    if writes and any(condition.value.block is not writer().prologue for condition in unknown):
        return False
    with writer().inside(writer().prologue if writes else writer().block):
        for condition in unknown:
            require(condition, ASSUMPTION_FAILED)
    now.has_assumed = True
    return True


def counter_type(count: Number) -> ScalarType:
    """A type that holds the numbers up to this one. The narrow one is quicker."""
    return INT32 if assume(count <= limits(INT32.dtype)[1]) else INT64


def may_guess() -> bool:
    now = context()
    return now.may_guess and not now.in_kernel and not now.may_write_arguments


def guess(condition: Number) -> None:
    """Goes on as if this held for each element. The first run in which it does not is the last."""
    require(condition, GUESS_FAILED)
    context().has_guessed = True


def checked(number: Number, condition: Number, message: str, *details: Number) -> Number:
    """A check for one element: it goes with the number, and with `unchecked`."""
    if _holds(condition) or context().options.unchecked:
        return number
    if not isinstance(number, Scalar):
        require(condition, message, *details)
        return number
    value = number.value
    op = f"sarek.check {value} : {value.type} if {ssa(condition)}, {_message(message, details)}"
    return Scalar(pure(op, value.type), number.type, number.bounds)


def checked_index(index: Number, size: Number) -> Number:
    low, high = bounds_of(index)
    if low >= 0 and high < bounds_of(size)[0]:
        return index
    inside = pure(f"arith.cmpi ult, {ssa(index)}, {ssa(size)} : index", "i1", cheap=True)
    message = "index {} is out of bounds for size {}"
    index = checked(Scalar(ssa(index), INT), Scalar(inside, BOOL), message, index, size)
    return bounded(index, 0, max(0, bounds_of(size)[1] - 1))
