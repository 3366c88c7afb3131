"""A kernel's scalar functions. The blocks' sums keep all their digits until they are combined."""

from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any

import numpy as np

from bregkit.checks import Array
from bregkit.dask import exact
from bregkit.dask.exact import Kernel, Summary, unless_settled
from bregkit.dask.objects import each, folded, number, packed, places, unpacked
from bregkit.dask.shares import weighted
from bregkit.generated._runtime.api import radial
from bregkit.generated._runtime.api.radial import (
    BITS,
    LEVELS,
    OBJECTIVES,
    ONE,
    POINT,
    Big,
    Call,
    Difference,
    Level,
    Mean,
    Measure,
    Move,
    Objective,
    Refinement,
    Unfit,
    census,
    measure,
    merged,
    ours,
    scaled,
    share,
    stacked,
)
from bregkit.operations import Operation

Block = tuple[Array, Array | None]  # points and their weights


def _block(points: Array, weights: Array | None = None) -> Block:
    return points, weights


def _measure(name: str, parts: int, block: Block) -> Measure:
    points, weights = block  # a weight of NaN has made the means NaN, whatever stands for it here
    known = None if weights is None else np.nan_to_num(weights, nan=1)
    return measure(exact.coordinates(name, points, parts), known)


def _added(a: Move, b: Move) -> Move:
    return radial.combined([a, b])


@dataclass
class _Problem:
    objective: Objective
    kernel: Kernel
    d: int
    dtype: np.dtype[Any]
    normalize: bool
    has_weights: list[bool]

    @property
    def mass(self) -> Big | None:
        return ours(self.kernel.setting.mass(self.d)) if self.normalize else None

    @property
    def constant(self) -> Big:
        return 1 / (self.mass or ONE)

    def part(self, pair: tuple[int, int], moves: bool, a: Block, b: Block, side: int) -> Any:
        """The sum over two blocks, and what the first one's points get of its gradient."""
        own = pair[0] == pair[1]
        if (own and side < 0 and not moves) or any(
            w is not None and not w.any() for _, w in (a, b)
        ):
            return None
        blocks, setting = [a] if own and not side else [a, b], self.kernel.setting
        names = ["X", "Y"][pair[0]], ["X", "Y"][pair[1]]
        keys = [names[0], names[1] + " " * own]  # two blocks of one sample need two names
        call = Call(setting, {key: x for key, (x, _) in zip(keys, blocks, strict=False)}, [])
        call.names = names[: len(blocks)]
        for sample, (_, w) in zip(call.samples, blocks, strict=True):
            sample.weights = w
        if len(self.objective.pairs) > 1:  # its terms may cancel
            call.levels = min(call.levels, LEVELS[1:], key=len)
        slots, count = (0, len(blocks) - 1), call.samples[0].total * call.samples[-1].total

        def attempt(level: Level) -> Mean:
            hollow = self.objective.hollow
            found = radial.mean(call, level, slots, (moves, False), hollow, count=ONE)
            if not level[1]:
                radial.require_sound([found])
                small = abs(found.value) < count * found.floor
                if small and radial.needs_tails(self.objective, setting, self.constant):
                    raise Unfit
            return found

        found, mirrored = call.climb(attempt), 1 + (own and side != 0)
        total = found.value * (1 if moves else mirrored)
        pull, factor = radial.combined(found.moves[0]) if moves else (None, ONE)
        return total, (pull, factor * mirrored) if moves else None

    def count(self, pair: tuple[int, int], summaries: tuple[Summary, ...]) -> Big:
        """The weight of the pairs of points."""
        a, b = (summaries[k] for k in pair)
        count = a.total * b.total - (
            a.squares if self.objective.hollow and pair[0] == pair[1] else 0
        )
        if not count:
            raise ValueError("the unbiased estimate needs two samples or more in each of X and Y")
        return Big(count, -POINT * sum(self.has_weights[k] for k in pair), BITS)

    def means(self, summaries: tuple[Summary, ...], *totals: Big) -> list[Big]:
        pairs = zip(totals, self.objective.pairs, strict=True)
        return [total / self.count(pair, summaries) for total, pair in pairs]

    def start(self, summaries: tuple[Summary, Summary], means: list[Big]) -> Refinement:
        (x, y), setting = summaries, self.kernel.setting
        points = min(min(s.total**2 / s.squares, s.variety) for s in summaries)
        neighbours = points * share(means, setting.peak)
        if not radial.cancels(self.objective, means, self.dtype, lambda: neighbours):
            return Refinement.needless(self.objective, means)
        return Refinement.of_divergence(
            *(self.objective, means, self.dtype, self.constant, setting),
            *(x.joined(y).space(self.d), [x.total, y.total, x.squares, y.squares]),
        )

    def value(self, means: list[Big]) -> float:
        definite = self.kernel.setting.kernel.definite
        return radial.value_of(self.objective, means, self.mass, definite)

    def gradient(self, block: Block, summaries: Any, means: list[Big], *moves: Any) -> Array:
        shared = [
            [(move[0], move[1] / self.count(pair, summaries))] if move else []
            for move, pair in zip(moves, self.objective.pairs, strict=True)
        ]
        found = radial.weighed(self.objective, means, shared, self.constant)
        return scaled(*radial.combined(found)) if found else np.zeros(block[0].shape)


