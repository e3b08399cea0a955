"""A graph for each image, whose nodes are patches of like pixels, and its coarser versions."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor
from torch.nn.functional import one_hot

from reprolib.graph.coarsening import match_all
from reprolib.graph.neighbours import pixel_grid
from reprolib.graph.sparse import Pattern

NONE = -1


class Level(NamedTuple):
    """One small graph for each image, padded to a common size with ``NONE``.

    Attributes:
        neighbours: ``(B, n, width)``. A real node is its own neighbour.
        places: ``(B, n, 2)``, as row and column in pixels.
        children: ``(B, n, 4)``, the finer level's nodes that each one pools. Some may repeat.
    """

    neighbours: Tensor
    places: Tensor
    children: Tensor


class Union(NamedTuple):
    """Some images' graphs of one level, side by side and without padding."""

    pattern: Pattern
    places: Tensor
    children: Tensor
    batch: Tensor
    sizes: Tensor


def segment(images: np.ndarray, count: int, compactness: float) -> np.ndarray:
    """Each pixel's superpixel, by SLIC (Achanta et al. 2012). ``count`` is only an aim."""
    from skimage.segmentation import slic  # The other methods must import without it.

    found = [slic(image, count, compactness, channel_axis=None, start_label=0) for image in images]
    return np.stack(found).astype(np.uint8)


def superpixel_levels(
    images: Tensor, segments: Tensor, generator: Generator
) -> tuple[Tensor, list[Level]]:
    """Each superpixel's mean intensity, and three levels, each about a quarter of the last."""
    size, side = int(segments.max()) + 1, images.size(1)
    pixels = torch.cat(
        [images.flatten(1)[:, :, None], pixel_grid(side).expand(len(images), -1, -1)], 2
    )
    means, areas = _means(pixels, segments.flatten(1), size)
    a, places, real = _touching(segments, size), means[:, :, 1:], areas > 0
    levels = [_level(a, real, places, torch.arange(size).expand(len(a), 4, -1).mT)]
    for _ in range(2):
        children = torch.arange(a.size(1)).expand(len(a), -1)[:, :, None]
        for _ in range(2):
            pairs, real = match_all(a, real, generator)
            members = one_hot(pairs, a.size(1)).amax(dim=2).to(a) * real[:, :, None]
            a = members @ a @ members.mT
            places = members @ places / members.sum(dim=2, keepdim=True).clamp(min=1)
            children = children[torch.arange(len(a))[:, None, None], pairs].flatten(2)
        levels.append(_level(a, real, places, children))
    return means[:, :, 0].float(), levels


def unions(levels: list[Level], images: Tensor) -> list[Union]:
    """The first level's children are places among all the images' padded nodes."""
    found, finer = [], None
    for neighbours, places, children in levels:
        lists = neighbours[images].long()
        real = lists[:, :, 0] != NONE
        number, batch = real.flatten().cumsum(dim=0).view_as(real) - 1, real.nonzero()[:, 0]
        lists, below = lists[real], children[images][real].long()
        rows, slots = (lists != NONE).nonzero().T.contiguous()
        pattern = Pattern(rows, number[batch[rows], lists[rows, slots]], (len(batch), len(batch)))
        if finer is None:
            below = images[batch, None] * real.size(1) + below[:, :1]
        else:
            below = finer[batch[:, None], below]
        found.append(Union(pattern, places[images][real], below, batch, real.sum(dim=1)))
        finer = number
    return found


def _means(values: Tensor, groups: Tensor, size: int) -> tuple[Tensor, Tensor]:
    areas = values.new_zeros(len(values), size).scatter_add_(
        1, groups, torch.ones_like(values[:, :, 0])
    )
    index = groups[:, :, None].expand_as(values)
    sums = values.new_zeros(len(values), size, values.size(2)).scatter_add_(1, index, values)
    return sums / areas.clamp(min=1)[:, :, None], areas


def _touching(segments: Tensor, size: int) -> Tensor:
    a, image = torch.zeros(len(segments), size, size), torch.arange(len(segments))[:, None, None]
    for one, other in [
        (segments[:, 1:], segments[:, :-1]),
        (segments[..., 1:], segments[..., :-1]),
    ]:
        a[image, one, other] = a[image, other, one] = 1
    return (a * (1 - torch.eye(size))).double()


def _level(a: Tensor, real: Tensor, places: Tensor, children: Tensor) -> Level:
    linked = (a > 0) | torch.diag_embed(real)
    image, node, other = linked.nonzero().T
    slots = linked.cumsum(dim=2, dtype=torch.int8)[linked].long() - 1
    neighbours = torch.full((*real.shape, int(slots.max()) + 1), NONE, dtype=torch.int8)
    neighbours[image, node, slots] = other.to(torch.int8)
    return Level(neighbours, places.float(), children.to(torch.int8))
