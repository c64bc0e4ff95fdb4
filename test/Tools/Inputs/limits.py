"""Tries the limits of docs/limits.md: limits.py refused, or limits.py accepted SAREK-RUN..."""

import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import limit_programs as programs
import numpy as np

TOO_DEEP = "nesting is deeper than the limit of 1024"

# Each program, a size that it works at, one past its limit, and the error for that.
LIMITS = [
    (programs.branches, 1020, 2000, TOO_DEEP),
    (programs.loops, 256, 2000, TOO_DEEP),
    (programs.maps, 256, 2000, TOO_DEEP),
    (programs.brackets, 1020, 1_000_000, TOO_DEEP),
    (programs.alias_chain, 1020, 100_000, TOO_DEEP),
    (programs.alias_tree, 19, 40, "this alias holds more than the limit of 1048576 others"),
    (programs.operators, 1024, 1_000_000, "more than the limit of 1024 operators"),
    (programs.digits, 4096, 1_000_000, "1000000 characters is over the limit of 4096"),
    (programs.aggregates, 256, 257, "aggregates are nested more than 256 deep"),
    (programs.selects, 100, 2000, "more than 2000000 ops once its aggregates are taken apart"),
    (programs.rank, 64, 65, "an array of rank 65 is over the limit of 64"),
    (programs.static_size, 2**41 - 1, 2**41, "is over the limit of 2^63 - 1 bytes"),
    (programs.call_tree, 17, 60, "more than 2000000 ops once its calls are inlined"),
    (programs.calls_in_branches, 1024, 1025, TOO_DEEP + " once calls are inlined"),
]
INPUTS = ["--input=true", "--input=1"]


def cap_resources() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    # The address sanitizer reserves terabytes.
    if "ASAN_OPTIONS" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def expect_refusal(command: list[str], status: int, pattern: str) -> None:
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_resources)
    assert run.returncode == status and re.search(pattern, run.stderr), (pattern, run.stderr[:500])


def check_programs_refused() -> None:
    run = ["sarek-run", "--device=cpu", "--threads=1", *INPUTS]
    others = [
        ["sarek-opt", "--sarek-optimize", "--mlir-disable-threading"],
        ["sarek-compile", "--emit=ptx", "-o", "out"],
    ]
    for number, (program, _, size, message) in enumerate(LIMITS):
        Path("p.mlir").write_text(program(size))
        for tool in (run, others[number % 2]):
            expect_refusal([*tool, "p.mlir"], 1, rf"^p.mlir:\d+:\d+: error: .*{re.escape(message)}")


def npy_file(descr: str, shape: str, padding: int = 0) -> str:
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}".encode()
    header += b" " * padding
    length = len(header).to_bytes(4, "little")
    Path("x.npy").write_bytes(np.lib.format.magic(2, 0) + length + header + bytes(4))
    return "x.npy"


def identity(type_: str) -> str:
    Path("p.mlir").write_text(f"func.func @main(%x: {type_}) -> {type_} {{ return %x : {type_} }}")
    return "p.mlir"


def check_inputs_refused() -> None:
    def expect(value: str, message: str) -> None:
        command = ["sarek-run", identity("tensor<?x?xf32>"), "--device=interp", "--input", value]
        expect_refusal(command, 2, re.escape(message))

    expect("[" * 100_000, "at character 3: expected a value of type f32")
    expect(f"[[{'1' * 4097}]]", "a number of 4097 characters is over the limit of 4096")
    expect("random:4294967296x4294967296", "out of memory")
    expect(npy_file("'<f4'", "(1, 1)", 16 << 20), "bytes is over the limit of 16777216")
    expect(npy_file("[('a', " * 100_000, "(1, 1)"), "nested more than 1024 deep")
    expect(npy_file("'<f4'", "(4294967296, 4294967296)"), "the file is truncated")


def check_accepted(sarek_run: list[str]) -> None:
    def expect(output: str, *arguments: str) -> None:
        run = subprocess.run([*sarek_run, *arguments], capture_output=True, text=True)
        assert run.stdout.startswith(output), (arguments[0], run.returncode, run.stderr[:500])

    for program, size, _, _ in LIMITS:
        file = Path(f"{program.__name__}.mlir")
        file.write_text(program(size))
        expect("42\n", str(file), *INPUTS)

    vector = identity("tensor<?xf32>")
    expect("[0.11111111]", vector, "--input", f"[0.{'1' * 4094}]")
    expect("[0.0]", vector, "--input", npy_file("'<f4'", "(1,)", (16 << 20) - 100))
    nested = "(" * 256 + "7" + ")" * 256
    expect(nested, identity("!sarek.tuple<" * 256 + "i32" + ">" * 256), "--input", nested)
    empty = "[" * 64 + "], []]" + ", ...]" * 62
    expect(empty, identity(f"tensor<{'?x' * 64}i8>"), "--input", f"random:{'2x' * 63}0")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if sys.argv[1] == "accepted":
            check_accepted(sys.argv[2:])
        else:
            check_programs_refused()
            check_inputs_refused()
