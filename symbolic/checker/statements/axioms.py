"""What a proved law of a potential f says in the language of sums. These alone are not derived."""

from bregkit.symbolic.checker.statements.kernels import DEFINITE
from bregkit.symbolic.checker.statements.vocabulary import claim, eq, ge, gt, ne, x, y
from bregkit.symbolic.checker.sums.abstract import dual, f, finite, inverse, slope, smooth

_tangent = f(y) + slope(y) * (x - y)
_points = [gt(finite(x), 0), gt(smooth(y), 0)]

_CONVEX = {
    "convexity": claim(_points, ge(f(x), _tangent)),
    # These two only say what `dual` and `inverse` mean: f′⁻¹(y) is some point of slope y.
    "the definition of a slope": claim([gt(smooth(x), 0)], gt(dual(slope(x)), 0)),
    "the definition of f′⁻¹": claim(
        [gt(dual(y), 0)], gt(smooth(inverse(y)), 0), eq(slope(inverse(y)), y)
    ),
}
_STRICT = {"strict convexity": claim([*_points, ne(x, y)], gt(f(x), _tangent))}

# By the law of the potential that grants them.
AXIOMS = {
    "convexity": _CONVEX,
    "strict_convexity": _CONVEX | _STRICT,
    "positive_definiteness": {"positive definiteness": DEFINITE},
}
