"""How long a typical solver takes. `python -m benchmarks.minutes` fits the coefficients."""

import math
import operator
from collections.abc import Sequence

COEFFICIENTS = (0.3826, 0.3426, 0.2958)


def features(rating: float, effort: float) -> tuple[float, float, float]:
    """The terms of a linear model for the logarithm of the minutes."""
    return 1.0, math.log(rating), math.log1p(effort)


def estimate(rating: float, effort: float, coefficients: Sequence[float] = COEFFICIENTS) -> float:
    terms = map(operator.mul, coefficients, features(rating, effort))
    return round(math.exp(sum(terms)), 1)
