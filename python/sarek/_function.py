"""`sk.jit` and `sk.kernel`, and the objects that they make."""

from __future__ import annotations

import functools
import inspect
import operator
import types
from collections.abc import Callable, Iterable
from typing import Any, Self, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import DTypeLike

from ._native import call
from ._specialisation import Specialisations
from ._translation import Compiled, CompileError, Launch, Options

_DEFAULT_BLOCK = (256,)


class _Settings(TypedDict, total=False):
    static: str | int | Iterable[str | int]
    fastmath: bool
    contract: bool
    unchecked: bool
    default_float: DTypeLike


def static_parameters(
    function: Callable[..., Any], chosen: Iterable[str | int]
) -> frozenset[int | str]:
    """Both the position and the name of each chosen parameter, so far as it has them."""
    found: set[int | str] = set()
    for choice in chosen:
        parameters = inspect.signature(function).parameters
        positional = [
            name
            for name, parameter in parameters.items()
            if parameter.kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD
        ]
        name = dict(enumerate(positional)).get(choice, "") if isinstance(choice, int) else choice
        if name not in parameters or str(parameters[name]).startswith("*"):
            raise ValueError(f"static names {choice!r}, which is not a parameter of the function")
        found |= {name, positional.index(name)} if name in positional else {name}
    return frozenset(found)


class _Compiled(Compiled):
    __qualname__: str

    def __init__(
        self,
        function: Callable[..., Any],
        /,
        *,
        static: str | int | Iterable[str | int] = (),
        fastmath: bool = False,
        contract: bool = True,
        unchecked: bool = False,
        default_float: DTypeLike = np.float64,
    ) -> None:
        if not callable(function):
            raise TypeError(f"expected a function to compile, not {function!r}")
        if np.dtype(default_float).kind != "f" or np.dtype(default_float).itemsize > 8:
            raise ValueError(f"default_float cannot be {np.dtype(default_float)}")
        functools.update_wrapper(self, function, updated=())
        self.__sarek_options__ = Options(
            bool(fastmath), bool(contract), bool(unchecked), np.dtype(default_float)
        )
        chosen = (static,) if isinstance(static, str | int) else static
        self._start(static_parameters(function, chosen) | getattr(function, "_static", set()))

    def _start(self, static: frozenset[int | str]) -> None:
        self._static = static

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _Method(self, instance)

    def __repr__(self) -> str:
        name = getattr(self, "__qualname__", None) or repr(self.__wrapped__)
        return f"<sarek.{type(self).__name__} {name}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        from ._pickling import reduce_compiled

        return reduce_compiled(self)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Function(_Compiled):
    """What `sk.jit` makes. A call compiles it, if need be, for its arguments' types."""

    __module__ = "sarek"

    def _start(self, static: frozenset[int | str]) -> None:
        super()._start(static)
        self._table = Specialisations(self.__wrapped__, self.__sarek_options__, static)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call(self._table, args, kwargs, ())

    def mlir(self, /, *args: Any, **kwargs: Any) -> str:
        """The program that a call with these arguments runs."""
        return self._table.text(args, kwargs)


