"""GCN by its paper's protocol."""

from reprolib.methods import GCN
from reprolib.methods.gcn import RULES
from reprolib.protocols.planetoid import full_batch_protocol
from reprolib.training import Config, Hyperparameter


def network(config: Config, features: int, classes: int) -> GCN:
    shape = features, classes, config.hidden, config.layers
    return GCN(*shape, config.dropout, config.propagation, config.residual)


GCN_NODES = full_batch_protocol(
    {
        "propagation": Hyperparameter(
            "renormalized", "paper", "the row of Table 3", choices=tuple(RULES)
        ),
        "layers": Hyperparameter(2, "paper", "convolutions", 1, 100),
        "residual": Hyperparameter(False, "paper", "residual connections between hidden layers"),
    },
    network,
    operator=lambda config, a: RULES[config.propagation].operator(a),
)
