"""From any ``Data`` to what the common protocol trains on: checked, undirected and on the CPU."""

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import coalesce

from reprolib.datasets.partial_labels import MASKS, labelled
from reprolib.errors import ReprolibError
from reprolib.graph import adjacency


def tidy(data: Data, notes: list[str]) -> Data:
    """A new ``Data``. What had to be changed or left out is added to ``notes``."""
    if not isinstance(data, Data) or data.edge_index is None or not isinstance(data.y, Tensor):
        raise ReprolibError(
            "Expected a Data with an edge_index and a tensor y. "
            "Join many graphs with Batch.from_data_list."
        )
    given = {name: value.detach().cpu() for name, value in data if isinstance(value, Tensor)}
    y, batch = given["y"], given.get("batch")
    nodes = len(given["x"]) if "x" in given else len(y if batch is None else batch)
    result = Data(y=_targets(y, nodes, batch), num_nodes=nodes)
    if "x" in given:
        result.x = _features(given["x"].to_dense(), "x", nodes)
    for name in given.keys() & MASKS:
        if given[name].dtype != torch.bool or len(given[name]) != len(y):
            raise ReprolibError(f"{name} must have a boolean for each of the {len(y):,} labels.")
        result[name] = given[name]
    edge_index = given["edge_index"].long()
    if batch is not None:
        order = batch.argsort(stable=True)
        adjacency(edge_index, nodes)
        if (batch[edge_index[0]] != batch[edge_index[1]]).any():
            raise ReprolibError("An edge joins two different graphs of the batch.")
        edge_index, result.batch = order.argsort()[edge_index], batch[order]
        result.x = None if result.x is None else result.x[order]
        if "edge_attr" in given:
            result.edge_attr = _features(given["edge_attr"], "edge_attr", edge_index.size(1))
    _join(result, edge_index, given.get("edge_weight"), notes)
    if "train_mask" in result:
        _note_split(result, notes)
    return result


def _targets(y: Tensor, nodes: int, batch: Tensor | None) -> Tensor:
    y = y.squeeze(1) if y.dim() == 2 else y
    count, kind = (nodes, "node") if batch is None else (len(batch.unique()), "graph")
    if y.shape != (count,) or (batch is not None and batch.max() >= count):
        raise ReprolibError(
            f"y must have one value for each of the {count:,} {kind}s, and has shape "
            f"{tuple(y.shape)}."
        )
    if y.is_floating_point() and batch is None:
        raise ReprolibError("The nodes' y must hold classes, as integers. -1 marks a missing one.")
    if y.isinf().any():
        raise ReprolibError("y has an infinite value. NaN marks a missing one.")
    y = y if y.is_floating_point() else y.long()
    if len(y[labelled(y)].unique()) < 2:
        raise ReprolibError("y has only one class or value. At least two are needed.")
    return y


def _features(values: Tensor, name: str, rows: int) -> Tensor:
    values = values[:, None] if values.dim() == 1 else values
    if values.dim() != 2 or len(values) != rows or not values.size(1):
        raise ReprolibError(f"{name} must have shape ({rows}, F), not {tuple(values.shape)}.")
    if not (finite := values.isfinite().all(dim=1)).all():
        raise ReprolibError(f"Row {int(finite.byte().argmin())} of {name} is not finite.")
    return values if values.is_floating_point() else values.double()


def _join(data: Data, edge_index: Tensor, weights: Tensor | None, notes: list[str]) -> None:
    """Two nodes are joined both ways if any edge joins them, by the largest of its weights."""
    adjacency(edge_index, data.num_nodes, weights, torch.float64)  # It names a faulty edge.
    weighted, loops = weights is not None, edge_index[0] == edge_index[1]
    weights = torch.ones(len(loops)) if weights is None else weights
    kept = ~loops & (weights > 0)
    if loops.any():
        notes.append(f"Edges from a node to itself are left out: {int(loops.sum()):,}.")
    if not kept.any():
        raise ReprolibError("There is no edge between two different nodes.")
    columns = weights[:, None].double()
    if data.edge_attr is not None:
        columns = torch.cat([columns, data.edge_attr.double()], dim=1)
    ends, columns = edge_index[:, kept], columns[kept]
    both = torch.cat([ends, ends.flip(0)], dim=1), columns.repeat(2, 1)
    data.edge_index, joined = coalesce(*both, data.num_nodes, reduce="max")
    if weighted:
        if (joined[:, 0] != coalesce(*both, data.num_nodes, reduce="min")[1][:, 0]).any():
            notes.append(
                "Some pairs of nodes are listed with several weights. The largest is used."
            )
        # A layer that adds loops gives them weight 1, so the unit of the others would matter.
        data.edge_weight = (joined[:, 0] / joined[:, 0].mean()).float()
    if data.edge_attr is not None:
        data.edge_attr = joined[:, 1:]


def _note_split(data: Data, notes: list[str]) -> None:
    known, used = labelled(data.y), torch.zeros(len(data.y), dtype=torch.bool)
    for name in MASKS:
        mask = data.get(name, torch.zeros_like(used)).view(len(used), -1)[:, 0]
        used = used | mask
        if name != "train_mask" and not (mask & known).any():
            part = name.removesuffix("_mask")
            notes.append(f"The split has no labelled {part} row, so a fifth of train is held out.")
    if unused := int((known & ~used).sum()):
        notes.append(f"{unused:,} labelled examples are in no part of the given split.")
