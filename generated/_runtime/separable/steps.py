# Written by bregkit; do not edit. Digest of the lines below: 1771178f6f532630704b
# mypy: ignore-errors
"""Maximisers on the domain, which need not exist."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arguments.arrays import axis_last, broadcast, deliver, floats
from ..arguments.parameters import varies
from ..arguments.targets import NEEDS_SIMPLEX, checked_mass
from ..formulas.formula import SHARED, Formula
from ..numbers.lanes import Format
from .entries import inspected

if TYPE_CHECKING:  # a package has the simplex only if one of its modules does
    from .simplex.simplex import Simplex


def _is_float(x: Any) -> bool:
    return isinstance(x, np.ndarray) and x.dtype.kind == "f"


@dataclass(frozen=True)
class Maximiser:
    """`formula` is infinite where the objective grows without end, or its maximiser overflows."""

    formula: Formula
    dual_domain: str
    simplex: "Simplex | None" = None

    def address(self, format: Format) -> int:
        return self.formula.address(format)

    def call(
        self,
        x: Any,
        y: Any,
        parameters: Sequence[Any],
        axis: int,
        out: Any,
        simplex: bool = False,
        mass: Any = 1.0,
    ) -> Any:
        if simplex not in (True, False):
            raise TypeError(f"simplex must be True or False, not {simplex!r}")
        if simplex:
            if self.simplex is None:
                raise ValueError(f"{self.formula.domain} does not contain the simplex")
            arrays = {"p": x, "g": y}
            return self.simplex.call("mirror_step", arrays, parameters, axis, out, mass=mass)
        if checked_mass(mass) != 1:
            raise ValueError(NEEDS_SIMPLEX)
        formula = self.formula
        if (
            _is_float(x)
            and _is_float(y)
            and max(x.size, y.size) >= SHARED
            and not varies(parameters)
        ):
            given, names = formula.checked(parameters), formula.arrays
            x, y = broadcast(names, floats(names, (x, y)[: len(names)])[1])
            axis_last(x, axis)
            result, is_lost = inspected(formula, given, x, y)
        else:
            result = formula.call(x, y, parameters, axis, None, False)
            is_lost = bool(np.count_nonzero(np.isinf(result)))
        if is_lost:
            lost = np.isinf(result)
            entry = f" for the entry {np.argwhere(lost)[0].tolist()}" if lost.ndim else ""
            raise ValueError(
                f"no finite maximiser exists{entry}: its dual coordinate is outside "
                f"{self.dual_domain}, or so large that the maximiser overflows"
            )
        return deliver(np.asarray(result), out)
