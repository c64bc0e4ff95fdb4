"""Runs an exported function, knowing only what docs/sarek-compile.md says of its manifest.

    run_manifest.py FOLDER EXPRESSION...

Each expression is an argument, in Python with NumPy. It prints the results or, if there are none,
the arrays that it was given.
"""

import json
import math
import operator
import subprocess
import sys
from pathlib import Path

import numpy as np
from tiny_vulkan import STORAGE_BUFFER, UNIFORM_BUFFER, Gpu

TYPES = {"i1": "?", "i32": "i4", "i64": "i8", "index": "i8", "f32": "f4", "f64": "f8"}
OPS = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "mului_high": lambda a, b: a * b >> 64,
    "ceildivui": lambda a, b: -(-a // b),
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "shli": operator.lshift,
    "subf": operator.sub,
    "index_cast": int,
    "bitcast": lambda bits: np.int32(bits).view("f4").item(),
    "cmpi eq": operator.eq,
    "cmpi ne": operator.ne,
}
# No number here is negative, so signed and unsigned ops agree.
for sign in "su":
    OPS |= {f"cmpi {sign}{order}": getattr(operator, order) for order in ("lt", "le", "gt", "ge")}
    OPS |= {f"div{sign}i": operator.floordiv, f"rem{sign}i": operator.mod}
    OPS |= {f"min{sign}i": min, f"max{sign}i": max, f"shr{sign}i": operator.rshift}

folder = Path(sys.argv[1])
manifest = json.loads((folder / "manifest.json").read_text())
assert manifest["version"] == 1
language = manifest["language"]
kernels = {kernel["name"]: kernel for kernel in manifest["kernels"]}
gpu = Gpu()
error_word, failure = gpu.buffer(bytes(4)), gpu.buffer(bytes(40))
values = {}


def value_of(operand):
    return values[operand] if isinstance(operand, str) else operand


def spirv_of(kernel):
    file = folder / kernel["file"]
    if language != "spirv":
        command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.1", "-S", "comp"]
        command += ["-D", "-e", kernel["entry"]] if language == "hlsl" else []
        subprocess.run([*command, file, "-o", folder / "built"], check=True)
        file = folder / "built"
    return file.read_bytes()


def launch(kernel, grid, arguments):
    parameters = b""
    for field in kernel["parameters"]:
        data = bytes(field["bytes"])
        if (number := field.get("argument")) is not None:
            data = np.array(arguments[number], TYPES[kernel["arguments"][number]["type"]]).tobytes()
        parameters = parameters.ljust(field["offset"], b"\0") + data

    roles = {"error_word": error_word, "failure": failure, "parameters": gpu.buffer(parameters)}
    bindings = {}
    for buffer in kernel["buffers"]:
        handle, _ = roles[buffer["role"]] if "role" in buffer else arguments[buffer["argument"]]
        bindings[buffer["binding"]] = STORAGE_BUFFER, handle
    if language == "hlsl":
        bindings[len(bindings)] = UNIFORM_BUFFER, roles["parameters"][0]
    gpu.run(spirv_of(kernel), kernel["entry"], bindings, parameters, grid)

    number, *details = failure[1].view("i8")
    for check in manifest["checks"]:
        if check["number"] == number:
            sys.exit(f"{check['location']}: {check['message'].format(*details)}")


def compute(op, operands, type):
    if op == "select":
        return value_of(operands[1 if value_of(operands[0]) else 2])
    if op == "load":
        return value_of(operands[0])[1].view(TYPES[type])[value_of(operands[1])].item()
    return OPS[op](*map(value_of, operands))


def run(steps):
    for step in steps:
        if "let" in step:
            values[step["let"]] = compute(step["op"], step["of"], step["type"])
        elif "allocate" in step:
            size = value_of(step["count"]) * np.dtype(TYPES[step["type"]]).itemsize
            values[step["allocate"]] = gpu.buffer((b"\0" if step["zeroed"] else b"\xcd") * size)
        elif "launch" in step:
            grid, arguments = (list(map(value_of, step[key])) for key in ("grid", "arguments"))
            launch(kernels[step["launch"]], grid, arguments)
        elif "if" in step:
            run(step["then" if value_of(step["if"]) else "else"])
        elif not value_of(step["require"]):
            sys.exit(step["message"].format(*map(value_of, step["details"])))


def show(operand, described):
    """The records in these tests are made of f32."""
    value = value_of(operand)
    if "shape" in described:
        shape = [value_of(size) for size in described["shape"]]
        shape += [] if described["type"] in TYPES else [-1]
        value = value[1].view(TYPES.get(described["type"], "f4"))
        value = (value if -1 in shape else value[: math.prod(shape)]).reshape(shape).tolist()
    print(value)


function = manifest["functions"][0]
for argument, expression in zip(function["arguments"], sys.argv[2:], strict=True):
    values[argument["name"]] = given = eval(expression, vars(np))
    if "shape" in argument:
        given = np.array(given, TYPES.get(argument["type"], "f4"))
        values[argument["name"]] = gpu.buffer(given.tobytes())
        values.update(zip(argument["shape"], given.shape, strict=False))
run(function["steps"])
for result in function["results"]:
    show(result["value"], result)
for argument in [] if function["results"] else function["arguments"]:
    if "shape" in argument:
        show(argument["name"], argument)
