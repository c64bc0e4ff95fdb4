"""Reads an array at random functions of the position, under random conditions. A device must fail
exactly when the interpreter does, whichever checks the compiler has dropped or moved.

Usage: random_checks.py FIRST_SEED COUNT sarek-run --device DEVICE
"""

import re
import subprocess
import sys
import tempfile

from random_programs import Generator, Value

OPS = ["addi", "addi", "subi", "subi", "muli", "minsi", "maxsi", "minui", "andi"]
OPS_ON_CONSTANTS = ["divsi", "divui", "remsi", "remui", "shli", "shrsi", "shrui", "ceildivsi"]
TESTS = ["slt", "sle", "sgt", "sge", "ult", "ule", "ne"]
OFFSETS = [0, 0, 1, 1, 2, -1, 2**31, 2**32, 2**63 - 1, -(2**63)]

HEADER = "func.func @main(%x: tensor<?xindex>, %count: index, %offset: index) -> tensor<?xindex>"


class AccessGenerator(Generator):
    def index(self, budget: int) -> Value:
        if budget == 0:
            return self.pick(False)
        a = self.index(self.random.randrange(budget))
        number = self.constant("index", self.random.randint(1, 3))
        match self.random.randrange(8):
            case 0:
                narrow = self.define("i32", f"arith.index_cast {a} : index to i32")
                return self.define("index", f"arith.index_cast {narrow} : i32 to index")
            case 1 | 2:
                return self.binary(self.random.choice(OPS_ON_CONSTANTS), a, number)
        pair = [a, self.random.choice([number, self.random.choice(self.visible)])]
        self.random.shuffle(pair)
        return self.binary(self.random.choice(OPS), *pair)

    def access(self, budget: int) -> Value:
        index, result = self.index(self.random.randint(0, 2)), self.fresh("index")
        if budget == 0:
            return self.define("index", f"tensor.extract %x[{index}] : tensor<?xindex>")
        if self.random.random() < 0.25:
            counter, total = self.fresh("index"), self.fresh("index")
            start = self.binary("maxsi", index, self.constant("index", -1))
            end = self.random.choice(["%n", "%count"])
            step = self.constant("index", self.random.randint(1, 2))
            loop = f"scf.for {counter} = {start} to {end} step {step} iter_args({total} = %c0)"
            with self.region(f"{result} = {loop} -> index", [counter]):
                more = self.binary("addi", total, self.access(budget - 1))
                self.write(f"scf.yield {more} : index")
            return result

        bound = self.random.choice(["%n", "%n", "%c0", "%count"])
        holds = self.define(
            "i1", f"arith.cmpi {self.random.choice(TESTS)}, {index}, {bound} : index"
        )
        reads = self.random.choice([0, 0, 1])
        for side, header in enumerate([f"{result} = scf.if {holds} -> index", "else"]):
            with self.region(header, [index]):
                self.write(
                    f"scf.yield {self.access(budget - 1) if side == reads else '%c0'} : index"
                )
        return result

    def source(self) -> str:
        with self.region(HEADER, [Value(name, "index") for name in ("%count", "%offset", "%n")]):
            self.write("%c0 = arith.constant 0 : index")
            self.write("%n = tensor.dim %x, %c0 : tensor<?xindex>")
            self.write("%positions = sarek.iota %count : tensor<?xindex>")
            op = "%r = sarek.map ins(%positions : tensor<?xindex>) -> tensor<?xindex> (%i: index)"
            with self.region(op, [Value("%i", "index")]):
                self.write(f"sarek.yield {self.access(self.random.randint(0, 3))} : index")
            self.write("return %r : tensor<?xindex>")
        return "\n".join(self.lines)


def outcome(command: list[str]) -> tuple[int, str, str]:
    """Any of the elements that fail may be the one that is reported."""
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout, re.sub(r"index -?\d+ is", "index is", done.stderr)


def check(seed: int, command: list[str]) -> None:
    generator = AccessGenerator(seed)
    source, random = generator.source(), generator.random
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as program:
        print(source, file=program, flush=True)
        for _ in range(3):
            length = random.choice([0, 1, 5, 40])
            count = max(length + random.choice([-2, -1, 0, 0, 1]), 0)
            line = [program.name]
            for value in (list(range(1, length + 1)), count, random.choice(OFFSETS)):
                line += ["--input", str(value)]
            expected = outcome([command[0], "--device", "interp", *line])
            if expected[0] != 0 and "is out of bounds" not in expected[2]:
                sys.exit(f"{source}\nseed {seed}: the interpreter gave {expected}")
            if (actual := outcome(command + line)) != expected:
                sys.exit(f"{source}\nseed {seed}, {line[1:]}: got {actual}, expected {expected}")


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    for seed in range(first, first + count):
        check(seed, sys.argv[3:])
