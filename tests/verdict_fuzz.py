"""Random inputs of every kind, proved with the veto off and then sampled as typed.

python tests/verdict_fuzz.py [--seed S] [--first K] [--count N] [--kind KIND]

An input is Python source, so a contradiction is printed as something to paste. Input k of a seed is
the same in every run, so --first resumes one. Each certificate is also replayed for a slightly
different input, and sampled there if it passes.
"""

import argparse
import random
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from unittest import mock

import sympy as sp

import bregkit as bk
from bregkit.symbolic import objections
from bregkit.symbolic.checker import certificate, timeout
from bregkit.symbolic.checker.readers.matrix_language import MatrixFunction
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.sums.stated import StatedClaim
from bregkit.symbolic.veto.claims import ClaimVeto
from bregkit.symbolic.veto.declarations import TESTS, Veto

EFFORT, WORK = 0.03, 5000  # of the search and of the samples: many inputs teach more than hard ones
SECONDS = 1.5  # of processor time, for one input
REFUSALS = (TypeError, ValueError, ZeroDivisionError, NotImplementedError)  # SymPy's too

NAMES = {name: getattr(sp, name) for name in sp.__all__} | {"bk": bk, "I": sp.Interval}
NAMES |= {
    s.name: s for s in (*sp.symbols("x y a b p q r w"), *sp.symbols("i j k m n", integer=True))
}
NAMES |= {name: sp.IndexedBase(name.lower()) for name in "PQW"}
NAMES |= {name: sp.MatrixSymbol(name, NAMES["n"], NAMES["n"]) for name in "XAB"}
NAMES |= {"v": sp.MatrixSymbol("v", NAMES["n"], 1), "J": (NAMES["j"], 0, NAMES["n"] - 1)}
NAMES |= {"half": sp.S.Half, "MatrixFunction": MatrixFunction}


