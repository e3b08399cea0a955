"""From any ``Data`` of nodes or graphs to one that is checked, undirected and on the CPU."""

from contextlib import suppress
from typing import Any

import numpy as np
import scipy.sparse
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.edges import join, repeat_unevenly
from reprolib.datasets.splits import MASKS, labelled
from reprolib.datasets.user.columns import some
from reprolib.errors import ReprolibError
from reprolib.graph import adjacency

STRUCTURE = ("x", "edge_index", "edge_weight", "edge_attr", "batch")
UNDERSTOOD = {*STRUCTURE, *MASKS, "y", "smiles", "num_nodes", "ptr", "classes", "edge_label"}


def validate(
    data: Data,
    notes: list[str],
    trains: bool = True,
    repeats: str | None = None,
    keeps_sparse: bool = False,
) -> Data:
    """A new ``Data``. What had to be changed or left out is added to ``notes``.

    Unless it ``trains``, its ``y`` and its masks are not read, and no example has a label.
    ``repeats`` is as in :class:`EdgeRules`. If it ``keeps_sparse``, a sparse ``x`` is taken as is.
    """
    if not isinstance(data, Data) or data.edge_index is None or (trains and data.y is None):
        raise ReprolibError(
            f"Expected a Data with an edge_index{' and a tensor y' * trains}. "
            "Join many graphs with Batch.from_data_list."
        )
    wanted = (*STRUCTURE, *MASKS, "y") if trains else STRUCTURE
    kept = {"x": data.x} if keeps_sparse and data.x is not None and data.x.is_sparse else {}
    given = {
        name: _tensor(name, data[name]) for name in wanted if name in data and name not in kept
    }
    batch = given.get("batch")
    counted = [given[name] for name in ("x", "batch", "y") if name in given]
    nodes = len(counted[0]) if counted else data.num_nodes
    result = Data(num_nodes=nodes)
    examples = nodes if batch is None else _count_graphs(batch, nodes)
    result.y = _targets(given["y"], examples, batch) if trains else torch.full((examples,), -1)
    result.update(_masks(given, result.y))
    result.update(kept)
    if "x" in given:
        result.x = _features(given["x"], "x", nodes)
    # Named data sets have these: PPI's tissues, and the kinds of bond in a TU set.
    splits_by_graph = not trains or all(name in result for name in MASKS)
    if splits_by_graph and _is_index(data.get("graph"), nodes):
        result.graph = data.graph
    unused = sorted(set(data.keys()) - UNDERSTOOD - set(result.keys()))
    edge_index = given["edge_index"]
    if edge_index.is_floating_point() and (edge_index != edge_index.round()).any():
        raise ReprolibError("edge_index must hold the numbers of nodes.")
    edge_index = edge_index.long()
    if batch is None:
        with suppress(KeyError, ReprolibError):  # Only a custom model could use it.
            result.edge_attr = _features(given["edge_attr"], "edge_attr", edge_index.size(-1))
        unused += [name for name in ("edge_attr", "smiles") if name in data and name not in result]
    else:
        order = batch.argsort(stable=True)
        adjacency(edge_index, nodes)
        if (batch[edge_index[0]] != batch[edge_index[1]]).any():
            raise ReprolibError("An edge joins two different graphs of the batch.")
        edge_index, result.batch = order.argsort()[edge_index], batch[order].long()
        result.x = None if result.x is None else result.x[order]
        if "edge_attr" in given:
            result.edge_attr = _features(given["edge_attr"], "edge_attr", edge_index.size(1))
        if "smiles" in data:
            result.smiles = _strings(data.smiles, examples)
    if unused and trains:
        notes.append(f"These parts of the data are not used: {some(unused)}.")
    adjacency(edge_index, nodes, weights := given.get("edge_weight"))  # It names a faulty edge.
    if trains and weights is None and repeats != "max" and repeat_unevenly(edge_index):
        repeats = "count"
    unchanged = join(result, edge_index, weights, repeats or "sum", notes)
    if unchanged and _is_index(data.get("edge_label"), result.num_edges):
        result.edge_label = data.edge_label
    if trains and result.edge_index[0].equal(result.edge_index[1]):
        raise ReprolibError("There is no edge between two different nodes.")
    return result


def _tensor(name: str, value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return value.detach().cpu().to_dense()
    try:
        return torch.tensor(value.toarray() if scipy.sparse.issparse(value) else np.array(value))
    except (TypeError, ValueError):
        raise ReprolibError(f"{name} must be a tensor, an array or a list of numbers.") from None


def _is_index(value: Any, rows: int) -> bool:
    return isinstance(value, Tensor) and value.shape == (rows,) and value.dtype == torch.long


def _count_graphs(batch: Tensor, nodes: int) -> int:
    graphs = batch.unique()
    if batch.shape != (nodes,) or graphs.tolist() != list(range(len(graphs))):
        raise ReprolibError("batch must give each node its graph, counted from 0 without gaps.")
    return len(graphs)


def _targets(y: Tensor, count: int, batch: Tensor | None) -> Tensor:
    y = y.squeeze(1) if y.dim() == 2 else y
    if y.dim() not in (1, 2) or len(y) != count:
        raise ReprolibError(
            f"y must have a value or a row for each of the {count:,} "
            f"{'nodes' if batch is None else 'graphs'}, and has shape {tuple(y.shape)}."
        )
    if y.isinf().any():
        raise ReprolibError("y has an infinite value. NaN marks a missing one.")
    if not y.is_floating_point():
        y = y.long() if y.dim() == 1 else y.double().where(y >= 0, torch.nan)
    for place, column in enumerate(y.view(count, -1).T):
        if len(column[labelled(column)].unique()) < 2:
            which = "y" if y.dim() == 1 else f"Target {place + 1}"
            raise ReprolibError(f"{which} has only one class or value. At least two are needed.")
    return y


def _masks(given: dict[str, Tensor], y: Tensor) -> dict[str, Tensor]:
    """Without a ``train_mask``, all that the others leave is trained on."""
    masks = {name: given[name] for name in MASKS if name in given}
    for name, mask in masks.items():
        if mask.shape[:1] != y.shape[:1] or ((mask != 0) & (mask != 1)).any():
            raise ReprolibError(f"{name} must have a boolean for each of the {len(y):,} labels.")
        masks[name] = mask.bool()
    if masks and "train_mask" not in masks:
        first, *others = (mask.view(len(y), -1) for mask in masks.values())
        masks["train_mask"] = ~(first | others[0] if others else first)
    return masks


def _features(values: Tensor, name: str, rows: int) -> Tensor:
    values = values[:, None] if values.dim() == 1 else values
    if values.dim() != 2 or len(values) != rows or not values.size(1):
        raise ReprolibError(f"{name} must have shape ({rows}, F), not {tuple(values.shape)}.")
    # A sum is far quicker, and is finite unless a value is not, or it overflows.
    if not values.sum().isfinite() and not (finite := values.isfinite().all(dim=1)).all():
        raise ReprolibError(f"Row {int(finite.byte().argmin())} of {name} is not finite.")
    return values if values.is_floating_point() else values.double()


def _strings(smiles: Any, graphs: int) -> list[str]:
    if len(smiles) != graphs or not all(isinstance(text, str) for text in smiles):
        raise ReprolibError(f"smiles must have a string for each of the {graphs:,} graphs.")
    return list(map(str, smiles))
