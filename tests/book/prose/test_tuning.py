import pytest
import torch

from reprolib.benchmark.studies.findings import value_of
from reprolib.datasets import load
from reprolib.datasets.splits import make_split
from reprolib.registry import applicable

CITATIONS = ["cora", "citeseer", "pubmed"]


def sees_degrees(protocol):
    data = load("sample-nodes").clone()
    data.x = torch.ones(data.num_nodes, 8)
    config = protocol("sample-nodes")
    problem = config.problem_on(data, make_split("random", data, 0))
    connected = data.edge_index[1].unique()
    return bool(config.build(problem, 0).eval().predict(connected).std(dim=0).max() > 1e-4)


def test_the_layers_that_are_blind_to_degrees_are_in_squirrels_lower_group(at):
    means, protocols = at("upper_group").on_squirrel, applicable("nodes")
    networks = means.drop(["mlp", "label-propagation"]).index
    blind = {name for name in networks if not sees_degrees(protocols[name])}
    assert blind == {"graphsage", "dcnn", "monet", "gat"}
    assert set(networks[6:]) == blind | {"sgc", "appnp"}
    assert "gcn" in means[:6] and means.iloc[6] < means.mlp + 2


def test_only_the_symmetric_rule_tells_the_two_leaves_apart(at):
    sums = {name: S.sum(dim=1) for name, S in at("rules").rules.items()}
    assert [name for name, each in sums.items() if each[1] != each[4]] == ["symmetric"]


def test_on_squirrel_the_mean_loses_and_the_statistics_help_it_but_not_after_correction(at):
    tests = at("upper_group").tests
    for pair in ("symmetric, real minus mean, real", "mean, with structure minus mean, real"):
        assert tests.difference[pair, "Squirrel"].mean > 0
        assert (tests.loc[pair].p > 0.05).all()
    assert tests.verdict["symmetric, constant minus mean, constant", "Squirrel"] == "supported"


def test_what_the_surroundings_can_lose_and_win(at):
    page = at("around_gain")
    gained, cited = page.gained, page.gained[page.HOMOPHILOUS]
    for name in page.HOMOPHILOUS:
        shares, total = page.shares[name], page.together[name]
        assert total.low > shares["layer"].high
        assert shares["their interactions"].mean > total.mean / 2
    assert 45 < sum(page.shares["Chameleon"][name].mean for name in ("split", "the rest")) < 55
    assert (gained.loc["the layer"] >= gained.loc["all four"]).all()
    assert list(gained.iloc[1:5].idxmax()) == ["weight decay"] * 2 + ["batch normalisation"]
    assert (cited.loc["best of 4 at random"] < 0).all()
    assert (cited.loc["best of 8 at random"] > 0).all()
    assert (gained.loc["all four"] - gained.loc["best of 16 at random"] < 1).all()


def test_where_each_graphs_gain_comes_from():
    def part(graph, name):
        return value_of(f"aggregation-{graph}-{name}")

    def may_be_zero(*named):
        return part(*named).low < 0 < part(*named).high

    assert part("squirrel-filtered", "structure").low > 0
    assert may_be_zero("squirrel-filtered", "features")
    assert may_be_zero("chameleon-filtered", "gain")
    assert may_be_zero("actor", "structure") and may_be_zero("actor", "features")
    assert may_be_zero("minesweeper", "structure")
    for graph in ("minesweeper", *CITATIONS):
        assert part(graph, "features").mean > 0.8 * part(graph, "gain").mean


def test_the_best_epoch_gains_about_twice_the_noise(at):
    page = at("sigmas")
    assert page.in_sigmas.median() == pytest.approx(page.selection.expected_maximum(30), abs=0.15)
    assert (page.whole.groupby("dataset")["last"].mean()[CITATIONS] < 0).all()
    largest = page.whole.loc[page.whole.groupby("dataset").seeds.idxmax()].set_index("dataset")
    assert set(largest.method[CITATIONS]) == {"neural-fp"}


def test_most_leads_are_below_what_five_seeds_gain_but_not_patchy_sans(at):
    page = at("sigmas")
    below = page.leads.lead < page.leads.dataset.map(page.by_seeds)
    assert below.mean() > 0.5 and not below["patchy-san-mutag-k10e"]
