"""What a theorem says, as data, and the English that is printed from it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from enum import Enum

from bregkit.symbolic.checker.arithmetic.cells import Range
from bregkit.symbolic.checker.arithmetic.terms import INFINITE, Term, subterms
from bregkit.symbolic.checker.problems import (
    Closed,
    Joint,
    MatrixProblem,
    Problem,
    Profile,
    Summed,
)
from bregkit.symbolic.checker.sums.abstract import CONDITIONS
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.notation import Shown, text


class Property(Enum):
    """What the language of sums cannot say of a potential F or a kernel k."""

    DEFINED = "F is real, finite and continuous."
    CONVEX = "F is convex."
    STRICTLY_CONVEX = "F is strictly convex."
    STRICTLY_CONVEX_ON_SIMPLEX = "F is strictly convex on the simplex."
    INVERTIBLE = "⟨θ, r⟩ - F(r) is greatest at r = p alone, for each slope θ of F at p."
    SCORES = "On the simplex the declared score is S, that of F's tangent planes."
    PIECEWISE_ANALYTIC = "k is real, finite and piecewise analytic."
    NORMALIZED = (
        "The integral of |k| is finite exactly in the dimensions found, which may be none, and in "
        "those the integral of k is the mass found."
    )
    POSITIVE_DEFINITE = (
        "k has a finite limit at 0, and with that value Σ wᵢwⱼk(‖xᵢ - xⱼ‖) ≥ 0 for all points and "
        "weights, in every dimension."
    )
    GAUSSIAN = "k is a positive multiple of exp(-r²/2h²), for some h."


Part = Property | Claim | str  # a string names a claim in `statements`

_FORMS = {
    "spectral": "F(X) = tr f(X) on symmetric matrices of any order, where {0}",
    "quadratic": "F be a quadratic form in vectors of any length, which in one dimension is {0}",
    "fraction": "F(h, T) = c·hᵀT⁻¹h + tr f(T) in any order, where {0}, and the first term at "
    "T = ±1 is {1}",
}


@dataclass(frozen=True)
class Proposition:
    """That every part is true of `problem`, for all values of its parameters; or the negation."""

    problem: Hashable
    parts: tuple[Part, ...]
    holds: bool = True

    @property
    def conjuncts(self) -> list[Property | Claim]:
        """The parts, with each named claim looked up."""
        from bregkit.symbolic.checker.sums.library import CLAIMS  # slow to load

        return [CLAIMS[part] if isinstance(part, str) else part for part in self.parts]

    @property
    def conditions(self) -> tuple[str, ...]:
        """In short, the limits of a declaration's law. The English has them in full."""
        problem, found = self.problem, []
        if isinstance(problem, Profile):
            found.append("positive distances")
        elif isinstance(problem, Problem | Joint | Summed | MatrixProblem):
            found.append("interior points")
        if isinstance(problem, Summed):
            found.append(f"{problem.size} ≥ 2")
        if found and not all(isinstance(part, Property) for part in self.parts):
            claims = (part for part in self.conjuncts if isinstance(part, Claim))
            ops = {t.op for claim in claims for h in claim.hypotheses for t in subterms(h.left)}
            found += [condition for op, condition in CONDITIONS.items() if op in ops]
        return tuple(dict.fromkeys(found))

    @property
    def subject(self) -> str:
        return " ".join(_subject(self.problem))

    def __str__(self) -> str:
        return f"{self.subject} {self.assertion}".lstrip()

    @property
    def assertion(self) -> str:
        is_own = isinstance(self.problem, Claim)
        is_plain = all(isinstance(part, Property) for part in self.parts)
        sentences = [
            _implication(part, is_own) if isinstance(part, Claim) else Property(part).value
            for part in (self.parts if is_plain or is_own else self.conjuncts)
        ]
        if not self.holds:
            sentences.insert(0, "What follows is not always true.")
        return " ".join(sentences)


def _implication(claim: Claim, in_full: bool) -> str:
    assumed = claim.assumed if in_full else claim.briefly
    return f"{f'If {assumed}, then ' if assumed else ''}{Shown(*claim.conclusions)}."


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
        profiles = (f"{f}{_curve(p)}" for f, p in zip("fg", problem.profiles, strict=False))
        yield f"Let {_FORMS[problem.form].format(*profiles)}{_parameters(problem.profiles[0])}."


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
