"""Makes the pages of docs/reference/ from the dialect's .td files and sarek-opt's list of passes.

python3 scripts/reference_pages.py docs/reference --sarek-opt build/bin/sarek-opt
"""

import argparse
import json
import re
import shutil
import subprocess
import textwrap
from pathlib import Path
from typing import Any

Record = dict[str, Any]

INCLUDE = Path(__file__).resolve().parent.parent / "include"

# Every .td file of ops is in one of these two.
GROUPS = {
    "ArrayOps": ("Arrays", "Each op walks the outermost dimension of its `ins`, which must agree "
                 "in length. [Arrays](../arrays.md) covers nesting, fusion, memory and errors."),
    "AggregateOps": ("Aggregates", "[Aggregates](../aggregates.md) covers layout and cost."),
    "DerivativeOps": (
        "Derivatives",
        "Only values that hold floats have seeds and [derivatives](../derivatives.md).",
    ),
    "IntrinsicOps": ("Intrinsics", "The [standard library](../standard-library.md) lists the "
                     "entries, and [libraries](../libraries.md) add more."),
    "KernelOps": ("Kernels", "All but `kernel` and `launch` belong in a kernel, or in a function "
                  "that one calls. [Kernels](../kernels.md) covers threads, memory and limits."),
}  # fmt: skip
INTERNAL_GROUPS = {"BufferOps", "CheckOps", "NestOps"}
# In any other group, the description of an internal op says this.
INTERNAL_MARK = "The compiler makes this op."
INTERNAL_PASSES = {"sarek-step"}

TYPES = {
    "Sarek_Scalar": "Scalars",
    "Sarek_Array": "Arrays",
    "Sarek_Record": "Records and tuples",
    "Sarek_Variant": "Variants",
}

PASSES_HEAD = """\
Each pass takes source as users write it, and runs the whole [pipeline](../architecture.md) up to
its own end, so they are not chained. What they print is for reading: only source is stable.
The commands below take this program as `sum.mlir`.

```mlir
func.func @sum_of_squares(%x: tensor<?xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %squares = arith.mulf %x, %x : tensor<?xf32>
  %sum = sarek.reduce ins(%squares : tensor<?xf32>) neutral(%zero : f32) (%l: f32, %r: f32) {
    %s = arith.addf %l, %r : f32
    sarek.yield %s : f32
  }
  return %sum : f32
}
```"""


def output_of(*command: str | Path, text: str = "") -> str:
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


def read_definitions(tblgen: Path) -> dict[str, Any]:
    groups = {path.stem for path in INCLUDE.glob("Sarek/IR/*Ops.td")}
    if unknown := groups - GROUPS.keys() - INTERNAL_GROUPS:
        raise SystemExit(f"add {', '.join(sorted(unknown))} to GROUPS or to INTERNAL_GROUPS")
    includes = "".join(f'include "Sarek/IR/{group}.td"\n' for group in GROUPS)
    upstream = tblgen.resolve().parent.parent / "include"
    records: dict[str, Any] = json.loads(
        output_of(tblgen, "--dump-json", f"-I{INCLUDE}", f"-I{upstream}", text=includes)
    )
    return records


def description_of(record: Record) -> str:
    text = textwrap.dedent(record["description"]).strip()
    if "```mlir" not in text:
        raise SystemExit(f"the description of {record['!name']} has no example")
    return text


def ops_of(records: dict[str, Any], group: str) -> list[Record]:
    """The ops that users write, in the order of their file."""
    by_line = {}
    for name in records["!instanceof"]["Sarek_Op"]:
        op = records[name]
        file, line = op["!locs"][0].split(":")
        if Path(file).stem == group and INTERNAL_MARK not in " ".join(op["description"].split()):
            by_line[int(line)] = op
    return [by_line[line] for line in sorted(by_line)]


def values_of(records: dict[str, Any], op: Record) -> list[str]:
    """A table of the operands and results, if there are any."""
    rows = []
    for role, field in (("operand", "arguments"), ("result", "results")):
        for reference, name in op[field]["args"]:
            constraint = records[reference["def"]]
            if "OpVariable" in constraint["!superclasses"]:
                constraint = records[constraint["constraint"]["def"]]
            if "TypeConstraint" in constraint["!superclasses"]:
                summary = constraint["summary"].replace("variadic of", "any number, each")
                rows.append(f"| {role} | `{name}` | {summary} |")
    return ["\n".join(["| | name | type |", "|---|---|---|", *rows])] if rows else []


def ops_page(records: dict[str, Any]) -> list[str]:
    index, sections = ["| group | ops |", "|---|---|"], []
    for group, (title, introduction) in GROUPS.items():
        ops = ops_of(records, group)
        links = ", ".join(f"[`{op['opName']}`](#sarek{op['opName']})" for op in ops)
        index.append(f"| [{title}](#{title.lower()}) | {links} |")
        sections += [f"## {title}", textwrap.fill(introduction, 100, break_on_hyphens=False)]
        for op in ops:
            sections += [f"### sarek.{op['opName']}", f"{op['summary']}.", description_of(op)]
            sections += values_of(records, op)
    return ["\n".join(index), *sections]


def types_page(records: dict[str, Any]) -> list[str]:
    sections = []
    for name, title in TYPES.items():
        summary = records[name]["summary"]
        sections += [f"## {title}", f"{summary.capitalize()}.", description_of(records[name])]
    return sections


def passes_page(sarek_opt: Path) -> list[str]:
    listed = re.findall(r"^ +--(sarek-[\w-]+) +- +(.+)$", output_of(sarek_opt, "--help"), re.M)
    sections = [PASSES_HEAD]
    for name, summary in listed:
        if name not in INTERNAL_PASSES:
            sections += [f"## {name}", f"{summary}.", f"```sh\nsarek-opt sum.mlir --{name}\n```"]
    return sections


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sarek-opt", type=Path, default="sarek-opt")
    tblgen = shutil.which("llvm-tblgen-22") or shutil.which("llvm-tblgen")
    parser.add_argument("--tblgen", type=Path, default=tblgen, required=tblgen is None)
    arguments = parser.parse_args()

    records = read_definitions(arguments.tblgen)
    pages = {
        "ops": ("include/Sarek/IR/*Ops.td", ops_page(records)),
        "types": ("include/Sarek/IR/*.td", types_page(records)),
        "passes": ("lib/Compiler/Passes.cpp", passes_page(arguments.sarek_opt)),
    }
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, (source, sections) in pages.items():
        head = [f"# {name.title()}", f"<!-- Made by scripts/reference_pages.py from {source}. -->"]
        text = "\n\n".join(head + sections) + "\n"
        (arguments.folder / f"{name}.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
