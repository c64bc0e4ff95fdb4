"""Devices, and which one is chosen."""

from __future__ import annotations

import os
from contextvars import ContextVar
from typing import Any

from . import _native

chosen: ContextVar[tuple[Device, Any] | None] = ContextVar("sarek.device", default=None)
"""The device of the innermost `with`, and what this held outside it."""

_opened: dict[str, Device] = {}
_inherited: set[Device] = set()


class Device(_native.Device):
    """A processor and its memory. Get one from `sk.device`, and choose it with `with`."""

    __module__ = "sarek"

    def __enter__(self) -> Device:
        chosen.set((self, chosen.get()))
        return self

    def __exit__(self, *exception: object) -> None:
        innermost = chosen.get()
        chosen.set(innermost and innermost[1])

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"sarek.device({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return device, (self.name,)


def device(name: str | Device = "auto") -> Device:
    """The device called "auto", "cpu", "cuda[:N]" or "vulkan[:N]". A missing one is an error."""
    if isinstance(name, Device):
        return name
    if not isinstance(name, str):
        raise TypeError(f"a device is named by a string such as 'cpu', not by {name!r}")
    if name not in _opened:
        opened = Device(name)
        _opened.setdefault(name, _opened.setdefault(opened.name, opened))
    return _opened[name]


def devices() -> list[str]:
    """The names of the devices that are present, GPUs first."""
    return _native.device_names()


def synchronize() -> None:
    """Waits for all the work that this process has given to any device."""
    for opened in set(_opened.values()) - _inherited:
        opened.synchronize()


os.register_at_fork(after_in_child=lambda: _inherited.update(_opened.values()))
