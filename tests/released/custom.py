"""A user's model, as a saved one needs it again."""

import torch
from torch_geometric.nn import SAGEConv


class Net(torch.nn.Module):
    def __init__(self, in_channels, out_channels, width=4):
        super().__init__()
        self.first, self.second = SAGEConv(in_channels, width), SAGEConv(width, out_channels)

    def forward(self, x, edge_index):
        return self.second(self.first(x, edge_index).relu(), edge_index)
