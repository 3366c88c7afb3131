"""Filtering and smoothing in a hidden Markov model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import log, prod
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.checks import Array
from bregkit.generated._runtime.arrays import FORMATS

from . import forward
from .flows import LN2_HEAD, LN2_TAIL, split

Stochastic = Literal["rows", "columns"]


@dataclass(frozen=True)
class Filtered:
    """Pass it as `initial` to go on with the next observations."""

    filtered: Array  # P(state at t | observations up to t)
    predicted: Array  # P(state at t | observations before t)
    log_evidence: Any  # of all observations so far, earlier chunks included
    steps: int  # how many those are
    _state: Array | None = field(repr=False)


@dataclass(frozen=True)
class Smoothed(Filtered):
    smoothed: Array  # P(state at t | all observations)


class _Model(NamedTuple):
    state: Array  # (batch..., see `forward.SCALARS`)
    matrices: Array  # (..., time or 1, from, to)
    observed: Array  # (..., time, state), in the type of the results
    start: int


def by_rows(name: str, transition: ArrayLike, stochastic: Stochastic, n: int) -> Array:
    """The checked matrices, with the chance of going from i to j at [..., i, j]."""
    if stochastic not in ("rows", "columns"):
        raise ValueError(f"stochastic must be 'rows' or 'columns', not {stochastic!r}")
    given = checks.weights(name, transition)
    if given.shape[-2:] != (n, n):
        raise ValueError(f"{name} has shape {given.shape}, but there are {n} states")
    matrices = given if stochastic == "rows" else given.mT
    if (wrong := checks.off_simplex(matrices, -1)).any():
        *outer, line = index = checks.first(wrong)
        other = "columns" if stochastic == "rows" else "rows"
        fits = not checks.off_simplex(matrices, -2).any()
        raise ValueError(
            f"{stochastic[:-1]} {line} of {checks.entry(name, tuple(outer))} sums to "
            f"{matrices[index].sum(dtype=np.float64):.9g}, not 1"
            + f"; its {other} sum to 1, so stochastic={other!r} may be meant"
            * fits
        )
    return matrices


def _state_of(prior: Array) -> Array:
    n, lanes = prior.shape[-1], forward.width(prior.shape[-1])
    padded = -(-n // lanes) * lanes
    state = np.zeros((*prior.shape[:-1], 2 * padded + len(forward.SCALARS)))
    state[..., padded : 2 * padded] = -np.inf
    state[..., :n], state[..., padded : padded + n] = split(prior)
    state[..., forward.MASS] = 1
    return state


def _model(
    initial: ArrayLike | Filtered,
    transition: ArrayLike,
    observed: ArrayLike,
    stochastic: Stochastic,
) -> _Model:
    observed = checks.real("log_likelihoods", observed)
    if observed.ndim < 2:
        raise ValueError(f"log_likelihoods has shape {observed.shape}, not (..., steps, states)")
    length, n = observed.shape[-2:]
    if isinstance(initial, Filtered):
        if initial._state is None:
            raise ValueError(
                "the last chunk had no transition out of its last step; "
                "to resume, give every chunk as many matrices as steps"
            )
        prior, state, start = initial.filtered, initial._state, initial.steps
    else:
        prior = checks.distribution("initial", checks.weights("initial", initial))
        state, start = _state_of(prior), 0
    if prior.shape[-1] != n:
        raise ValueError(f"initial has {prior.shape[-1]} states, but log_likelihoods has {n}")
    matrices = by_rows("transition", transition, stochastic, n)
    matrices = matrices if matrices.ndim > 2 else matrices[None]
    if matrices.shape[-3] not in (1, length - 1, length):
        raise ValueError(
            f"transition has {matrices.shape[-3]} matrices for {length} steps; give one for each "
            "move between steps, or the shape (sequences, 1, n, n) for one matrix a sequence"
        )
    batch = checks.common_shape(
        "batches",
        initial=state.shape[:-1],
        transition=matrices.shape[:-3],
        log_likelihoods=observed.shape[:-2],
    )
    observed = np.require(observed, np.result_type(prior, matrices, observed), ["C", "A"])
    return _Model(np.broadcast_to(state, (*batch, state.shape[-1])), matrices, observed, start)


def _padded(
    space: Callable[..., Array], shape: tuple[int, ...], dtype: Any, copies: int = 1
) -> Any:
    """Arrays that start on a cache line, each with room after it for the kernel to overrun."""
    size, line = prod(shape), 64 // np.dtype(dtype).itemsize
    step = (size + 4 * (shape[-1] + forward.WIDEST)) // line * line
    block = space(copies * step + line, dtype)
    block = block[-block.ctypes.data % 64 // block.itemsize :]
    return [block[k * step : k * step + size].reshape(shape) for k in range(copies)]


def _addresses(x: Array, core: int) -> Array:
    """Where each sequence's part of a contiguous array begins."""
    batch, step = x.shape[:-core], prod(x.shape[-core:]) * x.itemsize
    return (x.ctypes.data + step * np.arange(prod(batch), dtype=np.int64)).reshape(batch)


