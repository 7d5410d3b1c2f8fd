"""Keeping the process's memory small, and warm. What needs glibc does nothing without it."""

import ctypes
import mmap
import os
import platform
from functools import cache
from pathlib import Path

from torch import Tensor

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" and Path("/proc/self/maps").exists() else None


def keep_freed_memory() -> None:
    """Stop glibc from handing each activation back to the system, to fault it in again a layer later."""
    if libc := _glibc():
        libc.mallopt(_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_TRIM_THRESHOLD, 1 << 30)


def bound_kernel_caches() -> None:
    """oneDNN compiles a kernel for each shape, and it and torch would each keep 1,024: half a gigabyte."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "96")


def return_freed_memory() -> None:
    """Hand back the holes that tensors of changing sizes leave in the heap."""
    if libc := _glibc():
        libc.malloc_trim(0)


def release_file_pages(weight: Tensor) -> None:
    """Let go of an unchanged weight that is mapped from its file, once copied. Reading it maps it again."""
    if (libc := _glibc()) and weight.device.type == "cpu":
        start = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
        length = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
        if length > 0 and any(low <= start and start + length <= high for low, high in _mapped_weights()):
            libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_DONTNEED)


def _mapped_weights() -> list[list[int]]:
    lines = Path("/proc/self/maps").read_bytes().splitlines()
    ranges = (line.split()[0] for line in lines if line.endswith(b".safetensors") or b"/blobs/" in line)
    return [[int(address, 16) for address in each.split(b"-")] for each in ranges]
