"""The derived formulas, against mpmath's differences of F at a concrete size."""

import pickle

import mpmath as mp
import pytest
import sympy as sp
from multivariate_zoo import (
    CLOSED,
    NEGATIVE,
    POSITIVE,
    REAL,
    UNIT,
    Open,
    P,
    a,
    entropy,
    i,
    inner_mass,
    j,
    joint,
    mass,
    n,
    p,
    summed,
    total,
    x,
    y,
    z,
)
from sympy import exp, log, oo, sqrt

import bregkit as bk
from bregkit.symbolic.catalogue import multivariate as catalogue

SIZE = 3
CLOSED_FORMS = [
    catalogue.logsumexp,
    catalogue.spherical,
    catalogue.pnorm,
    catalogue.normal,
    summed(log(1 + total(exp(p))), REAL),
    summed(a * log(total(exp(p / a))), REAL, a=POSITIVE),
    summed(total(p**2) + a * mass**2, REAL, a=POSITIVE),
    summed(sqrt(1 + total(p**2)), REAL),
    summed(sqrt(total(p**4)), REAL),
    summed(total(p**a) ** (1 / a), CLOSED, a=Open(1, oo)),
    summed(entropy - mass * log(mass), CLOSED),
    summed(log(total(p**a)) / (a - 1), CLOSED, a=UNIT),
    bk.Potential("from_one", sp.Sum(p * log(p), (i, 1, n)), domain={P: CLOSED}),
    joint(log(1 + exp(x) + exp(y) + exp(z)), REAL, REAL, REAL),
    joint(-2 * sqrt(x * y) - log(-2 * y) / 2, NEGATIVE, NEGATIVE),
    joint(x**2 + y**2 + a * x * y, REAL, REAL, a=Open(-2, 2)),
    joint(x * log(x) + y * log(y) + (1 - x - y) * log(1 - x - y), UNIT, Open(0, 1 - x)),
    joint(x**2 / y + y * log(y), REAL, POSITIVE),
]
OTHERS = [
    catalogue.gamma,
    catalogue.dirichlet,
    summed(total(p**2) / mass + entropy, POSITIVE),
    bk.Potential.from_score("spherical", p / sqrt(total(P[j] ** 2, j))),
]


def inside(extent, share):
    lo, hi = extent.start, extent.end
    if lo.is_infinite:
        return 3 * share - 1 if hi.is_infinite else hi - 2 * share
    return lo + 2 * share if hi.is_infinite else lo + (hi - lo) * share


class Concrete:
    """Writes the sums out by itself, and evaluates with mpmath."""

    def __init__(self, potential):
        self.potential, self.is_summed = potential, hasattr(potential, "size")
        self.at = {s: inside(r, sp.Rational(3, 11)) for s, r in potential.params.items()}
        self.size = SIZE if self.is_summed else len(potential.domain)
        self.indices = [potential.first + k for k in range(SIZE)] if self.is_summed else None

    def point(self, *shares):
        values = {}
        ranges = [*self.potential.domain.items()] * (SIZE if self.is_summed else 1)
        for (symbol, extent), share in zip(ranges, shares, strict=False):
            values[symbol] = inside(extent, sp.Rational(share, 13)).subs(values)
            yield mp.mpf(values[symbol].p) / values[symbol].q

    def written_out(self, expr):
        def terms(body, *limits):
            for index, _, _ in limits:
                body = sp.Add(*(body.xreplace({index: k}) for k in self.indices))
            return body

        if self.is_summed:
            while inner := [s for s in expr.atoms(sp.Sum) if not s.function.has(sp.Sum)]:
                expr = expr.xreplace({s: terms(*s.args) for s in inner})
        return expr

    def function(self, expr, *vectors, free=0):
        """Of lists. A summed potential's formula has `free` indices."""
        if self.is_summed:
            expr = self.written_out(expr).xreplace({self.potential.size: SIZE})
            for index in self.potential.indices[:free]:
                expr = sp.Tuple(*(expr.xreplace({index: k}) for k in self.indices))
        symbols = [self.potential.entries(vector, SIZE) for vector in vectors]
        plain = {s: sp.Dummy() for vector in symbols for s in vector}
        expr = expr.xreplace(plain).xreplace(self.at)
        return sp.lambdify([[plain[s] for s in vector] for vector in symbols], expr, "mpmath")


