"""Prints a program whose kernels take very many arguments."""

from itertools import cycle, islice

TYPES = list(islice(cycle(["i8", "i64", "i16", "index", "i32", "i64"]), 60))
ARRAYS = 18


def cast(value: str, source: str, to: str) -> str:
    if source == to:
        return f"arith.ori {value}, {value} : {to}"
    op = "index_cast" if "index" in (source, to) else "extsi" if to == "i64" else "trunci"
    return f"arith.{op} {value} : {source} to {to}"


def scalars() -> None:
    """The sum of `first`, `first` + 1, and so on."""
    parameters = ", ".join(f"%a{i}: {type_}" for i, type_ in enumerate(TYPES))
    print(f"sarek.kernel @add(%out: memref<1xi64>, {parameters}) {{")
    print("%s0 = arith.constant 0 : i64\n%c0 = arith.constant 0 : index")
    for i, type_ in enumerate(TYPES):
        print(f"%w{i} = {cast(f'%a{i}', type_, 'i64')}")
        print(f"%s{i + 1} = arith.addi %s{i}, %w{i} : i64")
    print(f"memref.store %s{len(TYPES)}, %out[%c0] : memref<1xi64>\nsarek.return\n}}")

    print("func.func @scalars(%n0: i64) -> memref<1xi64> {")
    print("%one = arith.constant 1 : i64\n%c1 = arith.constant 1 : index")
    for i, type_ in enumerate(TYPES):
        print(f"%a{i} = {cast(f'%n{i}', 'i64', type_)}")
        print(f"%n{i + 1} = arith.addi %n{i}, %one : i64")
    arguments = ", ".join(f"%a{i}" for i in range(len(TYPES)))
    print("%out = memref.alloc() : memref<1xi64>")
    print(f"sarek.launch @add range(%c1) args(%out, {arguments}")
    print(f"  : memref<1xi64>, {', '.join(TYPES)})\nreturn %out : memref<1xi64>\n}}")


def arrays() -> None:
    """Result `k` is `iota + k`."""
    types = ", ".join(["tensor<?xi32>"] * ARRAYS)
    print(f"func.func @arrays(%n: index) -> ({types}) {{\n%i = sarek.iota %n : tensor<?xi32>")
    print(f"%r:{ARRAYS} = sarek.map ins(%i : tensor<?xi32>) -> ({types}) (%v0: i32) {{")
    print("%one = arith.constant 1 : i32")
    for k in range(ARRAYS):
        print(f"%v{k + 1} = arith.addi %v{k}, %one : i32")
    values = ", ".join(f"%v{k}" for k in range(ARRAYS))
    print(f"sarek.yield {values} : {', '.join(['i32'] * ARRAYS)}\n}}")
    print(f"return {', '.join(f'%r#{k}' for k in range(ARRAYS))} : {types}\n}}")


scalars()
arrays()
