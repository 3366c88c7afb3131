"""Filtering and smoothing in a hidden Markov model."""

from dataclasses import dataclass, field
from math import log
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from bregkit import checks
from bregkit.axes import Axes
from bregkit.checks import Array
from bregkit.generated._runtime.api import fenv

from . import forward
from .flows import LN2_HEAD, LN2_TAIL, split
from .passes import Model, Pass, aligned

Stochastic = Literal["rows", "columns"]


@dataclass(frozen=True)
class Filtered:
    """Pass it as `initial` to go on with the next observations."""

    filtered: Array  # P(state at t | observations up to t)
    predicted: Array  # P(state at t | observations before t)
    log_evidence: Any  # of all observations so far, earlier chunks included
    steps: int  # how many those are
    _state: Array | None = field(repr=False)
    _ledgers: Array | None = field(default=None, repr=False, kw_only=True)
    _axes: Axes | None = field(default=None, repr=False, kw_only=True)


@dataclass(frozen=True)
class Smoothed(Filtered):
    smoothed: Array  # P(state at t | all observations)


def by_rows(name: str, transition: ArrayLike, stochastic: Stochastic, n: int) -> tuple[Array, Any]:
    """The checked matrices in float64, with the chance of going from i to j at [..., i, j]; and
    the type that they came in."""
    if stochastic not in ("rows", "columns"):
        raise ValueError(f"stochastic must be 'rows' or 'columns', not {stochastic!r}")
    given = checks.real(name, transition)
    checks.forbid(name, given, ~np.isfinite(given), "is not finite")
    if given.shape[-2:] != (n, n):
        raise ValueError(f"{name} has shape {given.shape}, but there are {n} states")
    axis, other = (-1, "columns") if stochastic == "rows" else (-2, "rows")
    try:
        return checks.distribution(name, given.astype(np.float64, copy=False), axis), given.dtype
    except ValueError:
        if not (wrong := checks.off_simplex(given, axis)).any():
            raise
    *outer, line = index = checks.first(wrong)
    fits = not checks.off_simplex(given, -3 - axis).any()
    raise ValueError(
        f"{stochastic[:-1]} {line} of {checks.entry(name, tuple(outer))} sums to "
        f"{given.sum(axis, np.float64)[index]:.9g}, not 1"
        + f"; its {other} sum to 1, so stochastic={other!r} may be meant"
        * fits
    )


def _state_of(prior: Array) -> Array:
    n, padded = prior.shape[-1], forward.padded(prior.shape[-1])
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
) -> tuple[Model, Axes]:
    axes = Axes(initial._axes or {}) if isinstance(initial, Filtered) else Axes()
    initial = axes.read("initial", initial, "states")
    transition = axes.read("transition", transition, "states", "states")
    observed = checks.real("log_likelihoods", axes.read("log_likelihoods", observed, "states"))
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
        ledgers = initial._ledgers
    else:
        prior = checks.real("initial", initial)
        checks.forbid("initial", prior, ~np.isfinite(prior), "is not finite")
        state = _state_of(checks.distribution("initial", prior.astype(np.float64)))
        start, ledgers = 0, None
    if prior.shape[-1] != n:
        raise ValueError(f"initial has {prior.shape[-1]} states, but log_likelihoods has {n}")
    matrices, dtype = by_rows("transition", transition, stochastic, n)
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
    observed = np.require(observed, np.result_type(prior, dtype, observed), ["C", "A"])
    state = np.broadcast_to(state, (*batch, state.shape[-1]))
    return Model(state, ledgers, matrices, observed, start), axes


def _filtered(work: Pass, axes: Axes) -> Filtered:
    model, length = work.model, work.model.observed.shape[-2]
    if (failed := work.run()) is not None:
        _refuse(model, failed)
    return Filtered(
        *(work.filtered, work.predicted, _log_evidence(work.state, model.observed.dtype)),
        model.start + length,
        work.state if work.moves == length else None,
        _ledgers=work.ledgers,
        _axes=axes,
    )


def _log_evidence(state: Array, dtype: np.dtype[Any]) -> Any:
    mass, shift, low, doublings = (state[..., place] for place in forward.SCALARS)
    k = np.frexp(mass * np.sqrt(0.5))[1]
    m, k = np.ldexp(mass, -k), k + doublings  # with m near 1, log m cancels nothing
    with np.errstate(over="ignore", invalid="ignore"):
        exact = (shift + k * LN2_HEAD) + (low + k * LN2_TAIL + np.log(m))
        return np.where(np.isfinite(exact), exact, shift + k * log(2)).astype(dtype)[()]


def _refuse(model: Model, index: tuple[int, ...]) -> NoReturn:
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


@fenv.default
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
    model, axes = _model(initial, transition, log_likelihoods, stochastic)
    return _filtered(Pass(model), axes)


@fenv.default
def smooth(
    initial: ArrayLike | Filtered,
    transition: ArrayLike,
    log_likelihoods: ArrayLike,
    *,
    stochastic: Stochastic,
) -> Smoothed:
    """What `filter` gives, and in `.smoothed` the state's distribution given all observations."""
    model, axes = _model(initial, transition, log_likelihoods, stochastic)
    batch, (length, n) = model.state.shape[:-1], model.observed.shape[-2:]
    [past] = aligned(np.empty, (*batch, length, 2, n), np.float64)
    result = _filtered(ahead := Pass(model, past), axes)
    matrices = model.matrices[..., : max(length - 1, 1), :, :][..., ::-1, :, :].mT
    future = Model(_state_of(np.ones((*batch, n))), None, matrices, model.observed, 0)
    (back := Pass(future, past, ahead.stand_ins, backward=True)).run()
    return Smoothed(**vars(result), smoothed=back.filtered)
