"""The sizes beyond which AGCN and DCNN are refused."""

from torch_geometric.data import Data

from reprolib.errors import ReprolibError

# Every step compares all pairs of nodes, so time binds before memory does.
AGCN_NODES = 2_000
AGCN_PAIRS = 16_000_000
DIFFUSED_VALUES = 150_000_000

_INSTEAD = "gcn and graphsage have no such limit."


def check_agcn_nodes(data: Data) -> None:
    if data.num_nodes > AGCN_NODES:
        raise ReprolibError(
            f"This graph has {data.num_nodes:,} nodes, and agcn is limited to {AGCN_NODES:,}: it "
            f"compares every pair of them at every step. {_INSTEAD}"
        )


def check_agcn_graphs(data: Data, batch_size: int) -> None:
    sizes = data.batch.bincount().sort(descending=True).values
    if (pairs := int(sizes[:batch_size].square().sum())) > AGCN_PAIRS:
        raise ReprolibError(
            f"The largest graph has {int(sizes[0]):,} nodes, and a minibatch could hold {pairs:,} "
            f"pairs of nodes. agcn compares them all, and is limited to {AGCN_PAIRS:,}. A lower "
            f"batch_size may do. {_INSTEAD}"
        )


def check_diffusion(data: Data, hops: int) -> None:
    if (values := data.x.numel() * (hops + 1)) > DIFFUSED_VALUES:
        raise ReprolibError(
            f"dcnn would keep {values:,} values, one for each node, feature and hop, and is "
            f"limited to {DIFFUSED_VALUES:,}. {_INSTEAD}"
        )
