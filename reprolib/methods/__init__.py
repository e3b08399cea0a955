"""One module per paper and task: its layer and its network."""

from reprolib.methods.agcn import AGCN, AGCNConv
from reprolib.methods.chebnet import ChebConv, ChebNet
from reprolib.methods.dcnn import DCNN, DiffusionConv
from reprolib.methods.dcnn_edges import EdgeDCNN
from reprolib.methods.dcnn_graphs import GraphDCNN
from reprolib.methods.dgcn import DGCN, DGCNConv
from reprolib.methods.gcn import GCN, GCNConv
from reprolib.methods.graphsage import GraphSAGE, SAGEConv
from reprolib.methods.lgcn import LGCN, LGCNConv
from reprolib.methods.monet import MoNet, PatchConv
from reprolib.methods.monet_kernels import Gaussians
from reprolib.methods.neural_fp import NeuralFingerprint, NeuralFP, NeuralFPConv
from reprolib.methods.patchy_san import PatchyConv, PatchySan
from reprolib.methods.spectral_network import SpectralConv, SpectralNetwork

__all__ = [
    "AGCN",
    "DCNN",
    "DGCN",
    "GCN",
    "LGCN",
    "AGCNConv",
    "ChebConv",
    "ChebNet",
    "DGCNConv",
    "DiffusionConv",
    "EdgeDCNN",
    "GCNConv",
    "Gaussians",
    "GraphDCNN",
    "GraphSAGE",
    "LGCNConv",
    "MoNet",
    "NeuralFP",
    "NeuralFPConv",
    "NeuralFingerprint",
    "PatchConv",
    "PatchyConv",
    "PatchySan",
    "SAGEConv",
    "SpectralConv",
    "SpectralNetwork",
]
