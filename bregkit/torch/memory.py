"""Tensors as arrays and back, with no copy.

`Tensor.numpy` and `torch.from_numpy` would leave storage that can never be resized, which
`resize_`, `out=` and the freeing of activations all need.
"""

import ctypes
import mmap
import sys
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack

from bregkit.checks import Array
from bregkit.operations import SMALL, Shape

_FLOATS = {np.dtype("f4"): torch.float32, np.dtype("f8"): torch.float64}
_READABLE = {*_FLOATS.values(), torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8}
_HUGE = 1 << 22  # the bytes from which NumPy asks for huge pages


class _Readable:
    """For `np.from_dlpack`. A tensor's own method is slow, and refuses one with a gradient."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    def __dlpack__(self, **_: Any) -> Any:
        return to_dlpack(self.tensor)


class _Writable:
    """For `np.asarray`: a new tensor of one axis, which can be found again as the array's base."""

    def __init__(self, size: int, dtype: np.dtype[Any]) -> None:
        self.tensor = torch.empty(size, dtype=_FLOATS[dtype], device="cpu")
        data = self.tensor.data_ptr(), False
        self.__array_interface__ = {"data": data, "typestr": dtype.str, "shape": (size,)}


def dense(name: str, tensor: Tensor) -> Tensor:
    if tensor.layout != torch.strided:
        raise TypeError(f"{name} has the layout {tensor.layout}: call .to_dense() on it")
    return tensor


def as_array(tensor: Tensor) -> Array:
    """A view, or a copy if NumPy cannot read the memory. Half precision becomes float32."""
    if tensor.dtype in _READABLE and tensor.data_ptr() and not tensor.is_neg():
        return np.from_dlpack(_Readable(tensor))
    is_half = tensor.is_floating_point() and tensor.itemsize < 4
    copy: Array = (tensor.float() if is_half else tensor.clone()).numpy(force=True)
    return copy


def allocate(shape: Shape, dtype: Any) -> Array:
    """As `np.empty`, but a large array is a view of a new tensor."""
    if (size := prod(shape)) < SMALL:
        return np.empty(shape, dtype)
    tensor = (memory := _Writable(size, np.dtype(dtype))).tensor
    if sys.platform == "linux" and tensor.nbytes >= _HUGE:
        # torch does not ask, and the faults of small pages take five times as long as a kernel.
        start = tensor.data_ptr() - tensor.data_ptr() % mmap.PAGESIZE
        span = ctypes.c_void_p(start), ctypes.c_size_t(tensor.nbytes)
        ctypes.CDLL(None).madvise(*span, mmap.MADV_HUGEPAGE)
    return np.asarray(memory).reshape(shape)


def as_tensor(result: Array) -> Tensor:
    """A contiguous result, as the tensor that `allocate` made for it, or else as a copy."""
    if result.size < SMALL:
        return torch.from_numpy(result).clone()
    memory = getattr(result.base, "base", None)
    if isinstance(memory, _Writable) and memory.tensor.nbytes == result.nbytes:
        return memory.tensor.resize_(result.shape)
    copy = allocate(result.shape, result.dtype)
    copy[...] = result
    return as_tensor(copy)
