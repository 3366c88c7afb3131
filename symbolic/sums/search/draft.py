"""A proof as it is being written. The checker reads each line as it is added."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from bregkit.symbolic.checker.arithmetic.intervals import Signs
from bregkit.symbolic.checker.arithmetic.terms import ZERO, Term
from bregkit.symbolic.checker.steps import Evidence, Rejected, replaying
from bregkit.symbolic.checker.sums import rules
from bregkit.symbolic.checker.sums.claims import SIGNS, Claim, Relation
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.checker.sums.language import group
from bregkit.symbolic.checker.sums.notation import Shown
from bregkit.symbolic.search.goals import Budget, goals_in
from bregkit.symbolic.search.prover import Open, Prover
from bregkit.symbolic.sums.search import numbers
from bregkit.symbolic.sums.search.counterexamples import seems_false
from bregkit.symbolic.sums.search.equations import Link, Written, reduced
from bregkit.symbolic.sums.statements.table import EVERY_CLAIM

KINDS = {signs: kind for kind, signs in SIGNS.items()}
LINE_WORK = 1_000
Tactic = Callable[["Draft", Relation], None]  # adds lines that show the relation, or raises
Conclusions = tuple[Relation, ...]
Script = Callable[["Draft", Conclusions], object]  # adds the lines that the tactics cannot find


class Effort(Budget):
    """With a limit for each question about numbers, and the questions that it did not settle."""

    def __init__(self, work: int, each: int) -> None:
        super().__init__(work)
        self.each, self.failed = each, set[object]()


class Undefined(Open):
    """A term is not shown to have a value. Holds the condition that it needs."""


def signed(term: Term, wanted: Signs) -> Relation:
    return Relation(term, KINDS[wanted], ZERO)


class Draft:
    """`tactics` are tried in turn on each relation that comes with no argument.

    `depth` is how far they may still call on each other.
    """

    def __init__(
        self, context: Context, tactics: tuple[Tactic, ...], budget: Effort, depth: int = 3
    ) -> None:
        self.context, self.tactics, self.budget, self.depth = context, tactics, budget, depth
        self.lines: list[Evidence] = []

    def sees(self, relation: Relation) -> bool:
        return self.context.signs(relation.gap) <= relation.signs

    def add(self, line: Evidence) -> None:
        self.budget.spend(LINE_WORK)
        with replaying():
            self.context, _ = rules.run(self.context, [line], EVERY_CLAIM.__getitem__, count())
        self.lines.append(line)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Lines that lead nowhere are taken back."""
        context, length, depth = self.context, len(self.lines), self.depth
        self.depth -= 1
        try:
            yield
        except (Open, Rejected, ArithmeticError):
            self.context, self.lines = context, self.lines[:length]
        finally:
            self.depth = depth

    def show_apart_from(self, used: list[Relation], relation: Relation) -> None:
        """These hypotheses have served, so like derived facts they do not steer this search."""
        facts = self.context.facts
        marked = (f._replace(label="used") if f.relation in used else f for f in facts)
        self.context = replace(self.context, facts=tuple(marked))
        self.show(relation)
        self.context = replace(self.context, facts=facts + self.context.facts[len(facts) :])

    def define(self, *terms: Term) -> None:
        """Show what the terms need in order to have values."""
        for term in terms:
            while missing := next(
                (
                    signed(guard, wanted)
                    for context, guard, wanted in self.context.conditions(term)
                    if not context.signs(guard) <= wanted
                ),
                None,
            ):
                try:
                    if self.sees(missing):  # so it is needed in a branch, where it is not seen
                        raise Open(missing)
                    self.show(missing)
                except Open:
                    raise Undefined(missing) from None

    def show_directly(self, relation: Relation) -> None:
        """By the first tactic alone, for a guess that is not worth a search."""
        self.define(relation.gap)
        if not self.sees(relation):
            self.tactics[0](self, relation)
        if not self.sees(relation):
            raise Open(Shown(relation))

    def show(self, relation: Relation) -> None:
        self.define(relation.gap)
        if self.sees(relation):
            return
        for tactic in self.tactics if self.depth > 0 else ():
            self.budget.spend(LINE_WORK)
            if tactic in self.tactics[1:2] and seems_false(self.context, relation):
                break
            with self.attempt():
                tactic(self, relation)
                if self.sees(relation):
                    return
                raise Open(relation)
        raise Open(Shown(relation))

    def chain(self, relation: Relation, links: list[Link]) -> None:
        self.define(relation.gap, *(term for _, term in links))
        self.add({"rule": "chain", "claim": [*relation], "through": [[*link] for link in links]})

    def have(self, relation: Relation, form: Term | None = None) -> Term:
        """Show the relation, whose gap equals `form` by algebra and known equations.

        Returns what is not negative as a result, in brackets.
        """
        self.define(relation.gap)
        if form is not None:
            self.define(form)
            links: list[Link] = []
            if not self.context.algebra().is_zero(rest := relation.gap - form):
                links = [(way, group(form) + group(t)) for way, t in reduced(self.context, rest)]
            self.chain(relation, [*links[:-1], ("algebra", form)])
        elif self.sees(relation):
            self.chain(relation, [])
        else:
            self.show(relation)
        return slack(relation)

    def use(self, name: str, images: Mapping[Term, Term] | None = None) -> Term:
        """Show the hypotheses of a lemma and apply it. Returns its first conclusion's slack."""
        images = images or {}
        special = rules.instance(EVERY_CLAIM[name], images, self.context.fixed)
        self.define(*images.values())
        for hypothesis in special.hypotheses:
            self.show(hypothesis)
        if len(special.conclusions) == 1:
            self.define(special.conclusions[0].gap)
        self.add({"rule": "lemma", "name": name, "with": [[*pair] for pair in images.items()]})
        return slack(special.conclusions[0])

    def cases(
        self, relation: Relation, on: Term, proofs: Mapping[str, Callable[[Draft], object] | None]
    ) -> None:
        """A case with no proof of its own is left to the tactics."""
        self.define(relation.gap, on)
        written = []
        for kind, proof in proofs.items():
            within = self.context.assuming(Relation(on, kind, ZERO))
            case = Draft(within, self.tactics, self.budget, self.depth)
            (proof or (lambda draft: draft.show(relation)))(case)
            written.append([kind, case.lines])
        self.add({"rule": "cases", "claim": [*relation], "on": on, "cases": written})

    def finish(self, claim: Claim) -> list[Evidence]:
        for conclusion in claim.conclusions:
            plain, needed = rules.without_derivatives(conclusion)
            self.define(*needed)
            self.show(plain)
            for line in self.lines:  # so that it reads as it was stated
                if line.get("claim") == [*plain]:
                    line["claim"] = [*conclusion]
        return self.lines


