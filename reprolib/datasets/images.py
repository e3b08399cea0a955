"""Readers of MNIST. A digit is a row of 28 × 28 intensities between 0 and 1."""

import gzip
from pathlib import Path

import numpy as np
import torch
from torch_geometric.data import Data

from reprolib.datasets.files import read_npz


def mnist(train_images: Path, train_labels: Path, test_images: Path, test_labels: Path) -> Data:
    """From its authors' IDX format, with the test set last."""
    pixels = np.concatenate([_bytes(path, header=16) for path in (train_images, test_images)])
    train, test = (_bytes(path, header=8) for path in (train_labels, test_labels))
    return Data(
        x=torch.from_numpy(pixels).view(-1, 28 * 28) / 255,
        y=torch.from_numpy(np.concatenate([train, test])).long(),
        test_mask=torch.arange(len(train) + len(test)) >= len(train),
    )


def mnist_5k(path: Path) -> Data:
    """The bundled digits, of which the last 1,000 are the test set."""
    arrays, index = read_npz(path), torch.arange(5000)
    # The file is sorted by class. Dealing it out in turns balances every part.
    dealt = (index % 500).argsort(stable=True)
    pixels, digits = torch.from_numpy(arrays["pixels"]), torch.from_numpy(arrays["digit"])
    return Data(x=pixels[dealt] / 255, y=digits[dealt].long(), test_mask=index >= 4000)


def _bytes(path: Path, header: int) -> np.ndarray:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)
