"""Arrays in twice the precision of float64, for what a change of parameters would round away."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bregkit.checks import Array
from bregkit.generated._runtime.api import loops, simd
from bregkit.generated._runtime.api.loops import fma, share
from bregkit.generated._runtime.api.simd import DOUBLE, DoubleWord, Word

_LANES, _TILE = 8, 1 << 14
_PRODUCTS = 1 << 18  # in one task


class Twice(NamedTuple):
    """hi + lo. Where hi is not finite, lo is 0."""

    hi: Array
    lo: Array

    def transposed(self) -> "Twice":
        return Twice(self.hi.mT, self.lo.mT)

    def at(self, index: Any) -> "Twice":
        return Twice(self.hi[index], self.lo[index])


def exactly(x: ArrayLike) -> Twice:
    hi = np.asarray(x, np.float64)
    return Twice(hi, np.broadcast_to(0.0, hi.shape))


@np.errstate(invalid="ignore", over="ignore")
def added(x: ArrayLike, y: ArrayLike) -> Twice:
    """The sum of two floats."""
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    total = np.asarray(x + y)
    part = total - x
    lost = (x - (total - part)) + (y - part)
    return Twice(total, np.where(np.isfinite(lost), lost, 0))


def minus(x: Twice, y: Twice) -> Twice:
    hi, lo = added(x.hi, -y.hi)
    return added(hi, lo + (x.lo - y.lo))


def excess(z: ArrayLike, x: Array, y: Array) -> Array:
    """z/(x·y) - 1, for a z within a few roundings of that product; 0 where the product is 0."""
    (a, j), (b, k) = np.frexp(x), np.frexp(y)
    # Dekker's product: the parts have 26 bits, so no product of two is rounded.
    a_head, b_head = (np.rint(m * 2.0**26) * 2.0**-26 for m in (a, b))
    a_tail, b_tail, product = a - a_head, b - b_head, a * b
    lost = (((a_head * b_head - product) + a_head * b_tail) + a_tail * b_head) + a_tail * b_tail
    return np.asarray(((np.ldexp(z, -j - k) - product) - lost) / np.where(product, product, np.inf))


def _logarithms(fields: Word, k: Word, *_: Word) -> int:
    job = fields.fields(["count", "hi", "lo"])
    for i in job.count.at_most((k + 1) * _TILE).upto(_LANES, k * _TILE):
        hi, lo = job.hi + i * 8, job.lo + i * 8
        found = simd.log(DoubleWord(hi.vector(DOUBLE, _LANES), lo.vector(DOUBLE, _LANES)))
        hi.store(found.hi)
        lo.store(found.low.where(abs(found.hi) < np.inf, 0))
    return 0


def log(x: Twice) -> Twice:
    count = x.hi.size
    hi, lo = np.zeros((2, count + _LANES))
    hi[:count], lo[:count] = x.hi.ravel(), x.lo.ravel()
    share(loops.vector_code(_logarithms), count // _TILE + 1, [count, hi, lo])
    return Twice(hi[:count].reshape(x.hi.shape), lo[:count].reshape(x.hi.shape))


def _products(
    task: int, height: int, a: Any, b: Any, a_of: Any, b_of: Any, hi: Any, lo: Any
) -> Any:
    """Rows of the matrices a[a_of[m]] @ b[b_of[m]], with each rounding error added to `lo`."""
    for row in range(task * height, min((task + 1) * height, len(hi))):
        m, i = divmod(row, a.shape[1])
        left, right = a[a_of[m], i], b[b_of[m]]
        for k in range(len(left)):
            x = left[k]
            for j in range(hi.shape[1]):
                before, product = hi[row, j], x * right[k, j]
                total = before + product
                part = total - before
                lost = (before - (total - part)) + (product - part)
                hi[row, j] = total
                lo[row, j] += lost + fma(x, right[k, j], -product)
    return 0


def matmul(x: Twice, y: Twice) -> Twice:
    batch = np.broadcast_shapes(x.hi.shape[:-2], y.hi.shape[:-2])
    shape = (*batch, x.hi.shape[-2], y.hi.shape[-1])
    stacks = [np.ascontiguousarray(m).reshape(-1, *m.shape[-2:]) for m in (x.hi, y.hi)]
    places = (
        np.broadcast_to(np.arange(len(stack)).reshape(m.shape[:-2]), batch).flatten()
        for stack, m in zip(stacks, (x.hi, y.hi), strict=True)
    )
    hi, lo = np.zeros((2, np.prod(shape[:-1], dtype=int), shape[-1]))
    height = _PRODUCTS // (y.hi.shape[-2] * shape[-1]) + 1
    loops.run(_products, len(hi) // height + 1, height, *stacks, *places, hi, lo)
    rest = lo.reshape(shape)
    for left, right, low in (x.lo, y.hi, x.lo), (x.hi, y.lo, y.lo):
        if low.any():
            rest = rest + left @ right
    return added(hi.reshape(shape), rest)
