"""Graph algebra: sparse matrices, and the operators that the methods are built from."""

from reprolib.graph.blocks import Block, sample_blocks
from reprolib.graph.buckets import PaddedGraphs
from reprolib.graph.chebyshev import scaled_laplacian
from reprolib.graph.degrees import DegreeGroups
from reprolib.graph.diffusion import diffuse
from reprolib.graph.fields import Fields
from reprolib.graph.fourier import FourierBasis, fourier_basis
from reprolib.graph.largest import NeighbourLists
from reprolib.graph.operators import (
    adjacency,
    laplacian,
    normalized_laplacian,
    random_walk,
    renormalized_adjacency,
)
from reprolib.graph.patches import Patches, degree_patches
from reprolib.graph.ppmi import ppmi_operator
from reprolib.graph.sampling import Sampler
from reprolib.graph.sparse import SparseMatrix

__all__ = [
    "Block",
    "DegreeGroups",
    "Fields",
    "FourierBasis",
    "NeighbourLists",
    "PaddedGraphs",
    "Patches",
    "Sampler",
    "SparseMatrix",
    "adjacency",
    "degree_patches",
    "diffuse",
    "fourier_basis",
    "laplacian",
    "normalized_laplacian",
    "ppmi_operator",
    "random_walk",
    "renormalized_adjacency",
    "sample_blocks",
    "scaled_laplacian",
]