def _run(model: _Model, past: Array | None = None, backward: bool = False) -> Filtered:
    """`past` has the shape (batch..., time, 2, state); see `forward._sequence`."""
    state, observed = model.state.copy(), model.observed
    batch, (length, n), count = state.shape[:-1], observed.shape[-2:], model.matrices.shape[-3]
    moves, table = length if count == 1 else count, np.zeros((*batch, 6), np.int64)
    (matrices,) = _padded(np.zeros, model.matrices.shape, np.float64)
    matrices[...] = model.matrices
    rows = forward.ROWS + 2 * forward.TILE
    (scratch,) = _padded(np.zeros, (rows, n + forward.WIDEST), np.float64)
    outputs = _padded(np.empty, (*batch, length, n), observed.dtype, copies=2 - backward)
    predicted, filtered = outputs[0], outputs[-1]
    arrays = state, matrices, observed, predicted, filtered, past
    for place, (array, core) in enumerate(zip(arrays, (1, 3, 2, 2, 2, 3), strict=True)):
        table[..., place] = 0 if array is None else _addresses(array, core)
    kernel = forward.kernel(FORMATS[observed.dtype], forward.width(n), backward)
    stride = 0 if count == 1 else n * n * matrices.itemsize
    failed = kernel(n, length, moves, stride, scratch.ctypes.data, table.reshape(-1, 6))
    if failed >= 0:
        _refuse(model, tuple(map(int, np.unravel_index(failed, (*batch, length)))))
    evidence = _log_evidence(state, observed.dtype)
    return Filtered(
        filtered, predicted, evidence, model.start + length, state if moves == length else None
    )


def _log_evidence(state: Array, dtype: np.dtype[Any]) -> Any:
    mass, shift, low, doublings = (state[..., place] for place in forward.SCALARS)
    k = np.frexp(mass * np.sqrt(0.5))[1]
    m, k = np.ldexp(mass, -k), k + doublings  # with m near 1, log m cancels nothing
    with np.errstate(over="ignore", invalid="ignore"):
        exact = (shift + k * LN2_HEAD) + (low + k * LN2_TAIL + np.log(m))
        return np.where(np.isfinite(exact), exact, shift + k * log(2)).astype(dtype)[()]


def _refuse(model: _Model, index: tuple[int, ...]) -> NoReturn:
    *sequence, step = index
    shape = model.state.shape[:-1] + model.observed.shape[-2:]
    rows = np.broadcast_to(model.observed, shape)[tuple(sequence)]
    wrong = ~(rows < np.inf)
    step, state = checks.first(wrong) if wrong.any() else (step, None)
    place = f"step {model.start + step}" + f" (step {step} of this chunk)" * bool(model.start)
    place += f" of sequence {', '.join(map(str, sequence))}" * bool(sequence)
    if state is not None:
        raise ValueError(
            f"the log-likelihood of state {state} at {place} is {rows[step, state]}; it must be "
            "finite or -inf, and 0 for every state marks a missing observation"
        )
    raise ValueError(
        f"the observation at {place} is impossible: every state that can be reached has "
        "likelihood 0"
    )


def filter(
    initial: ArrayLike | Filtered,
    transition: ArrayLike,
    log_likelihoods: ArrayLike,
    *,
    stochastic: Stochastic,
) -> Filtered:
    """The distribution of the hidden state at each step, given the observations so far.

    `initial`, of shape (..., n), is the state's distribution at the first observation, or the
    result for the chunk before. `log_likelihoods` has shape (..., T, n). `transition` is (n, n),
    or (..., T - 1 or T or 1, n, n) with matrix t leading from step t to step t + 1. `stochastic`
    says whether its "rows" or its "columns" sum to 1. Leading axes are batches, and broadcast.
    """
    return _run(_model(initial, transition, log_likelihoods, stochastic))


def smooth(
    initial: ArrayLike | Filtered,
    transition: ArrayLike,
    log_likelihoods: ArrayLike,
    *,
    stochastic: Stochastic,
) -> Smoothed:
    """What `filter` gives, and in `.smoothed` the state's distribution given all observations."""
    model = _model(initial, transition, log_likelihoods, stochastic)
    batch, (length, n) = model.state.shape[:-1], model.observed.shape[-2:]
    [past] = _padded(np.empty, (*batch, length, 2, n), np.float64)
    result = _run(model, past)
    matrices = model.matrices[..., : max(length - 1, 1), :, :][..., ::-1, :, :].mT
    future = _Model(_state_of(np.ones((*batch, n))), matrices, model.observed, 0)
    return Smoothed(**vars(result), smoothed=_run(future, past, backward=True).filtered)
