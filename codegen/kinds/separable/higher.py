"""Any derivative of φ, 1/φ'', φ'(eᵘ) or a knot, as the module that has only `_DERIVATIVE`."""

from operator import itemgetter

from bregkit.codegen.kinds.separable import tails
from bregkit.codegen.kinds.separable.ascent import Ascent
from bregkit.codegen.kinds.separable.dual import Dual
from bregkit.codegen.kinds.separable.functions import Separable
from bregkit.codegen.kinds.separable.levels import Levels
from bregkit.codegen.kinds.separable.sensitivity import Quantity, derivative, drift
from bregkit.codegen.package import render
from bregkit.symbolic.separable import SeparablePotential


def higher(potential: SeparablePotential, of: str, order: int, by: tuple[int, ...]) -> str:
    """Of "potential", "inverse_metric", "tail" or "knot", in x and in these parameters."""
    primal, parameters = Separable(potential), [[*potential.params][k] for k in by]
    if of == "tail":
        kernel = tails.derivative(Levels(Ascent(Dual(primal))), "derivative", order, *parameters)
    elif of == "knot":
        kernel = drift(primal, "derivative", *parameters)
    else:
        known = min(order, 2) if of == "potential" else 0
        quantity: Quantity = itemgetter(known) if of == "potential" else lambda phi: 1 / phi[2]
        symbols = [*[primal.x] * (order - known), *parameters]
        kernel = derivative(primal, "derivative", quantity, *symbols)
    return render.tables(potential, [kernel], primal.names, "higher.py.jinja")
