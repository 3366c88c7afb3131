"""Whether the typed input of a declaration goes against a verdict on one of its laws."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any

import sympy as sp

from bregkit.symbolic.veto import integrals, samples, sampling, witnesses
from bregkit.symbolic.veto.evaluator import Evaluator, Expr, OutOfWork, Point
from bregkit.symbolic.veto.spaces import Disagreement, Space, spaces
from bregkit.symbolic.veto.typed import Typed

WORK = 12_000  # steps of the evaluator, for one test in one dimension

Test = Callable[[Space, Point, Random], None]

# Every other law follows from these, by an argument that is the same for all declarations.
TESTS: dict[str, Test] = {
    "definedness": samples.defined,
    "convexity": partial(samples.convex, strict=False),
    "strict_convexity": partial(samples.convex, strict=True),
    "properness": partial(samples.proper, strict=False),
    "strict_properness": partial(samples.proper, strict=True),
    "positive_definiteness": samples.positive_definite,
}


class Veto:
    """Each answer is an objection in words, or None."""

    def __init__(self, typed: Typed, problem: Any, seed: int = 0, work: int = WORK) -> None:
        self.typed = typed._replace(formula=sp.sympify(typed.formula))
        self.problem, self.seed, self.work = problem, seed, work
        self._answers: dict[str, str | None] = {}

    def of_reading(self) -> str | None:
        return self._sampled("reading", partial(samples.same_function, problem=self.problem))

    def of_proof(self, law: str) -> str | None:
        return self._of_law(law) or self.of_reading()

    def of_integral(self, finite: Expr, dimension: str) -> str | None:
        """`finite` says in which dimensions, and for which parameters, |k| has an integral."""
        test = partial(integrals.finite_where, finite=finite, dimension=dimension)
        return self._sampled(f"finite where {finite}", test)

    def _of_law(self, law: str) -> str | None:
        if law not in TESTS:
            return None
        if self._is_scalar:  # its properness is its convexity
            law = law.replace("properness", "convexity")
        # The strict test draws the same samples, so where it is silent one run serves both.
        if (strict := f"strict_{law}") in TESTS and not self._sampled(strict, TESTS[strict]):
            return None
        return self._sampled(law, TESTS[law])

    @property
    def _is_scalar(self) -> bool:
        [first, *others] = self.typed.domain or [None]
        return self.typed.role == "potential" and isinstance(first, sp.Symbol) and not others

    def of_refutation(self, law: str, evidence: Mapping[str, Any]) -> str | None:
        """A witness that the typed input confirms stands, however the input was read."""
        try:
            # A KeyError is a witness that names no value for something that was typed.
            with suppress(ArithmeticError, KeyError, OutOfWork, RecursionError):
                if witnesses.confirm(self.typed, law, evidence, Evaluator(4 * self.work)):
                    return None
        except Disagreement as objection:
            return str(objection)
        return self.of_reading()

    def _sampled(self, name: str, test: Test) -> str | None:
        if name not in self._answers:
            try:
                with suppress(OutOfWork, RecursionError):
                    for space in spaces(self.typed, Evaluator(self.work)):
                        self._run(test, space)
                self._answers[name] = None
            except Disagreement as objection:
                self._answers[name] = str(objection)
        return self._answers[name]

    def _run(self, test: Test, space: Space) -> None:
        rng, formula = Random(self.seed), self.typed.formula
        with suppress(ArithmeticError, OutOfWork):
            for setting in sampling.settings(space.parameters, formula, space.evaluator, rng):
                with suppress(ArithmeticError):
                    test(space, setting, rng)
