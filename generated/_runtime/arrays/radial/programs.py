# Written by bregkit; do not edit. Digest of the lines below: 520ecf4a2c5799f8c662
# mypy: ignore-errors
"""A kernel's function, or its gradients, as the source of a program."""

import re
from collections.abc import Mapping, Sequence
from contextvars import copy_context
from functools import reduce
from math import inf, nan
from typing import Any, NamedTuple

from ...numbers.real import no
from ...radial.definitions import AT_QUERIES, OBJECTIVES
from ...radial.gradients import MOST_LOST
from ..formulas import Pass
from ..tape import Node, Tape
from ..traced import FORMATS, Traced, TracedMask
from . import functions
from .profiles import Profiles as Profiles
from .sums import Kernel, Pairs, Sample, Trace, combined, greatest

_MOST_CANCELLATION = 2.0**10  # of means in the type of the data
_POINTS, _WEIGHTS = ("first", "second"), ("first weights", "second weights")


class Setting(NamedTuple):
    """A kernel's parameters, each known or the name of an input."""

    numbers: tuple[float | str, ...]
    d: int
    per_axis: bool  # whether the width has a value for each dimension


class Signature(NamedTuple):
    """What a program is traced for. Its results are the value if `has_value`, the gradients that
    are `wanted`, and whether it is in doubt.

    Its `inputs` are among "first", "second", "first weights", "second weights", "W", "classes",
    the parameters and "v". A target's points are the second.
    """

    name: str  # of the function, or of the objective that `qmi` forms
    inputs: tuple[str, ...]
    settings: tuple[Setting, ...]
    target: Any  # its module, or None
    normalize: bool
    dtype: str  # of the work in a quick pass
    widest: str  # on the device
    slack: float
    is_half: bool
    has_value: bool
    wanted: tuple[str, ...]


