"""The laws of every convex potential, separable or not, stated once for an unnamed F.

F and ∇F at each point are unrelated unknowns. The hypotheses tie them together: by `above` and
`apart`, which convexity and strict convexity grant, and by the chain rule along a smooth curve.
"""

from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, variable
from bregkit.symbolic.checker.statements import table
from bregkit.symbolic.checker.statements.objects import SIGNALS, expected, posterior, prior, signal
from bregkit.symbolic.checker.statements.table import Entry
from bregkit.symbolic.checker.statements.vocabulary import (
    Vector,
    array,
    claim,
    dot,
    eq,
    g,
    ge,
    gt,
    i,
    j,
    k,
    le,
    lt,
    mass,
    named,
    p,
    q,
    r,
    s,
    sigma,
    t,
    u,
    v,
    w,
)
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.derivatives import d, path
from bregkit.symbolic.checker.sums.language import delta, entry, group

a, b, c, epsilon = map(variable, "abcε")


def F(p: Vector) -> Term:
    return variable(f"F({p.name})")


def slope(p: Vector) -> Vector:
    return array(f"∇F({p.name})")


def H(p: Vector, q: Vector) -> Term:
    return group(-F(q) - dot(slope(q), p - q), f"H({p.name}, {q.name})")


def D(p: Vector, q: Vector) -> Term:
    return group(F(p) - F(q) - dot(slope(q), p - q), f"D({p.name}‖{q.name})")


def S(q: Vector) -> Vector:
    return named(f"S({q.name})", lambda i: F(q) + slope(q)[i] - dot(slope(q), q))


def conjugate(p: Vector) -> Term:
    return group(dot(slope(p), p) - F(p), f"F*(∇F({p.name}))")


def above(p: Vector, q: Vector) -> Relation:
    """A convex F lies above its tangent plane."""
    return ge(D(p, q), 0)


def apart(p: Vector, q: Vector) -> list[Relation]:
    """For a strictly convex F there is such an ε, for each p, q and k."""
    return [gt(epsilon, 0), ge(D(p, q), epsilon * (p[k] - q[k]) ** 2)]


def stepped(new: Vector, start: Vector, time: Term, multiplier: Term) -> Relation:
    return eq(slope(new)[i], slope(start)[i] + time * g[i] - multiplier)


def objective(new: Vector) -> Term:
    return dot(g, new) - D(new, p) / t


def learned(y: Term) -> Term:
    gap = entry("F(r)", y) - F(prior) - dot(slope(prior), posterior(y) - prior)
    return group(gap, "D(r[{}]‖p)", y)


def _curve(name: str) -> Vector:
    return Vector(f"{name}(t)", lambda i: path(name, i, t))


def times(matrix: str, vector: Vector) -> Vector:
    return Vector("", lambda i: sigma(lambda j: entry(matrix, i, j) * vector[j]))


def undone(i: Term, j: Term) -> Relation:
    return eq(sigma(lambda k: entry("G⁻¹", i, k) * entry("G", k, j)), delta(i, j))


def bent(i: Term) -> Relation:
    return eq(rate[i], times("G", velocity)[i])


# Along a smooth curve p(t), F is φ(t) and ∇F is θ(t). G is the Hessian at p(t).
orbit, velocity, theta, rate = map(_curve, ("p", "p′", "θ", "θ′"))
height, bend = path("φ", ZERO, t), dot(velocity, times("G", velocity))
chain_rule = [eq(path("φ′", ZERO, t), dot(theta, velocity)), bent(i)]
pushed = [*chain_rule, undone(i, j), ge(bend, 0), eq(rate[i], g[i])]
psi = group(dot(theta, orbit) - height, "F*(θ(t))")
information = group(expected(lambda y: entry("F(r)", y)) - F(prior), "V")
_three_steps = [stepped(u, p, t, a), stepped(v, u, s, b), stepped(w, p, s + t, c)]

CLAIMS = {
    "the expected score of any potential": claim(
        [above(p, q), eq(mass(p), 1)],
        eq(dot(p, S(q)), -H(p, q)),
        eq(dot(p, S(p)), F(p)),
        le(dot(p, S(q)), F(p)),
    ),
    "the cost of a lie to any potential": claim(
        [gt(D(p, q), 0), eq(mass(p), 1)], gt(H(p, q), H(p, p)), lt(dot(p, S(q)), F(p))
    ),
    "the cross-entropy of any potential": claim(
        [above(p, q)], eq(D(p, q), H(p, q) + F(p)), eq(H(p, p), -F(p)), ge(H(p, q), H(p, p))
    ),
    "the three points of any potential": claim(
        [], eq(D(p, q) + D(q, r) - D(p, r), dot(slope(r) - slope(q), p - q))
    ),
    "the derivatives of any divergence": claim(
        chain_rule,
        eq(d(height - F(q) - dot(slope(q), orbit - q), t), dot(theta - slope(q), velocity)),
        eq(d(theta[k] - slope(q)[k], t), times("G", velocity)[k]),
    ),
    "the value of information to any potential": claim(
        [ge(w[signal], 0), eq(sigma(w.at, SIGNALS), 1), ge(learned(signal), 0)],
        eq(information, expected(learned)),
        ge(information, 0),
    ),
    "the conjugate of any potential": claim(
        [above(p, q)],
        le(dot(slope(q), p) - F(p), conjugate(q)),
        eq(D(p, q), conjugate(q) - conjugate(p) - dot(p, slope(q) - slope(p))),
    ),
    "the derivatives of any conjugate": claim(
        [*chain_rule, undone(i, j)],
        eq(d(psi, t), dot(orbit, rate)),
        eq(d(orbit[k], t), times("G⁻¹", rate)[k]),
    ),
    # Off the simplex the multipliers a, b and c are zero; on it, all masses are one.
    "the best step of any potential": claim(
        [gt(t, 0), stepped(u, p, t, a), eq(a * mass(r - u), 0), gt(D(r, u), 0)],
        lt(objective(r), objective(u)),
    ),
    "the composition of the steps of any potential": claim(
        [*_three_steps, eq((a + b - c) * mass(v - w), 0), above(w, v), *apart(v, w)],
        eq(v[k], w[k]),
        fixed=(k,),
    ),
    "the flow of any potential": claim(
        pushed, eq(d(orbit[k], t), times("G⁻¹", g)[k]), ge(dot(g, velocity), 0)
    ),
    "the cumulants of any potential": claim(
        pushed,
        eq(d(psi, t), dot(g, orbit)),
        eq(d(dot(g, orbit), t), dot(g, times("G⁻¹", g))),
        ge(d(dot(g, orbit), t), 0),
    ),
}

_CROSS = "the cross-entropy of any potential"
PROPERNESS = Entry((_CROSS, "the expected score of any potential"))
STRICTNESS = Entry(("the cost of a lie to any potential",))
_PARTS = {
    "cross_entropy": (_CROSS,),
    "three_point": ("the three points of any potential",),
    "divergence_derivatives": ("the derivatives of any divergence",),
    "value_of_information": ("the value of information to any potential",),
    "duality": ("the conjugate of any potential", "the derivatives of any conjugate"),
    "mirror_step": ("the best step of any potential",),
    "semigroup": ("the composition of the steps of any potential",),
    "natural_gradient": ("the flow of any potential",),
    "cumulants": ("the cumulants of any potential",),
}
OF_ANY_POTENTIAL = {
    name: table.OF_POTENTIALS[name]._replace(claims=claims) for name, claims in _PARTS.items()
}
