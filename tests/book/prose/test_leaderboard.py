import pytest

import reprolib


def test_pruning_saves_steps_on_nodes_and_loses_nothing(at):
    page = at("pilot")
    assert page.kept.drop("mutag").between(27, 40).all()
    assert page.kept["mutag"] > 95
    assert page.lost.groupby("dataset").mean().abs().max() < 0.2
    assert not page.lost["mutag"].any()


def test_on_pubmed_we_are_between_shchur_and_luo(at):
    ahead = at("from_shchur").ahead.loc["pubmed"]
    assert ahead.shchur.max() < 0 < ahead.luo.min()


def test_under_heterophily_we_are_above_platonov_and_not_above_luo(at):
    ahead = at("from_shchur").ahead.loc[["chameleon-filtered", "squirrel-filtered", "minesweeper"]]
    assert (ahead.platonov < 0).all() and (ahead.luo > -0.2).all()


@pytest.mark.parametrize("name", ["proteins", "nci1"])
def test_we_are_on_either_side_of_errica(at, name):
    ahead = at("from_errica").ahead.errica[name]
    assert ahead.min() < 0 < ahead.max()


def test_on_pubmeds_public_split_gcn_is_about_three_points_above_its_paper(at):
    ours = at("public_pubmed").cells["mean"]["pubmed-public", "gcn"]
    assert round(ours - reprolib.claims().set_index("id").published["gcn-pubmed"]) == 3


def test_the_cap_is_rare_on_nodes_and_common_on_nci1_and_delaney(at):
    capped = at("dcnn_capped").cells.capped.groupby("dataset").mean()
    assert capped.drop(["mutag", "proteins", "nci1", "esol"]).max() < 0.05
    assert capped[["nci1", "esol"]].min() > 0.4
