"""A call as a string, since an operator takes only tensors and plain values.

The string holds the module's pickle and the options, so a saved graph runs in another process.
"""

import pickle
from base64 import b64decode, b64encode
from typing import Any

import torch

from bregkit.operations import Call, Operation

_CALLS: dict[str, Call] = {}
_MARKS = {None: "", True: ":native", False: ":numba"}


def operation_key(operation: Operation) -> str:
    pickled = b64encode(pickle.dumps(operation.module)).decode()
    key = f"{operation.name}{_MARKS[operation.native]} {pickled}"
    call = Call(operation, (), {})
    # A package that was rebuilt and imported again has the same pickle. Decoding skips the mark.
    while _CALLS.setdefault(key, call).operation.function is not operation.function:
        key += "'"
    return key


@torch.compiler.assume_constant_result
def call_key(operation: str, names: tuple[str, ...], options: tuple[str, ...], *values: Any) -> str:
    call = Call(_CALLS[operation].operation, names, dict(zip(options, values, strict=True)))
    callbacks = [str(id(value)) for value in values if callable(value)]
    key = " ".join([operation, b64encode(call.pickled()).decode(), *callbacks])
    _CALLS.setdefault(key, call)
    return key


def call_of(key: str) -> Call:
    if key not in _CALLS:
        name, *pickles = key.split()
        module, (names, options) = (pickle.loads(b64decode(part)) for part in pickles[:2])
        native = next(k for k, mark in reversed(_MARKS.items()) if name.endswith(mark))
        _CALLS[key] = Call(Operation(module, name.partition(":")[0], native), names, options)
    return _CALLS[key]
