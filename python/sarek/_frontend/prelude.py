"""Built-in functions that are loops. The front end compiles these as it does a user's."""

import math
from typing import Any

from .._derivatives import stop_gradient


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


def judge_each(items: Any, is_any: bool) -> bool:
    """`any` or `all` of a list, whose later items are made even once the answer is known."""
    found = False
    for item in items:
        found |= bool(item) == is_any
    return found == is_any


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


def first(items: Any, default: Any) -> Any:
    for item in items:
        return item
    if not default:
        raise StopIteration
    return default[0]


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


def _sum_modulo(a: int, b: int, modulus: int) -> int:
    return a - (modulus - b) if a >= modulus - b else a + b


def _product_modulo(a: int, b: int, modulus: int) -> int:
    if modulus <= 2**31:
        return a * b % modulus
    result = 0
    while b:
        result = _sum_modulo(result, a, modulus) if b & 1 else result
        a, b = _sum_modulo(a, a, modulus), b >> 1
    return result


def power_modulo(base: int, exponent: int, modulus: int) -> int:
    if exponent < 0 or modulus <= 0:
        raise ValueError("pow() needs a positive modulus, and an exponent that is not negative")
    base, result = base % modulus, 1 % modulus
    while exponent:
        result = _product_modulo(result, base, modulus) if exponent & 1 else result
        base, exponent = _product_modulo(base, base, modulus), exponent >> 1
    return result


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


def fsum(items: Any) -> float:
    """Neumaier's compensated sum."""
    total = lost = 0.0
    for item in items:
        value = float(item)
        new = total + value
        lost += (total - new) + value if abs(total) >= abs(value) else (value - new) + total
        total = new
    return total + lost if math.isfinite(total) else total


def sumprod(p: Any, q: Any) -> Any:
    return sum(a * b for a, b in zip(p, q, strict=True))


def remainder(x: float, y: float) -> float:
    size = abs(y)
    rest = math.fmod(x, size)
    is_odd = math.fmod(abs(x), 2 * size) >= size
    if abs(rest) > size - abs(rest) or (abs(rest) == size - abs(rest) and is_odd):
        rest -= math.copysign(size, x)
    return rest


def frexp(x: float) -> tuple[float, int]:
    if x == 0 or not math.isfinite(x):
        return x, 0
    # The logarithm is rounded, and so may be one out.
    exponent = math.floor(math.log2(abs(x))) + 1
    size = abs(math.ldexp(x, -exponent))
    exponent += int(size >= 1) - int(size < 0.5)
    return math.ldexp(x, -exponent), exponent


def _shifted(x: float) -> tuple[float, float, float]:
    """`z`, `p` and `s` such that gamma(x) = sqrt(2 pi) z**(z - 1/2) exp(s - z) / p (Stirling)."""
    product = 1.0
    while x < 12:
        product *= x
        x += 1
    w = 1 / (x * x)
    tail = 1 / 1680 - w * (1 / 1188 - w * (691 / 360360 - w / 156))
    return x, product, (1 / 12 - w * (1 / 360 - w * (1 / 1260 - w * tail))) / x


def _sin_pi(x: float) -> float:
    half_turns = x - math.fmod(x, 1)
    rest = x - half_turns
    if rest < -0.5:
        half_turns, rest = half_turns - 1, rest + 1
    return math.sin(math.pi * rest) * (-1 if math.fmod(half_turns, 2) else 1)


def _gamma_of_positive(x: float) -> float:
    z, product, series = _shifted(min(x, 200))
    root = math.pow(z, (z - 0.5) / 2)
    result = root * math.exp(-z) * (math.sqrt(2 * math.pi) * math.exp(series) / product) * root
    if x <= 23 and math.fmod(x, 1) == 0:
        # A factorial is exact, and keeps the formula's slope.
        factorial = x / x
        while x > 1:
            x -= 1
            factorial *= x
        result += stop_gradient(factorial - result)
    return result


def gamma(x: float) -> float:
    if x < 0:
        return -math.pi / (x * _sin_pi(x) * _gamma_of_positive(-x))
    return _gamma_of_positive(x) if x else 1 / x


def lgamma(x: float) -> float:
    if abs(x) < 12:
        return math.log(abs(gamma(x)))
    z, _, series = _shifted(abs(x))
    result = (z - 0.5) * (math.log(z) - 1) + (math.log(2 * math.pi) - 1) / 2 + series
    return result if x > 0 else math.log(math.pi / abs(x * _sin_pi(x))) - result
