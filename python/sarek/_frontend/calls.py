"""Calls. Every function is inlined, so each call has its own types."""

from __future__ import annotations

import ast
import dataclasses
import functools
import inspect
import sysconfig
from collections.abc import Callable, Hashable, Mapping, Sequence
from inspect import Parameter
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

import numpy as np

from .._translation import Compiled
from .._types import ScalarType, field_names, is_scalar_dtype
from . import creation, host, kernels, objects, operators, repeats, statements
from .arrays import Array
from .context import NotConstant, TooDeep, context, fail, pushed, writer
from .control import NO_JUMP, RESULT
from .library import FUNCTIONS
from .liveness import Liveness, local_names
from .scalars import Scalar
from .source import FunctionNode, syntax_of
from .values import UNASSIGNED, Builtin, Closure, Frame, Local, Record, Variant, describe
from .variants import for_each_case, not_none

_DEEPEST_RECURSION = 24

# These have no effect, so on constants they can simply be called.
_EVALUATED = {np.dtype, np.finfo, np.iinfo, np.result_type, np.promote_types, np.issubdtype}
_EVALUATED |= {np.can_cast, issubclass, callable, str, repr, ord, chr, format, frozenset}

# NumPy's functions and methods with `out=`, but for the ufuncs.
_TAKE_OUT = {"sum", "prod", "min", "max", "amin", "amax", "mean", "var", "std", "any", "all"}
_TAKE_OUT |= {"argmin", "argmax", "cumsum", "cumprod", "matmul", "dot", "outer", "clip", "round"}
_TAKE_OUT |= {"around", "take", "concatenate", "stack"}


def call(function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any] | None = None) -> Any:
    keywords = dict(keywords or {})
    name = str(getattr(function, "__name__", getattr(function, "name", "the function")))
    if isinstance(function, Closure):
        return repeats.call(_inline, function, arguments, keywords)
    if isinstance(function, Variant):
        return for_each_case(not_none(function), lambda case: call(case, arguments, keywords))
    if isinstance(function, functools.partial):
        given = host.lift(function.keywords) | keywords
        return call(function.func, [*host.lift(function.args), *arguments], given)
    if implementation := _implementation(function):
        return _apply(implementation, name, arguments, keywords)
    if isinstance(function, MethodType):
        return call(function.__func__, [host.lift(function.__self__), *arguments], keywords)
    if isinstance(function, Compiled):
        return _call_compiled(function, arguments, keywords)
    if isinstance(function, FunctionType) and is_users(function):
        return repeats.call(_inline, _closure_of(function), arguments, keywords)
    if isinstance(function, type) and field_names(function) is not None:
        return objects.construct(function, arguments, keywords)
    if method := objects.special_method(function, "__call__"):
        return call(method, arguments, keywords)
    if _is_evaluated(function):
        return evaluate_now(function, *arguments, **keywords)
    if not callable(function):
        fail(f"{describe(function)} cannot be called")
    module = getattr(function, "__module__", None) or "builtins"
    prefix = "" if module == "builtins" else f"{module.partition('._')[0]}."
    fail(f"'{prefix}{name}' is not supported in a compiled function")


def _apply(
    implementation: Callable[..., Any],
    name: str,
    arguments: Sequence[Any],
    keywords: dict[str, Any],
) -> Any:
    signature, out = inspect.signature(implementation), None
    # One that takes any keyword passes it on, perhaps to a function of the user's.
    if all(each.kind != Parameter.VAR_KEYWORD for each in signature.parameters.values()):
        if isinstance(order := keywords.get("order"), str) and order == "C":
            del keywords["order"]  # Every array that is made here has that order.
        out = keywords.pop("out", None) if name in _TAKE_OUT else None
    bind(signature, name, arguments, keywords)
    result = implementation(*arguments, **keywords)
    if isinstance(out, Array) and name != "clip" and out.rank != getattr(result, "rank", 0):
        fail(f"{describe(result)} cannot be stored in {describe(out)}", ValueError)
    return result if out is None else operators.store_result(result, out)


def _implementation(function: Any) -> Callable[..., Any] | None:
    if isinstance(function, Builtin):
        return function.function
    if isinstance(function, Hashable) and function in FUNCTIONS:
        return FUNCTIONS[function]
    for receiver, name in (function, "__call__"), _receiver_and_name(function):
        for cls in type(receiver).__mro__:
            if (cls, name) in FUNCTIONS:
                return functools.partial(FUNCTIONS[cls, name], receiver)
    receiver, name = _receiver_and_name(function)
    if name == "launch" and isinstance(receiver, Compiled):
        return functools.partial(kernels.launch_method, receiver)
    is_scalar_class = isinstance(function, type) and issubclass(function, np.generic)
    if is_scalar_class and is_scalar_dtype(np.dtype(function)):
        return lambda value=0: creation.cast(value, ScalarType(np.dtype(function)))
    return None


def _receiver_and_name(method: Any) -> tuple[Any, str]:
    return getattr(method, "__self__", None), getattr(method, "__name__", "")


def _is_evaluated(function: Any) -> bool:
    if isinstance(function, BuiltinFunctionType) and isinstance(function.__self__, str):
        return True
    return isinstance(function, Hashable) and function in _EVALUATED


