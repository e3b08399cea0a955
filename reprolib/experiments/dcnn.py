"""DCNN on nodes: the paper's recipe, and the experiments of the chapter ``dcnn``."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import NodeSplit, Split, make_split
from reprolib.methods import DCNN
from reprolib.study.experiment import Experiment, Outcome, Predictions
from reprolib.study.settings import Settings, setting
from reprolib.training.hinge import fit_hinge, score_all
from reprolib.training.metrics import class_scores
from reprolib.training.seeds import generator
from reprolib.training.trace import Trace

CORA = "cora-linqs"
DATASETS = (CORA, "pubmed")
SHARES = {CORA: [tenth / 10 for tenth in range(1, 11)], "pubmed": [0.1, 0.2, 0.4, 0.7, 1.0]}
SPLITS = {CORA: 30, "pubmed": 20}
CURVE_SPLITS = {CORA: 20, "pubmed": 5}


@dataclass(frozen=True)
class NodeProtocol(Settings):
    """How the nodes are split, for DCNN and its baselines alike."""

    split: NodeSplit = setting(
        "thirds", "paper", "how nodes are split into training, validation and test"
    )
    train_share: float = setting(1.0, "paper", "share of the training nodes used", 0.1, 1)

    def draw_split(self, data: Data, seed: int) -> Split:
        split = make_split(self.split, data, generator(seed, "split"))
        return split._replace(train=split.train[: int(self.train_share * len(split.train))])


@dataclass(frozen=True)
class HingeRecipe(Settings):
    """The paper's training, which is the same for nodes, graphs and edges."""

    hops: int = setting(2, "paper", "longest walk, H", 0, 50)
    learning_rate: float = setting(0.05, "paper", "AdaGrad's rate", 1e-8)
    max_epochs: int = setting(100, "authors' code", "most epochs", 1)
    window: int = setting(5, "authors' code", "epochs that early stopping averages", 1)
    validation_step: bool = setting(False, "paper", "also update on the validation set")

    def train(
        self,
        model: nn.Module,
        scores: Callable[[Tensor], Tensor],
        labels: Tensor,
        split: Split,
        seed: int,
        batch_size: int,
        trace: Trace | None,
    ) -> tuple[Tensor, int]:
        """Every example's class scores after training, and the number of epochs."""
        epochs = fit_hinge(
            model,
            scores,
            labels,
            split.to(labels.device),
            generator(seed, "training"),
            learning_rate=self.learning_rate,
            batch_size=batch_size,
            max_epochs=self.max_epochs,
            window=self.window,
            validation_step=self.validation_step,
            trace=trace,
        )
        return score_all(scores, labels), epochs


@dataclass(frozen=True)
class NodeRecipe(HingeRecipe, NodeProtocol):
    batch_size: int = setting(100, "authors' code", "nodes in a minibatch", 1)


def fit(
    recipe: NodeRecipe, data: Data, split: Split, seed: int, trace: Trace | None = None
) -> Outcome:
    """Train and test a DCNN on the device that ``data`` is on."""
    model = DCNN(data.num_features, int(data.y.max()) + 1, recipe.hops)
    model.reset_parameters(generator(seed, "weights"))
    model.to(data.x)
    diffused = model.diffuse(data.x, data.edge_index)

    def scores(nodes: Tensor) -> Tensor:
        return model.classify(diffused.index_select(0, nodes))

    final, epochs = recipe.train(model, scores, data.y, split, seed, recipe.batch_size, trace)
    tested = Predictions.of(final.cpu()[split.test.cpu()], split.test)
    return Outcome(class_scores(data.y, final.argmax(dim=1), split), epochs, {}, tested)


def run(recipe: NodeRecipe, seed: int, device: str) -> Outcome:
    data = load(recipe.dataset)
    split = recipe.draw_split(data, seed)
    return fit(recipe, data.to(device), split, seed)


def trace_three_steps(recipe: NodeRecipe, data: Data) -> Trace:
    train, validation, test = recipe.draw_split(data, 0)
    split = Split(train[-3 * recipe.batch_size :], validation[:100], test)
    data.x, trace = data.x.double(), Trace()
    fit(recipe.changed({"max_epochs": 1}), data, split, 0, trace)
    return trace


def probe(recipe: NodeRecipe) -> Trace:
    return trace_three_steps(recipe, load(recipe.dataset))


def _experiment(
    name: str, summary: str, plan: dict[NodeRecipe, int], *checks: NodeRecipe
) -> Experiment:
    return Experiment(name, summary, run, plan, probe, {"dataset": CORA}, checks)


HOPS = _experiment(
    "dcnn_hops",
    "DCNN with 0 to 10 hops on Cora and Pubmed (Table 1, Figure 2a)",
    {NodeRecipe(CORA, hops=hops): SPLITS[CORA] for hops in range(11)}
    | {NodeRecipe("pubmed", hops=hops): 10 if hops <= 5 else 5 for hops in range(11)}
    | {NodeRecipe("pubmed"): SPLITS["pubmed"]},
    NodeRecipe(CORA),
    NodeRecipe("pubmed", hops=0),
)
VALIDATION_STEP = _experiment(
    "dcnn_validation_step",
    "DCNN with the update on validation data that the authors' code makes",
    {NodeRecipe(name, validation_step=True): SPLITS[name] for name in DATASETS}
    | {NodeRecipe(CORA, "tenths-in-order", 0.1, validation_step=True): 3},
)
LEARNING_CURVES = _experiment(
    "dcnn_learning",
    "DCNN against the amount of training data (Figures 2b and 2c)",
    {
        NodeRecipe(name, "tenths", share): CURVE_SPLITS[name]
        for name in DATASETS
        for share in SHARES[name]
    }
    | {NodeRecipe(CORA, "tenths-in-order", share): 3 for share in SHARES[CORA]},
    NodeRecipe(CORA, "tenths", 0.1),
)
