"""The programs that a function turns into: one for each set of argument types.

The extension module reads these objects on every call, and calls their methods only when it meets
something new. Nothing here takes a lock: two threads may do the same work, and a fork is safe.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Hashable, Iterator
from types import FunctionType
from typing import Any

from . import _arguments, _closures, _native, _results
from ._devices import Device
from ._errors import as_shown
from ._translation import (
    ASSUMPTION_FAILED,
    ENTRY,
    GUESS_FAILED,
    CompileError,
    Guard,
    Launch,
    Options,
    Translation,
)
from ._types import ArrayType, ClosureType, RecordType, TupleType, Type

_MOST_SPECIALISATIONS = 256


@functools.lru_cache(maxsize=256)
def load_program(
    device: Device, sources: tuple[tuple[bytes, bytes], ...], entry: str, unchecked: bool
) -> _native.Program:
    """Functions that translate to the same text share a program."""
    return _native.Program(device, list(sources), entry, unchecked)


def remember(table: dict[Any, Any], key: Hashable, value: Any) -> None:
    """Adds to a table, and drops its oldest entry if it is full."""
    table[key] = value
    if len(table) > _MOST_SPECIALISATIONS:
        table.pop(next(iter(table.copy())), None)


class Specialisation:
    """A program for each device, and how to call it. Arrays are counted depth first."""

    guards: tuple[Guard, ...] = ()
    captured: tuple[Any, ...] = ()
    captured_key: _native.Key = ()
    written: tuple[int, ...] = ()
    needs_dense = False
    outputs: tuple[_native.Output, ...]
    assemble: _results.Assemble
    programs: dict[Device, _native.Program]

    def compile(self, device: Device) -> _native.Program:
        """Makes what `programs` lacks."""
        raise NotImplementedError

    def adapted(self, overlapping: frozenset[int], strided: frozenset[int]) -> Specialisation:
        """For a call in which some arrays may overlap, or have stopped being dense."""
        raise NotImplementedError

    def after_failure(self, error: Exception) -> Specialisation:
        """Raises the error of a run, unless there is something else to run instead."""
        raise error


class Specialisations:
    """Those of one Python function, with one set of options and one kind of launch."""

    def __init__(
        self,
        function: Callable[..., Any],
        options: Options,
        static: frozenset[int | str],
        launch: Launch | None = None,
    ) -> None:
        self.function, self.options, self.launch = function, options, launch
        self.static = static
        """The positions and the names of the static arguments."""
        self.known: dict[_native.Key, Specialisation] = {}

    def specialise(self, key: _native.Key) -> _Translated | None:
        """None means that the arguments have another key now, and are to be tried again."""
        arguments, keywords = _arguments.types_of(key)
        try:
            made = _Translated(self, arguments, keywords, self.translate(arguments, keywords))
        except (CompileError, ValueError, IndexError) as error:
            functions = [node for node in key if isinstance(node, FunctionType)]
            if isinstance(error, CompileError) and _closures.fix_numbers(functions):
                return None
            # The message says where. The front end's own frames would bury it.
            raise as_shown(error) from None
        remember(self.known, key, made)
        return made

    def text(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        made = self.specialise(_native.key_of(self, args, kwargs))
        return made.translation.text if made else self.text(args, kwargs)

    def translate(
        self,
        arguments: tuple[Type, ...],
        keywords: tuple[str, ...],
        classify: Callable[[object], Type] = _arguments.type_of,
    ) -> Translation:
        from ._frontend import translate

        return translate(
            self.function,
            arguments,
            self.options,
            self.launch,
            keywords=keywords,
            classify=classify,
        )


class _Translated(Specialisation):
    def __init__(
        self,
        table: Specialisations,
        arguments: tuple[Type, ...],
        keywords: tuple[str, ...],
        translation: Translation,
    ) -> None:
        self.table, self.arguments, self.keywords = table, arguments, keywords
        self.translation = translation
        self.guards = translation.guards
        self.captured = tuple(value for value, _ in translation.captured)
        self.captured_key = _arguments.key_of(*self.captured)
        self.written = tuple(sorted(translation.written))
        self.needs_dense = False
        self.outputs, self.assemble = _results.plan(translation.result)
        self.programs = {}
        self.variants: dict[Hashable, Specialisation] = {}

    def compile(self, device: Device) -> _native.Program:
        translation = self.translation
        if device.name.startswith("cuda") and _results.has_scalars(translation.result):
            translation = translation.boxed()
        elif device.name == "cpu" and translation.for_cpu:
            translation = translation.for_cpu()
        source = b"<python>", translation.text.encode(errors="surrogateescape")
        program = load_program(device, (source,), ENTRY, self.table.options.unchecked)
        return self.programs.setdefault(device, program)

    def adapted(self, overlapping: frozenset[int], strided: frozenset[int]) -> Specialisation:
        if (overlapping, strided) not in self.variants:
            positions = itertools.count()
            arguments = tuple(_adapt(t, positions, overlapping, strided) for t in self.arguments)
            captured = {
                id(value): _adapt(type_, positions, overlapping, strided)
                for value, type_ in self.translation.captured
            }
            translation = self.table.translate(
                arguments, self.keywords, lambda v: captured.get(id(v)) or _arguments.type_of(v)
            )
            variant = _Translated(self.table, arguments, self.keywords, translation)
            self.variants[overlapping, strided] = variant
        return self.variants[overlapping, strided]

    def after_failure(self, error: Exception) -> Specialisation:
        if self.translation.general and ASSUMPTION_FAILED in str(error):
            return self._fallback(ASSUMPTION_FAILED, self.translation.general)
        if not self.translation.cautious or GUESS_FAILED not in str(error):
            raise error
        cautious = self._fallback(GUESS_FAILED, self.translation.cautious)
        known = self.table.known
        known |= {key: cautious for key, made in known.copy().items() if made is self}
        return cautious

    def _fallback(self, reason: str, translate: Callable[[], Translation]) -> Specialisation:
        if reason not in self.variants:
            variant = _Translated(self.table, self.arguments, self.keywords, translate())
            self.variants[reason] = variant
        return self.variants[reason]


def _adapt(
    type_: Type, positions: Iterator[int], overlapping: frozenset[int], strided: frozenset[int]
) -> Type:
    def adapt(part: Type) -> Type:
        return _adapt(part, positions, overlapping, strided)

    match type_:
        case ArrayType():
            position = next(positions)
            contiguous = type_.contiguous and position not in strided
            return dataclasses.replace(
                type_, contiguous=contiguous, overlaps=position in overlapping
            )
        case TupleType(items):
            return type(type_)(tuple(map(adapt, items)))
        case RecordType(cls, fields):
            return RecordType(cls, tuple((name, adapt(field)) for name, field in fields))
        case ClosureType(function, parts):
            return ClosureType(function, tuple(map(adapt, parts)))
    return type_