class Grammar:
    """Most of an input is something that can be proved, and a part of it is odd."""

    def __init__(self, rng, oddities):
        self.rng = rng
        self.focus = self.one(oddities)

    def odd(self, oddity):
        """Often if it is this input's focus and else seldom, so that no refusal hides a fault."""
        return self.chance(FOCUS[oddity] if oddity == self.focus else FOCUS[oddity] / 10)

    def one(self, options):
        """One of the options between semicolons."""
        return self.rng.choice(options.split(";")).strip()

    def chance(self, share):
        return self.rng.random() < share

    def number(self):
        return self.one("0; 1; 1; 2; 3; -1; half; 0.25; Rational(3, 2)")

    def condition(self, u, depth=1):
        if depth and self.chance(0.25):
            first, second = self.condition(u, 0), self.condition(self.one(f"{u}; a; b"), 0)
            return self.one(f"And({first}, {second}); Or({first}, {second}); Not({first})")
        left = self.one(f"{u}; {u}; {u}; {u}; a; {u}**2; {u}**3 + {u}; log({u}); sqrt({u}); 1/{u}")
        right = self.one("0; 0; 1; half; a")
        return f"{self.one('Lt; Le; Gt; Ge; Eq; Ne')}({left}, {right})"

    def tree(self, u, depth):
        if not depth:
            return self.one(f"{u}; {u}; {u}; ({u} - 1); (1 - {u}); (a*{u}); ({u} + b); (-{u})")
        s, t = self.tree(u, depth - 1), self.tree(u, depth - 1)
        function = self.one(
            "exp; log; sqrt; Abs; Abs; sin; cos; tan; cosh; sinh; tanh; atan; asin; acos; asinh;"
            "acosh; atanh; erf; erfc; loggamma; LambertW; acot; asec; coth; sech"
        )
        return self.one(
            f"{function}({s}); {function}({s}); {function}({s}); ({s} + {t}); ({s} - {t}); {s}*{t};"
            f"({s})/({t}); Max({s}, {t}); Min({s}, {self.number()}); Max(0, {s})**a;"
            f"({s})**{self.one('2; 3; -1; half; 1.5; a; (1 + a)')};"
            f"Piecewise(({s}, {self.condition(u)}), ({t}, True))"
        )

    def weight(self):
        """In the parameters alone, and often singular or zero at a corner."""
        if self.chance(0.1):
            return self.tree("a", 1)
        if self.chance(0.55):
            small = "a; b; sqrt(a); sqrt(b); a*b; (a + b); a**2; Abs(b); sin(a); log(1 + b)"
            s, t = self.one(small), self.one(small)
            core = self.one(
                f"({s})**({t}); ({s})**({t}); {s}/({s} + {t}); exp(-1/({s})); {s}/(a + b)**2"
            )
            return self.one(f"(1 - {core} + a + b); (1 - {core} + a + b); (1 + {core}); {core}")
        return self.one(
            "1; 1; 1; 1; 1; 2; -1; a; (1 - a); (a + b); a*b; a**b; (1 - a**b); sqrt(a); a**a;"
            "(1 - a**sqrt(b) + a + b); (1 + a/(a + b)); (1 + exp(-1/a)); Abs(a - b);"
            "Max(a, b); (a - half)**2; sin(a)/a; (1 - b**Abs(a)); acos(a);"
            "(1 - 0**a); (2 - b**(a*b)); (1 + a*log(a));"
            f"Piecewise(({self.number()}, {self.condition('a')}), (1, True))"
        )

    def twisted(self, f, u):
        """With a weight, a further term, or a branch."""
        if self.odd("weights"):
            f = f"{self.weight()}*({f})"
        if self.odd("terms"):
            f = f"({f} + {self.tree(u, self.rng.choice([1, 1, 2]))})"
        if self.odd("points"):
            at, c = self.one("0; 0; 0; 0; 1; half; a"), self.one("0; 0; 1; -1; 2")
            there = self.one(f"Eq({u}, {at}); Le({u}, {at}); Eq({u}, {at}) & (a > half)")
            root = self.one("a**5 + a, 1; a**2, half; a**3 + a, half")
            f = self.one(
                f"Piecewise(({c}, {there}), ({f}, True));"
                f"Piecewise(({f}, {u} > {at}), ({c}, True));"
                f"Piecewise(({f}, Ne({u}, {at})), ({c}, True));"
                f"Piecewise(({c}, Eq({u}, {at}) & Eq({root})), ({f}, True))"
            )
        if self.odd("branches"):
            test, other, c = self.condition(u), self.condition(u), self.number()
            guard = self.one(f"{u}; {u}**3 + {u}")  # for a later test that is real only beyond it
            f = self.one(
                f"Piecewise(({c}, {test}), ({f}, True)); Piecewise(({f}, {test}), ({c}, True));"
                f"Piecewise(({f}, {test}), ({self.one(f'{c}; {f}')}, {other}));"
                f"Piecewise((0, {guard} <= 0), ({c}, {other}), ({f}, True));"
                f"Piecewise((0, {test}), (0, {other}), ({f}, True)); Max({f}, {c})"
            )
        return f

    def convex(self, u):
        f = self.one(
            "U**2; U**2; U**4; exp(U); U*log(U); -log(U); -sqrt(U); Abs(U); U**2 - Abs(U); cosh(U);"
            "(U**a - U)/(a - 1); U**(1 + a); (U - 1)**2; Max(0, U)**2; 1/U; U**3; U;"
            "Abs(U)**(1 + a)"
        )
        return self.twisted(f"({f})".replace("U", u), u)

    def interval(self):
        return self.one(
            "Reals; I(0, oo); I(0, oo); I.open(0, oo); I(0, 1); I.open(0, 1); I(-1, 1); I(1, 2);"
            "I.Lopen(0, 1); I(-oo, 0); I(0, pi/2)"
        )

    def corner(self):
        if self.focus == "weights" and self.chance(0.7):
            return "I(0, 1)"
        return self.one(
            "I(0, 1); I(0, 1); I(0, 2); I.Lopen(0, 1); I.open(0, oo); I(0, oo); I(-1, 1)"
        )

    def limits(self, index="j"):
        if not self.odd("limits"):
            return f"({index}, 0, n - 1)"
        ends = self.one(
            "1, n; 1, n; 1, n; 0, n; 1, n - 1; 0, m - 1; 0, m; 0, 1; -1, n - 2; m, n; 0, 2*n - 1"
        )
        return f"({index}, {ends})"

    def total(self, summand):
        """Over j, or over an index whose name may clash."""
        index = self.one("i; k; m; a; Idx('j'); Dummy('j')") if self.odd("names") else "j"
        if "(" in index:
            return f"(lambda j: Sum({summand}, {self.limits()}))({index})"
        return f"Sum({summand.replace('[j]', f'[{index}]')}, {self.limits(index)})"

    def entry(self, array):
        if not self.odd("entries"):
            return f"{array}[j]"
        return self.one(f"{array}[j + 1]; {array}[0]; {array}[i]; {array.lower()}; W[j]*{array}[j]")

    def params(self, source):
        used = names_in(source)
        ranges = [
            f"{s}: {self.corner()}" for s in "abw" if s in used or s.upper() in used - {*"AB"}
        ]
        ranges += [f"{name}: bk.PositiveDefinite" for name in "AB" if name in used]
        self.rng.shuffle(ranges)
        return f"params={{{', '.join(ranges)}}}"

    def declared(self, constructor, formula, domain=None):
        extent = "" if domain is None else f"domain={{{domain}}}, "
        return f"bk.{constructor}('f', {formula}, {extent}{self.params(formula + extent)})"

    def separable(self):
        interval = self.one("I(a, oo); I(0, 1 + a)") if self.chance(0.08) else self.interval()
        return self.declared("Potential", self.convex("x"), f"x: {interval}")

    def joint(self):
        cross = self.one(
            "0; x*y; a*x*y; 2*x*y; (x - y)**2; x**2/y; exp(x + y); x*log(x/y); -sqrt(x*y);"
            f"Abs(x - y); -2*(x + y)**2; log(exp(x) + exp(y)); Max(x, y); {self.convex('(x + y)')}"
        )
        own = self.one(
            f"0; x**2 + y**2; x**2 + y**2; {self.convex('x')} + y**2; {self.convex('y')}"
        )
        second = self.one("I(x, oo); I(0, 1 + x**2); I(-oo, x)") if self.chance(0.15) else None
        domain = f"x: {self.interval()}, y: {second or self.interval()}"
        return self.declared("Potential", f"{own} + {cross}", domain)

    def summed(self):
        first = self.total(self.convex(self.entry("P")))
        mass, squares = self.total("P[j]"), self.total("P[j]**2")
        formula = self.one(
            f"{first}; {first} + {self.number()}*{mass}**2; {squares} - {self.weight()}*{mass}**2;"
            f"{self.twisted(self.one(f'sqrt({squares}); {squares}/{mass}; {squares}**2'), mass)};"
            f"log({self.total('exp(a*P[j])')}); {first}/n; {squares} - {mass}**2/n;"
            f"{self.total(f'P[j]*log(P[j]/{mass})')}; {self.total(f'(P[j] - {mass}/n)**2')};"
            f"-Product(P[j], {self.limits()})**(1/n); {self.total(f'Abs(P[j]*{mass})')};"
            f"Sum((P[i] - P[j])**2, {self.limits('i')}, {self.limits()}); (n - 2)*{squares}"
        )
        return self.declared("Potential", formula, f"P: {self.interval()}")

    def reward(self, u):
        own = self.one("log(U); log(U); U; 2*U; U**a; sqrt(U); -1/U; (U**a - 1)/a; log(U) - U")
        return self.twisted(own.replace("U", u), u)

    def rule_domain(self, *variables):
        interval = self.one("I(0, 1); I.open(0, 1); I.Lopen(0, 1); I(0, oo); Reals")
        return ", ".join(f"{s}: {interval}" for s in variables) if self.chance(0.3) else None

    def score(self):
        if self.chance(0.7 if self.focus == "points" else 0.2):
            return self.declared("Potential.from_score", self.reward("q"), self.rule_domain("q"))
        squares = self.total(f"{self.entry('Q')}**2")
        if self.focus == "limits" and self.chance(0.5):  # sums that cancel if they are the same
            own = self.one(f"2*Q[i] - {squares}; log(Q[i])")
            extra = self.one("Q[j]**2; Q[j]; Q[j]**3")
            score = f"{own} - {self.total(extra)} + {self.total(extra)}"
            return self.declared("Potential.from_score", score, self.rule_domain("Q"))
        delta = self.one("KroneckerDelta(i, j); KroneckerDelta(i, j); KroneckerDelta(i, j, (0, 1))")
        score = self.one(
            f"{self.twisted(f'2*Q[i] - {squares}', 'Q[i]')}; {self.reward('Q[i]')};"
            f"Q[i]/sqrt({squares});"
            f"-Sum(({delta} - Q[j])**2, {self.limits()}); log(Q[i]/{self.total('Q[j]')});"
            f"(1 + a)*Q[i]**a - a*{self.total('Q[j]**(1 + a)')}; W[i]*log(Q[i]); log(Q[i])/n;"
            f"{self.reward('Q[i]')} - {self.total(self.convex('Q[j]'))}; 2*Q[j] - {squares};"
            f"Sum({delta}*{self.reward('Q[j]')}, {self.limits()}); log(Q[i]) + {self.total('1')}"
        )
        return self.declared("Potential.from_score", score, self.rule_domain("Q"))

    def cross_entropy(self):
        if self.chance(0.4):
            loss = self.one(f"-p*{self.reward('q')}; {self.twisted('q**2 - 2*p*q', 'q')}; -p*q + q")
            loss += self.one("; ; + 1; + p; + q; - (1 - p)*log(1 - q)")
            return self.declared("Potential.from_cross_entropy", loss, self.rule_domain("p", "q"))
        truth, squares = self.entry("P"), self.total("Q[j]**2")
        linear, general = self.total(f"{truth}*Q[j]"), self.total(f"{truth}*{self.reward('Q[j]')}")
        loss = self.one(
            f"-{general}; -{general}; {squares} - 2*{linear}; -{linear}/sqrt({squares});"
            f"-{self.total(f'W[j]*{truth}*log(Q[j])')}; {squares}*{self.total(truth)} - 2*{linear}"
        )
        loss += self.one("; ; ; + 1; + n; + a")
        return self.declared("Potential.from_cross_entropy", loss, self.rule_domain("P", "Q"))

    def spectral(self):
        if self.chance(0.3):
            rule = self.declared("Potential.from_score", self.reward("q"))
            return f"bk.Potential.spectral({self.separable() if self.chance(0.7) else rule})"
        return self.declared("Potential.spectral", self.convex("x"), f"x: {self.interval()}")

    def matrix(self):
        definite = self.one("bk.PositiveDefinite; bk.NegativeDefinite")
        traces = (
            "Trace(X**2); Trace(X*X.T); Trace(X**3); Trace(X.I); -log(Determinant(X)); Trace(X); n;"
            "-log(Determinant(-2*X)); -log(Determinant(X + Identity(n))); -log(Determinant(X)**2);"
            f"log(Determinant(X.I)); Trace(MatrixFunction(Lambda(x, {self.convex('x')}), X))"
        )
        forms = (
            "Trace(v.T*A*v); Trace(v.T*v); Trace(v.T*A.I*v); Trace(A*v*v.T); (v.T*A*A*v)[0, 0];"
            "Trace(v.T*B*v); Trace(v.T*(A + B)*v); Trace(v.T*A*B*v); Trace(v.T*(A - B)*v)"
        )
        terms, domain = self.rng.choice(
            [
                (traces, f"X: {definite}"),
                (traces, f"X: {self.one('bk.Symmetric; bk.PositiveSemidefinite')}"),
                (forms, "v: Reals"),
                (
                    f"Trace(v.T*X.I*v); Trace(v.T*X.I*v); {self.one(traces)}",
                    f"v: Reals, X: {definite}",
                ),
            ]
        )
        formula = " + ".join(f"{self.weight()}*{self.one(terms)}" for _ in range(2))
        source = self.declared("Potential", formula, domain)
        if self.chance(0.3):
            order = self.one("2; 3; Symbol('n', even=True); 2*n")
            symbols = ", ".join(f"MatrixSymbol('{name}', {order}, {order})" for name in "XAB")
            vector = f"MatrixSymbol('v', {order}, 1)"
            return f"(lambda X, A, B, v, n: {source})({symbols}, {vector}, {order})"
        return source

    def kernel(self):
        formula = self.one(
            "exp(-r**2); exp(-r); exp(-r**a); exp(-a*r); 1/(1 + r**2)**a; Max(0, 1 - r)**a; 1/r;"
            "exp(-r)/sqrt(Abs(r - 1)); sin(r)/r; (1 + r)*exp(-r); a**r; exp(-r)/r**a; exp(-r/a);"
            "Piecewise((1, r < a), (0, r > a)); exp(-r) - a*exp(-2*r); acot(r); log(Abs(r - a));"
            "1/(1 + r)**(1 + 3*a); Min(1, r**(-4*a)); r**(-2*a)/(1 + r**2)**b;"
            "Max(0, 1 - r)/r**(1 + a)"
        )
        formula = self.twisted(formula, "r")
        return f"bk.Kernel('f', {formula}, distance=r, {self.params(formula)})"

    def relation(self, left, right):
        return f"{self.one('Ge; Ge; Ge; Le; Gt; Eq; Ne')}({left}, {right}, evaluate=False)"

    def hypotheses(self, options):
        return [self.one(options) for _ in range(self.rng.choice([0, 0, 1, 1, 2]))]

    def scalar_claim(self):
        """With its domain and its hypotheses."""
        f = self.one(f"{self.convex('x')}; {self.tree('x', 1)}; Max(y, -x) - Max(y, x); Abs(x - y)")
        left = self.one(f"{f}; {f}; Derivative({f}, {self.one('x; y; x, 2')}); {self.weight()}")
        claim = self.relation(left, self.one(f"0; 0; 1; -1; x; x - 1; y; {self.tree('x', 1)}"))
        domain = [f"{s}: {self.corner()}" for s in "xyab" if s in names_in(claim)]
        given = "Eq(y, 0); Eq(x, y); x >= y; Ne(x, 0); Eq(x + y, 1); x*y > 0; Eq(a, 0)"
        return claim, domain, self.hypotheses(given)

    def sum_claim(self):
        def side():
            delta = self.one("j, k; j, k; j, 0; j, n; j, k, (0, 1); j + 1, k")
            summand = self.one(
                f"{self.entry('P')}; P[j]; P[j]**2; 1; j; P[j]*Q[j]; Abs(P[j]); P[j]*log(P[j]);"
                f"KroneckerDelta({delta})*P[j]; KroneckerDelta({delta}); {self.convex('P[j]')}"
            )
            total = self.total(summand)
            return self.one(
                f"{total}; {total}; {total}; {total} + {self.total('1')}; {total}/n; {total}**2;"
                f"Derivative({total}, P[k]); Sum({total}, {self.limits('i')})"
            )

        other = self.one(f"0; 0; 1; 2; n; P[k]; P[k]; P[0]; P[n]; P[j]; 2*P[k]; k; {side()}")
        claim = self.relation(side(), other)
        extent = self.one(f"{self.interval()}; I(0, oo); I(0, 1); I.open(0, oo)")
        domain = [f"P: {'(0, 1)' if self.chance(0.04) else extent}"]
        domain += [f"{s}: {self.corner()}" for s in "Qab" if s in names_in(claim)]
        if self.chance(0.3):
            domain.append(self.one("k: (0, n - 1); k: (0, n); k: (1, m); n: I(0, oo); n: (0, 2)"))
        hypotheses = (
            f"Eq({self.total('P[j]')}, 1); Eq(k, n); Eq(k, 0); k >= 1; m >= 0; n >= 0; Eq(m, n);"
            "Eq(n, m); n >= m; n >= 2; P[i] >= 1; P[k] >= 1; P[i] <= Q[i]; Eq(n, 1);"
            "P[j] > 0; k < m"
        )
        return claim, domain, self.hypotheses(hypotheses)

    def known_claim(self):
        """True on the usual ranges, so that an odd part decides."""
        S, (p, q) = self.total, map(self.entry, "PQ")
        claim = self.one(
            f"P[k] <= {S(p)}; {S(f'{p}*{q}')}**2 <= {S('P[j]**2')}*{S('Q[j]**2')};"
            f"{S(p)}**2 <= n*{S('P[j]**2')}; Abs({S(p)}) <= {S('Abs(P[j])')};"
            f"{S(f'{p}*log(P[j]/{q})')} >= {S('P[j] - Q[j]')}; {S(f'log({p})')} <= {S(p)} - n;"
            f"{S('1')} + Sum(1, (i, 0, m)) >= {self.one('1; 2; 3')};"
            f"{S(f'{self.weight()}*{p}')} >= 0;"
            f"Eq({S('KroneckerDelta(j, k)*P[j]')}, P[k]); {S(f'Max({p}, {q})')} >= {S(p)};"
            f"Eq(Derivative({S(f'{p}**2')}, P[k]), 2*P[k]); {S(f'{p}**2')} <= {S(p)}**2;"
            f"Eq({S(f'{p} + {q}')}, {S(p)} + {S(q)}); [{S(p)} >= 0, {S(q)} > 0];"
            f"Sum(W[i, j]**2, {self.limits('i')}, {self.limits()})"
            f" >= W[k, {self.one('k; 0; m')}]**2"
        )
        usual = f"I.open(0, oo); I.open(0, oo); I(0, oo); I.Lopen(0, 1); {self.interval()}"
        domain = [f"{s}: {self.one(usual)}" for s in "PQab" if s in names_in(claim)]
        return claim, domain, self.sum_claim()[2]

    def size_claim(self):
        """Its truth hangs on which sizes and indices the hypotheses allow."""
        count = f"{self.total('1')} + Sum(1, (i, 0, {self.one('m; m - 1')}))"
        left = self.one(f"{count}; {count}; {self.total('KroneckerDelta(j, k)')} + n; {count} + k")
        claim = self.relation(left, self.one("1; 2; 3; 4; n"))
        names = "; ".join(sorted(names_in(claim) & {*"kmn"}) or "n")
        floor, tie = (
            f"{self.one(names)} >= {self.one('0; 0; -1; 2')}",
            self.one("Eq; Eq; Ge; Le; Lt"),
        )
        first, second = self.rng.sample([*names.split("; "), self.one("0; n - 1")], 2)
        return claim, [], [floor, f"{tie}({first}, {second}, evaluate=False)"]

    def kink_claim(self):
        """A derivative where branches meet."""
        kinks = "Max(y, -x); Max(y, x); Min(y, x); Min(y, -x); Abs(x - y); Abs(x + y); Abs(y)"
        f = f"{self.one(kinks)} {self.one('+; -; -')} {self.one(kinks)}"
        claim = self.relation(f"Derivative({f}, {self.one('x; y; y')})", self.one("0; 1; -1; 2"))
        domain = [f"x: {self.corner()}"]
        return claim, domain, [self.one("Eq(y, 0); Eq(y, 0); Eq(x, y); y > x; y >= x")]

    def corner_claim(self):
        """Derivatives where roots meet, each of which is a limit along its own axis."""
        f = self.one(
            "sqrt(x)*sqrt(y); sqrt(x)*sqrt(y); sqrt(x*y); x*sqrt(y); x**1.5*sqrt(y); sqrt(x)*y**a;"
            "sqrt(x**2 + y**2); (x + y)**1.5; (sqrt(x) + sqrt(y))**2; sqrt(x)*sqrt(x + y)"
        )
        dx, dy = (f"Derivative({f}, {u})" for u in "xy")
        left = self.one(f"{dx} + {dy}; {dx} + {dy}; 4*{dx}*{dy}; x*{dx} + y*{dy}; x*{dx} + {dy}")
        claim = self.relation(left, self.one(f"0; 1; 1; half; {f}"))
        domain = [f"{s}: {self.one('I(0, oo); I(0, 1)')}" for s in "xya" if s in names_in(claim)]
        return claim, domain, self.hypotheses("Eq(x, y); x >= y; x < 1")

    def claim(self):
        makers = (
            self.scalar_claim,
            self.sum_claim,
            self.known_claim,
            self.size_claim,
            self.kink_claim,
            self.corner_claim,
        )
        claim, domain, given = self.rng.choice(makers)()
        return f"({claim}, {{{', '.join(domain)}}}, [{', '.join(given)}])"

    def assumed(self, source):
        """With one symbol that carries an assumption, or that has another's name."""
        name = self.rng.choice(sorted(names_in(source) & {*"xyabqrnkPQ"}) or ["x"])
        word = self.one("positive; nonnegative; negative; real; integer; nonzero")
        if name.isupper():
            symbol = self.one(
                f"IndexedBase(Symbol('{name.lower()}'), {word}=True);"
                f"IndexedBase('{name.lower()}', {word}=True); IndexedBase('{self.one('a; n; j')}');"
                f"IndexedBase('{name.lower()}', shape=({self.one('n; n; m; n + 1; 2')},))"
            )
        else:
            symbol = self.one(
                f"Symbol('{name}', {word}=True); Symbol('{name}', {word}=True); Dummy('{name}');"
                f"Symbol('{self.one('p; q; n; j; d; s; theta; S1; u0; a; t')}')"
            )
        return f"(lambda {name}: {source})({symbol})"


