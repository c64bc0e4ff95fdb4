"""A device's ceilings, and the time for the traffic or arithmetic that cannot be avoided."""

from collections.abc import Mapping

import numpy as np

from inputs import Floats, Integers
from ours import time_calls
from tool import program_for, sk

#: Few chains wait for their own results, and many do not fit a CPU's registers. The best counts.
_CHAINS = (2, 4, 8)
_STEPS, _UNROLL = 32, 16
_DTYPES = {"f32": "f4", "f64": "f8", "i32": "i4"}


def _peak_program(type_: str, count: int) -> str:
    """Chains of multiply-adds, or of integer operations, that never leave the registers."""
    chains = range(count)
    types = ", ".join([type_] * count)
    is_float = type_.startswith("f")
    add = "arith.addf" if is_float else "arith.addi"

    def step(turn: int, chain: int) -> str:
        own, next_ = f"%v{turn}_{chain}", f"%v{turn}_{(chain + 1) % count}"
        # Integer additions would be merged, and some processors have more units for them alone.
        mix = "arith.maxsi" if turn % 2 else "arith.minui"
        work = f"math.fma {own}, %x, %x" if is_float else f"{mix} {own}, {next_}"
        return f"%v{turn + 1}_{chain} = {work} : {type_}"

    lines = [
        f"func.func @main(%xs: tensor<?x{type_}>, %steps: index) -> tensor<?x{type_}> {{",
        "%c0 = arith.constant 0 : index",
        "%c1 = arith.constant 1 : index",
        f"%ys = sarek.map ins(%xs : tensor<?x{type_}>) -> tensor<?x{type_}> (%x: {type_}) {{",
        f"%start0 = {add} %x, %x : {type_}",
        *(f"%start{c} = {add} %start{c - 1}, %x : {type_}" for c in chains[1:]),
        f"%end:{count} = scf.for %step = %c0 to %steps step %c1",
        f"iter_args({', '.join(f'%v0_{c} = %start{c}' for c in chains)}) -> ({types}) {{",
        *(step(turn, chain) for turn in range(_UNROLL) for chain in chains),
        f"scf.yield {', '.join(f'%v{_UNROLL}_{c}' for c in chains)} : {types} }}",
        f"%sum1 = {add} %end#0, %end#1 : {type_}",
        *(f"%sum{c} = {add} %sum{c - 1}, %end#{c} : {type_}" for c in chains[2:]),
        f"sarek.yield %sum{count - 1} : {type_} }}",
        f"return %ys : tensor<?x{type_}> }}",
    ]
    return "\n".join(lines)


def time_copy(count: int, repeat: int) -> float:
    return time_calls(sk.compile(program_for("copy")), [Floats((count,)).make()], repeat)


def measure_ceilings(count: int, types: set[str], repeat: int) -> dict[str, float]:
    """Bytes read and written, and operations on each type, in a millisecond."""
    ceilings = {"bytes": 8 * count / time_copy(count, repeat), "call_ms": time_copy(1, 10 * repeat)}
    threads = max(count // 16, 1)
    for type_ in sorted(types):
        dtype = _DTYPES[type_]
        xs = Integers((threads,), 100) if type_ == "i32" else Floats((threads,), dtype=dtype)
        arguments = [xs.make(), np.int64(_STEPS)]
        chain_ms = min(
            time_calls(sk.compile(_peak_program(type_, chains)), arguments, min(repeat, 5)) / chains
            for chains in _CHAINS
            # Two chains of minima and maxima would be simplified away.
            if chains > 2 or type_ != "i32"
        )
        ceilings[type_] = threads * _STEPS * _UNROLL / chain_ms
    return ceilings


def floor_of(
    ceilings: Mapping[str, float], traffic: float, operations: float, arithmetic: str
) -> float:
    """In milliseconds."""
    return max(traffic / ceilings["bytes"], operations and operations / ceilings[arithmetic])
