"""The front end: from a Python function and its arguments' types to the text of a Sarek module.

It is an interpreter of Python's syntax, whose values stand for run-time ones and which writes ops
as it goes. From the bottom up:

| modules | job |
|---|---|
| `ir`, `context`, `limits`, `checks` | writing ops; the state of a translation; errors |
| `scalars`, `arithmetic`, `formulas` | numbers |
| `values`, `forms`, `elements` | the other kinds of value; how they travel, and sit in arrays |
| `storage`, `arrays`, `reshapes`, `broadcasting` | arrays as views of memory |
| `nests`, `writes`, `indexing`, `record_views` | array ops, and reading and writing with them |
| `liveness`, `joins`, `control`, `variants` | branches and loops |
| `outlines`, `revisits`, `repeats` | loops and calls that have been met before |
| `source`, `host`, `calls`, `statements`, `patterns`, `expressions` | Python's syntax |
| `operators`, `objects`, `iteration` | what that syntax does to each kind of value |
| `python_functions`, `math_functions`, `prelude` | Python's library |
| `creation`, `rearranging`, `reductions`, `compositions` | NumPy's |
| `array_ops`, `kernels`, `derivatives` | Sarek's |
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._translation import Launch, Options, Translation
from .._types import Type

# These fill the tables of functions.
from . import (  # noqa: F401
    array_ops,
    compositions,
    derivatives,
    formulas,
    math_functions,
    python_functions,
    rearranging,
)
from .entry import Request


def translate(
    function: Any,
    arguments: tuple[Type, ...],
    options: Options,
    launch: Launch | None = None,
    *,
    keywords: tuple[str, ...] = (),
    classify: Callable[[Any], Type] | None = None,
) -> Translation:
    """Translates a function, or with `launch` a kernel.

    The last arguments are passed by the names in `keywords`. `classify` gives the type of an array
    that is found in a global or a closure.
    """
    return Request(function, tuple(arguments), options, launch, keywords, classify).translate(set())
