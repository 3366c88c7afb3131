"""The laws of every convex potential, separable or not, stated once for an unnamed F."""

from dataclasses import dataclass

from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term, call, variable
from bregkit.symbolic.checker.statements import table
from bregkit.symbolic.checker.statements.objects import SIGNALS, expected, signal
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
    n,
    named,
    ne,
    s,
    sigma,
    simplex,
    t,
)
from bregkit.symbolic.checker.sums.abstract import COORDINATE, CURVE, interior, regular
from bregkit.symbolic.checker.sums.claims import Claim, Relation
from bregkit.symbolic.checker.sums.derivatives import d, differentiate, path
from bregkit.symbolic.checker.sums.language import delta, entry, group
from bregkit.symbolic.checker.sums.notation import text


@dataclass(frozen=True)
class Point(Vector):
    term: Term  # the number that names it


def point(term: Term) -> Point:
    return Point(text(term), lambda i: call(COORDINATE, term, n, i), term)


p, q, r, u, v, w = (point(variable(name)) for name in "pqruvw")
a, b, c = map(variable, "abc")  # Lagrange multipliers
weight, direction = array("w"), array("z")


def inside(*points: Point) -> list[Relation]:
    return [gt(interior(x.term, n), 0) for x in points]


def smooth(*points: Point) -> list[Relation]:
    return [gt(regular(x.term, n), 0) for x in points]


def F(p: Point) -> Term:
    return call("F", p.term, n)


def slope(p: Point) -> Vector:
    return Vector(f"∇F({p.name})", lambda i: call("∇F", p.term, n, i))


def metric(p: Point, i: Term, j: Term) -> Term:
    return call("G", p.term, n, i, j)


def form(p: Point, z: Vector) -> Term:
    """zᵀG(p)z"""
    return sigma(lambda i: z[i] * sigma(lambda j: metric(p, i, j) * z[j]))


def H(p: Point, q: Point) -> Term:
    return group(-F(q) - dot(slope(q), p - q), "H({}, {})", p.term, q.term)


def D(p: Point, q: Point) -> Term:
    return group(F(p) - F(q) - dot(slope(q), p - q), "D({}‖{})", p.term, q.term)


def S(q: Point) -> Vector:
    return named(f"S({q.name})", lambda i: F(q) + slope(q)[i] - dot(slope(q), q))


def conjugate(p: Point) -> Term:
    return group(dot(slope(p), p) - F(p), "F*(∇F({}))", p.term)


def stepped(new: Point, start: Point, time: Term, multiplier: Term) -> list[Relation]:
    """That `new` is the step from `start`. One with a multiplier is on the simplex."""
    moved = eq(slope(new)[i], slope(start)[i] + time * g[i] - multiplier)
    return [*smooth(new), moved, *([] if multiplier is ZERO else [eq(mass(new), 1)])]


def objective(new: Point) -> Term:
    return dot(g, new) - D(new, p) / t


def _best_step(multiplier: Term, *rival: Relation) -> Claim:
    given = [*smooth(p), gt(t, 0), *stepped(u, p, t, multiplier), *inside(r), *rival]
    return claim([*given, ne(r[k], u[k])], lt(objective(r), objective(u)), fixed=(k,))


def _composition(a: Term, b: Term, c: Term) -> Claim:
    steps = [*stepped(u, p, t, a), *stepped(v, u, s, b), *stepped(w, p, s + t, c)]
    return claim([*smooth(p), *steps], eq(v[k], w[k]), fixed=(k,))


def posterior(y: Term) -> Point:
    return point(entry("r", y))


def solved(vector: Vector) -> Vector:
    return Vector("", lambda i: sigma(lambda j: entry("G⁻¹", i, j) * vector[j]))


def undone(i: Term, j: Term) -> Relation:
    return eq(sigma(lambda k: entry("G⁻¹", i, k) * metric(orbit, k, j)), delta(i, j))


# Along any smooth curve p(t), `rate` is the derivative of ∇F.
orbit, velocity = point(call(CURVE, t)), Vector("p′(t)", lambda i: path("p′", i, t))
rate = named("∂/∂t ∇F(p(t))", lambda i: differentiate(slope(orbit)[i], t))
_invertible = [*smooth(orbit), undone(i, j)]
_pushed = [*_invertible, eq(rate[i], g[i])]

information = group(expected(lambda y: F(posterior(y))) - F(p), "V")
_signals = [ge(weight[signal], 0), eq(sigma(weight.at, SIGNALS), 1), *inside(posterior(signal))]
mean = Vector("", lambda i: expected(lambda y: posterior(y)[i]))

PAIR, APART = [*inside(p), *smooth(q)], ne(p[k], q[k])

