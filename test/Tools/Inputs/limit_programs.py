"""Programs that grow with one number, for the tests of limits. Each returns 42 as an i32."""


def main(body: str, before: str = "") -> str:
    return f"""{before}
func.func @main(%yes: i1, %n: index) -> i32 {{
  %c = arith.constant 42 : i32
  {body}
  return %r : i32
}}
"""


def with_attribute(attribute: str, before: str = "") -> str:
    return main(f"%r = arith.addi %c, %zero {{note = {attribute}}} : i32", before).replace(
        "%c =", "%zero = arith.constant 0 : i32\n  %c ="
    )


def branches(depth: int) -> str:
    opening = "".join(f"%r{level or ''} = scf.if %yes -> i32 {{\n" for level in range(depth))
    closing = "".join(
        f"scf.yield %r{level} : i32 }} else {{ scf.yield %z : i32 }}\n"
        for level in range(depth, 0, -1)
    )
    innermost = f"%r{depth} = arith.constant 42 : i32\n"
    return main(f"%z = arith.index_cast %n : index to i32\n{opening}{innermost}{closing}")


def loops(depth: int) -> str:
    opening = "".join(
        f"%r{level or ''} = scf.for %i{level} = %c0 to %n step %n "
        f"iter_args(%a{level + 1} = %a{level}) -> i32 {{\n"
        for level in range(depth)
    )
    closing = "".join(f"scf.yield %r{level} : i32 }}\n" for level in range(depth, 0, -1))
    start = "%c0 = arith.constant 0 : index\n%a0 = arith.constant 0 : i32\n"
    return main(f"{start}{opening}%r{depth} = arith.addi %a{depth}, %c : i32\n{closing}")


def maps(depth: int) -> str:
    array = "tensor<?xi32>"
    opening = "".join(
        f"%m{level} = sarek.map ins(%x : {array}) -> {array} (%a{level}: i32) {{\n"
        for level in range(depth)
    )
    closing = "".join(
        f"sarek.yield %r{level + 1} : i32 }}\n"
        f"%r{level or ''} = tensor.extract %m{level}[%c0] : {array}\n"
        for level in reversed(range(depth))
    )
    start = f"%c0 = arith.constant 0 : index\n%x = sarek.iota %n : {array}\n"
    return main(f"{start}{opening}%r{depth} = arith.addi %a0, %c : i32\n{closing}")


def brackets(depth: int) -> str:
    return with_attribute("[" * depth + "]" * depth)


def alias_chain(depth: int) -> str:
    aliases = "".join(f"#a{level + 1} = [#a{level}]\n" for level in range(depth))
    return with_attribute(f"#a{depth}", "#a0 = 0\n" + aliases)


def alias_tree(depth: int) -> str:
    aliases = "".join(f"!t{level + 1} = tuple<!t{level}, !t{level}>\n" for level in range(depth))
    return with_attribute(f"!t{depth}", "!t0 = i1\n" + aliases)


def operators(count: int) -> str:
    return with_attribute(f"affine_map<(i) -> ({'- ' * count}i)>")


def digits(count: int) -> str:
    return main(f"%r = arith.constant {'42'.zfill(count)} : i32")


def aggregates(depth: int) -> str:
    aliases = "".join(f"!t{level + 1} = !sarek.tuple<!t{level}>\n" for level in range(depth))
    makes = [f"%m{level + 1} = sarek.make(%m{level}) : !t{level + 1}" for level in range(depth)]
    gets = [
        f"%g{level or ''} = sarek.get %g{level + 1}[0] : !t{level + 1}" for level in range(depth)
    ]
    body = ["%m0 = arith.constant 42 : i32", *makes, *reversed(gets)]
    text = "\n".join(body).replace(f"%g{depth}[", f"%m{depth}[").replace("%g =", "%r =")
    return main(text, "!t0 = i32\n" + aliases)


def selects(count: int) -> str:
    """Each is of a tuple of 1024 numbers."""
    aliases = "".join(f"!t{n + 1} = !sarek.tuple<!t{n}, !t{n}>\n" for n in range(10))
    body = ["%m0 = arith.constant 42 : i32"]
    body += [f"%m{n + 1} = sarek.make(%m{n}, %m{n}) : !t{n + 1}" for n in range(10)]
    body += [f"%m{n + 1} = arith.select %yes, %m{n}, %m10 : !t10" for n in range(10, 10 + count)]
    body += [f"%g10 = arith.select %yes, %m{10 + count}, %m10 : !t10"]
    body += [f"%g{n - 1} = sarek.get %g{n}[1] : !t{n}" for n in range(10, 0, -1)]
    return main("\n".join(body).replace("%g0 =", "%r ="), "!t0 = i32\n" + aliases)


def rank(count: int) -> str:
    array = f"tensor<{'?x' * count}i32>"
    return main(f"""%c0 = arith.constant 0 : index
  %a = tensor.splat %c[{", ".join(["%n"] * count)}] : {array}
  %b = tensor.insert %c into %a[{", ".join(["%c0"] * count)}] : {array}
  %m = arith.maxsi %a, %b : {array}
  %r = tensor.extract %m[{", ".join(["%c0"] * count)}] : {array}""")


def static_size(elements: int) -> str:
    return with_attribute(f"tensor<{elements}x0x1048576xi32>")


def calls(depth: int, body: str) -> str:
    """`body` makes %r from %a, with calls of @next."""
    signature = "(%yes: i1, %a: i32) -> i32"
    functions = [f"func.func private @f0{signature} {{ return %a : i32 }}"] + [
        f"func.func private @f{level + 1}{signature} {{\n"
        f"{body.replace('@next', f'func.call @f{level}')}\nreturn %r : i32 }}"
        for level in range(depth)
    ]
    return main(f"%r = func.call @f{depth}(%yes, %c) : (i1, i32) -> i32", "\n".join(functions))


def call_chain(depth: int) -> str:
    return calls(depth, "%r = @next(%yes, %a) : (i1, i32) -> i32")


def call_tree(depth: int) -> str:
    call = "@next(%yes, {}) : (i1, i32) -> i32"
    return calls(depth, f"%b = {call.format('%a')}\n%r = {call.format('%b')}")


def calls_in_branches(depth: int) -> str:
    return calls(
        depth,
        "%r = scf.if %yes -> i32 {\n%b = @next(%yes, %a) : (i1, i32) -> i32\n"
        "scf.yield %b : i32 } else { scf.yield %a : i32 }",
    )
