"""Usage: random_types.py SEED COUNT CC sarek-run --device DEVICE

Makes random aggregate types and values. A C compiler lays the values out; the device reads those
bytes, adds up every scalar, and builds the values again, which must give the same bytes.
"""

import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

# C has no portable 16-bit floats, so they are their bits.
C_SCALARS = {
    "i1": "_Bool",
    "i8": "int8_t",
    "i16": "int16_t",
    "i32": "int32_t",
    "i64": "int64_t",
    "index": "int64_t",
    "f16": "uint16_t",
    "bf16": "uint16_t",
    "f32": "float",
    "f64": "double",
}
LENGTH = 19

chance = random.Random(int(sys.argv[1]))
numbers = count()


@dataclass
class Aggregate:
    """A record or a tuple has one case."""

    kind: str
    name: str
    cases: "list[list[Aggregate | str]]"

    def __str__(self) -> str:
        return f"!{self.name}"


Type = Aggregate | str
made: list[Aggregate] = []


def random_aggregate(depth: int) -> Aggregate:
    def fields(least: int) -> list[Type]:
        return [
            random_aggregate(depth - 1)
            if depth > 0 and chance.random() < 0.3
            else chance.choice(list(C_SCALARS))
            for _ in range(chance.randint(least, 3))
        ]

    kind = chance.choice(["record", "tuple", "variant"])
    cases = [fields(0) for _ in range(chance.randint(1, 4))] if kind == "variant" else [fields(1)]
    made.append(Aggregate(kind, f"T{next(numbers)}", cases))
    return made[-1]


def c_definition(t: Aggregate) -> str:
    def members(fields: list[Type]) -> str:
        names = [f.name if isinstance(f, Aggregate) else C_SCALARS[f] for f in fields]
        return " ".join(f"{name} f{i};" for i, name in enumerate(names))

    if t.kind != "variant":
        return f"typedef struct {{ {members(t.cases[0])} }} {t.name};"
    cases = " ".join(f"struct {{ {members(c)} }} c{i};" for i, c in enumerate(t.cases) if c)
    union = f"union {{ {cases} }} payload;" if cases else ""
    return f"typedef struct {{ int32_t tag; {union} }} {t.name};"


def random_value(t: Type, place: str, c_lines: list[str]) -> tuple[str, int]:
    """A literal and its checksum. `c_lines` gains the statements that store it at `place`."""
    if isinstance(t, str):
        number = chance.randint(0, 1) if t == "i1" else chance.randint(-100, 100)
        bits = {
            "f16": int.from_bytes(struct.pack("<e", number), "little"),
            "bf16": int.from_bytes(struct.pack("<f", number)[2:], "little"),
        }
        c_lines.append(f"{place} = {bits.get(t, number)};")
        return str(number), number

    tag = chance.randrange(len(t.cases))
    if t.kind == "variant":
        c_lines.append(f"{place}.tag = {tag};")
        place += f".payload.c{tag}"
    parts = [random_value(f, f"{place}.f{i}", c_lines) for i, f in enumerate(t.cases[tag])]
    checksum = tag + sum((i + 2) * part[1] for i, part in enumerate(parts))
    if t.kind == "record":
        return "{" + ", ".join(f"f{i}: {p[0]}" for i, p in enumerate(parts)) + "}", checksum
    listed = "(" + ", ".join(part[0] for part in parts) + ")" if parts else ""
    return (f"C{tag}" if t.kind == "variant" else "") + listed, checksum


def definition(t: Aggregate) -> str:
    lists = [", ".join(map(str, fields)) for fields in t.cases]
    if t.kind == "tuple":
        return f"{t} = !sarek.tuple<{lists[0]}>"
    if t.kind == "record":
        members = [f"f{i}: {field}" for i, field in enumerate(t.cases[0])]
    else:
        members = [f"C{tag}({types})" for tag, types in enumerate(lists)]
    return f'{t} = !sarek.{t.kind}<"{t.name}", {", ".join(members)}>'


def visit_fields(t: Aggregate, tag: int) -> Iterator[str]:
    """From `%f0` and so on, computes `%new` and the running checksums `%s0` and so on."""
    fields = t.cases[tag]
    yield f"%s0 = arith.constant {tag} : i64"
    for i, f in enumerate(fields):
        if isinstance(f, Aggregate):
            yield f"%g{i}, %n{i} = func.call @{f.name}(%f{i}) : ({f}) -> ({f}, i64)"
        elif f == "i64":
            yield f"%n{i} = arith.ori %f{i}, %f{i} : i64"
        else:
            cast = {"i1": "extui", "index": "index_cast"}.get(f, "fptosi" if "f" in f else "extsi")
            yield f"%n{i} = arith.{cast} %f{i} : {f} to i64"
        yield f"%w{i} = arith.constant {i + 2} : i64"
        yield f"%p{i} = arith.muli %w{i}, %n{i} : i64"
        yield f"%s{i + 1} = arith.addi %s{i}, %p{i} : i64"
    values = ", ".join(f"%{'f' if isinstance(f, str) else 'g'}{i}" for i, f in enumerate(fields))
    yield f"%new = sarek.{f'construct C{tag}' if t.kind == 'variant' else 'make'}({values}) : {t}"