def close(found, expected):
    return (
        mp.mnorm(
            mp.matrix([found] if isinstance(found, mp.mpf | int) else found)
            - mp.matrix([expected] if isinstance(expected, mp.mpf) else expected),
            1,
        )
        < 1e-20
    )


@pytest.fixture(autouse=True)
def precise():
    with mp.workdps(40):
        yield


@pytest.mark.parametrize("potential", CLOSED_FORMS + OTHERS, ids=lambda v: str(v.formula))
def test_the_derived_formulas(potential):
    at, (ps, qs, thetas) = Concrete(potential), potential.symbols
    F, size = at.function(potential.formula, potential.point), at.size
    first, second = [*at.point(2, 9, 5)], [*at.point(7, 3, 11)]

    def partial(*by):
        return mp.diff(lambda *xs: F(xs), second, [by.count(k) for k in range(size)])

    slopes = [partial(k) for k in range(size)]
    assert close(at.function(potential.mirror_map, potential.point, free=1)(second), slopes)
    hessian = [[partial(k, m) for k in range(size)] for m in range(size)]
    assert close(at.function(potential.metric, potential.point, free=2)(second), hessian)
    assert close(at.function(potential.entropy, potential.point)(first), -F(first))
    plane = F(second) + mp.fdot(slopes, first) - mp.fdot(slopes, second)
    middle = F([(s + t) / 2 for s, t in zip(first, second, strict=True)])
    for name, expected in {
        "cross_entropy": -plane,
        "divergence": F(first) - plane,
        "jensen_divergence": (F(first) + F(second)) / 2 - middle,
    }.items():
        assert close(at.function(getattr(potential, name), ps, qs)(first, second), expected), name
    rewards = [F(second) + slope - mp.fdot(slopes, second) for slope in slopes]
    assert close(at.function(potential.score, qs, free=1)(second), rewards)

    if potential in OTHERS[:3]:
        assert potential.inverse_mirror_map is None
        assert "inverse_mirror_map" in str(potential.conjugate)
        return
    back = [*mp.matrix(at.function(potential.inverse_mirror_map, thetas, free=1)(slopes))]
    assert close(at.function(potential.mirror_map, potential.point, free=1)(back), slopes)
    if bk.prove(potential, "strict_convexity")["strict_convexity"].status == "proved":
        assert close(back, second)
    legendre = mp.fdot(slopes, second) - F(second)
    assert close(at.function(potential.conjugate, thetas)(slopes), legendre)


@pytest.mark.parametrize(
    ("potential", "attained", "missed"),
    [
        (catalogue.normal, (1, 2), [(2, 1), (1, 1)]),
        (catalogue.logsumexp, ("1/2", "1/4", "1/4"), [(1, 1, 1), (1, 1, -1)]),
        (catalogue.spherical, ("1/3", "2/3", "2/3"), [(1, 1, 1), ("-1/3", "2/3", "2/3")]),
        (catalogue.pnorm, (0, -5, 2), []),
        (CLOSED_FORMS[4], ("1/4", "1/4", "1/4"), [(1, 1, 1), (-1, "1/4", "1/4")]),
        (CLOSED_FORMS[7], ("1/4", "-1/4", 0), [(1, 1, 1)]),
        (CLOSED_FORMS[7], (0, 0, 0), []),
        (summed(total(abs(p) - log(1 + abs(p))), REAL), ("1/2", "-1/2", 0), [(-2, 0, 0)]),
        (CLOSED_FORMS[13], ("1/4", "1/4", "1/4"), [(1, 1, 1), (-1, "1/4", "1/4")]),
    ],
)
def test_the_dual_domain(potential, attained, missed):
    at = Concrete(potential)

    def holds(values):
        entries = dict(
            zip(potential.entries(potential.symbols[2], SIZE), sp.S(values), strict=True)
        )
        whole = at.written_out(potential.dual_domain)
        return all(whole.xreplace({i: k}).xreplace(entries) is sp.true for k in range(SIZE))

    assert holds(attained) and not any(map(holds, missed))


@pytest.mark.parametrize(
    "potential",
    [
        summed(total(p**2) / 2 + sqrt(total(p**2)), REAL),  # its closed form also solves ‖θ‖ < 1
        summed(total(abs(p) ** 3), Open(-1, 2)),  # its negative slopes end sooner
    ],
)
def test_no_condition_is_given_that_holds_outside_the_dual_domain(potential):
    assert potential.dual and potential.dual_domain.func.__name__ == "image"


