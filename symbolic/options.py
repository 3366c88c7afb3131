"""Checking the options of a declaration. No verdict rests on them."""

from __future__ import annotations

import keyword
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from bregkit.symbolic.checker.readers import grammar, reader, validate
from bregkit.symbolic.checker.readers.translate import Expr
from bregkit.symbolic.checker.readers.validate import DeclarationError


def name(text: object, what: str = "a module") -> str:
    if not (
        isinstance(text, str)
        and text.isidentifier()
        and text == unicodedata.normalize("NFKC", text)
        and not keyword.iskeyword(text)
        and not text.startswith("_")
        and len(text) <= 100
    ):
        raise DeclarationError(
            f"the name {text!r} cannot name {what}: use up to 100 letters, digits and "
            "underscores, starting with a letter, and no Python keyword"
        )
    return text


def description(text: object) -> str:
    if not isinstance(text, str):
        raise DeclarationError(f"description must be a string, not {type(text).__name__}")
    return text


def ulps(bound: object) -> int:
    if not isinstance(bound, int) or not 16 <= bound <= 256:
        raise DeclarationError(f"ulps must be a whole number from 16 to 256, not {bound!r}")
    return bound


def listed(items: object, what: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise DeclarationError(f"{what} must be a list: write {what}=[{items!r}]")
    return sorted(items, key=str) if isinstance(items, set | frozenset) else list(items)


def laws(names: object, table: Mapping[str, object]) -> tuple[str, ...]:
    if isinstance(names, bool):
        raise DeclarationError(
            f"expect_refuted must be a list of the laws that fail, out of {', '.join(table)}"
        )
    for law in (wanted := listed(names, "expect_refuted")):
        if not isinstance(law, str) or law not in table:
            raise DeclarationError(f"expect_refuted names {law!r}; the laws are {', '.join(table)}")
    return tuple(dict.fromkeys(wanted))


def hints(given: object, known: Sequence[Expr]) -> tuple[Expr, ...]:
    for hint in (hinted := listed(given, "hints")):
        reader.read(grammar.SCALAR, hint, "a hint")
    return tuple(validate.expression(hint, "a hint", known) for hint in hinted)
