"""ChebNet on 20NEWS, where a document is a signal on a graph of words, and its baselines."""

from functools import lru_cache, partial
from typing import Any

import torch
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.optim.lr_scheduler import ExponentialLR

from reprolib.graph import SparseMatrix, scaled_laplacian
from reprolib.graph.features import as_sparse
from reprolib.papers.chebnet.images import initialise
from reprolib.papers.chebnet.text_networks import GC32, DenseNetwork
from reprolib.papers.chebnet.word_graphs import GRAPHS, as_scipy
from reprolib.protocols.images import EVALUATION_BATCH, pixel_score
from reprolib.protocols.planetoid import unit_rows
from reprolib.training import (
    Config,
    Hyperparameter,
    Learner,
    Outcome,
    Problem,
    Protocol,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import minibatches
from reprolib.training.protocol import split_by

# The widths of the hidden layers of the networks that use no graph.
DENSE = {"softmax": [], "fc2500": [2500], "fc2500-fc500": [2500, 500]}
CLASSICAL = {
    "linear-svm": lambda seed: LinearSVC(random_state=seed),
    "naive-bayes": lambda seed: MultinomialNB(alpha=0.01),
}
HYPERPARAMETERS = {
    "split": split_by("standard", "paper"),
    "network": Hyperparameter(
        "gc32", "paper", "the row of Table 2", choices=("gc32", *DENSE, *CLASSICAL)
    ),
    "graph": Hyperparameter("word2vec", "paper", "what joins two words", choices=tuple(GRAPHS)),
    "degree": Hyperparameter(4, "paper", "K", 1, 200),
    "optimiser": Hyperparameter(
        "adam", "paper", "or the notebook's SGD, with momentum and decay", choices=("adam", "sgd")
    ),
    "learning_rate": Hyperparameter(0.001, "paper", "the optimiser's first", 1e-8),
    "weight_decay": Hyperparameter(0.0, "paper", "L2 penalty on the dense layers", 0),
    "bias": Hyperparameter(0.1, "authors' code", "where every bias starts", 0),
    "batch_size": Hyperparameter(100, "authors' code", "documents in a minibatch", 1),
    "epochs": Hyperparameter(20, "paper", "epochs; the last weights are tested", 1),
}


def _graph(config: Config, seed: int) -> SparseMatrix:
    return _word_graph(config.graph if config.network == "gc32" else "none", config, seed)


@lru_cache(maxsize=1)
def _word_graph(name: str, config: Config, seed: int) -> SparseMatrix:
    return GRAPHS[name](config.transformed(config.load()), seed)


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    model: nn.Module
    if config.network == "gc32":
        model = GC32(problem.num_features, problem.outputs, config.degree)
        scaled = scaled_laplacian(_graph(config, seed), 2).to(problem.prepared.values)
        operators = [None if config.graph == "none" else scaled]
    else:
        model = DenseNetwork([problem.num_features, *DENSE[config.network], problem.outputs])
        operators = []
    initialise(model, seed, config.bias)

    def collate(rows: Tensor) -> tuple[SparseMatrix | None, ...]:
        return problem.prepared.take_rows(rows), *operators

    batches = minibatches(collate, problem, config.batch_size, generator(seed, "training"))
    return Learner(model, problem, collate, batches=batches, chunk=EVALUATION_BATCH)


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    def optimiser(model: nn.Module) -> torch.optim.Optimizer:
        groups: list[dict[str, Any]] = [
            {"params": [weight], "weight_decay": 0 if "filters" in name else config.weight_decay}
            for name, weight in model.named_parameters()
        ]
        if config.optimiser == "sgd":
            return torch.optim.SGD(groups, config.learning_rate, momentum=0.9, fused=True)
        return torch.optim.Adam(groups, config.learning_rate, fused=True)

    rates = partial(ExponentialLR, gamma=0.95) if config.optimiser == "sgd" else None
    return TrainerConfig(optimiser, config.epochs, rates)


def _solve(config: Config, problem: Problem, seed: int) -> Outcome | None:
    if config.network not in CLASSICAL:
        return None
    x, y = as_scipy(problem.data), problem.data.y.numpy()
    train, _, test = (part.numpy() for part in problem.split)
    model = CLASSICAL[config.network](seed).fit(x[train], y[train])
    return Outcome({"accuracy": 100 * model.score(x[test], y[test])}, 0, {"test_size": len(test)})


def _step_check(config: Config) -> list[float]:
    """On the graph of bags of words, since gensim rounds differently on each processor."""
    config = config.override(graph=config.graph.replace("word2vec", "bag-of-words"))
    data = config.load()
    data.x = data.x.double()
    problem = config.problem_on(data, config.draw_split(data, 0))
    solved = _solve(config, problem, 0)
    return [solved.scores["accuracy"]] if solved else trace(config, problem, epochs=1)


CHEBNET_DOCUMENTS = Protocol(
    hyperparameters=HYPERPARAMETERS,
    examples="documents",
    takes_sparse=True,
    transform=unit_rows,
    prepare=lambda config, data: as_sparse(data.x),
    graph=_graph,
    solve=_solve,
    build=_build,
    trainer=_trainer,
    score=pixel_score,
    step_check=_step_check,
    step_overrides={"dataset": "sample-documents"},
)
