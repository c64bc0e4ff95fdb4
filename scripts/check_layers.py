"""Checks that each folder includes only what lies below it. docs/architecture.md has the map.

python3 scripts/check_layers.py [ROOT]
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

DIALECT = ("include/", "lib/Dialect/")
BELOW_THE_TOOLS = (*DIALECT, "lib/Conversion/", "lib/Values/", "lib/Runtime/", "lib/Compiler/")

# What each folder may include besides itself. A file belongs to the longest name that fits.
MAY_INCLUDE = {
    "include/": (),
    "lib/Dialect/IR/": ("include/",),
    "lib/Dialect/Analysis/": ("include/", "lib/Dialect/IR/"),
    "lib/Dialect/Builder/": ("include/", "lib/Dialect/IR/", "lib/Dialect/Analysis/"),
    "lib/Dialect/Registry/": ("include/", "lib/Dialect/IR/", "lib/Dialect/Builder/"),
    "lib/Dialect/Transforms/": DIALECT,
    "lib/Conversion/": (*DIALECT, "lib/Runtime/Runtime.h", "lib/Runtime/Kernel.h"),
    "lib/Values/": ("include/", "lib/Dialect/IR/"),
    "lib/Interpreter/": ("include/", "lib/Dialect/IR/", "lib/Values/"),
    "lib/Runtime/": (),
    "lib/Compiler/": (*BELOW_THE_TOOLS, "lib/Interpreter/Interpreter.h"),
    "lib/CAPI/": (*DIALECT, "lib/Runtime/", "lib/Compiler/"),
    "lib/LibraryRuntime/": ("lib/Runtime/", "lib/Compiler/", "lib/CAPI/"),
    "lib/Plugin/": ("include/",),
    "tools/": BELOW_THE_TOOLS,
    "python/native/": ("include/Sarek/sarek.h",),
}

# These are linked into compiled libraries, or built by users who have no MLIR.
WITHOUT_MLIR = (
    "include/Sarek/sarek.h",
    "lib/Runtime/",
    "lib/LibraryRuntime/",
    "lib/CAPI/Devices.cpp",
    "lib/CAPI/Programs.cpp",
    "lib/CAPI/Run.cpp",
    "python/native/",
)

Graph = dict[str, list[str]]


def read_includes(root: Path) -> Graph:
    """Each source file's includes of Sarek, as paths from the root, and of MLIR and LLVM."""

    def resolve(file: Path, name: str) -> str | None:
        for folder in (file.parent, root / "include", root / "lib", root / "tools"):
            if (folder / name).is_file():
                return (folder / name).resolve().relative_to(root).as_posix()
        return name if name.startswith(("mlir/", "llvm/")) else None

    graph = {}
    for folder in ("include", "lib", "tools", "python"):
        for file in sorted((root / folder).rglob("*")):
            if file.suffix in (".h", ".cpp"):
                names = re.findall(r'^ *# *include ["<](.*?)[">]', file.read_text("utf-8"), re.M)
                found = (resolve(file, name) for name in names)
                graph[file.relative_to(root).as_posix()] = [path for path in found if path]
    return graph


def wrong_directions(graph: Graph) -> Iterator[str]:
    for file, includes in graph.items():
        folder = max(filter(file.startswith, MAY_INCLUDE), key=len, default=None)
        if folder is None:
            yield f"{file}: its folder is not in MAY_INCLUDE"
            continue
        for header in includes:
            if header in graph and not header.startswith((folder, *MAY_INCLUDE[folder])):
                yield f"{file}: {folder} may not include {header}"


def uses_of_mlir(graph: Graph) -> Iterator[str]:
    for file in graph:
        reached = [file] if file.startswith(WITHOUT_MLIR) else []
        for path in reached:
            if upstream := [header for header in graph[path] if header not in graph]:
                yield f"{file}: must not need MLIR or LLVM, but {path} includes {upstream[0]}"
                break
            reached += [header for header in graph[path] if header not in reached]


def cycles_of_conversions(graph: Graph) -> Iterator[str]:
    def conversion_of(path: str) -> str | None:
        match = re.match(r"lib/Conversion/\w+/", path)
        return match[0] if match else None

    order = graphlib.TopologicalSorter[str]()
    for file, includes in graph.items():
        if user := conversion_of(file):
            order.add(
                user, *(used for used in map(conversion_of, includes) if used and used != user)
            )
    try:
        order.prepare()
    except graphlib.CycleError as error:
        yield "these include one another: " + ", ".join(error.args[1][1:])


def main() -> None:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()
    graph = read_includes(root)
    if faults := [*wrong_directions(graph), *uses_of_mlir(graph), *cycles_of_conversions(graph)]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
