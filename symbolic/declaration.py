"""What every declaration has, whatever its kind. The commands and the prover ask for no more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

import sympy as sp

from bregkit.symbolic import corners, options
from bregkit.symbolic.checker import certificate, timeout
from bregkit.symbolic.checker.readers import ambiguity
from bregkit.symbolic.checker.readers.kinds import Input
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.tables import laws_of

if TYPE_CHECKING:
    from bregkit.symbolic.checker.arithmetic.terms import Term
    from bregkit.symbolic.checker.laws import Law
    from bregkit.symbolic.checker.problems import Problem
    from bregkit.symbolic.checker.steps import Evidence
    from bregkit.symbolic.checker.theorem import Theorem
    from bregkit.symbolic.search.laws import Attempt, Task
    from bregkit.symbolic.veto.typed import Typed


def late(module: str) -> Any:
    """Deriving uses the search, which replaying a certificate must not load."""
    return import_module(f"bregkit.symbolic.{module}")


certificate.migrate = lambda *rejected: late("migration").upgraded(*rejected)


def derivation(path: str, doc: str | None = None) -> Any:
    """An attribute that the function at `path` works out on first use."""
    module, _, function = path.rpartition(".")

    def derive(declaration: Declaration) -> Any:
        return getattr(late(module), function)(declaration)

    derive.__doc__ = doc
    return cached_property(derive)


class _Search(ambiguity.Search):
    def refuse_early(self, problem: Problem, what: str) -> None:
        corners.refuse(problem, what)

    def end_proof(self, problem: Problem, way: int) -> Evidence:
        return late("search.ends").proof(problem, way)


class Declaration(Input[Any]):
    helper = _Search()

    kind: ClassVar[str]  # `codegen.kinds` finds its emitter by this
    searches: ClassVar[str]  # the module whose SEARCHES has those of its laws
    heading: ClassVar[str]  # the left side of the formula, such as F
    derived: ClassVar[tuple[str, ...]]  # the attributes that `bregkit show` prints

    hints: tuple[Expr, ...]
    expect_refuted: tuple[str, ...]
    description: str
    typed: Typed  # the input as it was given; pickles from 0.3.0 lack it

    def _describe(self, expected: Iterable[str], description: str) -> None:
        self.expect_refuted = options.laws(expected, self.laws)
        self.description = options.description(description)

    @property
    def laws(self) -> Mapping[str, Law]:
        """The checker's table for this kind, premises first."""
        return laws_of(self.problem)

    def search(self, law: str) -> Callable[[Task], Iterator[Attempt]]:
        """What proposes proofs and counterexamples of the law."""
        table: dict[str, Callable[[Task], Iterator[Attempt]]] = late(self.searches).SEARCHES
        return table.get(law, late("search.laws").without_evidence)

    def witness(self, evidence: Evidence) -> dict[str, Term]:
        """The values in a checked counterexample, by the names that users see."""
        raise NotImplementedError

    def scope(self, theorem: Theorem) -> str:
        """In words, the condition on which a proved law rests, if it is this declaration's own.

        It is read from the theorem with no search, as `bregkit verify` prints it too.
        """
        return ""

    def caveat(self, law: str) -> str:
        """In words, where the statement of a proved law turns out to claim nothing."""
        return ""

    def narrowed(self, law: str) -> dict[Expr, Any] | None:
        """Ranges of the parameters on which a refuted law is proved, if any are found."""
        return None

    def shown(self, part: str) -> Any:
        """One of the `derived` objects or, in words, why there is none."""
        try:
            value = timeout.within(timeout.SECONDS, lambda: getattr(self, part))
        except (ArithmeticError, TimeoutError, ValueError) as error:
            return f"not derived: {error}"
        is_inverse = part in ("inverse_mirror_map", "flow", "simplex_flow")
        absent = "no closed form found" if is_inverse else "none"
        return absent if value is None else value

    def _repr_html_(self) -> Any:
        return late("display").declaration_html(self)

    def _repr_latex_(self) -> Any:
        return late("display").declaration_latex(self)

    def __getstate__(self) -> dict[str, Any]:
        """The declaration, without what has been derived from it."""
        return {name: value for name, value in vars(self).items() if not hasattr(type(self), name)}

    def _sympyrepr(self, _: object) -> str:
        """`sp.srepr` of a declaration tells it from every other."""
        state = {k: v for k, v in self.__getstate__().items() if k != "typed"}
        parts = {k: v if isinstance(v, str) else sp.srepr(v) for k, v in state.items()}
        return f"{type(self).__name__}({parts})"
