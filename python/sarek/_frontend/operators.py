"""Python's operators, on values of every kind. They go by the names of NumPy's functions."""

from __future__ import annotations

import enum
import numbers
import operator
from typing import Any

import numpy as np

from .._types import BOOL, INT, ScalarType
from . import calls, indexing, iteration, objects, reductions
from .arithmetic import PYTHON_OPERATORS, adopted, equal, is_supported, negation, operate, ufunc
from .arrays import Array, decayed
from .checks import checked_index, require, throw
from .context import NotConstant, context, fail, writer
from .control import branch
from .creation import as_array, cast, element_for
from .library import FUNCTIONS, implements
from .nests import elementwise
from .scalars import Number, Scalar, convert, is_integer, is_number, type_of, weak_float
from .values import (
    Closure,
    Counted,
    Items,
    List,
    Local,
    Range,
    Record,
    Text,
    Variant,
    describe,
    items_of,
)
from .variants import for_each_case, holds_for, not_none
from .writes import assign

# The stem of each operator's special method, and of the one that is tried on the right operand.
# fmt: off
_SPECIAL_METHODS = {
    **{name: (stem, "r" + stem) for name, stem in {
        "add": "add", "subtract": "sub", "multiply": "mul", "divide": "truediv", "power": "pow",
        "floor_divide": "floordiv", "remainder": "mod", "matmul": "matmul",
        "left_shift": "lshift", "right_shift": "rshift",
        "bitwise_and": "and", "bitwise_or": "or", "bitwise_xor": "xor"}.items()},
    "less": ("lt", "gt"), "less_equal": ("le", "ge"), "equal": ("eq", "eq"),
    "greater": ("gt", "lt"), "greater_equal": ("ge", "le"), "not_equal": ("ne", "ne"),
}
_UNARY_METHODS = {"negative": "neg", "positive": "pos", "invert": "invert", "absolute": "abs"}
# fmt: on
_ORDERINGS = ("less", "less_equal", "greater", "greater_equal")


def number(value: Any) -> Number:
    value = decayed(not_none(value))
    return value if is_number(value) else fail(f"expected a number, but got {describe(value)}")


def numeric(value: Any) -> Any:
    """A number, or an array of numbers."""
    value = decayed(not_none(value))
    value = as_array(value) if isinstance(value, tuple | list | Range) else value
    if not (is_number(value) or isinstance(getattr(value, "element", None), ScalarType)):
        fail(f"expected a number or an array of numbers, but got {describe(value)}")
    return value


def scalar_type(value: Any) -> ScalarType:
    """Of a number, or of the numbers in an array."""
    type = value.element if isinstance(value, Array) else type_of(value)
    assert isinstance(type, ScalarType)
    return type


def apply(name: str, *operands: Any) -> Any:
    """A universal function, on numbers and arrays."""
    operands = tuple(map(numeric, operands))
    if any(isinstance(operand, Array) for operand in operands):
        operands = tuple(adopted(name, operands, list(map(scalar_type, operands))))
    return elementwise(lambda *values: ufunc(name, *values), *operands)


@implements((np.ufunc, "__call__"))
def _call_ufunc(
    function: np.ufunc, *operands: Any, out: Any = None, dtype: Any = None, where: Any = True
) -> Any:
    if not is_supported(function.__name__):
        fail(f"'{function.__name__}' is not supported in a compiled function")
    if len(operands) == function.nin + 1 and out is None:
        return _call_ufunc(function, *operands[:-1], out=operands[-1], dtype=dtype, where=where)
    if len(operands) != function.nin:
        fail(f"{function.__name__}() takes {function.nin} operands, not {len(operands)}")
    name, operands = function.__name__, tuple(map(numeric, operands))
    if dtype is not None:
        operands = _cast_for(function, operands, element_for(dtype))
    if where is True:
        result = apply(name, *operands)
    elif isinstance(out, Array):

        def chosen(holds: Number, old: Number, *given: Number) -> Number:
            def new() -> Number:
                _check_storable(type_of(value := ufunc(name, *given)), out)
                return convert(value, type_of(old))

            return branch(truth(holds), new, lambda: old)

        result = elementwise(chosen, numeric(where), out, *operands)
    else:
        fail("where= needs out=, for the elements that it leaves alone")
    return result if out is None else store_result(result, out)


