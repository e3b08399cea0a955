"""Why DCNN does or does not work on a set of graphs: the parts of a live diagnosis.

Each part reads one sweep over :func:`variants`, and gives a :class:`Finding`.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import subgraph

from reprolib.benchmark.sweeping import Sweep
from reprolib.book import live
from reprolib.book.page import listed
from reprolib.datasets.dataset import Dataset
from reprolib.datasets.splits import labelled, shuffled
from reprolib.errors import ReprolibError
from reprolib.figures.graphs import draw_graph, draw_molecule, draw_smiles
from reprolib.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, panels, shared_legend
from reprolib.hyperparameters import parse_text
from reprolib.metrics import METRICS
from reprolib.papers.dcnn import structure
from reprolib.seeds import generator
from reprolib.study.statistics import SIGNIFICANCE

PAPER, REPAIRED, ZERO_HOPS = "paper's model", "repair", "repair with zero hops"
# The variants that diffuse nothing. Which of them take part depends on the data.
BASELINES = ("size only", "feature sums", "degree counts", ZERO_HOPS)
VIEWS = {
    "mean": "Mean",
    "sum": "Sum",
    "rows": "Rows",
    "deep_rows": "Rows, 10 hops",
    "wl": "1-WL",
    "isomorphism": "Isomorphism",
}
# Exact measurements keep every hop of every node, and compare all pairs of graphs.
MOST_GRAPHS, MOST_VALUES, VALUES_PER_EDGE = 5_000, 10_000_000, 10
MOST_DRAWN = 4
NODE_COLOURS = ["white", SKY, ORANGE, GREEN, PINK, RED, BLUE]

Fixes = Mapping[str, Mapping[str, Any]]


class Finding(NamedTuple):
    """A figure, the numbers behind it, and what they say."""

    figure: Figure
    numbers: pd.DataFrame
    text: str


def has_features(data: Data) -> bool:
    return data.x is not None and bool((data.x != data.x[0]).any())


def prepared(dataset: Dataset) -> Dataset:
    """A user's feature that is the same on all nodes is dropped, so that degrees stand in."""
    live.require(dataset, "graphs")
    if dataset.is_named or dataset.data.x is None or has_features(dataset.data):
        return dataset
    return replace(dataset, data=copy(dataset.data).update({"x": None}))


def variants(
    dataset: Dataset, model: Mapping[str, Any], fixes: Fixes, hyperparameters: str = ""
) -> list[dict[str, Any]]:
    """The paper's ``model`` with every combination of the fixes, and then the baselines."""
    given = parse_text(hyperparameters)
    if clash := sorted(model.keys() & given.keys()):
        raise ReprolibError(f"The diagnosis varies {clash[0]}, so that cannot be set as well.")
    features = given.get("features", "labels" if has_features(dataset.data) else "degree")
    # The common protocol has no such hyperparameter, and takes the degrees by itself.
    start = {**model, "features": features} if model["protocol"] == "paper" else dict(model)
    crossed = [
        start
        | {key: value for fix in made for key, value in fixes[fix].items()}
        | {"name": _name(made, fixes)}
        for count in range(len(fixes) + 1)
        for made in combinations(fixes, count)
    ]
    methods = {"size only": "size-only"} if dataset.task.kind == "classification" else {}
    methods |= {"degree counts": "degree"} if features == "degree" else {"feature sums": "linear"}
    tables = [
        {"name": name, "method": each, "protocol": "common"} for name, each in methods.items()
    ]
    return [*crossed, *tables, crossed[-1] | {"name": ZERO_HOPS, "hops": 0}]


def setting(found: Sweep) -> str:
    first, count = found.first, len(found.first.runs)
    by_degree = first.config.values.get("features") == "degree" or first.dataset.data.x is None
    return (
        f"{first.dataset.title} has {len(first.dataset.data.y):,} graphs. Each variant had "
        f"{_counted(count, 'run')} on the split {first.config.split}, and DCNN was trained by "
        + ("its paper's protocol." if first.protocol == "paper" else "the common protocol.")
        + " The nodes' degrees serve as their features." * by_degree
    )


