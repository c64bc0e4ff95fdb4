"""Compiled functions as differentiable PyTorch functions. `import sarek` does not import this."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import torch

from . import _devices, _native
from ._array import Array
from ._closures import Constant
from ._derivatives import vjp
from ._function import Function, jit
from ._specialisation import Specialisations

__all__ = ["differentiable"]


def differentiable(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a function take and give tensors, with Sarek's derivative as its backward pass.

    It runs where its tensors are. It must return an array, a scalar or a tuple of those, and must
    not write to its arguments.
    """
    compiled = function if isinstance(function, Function) else jit(function)
    backward = Specialisations(_pull_back, compiled.__sarek_options__, frozenset({0, 1, 2}))

    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        tracks = torch.is_grad_enabled()
        return _Call.apply(compiled, backward, tuple(kwargs), tracks, *args, *kwargs.values())

    return call


def _call_with(function: Function, names: tuple[str, ...], values: Any, /, **named: Any) -> Any:
    """Passes the last of `values` by `names`."""
    if len(names) == 0:
        return function(*values, **named)
    return _call_with(function, names[:-1], values[:-1], **{names[-1]: values[-1]}, **named)


def _pull_back(
    function: Function, names: tuple[str, ...], wanted: tuple[int, ...], values: Any, seeds: Any
) -> Any:
    """This is compiled. It gives a derivative for each of the `values` at `wanted`."""

    def of_wanted(*varying: Any) -> Any:
        given = list(values)
        for at, place in enumerate(wanted):
            given[place] = varying[at]
        return _call_with(function, names, given)

    return vjp(of_wanted, *[values[place] for place in wanted])[1](seeds)


def _as_tensor(result: Any, device: Any) -> Any:
    if isinstance(result, Array):
        return torch.from_dlpack(result).to(device)
    if isinstance(result, float | int):
        return torch.tensor(
            result, device=device, dtype=torch.float64 if type(result) is float else None
        )
    raise TypeError(f"a differentiable function cannot return a {type(result).__name__}")


def _device_of(values: tuple[Any, ...]) -> Any:
    devices = [value.device for value in values if isinstance(value, torch.Tensor)]
    return next((device for device in devices if device.type != "cpu"), torch.device("cpu"))


class _Call(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        context: Any,
        function: Function,
        backward: Any,
        names: tuple[str, ...],
        tracks: bool,
        *values: Any,
    ) -> Any:
        count, device = len(values) - len(names), _device_of(values)
        detached = [x.detach() if isinstance(x, torch.Tensor) else x for x in values]
        # Any other tensor that requires a gradient is then refused, since it would get none.
        with _devices.device("cpu"), torch.set_grad_enabled(tracks):
            result = _call_with(function, names, detached)
        context.is_tuple = type(result) is tuple
        tensors = tuple(_as_tensor(x, device) for x in (result if context.is_tuple else [result]))

        places = [*range(count), *names]
        context.call = function, backward, names
        context.others = {
            at: Constant(value) if places[at] in function._static else value
            for at, value in enumerate(values)
            if not isinstance(value, torch.Tensor)
        }
        context.save_for_backward(*(x if isinstance(x, torch.Tensor) else None for x in values))
        context.mark_non_differentiable(*(x for x in tensors if not x.is_floating_point()))
        return tensors if context.is_tuple else tensors[0]

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(context: Any, *seeds: Any) -> tuple[Any, ...]:
        function, backward, names = context.call
        values = tuple(context.others.get(at, x) for at, x in enumerate(context.saved_tensors))
        wanted = tuple(at for at, needed in enumerate(context.needs_input_grad[4:]) if needed)
        arguments = function, names, wanted, values, seeds if context.is_tuple else seeds[0]
        with _devices.device("cpu"):
            found = dict(zip(wanted, _native.call(backward, arguments, {}, ()), strict=True))
        gradients = (
            _as_tensor(found[at], value.device) if at in found else None
            for at, value in enumerate(values)
        )
        return None, None, None, None, *gradients
