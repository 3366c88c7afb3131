"""Any derivative of a kernel, as the module that has its factor and its exponent."""

from bregkit.codegen.kinds.radial.emit import profiles_of
from bregkit.codegen.package import render
from bregkit.symbolic.radial.kernel import Kernel


def higher(kernel: Kernel, order: int, by: tuple[int, ...]) -> str:
    """∂/(r·∂r) so often, of the derivative in the parameters with these indices."""
    profiles = profiles_of(kernel, {"derivative": (order, by)})
    [found] = profiles
    return render.tables(kernel, [found.factor, found.exponent], profiles.names, "higher.py.jinja")