# How likely each oddity is wherever it can occur, in an input that has it as its focus.
FOCUS = {"weights": 0.9, "terms": 0.8, "points": 0.9, "branches": 0.9, "assumptions": 1.0}
FOCUS |= {"limits": 0.4, "names": 0.5, "entries": 0.4}
IN_NUMBERS = "weights; weights; terms; points; branches; assumptions"
IN_SUMS = f"{IN_NUMBERS}; points; limits; limits; names; entries"
KINDS = dict.fromkeys(("separable", "joint", "spectral", "matrix", "kernel"), IN_NUMBERS)
KINDS |= dict.fromkeys(("summed", "score", "cross_entropy", "claim"), IN_SUMS)
ROTATION = (*KINDS, "separable", "claim", "claim", "claim")  # more of the quickest
CHANGES = [
    (r"I\.L?open\(", "I("),
    (r"I\(([^,()]+),", r"I.open(\1,"),
    (r"(I|open)\(0,", r"\1(-1,"),
    (r", 1\)", ", 2)"),
    (r"\b([GL])e\(", r"\1t("),
    (r"\b([GL])t\(", r"\1e("),
    (r" \+ ", " - "),
    (r" - ", " + "),
    (r"(?<![' ])\b([abxyqr])\b(?!:|, params)", r"Max(\1, 0)"),
    (r"(?<![' ])\b([abxyqr])\b(?!:|, params)", r"Abs(\1)"),
    (r"(exp\([^()]*\))", r"Piecewise((\1, a > 0), (0, True))"),
    (r"Positive(?=Definite)", "Negative"),
    (r"\}, \[.+\]\)", "}, [])"),
]