def static(value: Any) -> Any:
    """A value that has to be known at compile time, as the Python object that it is."""
    if isinstance(value, tuple | list):
        return tuple(map(static, value))
    if isinstance(value, dict):
        static(tuple(value.values()))
    if isinstance(value, Scalar | Array | Record | Variant | Local):
        fail(f"this works only on constants, not on {describe(value)} from run time", NotConstant)
    return value


def evaluate_now(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    given = static(arguments), {name: static(value) for name, value in keywords.items()}
    try:
        return host.lift(function(*given[0], **given[1]))
    except (TypeError, ValueError, ArithmeticError, LookupError) as error:
        fail(str(error))


def is_users(function: Any) -> bool:
    """Whether a function is one to compile, unlike those of NumPy or Python, or generated ones."""
    if not isinstance(function, FunctionType):
        return False
    code, paths = function.__code__, _library_paths()
    is_generated = "__create_fn__" in code.co_qualname or code.co_filename.startswith("<frozen")
    is_pythons = code.co_filename.startswith(paths) and "-packages" not in code.co_filename
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    return not (is_generated or is_pythons or package == "numpy")


@functools.cache
def _library_paths() -> tuple[str, ...]:
    return sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")


def bind(
    function: Any, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> inspect.BoundArguments:
    signature = function if isinstance(function, inspect.Signature) else inspect.signature(function)
    try:
        return signature.bind(*arguments, **keywords)
    except TypeError as error:
        fail(f"{name}(): {error}")


def _call_compiled(function: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    now = context()
    if hasattr(function, "launch") and not now.in_kernel:
        fail(f"'{function.__name__}' is a kernel, which is run with .launch()")
    outer = now.options
    now.options = dataclasses.replace(function.__sarek_options__, unchecked=outer.unchecked)
    try:
        return call(function.__wrapped__, arguments, keywords)
    finally:
        now.options = outer


def _closure_of(function: FunctionType) -> Closure:
    if not is_ours(function):
        context().guard(function, "__code__", function.__code__)
        if function.__defaults__:
            context().guard(function, "__defaults__", function.__defaults__)
    defaults = host.lift(function.__defaults__ or ())
    keyword_defaults = host.lift(function.__kwdefaults__) if function.__kwdefaults__ else {}
    return Closure(syntax_of(function), function, None, defaults, keyword_defaults)


def is_ours(function: FunctionType) -> bool:
    """Errors in such a function are shown at its caller."""
    return str(function.__globals__.get("__name__")).startswith("sarek.")


@functools.lru_cache(maxsize=1024)
def _analyse(node: FunctionNode) -> tuple[list[ast.stmt], Liveness, frozenset[str]]:
    """The body, which ends in a `return`; its liveness; and its variables."""
    if isinstance(node, ast.Lambda):
        body: list[ast.stmt] = [ast.copy_location(ast.Return(node.body), node.body)]
    else:
        body = [*node.body, ast.copy_location(ast.Return(None), node.body[-1])]
    return body, Liveness(body), local_names(node)


def _signature(closure: Closure) -> inspect.Signature:
    given = closure.node.args
    positional = [Parameter(each.arg, Parameter.POSITIONAL_ONLY) for each in given.posonlyargs]
    positional += [Parameter(each.arg, Parameter.POSITIONAL_OR_KEYWORD) for each in given.args]
    for place, default in enumerate(closure.defaults, len(positional) - len(closure.defaults)):
        positional[place] = positional[place].replace(default=default)
    rest = [Parameter(given.vararg.arg, Parameter.VAR_POSITIONAL)] if given.vararg else []
    for each in given.kwonlyargs:
        default = closure.keyword_defaults.get(each.arg, Parameter.empty)
        rest.append(Parameter(each.arg, Parameter.KEYWORD_ONLY, default=default))
    rest += [Parameter(given.kwarg.arg, Parameter.VAR_KEYWORD)] if given.kwarg else []
    return inspect.Signature(positional + rest)


def _bound(closure: Closure, arguments: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    given = closure.node.args
    has_others = given.posonlyargs or given.vararg or given.kwonlyargs or given.kwarg
    if not (has_others or keywords) and len(arguments) == len(given.args):
        return {each.arg: value for each, value in zip(given.args, arguments, strict=True)}
    bound = bind(_signature(closure), closure.name, arguments, keywords)
    bound.apply_defaults()
    return bound.arguments


def _inline(closure: Closure, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    now = context()
    if sum(frame.node is closure.node for frame in now.frames) >= _DEEPEST_RECURSION:
        fail(f"'{closure.name}' calls itself to a depth that is not fixed; write a loop", TooDeep)
    body, liveness, names = _analyse(closure.node)
    bound = _bound(closure, arguments, keywords)
    variables = {**dict.fromkeys(sorted(names), UNASSIGNED), **bound, **NO_JUMP}
    caller = writer().location
    frame = Frame(closure.source, closure.enclosing, caller, variables, liveness, closure.node)
    with pushed(now.frames, frame):
        statements.run(body)
    writer().location = caller
    return frame.variables[RESULT]