def _cast_for(function: np.ufunc, operands: tuple[Any, ...], result: Any) -> tuple[Any, ...]:
    """The operands of the function's loop that gives this type."""
    types = list(map(scalar_type, operands))
    given = [type(x.dtype.type().item()) if x.weak and x != BOOL else x.dtype for x in types]
    loop = function.resolve_dtypes((*given, None), signature=(*[None] * len(types), result.dtype))
    return tuple(cast(x, ScalarType(dtype)) for x, dtype in zip(operands, loop, strict=False))


def _check_storable(made: ScalarType, array: Array) -> None:
    if not np.can_cast(made.dtype, scalar_type(array).dtype, "same_kind"):
        fail(f"a result of type {made.dtype} cannot be stored in {describe(array)}")


def store_result(result: Any, array: Any) -> Array:
    if not isinstance(array, Array) or not isinstance(array.element, ScalarType):
        fail(f"a result cannot be stored in {describe(array)}")
    _check_storable(scalar_type(result), array)
    if isinstance(result, Array) and result.rank > array.rank:
        fail(f"{describe(result)} cannot be stored in {describe(array)}", ValueError)
    assign(array, result)
    return array


def unary(name: str, value: Any) -> Any:
    if isinstance(value, Variant):
        return for_each_case(not_none(value), lambda case: unary(name, case))
    if method := objects.special_method(value, f"__{_UNARY_METHODS[name]}__"):
        return calls.call(method, [])
    return operate(name, value) if is_number(value) else apply(name, value)


def in_place(name: str, target: Any, value: Any) -> Any:
    """The new value of `target op= value`."""
    target = not_none(target)
    if isinstance(target, Array):
        return store_result(binary(name, target, value), target)
    if isinstance(target, list) and name == "add":
        objects.changeable(target).extend(iteration.unrolled(value))
        return target
    if isinstance(target, list) and name == "multiply":
        objects.changeable(target)[:] = binary(name, target, value)
        return target
    method = objects.special_method(target, f"__i{_SPECIAL_METHODS[name][0]}__")
    return calls.call(method, [value]) if method else binary(name, target, value)


def binary(name: str, a: Any, b: Any) -> Any:
    if name not in ("equal", "not_equal"):
        a, b = not_none(a), not_none(b)
    if isinstance(a, Variant):
        return for_each_case(a, lambda case: binary(name, case, b))
    if isinstance(b, Variant):
        return for_each_case(b, lambda case: binary(name, a, case))
    if is_number(a) and is_number(b) and name != "matmul":
        return operate(name, a, b)
    for stem, receiver, other in zip(_SPECIAL_METHODS[name], (a, b), (b, a), strict=True):
        method = objects.special_method(receiver, f"__{stem}__")
        if method and (result := calls.call(method, [other])) is not NotImplemented:
            return result
    if isinstance(a, Array) or isinstance(b, Array):
        if a is None or b is None:
            fail("an array cannot be combined with None; to test for it, use 'is None'")
        return reductions.matmul(a, b) if name == "matmul" else apply(name, a, b)
    if name == "not_equal":
        return negation(truth(binary("equal", a, b)))
    if name == "equal" or name in _ORDERINGS:
        return _compare_objects(name, a, b)
    return _combine_objects(name, a, b)


def negative_power(base: Any, exponent: Any) -> Any:
    """`2**-k` is meant to be a float, though the sign of `k` is known only at run time."""
    if isinstance(exponent, Scalar) and exponent.type == INT and is_number(base):
        base = convert(base, weak_float()) if type_of(base) == INT else base
    return binary("power", base, exponent)


def _is_static(value: Any) -> bool:
    return not isinstance(value, Scalar | Array | Record | Variant | Local | tuple | list)


def _compared_parts(name: str, a: Any, b: Any) -> tuple[tuple[Any, ...], tuple[Any, ...]] | None:
    left, right = items_of(a), items_of(b)
    if left is not None and right is not None and isinstance(a, list) == isinstance(b, list):
        return left, right
    if isinstance(a, Record) and isinstance(b, Record) and a.cls is b.cls:
        cls: Any = a.cls
        if not getattr(cls.__dataclass_params__, "eq" if name == "equal" else "order"):
            fail(f"{describe(a)} does not define this comparison")
        compared = [field for field in a.fields if cls.__dataclass_fields__[field].compare]
        return tuple(a.fields[n] for n in compared), tuple(b.fields[n] for n in compared)
    return None


