"""Any derivative of φ or of 1/φ'', as the module that has only `_DERIVATIVE`."""

from operator import itemgetter

from bregkit.codegen.kinds.separable.functions import Separable
from bregkit.codegen.kinds.separable.sensitivity import Quantity, derivative
from bregkit.codegen.package import render
from bregkit.symbolic.separable import SeparablePotential


def higher(potential: SeparablePotential, inverse: bool, order: int, by: tuple[int, ...]) -> str:
    """Of this order in x, and then in the parameters with these indices."""
    primal, known = Separable(potential), 0 if inverse else min(order, 2)
    of: Quantity = (lambda values: 1 / values[2]) if inverse else itemgetter(known)
    symbols = [*[primal.x] * (order - known), *([*potential.params][k] for k in by)]
    kernel = derivative(primal, "derivative", of, *symbols)
    return render.tables(potential, [kernel], primal.names, "higher.py.jinja")
