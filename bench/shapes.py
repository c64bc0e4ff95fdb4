"""Programs of any length, each of which grows in one way. All take one array."""

from collections.abc import Callable, Iterable, Sequence

_ARRAY = "tensor<?xf32>"
_OPERATIONS = ["arith.addf", "arith.mulf", "arith.subf"]


def _function(steps: Iterable[str], results: Sequence[str], type: str = _ARRAY) -> str:
    types = ", ".join([type] * len(results))
    return "\n".join(
        [
            f"func.func @main(%x0: {_ARRAY}) -> ({types}) {{",
            "%zero = arith.constant 0.0 : f32",
            "%first = arith.constant 0 : index",
            "%step = arith.constant 1 : index",
            f"%length = tensor.dim %x0, %first : {_ARRAY}",
            *steps,
            f"return {', '.join(results)} : {types} }}",
        ]
    )


def _map(result: int, source: int, body: Iterable[str], last: str) -> str:
    header = f"%x{result} = sarek.map ins(%x{source} : {_ARRAY}) -> {_ARRAY} (%v0: f32) {{"
    return "\n".join([header, *body, f"sarek.yield {last} : f32 }}"])


def _one_map(body: Iterable[str], last: str) -> str:
    return _function([_map(1, 0, body, last)], ["%x1"])


def _arithmetic(count: int, name: str, type: str, earlier: Callable[[int], int]) -> list[str]:
    return [
        f"{name}{i + 1} = {_OPERATIONS[i % 3]} {name}{i}, {name}{earlier(i)} : {type}"
        for i in range(count)
    ]


def _loops(count: int) -> list[str]:
    return [
        f"%v{i + 1} = scf.for %i = %first to %length step %step iter_args(%a = %v{i}) -> f32 {{\n"
        f"%b = arith.mulf %a, %v{i} : f32\nscf.yield %b : f32 }}"
        for i in range(count)
    ]


def _with_constant(number: int, op: str) -> str:
    return (
        f"%k{number} = arith.constant {number}.5 : f32\n"
        f"%q{number} = arith.{op} %k{number}, %v0 : f32\n"
    )


def long_body(count: int) -> str:
    return _one_map(_arithmetic(count, "%v", "f32", lambda i: max(i - 5, 0)), f"%v{count}")


def live_values(count: int) -> str:
    return _one_map(_arithmetic(count, "%v", "f32", lambda i: i // 2), f"%v{count}")


def live_arrays(count: int) -> str:
    return _function(_arithmetic(count, "%x", _ARRAY, lambda i: i // 2), [f"%x{count}"])


def fused_maps(count: int) -> str:
    body = ["%v1 = math.fma %v0, %v0, %v0 : f32"]
    return _function([_map(i + 1, i, body, "%v1") for i in range(count)], [f"%x{count}"])


def chained_reductions(count: int) -> str:
    def normalise(i: int) -> str:
        total = (
            f"%total{i} = sarek.reduce ins(%x{i} : {_ARRAY}) neutral(%zero : f32) "
            "(%l: f32, %r: f32) { %s = arith.addf %l, %r : f32\nsarek.yield %s : f32 }\n"
        )
        return total + _map(i + 1, i, [f"%v1 = arith.divf %v0, %total{i} : f32"], "%v1")

    return _function(map(normalise, range(count)), [f"%x{count}"])


def many_results(count: int) -> str:
    numbers = range(1, count + 1)
    maps = [_map(i, 0, [_with_constant(i, "addf")], f"%q{i}") for i in numbers]
    return _function(maps, [f"%x{i}" for i in numbers])


def many_fields(count: int) -> str:
    record = f"!sarek.tuple<{', '.join(['f32'] * count)}>"
    fields = ", ".join(f"%q{i}" for i in range(count))
    steps = [
        f"%x1 = sarek.map ins(%x0 : {_ARRAY}) -> tensor<?x!Record> (%v0: f32) {{",
        *(_with_constant(i, "addf") for i in range(count)),
        f"%record = sarek.make({fields}) : !Record\nsarek.yield %record : !Record }}",
    ]
    return f"!Record = {record}\n" + _function(steps, ["%x1"], "tensor<?x!Record>")


def many_cases(count: int) -> str:
    body = [
        "%whole = arith.fptosi %v0 : f32 to i32",
        "%case = arith.index_cast %whole : i32 to index",
        "%chosen = scf.index_switch %case -> f32",
        *(f"case {i} {{ {_with_constant(i, 'divf')}scf.yield %q{i} : f32 }}" for i in range(count)),
        "default { scf.yield %v0 : f32 }",
    ]
    return _one_map(body, "%chosen")


def deep_branches(count: int) -> str:
    openings = [
        f"%bound{i} = arith.constant {i}.5 : f32\n"
        f"%below{i} = arith.cmpf olt, %v0, %bound{i} : f32\n"
        f"%w{i} = scf.if %below{i} -> f32 {{\n"
        f"{_with_constant(i, 'divf')}scf.yield %q{i} : f32 }} else {{"
        for i in range(count)
    ]
    endings = [f"scf.yield %w{i} : f32 }}" for i in range(count - 1, 0, -1)]
    return _one_map([*openings, "scf.yield %v0 : f32 }", *endings], "%w0")


def loops_in_body(count: int) -> str:
    return _one_map(_loops(count), f"%v{count}")


def loops_on_host(count: int) -> str:
    start = f"%v0 = tensor.extract %x0[%first] : {_ARRAY}"
    return _function([start, *_loops(count)], [f"%v{count}"], "f32")