def baselines(found: Sweep) -> Finding:
    """The paper's model beside what needs no diffusion."""
    names, metric = _baselines(found), METRICS[found.first.metric]
    rows = found.table.loc[[PAPER, *names], ["mean", "ci_low", "ci_high"]]
    guess = float(np.mean(found.first.majority))
    figure, axes = panels(height=2.6)
    _draw_rows(axes, rows[:1], "mean", color=BLUE)
    _draw_rows(axes, rows[1:], "mean", first=1, color=GREY)
    axes.axvline(guess, color=GREY, linestyle=":", label="guessing")
    _label_rows(axes, found, list(rows.index), f"test {metric.label}")
    shared_legend(figure)
    scores = listed(f"{live.score(found, name)} for {name}" for name in names)
    text = (
        f"The paper's model has a test {metric.title} of {live.score(found, PAPER)}, and guessing "
        f"has {guess:{metric.format}}. The baselines have {scores}. "
        + _standing(found, "The paper's model", _against(found, PAPER))
    )
    return Finding(figure, rows.reset_index(), text)


def hop_correlation(found: Sweep) -> Finding:
    """How much each hop repeats hop 0, on the nodes and after the mean over them."""
    data, _, note = _measured(found)
    slices = {
        "nodes": structure.diffused(data, structure.HOPS),
        "graphs": structure.hop_means(data, structure.HOPS),
    }
    numbers = pd.DataFrame(index=pd.RangeIndex(structure.HOPS + 1, name="hop"))
    figure, axes = panels(height=2.8)
    sentences = [note]
    styles = {"nodes": ("s-", ORANGE, "$P^h X$"), "graphs": ("o-", BLUE, "$m_h$")}
    for name, values in slices.items():
        varies = (values - values[0]).abs().amax(dim=(0, 2)) > 10**-structure.DECIMALS
        if not varies[0]:
            sentences.append(f"At hop 0 all {name} are alike, so they have no correlation to show.")
            continue
        correlation, variance = structure.hop_similarity(values)
        numbers[name] = np.where(varies.numpy(), correlation, np.nan)
        line, colour, symbol = styles[name]
        axes.plot(numbers[name], line, color=colour, label=f"{name}, {symbol}")
        where = "On the nodes" if name == "nodes" else "After the mean over nodes"
        sentences.append(
            f"{where}, the lowest correlation with hop 0 is {_number(numbers[name].min(), '.2f')}, "
            f"and one mixture of the hops holds {variance[0]:.1%} of their variance."
        )
    axes.set(xlabel="hop, $h$", ylabel="correlation with hop 0", xticks=numbers.index)
    axes.set_ylim(min([0, *numbers.min()]) - 0.05, 1.05)
    live.set_title(axes, found)
    if len(numbers.columns):
        shared_legend(figure)
    return Finding(figure, numbers.reset_index(), " ".join(filter(None, sentences)))


def causes(found: Sweep, fixes: Fixes) -> Finding:
    """Each fix's effect as the only change to the paper's model, and as the last."""
    pairs = {("only", fix): (_name([fix], fixes), PAPER) for fix in fixes} | {
        ("last", fix): (REPAIRED, _name([each for each in fixes if each != fix], fixes))
        for fix in fixes
    }
    index = pd.MultiIndex.from_tuples(list(pairs), names=["change", "fix"])
    tests = found.differences(*pairs.values()).set_axis(index)
    figure, axes = panels(height=2.8)
    for change, first, colour, marker in [("only", -0.12, BLUE, "o"), ("last", 0.12, RED, "s")]:
        style = {"color": colour, "marker": marker, "label": f"as the {change} change"}
        _draw_rows(axes, tests.loc[change], "difference", first, **style)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    _label_rows(axes, found, list(fixes), _difference_label(found, "change"))
    shared_legend(figure)
    sentences = [
        f"The fix “{fix}” changes the test {METRICS[found.first.metric].title} by "
        f"{_gap(found, tests.difference['only', fix])} as the only change, and by "
        f"{_gap(found, tests.difference['last', fix])} as the last."
        for fix in fixes
    ]
    named = tests.set_axis([f"“{fix}” as the {change} change" for change, fix in pairs])
    verdicts = [
        f"The {word} is significant for {listed(names)}."
        for word, names in zip(("gain", "loss"), _significant(found, named), strict=True)
        if names
    ]
    verdicts = verdicts or [_nothing_significant(tests, "None of these changes is significant.")]
    return Finding(figure, tests.reset_index(), " ".join(sentences + verdicts))


