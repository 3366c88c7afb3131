"""Classical inequalities as users type them, each beside a false neighbour."""

import pytest
import sympy as sp
from sympy import Abs, Eq, exp, log, sqrt

import bregkit as bk
from bregkit.symbolic.catalogue import burg, shannon
from bregkit.symbolic.checker.readers.claims import read
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search import tactics

t, c, x, y, L = sp.symbols("t c x y L")
i, n = sp.symbols("i n", integer=True)
arrays = P, Q, R, U, V = tuple(map(sp.IndexedBase, "pqruv"))
p, q, r, u, v = (array[i] for array in arrays)
g = sp.IndexedBase("g")[i]
POSITIVE = dict.fromkeys(arrays, sp.Interval.open(0, sp.oo))


def S(body):
    return sp.Sum(body, (i, 0, n - 1))


def kl(a, b):
    return S(a * log(a / b))


def divergence(potential):
    return S(potential.divergence.subs(dict(zip(potential.symbols, (p, q), strict=False))))


def mix(a, b):
    return t * a + (1 - t) * b


UNIT = [Eq(S(p), 1), Eq(S(q), 1)]
MOMENT = Eq(S(p * g), S(q * g))
JOINT = kl(mix(p, u), mix(q, v)) <= mix(kl(p, q), kl(u, v))
PYTHAGORAS = Eq(kl(p, r), kl(p, q) + kl(q, r))
TILTED = Eq(q, r * exp(t * g + c))
SMOOTH = divergence(shannon) <= L * divergence(burg)

# Divergences of x·asinh(x/c) - √(x² + c²), of √(x² + c²), and of (x + 1)·log(x + 1).
ROOTS = sqrt(c**2 + x**2) - sqrt(c**2 + y**2)
HYPERBOLIC = x * (sp.asinh(x / c) - sp.asinh(y / c)) - ROOTS
PSEUDO_HUBER = ROOTS - y * (x - y) / sqrt(c**2 + y**2)
SHIFTED = S((p + 1) * log((p + 1) / (q + 1)) - p + q)
SCALE = {c: sp.Interval.open(0, sp.oo)}

TRUE = {
    "smooth with a parameter": ((x - y) ** 2 / (2 * c) >= HYPERBOLIC, SCALE, []),
    "pseudo-huber": ((x - y) ** 2 / (2 * c) >= PSEUDO_HUBER, SCALE, []),
    "shifted pinsker": (S(Abs(p - q)) ** 2 / (2 * n + 2) <= SHIFTED, POSITIVE, UNIT),
    "pinsker": (kl(p, q) >= S(Abs(p - q)) ** 2 / 2, POSITIVE, UNIT),
    "pinsker by a root": (S(Abs(p - q)) / 2 <= sqrt(kl(p, q) / 2), POSITIVE, UNIT),
    "log-sum": (kl(p, q) >= S(p) * log(S(p) / S(q)), POSITIVE, []),
    "named sums": (kl(p, q) >= x * log(x / y), POSITIVE, [Eq(S(p), x), Eq(y, S(q))]),
    "joint convexity": (JOINT, POSITIVE | {t: sp.Interval(0, 1)}, []),
    "donsker-varadhan": (S(p * g) <= kl(p, q) + log(S(q * exp(g))), POSITIVE, UNIT),
    "relative smoothness": (SMOOTH, POSITIVE, [p <= L, q <= L]),
    "tilted": (PYTHAGORAS, POSITIVE, [TILTED, MOMENT, *UNIT]),
    "ratio": (PYTHAGORAS, POSITIVE, [Eq(exp(t * g + c), q / r), MOMENT, *UNIT]),
    "log ratio": (PYTHAGORAS, POSITIVE, [Eq(t * g + c, log(q / r)), MOMENT, *UNIT]),
    "projection": (kl(p, r) >= kl(q, r), POSITIVE, [TILTED, MOMENT, *UNIT]),
    "from logarithms": (Eq(S(q), S(r * exp(g))), POSITIVE, [Eq(log(q), log(r) + g)]),
}
FALSE = {
    "too smooth": (0.49 * (x - y) ** 2 / c >= HYPERBOLIC, SCALE, []),
    "shifted pinsker's constant": (S(Abs(p - q)) ** 2 / (2 * n + 1) <= SHIFTED, POSITIVE, UNIT),
    "pinsker's constant": (kl(p, q) >= 0.51 * S(Abs(p - q)) ** 2, POSITIVE, UNIT),
    "log-sum reversed": (kl(p, q) <= S(p) * log(S(p) / S(q)), POSITIVE, []),
    "log-sum strictly": (kl(p, q) > S(p) * log(S(p) / S(q)), POSITIVE, []),
    "no moment": (PYTHAGORAS, POSITIVE, [TILTED, *UNIT]),
}


@pytest.mark.parametrize("name", TRUE)
def test_it_is_proved_and_replays(name):
    verdict = bk.prove_claim(*TRUE[name])
    assert verdict.status == "proved", verdict.reason
    assert bk.verify_claim(verdict.certificate, *TRUE[name]).holds


@pytest.mark.parametrize("name", FALSE)
def test_no_proof_is_found_of_a_false_neighbour(name):
    with pytest.raises(Open):  # with no look for a counterexample first
        tactics.find(read(*FALSE[name]), 0.3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((log(x) <= x,), "adding that to `given`"),
        ((log(S(p)) <= S(p), {P: sp.Interval(0, 1)}), "closed ends of the range of p"),
        ((n**2 >= n,), "treats n as real"),
        ((S(p**2) >= 0, {}, [n >= 0]), "the empty case"),
    ],
)
def test_an_unknown_names_what_to_try(arguments, words):
    verdict = bk.prove_claim(*arguments)
    assert verdict.status == "unknown" and words in verdict.reason


def test_a_refutation_names_the_symbols_that_have_no_range():
    claim = c * x**2 >= -y
    assert bk.prove_claim(claim, SCALE).reason.endswith("`given` restricts x, y.")
    assert "restricts" not in bk.prove_claim(claim, SCALE, [x < 1, y < 0]).reason


def test_limits_are_mentioned_only_where_a_side_may_have_no_value():
    gap = x / y - log(x / y) - 1
    claim = gap + sqrt(y) - 2 * sqrt(x) + x / sqrt(y) <= 1.5 * gap
    verdict = bk.prove_claim(claim, dict.fromkeys((x, y), sp.Interval.Lopen(0, 1)))
    assert (verdict.status, verdict.reason) == ("proved", "")
    assert "limit" in bk.prove_claim(x * log(x) >= x - 1, {x: sp.Interval(0, 1)}).reason
