"""The graph isomorphism network GIN-0 (Xu et al. 2019), from torch-geometric's layer."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import MLP, GINConv, global_add_pool


class GIN(nn.Module):
    """Sums over neighbours, and classifies the node sums of every layer, the input included."""

    def __init__(self, in_channels: int, out_channels: int, width: int, layers: int) -> None:
        super().__init__()
        inputs = [in_channels] + [width] * (layers - 1)
        self.convs = nn.ModuleList(
            GINConv(MLP([size, width, width], plain_last=False)) for size in inputs
        )
        self.dense = nn.Linear(in_channels + layers * width, out_channels)

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor, num_graphs: int) -> Tensor:
        sums = [global_add_pool(x, batch, num_graphs)]
        for conv in self.convs:
            x = conv(x, edge_index)
            sums.append(global_add_pool(x, batch, num_graphs))
        return self.dense(torch.cat(sums, dim=1))
