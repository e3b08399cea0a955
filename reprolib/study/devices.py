"""Choosing where to train."""

import torch

from reprolib.errors import ReprolibError, unknown

DEVICES = ("auto", "cpu", "cuda")


def resolve_device(name: str) -> str:
    """``cpu`` or ``cuda``. ``auto`` takes the GPU if there is one."""
    if name not in DEVICES:
        raise unknown("device", name, DEVICES)
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        raise ReprolibError(
            f"The device 'cuda' was asked for, but PyTorch {torch.__version__} finds no CUDA GPU. "
            "Use 'cpu' or 'auto'."
        )
    return name
