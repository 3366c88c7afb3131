"""A certificate may come from anyone: it gives true verdicts, or is refused, and soon."""

import copy
import json
import random
from functools import cache
from pathlib import Path

import pytest
from hard_cases import run

import bregkit as bk
from bregkit.declarations import load
from bregkit.symbolic import catalogue
from bregkit.symbolic.checker import certificate
from bregkit.symbolic.checker.steps import Rejected

STORED = Path(__file__).parents[1] / "cases" / "certificates"
X = ["variable", "x"]
JUNK = [None, True, -1, 0, 10**9, 1.5, float("nan"), "", "x", "{0}", [], [[]], {}, {"rule": "z3"}]
JUNK += [
    {"term": term}
    for term in (
        *("0", "1/0", "9" * 3000, [], {}, ["oo"], ["undefined"], ["add"], ["log"], ["exp", X, X]),
        *(["variable", "stray"], ["pow", ["add", X, "1"], "1000000000"], ["polygamma99", X]),
        ["exp", ["exp", ["exp", "99"]]],
    )
]


@cache
def certified(name):
    """A declaration and its certificate, which is a stored one if there is one."""
    if path := next(STORED.glob(f"*/{name}.json"), None):
        [found] = (d for d in load(path.with_name("declared.py")) if d.name == name)
        return found, certificate.read(path)
    found = getattr(catalogue, name)
    return found, bk.prove(found, only=["strict_convexity"]).certificate


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def verdicts(declaration, text):
    theorems = certificate.replay(declaration.problem, text)
    return {law: theorem.holds for law, theorem in theorems.items()}


@pytest.mark.parametrize("name", ["dented", "tent", "mixture", "norm", "creased", "logdet"])
def test_no_mutation_changes_a_verdict_or_raises_another_error(name, count=30):
    declaration, text = certified(name)
    truth, rng, refused = verdicts(declaration, text), random.Random(name), 0
    entries = json.loads(text)["laws"]
    for _ in range(count):
        law = rng.choice([*entries])
        needed = {law}
        for other in reversed(declaration.laws):
            needed |= {*declaration.laws[other].premises} if other in needed else set()
        laws = {other: entries[other] for other in needed & {*entries}}
        laws[law] = copy.deepcopy(entries[law])
        inside = [*places(laws[law])]
        (holder, key), (source, spot) = rng.choice(inside), rng.choice(inside)
        holder[key] = copy.deepcopy(rng.choice([source[spot], rng.choice(JUNK)]))
        if rng.random() < 0.2:
            del holder[key]
        if rng.random() < 0.1:
            laws[law]["status"] = "refuted" if truth[law] else "proved"
        mutant = json.dumps({"bregkit_certificate": 1, "laws": laws})
        if rng.random() < 0.1:
            at = rng.randrange(len(mutant))
            mutant = mutant[:at] + rng.choice('[]{}",:-0e\\\0') + mutant[at + 1 :]
        try:
            assert verdicts(declaration, mutant).items() <= truth.items()
        except (Rejected, certificate.Unreadable):
            refused += 1
    assert refused > count / 4


GREEDY = """
    import json
    from functools import reduce
    from hard_cases import cap
    from bregkit.symbolic.catalogue import epanechnikov_kernel as kernel
    from bregkit.symbolic.checker.arithmetic.cells import Cell, Range
    from bregkit.symbolic.checker import certificate
    from bregkit.symbolic.checker.laws import Derivation, Law
    from bregkit.symbolic.checker.scalar.signs import signs
    from bregkit.symbolic.checker.radial.laws import LAWS
    from bregkit.symbolic.report import prove
    from bregkit.symbolic.checker.arithmetic.terms import ONE

    def refusal(status, evidence, law="positive_definiteness"):
        entries = {law: {"status": status, "evidence": evidence}}
        text = json.dumps({"bregkit_certificate": 1, "laws": entries})
        cap(8, gigabytes=1)
        try:
            certificate.replay(kernel.problem, text)
        except ValueError as error:
            print(type(error).__name__, error)

    def of_sign(term, proof=None):  # on these rules the tables of all kinds rest
        cell = Cell((Range("x", ONE, ONE + 1),))
        LAWS["sign"] = Law((), (), lambda _, __, e: Derivation([signs(e[0], cell, e[1]).step]))
        refusal("proved", [{"term": term}, proof], "sign")

    def nested(wrap, depth, inside):
        return reduce(lambda inner, _: wrap(inner), range(depth), inside)

    x, report = ["variable", "x"], prove(kernel, only=["positive_definiteness"])
    witness = json.loads(report.certificate)["laws"]["positive_definiteness"]["evidence"]
    refusal("refuted", witness | {"row": [10**4000] * 4})
    refusal("refuted", witness | {"row": [1] * 16, "axes": 64})
    of_sign(["mul", *[["pow", "10", "25000"]] * 20_000])
    names = [["variable", f"v{k}"] for k in range(30_000)]
    of_sign(nested(lambda u: ["exp", u], 300, ["add", *names]))
    tower = nested(lambda u: ["pow", ["add", u, "1"], "64"], 8, x)
    of_sign(tower, {"rule": "z3", "signs": [1], "query": ""})
    certificate.SECONDS = 0.5
    slopes = nested(lambda p: dict(rule="monotone", variable="x", slope=p, **{"from": "lo"}), 40, 0)
    of_sign(nested(lambda u: ["exp", ["mul", x, u]], 100, x), slopes)
"""


def test_evidence_that_asks_for_an_enormous_computation(tmp_path):
    causes = ["too large", "too many points", *["too large"] * 3, "more than 0.5 seconds"]
    for line, cause in zip(run(tmp_path, GREEDY).splitlines(), causes, strict=True):
        assert line.startswith(("Rejected", "Unreadable")) and cause in line
