"""The laws of every convex potential, stated once for an unnamed f."""

from bregkit.symbolic.checker.arithmetic.terms import Term, variable
from bregkit.symbolic.checker.statements.objects import (
    SIGNALS,
    Separable,
    expected,
    posterior,
    prior,
    signal,
)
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
    ne,
    p,
    q,
    r,
    s,
    sigma,
    t,
    u,
    v,
    w,
    x,
    y,
)
from bregkit.symbolic.checker.sums.abstract import (
    curvature,
    dual,
    f,
    finite,
    inverse,
    slope,
    smooth,
)
from bregkit.symbolic.checker.sums.claims import Relation
from bregkit.symbolic.checker.sums.derivatives import d, path
from bregkit.symbolic.checker.sums.language import delta, group

F = Separable(f, slope)
D, H, S = F.divergence, F.cross_entropy, F.score
theta = array("θ")
a, b, c = map(variable, "abc")  # Lagrange multipliers


def inside(*vectors: Vector) -> list[Relation]:
    return [gt(smooth(vector[i]), 0) for vector in vectors]


def valued(vector: Vector) -> Relation:
    return gt(finite(vector[i]), 0)


def attained(*vectors: Vector) -> list[Relation]:
    return [gt(dual(vector[i]), 0) for vector in vectors]


def curved(vector: Vector) -> Relation:
    return gt(curvature(inverse(vector[i])), 0)


def primal(name: str, slopes: Vector) -> Vector:
    return named(name, lambda i: inverse(slopes[i]))


def conjugate(slopes: Vector) -> Term:
    value = sigma(lambda i: slopes[i] * inverse(slopes[i]) - f(inverse(slopes[i])))
    return group(value, f"F*({slopes.name})")


def dual_divergence(first: Vector, second: Vector) -> Term:
    gradient = Vector("", lambda i: inverse(second[i]))
    gap = conjugate(first) - conjugate(second) - dot(gradient, first - second)
    return group(gap, f"D*({first.name}‖{second.name})")


def pushed(start: Vector, time: Term, name: str) -> Vector:
    return Vector(f"∇F({start.name}) + {name}·g", lambda i: slope(start[i]) + time * g[i])


def stepped(start: Vector, time: Term, name: str) -> Vector:
    return primal(f"Φ_{name}({start.name})", pushed(start, time, name))


def on_simplex(new: Vector, start: Vector, time: Term, multiplier: Term) -> list[Relation]:
    """That `new` is the step from `start` on the simplex, and is interior."""
    moved = eq(slope(new[i]), slope(start[i]) + time * g[i] - multiplier)
    return [*inside(new), moved, eq(mass(new), 1)]


line, flow = pushed(p, t, "t"), stepped(p, t, "t")
whole_line = pushed(p, s + t, "(s + t)")
psi = group(conjugate(line), "ψ")
curve = Vector("θ(t)", lambda i: path("θ", i, t))
orbit = primal("p", curve)
speed = sigma(lambda i: g[i] ** 2 / curvature(flow[i]))
rise = sigma(lambda i: g[i] * d(orbit[i], t))

