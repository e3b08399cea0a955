"""Neural graph fingerprints (Duvenaud et al. 2015)."""

from reprolib.papers.neural_fp.recipes import NeuralFpOnGraphs, NeuralFpOnNodes, NeuralFpRecipe
from reprolib.protocol.method import GRAPH_TASKS, Method

METHOD = Method(
    "neural-fp",
    "sky",
    "v",
    dict.fromkeys(GRAPH_TASKS, NeuralFpRecipe),
    NeuralFpOnNodes,
    NeuralFpOnGraphs,
)
