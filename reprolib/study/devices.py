"""Choosing where to train."""

import platform
from contextlib import suppress
from functools import cache
from pathlib import Path

import torch

from reprolib.errors import ReprolibError, unknown

DEVICES = ("auto", "cpu", "cuda")


def check_device(name: str, here: bool = True) -> None:
    """Only if it is to be used ``here`` must this machine have it."""
    if name not in DEVICES:
        raise unknown("device", name, DEVICES)
    if here and name == "cuda" and not torch.cuda.is_available():
        raise ReprolibError(
            f"The device 'cuda' was asked for, but PyTorch {torch.__version__} finds no CUDA GPU. "
            "Use 'cpu' or 'auto'."
        )


def resolve_device(name: str) -> str:
    """``cpu`` or ``cuda``. ``auto`` takes the GPU if there is one."""
    check_device(name)
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    return name


@cache
def hardware(device: str) -> str:
    if device == "cuda":
        return torch.cuda.get_device_name()
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()
