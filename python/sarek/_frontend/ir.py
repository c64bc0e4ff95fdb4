"""Writes MLIR as text.

A body is written before the op that holds it, and stays open until then. So the types that an
`scf.if` yields can be chosen after both sides are known, and a loop's body can be thrown away and
written again. Every value has a name of its own across the whole module.
"""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

_NAME = re.compile(r'"(?:[^"\\]|\\.)*"|(%\d+)')


class Location(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(eq=False, repr=False)
class Value:
    name: str
    type: str
    block: Block
    definition: str = ""

    def __repr__(self) -> str:
        return self.name


class Block:
    """A list of ops. One with no parent starts a function, and sees nothing around it."""

    def __init__(self, parent: Block | None) -> None:
        self.parent = parent
        self.root: Block = parent.root if parent else self
        self.lines: list[str] = []
        self.values: list[Value] = []
        self.known: dict[object, Value | None] = {}
        self.is_cheap = True
        """Its ops cost little and cannot fail, so they may run even if they are not needed."""

    def text(self, header: str = "") -> str:
        body = "\n".join(self.lines).replace("\n", "\n  ")
        return f"{{\n{header}  {body}\n}}"


@functools.lru_cache(maxsize=256)
def quoted(text: str) -> str:
    plain = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(plain)}"'


def names(values: Iterable[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: Iterable[Value]) -> str:
    return ", ".join(value.type for value in values)


def typed(values: Sequence[Value]) -> str:
    """`%1, %2 : f32, i32`"""
    return f"{names(values)} : {types(values)}" if values else ""


def parameters(values: Iterable[Value]) -> str:
    """`%1: f32, %2: i32`"""
    return ", ".join(f"{value}: {value.type}" for value in values)


class Writer:
    def __init__(self) -> None:
        self.prologue = Block(None)
        """What the entry does first. The rest of it is a block inside this one, spliced at last."""
        self.open = [self.prologue]
        self.location = Location("<unknown>", 1, 1)
        self._values: dict[str, Value] = {}
        self._aliases: dict[str, str] = {}
        self._functions: list[str] = []
        self._symbols = itertools.count()

    @property
    def block(self) -> Block:
        return self.open[-1]

    @contextmanager
    def inside(self, block: Block) -> Iterator[Block]:
        self.open.append(block)
        try:
            yield block
        finally:
            self.open.pop()

    def sees(self, block: Block) -> bool:
        return block in self.open

    def value(self, type: str, block: Block | None = None) -> Value:
        """A new name, for a result or an argument."""
        value = Value(f"%{len(self._values)}", type, block or self.block)
        self._values[value.name] = value
        value.block.values.append(value)
        return value

    def emit(self, op: str, *result_types: str) -> list[Value]:
        self.block.is_cheap = False
        return self._append(self.block, op, result_types)

    def pure(self, op: str, type: str, *, cheap: bool = False, epoch: int = 0) -> Value:
        """An op with no effect, which is written once.

        Cheap integer work on a function's outermost values moves there, so that equal sizes have
        one name.
        """
        block: Block | None = self.block
        while block:
            if found := block.known.get((op, epoch)):
                return found
            block = block.parent
        home = self.block
        if cheap and all(_is_size(value) and value.block is home.root for value in self._uses(op)):
            home = home.root
        home.is_cheap &= cheap
        (result,) = self._append(home, op, [type])
        result.definition = op
        home.known[op, epoch] = result
        return result

    def once(self, op: str) -> None:
        """An op with no results that need not run again."""
        if all(op not in block.known for block in self.open):
            self.block.known[op] = None
            self.emit(op)

    def splice(self, block: Block) -> None:
        """Moves the ops of a block to the end of the present one."""
        self.block.lines += block.lines
        self.block.values += block.values
        self.block.known.update(block.known)
        for value in block.values:
            value.block = self.block

    def named(self, name: str) -> Value:
        return self._values[name]

    def captures(self, function: Block) -> list[Value]:
        """The values from outside that a function's body uses, which must become its arguments."""
        used = dict.fromkeys(value for line in function.lines for value in self._uses(line))
        return [value for value in used if value.block.root is not function]

    def symbol(self, hint: str) -> str:
        word = re.sub(r"[^A-Za-z0-9_]", "", hint)
        return f"@{word if word[:1].isalpha() else 'f' + word}_{next(self._symbols)}"

    def alias(self, hint: str, type: str) -> str:
        if type not in self._aliases:
            self._aliases[type] = "!" + self.symbol(hint)[1:]
        return self._aliases[type]

    def define(self, header: str, body: Block) -> None:
        self._functions.append(f"{header} {body.text()} {self._loc()}")

    def text(self) -> str:
        aliases = [f"{name} = {type}" for type, name in self._aliases.items()]
        return "\n".join([*aliases, *self._functions]) + "\n"

    def _uses(self, text: str) -> list[Value]:
        return [self._values[name] for name in _NAME.findall(text) if name]

    def _loc(self) -> str:
        file, line, column = self.location
        return f"loc({quoted(file)}:{line}:{column})"

    def _append(self, block: Block, op: str, result_types: Sequence[str]) -> list[Value]:
        results = [self.value(type, block) for type in result_types]
        assignment = f"{names(results)} = " if results else ""
        block.lines.append(f"{assignment}{op} {self._loc()}")
        return results


def _is_size(value: Value) -> bool:
    return value.type in ("index", "i1")
