"""Writing what ``torch.load`` reads."""

from io import BytesIO
from pathlib import Path

import torch

from reprolib.writing import whole


def write_tensors(content: object, path: Path) -> None:
    # Through memory, since PyTorch turns a failed write into an error that names no cause.
    torch.save(content, buffer := BytesIO())
    with whole(path) as draft:
        draft.write_bytes(buffer.getbuffer())
