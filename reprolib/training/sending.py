"""Data and batches are prepared on the CPU. This takes them to the device that trains."""

from typing import Any, TypeVar

import torch
from torch import Generator, Tensor
from torch.utils.weak import WeakIdKeyDictionary

from reprolib.graph.sparse import Pattern
from reprolib.training.structures import with_each_part

Value = TypeVar("Value")


class Sender:
    """Copies a network's arguments without waiting for the device.

    A copy is kept for as long as its original lives, so what all batches share is sent once.
    """

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._copies = WeakIdKeyDictionary()
        self._generators: dict[Generator, Generator] = {}

    def __call__(self, value: Value) -> Value:
        return value if self.device.type == "cpu" else self._sent(value)

    def _sent(self, value: Any) -> Any:
        if isinstance(value, Generator):
            if value not in self._generators:
                self._generators[value] = generator_on(self.device, value)
            return self._generators[value]
        if not (isinstance(value, Tensor) or hasattr(value, "__dict__")):
            return with_each_part(value, self._sent)
        if value not in self._copies:
            self._copies[value] = self._copy(value)
        return self._copies[value]

    def _copy(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            return queue_copy(value, self.device)
        if isinstance(value, Pattern) and value.shape[0]:
            _ = value.widest  # Counted here and cached, it need not be read back from the device.
        return with_each_part(value, self._sent)


def queue_copy(tensor: Tensor, device: torch.device) -> Tensor:
    """Only a copy from pinned memory can wait in the device's queue while we go on."""
    return tensor.contiguous().pin_memory().to(device, non_blocking=True)


def generator_on(device: torch.device, generator: Generator) -> Generator:
    return Generator(device).manual_seed(generator.initial_seed())
