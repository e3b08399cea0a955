from itertools import combinations, product

import networkx as nx
import pytest
import torch
from torch_geometric.data import Batch, Data

import reprolib
from reprolib.benchmark.result import Result
from reprolib.datasets.copies import copies
from reprolib.datasets.dataset import Dataset, named_dataset
from reprolib.datasets.molecule_groups import parents, scaffolds
from reprolib.datasets.splits import MASKS, make_split
from reprolib.datasets.user.columns import RawData
from reprolib.datasets.user.smiles import molecules_of
from reprolib.errors import ReprolibError
from reprolib.registry import find_method

RINGS = [f"C1{'C' * size}{atom}1" for size in range(1, 7) for atom in "COS"]
AMINES = [f"N{'C' * n}{ring}" for ring in RINGS for n in (1, 2)]
TOSYLATE, UNLISTED = "Cc1ccc(cc1)S(=O)(=O)[O-]", "OS(=O)(=O)c1c(Cl)cc2ccccc2c1Cl"
TREES = list(nx.nonisomorphic_trees(9))


def firsts(groups):
    return [groups.tolist().index(each) for each in groups.tolist()]


def salts():
    smiles = [*AMINES, *(f"{a}.Cl" for a in AMINES), *(f"{TOSYLATE}.[NH3+]{a[1:]}" for a in AMINES)]
    return molecules_of(smiles)[0].update({"y": torch.randn(len(AMINES)).repeat(3)})


def batch_of(shapes):
    """Each with its nodes in a new order."""
    graphs = []
    for place, shape in enumerate(shapes):
        edge_index = torch.randperm(len(shape))[torch.tensor(list(shape.edges)).T]
        y = torch.tensor([place % 2])
        graphs.append(Data(edge_index=edge_index, y=y, num_nodes=len(shape)))
    return Batch.from_data_list(graphs)


def validated(data):
    return Dataset.of(RawData("data", data))


def prepared(method, data, protocol="common", **overrides):
    return Result(find_method(method), validated(data), protocol, overrides)


def assert_apart(split, groups):
    assert not any(torch.isin(groups[a], groups[b]).any() for a, b in combinations(split, 2))


@pytest.mark.parametrize(
    "forms",
    [
        ["CCC(=O)O", "CCC(=O)[O-].[Na+]", "CCC(=O)O[K]", "[Ca+2].CCC([O-])=O.CCC([O-])=O.O"],
        ["CCN", "CC[NH3+].[Cl-]", f"CC[NH3+].{TOSYLATE}", "[2H]NCC", "[CH3:1]CN.OC(=O)C(F)(F)F"],
        ["C[C@H](N)C(=O)O", "C[C@@H]([NH3+])C(=O)[O-]", "CC(N)C(=O)O.OS(=O)(=O)O"],
        ["C[N+](C)(C)CC(=O)[O-]", "C[N+](C)(C)CC(=O)O.[Br-]"],
        ["CC(=O)O", "CC(=O)[O-].[Na+]"],
        ["Oc1ccccn1", "O=c1cccc[nH]1", "Oc1cccc[nH+]1.[O-][Cl+3]([O-])([O-])[O-]"],
        ["[Na+].[Cl-]", "[Cl-].[Na+]"],
    ],
)
def test_the_forms_of_a_parent_are_copies_and_have_one_scaffold(forms):
    assert firsts(parents([*forms, "C1CCCCC1"])) == [0] * len(forms) + [len(forms)]
    assert len(scaffolds(forms).unique()) == 1


def test_neither_a_counter_ion_nor_inorganic_salts_make_a_large_group():
    anions = ["[Cl-]", "[Br-]", "[O-][N+](=O)[O-]", "OC(=O)[O-]"]
    minerals = [".".join(ions) for ions in product(["[Na+]", "[K+]", "[NH4+]"], anions)]
    others = [*minerals, "Cl", UNLISTED, TOSYLATE, "*CC*", "*CCC*"]
    groups = parents([*AMINES, *others, *(f"{amine}.{UNLISTED}" for amine in AMINES)])
    assert firsts(groups) == [*range(len(AMINES) + len(others)), *range(len(AMINES))]