def _may_equal(a: Any, b: Any) -> bool:
    """Whether Python may find two values equal, though nothing here can tell."""
    if is_number(a):
        is_broadcast = not type_of(a).weak and isinstance(b, tuple | list)
        return is_broadcast or isinstance(b, numbers.Number)
    if isinstance(a, Closure):
        return getattr(b, "__code__", None) is a.source.__code__
    if isinstance(a, Range):
        return isinstance(b, Range | range)
    return isinstance(a, Text) and isinstance(b, Text | str)


def _compare_objects(name: str, a: Any, b: Any) -> Any:
    if _is_static(a) and _is_static(b):
        return calls.evaluate_now(PYTHON_OPERATORS[name], a, b)
    if (parts := _compared_parts(name, a, b)) is None:
        if name != "equal":
            fail(f"{describe(a)} and {describe(b)} cannot be ordered")
        if a is not None and b is not None and (_may_equal(a, b) or _may_equal(b, a)):
            fail(f"{describe(a)} and {describe(b)} cannot be compared")
        return a is b
    result: Number = PYTHON_OPERATORS[name](*map(len, parts))
    for left, right in reversed(list(zip(*parts, strict=False))):
        decided = False if name == "equal" else truth(binary(name, left, right))
        same = truth(binary("equal", left, right))
        result = (same & result) | (negation(same) & decided)
    return result


def _refuse_iterators(items: tuple[Any, ...]) -> None:
    if any(isinstance(item, Items | Counted) for item in items):
        fail(
            "an iterator in a tuple or a list can only be unpacked, since it can be used only once"
        )


def _combine_objects(name: str, a: Any, b: Any) -> Any:
    left, right = items_of(a), items_of(b)
    is_list = isinstance(a, list) or isinstance(b, list)
    if name == "multiply":
        _refuse_iterators(left or right or ())
    if name == "add" and left is not None and right is not None:
        joined = left + right
    elif name == "multiply" and left is not None and is_integer(b) and type_of(b).weak:
        joined = left * calls.static(b)
    elif name == "multiply" and right is not None and is_integer(a) and type_of(a).weak:
        joined = right * calls.static(a)
    elif _is_static(a) and _is_static(b) and name != "matmul":
        return calls.evaluate_now(PYTHON_OPERATORS[name], a, b)
    else:
        fail(f"'{name.replace('_', ' ')}' is not defined for {describe(a)} and {describe(b)}")
    return List(joined, writer().block) if is_list else joined


def truth(value: Any) -> Number:
    """`bool(value)`"""
    if is_number(value):
        return convert(value, BOOL)
    if isinstance(value, Variant):
        return for_each_case(value, truth)
    if isinstance(value, Array):
        message = (
            "ValueError: the truth of an array of {} elements is ambiguous; use any() or all()"
        )
        require(equal(value.size, 1), message, value.size)
        return truth(value.get(*[0] * value.rank))
    for name in ("__bool__", "__len__"):
        if method := objects.special_method(value, name):
            return truth(calls.call(method, []))
    if isinstance(value, Range):
        return truth(iteration.length(value))
    return isinstance(value, Items) or bool(value)


def identical(a: Any, b: Any) -> Number:
    """`a is b`"""
    if isinstance(a, Variant) and isinstance(b, Variant):
        return for_each_case(a, lambda case: identical(case, b))
    a, b = (b, a) if isinstance(b, Variant) or _is_static(a) else (a, b)
    # A bool that was stored, or a member of an IntEnum that a branch chose, is only a number.
    is_flag = isinstance(b, bool) and is_number(a) and type_of(a).dtype.kind == "b"
    is_member = isinstance(b, enum.Enum) and is_number(b) and isinstance(a, Scalar)
    if is_flag or is_member:
        return truth(equal(a, b))
    has_identity = _is_static(b) and (isinstance(b, bool | enum.Enum) or not is_number(b))
    if isinstance(a, Closure) and _may_equal(a, b):
        fail("a lambda or a nested function loses its identity when it is passed as an argument")
    if not (has_identity or a is b or a is None):
        fail("'is' can only test for None and other constant objects")
    return holds_for(a, lambda case: case is b)


