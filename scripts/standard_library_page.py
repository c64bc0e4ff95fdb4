"""Makes the standard library's page from the registry's listing.

sarek-opt --list-registry | python3 scripts/standard_library_page.py > docs/standard-library.md
"""

import re
import sys
from collections import defaultdict

HEAD = """\
# The standard library

<!-- Made by scripts/standard_library_page.py from lib/Dialect/Registry/StandardLibrary.cpp. -->

```mlir
%s = sarek.intrinsic "Float32.sin"(%x) : (f32) -> f32
%t = sarek.intrinsic "Gpu.thread_idx_x"() : () -> i32
```

Each full name starts with `Sarek_stdlib.`. [Libraries](libraries.md) says how names are resolved,
and how to add your own. Where `T` stands for several types, the op's types choose one.
"""

INTRODUCTIONS = {
    "Types": "What the registry knows of each scalar.",
    "Gpu": """\
For kernels, on every device; `Std` is another name for this module. A position that does not fit
`i32` wraps, so ask for an `index` in a launch of 2³¹ threads or more.

`memref<*xT>` stands for one element: a global or shared memref of any rank, then an `index`, `i32`
or `i64` for each dimension. Atomics are relaxed, and return the old value.

```mlir
%old = sarek.intrinsic "Gpu.atomic_add"(%bins, %i, %one) : (memref<?xi32>, i32, i32) -> i32
```

All lanes of a subgroup must reach a shuffle or a ballot together. A shuffle takes the value and
then n, and gives a lane its own value if the other lane does not exist.""",
    "Float32": "[Arithmetic](arithmetic.md) gives the accuracy on each device.",
    "Random": """\
Philox4x32-10. The same key and counter give the same bits on every device, for `normal` too.

| | |
|---|---|
| key | Its low and high halves are Philox's key words 0 and 1. |
| counter | Its low and high halves are counter words 0 and 1. |
| stream | Counter words 2 and 3, which are 0 except in `philox`. |
| `bits` | Output word 0; for `i64`, word 1 is the high half. |
| `uniform` | The highest 24 bits of the `i32` over 2²⁴, or the highest 53 of the `i64` over 2⁵³. |
| `normal` | `sqrt(-2 log(1 - u)) cos(2π v)`: u is `uniform`, and v the same of words 2 and 3. |

So use each counter once: `uniform` and `normal` of one key and counter are not independent.""",
}


def describe(types: list[str]) -> str:
    """One type, or the pattern that the overloads of a name share."""
    if len(types) == 1:
        return f"`{types[0]}`"
    words = [re.split(r"(i32|i64|f32|f64|index)", each) for each in types]
    pattern = "".join(at[0] if len(set(at)) == 1 else "T" for at in zip(*words, strict=True))
    choices = next(at for at in zip(*words, strict=True) if len(set(at)) > 1)
    return f"`{pattern}` for T in {', '.join(choices)}"


def main() -> None:
    modules: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for line in sys.stdin:
        _, full_name, signature, summary = re.split(r" {2,}", line.strip())
        module, _, name = full_name.removeprefix("Sarek_stdlib.").rpartition(".")
        modules[module or "Types"][name, summary].append(signature)

    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    print(HEAD, end="")
    for module, entries in modules.items():
        print(f"\n## {module}\n")
        if module in INTRODUCTIONS:
            print(INTRODUCTIONS[module], end="\n\n")
        print("| name | type | meaning |\n|---|---|---|")
        for (name, summary), types in entries.items():
            print(f"| `{name}` | {describe(types)} | {summary} |")


if __name__ == "__main__":
    main()
