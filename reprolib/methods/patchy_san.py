"""PATCHY-SAN (Niepert, Ahmed and Kutzkov 2016, arXiv:1605.05273)."""

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import conv2d, embedding_bag, pad

from reprolib.errors import ReprolibError
from reprolib.graph.dropout import dropout
from reprolib.graph.fields import DUMMY, Fields, field_edges, field_nodes
from reprolib.graph.labelling import Labelling


class PatchyConv(nn.Module):
    """One filter bank over ``width`` ordered neighbourhoods of each undirected graph.

    ``(N, F)`` gives ``(graphs, width, out_channels)``. With edge channels, as many outputs again
    follow, which read the edges inside each field. Building the fields is slow and has no weights,
    so for training call :meth:`fields` once and pass the result in place of ``edge_index``.
    With those, a vector of labels may stand for a one-hot ``x``, which is quicker.

    Args:
        in_channels: :math:`F`, the number of features of a node.
        out_channels: The number of filters.
        width: :math:`w`, the number of fields.
        size: :math:`k`, the number of nodes in a field.
        edge_channels: The number of features of an edge, which must be the same both ways. With 1
            and no ``edge_attr``, the filters read the adjacency matrix. With 0 they read no edges.
        stride: :math:`s`, the step from one root to the next in the ranking.
        labelling: ``"wl"`` or ``"betweenness"``.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        width: int,
        size: int = 10,
        edge_channels: int = 0,
        stride: int = 1,
        labelling: Labelling = "wl",
    ) -> None:
        super().__init__()
        self.layout, self.edge_channels = (width, size, stride, labelling), edge_channels
        self.nodes = nn.Linear(size * in_channels, out_channels)
        self.edges = nn.Linear(size**2 * edge_channels, out_channels) if edge_channels else None

    def reset_parameters(self) -> None:
        for layer in filter(None, (self.nodes, self.edges)):
            layer.reset_parameters()

    def fields(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
    ) -> Fields:
        """Select, assemble and normalise. The attributes that the layer reads break ties."""
        x = x.to_dense()
        if self.edges is None:
            return Fields(field_nodes(x, edge_index, None, batch, *self.layout))
        if (given := 1 if edge_attr is None else edge_attr.size(1)) != self.edge_channels:
            raise ReprolibError(f"Expected {self.edge_channels} edge features, not {given}.")
        nodes = field_nodes(x, edge_index, edge_attr, batch, *self.layout)
        return Fields(nodes, field_edges(nodes, edge_index))

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor | Fields,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
    ) -> Tensor:
        if not isinstance(edge_index, Fields):
            edge_index = self.fields(x, edge_index, edge_attr, batch)
        nodes, edges = edge_index
        x = x.to_dense()
        z = self.nodes(read(x, nodes)) if x.dim() == 2 else self._look_up(x, nodes)
        if self.edges is None:
            return z
        assert edges is not None, "These fields were built by a layer without edge channels."
        pairs = (edges != DUMMY).flatten(2).to(z) if edge_attr is None else read(edge_attr, edges)
        return torch.cat([z, self.edges(pairs)], dim=2)

    def _look_up(self, labels: Tensor, nodes: Tensor) -> Tensor:
        """A product with a one-hot row only picks a weight. A dummy picks a zero."""
        table = pad(self.nodes.weight.T.unflatten(0, (nodes.size(2), -1)), (0, 0, 0, 1))
        slots, kinds, _ = table.shape
        read_labels = labels[nodes].masked_fill(nodes == DUMMY, kinds - 1)
        rows = read_labels + kinds * torch.arange(slots, device=labels.device)
        z = embedding_bag(rows.flatten(0, 1), table.flatten(0, 1), mode="sum")
        return z.unflatten(0, nodes.shape[:2]) + self.nodes.bias


class PatchySan(nn.Module):
    """Predictions for graphs, by the paper's one network. ``(N, F)`` gives ``(graphs, C)``.

    After the first layer come 8 filters along 10 consecutive fields, and 128 dense units.

    Args:
        conv: The first layer. The paper's has 16 filters.
        out_channels: :math:`C`, the number of outputs.
        dropout: The dropout rate after the dense layer.
    """

    def __init__(self, conv: PatchyConv, out_channels: int, dropout: float = 0.5) -> None:
        super().__init__()
        width, maps = conv.layout[0], conv.nodes.out_features * (1 if conv.edges is None else 2)
        self.conv, self.span, self.dropout = conv, min(10, width), dropout
        self.along = nn.Linear(maps * self.span, 8)
        self.dense = nn.Linear(8 * (width - self.span + 1), 128)
        self.output = nn.Linear(128, out_channels)

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor | Fields,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
        generator: Generator | None = None,
    ) -> Tensor:
        z = self.conv(x, edge_index, edge_attr, batch).relu()
        # An image one pixel high with its channels last has the fastest kernel.
        filters = self.along.weight.view(8, -1, 1, self.span)
        z = conv2d(z.mT[:, :, None], filters, self.along.bias)[:, :, 0].mT.relu()
        z = self.dense(z.flatten(1)).relu()
        return self.output(dropout(z, self.dropout * self.training, generator))


def read(attributes: Tensor, index: Tensor) -> Tensor:
    """Each field's attributes in one row, with zeros for its dummies: ``(graphs, w, -1)``."""
    if not len(attributes):
        attributes = attributes.new_zeros(1, attributes.size(1))
    places = index.flatten()
    table = attributes.index_select(0, places.clamp(min=0))
    return table.masked_fill_((places == DUMMY)[:, None], 0).view(*index.shape[:2], -1)