def test_the_conjugate_follows_a_branch_at_the_end_of_a_range():
    step = sp.Piecewise((1, sp.Eq(a, 0)), (0, True))
    potential = summed(total(p**2) ** 2 + step, POSITIVE, a=CLOSED)
    at, thetas = Concrete(potential), potential.symbols[2]
    conjugate = at.function(potential.conjugate.subs(a, 0), thetas)
    assert close(conjugate([mp.mpf(12)] * SIZE), mp.mpf(36 - 10))  # at p = (1, 1, 1)


def test_the_metric_is_diagonal_plus_low_rank():
    (S,), entry = catalogue.logsumexp.sums, catalogue.logsumexp.variable
    assert catalogue.logsumexp.metric_parts == (
        exp(entry) / S,
        (exp(entry),),
        sp.Matrix([-1 / S**2]),
    )


def test_a_potential_that_is_not_convex_has_no_dual():
    saddle = joint(x * y, REAL, REAL)
    assert saddle.inverse_mirror_map is saddle.conjugate is saddle.dual_domain is None


@pytest.mark.parametrize(
    "formula",
    [
        total((p - inner_mass / n) ** 2) / (n - 1),
        total(p / mass * log(p / mass)),
        sp.Sum((p - P[j]) ** 2, (i, 0, n - 1), (j, 0, n - 1)),
        total(exp(2 * p - log(inner_mass) + 1)),
        total(abs(p / (inner_mass - 9)) ** 2.5) + total(1),
        total(total(p * P[j] ** 2 + 1, j)) * total((-p / -mass) ** a),
        (total(p**a) - mass) / (a * (a - 1)) + 1,
    ],
    ids=str,
)
def test_nested_sums_are_expanded(formula):
    at = Concrete(summed(formula, POSITIVE, a=POSITIVE))
    point = [*at.point(2, 9, 5)]
    assert not any(summand.has(sp.Sum) for summand in at.potential.summands)
    assert close(at.function(at.potential.formula, P)(point), at.function(formula, P)(point))


@pytest.mark.parametrize(
    ("formula", "domain", "message"),
    [
        (total(p) + P[0], {P: REAL}, "singles out p\\[0\\]"),
        (total(p * P[i + 1]), {P: REAL}, "singles out"),
        (total(i * p), {P: REAL}, "treated alike"),
        (total(p * sp.IndexedBase("w")[i]), {P: REAL}, "must be one number"),
        (sp.Sum(p, (i, 0, 2)), {P: REAL}, "all entries"),
        (sp.Sum(p, (i, 1, n - 1)), {P: REAL}, "all entries"),
        (mass + sp.Sum(p**2, (i, 1, n)), {P: REAL}, "all entries"),
        (total(sp.Sum(p * P[j], (j, 0, i))), {P: REAL}, "all entries"),
        (total(abs(p - inner_mass)), {P: REAL}, "cannot be expanded"),
        (total(log(p / inner_mass)), {P: REAL}, "cannot be expanded"),
        (total((p + inner_mass) ** 40), {P: REAL}, "limit is 12"),
        (sp.Product(p, (i, 0, n - 1)), {P: REAL}, "plainly positive"),
        (total(a * p**2), {P: REAL}, "undeclared symbols \\(a\\)"),
        (total(sp.floor(p)), {P: REAL}, "not supported"),
        (x**2, {P: REAL}, "no Sum"),
        (total(abs(sp.IndexedBase("p", positive=True)[i])), {P: REAL}, "assumed not to be"),
        ("p", {P: REAL}, "SymPy expression"),
        (mass, {P: REAL, x: REAL}, "nothing else"),
        (x + y, {x: Open(0, y), y: UNIT}, "undeclared symbols|must be constants"),
        (x + y, {x: Open(0, 2), y: Open(0, 1 - x)}, "empty at x"),
        (x, dict.fromkeys(sp.symbols("x:13"), REAL), "limit is 12"),
    ],
)
def test_mistakes(formula, domain, message):
    with pytest.raises(bk.DeclarationError, match=f"^wrong: .*({message})"):
        bk.Potential("wrong", formula, domain=domain)


@pytest.mark.parametrize("potential", [catalogue.pnorm, catalogue.normal, OTHERS[-1]], ids=repr)
def test_a_declaration_pickles_without_what_is_derived(potential):
    before = sp.srepr(potential)
    assert potential.conjugate is not None and sp.srepr(potential) == before
    assert pickle.loads(pickle.dumps(potential)).problem == potential.problem
