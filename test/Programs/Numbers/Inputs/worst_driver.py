"""worst_driver.py vulkan DEVICE PROGRAM OPTIONS...: stands in for `sarek-run --device vulkan`.

Real drivers are better than Vulkan requires, each in its own way. This lowers arithmetic as for
Vulkan, makes each op that is left as bad as the specification allows, and runs that on DEVICE.
"""

import re
import subprocess
import sys
from pathlib import Path

# All that may be left of the math dialect, and the float ops whose results a driver may change.
EXACT = {"absf", "absi", "copysign", "ctlz", "ctpop", "floor", "ceil", "round", "roundeven"}
LOOSE = re.compile(
    r"= (?:arith\.(addf|subf|mulf|divf)|math\.(fma|sqrt|rsqrt|exp|log)) ([^:]*) : (f32|f64)$", re.M
)
# The error in ULP, beyond that of rounding. Of f64, Vulkan asks no more than of f32.
ERRORS = {
    "f32": {"divf": 2, "sqrt": 4, "rsqrt": 2, "exp": 3, "log": 3},
    "f64": {"divf": 2**29, "sqrt": 2**29},
}


def flush(t: str) -> str:
    return f"""func.func private @flush_{t}(%x: {t}) -> {t} {{
      %zero = arith.constant 0.0 : {t}
      %normal = arith.constant {2.0 ** (-126 if t == "f32" else -1022):.17e} : {t}
      %size = math.absf %x : {t}
      %tiny = arith.cmpf olt, %size, %normal : {t}
      %signed = math.copysign %zero, %x : {t}
      %y = arith.select %tiny, %signed, %x : {t}
      return %y : {t} }}"""


def spoil(t: str) -> str:
    """Moves a normal number up or down, by its last bit, unless that changes its exponent."""
    i = "i" + t[1:]
    return f"""func.func private @spoil_{t}(%x: {t}, %ulps: {i}) -> {t} {{
      %bits = arith.bitcast %x : {t} to {i}
      %odd = arith.trunci %bits : {i} to i1
      %up = arith.addi %bits, %ulps : {i}
      %down = arith.subi %bits, %ulps : {i}
      %moved = arith.select %odd, %up, %down : {i}
      %y = arith.bitcast %moved : {i} to {t}
      %changed = arith.xori %bits, %moved : {i}
      %binade = arith.constant {2 ** (23 if t == "f32" else 52)} : {i}
      %within = arith.cmpi ult, %changed, %binade : {i}
      %normal = math.isnormal %x : {t}
      %both = arith.andi %normal, %within : i1
      %z = arith.select %both, %y, %x : {t}
      return %z : {t} }}"""


def loose_op(name: str, t: str, count: int) -> str:
    """One op as a function. It flushes f32, as most GPUs do."""
    i, operands = "i" + t[1:], [f"%x{n}" for n in range(count)]
    kept = f"func.call @flush_{t}({{}}) : ({t}) -> {t}" if t == "f32" else None
    lines = [f"{x} = {kept.format(x + 'in')}" for x in operands] if kept else []
    if name == "fma":
        lines += [f"%product = func.call @mulf_{t}(%x0, %x1) : ({t}, {t}) -> {t}"]
        lines += [f"%y = arith.addf %product, %x2 : {t}"]
    else:
        dialect = "arith" if name.endswith("f") else "math"
        lines += [f"%y = {dialect}.{name} {', '.join(operands)} : {t}"]
    result = "%y"
    if ulps := ERRORS[t].get(name):
        lines += [f"%least = arith.constant {ulps} : {i}"]
        if name == "exp":
            lines += ["%size = math.absf %x0 : f32", "%twice = arith.addf %size, %size : f32"]
            lines += ["%more = arith.fptosi %twice : f32 to i32"]
            lines += ["%ulps = arith.addi %least, %more : i32"]
        by = "%ulps" if name == "exp" else "%least"
        lines += [f"%off = func.call @spoil_{t}(%y, {by}) : ({t}, {i}) -> {t}"]
        result = "%off"
    if name == "divf" and t == "f32":
        lines += [f"%most = arith.constant {2.0**126:.17e} : f32", "%size = math.absf %x1 : f32"]
        lines += ["%huge = arith.cmpf ogt, %size, %most : f32", "%zero = arith.constant 0.0 : f32"]
        lines += ["%inverse = math.copysign %zero, %x1 : f32"]
        lines += ["%lost = arith.mulf %x0, %inverse : f32"]
        lines += ["%quotient = arith.select %huge, %lost, %off : f32"]
        result = "%quotient"
    if name.endswith("sqrt"):
        lines += [f"%zero = arith.constant 0.0 : {t}", f"%junk = arith.constant 42.0 : {t}"]
        lines += [f"%outside = arith.cmpf {'olt' if name == 'sqrt' else 'ole'}, %x0, %zero : {t}"]
        lines += [f"%root = arith.select %outside, %junk, %off : {t}"]
        result = "%root"
    if kept:
        lines += [f"%flushed = {kept.format(result)}"]
        result = "%flushed"
    arguments = ", ".join(f"{x}{'in' if kept else ''}: {t}" for x in operands)
    head = f"func.func private @{name}_{t}({arguments}) -> {t} {{"
    return "\n".join([head, *lines, f"return {result} : {t} }}"])


def main() -> None:
    device, program, *options = sys.argv[2:]
    lower = ["sarek-opt", program, "--sarek-step=run=lower-arithmetic vulkan=true"]
    text = subprocess.run(lower, check=True, stdout=subprocess.PIPE, text=True).stdout
    used = {("mulf", "f32", 2), ("mulf", "f64", 2)}

    def call(match: re.Match[str]) -> str:
        name, operands, t = match[1] or match[2], match[3], match[4]
        count = operands.count("%")
        used.add((name, t, count))
        return f"= func.call @{name}_{t}({operands}) : ({', '.join([t] * count)}) -> {t}"

    text = LOOSE.sub(call, text)
    left = set(re.findall(r"\bmath\.(\w+)", text)) - EXACT
    left |= set(re.findall(r"\bllvm\.\w+|arith\.(?:rem[fs]|m..imumf)\w*", text))
    left |= {f"{name} on f64" for name, t, _ in used if t == "f64" and name in ("exp", "log")}
    if left:
        sys.exit(f"Vulkan cannot be trusted with {sorted(left)}")
    helpers = [flush("f32"), spoil("f32"), spoil("f64"), *(loose_op(*op) for op in sorted(used))]
    spoiled = Path(program).with_name("spoiled.mlir")
    spoiled.write_text(text.replace("module {", "\n".join(["module {", *helpers]), 1))
    sys.exit(subprocess.run(["sarek-run", "--device", device, spoiled, *options]).returncode)


if __name__ == "__main__":
    main()