class Kernel(_Compiled):
    """What `sk.kernel` makes: a function that each thread of a launch runs."""

    __module__ = "sarek"

    def _start(self, static: frozenset[int | str]) -> None:
        super()._start(static)
        self._tables: dict[tuple[int, Any], Specialisations] = {}

    def __call__(self, /, *args: Any, **kwargs: Any) -> None:
        raise TypeError("a kernel is not called, but launched: kernel.launch(..., shape=...)")

    def launch(
        self, /, *args: Any, shape: Any = None, grid: Any = None, block: Any = None, **kwargs: Any
    ) -> None:
        """Runs a thread for each point of `shape`, or `grid` blocks of `block` threads."""
        table, sizes = self._choose(shape, grid, block)
        call(table, args, kwargs, sizes)

    def mlir(
        self, /, *args: Any, shape: Any = None, grid: Any = None, block: Any = None, **kwargs: Any
    ) -> str:
        """The program of such a launch. With no sizes, that of the first kind that would work."""
        if shape is not None or grid is not None:
            return self._choose(shape, grid, block)[0].text(args, kwargs)
        for rank in () if block else (1, 2, 3):
            try:
                return self.mlir(*args, shape=(1,) * rank, **kwargs)
            except CompileError:
                continue
        return self.mlir(*args, grid=(1,) * len(_sizes(block or 1)), block=block, **kwargs)

    def _choose(self, shape: Any, grid: Any, block: Any) -> tuple[Specialisations, tuple[Any, ...]]:
        if grid is None and block is None and shape is not None:
            sizes = _sizes(shape)
        elif grid is not None and shape is None:
            sizes, block = _sizes(grid), _DEFAULT_BLOCK if block is None else _sizes(block)
        else:
            raise TypeError("a launch takes either shape=, or grid= and perhaps block=")
        return self._tables.get((len(sizes), block)) or self._add_table(len(sizes), block), sizes

    def _add_table(self, rank: int, block: tuple[Any, ...] | None) -> Specialisations:
        if block is not None:
            if not 1 <= rank <= 3:
                raise ValueError(f"a grid has one to three sizes, not {rank}")
            block = tuple(map(operator.index, block))
            if not 1 <= len(block) <= 3 or min(block) < 1:
                raise ValueError(f"a block has one to three positive sizes, not {block}")
        launch = Launch(rank, block)
        table = Specialisations(self.__wrapped__, self.__sarek_options__, self._static, launch)
        return self._tables.setdefault((rank, block), table)


def _sizes(given: Any) -> tuple[Any, ...]:
    if type(given) is tuple:
        return given
    return (given,) if type(given) is int or np.ndim(given) == 0 else tuple(given)


class _Method(Compiled):
    """A compiled function or kernel, with its `self`."""

    __slots__ = ("_compiled", "_instance")

    def __init__(self, compiled: Any, instance: object) -> None:
        self._compiled, self._instance = compiled, instance

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._compiled(self._instance, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name == "_static":
            chosen = self._compiled._static - {0}
            return frozenset(at - 1 if isinstance(at, int) else at for at in chosen)
        found = getattr(self._compiled, name)
        needs_self = name in ("__wrapped__", "launch", "mlir")
        return types.MethodType(found, self._instance) if needs_self else found

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Method):
            return NotImplemented
        return self._compiled is other._compiled and self._instance is other._instance

    def __hash__(self) -> int:
        return hash((self._compiled, id(self._instance)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Method, (self._compiled, self._instance)


@overload
def jit(function: Callable[..., Any], /, **options: Unpack[_Settings]) -> Function: ...
@overload
def jit(**options: Unpack[_Settings]) -> Callable[[Callable[..., Any]], Function]: ...
def jit(function: Any = None, /, **options: Unpack[_Settings]) -> Any:
    """Compiles a function, once for each set of argument types. Use it as a decorator.

    static: the parameters whose values are part of the program.
    fastmath: lets float arithmetic be rearranged and approximated.
    contract: lets a multiplication and an addition be fused.
    unchecked: drops the checks of each element's index and divisor.
    default_float: the type of a float that nothing else decides.
    """
    if function is None:
        return functools.partial(Function, **options)
    return Function(function, **options)


@overload
def kernel(function: Callable[..., None], /, **options: Unpack[_Settings]) -> Kernel: ...
@overload
def kernel(**options: Unpack[_Settings]) -> Callable[[Callable[..., None]], Kernel]: ...
def kernel(function: Any = None, /, **options: Unpack[_Settings]) -> Any:
    """Compiles a function for the threads of a launch to run. It has the options of `jit`."""
    if function is None:
        return functools.partial(Kernel, **options)
    return Kernel(function, **options)
