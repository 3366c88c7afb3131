"""Pictures of potentials, kernels and counterexamples, with matplotlib.

Each function takes a declaration or an emitted module, draws on `ax` or on a new figure, and
returns the axes. Parameters are keywords; a declaration's have defaults, which the title states.
"""

from bregkit.extras import extra

with extra("plot", "matplotlib"):
    from .radial import field, kernel
    from .refutations import witness
    from .tangents import potential
    from .triangle import balls, flow

__all__ = ["balls", "field", "flow", "kernel", "potential", "witness"]
