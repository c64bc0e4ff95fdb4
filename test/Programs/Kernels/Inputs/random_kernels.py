"""Prints a program of random kernels, whose results do not depend on the order of threads.

    random_kernels.py SEED COUNT [any-subgroups]

Each thread folds what it computes into a hash, and the program returns a row of hashes for each
kernel. The constants sit at the edges of their types, and most values follow from the thread's
number, since that is where a vectoriser takes its shortcuts. With `any-subgroups`, threads
exchange values only within fours, so that the results hold for subgroups of any size from 4.
"""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

BITS = {"i8": 8, "i32": 32, "i64": 64, "index": 64}
TYPES = ["i8", "i32", "i32", "index", "index", "index"]
ARITHMETIC = 4 * ["addi", "subi"] + 2 * ["muli"] + ["andi", "ori", "xori"]
ARITHMETIC += ["minsi", "maxsi", "minui", "maxui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "floordivsi"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
BLOCKS = [(64, 1), (40, 1), (16, 4), (8, 5), (2, 12), (32, 2), (1, 1)]
DATA = "memref<?xi32>"
PRIVATE = "memref<4xi32>"
SHARED = "memref<64xi32, #gpu.address_space<workgroup>>"
THREADS = 128
ROW = 6 * THREADS
ANY_SUBGROUPS = "any-subgroups" in sys.argv


class Kernel:
    def __init__(self, rng: random.Random, block: tuple[int, int] | None) -> None:
        self.rng = rng
        self.block = block
        self.lines: list[str] = []
        self.values: list[tuple[str, str]] = [("%n", "index")]
        self.names = 0
        self.depth = 0
        self.converged = block is not None
        self.hash = "%n"
        self.stride = rng.choice([1, 1, -1, 2, -3, 4, 5])

    def name(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def op(self, text: str) -> str:
        result = self.name()
        self.lines.append(f"{result} = {text}")
        return result

    def constant(self, number: int, kind: str = "index") -> str:
        return self.op(f"arith.constant {number} : {kind}")

    def binary(self, name: str, a: str, b: str | int, kind: str = "index") -> str:
        right = self.constant(b, kind) if isinstance(b, int) else b
        return self.op(f"arith.{name} {a}, {right} : {kind}")

    def cast(self, value: str, source: str, kind: str) -> str:
        if source == kind:
            return value
        if "index" in (source, kind):
            if "i64" in (source, kind):
                return self.op(f"arith.index_cast {value} : {source} to {kind}")
            return self.cast(self.cast(value, source, "i64"), "i64", kind)
        name = "trunci" if BITS[kind] < BITS[source] else self.rng.choice(["extsi", "extui"])
        return self.op(f"arith.{name} {value} : {source} to {kind}")

    def pick(self, kind: str) -> str:
        value, source = self.rng.choice(self.rng.choice([self.values, self.values[-3:]]))
        return self.cast(value, source, kind)

    def operand(self, kind: str) -> str:
        if self.rng.random() < 0.4:
            return self.pick(kind)
        top = 2 ** (self.rng.choice([bits for bits in (8, 32, 64) if bits <= BITS[kind]]) - 1)
        numbers = [-20, -3, -1, 0, 1, 2, 3, 15, 16, 31, 32, 63, 64, top - 20, top - 1, 7 - top]
        return self.constant(self.rng.choice(numbers), kind)

    def keep(self, value: str, kind: str) -> None:
        self.values.append((value, kind))
        mixed = self.binary("muli", self.hash, 1000003)
        self.hash = self.binary("addi", mixed, self.cast(value, kind, "index"))

    def condition(self) -> str:
        kind = self.rng.choice(TYPES)
        predicate = self.rng.choice(PREDICATES)
        test = self.binary(f"cmpi {predicate},", self.pick(kind), self.operand(kind), kind)
        if self.rng.random() < 0.3:
            return self.binary(
                self.rng.choice(["andi", "ori", "xori"]), test, self.condition(), "i1"
            )
        return test

    @contextmanager
    def region(self, header: str, uniform: bool = False) -> Iterator[None]:
        saved = (list(self.values), self.hash, self.converged)
        self.lines.append(header + " {")
        self.depth += 1
        self.converged &= uniform
        yield
        self.depth -= 1
        self.lines.append("}")
        self.values, self.hash, self.converged = saved

    def guarded(self, test: str, kind: str, compute: Callable[[], str]) -> None:
        result, otherwise = self.name(), self.operand(kind)
        with self.region(f"{result} = scf.if {test} -> {kind}"):
            self.lines.append(f"scf.yield {compute()} : {kind}")
        with self.region("else"):
            self.lines.append(f"scf.yield {otherwise} : {kind}")
        self.keep(result, kind)

    def arithmetic(self) -> None:
        kind = self.rng.choice(TYPES)
        a, b, chance = self.pick(kind), self.operand(kind), self.rng.random()
        if chance < 0.15:
            shift = self.rng.choice(["shli", "shrui", "shrsi"])
            self.keep(self.binary(shift, a, self.rng.randrange(7), kind), kind)
        elif chance < 0.3:
            self.keep(self.op(f"arith.select {self.condition()}, {a}, {b} : {kind}"), kind)
        elif chance < 0.45:
            divides, name = self.binary("cmpi ne,", b, 0, kind), self.rng.choice(DIVISIONS)
            self.guarded(divides, kind, lambda: self.binary(name, a, b, kind))
        else:
            self.keep(self.binary(self.rng.choice(ARITHMETIC), a, b, kind), kind)

    def load(self) -> None:
        at, data = self.pick("index"), "%a"
        if self.rng.random() < 0.2:
            data = self.op(f"arith.select {self.condition()}, %a, %b : {DATA}")
        if self.rng.random() < 0.5:
            inside = self.binary("cmpi ult,", at, "%n")
            self.guarded(inside, "i32", lambda: self.op(f"memref.load {data}[{at}] : {DATA}"))
        else:
            name, limit = self.rng.choice([("remui", "%n"), ("minui", "%last"), ("andi", "%last")])
            self.keep(
                self.op(f"memref.load {data}[{self.binary(name, at, limit)}] : {DATA}"), "i32"
            )

    def store(self) -> None:
        """Writes one of the cells that belong to this thread, which lie after the hashes."""
        kind = self.rng.choice(["i32", "index"])
        first = self.binary("muli", self.cast("%id", "index", kind), self.stride, kind)
        start = THREADS if self.stride > 0 else ROW + self.stride
        at = self.binary("addi", first, start + self.rng.randrange(abs(self.stride)), kind)
        at = self.cast(at, kind, "index")
        self.lines.append(f"memref.store {self.hash}, %out[%row, {at}] : memref<?x?xindex>")

    def private(self) -> None:
        to, at = (self.binary("andi", self.operand("index"), 3) for _ in range(2))
        self.lines.append(f"memref.store {self.pick('i32')}, %mine[{to}] : {PRIVATE}")
        self.keep(self.op(f"memref.load %mine[{at}] : {PRIVATE}"), "i32")

    def exchange(self) -> None:
        assert self.block
        if self.rng.random() < 0.5:
            self.lines.append(f"memref.store {self.pick('i32')}, %tile[%t] : {SHARED}")
            self.lines.append("sarek.barrier")
            at = self.binary("remui", self.pick("index"), self.block[0] * self.block[1])
            self.keep(self.op(f"memref.load %tile[{at}] : {SHARED}"), "i32")
            self.lines.append("sarek.barrier")
        elif ANY_SUBGROUPS:
            self.exchange_within_four()
        elif self.rng.random() < 0.3:
            self.keep(self.op(f"sarek.ballot {self.condition()}"), "i64")
        else:
            kind, mode = self.rng.choice(TYPES), self.rng.choice(["index", "xor", "up", "down"])
            lane = self.binary("andi", self.operand("index"), 63)
            self.keep(self.op(f"sarek.shuffle {mode} {self.pick(kind)}, {lane} : {kind}"), kind)

    def exchange_within_four(self) -> None:
        first = self.binary("andi", self.op("sarek.lane_id"), -4)
        if self.rng.random() < 0.3:
            votes = self.cast(self.op(f"sarek.ballot {self.condition()}"), "i64", "index")
            self.keep(self.binary("andi", self.binary("shrui", votes, first), 15), "index")
        else:
            kind, mode = self.rng.choice(TYPES), self.rng.choice(["index", "xor"])
            lane = self.binary("andi", self.operand("index"), 3)
            lane = self.binary("addi", first, lane) if mode == "index" else lane
            self.keep(self.op(f"sarek.shuffle {mode} {self.pick(kind)}, {lane} : {kind}"), kind)

    def small(self, uniform: bool) -> str:
        source = self.rng.choice(["%n", "%last", "%group"]) if uniform else self.pick("index")
        return self.binary("andi", source, 3)

    def body(self, *first: str) -> None:
        self.statements(self.rng.randrange(1, 4))
        passed = ", ".join([*first, self.hash, self.pick("index")])
        self.lines.append(f"scf.yield {passed} : {', '.join(['index'] * (len(first) + 2))}")

    def control(self) -> None:
        uniform, result, chance = self.rng.random() < 0.5, self.name(), self.rng.random()
        header, pair = f"{result}:2 = scf.", "(index, index)"
        i, hashed, other = self.name(), self.name(), self.name()
        state = f"{hashed} = {self.hash}, {other} = {self.pick('index')}"
        if chance < 0.3:
            test = self.binary("cmpi ult,", self.small(True), 2) if uniform else self.condition()
            for side in (f"{header}if {test} -> {pair}", "else"):
                with self.region(side, uniform):
                    self.body()
        elif chance < 0.4:
            self.lines.append(f"{header}index_switch {self.small(uniform)} -> index, index")
            for side in ("case 0", "case 3", "default"):
                with self.region(side, uniform):
                    self.body()
        elif chance < 0.75:
            start = self.small(True) if uniform else self.binary("shrsi", self.pick("index"), 1)
            start = "%id" if not uniform and self.rng.random() < 0.3 else start
            end = self.binary("addi", start, self.small(uniform))
            step = self.binary("addi", self.small(uniform or self.rng.random() < 0.7), 1)
            loop = f"{header}for {i} = {start} to {end} step {step} iter_args({state}) -> {pair}"
            with self.region(loop, uniform):
                self.values += [(other, "index"), (i, "index")]
                self.hash = hashed
                self.body()
        else:
            start = self.constant(0) if uniform else self.pick("index")
            end, triple = self.binary("addi", start, self.small(uniform)), "(index, index, index)"
            with self.region(
                f"{result}:3 = scf.while ({i} = {start}, {state}) : {triple} -> {triple}"
            ):
                more = self.binary("cmpi ne,", i, end)
                self.lines.append(f"scf.condition({more}) {hashed}, {other}, {i} : {triple[1:-1]}")
            with self.region("do", uniform):
                self.lines.append(f"^bb0({hashed}: index, {other}: index, {i}: index):")
                self.values += [(other, "index"), (i, "index")]
                self.hash = hashed
                self.body(self.binary("addi", i, 1))
            self.keep(f"{result}#2", "index")
        self.keep(f"{result}#0", "index")
        self.keep(f"{result}#1", "index")

    def statements(self, count: int) -> None:
        for _ in range(count):
            choices = 5 * [self.arithmetic] + 3 * [self.load] + [self.private, self.store]
            choices += (3 - self.depth) * [self.control] + 2 * self.converged * [self.exchange]
            self.rng.choice(choices)()

    def generate(self) -> str:
        self.lines += ["%last = arith.constant 255 : index", f"%mine = memref.alloca() : {PRIVATE}"]
        if self.block:
            self.lines += [f"%tile = sarek.shared : {SHARED}", "%group = sarek.block_id x"]
            x, y = self.op("sarek.thread_id x"), self.op("sarek.thread_id y")
            self.lines.append(
                f"%t = arith.addi {self.binary('muli', y, self.block[0])}, {x} : index"
            )
            first = self.binary("muli", "%group", self.block[0] * self.block[1])
            self.lines.append(f"%id = arith.addi {first}, %t : index")
            self.values += [(x, "index"), (y, "index")]
        else:
            self.lines += ["%group = arith.constant 2 : index", "%id = sarek.global_id x"]
        self.values += 3 * [("%id", "index")]
        for slot in range(4):
            at = self.constant(slot)
            self.lines.append(f"memref.store {self.pick('i32')}, %mine[{at}] : {PRIVATE}")
        self.statements(10)
        self.lines.append(f"memref.store {self.hash}, %out[%row, %id] : memref<?x?xindex>")
        return "\n".join(self.lines)


def print_program(rng: random.Random, count: int) -> None:
    names = ["%a", "%b", "%out", "%row", "%n"]
    types = [DATA, DATA, "memref<?x?xindex>", "index", "index"]
    signature = ", ".join(f"{name}: {kind}" for name, kind in zip(names, types, strict=True))
    launches = []
    for number in range(count):
        block = rng.choice(BLOCKS) if rng.random() < 0.5 else None
        print(f"sarek.kernel @k{number}({signature}) {{\n{Kernel(rng, block).generate()}")
        print("sarek.return\n}")
        shape = f"grid(%c2) block{block}" if block else "range(%threads)"
        arguments = f"%a, %b, %out, %row{number}, %n : {', '.join(types)}"
        launches.append(f"%row{number} = arith.constant {number} : index")
        launches.append(f"sarek.launch @k{number} {shape} args({arguments})")
    print(f"""func.func @main(%a: {DATA}, %b: {DATA}) -> memref<?x?xindex> {{
%c0 = arith.constant 0 : index
%c2 = arith.constant 2 : index
%threads = arith.constant {THREADS - 21} : index
%n = memref.dim %a, %c0 : {DATA}
%zeros = arith.constant dense<0> : tensor<{count}x{ROW}xindex>
%fixed = bufferization.to_buffer %zeros : tensor<{count}x{ROW}xindex> to memref<{count}x{ROW}xindex>
%out = memref.cast %fixed : memref<{count}x{ROW}xindex> to memref<?x?xindex>""")
    print("\n".join(launches), "return %out : memref<?x?xindex>\n}", sep="\n")


if __name__ == "__main__":
    print_program(random.Random(int(sys.argv[1])), int(sys.argv[2]))
