"""The domain of a potential of whole rows, and users' arrays as rows in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from math import inf, nan
from typing import Any

import numpy as np

from ..arguments.arrays import Array
from ..compiler.native import source_digest
from ..formulas.formula import Given, Parameter, checked
from ..numbers.real import Truth
from ..numbers.tracked import Tracked, lift, with_bits


class Outside(ValueError):
    """Some point is outside the domain. Whoever knows the arguments' names says which."""


@dataclass(eq=False)
class Space:
    """`size` is the number of variables, or 0 for rows of any length n.

    `inside` and `ends` take the variables and the parameters; or one entry, n and the parameters.
    `inside` holds where compiled code can work. `ends` gives lo, hi, lo, hi, ...
    """

    size: int
    parameters: Sequence[Parameter]
    inside: Callable[..., Truth]
    ends: Callable[..., Any]
    domains: Sequence[str]
    bottomless: bool = False  # an entry may be -inf
    kinks: Callable[..., Any] | None = None  # where a summand's slope jumps; as for `ends`
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        self.digest = source_digest(self.ends.__globals__)

    def checked(self, values: Sequence[Any]) -> Given:
        return checked(self.parameters, values)

    def check_length(self, name: str, n: int) -> None:
        if n != self.size if self.size else not 0 < n < 2**31:
            wanted = self.size or "from 1 to 2**31 - 1"
            raise ValueError(f"a row of {name} has {n} entries, but the potential takes {wanted}")

    def exact_ends(
        self, row: Sequence[Tracked], numbers: Sequence[Tracked], of: Any = None
    ) -> list[Any]:
        return [lift(end).value for end in (of or self.ends)(*row, *numbers)]

    def _floats(self, row: Sequence[float], given: Given, of: Any) -> list[float]:
        inputs = row if self.size else (row[0], len(row)), given
        return [*map(float, with_bits(128, partial(self.exact_ends, of=of), *inputs))]

    def float_ends(self, row: Sequence[float], given: Given) -> Array:
        """(lo, hi) for the entries of this row."""
        return np.reshape(self._floats(row, given, None), (-1, 2)).T

    def float_kinks(self, n: int, given: Given) -> Array:
        return np.unique(self._floats([nan] * n, given, self.kinks) if self.kinks else [])

    def box(self, n: int, given: Given) -> Array:
        """(lo, hi), with NaN for an end that moves with another variable."""
        return _box(self, n, given)

    def _moved_by(self, row: Sequence[float], given: Given, of: Any) -> Array:
        """Which ends or kinks depend on the parameters that are NaN."""
        return np.isnan(self._floats(row, given, of) if of else np.zeros(0))

    @cached_property
    def has_moving_knots(self) -> bool:
        row, given = [0.5] * (self.size or 1), (nan,) * len(self.parameters)
        return any(self._moved_by(row, given, of).any() for of in (self.ends, self.kinks))

    def is_carried(self, p: Array, given: Given, k: int) -> Array:
        """For each row, whether it rests at a kink or an end that the kth parameter moves."""
        row, unknown = [0.5] * p.shape[1], (*given[:k], nan, *given[k + 1 :])
        moves = self._moved_by(row, unknown, self.ends).reshape(-1, 2).T
        sides = zip(self.row_ends(p, given).astype(p.dtype), moves, strict=True)
        found = np.any([(p == end) & is_moved for end, is_moved in sides], 0)
        if self.kinks:
            kinks = np.array(self._floats(row, given, self.kinks), p.dtype)
            found |= np.isin(p, kinks[self._moved_by(row, unknown, self.kinks)])
        return np.asarray(found.any(1, keepdims=True))

    def signs(self) -> list[int]:
        """Of each variable, where no parameter and no n can change it."""
        numbers = [lift(nan)] * ((self.size or 2) + len(self.parameters))
        values: list[Any] = [lift(end).value for end in self.ends(*numbers)]
        ends = [*map(float, values)]
        return [int(lo >= 0) - int(hi <= 0) for lo, hi in zip(ends[::2], ends[1::2], strict=True)]

    def row_ends(self, x: Array, given: Given) -> Array:
        """(lo, hi) for a table: a row of each, or a table if an end moves with a variable."""
        box = self.box(x.shape[1], given)
        if not np.isnan(box).any():
            return box
        ends = [self.float_ends(row, given) for row in x.tolist()]
        return np.reshape(ends, (len(x), 2, -1)).swapaxes(0, 1)

    def outside(self, x: Array, given: Given) -> Array:
        """Which entries of a table are beyond the domain and its ends."""
        lo, hi = self.row_ends(x, given)
        with np.errstate(over="ignore"):  # the float nearest to an end counts as that end
            beyond = (x < lo.astype(x.dtype)) | (x > hi.astype(x.dtype))
        return np.asarray(beyond | (x == inf) | ((x == -inf) & (not self.bottomless)))

    def refuse(self, arrays: dict[str, Array], axis: int, given: Given) -> None:
        """Raise the error for the first entry that is outside the domain, if there is one."""
        shape = np.broadcast_shapes(*(x.shape for x in arrays.values())) or (1,)
        axis = axis if axis < 0 else axis - len(shape)
        for name, x in arrays.items():
            own = np.broadcast_shapes(x.shape, (shape[axis], *[1] * (-1 - axis)))
            moved = np.moveaxis(np.broadcast_to(x, own), axis, -1)
            beyond = self.outside(moved.reshape(-1, shape[axis]), given).reshape(moved.shape)
            for place in np.argwhere(np.moveaxis(beyond, -1, axis))[:1]:
                index = tuple(np.minimum(place[len(own) - x.ndim :], np.array(x.shape, int) - 1))
                domain = self.domains[place[axis] if self.size else 0]
                settings = zip(self.parameters, given, strict=True)
                setting = ", ".join(f"{p.name} = {v}" for p, v in settings if p.name in domain)
                entry = f"{name}[{', '.join(map(str, index))}]" if index else name
                here = setting and f" (here {setting})"
                raise ValueError(
                    f"{entry} = {x[index]} is outside the domain {domain}{here}"
                ) from None


@lru_cache(maxsize=256)
def _box(space: Space, n: int, given: Given) -> Array:
    return space.float_ends([nan] * n, given)
