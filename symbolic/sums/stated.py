"""Proving and verifying a claim, and a claim as the commands see it. It searches for no proof."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from bregkit.symbolic import objections, options
from bregkit.symbolic.checker import certificate, timeout
from bregkit.symbolic.checker.laws import Law
from bregkit.symbolic.checker.readers import validate
from bregkit.symbolic.checker.readers.claims import read
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.laws import BY_CONTINUITY, CLAIM
from bregkit.symbolic.checker.tables import laws_of
from bregkit.symbolic.checker.theorem import Theorem
from bregkit.symbolic.declaration import late
from bregkit.symbolic.recording import record
from bregkit.symbolic.sums.consistency import require_consistent

if TYPE_CHECKING:
    from bregkit.symbolic.sums.verdicts import Verdict

MAX_EFFORT = 1000
NO_POINT = "No point was found that satisfies the hypotheses, so the claim may be vacuous."


def prove_claim(
    claim: object,
    domain: object = None,
    given: object = (),
    *,
    effort: float = 1,
    name: str | None = None,
    expect_refuted: bool = False,
) -> Verdict:
    """Decide a SymPy relation, for every size of its sums and all values that are allowed.

    `domain` maps symbols and arrays to intervals, and a free index to (first, last). `given` lists
    further relations that are assumed. `effort` scales the budget of work. In a file that
    `bregkit check` reads, `name` names the claim and its certificate, and `expect_refuted` says
    that it is meant to be false.
    """
    _check_effort(effort)
    if not isinstance(expect_refuted, bool):
        raise validate.DeclarationError(
            f"expect_refuted of a claim must be True or False, not {expect_refuted!r}"
        )
    own_name = "" if name is None else options.name(name, "a claim")
    stated = StatedClaim((claim, domain, given), own_name, effort, expect_refuted)
    return cast("Verdict", Deferred(stated)) if record(stated) else stated.verdict()


def verify_laws(text: str) -> dict[str, Theorem]:
    """Replay a certificate of general laws, with no search. Raises `ValueError` at a fault."""
    return certificate.replay(late("sums.statements.table").PROBLEM, text)


def verify_claim(text: str, claim: object, domain: object = None, given: object = ()) -> Theorem:
    """Replay a certificate of the claim. `.holds` is False for a refutation.

    Raises `DeclarationError` if the hypotheses are shown to contradict each other.
    """
    return objections.replay(StatedClaim((claim, domain, given), "", 1, False), text)[CLAIM]


def _check_effort(effort: float) -> None:
    if not 0 < effort <= MAX_EFFORT:
        raise ValueError(f"effort must be above 0 and at most {MAX_EFFORT}, not {effort!r}")


def _copied(argument: Any) -> Any:
    """A loop may go on to change the list or dict that it passed."""
    if isinstance(argument, Mapping):
        return dict(argument)
    return tuple(map(_copied, argument)) if isinstance(argument, list | tuple) else argument


class StatedClaim:
    """It is replayed like a declaration whose one law is named "claim"."""

    def __init__(
        self, arguments: tuple[object, object, object], name: str, effort: float, is_false: bool
    ) -> None:
        self.problem = read(*arguments)
        require_consistent(self.problem)
        # The claim, the domain and the hypotheses, as typed.
        self.arguments: tuple[Any, Any, Any] = _copied(arguments)
        self.name, self.effort = name, effort
        self.expect_refuted = (CLAIM,) if is_false else ()
        self._verdicts: dict[float, Verdict] = {}

    @property
    def laws(self) -> Mapping[str, Law]:
        return laws_of(self.problem)

    def scope(self, theorem: Theorem) -> str:
        has_limits = theorem.evidence["interior"] and not self._has_values()
        remarks = {BY_CONTINUITY: has_limits, NO_POINT: not self._has_point}
        return " ".join(remark for remark, applies in remarks.items() if applies)

    def _has_values(self) -> bool:
        """Whether both sides are seen to have a value at the closed ends too."""
        plain = Context.of(self.problem)
        needs = (need for r in self.problem.conclusions for need in plain.conditions(r.gap))
        with suppress(Rejected):
            return all(context.signs(guard) <= wanted for context, guard, wanted in needs)
        return False

    @cached_property
    def _has_point(self) -> bool:
        return not self.problem.hypotheses or self._search("points", "has_point")

    def require_no_contradiction(self) -> None:
        """A certificate shows only that the claim follows, as all do from a contradiction."""
        if not self._has_point:
            self._search("vacuity", "require_no_denial")

    def _search(self, module: str, name: str) -> bool:
        search = getattr(late(f"sums.search.{module}"), name)
        with suppress(TimeoutError, RecursionError):
            return bool(timeout.within(timeout.SECONDS, lambda: search(self.problem, self.effort)))
        return False

    def verdict(self, effort: float = 1) -> Verdict:
        """`effort` scales the claim's own."""
        _check_effort(effort)
        if effort not in self._verdicts:
            total = min(effort * self.effort, MAX_EFFORT)
            self._verdicts[effort] = late("sums.verdicts").decide_claim(self, total)
        return self._verdicts[effort]


class Deferred:
    """Stands for a verdict in a file that a command runs, and searches only if the file reads it.

    So `bregkit verify` and `bregkit build` do not wait for proofs that they have no use for.
    """

    def __init__(self, stated: StatedClaim) -> None:
        self.stated = stated

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # copy and pickle look for these before `stated` is set
            raise AttributeError(name)
        return getattr(self.stated.verdict(), name)

    def __repr__(self) -> str:
        return repr(self.stated.verdict())