def names_in(source):
    return set(re.findall(r"\w+", source))


def source_of(seed, number, kinds=ROTATION):
    kind = kinds[number % len(kinds)]
    grammar = Grammar(random.Random(f"{seed}/{number}"), KINDS[kind])
    source = getattr(grammar, kind)()
    return grammar.assumed(source) if grammar.odd("assumptions") else source


def neighbour(source, rng):
    """The same input with one small change."""
    changes = [(m, new) for old, new in CHANGES for m in re.finditer(old, source)]
    if not changes:
        return source
    match, new = rng.choice(changes)
    return source[: match.start()] + match.expand(new) + source[match.end() :]


def veto_off():
    return mock.patch.object(objections, "objection", return_value=None)


def _subject(source):
    """A declaration, or a claim that has been read."""
    made = eval(source, dict(NAMES))
    return StatedClaim(made, "", EFFORT, False) if isinstance(made, tuple) else made


def _verdicts(subject):
    if isinstance(subject, StatedClaim):
        return [subject.verdict()]
    laws = [law for law in subject.laws if law in (*TESTS, "normalization")]
    if subject.kind != "multivariate" and subject.typed.role == "potential":
        laws = [law for law in laws if "properness" not in law]  # these only restate convexity
    return bk.prove(subject, laws, effort=EFFORT).values()