def repair(found: Sweep) -> Finding:
    """All the fixes together, against the paper's model and each baseline."""
    tests = _against(found, REPAIRED, PAPER)
    figure, axes = panels(height=2.4)
    _draw_rows(axes, tests, "difference", color=RED, marker="s")
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    label = _difference_label(found, "difference")
    _label_rows(axes, found, [f"minus {name}" for name in tests.index], label)
    text = (
        f"The repair has a test {METRICS[found.first.metric].title} of "
        f"{live.score(found, REPAIRED)}. "
        "It is compared with the paper's model and the baselines. " + _standing(found, "It", tests)
    )
    if set(_baselines(found)) <= set(_significant(found, tests)[0]):
        text += " So diffusion along the edges adds something here."
    else:
        text += " These runs do not show that it beats every baseline."
    return Finding(figure, tests.reset_index(), text)


def look_alikes(found: Sweep) -> Finding:
    """The best score that each representation allows, and two graphs with the same rows."""
    data, members, note = _measured(found)
    classes, dataset = structure.classes_by_representation(data), found.first.dataset
    targets = pd.DataFrame(data.y.view(len(data.y), -1).numpy())
    codes = targets.groupby(list(targets), dropna=False).ngroup().to_numpy()
    if is_classes := dataset.task.kind == "classification":
        heading, unit = "Highest possible accuracy (%)", "an accuracy of at most {:.1f}%"
        bounds = {view: structure.ceiling(groups, codes) for view, groups in classes.items()}
    else:
        heading, unit = "Lowest possible RMSE", "an RMSE of at least {:.4g}"
        bounds = {view: _least_error(targets, groups) for view, groups in classes.items()}
    numbers = pd.DataFrame(
        {
            "Description": VIEWS[view],
            "Different graphs": len(np.unique(groups)),
            heading: bounds[view],
        }
        for view, groups in classes.items()
    )
    pairs = structure.confusable_pairs(classes["rows"], classes["isomorphism"], codes)
    copies = structure.confusable_pairs(classes["isomorphism"], np.arange(len(codes)), codes)
    finding = (
        f"Equal two-hop rows with different targets occur in {_counted(len(pairs), 'pair')} of "
        "graphs that are not isomorphic."
        if len(pairs)
        else "No two graphs have equal two-hop rows and different targets, unless isomorphic."
    )
    if len(copies):
        finding += f" Isomorphic graphs differ in their targets in {_counted(len(copies), 'pair')}."
    shown = []
    if len(candidates := pairs if len(pairs) else copies):
        one, other = targets.to_numpy(dtype=float)[candidates.T]
        widest = np.nansum(np.abs(one - other), axis=1).argmax()
        shown = members[candidates[0 if is_classes else widest]].tolist()
        finding += f" The figure shows a pair that is {'not ' * bool(len(pairs))}isomorphic."
    titles = {each: f"target: {_target(dataset, dataset.data.y[each])}" for each in shown}
    text = (
        f"{note} {finding} The mean allows {unit.format(bounds['mean'])}, and a model that tells "
        f"all graphs apart, {unit.format(bounds['isomorphism'])}."
    )
    return Finding(_gallery(dataset, titles, "No such pair."), numbers, text.strip())


