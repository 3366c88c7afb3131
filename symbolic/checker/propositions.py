"""What a theorem says, as data, and the English that is printed from it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import groupby

from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
from bregkit.symbolic.checker.arithmetic.terms import (
    INFINITE,
    ZERO,
    Term,
    substitute,
    subterms,
    variable,
)
from bregkit.symbolic.checker.problems import Closed, Joint, MatrixProblem, Problem, Profile, Summed
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.notation import Shown, text


class Property(Enum):
    """What the language of sums cannot say of a claim, a potential F or a kernel k."""

    BY_CONTINUITY = "Where a side has no value at a closed end, its limit from inside is meant."
    DEFINED = "F is real, finite and continuous."
    ANALYTIC = "It is analytic throughout."
    CONVEX = "F is convex."
    STRICTLY_CONVEX = "F is strictly convex."
    STRICTLY_CONVEX_ON_SIMPLEX = "F is strictly convex on the simplex."
    INVERTIBLE = "⟨θ, r⟩ - F(r) is greatest at r = p alone, for each slope θ of F at p."
    SCORES = "On the simplex the declared score is S, that of F's tangent planes, plus a constant."
    PIECEWISE_ANALYTIC = "k is real, finite and piecewise analytic."
    NORMALIZED = "Where its mass is finite and not zero, k/mass integrates to one."
    POSITIVE_DEFINITE = (
        "k has a finite limit at 0, and with that value Σ wᵢwⱼk(‖xᵢ - xⱼ‖) ≥ 0 for all points and "
        "weights, in every dimension."
    )
    GAUSSIAN = "k is a positive multiple of exp(-r²/2h²), for some h."
    CONVOLUTION = "So ∫ G(u - z; a)·G(z - v; b) dz = G(u - v; √(a² + b²))."
    SQUARED_ESTIMATE = "So ∫ V(z)² dz is the mean of G(x[i] - x[j]; √2·h) over all i and j."
    TWO_GAUSSIANS = (
        "So p(z) = G(z - u; 1) and q(z) = G(z - v; 1), with ‖u - v‖ = Δ, have "
        "∫ (p - q)² = 2(1 - exp(-Δ²/4))/(4π)^(d/2) and -log((∫ pq)²/(∫ p²·∫ q²)) = Δ²/2."
    )


@dataclass(frozen=True)
class Case:
    """The values of the parameters, and perhaps of the variable, that a part is about."""

    cell: Cell
    fixed: Closed

    def _sentence(self, clause: str) -> str:
        parts = [
            *(f"{name} = {text(at)}" for name, at in self.fixed),
            *map(_range, self.cell.ranges),
        ]
        return (
            f"For {', '.join(parts)}: {clause}." if parts else f"{clause[0].upper()}{clause[1:]}."
        )


@dataclass(frozen=True)
class Inverse(Case):
    """`formula` gives back the variable, the last in the cell, from the slope of f there."""

    slope: Term
    formula: Term

    def __str__(self) -> str:
        x, theta = self.cell.names[-1], text(self.slope)
        return self._sentence(f"if {theta} = f′({x}), then {x} = {text(self.formula)}")


@dataclass(frozen=True)
class Integral(Case):
    """The integral of |k| is finite exactly where all margins are positive; with None, nowhere."""

    dimension: Term
    margins: tuple[Term, ...] | None
    mass: Term | None  # None if it has no closed form

    def __str__(self) -> str:
        head = f"the integral of |k| over {text(self.dimension)} dimensions is"
        if self.margins is None:
            return self._sentence(f"{head} never finite")
        needs = " and ".join(f"{text(margin)} > 0" for margin in self.margins)
        finite = f"finite exactly where {needs}" if needs else "always finite"
        mass = f", and k then has the mass {text(self.mass)}" if self.mass else ""
        return self._sentence(f"{head} {finite}{mass}")


@dataclass(frozen=True)
class Flow(Case):
    """Closed forms of Φₜ(p), and perhaps of ψ, ψ′ and ψ″, wherever the flow ends in `ends`."""

    ends: tuple[Range, ...]
    times: tuple[Term | None, ...] | None  # those that are terms are positive exactly then
    point: tuple[Term, ...]
    cumulants: tuple[Term, ...]
    whose: str = ""
    name: str = "Φ_t(p)"  # with other letters where parameters have these

    def __str__(self) -> str:
        margins = " and ".join(f"{text(m)} > 0" for m in self.times or () if m)
        times = f", which is exactly where {margins}" if margins else ", as it does at all times"
        forms = zip((self.name, "ψ", "ψ′", "ψ″"), (self.point, *zip(self.cumulants)), strict=False)
        said = "; ".join(f"{name} = {', '.join(map(text, terms))}" for name, terms in forms)
        return self._sentence(
            f"if the flow{self.whose} ends at {', '.join(map(_range, self.ends))}"
            f"{times if self.times else ''}, then {said}{' ≥ 0' * bool(self.cumulants)}"
        )


@dataclass(frozen=True)
class SummedFlow(Case):
    """Entry i of Φₜ(p), in θ[i] and the sums T[k] of `summands` over θ = ∇F(p) + tg."""

    entries: tuple[Range, ...]
    sums: tuple[Range, ...]
    summands: tuple[Term, ...]
    point: Term
    cumulant: tuple[Term, ...] = ()  # ψ is the sum of the first, plus the second
    diagonal: Term = ZERO  # ψ″ is the sum of this times g[i]²,
    low_rank: tuple[tuple[Term, Term], ...] = ()  # plus ⟨g, a⟩⟨g, b⟩ for each of these

    def __str__(self) -> str:
        named = (f" and T[{k + 1}] = Σ_i ({text(u)})" for k, u in enumerate(self.summands))
        said = f"Φ_t(p)[i] = {text(self.point)}"
        if self.cumulant:
            pairs = (f" + ⟨g, {text(a)}⟩·⟨g, {text(b)}⟩" for a, b in self.low_rank)
            forms = zip(("Σ_i ({})", "({})"), self.cumulant, strict=True)
            psi = " + ".join(form.format(text(t)) for form, t in forms if t is not ZERO)
            said += f"; ψ = {psi}; ψ′ = ⟨g, Φ_t(p)⟩"
            said += f"; ψ″ = Σ_i g[i]²·({text(self.diagonal)}){''.join(pairs)} ≥ 0"
        return self._sentence(
            f"if the flow ends where each entry has {' or '.join(map(_range, self.entries))}, and "
            f"{', '.join(map(_range, self.sums))}, then with θ = ∇F(p) + tg{''.join(named)}, {said}"
        )


Part = Property | Case | Claim | str  # a string names a claim in `statements`

_PROFILE = "Write f(r²) for k(r), or for any positive multiple of it, and f(0) for its limit."
_DIAGONAL = "If no two samples coincide, f may be taken as constant near 0."
_FORMS = {
    "spectral": "F(X) = tr f(X) on symmetric matrices of any order, where {0}",
    "quadratic": "F be a quadratic form in vectors of any length, which in one dimension is {0}",
    "fraction": "F(h, T) = c·hᵀT⁻¹h + tr f(T) in any order, where {0}, and in order one the first "
    "term at T = ±1 is {1}",
}


@dataclass(frozen=True)
class Proposition:
    """That every part is true of `problem`, for all values of its parameters; or the negation."""

    problem: Hashable
    parts: tuple[Part, ...]
    holds: bool = True

    @property
    def conjuncts(self) -> list[Property | Case | Claim]:
        """The parts, with each named claim looked up."""
        if not any(isinstance(part, str) for part in self.parts):
            return [part for part in self.parts if not isinstance(part, str)]
        from bregkit.symbolic.checker.sums.library import CLAIMS  # slow to load

        return [
            CLAIMS[part] if isinstance(part, str) else part for part in dict.fromkeys(self.parts)
        ]

    @property
    def assumed(self) -> set[str]:
        """The operations in the hypotheses of its claims."""
        claims = (part for part in self.conjuncts if isinstance(part, Claim))
        return {t.op for claim in claims for h in claim.hypotheses for t in subterms(h.left)}

    @property
    def subject(self) -> str:
        return " ".join(_subject(self.problem))

    def __str__(self) -> str:
        return f"{self.subject} {self.assertion}".lstrip()

    @property
    def assertion(self) -> str:
        is_own = isinstance(self.problem, Claim)
        sentences = [*_sentences(self.conjuncts, is_own)]
        if not self.holds:
            sentences.insert(0, "What follows, taken together, is not always true.")
        if isinstance(self.problem, Profile) and (ops := self.assumed & {"finite", "smooth"}):
            sentences[:0] = [_PROFILE, _DIAGONAL] if "smooth" in ops else [_PROFILE]
        return " ".join(sentences)


def _sentences(parts: list[Property | Case | Claim], in_full: bool) -> Iterator[str]:
    """Claims in a row that have the same hypotheses make one sentence."""

    def assumed(part: Property | Case | Claim) -> str | Property | Case:
        return (part.assumed if in_full else part.briefly) if isinstance(part, Claim) else part

    for key, run in groupby(parts, assumed):
        if isinstance(key, str):
            then = Shown(*(c for part in run if isinstance(part, Claim) for c in part.conclusions))
            yield f"If {key}, then {then}." if key else f"{then}."
        else:
            yield key.value if isinstance(key, Property) else str(key)


def _subject(problem: Hashable) -> Iterator[str]:
    """The sentences that say what F, f and k stand for."""
    if isinstance(problem, Profile):
        yield f"Let k{_curve(problem)}{_parameters(problem)}."
    elif isinstance(problem, Problem):
        yield f"Let F(p) = Σ_i f(p[i]), where f{_curve(problem)}{_parameters(problem)}."
        if problem.score:
            own, common = map(text, problem.score)
            x = problem.domain.name
            yield f"The declared score is {own} at {x} = q[i], plus Σ_j {common} at {x} = q[j]."
    elif isinstance(problem, Joint):
        where = ", ".join(map(_range, problem.domain))
        head = f"F({', '.join(problem.names)}) = {text(problem.formula)}"
        yield f"Let {head} for {where}{_parameters(problem)}."
    elif isinstance(problem, Summed):
        sums = zip(problem.sums, map(text, problem.summands), strict=True)
        where = "".join(f"{name} sums {summand}, " for name, summand in sums)
        yield (
            f"Let F = {text(problem.outer)}, where {where}over {problem.size} ≥ 2 entries "
            f"{_range(problem.domain)}{_parameters(problem)}."
        )
        if problem.score:
            yield f"The declared score is {text(problem.score)} at the outcome's entry."
    elif isinstance(problem, MatrixProblem):
        profiles = (
            f"{f}{_curve(_scalar(p))}" for f, p in zip("fg", problem.profiles, strict=False)
        )
        yield f"Let {_FORMS[problem.form].format(*profiles)}{_parameters(problem.profiles[0])}."


def _scalar(profile: Problem) -> Problem:
    """A profile's variable has the name of its matrix or vector, which would mislead here."""
    x = profile.fresh("x")
    formula = substitute(profile.formula, {profile.domain.name: variable(x)})
    return replace(profile, formula=formula, domain=profile.domain._replace(name=x))


def _curve(problem: Problem) -> str:
    return f"({problem.domain.name}) = {text(problem.formula)} for {_range(problem.domain)}"


def _parameters(problem: Problem | Joint | Summed) -> str:
    ranges = ", ".join(_range(r, problem.closed) for r in problem.parameters)
    return f", and any {ranges}" if ranges else ""


def _range(r: Range, closed: Closed = ()) -> str:
    def written(end: Term) -> str:
        return text(end) if end not in INFINITE else "∞" if INFINITE[end] > 0 else "-∞"

    first, last = "[" if (r.name, r.lo) in closed else "(", "]" if (r.name, r.hi) in closed else ")"
    return f"{r.name} in {first}{written(r.lo)}, {written(r.hi)}{last}"
