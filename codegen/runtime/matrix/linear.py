"""Rows times a fixed matrix, in float64 whatever their own type, in one pass over them."""

from functools import cache, partial, reduce
from math import prod
from typing import Any

import numpy as np

from ..arguments.arrays import FORMATS, Array
from ..arguments.results import space_for
from ..compiler.native import cached_property
from ..cpu.memory import Span, across_each
from ..cpu.pool import share
from ..cpu.tables import ROWS, SHARED, differences, panels, product
from ..cpu.words import Word, routine
from ..numbers.lanes import DOUBLE, Format, Slot
from .compensated import Double, double_product, two_parts

_FIELDS = "x x_step less less_step z z_step matrix numbers out count n height"
_BAND, _BANDS = 2048, 8  # the numbers in a band of rows, and the bands in a task
_IMAGE, _SQUARES, _TANGENT = range(3)  # what becomes of a row's image


def _write(
    format: Format, lanes: int, mode: int, address: Word, task: Word, scratch: Word, *_: Word
) -> int:
    job, size = address.fields(_FIELDS.split()), format.dtype.itemsize
    n, zero = job.n, scratch.vector(DOUBLE, lanes).like(0)
    scale, weight = ((job.numbers + 8 * k).scalar(DOUBLE, lanes) for k in range(2))

    def span(start: Word, row: Word, kind: Format = format) -> Span:
        return Span(start + row * n * kind.dtype.itemsize, n, kind, lanes)

    def entries(row: Span, j: Word) -> Any:
        return row.load_part(j).to(DOUBLE)

    first = task * job.height * _BANDS
    for top in (first + job.height * _BANDS).at_most(job.count).upto(job.height, first):
        height, z = (job.count - top).at_most(job.height), job.z + top * job.z_step
        sources = job.x + top * job.x_step, job.less + top * job.less_step
        differences(scratch, DOUBLE, height * n, *((source, format) for source in sources))
        for i in height.upto(ROWS):
            rows = [i + r for r in range(ROWS)]
            rows = rows if mode == _SQUARES else [row.at_most(height - 1) for row in rows]
            sums = [Slot(zero) for _ in rows]
            for j in n.upto(lanes):
                k = j if mode == _SQUARES else j * 0  # a root is a lower triangle
                starts = [scratch + (row * n + k) * 8 for row in rows]
                images = product(zero, starts, job.matrix + (j * n + k * lanes) * 8, n - k)
                for row, image, total in zip(rows, images, sums, strict=True):
                    if mode == _SQUARES:
                        total.set(image.muladd(image, total.get()))
                    elif mode == _TANGENT:
                        x, other = entries(span(scratch, row, DOUBLE), j), entries(span(z, row), j)
                        total.set(image.muladd(x * 0.5 - other, total.get()))
                    else:
                        total.set(image * scale)
                        for _ in job.z.when():
                            total.set(entries(span(z, row), j).muladd(weight, total.get()))
                        span(job.out, top + row)[j] = total.get()
            if mode != _IMAGE:
                found = across_each([total.get() for total in sums])
                out = Span(job.out + top * size, height, format, ROWS)
                out[i] = found * job.numbers.scalar(DOUBLE, ROWS)
    return 0


@cache
def _task(format: Format, lanes: int, mode: int) -> int:
    return routine(partial(_write, format, lanes, mode), "linear", format.bits, lanes, mode)


class Linear:
    """The symmetric M = root·rootᵀ."""

    def __init__(self, M: Array, root: Array) -> None:
        self.M, self.root, self.n = M, root, len(M)
        self.lanes, self.height = 8 if self.n <= 8 else 16, (_BAND // self.n // ROWS + 1) * ROWS

    @cached_property
    def _panels(self) -> Array:
        return panels(self.M, self.lanes)

    @cached_property
    def _triangle(self) -> Array:
        """A triangular root halves the work."""
        return panels(np.asarray(np.linalg.qr(self.root.T, "r")), self.lanes)

    def _run(self, mode: int, matrix: Array, x: Array, less: Any, z: Any, *numbers: float) -> Any:
        arrays, n = [x, np.zeros(1, x.dtype) if less is None else less, z], self.n
        shape = np.broadcast_shapes(*(a.shape for a in arrays if a is not None))
        out, count = space_for(shape if mode == _IMAGE else shape[:-1], x.dtype), prod(shape[:-1])
        fields: list[Any] = []
        for a in arrays:
            if a is None:
                fields += 0, 0
            elif 0 < a.size <= n:  # one band serves for all
                fields += np.full((min(count, self.height), n), a.ravel(), x.dtype), 0
            else:
                whole = a if a.shape == shape else np.broadcast_to(a, shape)
                fields += np.ascontiguousarray(whole, x.dtype), n * x.itemsize
        fields += matrix, np.array([*numbers, 0.0]), out, count, n, self.height
        task, tasks = _task(FORMATS[x.dtype], self.lanes, mode), -(-count // (_BANDS * self.height))
        share(task, tasks, fields, 8 * self.height * n + 64, count * n * (n + 32) < SHARED)
        return out

    def times(
        self, x: Array, less: Any = None, scale: float = 1, z: Any = None, c: float = 0
    ) -> Any:
        """scale·M(x - less) + c·z"""
        return self._run(_IMAGE, self._panels, x, less, z, scale, c)

    def form(self, x: Array, less: Any = None, scale: float = 0.5) -> Any:
        """scale·(x - less)ᵀM(x - less)"""
        return self._run(_SQUARES, self._triangle, x, less, None, scale)

    def rooted(self, x: Array, less: Any) -> Any:
        """(x - less)·root"""
        return self._run(_IMAGE, self._triangle, x, less, None, 1)

    def below(self, x: Array, z: Array) -> Any:
        """⟨Mx, x/2 - z⟩, which is minus the tangent of xᵀMx/2 at z."""
        return self._run(_TANGENT, self._panels, x, None, z, 1)


class FineLinear:
    """The same with compensated products, for an M so ill-conditioned that plain ones cancel."""

    def __init__(self, root: Double, M: Double | None = None) -> None:
        self.root = root
        self.factors = [M] if M else [root, (root[0].T, np.transpose(root[1]))]

    def times(
        self, x: Array, less: Any = None, scale: float = 1, z: Any = None, c: float = 0
    ) -> Any:
        return scale * _finely(x, less, *self.factors) + (0 if z is None else c * z)

    def form(self, x: Array, less: Any = None, scale: float = 0.5) -> Any:
        return scale * np.vecdot(image := self.rooted(x, less), image)

    def rooted(self, x: Array, less: Any) -> Any:
        return _finely(x, less, self.root)


def _finely(x: Array, less: Any, *factors: Double) -> Any:
    x, lost = (x, None) if less is None else two_parts(x, less)
    image = x.reshape(-1, x.shape[-1]), 0 if lost is None else lost.reshape(-1, x.shape[-1])
    return np.add(*reduce(double_product, factors, image)).reshape(x.shape)
