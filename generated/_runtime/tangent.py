# Written by bregkit; do not edit. Digest of the lines below: 3bca4cd204c81bd4ee8b
"""The Jacobian of a simplex map, diag(s) - ssᵀ/Σs, applied to rows; s is dp/dθ on the support."""

from functools import cache, partial
from math import inf
from typing import Any

import numba
import numpy as np
from numba import types

from .arrays import FORMATS, Array, axis_last
from .driver import ALONE, TILE, any_array, as_doubles, for_format
from .formula import SHARED, Formula
from .lanes import Format, Lanes, Slot, splat
from .memory import Span, across, keep_from, largest, steps
from .native import (
    ADDRESS,
    call,
    compiled,
    fetch,
    fetch_add,
    fetch_or,
    given,
    on_stack,
    operation,
    viewed_as,
)
from .pool import POOL, close, post
from .stages import DOUBT

_FIELDS = "work claimed flags helpers ladder parameters p v out scratch space rows n"
_JOB = np.dtype([(name, np.int64) for name in _FIELDS.split()])
_CLAIMED, _FLAGS, _HELPERS = 8, 16, 24
_BUFFERS = 4  # a thread's scratch space, in rows
_as_job, _new_job = viewed_as(numba.from_dtype(_JOB)), on_stack(_JOB.itemsize)
_words, _positions = (viewed_as(types.CPointer(t)) for t in (types.int64, types.int32))

# These depend on the format.
_SIZE: Any = None
_LEAST: Any = None
_floats: Any = None
_largest: Any = None
_keep_from: Any = None
_project: Any = None


def project(format: Format, builder: Any, n: Any, top: Any, *addresses: Any) -> None:
    """out = s·(v - Σsv/Σs), where `top` is the largest s.

    v counts from that entry's, which takes up what the others leave: nothing cancels, and its s
    may be infinite.
    """
    lanes = format.lanes
    s, v, out = (Span(builder, format, lanes, address, n) for address in addresses)
    top = Lanes(builder, splat(builder, top, lanes)).to(format)
    lead, pull, total = (Slot(top.like(x)) for x in (-inf, 0, 0))

    def everywhere(x: Slot, *combine: Any) -> Lanes:
        return Lanes(builder, splat(builder, across(x.get(), *combine), lanes))

    with steps(builder, ADDRESS(0), n, lanes) as (i, _):
        lead.set(lead.get().at_least(v.load(i).where(s.load(i).equals(top), -inf)))
    origin = everywhere(lead, Lanes.at_least)
    with steps(builder, ADDRESS(0), n, lanes) as (i, _):
        weight, gap = s.load_part(i, s.vector(None)), v.load(i) - origin
        term = top.like(0).where(gap.equals(0) | weight.equals(0), weight * gap)
        out.store(i, term)
        pull.set(pull.get() + term)
        total.set(total.get() + weight)
    pulls, inverse = everywhere(pull), 1 / everywhere(total)
    with steps(builder, ADDRESS(0), n, lanes) as (i, _):
        weight = s.load(i)
        share = weight.where(weight.equals(0), (weight * inverse).where(weight < inf, 1))
        out.store(i, out.load(i) - share * pulls)


def pull_rows(address: int, board: int) -> Any:
    """Claim rows until none is left. Only a row's support is evaluated."""
    job = _as_job(address)
    n, space, batch = job.n, job.space, 8 * TILE // (job.n + 64) + 1
    posted = board > 0 and post(board, address)
    row = stop = flags = packed = 0
    while not flags:
        if row == stop:
            row = fetch_add(address + _CLAIMED, batch)
            stop = row + batch
        if row >= job.rows:
            break
        if not packed:
            packed = job.scratch + fetch_add(address + _HELPERS, 1) * _BUFFERS * space
        index, s, spare, at = (
            packed + space,
            packed + 2 * space,
            packed + 3 * space,
            row * n * _SIZE,
        )
        row += 1
        result, v, places = _floats(job.out + at), _floats(job.v + at), _positions(index)
        if np.isnan(_largest(job.p + at, n, spare)):
            for i in range(n):
                result[i] = np.nan
            continue
        count, rung = _keep_from(job.p + at, n, _LEAST, packed, index, job.out + at), 0
        flags = DOUBT if count else 0
        while flags == DOUBT:
            rung += 1
            flags = call(_words(job.ladder)[rung], count, packed, packed, job.parameters, s, spare)
        if count == n:
            _project(n, _largest(s, n, spare), s, job.v + at, job.out + at)
        elif count:
            for i in range(count):
                _floats(packed)[i] = v[places[i]]
            _project(count, _largest(s, count, spare), s, packed, packed)
            for i in range(count):
                result[places[i]] = _floats(packed)[i]
    if flags:
        fetch_or(address + _FLAGS, flags)
        fetch_add(address + _CLAIMED, job.rows)
    if posted:
        close(board)
    return fetch(address + _FLAGS)


def start(
    work: int, ladder: int, parameters: Any, p: Any, v: Any, out: Any, board: int, threads: int
) -> Any:
    address = _new_job()
    job = _as_job(address)
    job.work, job.ladder, job.parameters = work, ladder, as_doubles(parameters)
    job.claimed = job.flags = job.helpers = 0
    job.p, job.v, job.out = p.ctypes.data, v.ctypes.data, out.ctypes.data
    job.rows, job.n = p.shape
    job.space = (job.n * p.itemsize + 383) // 64 * 64
    scratch = np.empty(min(threads, job.rows) * _BUFFERS * job.space + 64, np.uint8)
    job.scratch = (np.int64(scratch.ctypes.data) + 63) // 64 * 64
    return call(work, address, board), scratch  # returned, so that it lives until then


@cache
def _code(format: Format, parameters: int) -> tuple[Any, Any]:
    function = given(
        for_format(pull_rows, format),
        _LEAST=float(np.finfo(format.dtype).smallest_subnormal),
        _largest=operation(types.float64, partial(largest, format)),
        _keep_from=operation(types.int64, partial(keep_from, format)),
        _project=operation(types.none, partial(project, format)),
    )
    word, rows = types.int64, any_array(format, 2)
    arguments = (
        word,
        word,
        types.Tuple([types.float64] * parameters),
        rows,
        rows,
        rows,
        word,
        word,
    )
    entry = compiled(start, arguments, entry=True).overloads[arguments].entry_point
    return entry, compiled(function, word(word, word), format.bits)


def pulled(
    mobility: Formula, p: Array, v: Array, parameters: tuple[float, ...], axis: int
) -> Array:
    """The cotangent of θ, from the map's result p and its cotangent v, which have one shape."""
    format, (rows, v) = FORMATS[p.dtype], (np.ascontiguousarray(axis_last(x, axis)) for x in (p, v))
    n, out = rows.shape[-1], np.empty_like(rows)
    if out.size:
        entry, work = _code(format, len(parameters))
        board, threads = (POOL.wake(), POOL.size) if p.size >= SHARED else (ALONE, 1)
        tables = (x.reshape(-1, n) for x in (rows, v, out))
        if entry(
            work.address, mobility.ladder(format).address, parameters, *tables, board, threads
        )[0]:
            mobility.refuse(("p",), (p,), parameters)
    return (out if axis == -1 else np.moveaxis(out, -1, axis)).reshape(p.shape)
