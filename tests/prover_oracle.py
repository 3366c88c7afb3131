"""Random potentials, and an opinion on the prover's verdicts from mpmath alone."""

import json
import random
from itertools import pairwise
from pathlib import Path

import mpmath as mp
import sympy as sp

import bregkit as bk

x, a, b = sp.symbols("x a b")


def declare(formula, lo="0", hi="oo", name="example", options=None, **params):
    """From text. A parameter's range is written as "(0, 1]"."""

    def interval(text):
        ends = map(sp.sympify, text[1:-1].split(","))
        return sp.Interval(*ends, text[0] == "(", text[-1] == ")")

    return bk.Potential(
        name,
        sp.sympify(formula),
        domain={x: interval(f"({lo},{hi})")},
        params={sp.Symbol(key): interval(text) for key, text in params.items()},
        **(options or {}),
    )


class OutOfReach(Exception):
    """mpmath would take too long."""


def _tame(function):
    def guarded(u):
        if abs(u) > 3000:
            raise OutOfReach
        return function(u)

    return guarded


def _power(base, exponent):
    if base and abs(exponent * mp.log(abs(base))) > 1e5:
        raise OutOfReach
    return base**exponent


def _loggamma(u):
    """Far out, where mpmath needs no table, which takes it seconds to make at 1,000 digits."""
    shift = mp.mp.dps * (mp.mp.dps > 500 and 0 < u < 1000)
    return mp.loggamma(u + shift) - mp.log(mp.fprod(u + k for k in range(shift)))


_MP = {name: _tame(getattr(mp, name)) for name in ("exp", "sinh", "cosh", "erf", "erfc")}
_MP |= {"Abs": abs, "Max": max, "Min": min, "Pow": _power, "LambertW": mp.lambertw}
_MP |= {"Add": lambda *terms: mp.fsum(terms), "Mul": lambda *terms: mp.fprod(terms)}
_MP |= {"And": lambda *parts: all(parts), "Or": lambda *parts: any(parts), "re": mp.re}
_MP |= {"polygamma": lambda n, u: mp.psi(int(n), u), "loggamma": _loggamma}


def value(expr, point):
    """At the current precision. Raises ValueError where any part is not real."""
    if expr.is_Symbol:
        return point[expr.name]
    if expr.is_Rational:
        return mp.mpf(expr.p) / expr.q
    if expr in (sp.oo, -sp.oo):
        return mp.mpf(float(expr))
    if not expr.args:
        return bool(expr) if expr in (sp.true, sp.false) else mp.mpmathify(expr.n(mp.mp.dps))
    if isinstance(expr, sp.Piecewise):
        return next(value(branch, point) for branch, test in expr.args if value(test, point))
    args = [value(arg, point) for arg in expr.args]
    if expr.is_Relational:
        return bool(expr.func(int(mp.sign(args[0] - args[1])), 0))
    if isinstance(expr, sp.LambertW):
        args[1:] = map(int, args[1:])
    result = (_MP.get(type(expr).__name__) or getattr(mp, type(expr).__name__))(*args)
    if isinstance(result, mp.mpc):
        if result.imag:
            raise ValueError(f"{expr} is not real")
        return result.real
    return result


def inside(lo, hi, rng, reach=9):
    """A random point, often very near an end or very far out."""
    odds = mp.mpf(10) ** (rng.uniform(-1, 1) * rng.choice([1, 1, min(2, reach), reach]))
    if mp.isinf(lo):
        return odds - 1 / odds if mp.isinf(hi) else hi - odds
    return lo + odds if mp.isinf(hi) else lo + (hi - lo) * odds / (1 + odds)


def setting(potential, rng, reach=4):
    """Random parameters, and the ends of the domain there."""
    point = {
        symbol.name: inside(value(r.start, {}), value(r.end, {}), rng, reach)
        for symbol, r in potential.params.items()
    }
    return point, value(potential.interval.start, point), value(potential.interval.end, point)