def test_graphs_are_copies_if_they_are_isomorphic_with_equal_features():
    hexagon, triangles = nx.cycle_graph(6), nx.disjoint_union(*[nx.cycle_graph(3)] * 2)
    data = validated(batch_of([hexagon, triangles, hexagon, triangles, hexagon])).data
    assert copies(data).tolist() == [0, 1, 0, 1, 0]
    data.x = torch.isin(torch.arange(30), torch.tensor([0, 14]))[:, None].float()
    assert copies(data).tolist() == [0, 1, 0, 1, 2]
    data.edge_attr = (data.batch[data.edge_index[:1].T] == 3).float()
    assert copies(data).tolist() == [0, 1, 0, 2, 3]
    assert copies(validated(batch_of(TREES)).data) is None


@pytest.mark.parametrize(
    ("method", "protocol", "split"),
    [
        *(("gcn", "common", split) for split in ("random", "scaffold", "10-fold")),
        ("neural-fp", "paper", "5-fold-in-order"),
        ("agcn", "paper", "5-fold"),
    ],
)
def test_salts_stay_with_their_parents(method, protocol, split):
    result = prepared(method, salts(), protocol, split=split)
    for seed in range(3):
        drawn = result.config.draw_split(result.dataset.data, seed)
        assert_apart(drawn, torch.arange(108) % 36)
        assert sum(map(len, drawn)) == 108
    assert "72 molecules repeat another" in " ".join(result.notes_on_data())


@pytest.mark.parametrize(
    ("method", "protocol"), [("gcn", "common"), ("dcnn", "paper"), ("patchy-san", "paper")]
)
def test_isomorphic_graphs_stay_together(method, protocol):
    result = prepared(method, batch_of(TREES[:40] * 3), protocol)
    train, validation, test = result.config.draw_split(result.dataset.data, 0)
    assert_apart([torch.cat([train, validation]), test], torch.arange(120) % 40)


def test_a_set_of_two_shapes_still_trains_and_says_what_its_score_means():
    result = reprolib.train(
        "wl-kernel", batch_of([nx.cycle_graph(6), nx.star_graph(5)] * 10), seeds=1, c=10.0
    )
    assert result.mean == 100
    assert "Too few graphs differ, so 4 of the first split's 4 test" in " ".join(result.notes)


def with_masks(data, train, validation, test):
    for name, part in zip(MASKS, (train, validation, test), strict=True):
        data[name] = torch.isin(torch.arange(len(data.y)), torch.tensor(part))
    return data


def test_a_given_split_is_scored_without_its_copies():
    data = with_masks(salts(), [*range(20)], [20, 21, 22, 36], [30, 31, 37, 73, 56])
    result = prepared("forest", data)
    _, validation, test = result.config.draw_split(result.dataset.data, 0)
    assert (validation.tolist(), test.tolist()) == ([20, 21, 22], [30, 31])
    assert "leave out 3 test and 1 validation examples" in " ".join(result.notes_on_data())


def test_what_is_held_out_of_a_given_training_set_has_no_copy_in_it():
    result = prepared("forest", with_masks(salts(), [*range(30), *range(36, 66)], [], [30, 31]))
    drawn = result.config.draw_split(result.dataset.data, 0)
    assert list(map(len, drawn)) == [48, 12, 2]
    assert_apart(drawn, torch.arange(108) % 36)


def test_a_test_set_of_nothing_but_copies_is_a_stop():
    with pytest.raises(ReprolibError, match=r"leaves 0 for the test set.*Copies count once"):
        prepared("forest", with_masks(salts(), [*range(30)], [30, 31], [36, 37]))


def test_a_named_set_is_split_row_by_row_as_the_record_was():
    data = named_dataset("mutag").data
    drawn = find_method("gcn").protocol("common", "graphs")("mutag", "10-fold").draw_split(data, 0)
    assert all(map(torch.equal, drawn, make_split("10-fold", data, 0)))
