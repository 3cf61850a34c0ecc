"""Money is stored in whole micro-dollars, so that sums are exact."""

import math

_MICRO = 1_000_000


def to_micro(usd: float) -> int:
    """Rounded up, so that no paid call counts as free. Floating-point dust is not a fraction."""
    return math.ceil(round(usd * _MICRO, 3))


def to_usd(micro: int) -> float:
    return int(micro) / _MICRO
