"""The derivatives of tr φ(X) come from those of φ."""

from typing import Any

from bregkit.codegen.kinds.separable.higher import higher as of_scalar
from bregkit.symbolic.matrix.potential import MatrixPotential


def higher(potential: MatrixPotential, *which: Any) -> str:
    return of_scalar(potential.profiles[0], *which)
