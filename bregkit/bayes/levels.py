"""The filter's exact record of weights that are too far apart for an exponent in a float.

After a finite mask such as -1e30, the log of a weight is -1e30 plus ordinary terms, and a later
mask on the other states may make those terms decide. So states are sorted into levels of
comparable weight. Each level has a row in a ledger, with its exact distance from the first. The
recursion sees the levels `_APART` doublings apart, which changes no probability that a float holds.
"""

import math
from typing import Any

import numpy as np

from bregkit.generated._runtime.api.loops import fma, inlined
from bregkit.generated._runtime.api.simd import ln2
from bregkit.tally import DIGIT

DEEP = 2.0**40  # from here on, an exponent k no longer gives its weight to the last digit
MODERATE = 2.0**24  # the whole part of a larger log-likelihood goes into the ledger
_NEAR = 2.0**12  # a weight that is this many doublings below the next has no share in any sum
_APART = 2.0**34

# A level's row is the digits of a whole number of nats, and then a number of doublings. The first
# level's would be all zero, so it holds the number of levels and the range of the digits in use.
_DOUBLINGS = 1024 // DIGIT + 1
COLUMNS = _DOUBLINGS + 1
COUNT, _LOW, _HIGH = range(3)
# What the recursion hands over, as rows. It gets back M and K, and the nats that were taken out.
ROWS = PRIOR_M, PRIOR_K, M, K, OBSERVED, SHIFT = range(6)

_UNITS = 2.0 ** (DIGIT * np.arange(_DOUBLINGS))
_LN2 = float(ln2(128))
_LN2_LOW = float(ln2(128) - type(ln2(128))(_LN2))


@inlined
def _add(digits: Any, j: int, x: float) -> Any:
    """Add the whole part of x to row j; the fraction, and the range of the digits that changed."""
    high = place = (math.frexp(x)[1] - 1) // DIGIT + 1
    while abs(x) >= 1:
        place -= 1
        digit = np.trunc(x / _UNITS[place])
        digits[j, place] += digit
        x -= digit * _UNITS[place]
    return x, place, high


@inlined
def _nats(digits: Any, i: int, j: int, low: int, high: int) -> Any:
    """Row i less row j. It is exact below 2⁵³."""
    total, one, other = 0.0, np.uint64(i), np.uint64(j)  # no sign, no wrapping
    while high > low:
        high -= 1
        total = total * 2.0**DIGIT + (digits[one, np.uint64(high)] - digits[other, np.uint64(high)])
    return total * _UNITS[low]


@inlined
def _lead(digits: Any, i: int, j: int, low: int, high: int) -> Any:
    """About the doublings by which the weight of i exceeds that of j."""
    doublings = digits[np.uint64(i), _DOUBLINGS] - digits[np.uint64(j), _DOUBLINGS]
    return _nats(digits, i, j, low, high) * (1 / _LN2) + doublings


@inlined
def _weigh(ledger: Any, rows: Any, digits: Any, order: Any) -> Any:
    """Each possible state's exact exponent, in `digits`, and the states from the heaviest down."""
    several, alive = ledger[0, COUNT] > 1, 0
    low, high = (int(ledger[0, _LOW]), int(ledger[0, _HIGH])) if several else (_DOUBLINGS - 1, 0)
    for j in range(len(order)):
        if rows[K, j] == -np.inf:
            continue
        k, x = rows[K, j], rows[OBSERVED, j]
        level = int(np.rint(-rows[PRIOR_K, j] / _APART)) if several else 0
        for place in range(COLUMNS):
            digits[j, place] = 0
        if level:
            for place in range(np.uint64(low), np.uint64(high)):
                digits[j, place] = ledger[level, place]
            digits[j, _DOUBLINGS] = ledger[level, _DOUBLINGS]
        if abs(x) >= MODERATE:
            fraction, first, last = _add(digits, j, x)
            rows[M, j], k = rows[PRIOR_M, j] * math.exp(fraction), rows[PRIOR_K, j]
            low, high = min(low, first), max(high, last)
        digits[j, _DOUBLINGS] += k + level * _APART
        start, stop = 0, alive
        while start < stop:
            middle = (start + stop) // 2
            if _lead(digits, j, order[middle], low, high) > 0:
                stop = middle
            else:
                start = middle + 1
        for place in range(alive, start, -1):
            order[np.uint64(place)] = order[np.uint64(place - 1)]
        order[start], alive = j, alive + 1
    return alive, low, high


def settle(sequence: int, ledgers: Any, rows: Any, digits: Any, order: Any) -> Any:
    """Bayes' rule with exact exponents, and the new levels; their number."""
    ledger, n = ledgers[sequence], len(order)
    alive, low, high = _weigh(ledger, rows, digits, order)
    top = head = order[0]
    level, split = 0, _lead(digits, top, order[alive - 1], low, high) >= DEEP / 2
    for rank in range(alive):
        j = order[rank]
        if split and rank and _lead(digits, order[rank - 1], j, low, high) > _NEAR:
            level, head = level + 1, j
            for place in range(COLUMNS):
                ledger[level, place] = digits[head, place] - digits[top, place]
        k = digits[j, _DOUBLINGS] - digits[head, _DOUBLINGS]
        nats = _nats(digits, j, head, low, high)
        if nats != 0:
            power = np.rint(nats / _LN2)
            rows[M, j] *= math.exp(fma(-power, _LN2_LOW, fma(-power, _LN2, nats)))
            k += power
        rows[K, j] = k + digits[top, _DOUBLINGS] - level * _APART
    ledger[0, COUNT], ledger[0, _LOW], ledger[0, _HIGH] = level + 1, low, high
    # The top's nats go to the evidence, as two floats. Row n is zero.
    rows[SHIFT, 0], rows[SHIFT, 1] = _nats(digits, top, n, low, high), 0
    if 2.0**53 <= abs(rows[SHIFT, 0]) < np.inf:
        _, first, last = _add(digits, top, -rows[SHIFT, 0])
        rows[SHIFT, 1] = _nats(digits, top, n, min(low, first), max(high, last))
    return level + 1