class _Program:
    def __init__(self, tables: Mapping[str, Any], signature: Signature, careful: bool) -> None:
        self.signature, self.careful, self.tape = signature, careful, Tape()
        self.wide = wide = Traced(self.tape, self.tape.constant(0, signature.widest))
        format = FORMATS[signature.dtype]
        self.work = Pass(wide if careful else wide.to(format), format, signature.slack, careful)
        self.trace = Trace(self.work, wide, signature.wanted)
        self.inputs = {
            x: self.tape.add(Node("input", (), "", None, True)) for x in signature.inputs
        }
        self.allowed: Any = wide <= 0
        self.sound: Any = wide <= 0  # whether a result that is not finite has overflowed on the way
        modules = [tables, *([vars(signature.target)] if signature.target else [])]
        self.kernels = [*map(self._kernel, modules, signature.settings)]

    def operand(self, name: str, like: Traced) -> Traced:
        x = Traced(self.tape, self.tape.apply("astype", self.inputs[name], dtype=like.ir.dtype))
        self.sound = self.sound & (greatest(abs(x)) < inf)
        return x

    def _kernel(self, tables: Mapping[str, Any], setting: Setting) -> Kernel:
        names = [x if isinstance(x, str) else "" for x in setting.numbers]
        given = [
            self.operand(x, self.wide) if isinstance(x, str) else self.wide.like(x)
            for x in setting.numbers
        ]
        for a, extent in zip(given, tables["_PARAMETERS"], strict=True):
            outside = self.wide.like(0).where((a >= extent.least) & (a <= extent.greatest), 1)
            self.allowed = self.allowed & (
                outside if a.known is not None else greatest(outside)
            ).equals(0)
        nodes = [a.ir for a in given]
        profiles = tables["_PROGRAMS"].Profiles(
            tables, self.tape, self.signature, self.careful, nodes
        )
        return Kernel(self.trace, profiles, names, given, setting.d, setting.per_axis)

    def sample(self, name: str, by: str) -> Sample:
        points = self.operand(name, self.work.zero)
        weights = self.operand(by, self.wide) if by in self.inputs else None
        found = Sample(self.trace, name, points, by, weights)
        self.sound = self.sound & (found.total > 0)
        return found

    def function(self) -> functions.Result:
        name, kernel, normalize = self.signature.name, self.kernels[0], self.signature.normalize
        is_mutual = len(self.kernels) > 1 or "classes" in self.inputs
        weights = _WEIGHTS[:1] * 2 if is_mutual else _WEIGHTS
        samples = [
            self.sample(*pair)
            for pair in zip(_POINTS, weights, strict=True)
            if pair[0] in self.inputs
        ]
        if name.startswith("gram"):
            w = self.operand("W", self.work.zero) if "W" in self.inputs else None
            return functions.gram(Pairs(kernel, *samples), w)
        if name in AT_QUERIES:
            return functions.at_queries(name, Pairs(kernel, *samples), normalize)
        objective = OBJECTIVES[name]
        if is_mutual:
            tables: list[Any] = [Pairs(k, x, x) for k, x in zip(self.kernels, samples, strict=True)]
            if "classes" in self.inputs:
                same = self.tape.apply("same_class", self.inputs["classes"], self.work.zero.ir)
                tables.append(Traced(self.tape, same))
            means = functions.mutual(samples[0], *tables)
        else:
            pairs = (Pairs(kernel, samples[i], samples[j]) for i, j in objective.pairs)
            means = [functions.mean(each, objective.hollow) for each in pairs]
        masses = self.kernels if normalize and not objective.scale_free else []
        definite = all(k.profiles.kernel.definite for k in self.kernels)
        return functions.of_means(self.trace, objective, means, masses, definite)

    def room(self, factor: float) -> float:
        """By how much terms may exceed their sum, if that is `factor` in the type of the data."""
        bits = self.work.format.bits
        # With no wider type, a fifth of the digits may go before the call leaves the device.
        spare = self.work.zero.bits - bits or self.careful * bits / 5
        return float(factor * 2.0 ** (spare + 3 * self.signature.is_half))

    def finished(self, x: Any, exact: Any = False) -> Any:
        is_wrong = no((abs(x) < inf) | exact) & self.allowed
        self.work.doubts.append(is_wrong & (not self.careful or self.sound))
        return x.where(self.allowed, nan)

    def source(self) -> str:
        signature, outputs, result = self.signature, list[Node](), self.function()
        if result.share is not None:
            self.work.doubts.append(result.share * self.room(_MOST_CANCELLATION) < 1)
        if signature.has_value:
            outputs.append(self.finished(result.value, result.exact).to(self.work.format).ir)
        if signature.wanted:
            result.pull(self.operand("v", self.wide) if "v" in self.inputs else self.wide.like(1))
        for name in signature.wanted:
            gradient, size = combined(self.trace.cotangents[name])
            if result.share is not None and name in (*_POINTS, *_WEIGHTS):
                room = self.room(MOST_LOST if name in _POINTS else _MOST_CANCELLATION)
                self.work.doubts.append(greatest(abs(gradient.value)) * room < greatest(size))
            outputs.append(self.finished(gradient.plain()).ir)
        masks = [mask.ir for mask in self.work.doubts]
        masks += [node for kernel in self.kernels for node in kernel.profiles.doubts()]
        flags = (
            self.tape.apply("any", (TracedMask(self.tape, x) & self.allowed).ir) for x in masks
        )
        doubt = reduce(
            lambda a, b: self.tape.apply("|", a, b), flags, self.tape.constant(False, "bool")
        )
        head, *body = self.tape.source([*self.inputs.values()], [*outputs, doubt]).splitlines()
        return "\n".join([head, "    xp = xp.pairs(xp)", *_freeing(body), ""])


def _freeing(lines: Sequence[str]) -> list[str]:
    """Each array is deleted after its last use, or an eager call would hold every table at once."""
    last = {name: k for k, line in enumerate(lines) for name in re.findall(r"\bx\d+\b", line)}
    ends: list[list[str]] = [[] for _ in lines]
    for name, k in last.items():
        ends[k].append(name)
    ends[-1].clear()
    return [
        f"{line}; del {', '.join(done)}" if done else line
        for line, done in zip(lines, ends, strict=True)
    ]


def program(tables: Mapping[str, Any], signature: Signature, careful: bool) -> str:
    """For the module whose namespace is `tables`."""
    return copy_context().run(lambda: _Program(tables, signature, careful).source())
