"""Choosing the device and the precision."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from fenlei.errors import FenleiError
from fenlei.text.encoding import Arrays

Batch = dict[str, Any]  # name → a tensor, or a list of tensors

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX = -1, -3, -4
_PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    device = torch.device(name)
    no_cuda = device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()
    if no_cuda or (device.type == "mps" and not torch.backends.mps.is_available()):
        raise FenleiError(
            f"device: {name} was asked for, but torch {torch.__version__} finds no such GPU. "
            "Set device to auto, or install the torch build for your GPU (see the README)"
        )
    return device


def choose_precision(name: str, device: torch.device) -> torch.dtype:
    """`auto` takes a 16-bit type only where the hardware has it: emulated, it is slower than fp32."""
    if name != "auto":
        return _PRECISIONS[name]
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def describe(device: torch.device, precision: torch.dtype) -> str:
    if device.type == "cuda":
        name = torch.cuda.get_device_name(device)
    elif device.type == "cpu":
        vectors = torch.backends.cpu.get_cpu_capability()
        name = f"{platform.machine()} CPU ({vectors}), {torch.get_num_threads()} threads"
    else:
        name = device.type
    return f"{name}, {str(precision).removeprefix('torch.')}"


@contextmanager
def repeatable(wanted: bool) -> Iterator[None]:
    """Use only deterministic kernels."""
    before = torch.are_deterministic_algorithms_enabled()
    if wanted:
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        # Filling every new tensor costs time, and nothing here reads one before writing it.
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    torch.use_deterministic_algorithms(wanted or before)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before)


@contextmanager
def keeping_memory(device: torch.device) -> Iterator[None]:
    """glibc hands large tensors back to the system, and each step then pays to have them cleared."""
    if device.type != "cpu" or platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, -1)
    try:
        yield
    finally:
        # The values that glibc itself moves to, once it has seen large blocks.
        for key, value in (
            (_M_MMAP_MAX, 65536),
            (_M_MMAP_THRESHOLD, 32 << 20),
            (_M_TRIM_THRESHOLD, 64 << 20),
        ):
            libc.mallopt(key, value)
        libc.malloc_trim(0)


def to_tensor(array: np.ndarray, device: torch.device) -> torch.Tensor:
    tensor = torch.from_numpy(array)
    # Only a copy from pinned memory leaves the GPU running.
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def to_batch(arrays: Arrays, device: torch.device) -> Batch:
    return {
        name: [to_tensor(each, device) for each in value]
        if isinstance(value, list)
        else to_tensor(value, device)
        for name, value in arrays.items()
    }
