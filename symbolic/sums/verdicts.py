"""Verdicts on general laws and on claims: the search proposes, and the checker decides."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bregkit.symbolic import objections, prose
from bregkit.symbolic.checker import certificate, timeout
from bregkit.symbolic.checker.propositions import Proposition
from bregkit.symbolic.checker.steps import Rejected
from bregkit.symbolic.checker.sums.claims import Claim
from bregkit.symbolic.checker.sums.laws import CLAIM
from bregkit.symbolic.checker.theorem import Theorem, establish, refute
from bregkit.symbolic.report import Outcome, Status, Witness
from bregkit.symbolic.search.prover import Open
from bregkit.symbolic.standing import remark
from bregkit.symbolic.summaries import SUMMARIES
from bregkit.symbolic.sums.search import advice, counterexamples, points, scripts, tactics, vacuity
from bregkit.symbolic.sums.stated import StatedClaim
from bregkit.symbolic.sums.statements.table import GENERAL, PROBLEM

QUICK_TRIALS, TRIALS = 150, 1500


@dataclass(frozen=True)
class Verdict(Outcome):
    """On a general law, or on a user's claim."""

    law: str
    statement: str
    status: Status
    reason: str = ""  # the counterexample in words, or what is left open
    theorem: Theorem | None = field(default=None, repr=False)
    stated: StatedClaim | None = field(default=None, repr=False, compare=False)

    @property
    def summary(self) -> str:
        return SUMMARIES["general"].get(self.law, self.statement)

    @property
    def _is_meant_to_fail(self) -> bool:
        return bool(self.stated and self.stated.expect_refuted)

    @property
    def as_declared(self) -> bool:
        return self.status == ("refuted" if self._is_meant_to_fail else "proved")

    @property
    def remark(self) -> str:
        """What follows the status, where a refutation is expected."""
        return remark("as declared" if self.as_declared else "failed", self._is_meant_to_fail)

    @property
    def remedy(self) -> str:
        """How to declare a refutation that was not expected, in case it is meant."""
        is_surprise = self.status == "refuted" and not self.as_declared
        return "If that is meant, declare it with expect_refuted=True." if is_surprise else ""

    @property
    def witness(self) -> Witness | None:
        """Where refuted: exact values by name, with an entry of an array named like "p[0]"."""
        if self.status != "refuted" or not self.theorem:
            return None
        return Witness(objections.claim_witness(self.theorem), self.reason)

    @property
    def certificate(self) -> str | None:
        """JSON that `verify_laws` or `verify_claim` replays."""
        return certificate.dumps(self.law, [self.theorem]) if self.theorem else None

    @property
    def proof(self) -> str:
        if not self.theorem:
            return f"{self.law} is unknown: {self.reason}"
        steps = (line for step in self.theorem.steps for line in prose.lines(step, 1))
        verb = ":" if self.theorem.holds else " fails. The claim was:"
        return "\n".join([f"{self.law}{verb} {self.statement}", *steps])


def prove_laws(only: Iterable[str] | None = None) -> dict[str, Verdict]:
    """The laws that are about no declared potential: those named in `only`, or all."""
    names = list(GENERAL if only is None else [only] if isinstance(only, str) else only)
    if unknown := [name for name in names if name not in GENERAL]:
        raise ValueError(
            f"there is no general law named {unknown[0]!r}; they are {', '.join(GENERAL)}"
        )
    verdicts = {}
    for name in names:
        evidence = scripts.proofs(GENERAL[name].claims)
        theorem = establish(PROBLEM, name, evidence, {})
        verdicts[name] = Verdict(name, theorem.statement, "proved", "", theorem)
    return verdicts


def decide_claim(stated: StatedClaim, effort: float) -> Verdict:
    found = _within_time(stated.problem, effort)
    if found.theorem and (objection := objections.objection(stated, found.theorem)):
        reason = objections.withheld(found.theorem, objection)
        found = Verdict(CLAIM, found.statement, "unknown", reason)
    elif found.theorem and found.theorem.holds:
        found = replace(found, reason=stated.scope(found.theorem))
    elif found.theorem and (unbounded := advice.for_refuted(stated.problem)):
        found = replace(found, reason=f"{found.reason} {unbounded}")
    return replace(found, stated=stated)


def _statement(claim: Claim) -> str:
    return str(Proposition(claim, (claim,)))


def _within_time(stated: Claim, effort: float) -> Verdict:
    try:
        return timeout.within(timeout.SECONDS * max(1, effort), lambda: _decide(stated, effort))
    except TimeoutError:
        reason = "The search ran past its time limit."
    except RecursionError:
        reason = "The claim is nested too deeply for the search."
    return Verdict(CLAIM, _statement(stated), "unknown", f"{reason} {advice.SMALLER}")


def _decide(stated: Claim, effort: float) -> Verdict:
    words = _statement(stated)

    def refuted(trials: int) -> Verdict | None:
        for witness in counterexamples.candidates(stated, trials):
            with suppress(Rejected):
                theorem = refute(stated, CLAIM, witness)
                return Verdict(CLAIM, words, "refuted", prose.sentence(theorem.steps[0]), theorem)
        return None

    if verdict := refuted(QUICK_TRIALS):
        return verdict
    try:
        if not points.has_point(stated, effort):
            vacuity.require_no_denial(stated, effort)
            raise Open(advice.no_point(effort))
        evidence = tactics.find(stated, effort)
        theorem = establish(stated, CLAIM, evidence, {})
    except (Open, Rejected) as failure:
        return refuted(int(TRIALS * effort)) or Verdict(CLAIM, words, "unknown", str(failure))
    return Verdict(CLAIM, words, "proved", "", theorem)