CLAIMS = {
    "the split of the cross-entropy": claim(
        [valued(p), *inside(q)],
        eq(D(p, q), H(p, q) - F.entropy(p)),
        eq(H(q, q), F.entropy(q)),
    ),
    "the sign of the divergence": claim([valued(p), *inside(q)], ge(D(p, q), 0)),
    "the strict sign of the divergence": claim(
        [valued(p), *inside(q), ne(p[k], q[k])], gt(D(p, q), 0), fixed=(k,)
    ),
    "the expected score": claim(
        [valued(p), *inside(q), eq(mass(p), 1)],
        eq(dot(p, S(q)), -H(p, q)),
        eq(dot(p, S(q)), F.potential(p) - D(p, q)),
        le(dot(p, S(q)), F.potential(p)),
    ),
    "the honest score": claim(
        [*inside(p, q), eq(mass(p), 1)],
        eq(dot(p, S(p)), F.potential(p)),
        le(dot(p, S(q)), dot(p, S(p))),
    ),
    "the cost of any other belief": claim(
        [valued(p), *inside(q), eq(mass(p), 1), ne(p[k], q[k])],
        lt(dot(p, S(q)), F.potential(p)),
        fixed=(k,),
    ),
    "the three-point identity": claim(
        [valued(p), *inside(q, r)],
        eq(D(p, q) + D(q, r) - D(p, r), dot(F.gradient(r) - F.gradient(q), p - q)),
    ),
    "the derivatives of the divergence": claim(
        inside(p, q),
        eq(d(F.potential(p), p[k]), slope(p[k])),
        eq(d(D(p, q), p[k]), slope(p[k]) - slope(q[k])),
        eq(d(d(D(p, q), p[k]), p[j]), delta(j, k) * curvature(p[k])),
    ),
    "the value of information": claim(
        [ge(w[signal], 0), eq(sigma(w.at, SIGNALS), 1), valued(posterior(signal)), *inside(prior)],
        eq(F.information(), expected(lambda y: D(posterior(y), prior, y))),
        ge(F.information(), 0),
    ),
    "the increase of f′": claim(
        [gt(smooth(x), 0), gt(smooth(y), 0), le((slope(x) - slope(y)) * (x - y), 0)], eq(x, y)
    ),
    "the round trip": claim(
        [gt(smooth(x), 0)],
        gt(dual(slope(x)), 0),
        gt(smooth(inverse(slope(x))), 0),
        eq(inverse(slope(x)), x),
    ),
    "the Fenchel–Young inequality": claim(
        [valued(p), *attained(theta)], le(dot(theta, p) - F.potential(p), conjugate(theta))
    ),
    "the duality of divergences": claim(
        inside(p, q),
        eq(F.potential(p) + conjugate(F.gradient(p)), dot(p, F.gradient(p))),
        eq(D(p, q), dual_divergence(F.gradient(q), F.gradient(p))),
    ),
    "the derivatives of the conjugate": claim(
        [*attained(theta), curved(theta)],
        eq(d(conjugate(theta), theta[k]), inverse(theta[k])),
        eq(
            d(d(conjugate(theta), theta[k]), theta[j]),
            delta(j, k) / curvature(inverse(theta[k])),
        ),
    ),
    "the best step": claim(
        [*inside(p), gt(t, 0), *attained(line), valued(r), ne(r[k], flow[k])],
        lt(F.objective(g, t, p, r), F.objective(g, t, p, flow)),
        fixed=(k,),
    ),
    "the best step on the simplex": claim(
        [*inside(p), gt(t, 0), *on_simplex(u, p, t, a), valued(r), eq(mass(r), 1), ne(r[k], u[k])],
        lt(F.objective(g, t, p, r), F.objective(g, t, p, u)),
        fixed=(k,),
    ),
    "the composition of steps": claim(
        [*inside(p), *attained(line, whole_line)],
        eq(stepped(flow, s, "s")[k], stepped(p, s + t, "(s + t)")[k]),
        eq(stepped(p, 0 * t, "0")[k], p[k]),
    ),
    "the composition of steps on the simplex": claim(
        [
            *inside(p),
            *on_simplex(u, p, t, a),
            *on_simplex(v, u, s, b),
            *on_simplex(w, p, s + t, c),
        ],
        eq(v[k], w[k]),
    ),
    "the flow in continuous time": claim(
        [*attained(curve), curved(curve), eq(path("θ′", i, t), g[i])],
        eq(d(orbit[k], t), g[k] / curvature(orbit[k])),
        ge(rise, 0),
    ),
    "the cumulant law": claim(
        [*inside(p), *attained(line), curved(line)],
        eq(d(psi, t), dot(g, flow)),
        eq(d(d(psi, t), t), speed),
        ge(d(d(psi, t), t), 0),
    ),
}
