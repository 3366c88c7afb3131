"""Random claims about sums: nothing is proved that exact evaluation contradicts.

The search for counterexamples is left out, so that it cannot shield the checker.
BREGKIT_SUM_FUZZ sets the number of claims.
"""

import operator
import os
import random
from fractions import Fraction
from math import prod

import sympy as sp

from bregkit.symbolic.checker.readers.claims import read
from bregkit.symbolic.checker.steps import Rejected, replaying
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.sums.search.draft import Draft, Effort, by_algebra

COUNT = int(os.environ.get("BREGKIT_SUM_FUZZ", 150))
INDICES = i, j, k = sp.symbols("i j k", integer=True)
n, m, x = sp.symbols("n m x")
p, q, K = map(sp.IndexedBase, "pqK")
RANGES = [(0, n - 1)] * 4 + [(0, m - 1), (1, n), (0, 1)]
RELATIONS = {sp.Eq: operator.eq, sp.Ge: operator.ge, sp.Gt: operator.gt}


def expression(rng, scope, depth):
    if not depth:
        a, b = rng.choice(scope), rng.choice(scope)
        return rng.choice([p[a], p[a], q[a], K[a, b], sp.KroneckerDelta(a, b), x, sp.S(2)])
    kind = rng.choice(["sum"] * 4 + ["add", "mul", "mul", "square", "abs", "over"])
    if kind == "sum":  # the new index may hide one that is in use
        own = rng.choice(INDICES)
        return sp.Sum(expression(rng, [*scope, own, own], depth - 1), (own, *rng.choice(RANGES)))
    a, b = expression(rng, scope, depth - 1), expression(rng, scope, rng.randrange(depth))
    if kind == "abs":
        return sp.Abs(a - b, evaluate=False)
    return {"add": a - b, "mul": a * b, "square": a**2, "over": a / (b**2 + rng.randrange(2))}[kind]


def moves(rng, e):
    """Rewritings of one part, made with no care for whether they are right."""
    yield sp.expand_mul(e, deep=False)
    if isinstance(e, sp.Sum):
        body, limits = e.function, list(e.limits)
        own, other = limits[0][0], rng.choice(INDICES)
        yield sp.Sum(body, *reversed(limits))
        yield e.xreplace({own: other})
        yield sp.Sum(body.xreplace({own: other, other: own}), *limits)
        yield sp.Sum(body, (own, *rng.choice(RANGES)), *limits[1:])
        yield sp.Add(*(sp.Sum(part, *limits) for part in sp.Add.make_args(sp.expand_mul(body))))
        first, *others = sp.Mul.make_args(body)
        yield first * sp.Sum(sp.Mul(*others), *limits)
        yield body.xreplace({own: other})
    for factor in sp.Mul.make_args(e):
        base = factor.as_base_exp()[0]
        if isinstance(base, sp.Sum) and factor.as_base_exp()[1].is_positive and e != base:
            yield sp.Sum(base.function * (e / base), *base.limits)
    if isinstance(e, sp.Abs):
        yield e.args[0]


def parts(e):
    yield e
    for arg in (
        [e.function] if isinstance(e, sp.Sum) else e.args * (e.is_Add or e.is_Mul or e.is_Pow)
    ):
        yield from parts(arg)


def value(e, env):
    if e.is_Rational:
        return Fraction(e.p, e.q)
    if e.is_Symbol:
        return Fraction(env[e])
    if isinstance(e, sp.Sum):
        *inner, (own, lo, hi) = e.limits
        body = sp.Sum(e.function, *inner) if inner else e.function
        ends = int(value(lo, env)), int(value(hi, env)) + 1
        return sum(value(body, env | {own: at}) for at in range(*ends))
    if isinstance(e, sp.Indexed):
        return env[e.base](*(value(at, env) for at in e.indices))
    args = [value(arg, env) for arg in e.args]
    if e.is_Pow:
        return args[0] ** args[1]
    if isinstance(e, sp.KroneckerDelta):
        return Fraction(args[0] == args[1])
    return sum(args) if e.is_Add else prod(args) if e.is_Mul else abs(args[0])


def setting(rng):
    def array(least):
        entries = {}
        return lambda *at: entries.setdefault(at, Fraction(rng.randint(least, 4)))

    size = rng.randint(1, 3)
    env = {n: size, m: rng.randint(1, 3), x: rng.randint(-3, 3)}
    env |= {index: rng.randrange(size) for index in INDICES}
    return env | {p: array(0), q: array(-4), K: array(-4)}


def is_proved(relation):
    domain = {p: sp.Interval(0, sp.oo)} | dict.fromkeys(INDICES, (0, n - 1))
    try:
        with replaying():
            claim = read(relation, domain)
            Draft(Context.of(claim), (by_algebra,), Effort(10**6, 0)).finish(claim)
    except (Open, Rejected):
        return False
    return True


def test_no_proved_claim_is_contradicted():
    proved = contradicted = 0
    for seed in range(COUNT):
        rng = random.Random(seed)
        left = expression(rng, [i, j], rng.randint(2, 4))
        right = left
        for _ in range(8):
            part = rng.choice([*parts(right)])
            right = right.xreplace({part: rng.choice([*moves(rng, part)])})
            if right != left and rng.random() < 0.7:
                break
        kind = rng.choice([sp.Eq] * 4 + [sp.Ge, sp.Gt]) if left != right else sp.Ge
        if kind is not sp.Eq and (left == right or rng.random() < 0.5):
            right = sp.S.Zero
        if (left - right).has(sp.zoo, sp.nan):
            continue
        try:
            settings = [setting(rng) for _ in range(8)]
            is_true = all(RELATIONS[kind](value(left, s), value(right, s)) for s in settings)
        except ZeroDivisionError:
            is_true = False
        contradicted += not is_true
        if is_proved(kind(left, right, evaluate=False)):
            assert is_true, f"seed {seed}: {kind.__name__}({left}, {right})"
            proved += 1
    print(f"{COUNT} claims: {proved} proved, {contradicted} contradicted by evaluation")
    assert min(proved, contradicted) > COUNT // 8