def errors(found: Sweep) -> Finding:
    """The test graphs that the repair's first run gets wrong, the worst first."""
    result, dataset = found.results[REPAIRED], found.first.dataset
    rows, values, truth = result.tested("auc")[0]
    if is_classes := dataset.task.kind == "classification":
        predicted = values.argmax(dim=1)
        badness = values.amax(dim=1) - values.gather(1, truth[:, None])[:, 0]
        is_wrong = predicted != truth
    else:
        predicted = values.view(truth.shape)
        badness = (predicted - truth).view(len(rows), -1).abs().nanmean(dim=1)
        is_wrong = badness > 0
    order = badness.argsort(descending=True, stable=True)
    order, sizes = order[is_wrong[order]], dataset.data.batch.bincount()[rows]
    numbers = pd.DataFrame(
        {
            "graph": _ids(dataset)[rows[order].numpy()],
            "nodes": sizes[order].numpy(),
            "truth": [_target(dataset, each) for each in truth[order]],
            "predicted": [_target(dataset, each) for each in predicted[order]],
        }
    )
    titles = {
        graph: f"truth: {row.truth}, predicted: {row.predicted}"
        for graph, row in zip(rows[order][:MOST_DRAWN].tolist(), numbers.itertuples(), strict=False)
    }
    if not len(order):
        text = f"The repair gets all {_counted(len(rows), 'test graph')} of the first split right."
    elif is_classes:
        (true, taken), count = next(iter(numbers.value_counts(["truth", "predicted"]).items()))
        text = (
            f"The repair misclassifies {len(order):,} of the {_counted(len(rows), 'test graph')} "
            f"of the first split. In {count:,} of these it takes {true} for {taken}. "
            + _sizes("The misclassified graphs", sizes[order], sizes)
        )
    else:
        text = (
            f"On the {_counted(len(rows), 'test graph')} of the first split, the repair's median "
            f"absolute error is {badness.double().quantile(0.5):.3g} and its largest is "
            f"{badness.max():.3g}. " + _sizes("The graphs drawn", sizes[order[:MOST_DRAWN]], sizes)
        )
    return Finding(_gallery(dataset, titles, "No test graph is wrong."), numbers, text)


def _name(made: Sequence[str], fixes: Fixes) -> str:
    return REPAIRED if len(made) == len(fixes) else " + ".join(made) or PAPER


def _baselines(found: Sweep) -> list[str]:
    return [name for name in BASELINES if name in found.results]


def _against(found: Sweep, name: str, *others: str) -> pd.DataFrame:
    names = pd.Index([*others, *_baselines(found)], name="against")
    return found.differences(*((name, other) for other in names)).set_axis(names)


