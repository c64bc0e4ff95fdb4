"""Prints the program of long-programs.test."""

ARRAY = "tensor<?xi32>"
STEPS = 240
READERS = 80
LEVELS = 70
ROUNDS = 450


def step(number: int) -> str:
    """Each kind of step uses a value from long before."""
    new, last, old = f"%v{number + 1}", f"%v{number}", f"%v{number // 2}"
    mix = f"""%p = arith.muli {last}, %odd : i32
      %q = arith.shrui %p, %three : i32
      %s = arith.xori %p, %q : i32
      %mixed = arith.addi %s, {old} : i32"""
    if number % 2 == 0:
        return f"""%is{number} = arith.cmpi slt, {last}, {old} : i32
    {new} = scf.if %is{number} -> i32 {{
      {mix}
      scf.yield %mixed : i32
    }} else {{
      %d = arith.divui {last}, %v0 : i32
      %e = arith.subi {old}, %d : i32
      scf.yield %e : i32
    }}"""
    return f"""{new} = scf.for %i = %zero to %v0 step %three iter_args(%a = {last}) -> i32 : i32 {{
      {mix.replace(f"muli {last},", "muli %a,")}
      scf.yield %mixed : i32
    }}"""


def level(number: int, inner: str) -> str:
    """A branch around `inner`, on either side, with work before it and perhaps after it."""
    made, kept, result = f"%m{number}", f"%m{number // 2}", f"%r{number}"
    deeper = f"%r{number + 1}"
    after = [
        f"scf.yield {deeper}#1, {deeper}#0 : i32, i32",
        f"%s = arith.addi {deeper}#0, {kept} : i32\nscf.yield %s, {made} : i32, i32",
        f"%s = arith.divui {deeper}#0, {deeper}#1 : i32\n%t = arith.addi %s, {kept} : i32\n"
        f"scf.yield %t, {deeper}#0 : i32, i32",
    ][number % 3]
    sides = [f"{inner}\n{after}", f"scf.yield {made}, %a : i32, i32"]
    first, second = sides if number % 2 else reversed(sides)
    return f"""%k{number} = arith.constant {number + 1} : i32
    {made} = arith.addi %a, %k{number} : i32
    %is{number} = arith.cmpi {"ne" if number % 2 else "eq"}, %a, %k{number} : i32
    {result}:2 = scf.if %is{number} -> (i32, i32) {{ {first} }} else {{ {second} }}"""


def deep() -> str:
    nest = f"%r{LEVELS}:2 = func.call @pair(%a, %m3) : (i32, i32) -> (i32, i32)"
    for number in reversed(range(LEVELS)):
        nest = level(number, nest)
    return f"""
func.func private @pair(%a: i32, %b: i32) -> (i32, i32) {{ return %a, %b : i32, i32 }}

func.func @deep(%x: {ARRAY}) -> {ARRAY} {{
  %each = sarek.map ins(%x : {ARRAY}) -> {ARRAY} (%a: i32) {{
    {nest}
    %r = arith.xori %r0#0, %r0#1 : i32
    sarek.yield %r : i32
  }}
  return %each : {ARRAY}
}}"""


def straight() -> str:
    """One block, in which numbers and conditions are used long after they are made."""
    rounds = "\n".join(
        f"""%is{n} = arith.cmpi slt, %v{n}, %v{n // 2} : i32
    %p{n} = arith.muli %v{n}, %odd : i32
    %same{n} = arith.addi %p{n}, %zero : i32
    %s{n} = arith.select %is{n // 2}, %v{n // 3}, %odd : i32
    %v{n + 1} = arith.addi %same{n}, %s{n} : i32"""
        for n in range(ROUNDS)
    )
    return f"""
func.func @straight(%x: {ARRAY}) -> {ARRAY} {{
  %zero = arith.constant 0 : i32
  %odd = arith.constant 1000003 : i32
  %each = sarek.map ins(%x : {ARRAY}) -> {ARRAY} (%v0: i32) {{
    {rounds}
    sarek.yield %v{ROUNDS} : i32
  }}
  return %each : {ARRAY}
}}"""


steps = "\n".join(map(step, range(STEPS)))
print(f"""
func.func private @long(%v0: i32, %x: {ARRAY}, %at: index) -> i32 {{
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %odd = arith.constant 1000003 : i32
  {steps}
  %read = tensor.extract %x[%at] : {ARRAY}
  %r = arith.addi %v{STEPS}, %read : i32
  return %r : i32
}}

func.func @host(%x: {ARRAY}, %at: index) -> i32 {{
  %c0 = arith.constant 0 : index
  %first = tensor.extract %x[%c0] : {ARRAY}
  %r = func.call @long(%first, %x, %at) : (i32, {ARRAY}, index) -> i32
  return %r : i32
}}

func.func @main(%x: {ARRAY}, %at: index) -> (i32, {ARRAY}) {{
  %one = func.call @host(%x, %at) : ({ARRAY}, index) -> i32
  %each = sarek.map ins(%x : {ARRAY}) -> {ARRAY} (%a: i32) {{
    %r = func.call @long(%a, %x, %at) : (i32, {ARRAY}, index) -> i32
    sarek.yield %r : i32
  }}
  return %one, %each : i32, {ARRAY}
}}
""")

types = ", ".join([ARRAY] * READERS)
print(f"func.func @readers(%x: {ARRAY}) -> ({types}) {{")
for number in range(READERS):
    print(f"""%r{number} = sarek.map ins(%x : {ARRAY}) -> {ARRAY} (%a: i32) {{
      %k = arith.constant {number} : i32
      %b = arith.addi %a, %k : i32
      sarek.yield %b : i32
    }}""")
print(f"return {', '.join(f'%r{number}' for number in range(READERS))} : {types} }}")
print(deep(), straight())