def _pick(k: int, pair: Any) -> Any:
    return pair and pair[k]


def _together(*items: Any) -> Any:
    return items


def _sides(rows: Any, columns: Any) -> Any:
    """1 above the diagonal of blocks, 0 on it and -1 below."""
    return np.sign(places(columns.numblocks[0]).T - places(rows.numblocks[0]))


def _difference(d: int, state: Refinement, x: Measure, y: Measure) -> Difference:
    return Difference.of(x, y, state.totals, d)


def _census(state: Refinement, block: Any) -> Array:
    return census(*block) if state.objective.hollow else block.census


def _refined(problem: _Problem, summaries: Any, means: Any, measures: list[Any]) -> Any:
    state, hollow = each(problem.start, summaries, means), problem.objective.hollow
    x, y = exact.bucketed(state, problem.d, *measures, join=stacked if hollow else merged)
    if hollow:
        blocks = each(_together, x, y)
    else:
        blocks = each(partial(unless_settled, partial(_difference, problem.d)), state, x, y)
    counted = folded(add, each(partial(unless_settled, _census), state, blocks))
    state, pairs = each(Refinement.counted, state, counted), [blocks, blocks.T, _sides(x, x)]
    return exact.climbed(state, [problem.kernel], Refinement.part, pairs, partial(folded, add))


def evaluate(operation: Operation, arrays: list[Any], dtype: Any, options: dict[str, Any]) -> Any:
    module, grad = operation.module, options["grad"]
    objective = OBJECTIVES["unbiased_mmd2" if options.get("unbiased") else operation.name]
    keys = ["weights"] if len(arrays) == 1 else ["x_weights", "y_weights"]
    problem = _Problem(
        *(objective, Kernel(module, {key: options[key] for key in module.PARAMETERS})),
        *(arrays[0].shape[1], dtype, bool(options.get("normalize")) and not objective.scale_free),
        [options[key] is not None for key in keys],
    )
    samples = [weighted(x, key, options[key]) for x, key in zip(arrays, keys, strict=True)]
    blocks = [
        packed(_block, *[(x, "id"), (w, "i")][: 1 + given])
        for (x, w), given in zip(samples, problem.has_weights, strict=True)
    ]
    parts = exact.parts_of(*arrays)
    measures = [each(partial(_measure, "XY"[k], parts), x) for k, x in enumerate(blocks)]
    summaries, totals, moves = each(_together, *map(exact.summary, measures)), [], []
    for pair in objective.pairs:
        a, b = (blocks[k] for k in pair)
        found = each(partial(problem.part, pair, grad and not pair[0]), a, b.T, _sides(a, b))
        totals.append(folded(add, each(partial(_pick, 0), found)))
        moves.append(folded(_added, each(partial(_pick, 1), found), None if pair[0] else 1))
    means = each(problem.means, summaries, *totals)
    if len(objective.pairs) > 1:
        means = _refined(problem, summaries, means, measures)
    value = number(each(problem.value, means), dtype)
    if not grad:
        return value
    pulls = each(problem.gradient, blocks[0], summaries, means, *moves)
    return value, unpacked(pulls, samples[0][0], dtype)
