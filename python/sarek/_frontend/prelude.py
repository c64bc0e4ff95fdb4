"""Built-in functions that are loops. The front end compiles these as it does a user's."""

from typing import Any


def total(items: Any, start: Any) -> Any:
    for item in items:
        start = start + item
    return start


def product(items: Any, start: Any) -> Any:
    for item in items:
        start = start * item
    return start


def folded(function: Any, items: Any, result: Any) -> Any:
    for item in items:
        result = item if result is None else function(result, item)
    if result is None:
        raise TypeError("reduce() of an empty iterable with no initial value")
    return result


def finds(items: Any, truth: bool) -> bool:
    for item in items:  # noqa: SIM110
        if bool(item) == truth:
            return True
    return False


def best(items: Any, key: Any, beats: Any, default: Any) -> Any:
    leader = None
    for item in items:
        score = item if key is None else key(item)
        if leader is None or beats(score, leader[0]):
            leader = score, item
    if leader is not None:
        return leader[1]
    if not default:
        raise ValueError("an empty iterable has no minimum or maximum")
    return default[0]


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


def isqrt(n: int) -> int:
    if n < 0:
        raise ValueError("isqrt() of a negative number")
    root, lower = n, n // 2 + n % 2
    while lower < root:
        root, lower = lower, (lower + n // lower) // 2
    return root


def falling_factorial(n: int, k: int, divides: bool) -> int:
    if n < 0 or k < 0:
        raise ValueError("expected integers that are not negative")
    if k > n:
        return 0
    result = 1
    for i in range(min(k, n - k) if divides else k):
        common = gcd(result, i + 1) if divides else 1
        result = result // common * ((n - i) // ((i + 1) // common) if divides else n - i)
    return result


def isclose(a: float, b: float, rel_tol: float, abs_tol: float) -> bool:
    gap = abs(a - b)
    return bool(a == b or (gap - gap == 0 and gap <= max(rel_tol * max(abs(a), abs(b)), abs_tol)))