def _chord_excess(potential, point, three):
    """How far the middle point lies above the chord, beyond what rounding explains."""
    (u, v, w), name = three, potential.variable.name
    f = [value(potential.formula, point | {name: t}) for t in three]
    if not all(map(mp.isfinite, f)):
        raise OutOfReach
    noise = (1 + sum(map(abs, f))) * mp.mpf(10) ** (-mp.mp.dps // 2)
    return f[1] - (f[0] * (w - v) + f[2] * (v - u)) / (w - u) - noise


def against_convexity(potential, rng, settings=6, points=40):
    """Three points that break the chord inequality, or one where the formula is not real."""
    with mp.workdps(120):
        for _ in range(settings if potential.params else 1):
            point, lo, hi = setting(potential, rng)
            grid = sorted(inside(lo, hi, rng) for _ in range(points * (1 if point else 3)))
            wide = zip(grid, grid[1:], grid[2:], strict=False)
            tight = ((u, u + (v - u) / 10**6, u + (v - u) / 500_000) for u, v in pairwise(grid))
            for three in (*wide, *tight):
                for digits in (120, 4000):  # only a fault that survives more digits counts
                    try:
                        with mp.workdps(digits):
                            if _chord_excess(potential, point, three) <= 0:
                                break
                    except (OutOfReach, ZeroDivisionError):
                        break
                    except ValueError:
                        continue
                else:
                    return point, three
    return None


def witness_is_genuine(potential, verdict):
    """Whether mpmath confirms a counterexample; None if it is out of mpmath's reach."""
    name, (p, q, _) = potential.variable.name, potential.symbols
    with mp.workdps(1000):
        point = {key: value(exact, {}) for key, exact in verdict.witness.items()}

        def f(t):
            return value(potential.formula, point | {name: t})

        try:
            if p.name in point:
                u, v = point[p.name], point[q.name]
                h = mp.mpf(10) ** -300
                gap = f(u) - f(v) - (f(v + h) - f(v - h)) / (2 * h) * (u - v)
                noise = mp.mpf(10) ** -400 * (1 + abs(f(u)) + abs(f(v)))
                return u != v and gap < (noise if "= 0" in verdict.reason else 0)
            moving = next((n for n in point if f"in {n} at" in verdict.reason), name)
            near = [point | {moving: point[moving] + s * mp.mpf(10) ** -200} for s in (1, -1)]
            values = [value(potential.formula, at) for at in near]
            if "pole" in verdict.reason:
                return max(map(abs, values)) > 5
            return abs(values[0] - values[1]) > 1e-50 or abs(values[0] - f(point[name])) > 1e-50
        except OutOfReach:
            return None
        except (ValueError, StopIteration):
            return p.name not in point


def judge(potential, rng, effort=1):
    """The verdict on strict convexity, and whether mpmath contradicts any verdict."""
    report = bk.prove(potential, only=["convexity", "strict_convexity"], effort=effort)
    wrong = any(
        v.status == "refuted" and witness_is_genuine(potential, v) is False for v in report.values()
    )
    if report["convexity"].status == "proved":
        wrong = wrong or against_convexity(potential, rng) is not None
    return report["strict_convexity"], wrong


# Convex functions on each of three domains; a range goes with each parameter used.
_LINE = """x**2; x**4; exp(x); exp(-x); cosh(x); log(cosh(x)); log(1+exp(x)); sqrt(1+x**2);
x*asinh(x)-sqrt(1+x**2); x*atan(x)-log(1+x**2)/2; Abs(x)**3; exp(x**2); Abs(x)-log(1+Abs(x));
x*erf(x)+exp(-x**2)/sqrt(pi); Max(0,x)**2; exp(a*x); sqrt(a+x**2); Abs(x)**(1+a); x**2/2+cos(x)"""
_HALF_LINE = """x*log(x); -log(x);
-sqrt(x); 1/x; x**2; x**3; x**(3/2); (x-1)*log(x); exp(x); exp(-x);
x*log(x)-(1+x)*log(1+x); (1+x)*log(1+x); -log(1+x); loggamma(x); sqrt(1+x**2); -atan(x); x**x;
-log(1-exp(-x)); (x-1)**2/(x+1); log(1+exp(x)); -x**(1/3); x**(1+a); -x**b; (x**b-x)/(b-1); x**-a"""
_UNIT = """x*log(x)+(1-x)*log(1-x); -log(x)-log(1-x); -sqrt(x*(1-x)); -sin(pi*x); x*log(x); x**2;
(1-x)*log(1-x); -sqrt(x); -sqrt(1-x**2); x*asin(x)+sqrt(1-x**2); 1/(1-x); x**4; exp(x); -log(x);
-log(cos(x)); x*atanh(x); -x**b-(1-x)**b; x**(1+a); -log(sin(pi*x)); tan(x); sqrt(x**2+(1-x)**2)"""
_KNOWN = {("-oo", "oo"): _LINE, ("0", "oo"): _HALF_LINE, ("0", "1"): _UNIT}
_RANGES = {"a": "(0, oo)", "b": "(0, 1)"}


def _declared(formula, ends):
    used = {key: text for key, text in _RANGES.items() if sp.Symbol(key) in formula.free_symbols}
    return declare(formula, *ends, **used)


def mixture(rng):
    """A sum or a difference of known convex functions. Most are differences."""
    ends, known = rng.choice(list(_KNOWN.items()))
    parts = [
        sp.sympify(text.strip()) for text in rng.sample(known.split(";"), rng.choice([2, 3, 3]))
    ]
    weights = [sp.Rational(rng.choice([1, 1, 2, 3, 5]), rng.choice([1, 1, 2])) for _ in parts]
    if rng.random() < 0.8:
        weights[-1] /= -rng.choice([1, 2, 4, 10])
    return _declared(sum(w * part for w, part in zip(weights, parts, strict=True)), ends)


_UNARY = [sp.exp, sp.log, sp.sqrt, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.atan]
_UNARY += [sp.asinh, sp.asin, sp.acos, sp.acosh, sp.atanh, sp.erf, sp.erfc, sp.loggamma]
_UNARY += [sp.LambertW, sp.Abs, sp.Abs, sp.exp, sp.log, lambda u: 1 / u, lambda u: u**2]


def tree(rng, depth):
    if not depth or rng.random() < 0.15:
        c = sp.Rational(rng.randint(-4, 4), rng.randint(1, 3))
        return rng.choice([x, x, x, x + c, c * x + 1, -x, a * x, x - b])
    u, v = tree(rng, depth - 1), tree(rng, depth - 1)
    return rng.choice(
        [lambda: rng.choice(_UNARY)(u)] * 7
        + [lambda: u + v, lambda: u - v, lambda: u * v, lambda: u / v, lambda: sp.Max(u, v)]
        + [lambda: u ** rng.choice([3, -2, sp.Rational(3, 2), sp.Rational(1, 3), a, b])]
        + [lambda: sp.Piecewise((u, x < sp.Rational(rng.randint(-2, 3), 2)), (v, True))]
    )()


def wild(rng):
    """A random formula on a random interval, often with a parabola added to make it convex."""
    ends = rng.choice([*_KNOWN, ("1", "oo"), ("-1", "1"), ("1/3", "2"), ("-oo", "0"), ("1", "3")])
    while True:
        try:
            formula = tree(rng, rng.choice([1, 2, 2, 3])) + rng.choice([0, 0, 1, 3, 20]) * x**2
            return _declared(formula, ends)
        except (ValueError, TypeError):  # SymPy made it complex
            continue


def stream(kind, seed, count):
    for index in range(count):
        rng = random.Random(f"{seed}/{index}")
        yield kind(rng), rng


def listed(path):
    """(label, potential) for each line `label | formula | lo | hi | a (0, 1] | ...` of a file."""
    for line in path.read_text().splitlines():
        if line and not line.startswith("#"):
            label, formula, lo, hi, *ranges = line.split(" | ")
            yield label, declare(formula, lo, hi, **dict(r.split(" ", 1) for r in ranges))


def reference_cases():
    """(entry, potential) for each entry of cases/potentials.json."""
    document = json.loads((Path(__file__).parent / "cases" / "potentials.json").read_text())
    [entries] = [part for part in document.values() if isinstance(part, list)]
    for entry in entries:
        ranges = {key: f"({lo},{hi})" for key, (lo, hi) in entry["params"].items()}
        yield entry, declare(entry["phi"], *entry["domain"], name=entry["name"], **ranges)