def contains(container: Any, item: Any) -> Number:
    if method := objects.special_method(container, "__contains__"):
        return truth(calls.call(method, [item]))
    if isinstance(container, Array):
        return truth(reductions.any_of(apply("equal", container, item)))
    if isinstance(container, Range):
        offset = item - container.start
        place = offset // container.step
        inside = (place >= 0) & (place < iteration.length(container))
        return truth(inside & equal(offset % container.step, 0))
    if isinstance(container, str):
        return calls.evaluate_now(operator.contains, container, item)
    found: Number = False
    for each in iteration.unrolled(container):
        found = found | truth(binary("equal", each, item))
    return found


def get_item(container: Any, key: Any) -> Any:
    if isinstance(container, Variant):
        return for_each_case(not_none(container), lambda case: get_item(case, key))
    key = not_none(key)
    if isinstance(container, Array):
        return indexing.get_item(container, key)
    if is_number(container) and not type_of(container).weak:
        return indexing.get_item(as_array(container), key)
    if method := objects.special_method(container, "__getitem__"):
        return calls.call(method, [key])
    if isinstance(container, Record) and isinstance(key, str):
        return objects.attribute(container, key)
    if isinstance(container, Range) and is_number(key):
        count = iteration.length(container)
        return (
            container.start + checked_index(indexing.from_end(key, count), count) * container.step
        )
    if (items := iteration.fixed_items(container)) is not None:
        return _item_of(items, key, isinstance(container, list))
    if isinstance(container, dict):
        if calls.static(key) not in container:
            fail(f"the dict has no key {key!r}")
        return container[key]
    if not _is_static(container):
        fail(f"{describe(container)} cannot be indexed")
    return calls.evaluate_now(operator.getitem, container, key)


def _item_of(items: tuple[Any, ...], key: Any, is_list: bool) -> Any:
    _refuse_iterators(items)
    if isinstance(key, slice):
        part = items[slice(*calls.static((key.start, key.stop, key.step)))]
        return List(part, writer().block) if is_list else part
    index = indexing.from_end(decayed(key), len(items))
    if not isinstance(index, Scalar):
        if not 0 <= index < len(items):
            throw("index {} is out of bounds for size {}", index, len(items))
        return items[index]
    # Arrays are best chosen at compile time.
    unchosen = Array | Local if context().can_unroll else Local
    if not items or any(isinstance(item, unchosen) or callable(item) for item in items):
        fail(f"the index into {describe(items)} must be a constant", NotConstant)
    index = checked_index(index, len(items))

    def search(low: int, high: int) -> Any:
        middle = (low + high) // 2
        if middle == low:
            return items[low]
        return branch(index < middle, lambda: search(low, middle), lambda: search(middle, high))

    return search(0, len(items))


def set_item(container: Any, key: Any, value: Any) -> None:
    container = not_none(container)
    if isinstance(container, Array):
        indexing.set_item(container, not_none(key), value)
    elif method := objects.special_method(container, "__setitem__"):
        calls.call(method, [key, value])
    elif isinstance(container, Record) and isinstance(key, str):
        objects.set_attribute(container, key, value)
    elif isinstance(container, list) and is_number(key):
        get_item(container, calls.static(key))
        objects.changeable(container)[key] = value
    else:
        fail(f"an item of {describe(container)} cannot be assigned")


for _name, _function in {**PYTHON_OPERATORS, "matmul": operator.matmul}.items():
    if _name in _SPECIAL_METHODS:
        FUNCTIONS[_function] = lambda a, b, /, *, name=_name: binary(name, a, b)
    elif _name in _UNARY_METHODS:
        FUNCTIONS[_function] = lambda value, /, *, name=_name: unary(name, value)
FUNCTIONS[operator.abs] = FUNCTIONS[abs]
FUNCTIONS[operator.not_] = lambda value: negation(truth(value))
FUNCTIONS[operator.getitem] = get_item
