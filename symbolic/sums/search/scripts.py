"""The proofs of the named claims. One that has no script here follows by algebra alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from bregkit.symbolic.checker.steps import Evidence, replaying
from bregkit.symbolic.checker.sums.context import Context
from bregkit.symbolic.search.prover import WORK
from bregkit.symbolic.sums.search import (
    on_bayes,
    on_families,
    on_gradients,
    on_kernels,
    on_matrices,
    on_potentials,
    on_sums,
)
from bregkit.symbolic.sums.search.draft import Draft, Effort, by_algebra, by_numbers
from bregkit.symbolic.sums.statements.table import CLAIMS

SCRIPTS = on_sums.SCRIPTS | on_potentials.SCRIPTS | on_bayes.SCRIPTS | on_families.SCRIPTS
SCRIPTS |= on_matrices.SCRIPTS
SCRIPTS |= on_kernels.SCRIPTS | on_gradients.SCRIPTS


@cache
def proof(name: str) -> Evidence:
    with replaying():
        draft = Draft(Context.of(CLAIMS[name]), (by_algebra, by_numbers), Effort(WORK, WORK))
        if script := SCRIPTS.get(name):
            script(draft, CLAIMS[name].conclusions)
        return draft.finish(CLAIMS[name])


def cited(lines: Evidence) -> Iterator[str]:
    for line in lines:
        if line["rule"] == "lemma" and line["name"] in CLAIMS:
            yield line["name"]
        for _, inner in line.get("cases", ()):
            yield from cited(inner)


def proofs(names: Iterable[str]) -> list[Evidence]:
    """[name, proof] for these claims and all that they rest on, each after its lemmas."""
    found: dict[str, Evidence] = {}
    for name in names:
        found |= dict(proofs(cited(proof(name)))) | {name: proof(name)}
    return [[*pair] for pair in found.items()]
