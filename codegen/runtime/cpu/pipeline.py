"""Software pipelining: a loop's body is cut into phases that work on successive vectors.

A processor holds only about a hundred instructions that wait for their operands. A formula whose
chain of dependent steps is longer than that leaves most of its units idle. After the cut, each
turn of the loop runs phase k on the vector from k turns ago, so no chain in it is long. The
instructions stay where they are and give the same bits; only their operands are rewired.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from ..numbers.lanes import Lanes
from .words import Word

_LATENCY = {"fdiv": 14, "sqrt": 20, "fmuladd": 4, "fma": 4, "fmul": 3, "fcmp": 4, "icmp": 3}
_FREE = {"bitcast", "load", "store", "br"}


def _latency(step: Any) -> int:
    name = step.callee.name.split(".")[1] if isinstance(step, ir.CallInstr) else step.opname
    return 0 if name in _FREE else _LATENCY.get(name, 2)


def _walk(block: Any, stop: Any = None) -> Iterator[Any]:
    """The instructions from `block` up to `stop`, in the order in which they run."""
    yield from block.instructions
    if (last := block.terminator) and (end := last.operands[-1]) is not stop:
        if isinstance(last, ir.ConditionalBranch):
            yield from _walk(last.operands[1], end)
        yield from _walk(end, stop)


def _phases(steps: list[Any], inputs: Sequence[Any], cycles: int | None) -> dict[Any, int]:
    """The phase of each step that depends on the inputs.

    All uses of one variable share a phase, as do a branch on the data and what it guards.
    """
    uses = defaultdict(list)
    for step in steps:
        if step.opname in ("load", "store"):
            uses[step.operands[-1]].append(step)
    ties = {step: group for group in uses.values() for step in group}
    ties |= {s: [s, *_walk(*s.operands[1:])] for s in steps if isinstance(s, ir.ConditionalBranch)}
    ready = dict.fromkeys(inputs, 0)  # the cycle at which a value is there
    for step in steps:
        times = [ready[x] for x in step.operands if isinstance(x, ir.Instruction) and x in ready]
        if step in ready or times:
            ready[step] = max([ready.get(step, 0), *times]) + _latency(step) * (step not in ready)
            for other in ties.get(step, ()):
                ready[other] = max(ready.get(other, 0), ready[step])
    # Each cut holds values in registers, of which a long body has none to spare.
    cycles = cycles or min(max(18, 2 * sum(_latency(step) > 0 for step in ready) // 5), 55)
    longest = max(ready.values()) + 1
    length = longest / max(1, round(longest / cycles))
    phases, settled = {step: int(time / length) for step, time in ready.items()}, False
    while not settled:
        before = dict(phases)
        for step in steps:
            near = [*step.operands, *(ties.get(step, ()) if step in phases else ()), step]
            if known := [phases[x] for x in near if isinstance(x, ir.Instruction) and x in phases]:
                phases |= dict.fromkeys([step, *ties.get(step, ())], max(known))
        settled = phases == before
    return phases


def _rewire(builder: Any, steps: list[Any], phases: dict[Any, int], turn: Word) -> Any:
    """Make each step read its operands from as many turns ago as they are phases behind it."""

    @cache
    def delayed(value: Any, phase: int) -> Any:
        if phases.get(value, phase) == phase:
            return value
        newer, slot = delayed(value, phase - 1), cgutils.alloca_once(builder, value.type)
        builder.position_after(newer)
        older = builder.load(slot)
        builder.store(newer, slot)
        return older

    for step in filter(phases.__contains__, steps):
        for value in [x for x in step.operands if isinstance(x, ir.Instruction)]:
            step.replace_usage(value, delayed(value, phases[step]))
        if isinstance(step, ir.ConditionalBranch):  # in the first turns it has no data yet
            builder.position_before(step)
            started = (turn >= phases[step]).truth
            step.replace_usage(step.operands[0], builder.and_(step.operands[0], started))
    return delayed


def pipelined(
    turns: Word,
    load: Callable[[Word], Sequence[Lanes]],
    body: Callable[[Sequence[Lanes]], Sequence[Lanes]],
    store: Callable[[Word, Sequence[Lanes]], None],
    cycles: int | None = None,
) -> None:
    """store(k, body(load(k))) for k below `turns`, which is positive. `body` touches no memory.

    A phase takes about this many `cycles`, if they are given.
    """
    builder, counter, last = turns.builder, turns.like(0).cell(), turns - 1
    again, first, done = (builder.append_basic_block(name) for name in ("turn", "body", "done"))
    builder.branch(again)
    builder.position_at_end(again)
    counter.set((turn := counter.get()) + 1)
    inputs = load(turn.at_most(last))
    builder.branch(first)
    builder.position_at_end(first)
    outputs, end = body(inputs), builder.block
    phases = _phases(steps := [*_walk(first)], [x.ir for x in inputs], cycles)
    delayed, lag = _rewire(builder, steps, phases, turn), max(phases.values())
    outputs = [
        x.wrap(delayed(x.ir, lag)) if isinstance(x.ir, ir.Instruction) else x for x in outputs
    ]
    builder.position_at_end(end)
    for _ in ((finished := turn - lag) >= 0).when(likely=True):
        store(finished, outputs)
    back = builder.cbranch((finished < last).truth, again, done)
    # Or LLVM would copy the body for each of the first turns. A loop's node must name itself.
    hint = builder.module.add_metadata(["llvm.loop.unroll.disable"])
    node = builder.module.add_metadata([builder.module.get_unique_name("loop"), hint])
    node.operands = node, hint
    back.set_metadata("llvm.loop", node)
    builder.position_at_end(done)
