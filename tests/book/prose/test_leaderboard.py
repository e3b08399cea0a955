def test_pruning_saves_steps_on_nodes_and_loses_nothing(at):
    page = at("pilot")
    assert page.kept.drop("mutag").between(27, 40).all()
    assert page.kept["mutag"] > 95
    assert page.lost.groupby("dataset").mean().abs().max() < 0.2
    assert not page.lost["mutag"].any()


def test_on_pubmed_we_are_between_shchur_and_luo(at):
    ahead = at("from_shchur").ahead.loc["pubmed"]
    assert ahead.shchur.max() < 0 < ahead.luo.min()


def test_on_the_wikipedia_graphs_we_are_above_platonov_and_not_above_luo(at):
    ahead = at("from_shchur").ahead.loc[["chameleon-filtered", "squirrel-filtered"]]
    assert (ahead.platonov < 0).all() and (ahead.luo > -0.2).all()


def test_on_proteins_we_are_on_either_side_of_errica(at):
    ahead = at("from_errica").ahead.errica["proteins"]
    assert ahead.min() < 0 < ahead.max()


def test_the_cap_is_rare_on_nodes_and_common_on_delaney(at):
    capped = at("dcnn_capped").cells.capped.groupby("dataset").mean()
    assert capped.drop(["mutag", "proteins", "esol"]).max() < 0.05
    assert capped["esol"] > 0.5