def _significant(found: Sweep, tests: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The rows that are a gain, and those that are a loss."""
    merit = METRICS[found.first.metric].sign * tests.difference[tests.p < SIGNIFICANCE]
    return list(merit.index[merit > 0]), list(merit.index[merit < 0])


def _nothing_significant(tests: pd.DataFrame, if_tested: str) -> str:
    if tests.ci_low.isna().all():
        return "One split gives no interval for a difference, so none is tested."
    return if_tested


def _standing(found: Sweep, subject: str, tests: pd.DataFrame) -> str:
    ahead, behind = _significant(found, tests)
    if not ahead + behind:
        return _nothing_significant(tests, f"{subject} differs significantly from none of these.")
    parts = [
        f"significantly {word} than {listed(f'“{name}”' for name in names)}"
        for word, names in [("better", ahead), ("worse", behind)]
        if names
    ]
    rest = " No other difference is significant." * (len(ahead + behind) < len(tests))
    return f"{subject} is {', and '.join(parts)}.{rest}"


def _number(value: float, spec: str) -> str:
    return format(value, spec).replace("-", "−")


def _gap(found: Sweep, difference: float) -> str:
    if METRICS[found.first.metric].unit:
        return f"{_number(difference, '+z.1f')} points"
    return _number(difference, "+z.3g")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _sizes(subject: str, some: Tensor, every: Tensor) -> str:
    return (
        f"{subject} have {some.double().mean():.1f} nodes on average, and all test graphs "
        f"{every.double().mean():.1f}."
    )


def _least_error(targets: pd.DataFrame, groups: np.ndarray) -> float:
    """The RMSE of giving each group its mean target, averaged over the targets."""
    misses = targets.astype(float) - targets.astype(float).groupby(groups).transform("mean")
    return float((misses.pow(2).mean() ** 0.5).mean())


def _measured(found: Sweep) -> tuple[Data, np.ndarray, str]:
    """The labelled graphs as the network gets them, their rows, and a word if they are a sample."""
    _, data = found.first.config.inputs(found.first.dataset.data, torch.float64)
    every = shuffled(labelled(data.y).nonzero().flatten(), generator(0, "data"))
    edges = data.batch[data.edge_index[0]].bincount(minlength=len(data.y))
    cost = data.batch.bincount() * data.num_features + VALUES_PER_EDGE * edges
    count = int((cost[every].cumsum(dim=0) <= MOST_VALUES).sum().clamp(2, MOST_GRAPHS))
    members = every[:count].sort().values
    nodes = torch.isin(data.batch, members)
    part = Data(
        x=data.x[nodes],
        edge_index=subgraph(nodes, data.edge_index, relabel_nodes=True)[0],
        batch=torch.searchsorted(members, data.batch[nodes]),
        y=data.y[members],
    )
    note = f"This is measured on a random {count:,} of the graphs." * (count < len(every))
    return part, members.numpy(), note


def _ids(dataset: Dataset) -> np.ndarray:
    if dataset.ids is None:
        return np.arange(len(dataset.data.y)).astype(str)
    ids = np.array(dataset.ids)
    return ids if dataset.kept is None else ids[dataset.kept.numpy()]


def _target(dataset: Dataset, y: Tensor) -> str:
    if dataset.task.kind == "classification":
        return f"class {dataset.task.targets[0].classes[int(y)]}"
    values = ["?" if np.isnan(each) else f"{each:.4g}" for each in y.flatten().tolist()]
    return (
        values[0] if len(values) == 1 else f"({', '.join(values[:3])}{', …' * (len(values) > 3)})"
    )


def _draw_rows(axes: Axes, rows: pd.DataFrame, column: str, first: float = 0, **style: Any) -> None:
    style = {"marker": "o", "linestyle": "none", "elinewidth": 1.2, **style}
    axes.errorbar(
        rows[column], first + np.arange(len(rows)), xerr=live.reach(rows, column), **style
    )


def _label_rows(axes: Axes, found: Sweep, names: list[str], label: str) -> None:
    axes.set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel(label + ", lower is better" * (METRICS[found.first.metric].sign < 0))
    live.set_title(axes, found)


def _difference_label(found: Sweep, noun: str) -> str:
    metric = METRICS[found.first.metric]
    return f"{noun} in test {metric.title}{' (points)' * bool(metric.unit)}"


def _gallery(dataset: Dataset, titles: Mapping[int, str], otherwise: str) -> Figure:
    """These graphs, two in a row."""
    if not titles:
        figure, axes = panels(height=0.6)
        axes.text(0.5, 0.5, otherwise, ha="center", va="center")
        axes.set_axis_off()
        return figure
    data, ids, lines = dataset.data, _ids(dataset), (len(titles) + 1) // 2
    figure, grid = panels(lines, 2, height=2.3 * lines)
    for axes in grid.flat:
        axes.set_axis_off()
    colours = _colours(data, list(titles))
    for axes, (graph, title) in zip(grid.flat, titles.items(), strict=False):
        nodes = data.batch == graph
        size = float(np.clip(2000 / int(nodes.sum()), 4, 130))
        if "smiles" in data:
            draw_smiles(axes, data.smiles[graph], size=size)
        elif dataset.is_named and dataset.name == "mutag":
            draw_molecule(axes, data, graph, size)
        else:
            edges = subgraph(nodes, data.edge_index, relabel_nodes=True)[0]
            places = _positions(edges, int(nodes.sum()))
            draw_graph(axes, edges, places, colours[nodes.numpy()].tolist(), size=size)
        axes.set_adjustable("datalim")
        axes.set_title(f"graph {ids[graph][:30]}\n{title}", parse_math=False, pad=10)
    return figure


def _colours(data: Data, graphs: list[int]) -> np.ndarray:
    """In these graphs, one for each row of features. With too many kinds, all nodes are white."""
    kinds = torch.zeros(data.num_nodes, dtype=torch.long)
    if data.x is not None:
        nodes = torch.isin(data.batch, torch.tensor(graphs))
        kinds[nodes] = data.x[nodes].unique(dim=0, return_inverse=True)[1]
    return np.array(NODE_COLOURS)[kinds.numpy() * int(kinds.max() < len(NODE_COLOURS))]


def _positions(edges: Tensor, count: int) -> np.ndarray:
    graph = nx.empty_graph(count)
    graph.add_edges_from(edges.T.tolist())
    is_simple = count <= 100 and nx.is_connected(graph)
    places = nx.kamada_kawai_layout(graph) if is_simple else nx.spring_layout(graph, seed=0)
    return np.stack([places[node] for node in range(count)])