CLAIMS = {
    "the cross-entropy of F": claim(
        PAIR, eq(D(p, q), H(p, q) + F(p)), eq(H(q, q), -F(q)), ge(D(p, q), 0)
    ),
    "the strict sign of the divergence of F": claim([*PAIR, APART], gt(D(p, q), 0), fixed=(k,)),
    "the honest score of F": claim([*smooth(p), eq(mass(p), 1)], eq(dot(p, S(p)), F(p))),
    "the expected score of F": claim(
        [*PAIR, eq(mass(p), 1)], eq(dot(p, S(q)), -H(p, q)), le(dot(p, S(q)), F(p))
    ),
    "the expected score of F on the simplex": claim(
        [*PAIR, *simplex(p, q)], eq(dot(p, S(q)), F(p) - D(p, q)), le(dot(p, S(q)), F(p))
    ),
    "the cost of a lie under F": claim(
        [*PAIR, eq(mass(p), 1), APART], lt(dot(p, S(q)), F(p)), fixed=(k,)
    ),
    "the cost of a lie under F on the simplex": claim(
        [*PAIR, *simplex(p, q), APART], lt(dot(p, S(q)), F(p)), fixed=(k,)
    ),
    "the three-point identity of F": claim(
        [*inside(p), *smooth(q, r)],
        eq(D(p, q) + D(q, r) - D(p, r), dot(slope(r) - slope(q), p - q)),
    ),
    "the gradient of the divergence of F": claim(
        smooth(orbit, q), eq(d(D(orbit, q), t), dot(slope(orbit) - slope(q), velocity))
    ),
    "the Hessian of the divergence of F": claim(
        [*smooth(orbit, q), eq(orbit.term, q.term)],
        eq(d(d(D(orbit, q), t), t), form(q, velocity)),
        ge(form(q, velocity), 0),
    ),
    "the value of information under F": claim(
        [*_signals, *smooth(p), eq(p[i], mean[i])],
        eq(information, expected(lambda y: D(posterior(y), p))),
        ge(information, 0),
    ),
    "the Fenchel–Young inequality of F": claim(PAIR, le(dot(slope(q), p) - F(p), conjugate(q))),
    "the dual divergence of F": claim(
        smooth(p, q), eq(D(p, q), conjugate(q) - conjugate(p) - dot(p, slope(q) - slope(p)))
    ),
    "the derivatives of the conjugate of F": claim(
        _invertible,
        eq(d(conjugate(orbit), t), dot(orbit, rate)),
        eq(d(orbit[k], t), solved(rate)[k]),
    ),
    "the best step under F": _best_step(ZERO),
    "the best step under F on the simplex": _best_step(a, eq(mass(r), 1)),
    "the composition of steps under F": _composition(ZERO, ZERO, ZERO),
    "the composition of steps under F on the simplex": _composition(a, b, c),
    "the flow of F": claim(_pushed, eq(d(orbit[k], t), solved(g)[k]), ge(dot(g, velocity), 0)),
    "the cumulants of F": claim(
        _pushed,
        eq(d(conjugate(orbit), t), dot(g, orbit)),
        eq(d(dot(g, orbit), t), dot(g, solved(g))),
        ge(d(dot(g, orbit), t), 0),
    ),
}

_GRANTED = {"convexity": "F is convex", "strict_convexity": "F is strictly convex"}


def _entry(premise: str, *claims: str) -> Entry:
    return Entry(claims, premise, _GRANTED[premise])


_HONEST, _CROSS = "the honest score of F", "the cross-entropy of F"
PROPERNESS = _entry("convexity", _CROSS, _HONEST, "the expected score of F")
STRICT_PROPERNESS = _entry(
    "strict_convexity",
    "the strict sign of the divergence of F",
    _HONEST,
    "the cost of a lie under F",
)
# No law is the premise of these two: the rule that replays one shows what is granted to it.
ON_SIMPLEX = Entry(
    (_HONEST, "the expected score of F on the simplex"), granted="F is convex on the simplex"
)
STRICT_ON_SIMPLEX = Entry(
    ("the cost of a lie under F on the simplex",), granted="F is strictly convex on the simplex"
)
_PARTS = {
    "cross_entropy": (_CROSS,),
    "three_point": ("the three-point identity of F",),
    "divergence_derivatives": (
        "the gradient of the divergence of F",
        "the Hessian of the divergence of F",
    ),
    "value_of_information": ("the value of information under F",),
    "duality": (
        "the Fenchel–Young inequality of F",
        "the dual divergence of F",
        "the derivatives of the conjugate of F",
    ),
    "mirror_step": ("the best step under F", "the best step under F on the simplex"),
    "semigroup": (
        "the composition of steps under F",
        "the composition of steps under F on the simplex",
    ),
    "natural_gradient": ("the flow of F",),
    "cumulants": ("the cumulants of F",),
}
OF_ANY_POTENTIAL = {
    name: _entry(table.OF_POTENTIALS[name].premise, *claims) for name, claims in _PARTS.items()
}
