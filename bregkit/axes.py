"""The labels of pandas arguments, for methods in which more than two axes meet."""

from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from bregkit.generated._runtime.api.arguments import align, is_default, labels


def _are_positions(index: Any) -> bool:
    """Whether each label is its own position, so that none needs translating."""
    return bool(index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index))))


class Axes(dict[Hashable, tuple[str, Any]]):
    """For each role of an axis, such as "states": the first argument that labelled it, and a Series
    of the positions of its labels. Later arguments are put in that order, or refused.

    The roles -1 and -2 are the axes of a batch, which broadcast.
    """

    def read(self, name: str, value: Any, *roles: Hashable) -> Any:
        """`value`, whose last axes have these roles. Only pandas objects are changed."""
        if not (count := len(labels(value))):
            return value
        roles = roles[-count:]
        if len(roles) == 2 and roles[0] == roles[1] and value.shape[0] == value.shape[1]:
            # Where one side of a square matrix has no labels, it follows the other.
            value = align((f"the rows of {name}", "its columns"), value, value, (0, 1))
            index = value.columns if is_default(value.index) else value.index
            value = value.set_axis(index, axis=0).set_axis(index, axis=1)
        for axis, role in enumerate(roles, -len(roles)):
            if role is None or (role in (-1, -2) and value.shape[axis] == 1):
                continue
            if role in self:
                source, known = self[role]
                value = align((source, name), known, value, (0, axis))
            if role not in self or is_default(self[role][1].index):
                index = labels(value)[axis]
                self[role] = name, type(index.to_series())(np.arange(len(index)), index)
        return value

    def rows(self, name: str, value: Any, role: Hashable = "rows") -> Any:
        """`value`, whose first axis has this role."""
        return self.read(name, value, role, *[None] * (len(labels(value)) - 1))

    def order(self, name: str, other: "Axes", role: Hashable) -> Any:
        """The positions on the other's axis of this one's labels; None if there is no change."""
        if role not in self or role not in other:
            return None
        found = align((self[role][0], name), self[role][1], other[role][1], (0, 0))
        return None if found is other[role][1] else found.to_numpy()

    def parameters(self, given: Mapping[str, Any], role: Hashable) -> dict[str, Any]:
        """A potential's parameters. Each axis of a vector or a matrix among them has this role."""
        return {name: self.read(name, value, role, role) for name, value in given.items()}

    def numbers(self, role: Hashable) -> Any:
        """The labels, if they are numbers that could be taken for positions; else None."""
        if role not in self or _are_positions(index := self[role][1].index):
            return None
        return np.array(index.tolist()) if all(isinstance(x, Real) for x in index) else None

    def positions(self, name: str, value: Any, role: Hashable) -> Any:
        """Where these labels are. Numbers are positions already, unless the labels are numbers."""
        if role not in self or _are_positions(self[role][1].index):
            return value
        (source, known), given = self[role], np.asarray(value)
        entries = given.ravel().tolist()
        distinct = set(entries)
        if self.numbers(role) is None and all(isinstance(x, Real) for x in distinct):
            return value
        places = {label: k for k, label in enumerate(known.index)}
        if len(places) < len(known):
            raise ValueError(f"{source} repeats a label, so {name} cannot name its outcomes")
        if strays := distinct - places.keys():
            raise ValueError(
                f"{name} holds {min(strays, key=str)!r}, but the outcomes of {source} are "
                f"{[*places]}: give their labels, or call .to_numpy() on {source} to count from 0"
            )
        return np.array([places[x] for x in entries], np.intp).reshape(given.shape)
