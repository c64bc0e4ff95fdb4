"""NumPy's universal functions, on single numbers. They go by NumPy's names.

NumPy itself picks the types, and folds constants. Integers carry bounds, which spare most indices
their wrap-around and most divisions their rounding.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._types import BOOL, INT, ScalarType
from .checks import checked, require
from .context import context, fail, pure, writer
from .ir import Value, names
from .scalars import (
    BOOL_,
    FLOAT64,
    UINT64,
    Bounds,
    Number,
    Scalar,
    bounded,
    bounds_of,
    convert,
    fits,
    is_float,
    limits,
    promote,
    scalar_type_text,
    ssa,
    strong,
    type_of,
    weak_float,
)

# fmt: off
PYTHON_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul,
    "divide": operator.truediv, "floor_divide": operator.floordiv, "remainder": operator.mod,
    "power": operator.pow, "left_shift": operator.lshift, "right_shift": operator.rshift,
    "bitwise_and": operator.and_, "bitwise_or": operator.or_, "bitwise_xor": operator.xor,
    "negative": operator.neg, "positive": operator.pos, "invert": operator.invert,
    "absolute": abs, "minimum": min, "maximum": max, "logical_not": operator.not_,
    "less": operator.lt, "less_equal": operator.le, "equal": operator.eq,
    "greater": operator.gt, "greater_equal": operator.ge, "not_equal": operator.ne,
}

_FLOAT_OPS = {
    "add": "arith.addf", "subtract": "arith.subf", "multiply": "arith.mulf",
    "divide": "arith.divf", "negative": "arith.negf", "fmod": "arith.remf",
    "minimum": "arith.minimumf", "maximum": "arith.maximumf",
    "fmin": "arith.minnumf", "fmax": "arith.maxnumf",
    "absolute": "math.absf", "fabs": "math.absf", "power": "math.powf", "float_power": "math.powf",
    "rint": "math.roundeven", "arctan2": "math.atan2",
    **{f"arc{name}": f"math.a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: f"math.{name}" for name in (
        "sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "exp2", "expm1", "log", "log2", "log10",
        "log1p", "sqrt", "cbrt", "floor", "ceil", "trunc", "copysign")},
}

# For signed integers, unsigned ones and booleans.
_INTEGER_OPS = {
    "add": ("addi", "addi", "ori"), "subtract": ("subi", "subi", "xori"),
    "multiply": ("muli", "muli", "andi"), "fmod": ("remsi", "remui", "remui"),
    "bitwise_and": ("andi",) * 3, "bitwise_or": ("ori",) * 3, "bitwise_xor": ("xori",) * 3,
    "minimum": ("minsi", "minui", "andi"), "maximum": ("maxsi", "maxui", "ori"),
    "fmin": ("minsi", "minui", "andi"), "fmax": ("maxsi", "maxui", "ori"),
}

# For floats, signed integers and unsigned ones.
_COMPARISONS = {
    "less": ("olt", "slt", "ult"), "less_equal": ("ole", "sle", "ule"),
    "greater": ("ogt", "sgt", "ugt"), "greater_equal": ("oge", "sge", "uge"),
    "equal": ("oeq", "eq", "eq"), "not_equal": ("une", "ne", "ne"),
}

_CHEAP_FLOAT_OPS = {"arith.addf", "arith.subf", "arith.mulf", "arith.negf"}
_CHEAP_FLOAT_OPS |= {"math.absf", "math.fma", "math.copysign", "arith.minnumf", "arith.maxnumf"}
_MAY_RAISE = {"floor_divide", "remainder", "fmod", "power"}
_FUSABLE_OPS = {"arith.addf", "arith.subf", "arith.mulf"}
# fmt: on

# Filled by the module `formulas`.
FLOAT_FORMULAS: dict[str, Callable[..., Number]] = {}
INTEGER_FORMULAS: dict[str, Callable[..., Number]] = {}


def operate(name: str, *operands: Number) -> Number:
    """A Python operator: the result of weak operands is weak."""
    types = [type_of(operand) for operand in operands]
    if not all(type.weak for type in types):
        return ufunc(name, *operands)
    if not any(isinstance(operand, Scalar) for operand in operands):
        folded = _fold_in_python(name, operands)
        if folded is not None:
            return folded
    if name in _COMPARISONS:
        return convert(_compare(name, *operands), BOOL)

    type = promote(types[0], types[-1])
    if type == INT and (exact := _beyond_64_bits(name, *operands)) is not None:
        return exact
    if name == "divide" and not is_float(type):
        message = "ZeroDivisionError: division by zero"
        operands = (
            operands[0],
            checked(operands[1], operate("not_equal", operands[1], 0), message),
        )
    if is_float(type) or name == "divide" or (name == "power" and bounds_of(operands[1])[1] < 0):
        type = weak_float()
    elif not name.startswith(("bitwise", "logical", "minimum", "maximum")):
        type = INT
    if is_float(type):
        _loop_types(name, [FLOAT64] * len(operands))
    return convert(_compute(name, type, [convert(x, type) for x in operands]), type)


def _beyond_64_bits(name: str, a: Number, b: Number = None) -> Number:
    """For a constant too large to be an operand, as in `state % 2**64`, the result that wraps."""
    if name == "minimum" and isinstance(a, int):
        a, b = b, a
    if not isinstance(a, Scalar) or not isinstance(b, int) or b <= limits(INT.dtype)[1]:
        return None
    if name == "remainder":
        return select(a < 0, a + b, a)
    return select(a < 0, -1, 0) if name == "floor_divide" else a if name == "minimum" else None


def _fold_in_python(name: str, operands: Sequence[Number]) -> Number:
    if name in ("power", "left_shift") and isinstance(operands[0], int) and operands[1] > 4096:
        return None
    try:
        result = PYTHON_OPERATORS[name](*operands)
    except (ArithmeticError, ValueError, TypeError):
        return None
    return None if isinstance(result, complex) else result


def ufunc(name: str, *operands: Number) -> Number:
    """A NumPy function: the result is never weak."""
    if name in _COMPARISONS:
        return _compare(name, *operands)
    if name.startswith("logical"):
        operands = tuple(convert(operand, BOOL_) for operand in operands)
    type, result = _loop_types(name, [type_of(operand) for operand in operands])
    converted = [adopt(operand, type) for operand in operands]
    if name not in _MAY_RAISE and not any(isinstance(x, Scalar) for x in converted):
        with np.errstate(all="ignore"):
            return getattr(np, name)(*converted)
    return convert(_compute(name, type, converted), result)


def adopted(name: str, operands: Sequence[Number], types: Sequence[ScalarType]) -> list[Any]:
    """Converts the Python integers among the operands, ahead of a loop over the arrays."""
    if name in _COMPARISONS or name.startswith("logical"):
        return list(operands)
    type, _ = _loop_types(name, types)
    if is_float(type):
        return list(operands)
    return [adopt(x, type) if own == INT else x for x, own in zip(operands, types, strict=True)]


def _loop_types(name: str, types: Sequence[ScalarType]) -> tuple[ScalarType, ScalarType]:
    """The type that a function computes in, and that of its result."""
    if all(type.weak for type in types):
        types = [strong(type) for type in types]
        if any(is_float(type) for type in types):
            types = [strong(weak_float())] * len(types)
    given = [
        (float if is_float(type) else int) if type.weak and type != BOOL else type.dtype
        for type in types
    ]
    try:
        loop = getattr(np, name).resolve_dtypes((*given, None))
    except TypeError:
        listed = " and ".join(type.dtype.name for type in types)
        fail(f"'{name.replace('_', ' ')}' is not defined for {listed}")
    type, result = ScalarType(loop[0]), ScalarType(loop[-1])
    if type == FLOAT64 and not any(is_float(given) and not given.weak for given in types):
        type = strong(weak_float())
        result = type if result == FLOAT64 else result
    return type, result


def adopt(number: Number, type: ScalarType) -> Number:
    """Converts a number. A Python `int` must fit.

    In parallel code, 32 bits go unchecked: every size and index that meets an `int32` would pay.
    A negative number for `uint64` is taken as one that has wrapped.
    """
    if type_of(number) == INT and type.dtype.kind in "iu" and type != INT:
        now, (least, greatest) = context(), limits(type.dtype)
        message = f"OverflowError: Python integer {{}} is out of bounds for {type.dtype}"
        is_parallel = now.body or now.in_kernel
        if not isinstance(number, Scalar):
            require(least <= number <= greatest, message.format(number))
        elif type.dtype.itemsize < (4 if is_parallel else 8):
            is_inside = (number >= least) & (number <= greatest)
            if number.value in now.parameters and not is_parallel:
                require(is_inside, message, number)
            else:
                number = checked(number, is_inside, message, number)
    return convert(number, type)


def _compute(name: str, type: ScalarType, operands: Sequence[Number]) -> Number:
    """All operands have the given type."""
    if is_float(type) and name in _FLOAT_OPS:
        if name == "power" and operands[1] == 2:
            return float_op("arith.mulf", type, operands[0], operands[0])
        if name == "power" and operands[1] == 0.5 and not type.weak:
            return float_op("math.sqrt", type, operands[0])
        return float_op(_FLOAT_OPS[name], type, *operands)
    if not is_float(type) and name in _INTEGER_OPS:
        return _integer_op(name, type, *operands)
    scalars = [x if isinstance(x, Scalar) else materialize(x, type) for x in operands]
    table = FLOAT_FORMULAS if is_float(type) else INTEGER_FORMULAS
    return table[name](*scalars)


def materialize(number: Number, type: ScalarType) -> Scalar:
    return Scalar(ssa(number, type), type, None if is_float(type) else bounds_of(number))


def float_op(op: str, type: ScalarType, *operands: Number) -> Scalar:
    options, flags = context().options, []
    if options.contract and (options.fastmath or op in _FUSABLE_OPS):
        flags.append("contract")
    if options.fastmath:
        flags += ["reassoc", "nsz", "arcp", "afn"]
    text = scalar_type_text(type)
    fastmath = f" fastmath<{','.join(flags)}>" if flags else ""
    values = names(ssa(operand, type) for operand in operands)
    return Scalar(
        pure(f"{op} {values}{fastmath} : {text}", text, cheap=op in _CHEAP_FLOAT_OPS), type
    )


def integer_op(
    op: str, type: ScalarType, *operands: Number, bounds: Bounds | None = None
) -> Scalar:
    text = scalar_type_text(type)
    values = names(ssa(operand, type) for operand in operands)
    cheap = not any(word in op for word in ("div", "rem", "pow"))
    result = pure(f"{op} {values} : {text}", text, cheap=cheap)
    return Scalar(result, type, bounds if bounds and fits(bounds, type.dtype) else None)


def _integer_op(name: str, type: ScalarType, a: Number, b: Number) -> Number:
    op = _INTEGER_OPS[name]["iub".index(type.dtype.kind)]
    if op != "subi" and not op.startswith("rem") and not isinstance(a, Scalar):
        a, b = b, a
    (a_low, a_high), (b_low, b_high) = bounds_of(a), bounds_of(b)
    is_bool = type.dtype.kind == "b"
    if op == "subi" and a == b:
        return convert(0, type)
    if b_low == b_high == 0 and op in ("addi", "subi", "ori", "xori", "muli", "andi"):
        return b if op in ("muli", "andi") else a
    if b_low == b_high == 1 and (op == "muli" or (is_bool and op in ("andi", "ori"))):
        return b if op == "ori" else a

    bounds: Bounds | None = None
    if op in ("addi", "subi", "muli") or op.startswith(("min", "max")):
        function = PYTHON_OPERATORS[{"fmin": "minimum", "fmax": "maximum"}.get(name, name)]
        corners = [function(*pair) for pair in itertools.product((a_low, a_high), (b_low, b_high))]
        bounds = min(corners), max(corners)
        if op.startswith(("min", "max")) and (a == b or a_high <= b_low or b_high <= a_low):
            return a if (a_high <= b_low) == op.startswith("min") else b
    elif op == "andi" and max(a_low, b_low) >= 0:
        bounds = 0, min(high for low, high in ((a_low, a_high), (b_low, b_high)) if low >= 0)
    elif op in ("ori", "xori") and min(a_low, b_low) >= 0:
        bounds = 0, 2 ** max(a_high, b_high).bit_length() - 1
    return integer_op(f"arith.{op}", type, a, b, bounds=bounds)


def _compare(name: str, a: Number, b: Number) -> Number:
    """Integers compare exactly, whatever their types."""
    type = promote(type_of(a), type_of(b))
    function = PYTHON_OPERATORS[name]
    if is_float(type_of(a)) or is_float(type_of(b)):
        a, b = convert(a, type), convert(b, type)
        if not isinstance(a, Scalar) and not isinstance(b, Scalar):
            return np.bool_(function(a, b))
        return comparison(f"cmpf {_COMPARISONS[name][0]}", type, a, b)

    (a_low, a_high), (b_low, b_high) = bounds_of(a), bounds_of(b)
    gaps = (0, 0) if a == b else (a_low - b_high, a_high - b_low)
    outcomes = {function(gap, 0) for gap in (*gaps, min(max(gaps[0], 0), gaps[1]))}
    if len(outcomes) == 1:
        return np.bool_(outcomes.pop())
    both = min(a_low, b_low), max(a_high, b_high)
    for candidate in (type, INT, UINT64):
        if not is_float(candidate) and fits(both, candidate.dtype):
            predicate = _COMPARISONS[name][1 if candidate.dtype.kind == "i" else 2]
            return comparison(f"cmpi {predicate}", candidate, a, b)
    signed, if_negative = (a, function(-1, 0)) if a_low < 0 else (b, function(0, -1))
    as_unsigned = comparison(f"cmpi {_COMPARISONS[name][2]}", UINT64, a, b)
    return select(signed < 0, np.bool_(if_negative), as_unsigned)


def comparison(op: str, type: ScalarType, a: Number, b: Number) -> Scalar:
    operands = f"{ssa(a, type)}, {ssa(b, type)} : {scalar_type_text(type)}"
    return Scalar(pure(f"arith.{op}, {operands}", "i1", cheap=True), BOOL_)


def equal(a: Number, b: Number) -> Number:
    return operate("equal", a, b)


def differs(a: Number, b: Number) -> Number:
    return operate("not_equal", a, b)


def minimum(a: Number, b: Number) -> Number:
    return operate("minimum", a, b)


def maximum(a: Number, b: Number) -> Number:
    return operate("maximum", a, b)


def negation(condition: Number) -> Number:
    return convert(condition, BOOL) ^ True


def select(condition: Number, a: Number, b: Number) -> Number:
    type = promote(type_of(a), type_of(b))
    if not isinstance(condition, Scalar):
        return convert(a if condition else b, type)
    bounds = None
    if not is_float(type):
        ends = bounds_of(convert(a, type)) + bounds_of(convert(b, type))
        bounds = min(ends), max(ends)
    return Scalar(choose(ssa(condition, BOOL), ssa(a, type), ssa(b, type)), type, bounds)


def choose(condition: Value, a: Value, b: Value) -> Value:
    """`arith.select`, or a logical op, minimum or maximum, about which the compiler knows more."""
    if a is b:
        return a
    op = f"arith.select {condition}, {a}, {b}"
    if b.definition == "arith.constant false":
        if a.definition == "arith.constant true":
            return condition
        op = f"arith.andi {condition}, {a}"
    elif a.definition == "arith.constant true":
        op = f"arith.ori {condition}, {b}"
    elif condition.definition.startswith("arith.cmpi"):
        _, predicate, left, right, *_ = condition.definition.replace(",", "").split()
        if predicate not in ("eq", "ne") and {writer().named(left), writer().named(right)} == {
            a,
            b,
        }:
            is_minimum = (predicate[1] == "l") == (left == a.name)
            op = f"arith.{'min' if is_minimum else 'max'}{predicate[0]}i {a}, {b}"
    return pure(f"{op} : {a.type}", a.type, cheap=True)


def count_steps(start: Number, stop: Number, step: Number) -> Number:
    """`len(range(start, stop, step))`"""
    span = select(step > 0, stop - start, start - stop)
    if abs(step) == 1:
        return maximum(span, 0)
    return bounded(maximum((span - 1) // abs(step) + 1, 0), 0, max(0, bounds_of(span)[1]))


def is_supported(name: str) -> bool:
    tables = _FLOAT_OPS, _INTEGER_OPS, _COMPARISONS, FLOAT_FORMULAS, INTEGER_FORMULAS
    return any(name in table for table in tables)
