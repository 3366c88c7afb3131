"""Which laws are asked for, and whether the verdicts on them are as declared."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal

from bregkit.symbolic.checker.laws import Law


def needed(laws: list[str], table: Mapping[str, Law]) -> list[str]:
    """These laws and all that they rest on, premises first."""
    wanted = set(laws)
    for name in reversed([*table]):
        wanted.update(table[name].premises if name in wanted else ())
    return [name for name in table if name in wanted]


def known_laws(names: Iterable[str], table: Mapping[str, Law]) -> list[str]:
    laws = list(dict.fromkeys(names))
    if unknown := [law for law in laws if law not in table]:
        raise ValueError(f"there is no law named {unknown[0]!r}; the laws are {', '.join(table)}")
    return laws


def standing(
    law: str,
    holds: Callable[[str], bool | None],
    expect_refuted: Sequence[str],
    table: Mapping[str, Law],
) -> Literal["as declared", "excused", "failed"]:
    """A law is excused if it rests on one that is refuted as the declaration expects."""
    if holds(law) is (law not in expect_refuted):
        return "as declared"
    # A strict law falls with its weak form, even where its proof does not go through that one.
    above = needed([law, law.removeprefix("strict_"), *table[law].implied_by], table)
    fallen = (holds(name) is False for name in above if name in expect_refuted)
    return "excused" if law not in expect_refuted and any(fallen) else "failed"


def remark(own: str, is_meant_to_fail: bool) -> str:
    """What follows the status of a law of this standing, where a refutation is expected."""
    if is_meant_to_fail:
        return ", but declared as refuted" if own == "failed" else ", as declared"
    return ", with a law declared as refuted" if own == "excused" else ""