def visitor(t: Aggregate) -> Iterator[str]:
    """A function that gives a rebuilt value and its checksum."""
    yield f"func.func private @{t.name}(%value: {t}) -> ({t}, i64) {{"
    if t.kind == "variant":
        yield f"%r:2 = sarek.match %value : {t} -> ({t}, i64)"
        for tag, fields in enumerate(t.cases):
            yield f"case C{tag}({', '.join(f'%f{i}: {f}' for i, f in enumerate(fields))}) {{"
            yield from visit_fields(t, tag)
            yield f"sarek.yield %new, %s{len(fields)} : {t}, i64 }}"
        yield f"return %r#0, %r#1 : {t}, i64 }}"
    else:
        yield from (f"%f{i} = sarek.get %value[{i}] : {t}" for i in range(len(t.cases[0])))
        yield from visit_fields(t, 0)
        yield f"return %new, %s{len(t.cases[0])} : {t}, i64 }}"


def program(t: Aggregate) -> str:
    """The values pass through a map, and then through a kernel's shared memory and back."""
    tile = f"memref<{LENGTH}x{t}, #gpu.address_space<workgroup>>"
    array, buffer = f"tensor<?x{t}>", f"memref<?x{t}>"
    main = f"""
        sarek.kernel @reverse(%values: {buffer}) {{
          %tile = sarek.shared : {tile}
          %i = sarek.thread_id x
          %last = arith.constant {LENGTH - 1} : index
          %j = arith.subi %last, %i : index
          %mine = memref.load %values[%i] : {buffer}
          memref.store %mine, %tile[%j] : {tile}
          sarek.barrier
          %theirs = memref.load %tile[%i] : {tile}
          memref.store %theirs, %values[%j] : {buffer}
          sarek.return
        }}
        func.func @main(%values: {array}) -> ({array}, {buffer}, tensor<?xi64>) {{
          %r:2 = sarek.map ins(%values : {array}) -> ({array}, tensor<?xi64>) (%value: {t}) {{
            %new, %sum = func.call @{t.name}(%value) : ({t}) -> ({t}, i64)
            sarek.yield %new, %sum : {t}, i64
          }}
          %buffer = bufferization.to_buffer %values : {array} to {buffer}
          %one = arith.constant 1 : index
          sarek.launch @reverse grid(%one) block({LENGTH}) args(%buffer : {buffer})
          return %r#0, %buffer, %r#1 : {array}, {buffer}, tensor<?xi64>
        }}"""
    return "\n".join([*map(definition, made), *(x for one in made for x in visitor(one)), main])


def bytes_from_c(t: Aggregate, statements: list[str], folder: Path) -> bytes:
    lines = ["#include <stdint.h>", "#include <stdio.h>", *map(c_definition, made)]
    lines += [f"static {t.name} values[{LENGTH}];", "int main(void) {", *statements]
    lines += ["return fwrite(values, sizeof values, 1, stdout) != 1; }"]
    (folder / "values.c").write_text("\n".join(lines))
    subprocess.run([sys.argv[3], folder / "values.c", "-o", folder / "values"], check=True)
    return subprocess.run(folder / "values", check=True, capture_output=True).stdout


def check_one(folder: Path) -> None:
    made.clear()
    t = random_aggregate(2)
    statements: list[str] = []
    values = [random_value(t, f"values[{i}]", statements) for i in range(LENGTH)]
    expected = bytes_from_c(t, statements, folder)

    source = program(t)
    outputs = [folder / f"{name}.npy" for name in ("mapped", "staged", "sums")]
    command = [*sys.argv[4:], "-", "--input", "[" + ", ".join(value[0] for value in values) + "]"]
    command += [word for output in outputs for word in ("--output", str(output))]
    if subprocess.run(command, input=source, text=True).returncode:
        sys.exit(f"{source}\nthis program failed")
    if np.load(outputs[2]).tolist() != [value[1] for value in values]:
        sys.exit(f"{source}\nthis program read the wrong values")
    for output in outputs[:2]:
        # Not through NumPy's arrays, which need not keep padding.
        if np.load(output).nbytes != len(expected) or not output.read_bytes().endswith(expected):
            sys.exit(f"{source}\nthe bytes of {output.name} are not C's")


with tempfile.TemporaryDirectory() as name:
    for _ in range(int(sys.argv[2])):
        check_one(Path(name))