def slack(relation: Relation) -> Term:
    left, kind, right = relation
    return group(right - left if kind in "<≤" else left - right)


def by_algebra(draft: Draft, relation: Relation) -> None:
    """Expand, put in the known equations, and factor."""
    context = draft.context
    routes: list[Callable[[], list[Link]]] = [lambda: [], lambda: reduced(context, relation.gap)]
    for route in routes:
        links = route()
        term = links[-1][1] if links else relation.gap
        for form in (Written(context.signs).normal(term), Written(context.signs).factored(term)):
            draft.define(form)
            if draft.context.signs(form) <= relation.signs:
                return draft.chain(relation, [*links[:-1], ("algebra", form)])
    return None


def by_numbers(draft: Draft, relation: Relation) -> None:
    budget = draft.budget
    # Bounds that were derived on the way make for more cases, so they come second.
    given = replace(draft.context, facts=tuple(f for f in draft.context.facts if not f.label))
    found = (numbers.plans(c, relation.gap, relation.signs) for c in (given, draft.context))
    for plan in (plan for plans in found for plan in plans):
        if (question := tuple(goals_in(plan))) not in budget.failed:
            prover = Prover(work=(allowed := min(budget.each, budget.left)))
            with draft.attempt():
                return draft.add({"claim": [*relation], **prover.complete(plan)})
            budget.failed.add(question)
            budget.spend(allowed - prover.budget.left)
    return None
