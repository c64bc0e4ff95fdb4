"""Prints the program of long-programs.test."""

ARRAY = "tensor<?xi32>"
STEPS = 240
READERS = 80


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
