"""What a proved law of a potential says in the language of sums. These alone are not derived."""

from bregkit.symbolic.checker.statements.gradients import APART, PAIR, D, direction, form, p, q
from bregkit.symbolic.checker.statements.gradients import smooth as smooth_at
from bregkit.symbolic.checker.statements.kernels import DEFINITE
from bregkit.symbolic.checker.statements.vocabulary import claim, eq, ge, gt, k, ne, simplex, x, y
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

# F lies above its tangent plane at q, and meets it only there if it is strictly convex.
_above, _apart, _distributions = ge(D(p, q), 0), gt(D(p, q), 0), [*PAIR, *simplex(p, q)]
_CONVEX_F = {
    "the first-order condition": claim(PAIR, _above),
    "the second-order condition": claim(smooth_at(q), ge(form(q, direction), 0)),
}
_STRICT_F = {"the strict first-order condition": claim([*PAIR, APART], _apart, fixed=(k,))}

# By what grants them: a law of the declaration, or for F what that law shows.
AXIOMS = {
    "convexity": _CONVEX,
    "strict_convexity": _CONVEX | _STRICT,
    "positive_definiteness": {"positive definiteness": DEFINITE},
    "F is convex": _CONVEX_F,
    "F is strictly convex": _CONVEX_F | _STRICT_F,
    "F is convex on the simplex": {
        "the first-order condition on the simplex": claim(_distributions, _above)
    },
    "F is strictly convex on the simplex": {
        "the strict first-order condition on the simplex": claim(
            [*_distributions, APART], _apart, fixed=(k,)
        )
    },
}
