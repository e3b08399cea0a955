import pytest


def with_verdict(tests, verdict):
    return set(tests.index[tests.verdict == verdict])


def test_over_random_splits_every_graph_network_beats_the_mlp_and_none_is_told_from_gcn(at):
    tests = at("over_mlp").tests
    assert set(tests["citations", "no edges"].verdict.drop("label propagation")) == {"better"}
    assert set(tests["citations", "gcn"].verdict.drop(["MLP", "label propagation"])) == {
        "undecided"
    }


def test_on_the_public_splits_only_appnp_beats_gcn(at):
    tests = at("appnp_lead").tests["citations, public split", "gcn"]
    assert with_verdict(tests, "better") == {"APPNP"}
    assert with_verdict(tests, "worse") == {"Neural FP", "LGCN", "MLP", "label propagation"}


def test_tuning_gives_gcn_about_as_much_as_the_best_method_leads_it_by(at):
    page = at("gcn_gains")
    leads = page.means.max(axis=1) - page.means.gcn
    assert (page.cited.gain.xs("gcn", level="method") - leads).abs().max() < 1


@pytest.mark.parametrize("group", ["heterophilous", "graphs"])
def test_on_chameleon_and_mutag_every_planned_test_is_undecided(at, group):
    tests = at("lowered").tests
    assert {*tests[group, "gcn"].verdict, *tests[group, "no edges"].verdict} == {"undecided"}


def test_on_delaney_nothing_beats_the_network_without_edges(at):
    assert not with_verdict(at("esol_capped").tests["regression", "no edges"], "better")


def test_no_two_methods_are_shown_to_be_the_same(at):
    assert not any(with_verdict(each, "the same") for each in at("answers").tests.values())


def test_pruning_saves_steps_on_nodes_and_loses_nothing(at):
    page = at("pilot")
    assert page.kept.drop("mutag").between(27, 40).all()
    assert page.kept["mutag"] > 95
    assert page.lost.groupby("dataset").mean().abs().max() < 0.2
    assert not page.lost["mutag"].any()


def test_on_chameleon_we_lie_between_platonov_and_luo(at):
    ahead = at("from_shchur").ahead.loc["chameleon-filtered"]
    assert (ahead.platonov < 0).all() and (ahead.luo > 0).all()


def test_the_cap_is_rare_on_nodes_and_common_on_delaney(at):
    capped = at("esol_capped").cells.capped.groupby("dataset").mean()
    assert capped.drop(["mutag", "esol"]).max() < 0.05
    assert capped["esol"] > 0.5