def _contradiction(subject, theorems, seed):
    if isinstance(subject, StatedClaim):
        veto = ClaimVeto(*subject.arguments, subject.problem, seed, WORK)
        against = partial(objections.of_claim, veto)
    else:
        veto = Veto(subject.typed, subject.problem, seed, WORK)
        against = partial(objections.of_law, veto, subject)
    for theorem in theorems:
        if found := against(theorem):
            return f"{theorem.law} is {'proved' if theorem.holds else 'refuted'}, but {found}"
    return None


def _replayed(source, theorems, seed):
    """What contradicts the certificates of one input, where they pass for another."""
    try:
        subject = _subject(source)
    except REFUSALS:
        return None
    passed = []
    for theorem in theorems:
        with suppress(Rejected):
            text = certificate.dumps("f", [theorem])
            passed.append(certificate.replay(subject.problem, text)[theorem.law])
    found = _contradiction(subject, passed, seed)
    return found and f"replayed for {source}\n    {found}"


def judge(source, seed=1):
    """How the input fared, and in words what contradicts a verdict on it."""
    try:
        subject = _subject(source)
    except REFUSALS:
        return "refused", None
    try:
        with veto_off():
            theorems = [verdict.theorem for verdict in _verdicts(subject) if verdict.theorem]
    except bk.DeclarationError:  # hypotheses that the search finds to be contradictory
        return "refused", None
    other = neighbour(source, random.Random(seed))
    if fault := _contradiction(subject, theorems, seed) or _replayed(other, theorems, seed):
        return "contradicted", fault
    if any(theorem.holds and theorem.law != "definedness" for theorem in theorems):
        return "proved", None
    return "unknown" if all(theorem.holds for theorem in theorems) else "refuted", None


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in ("--seed", 0), ("--first", 0), ("--count", 5000):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--kind", choices=KINDS)
    options = parser.parse_args()
    sys.unraisablehook = lambda _: None  # the limit on time may strike inside a finaliser
    kinds = [options.kind] if options.kind else ROTATION
    counts, start = {kind: Counter() for kind in kinds}, time.process_time()
    for number in range(options.first, end := options.first + options.count):
        source = source_of(options.seed, number, kinds)
        try:
            outcome, fault = timeout.within(SECONDS, partial(judge, source, number))
        except TimeoutError:
            outcome, fault = "out of time", None
        except Exception as error:  # a crash is worth a report, and the run goes on
            outcome, fault = "crashed", repr(error)
        counts[kinds[number % len(kinds)]][outcome] += 1
        if fault:
            print(f"{number}: {source}\n    {outcome}: {fault}", flush=True)
        if (number + 1) % 250 == 0 or number + 1 == end:
            total, spent = sum(counts.values(), Counter()), time.process_time() - start
            print(f"inputs {options.first} to {number}, {spent:.0f} s: {dict(total)}", flush=True)
    for kind, own in counts.items():
        print(f"{kind:14}", ", ".join(f"{count} {outcome}" for outcome, count in own.most_common()))
    raise SystemExit(any(own["contradicted"] or own["crashed"] for own in counts.values()))


if __name__ == "__main__":
    main()
