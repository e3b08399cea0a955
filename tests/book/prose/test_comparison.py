import pytest

from reprolib.book.searches import winners

LATER = {"SGC", "APPNP", "GAT", "GIN"}


@pytest.fixture
def page(at):
    return at("gcn_seconds")


def with_verdict(tests, verdict):
    return set(tests.index[tests.verdict == verdict])


def test_no_method_of_the_book_is_significantly_better_than_gcn_on_any_group(page):
    for (_, against), tests in page.tests.items():
        assert against != "gcn" or with_verdict(tests, "better") <= LATER


def test_no_two_methods_are_shown_to_be_the_same(page):
    assert not any(with_verdict(each, "the same") for each in page.tests.values())


@pytest.mark.parametrize("group", ["citations", "citations, public split"])
def test_on_the_citation_networks_every_graph_network_beats_the_mlp(page, group):
    assert set(page.tests[group, "no edges"].verdict.drop("label propagation")) == {"better"}


@pytest.mark.parametrize("name", ["mutag", "proteins", "esol"])
def test_on_the_small_sets_of_graphs_the_edges_are_not_shown_to_help(page, name):
    assert not with_verdict(page.contrasts([name], "no edges"), "better")


def test_on_whole_graphs_the_gain_from_edges_comes_mostly_from_nci1(page):
    for method in ("chebnet", "neural-fp", "lgcn", "graphsage", "wl-kernel"):
        gain = (page.means[method] - page.means["no-edges"])[page.groups()["graphs"]]
        assert gain["nci1"] > gain.sum() / 2
    assert "GCN" in with_verdict(page.contrasts(["nci1"], "no edges"), "better")


def test_appnp_leads_on_each_citation_network_and_significantly_over_all(page):
    assert (page.cited.appnp > page.cited.gcn).all()
    for group in ("citations", "citations, public split"):
        assert "APPNP" in with_verdict(page.tests[group, "gcn"], "better")


def test_the_advice_on_heterophily(page):
    means = page.means.loc[page.groups()["heterophilous"]]
    assert (means.chebnet - means.gcn).between(0, 2.5).all()
    assert means.loc["actor"].idxmax() == "mlp"
    assert abs(means.mlp["minesweeper"] - 50) < 2


def test_under_heterophily_the_gain_from_edges_comes_from_minesweeper(page):
    others = [name for name in page.groups()["heterophilous"] if name != "minesweeper"]
    assert not with_verdict(page.contrasts(others, "no edges"), "better")
    assert "GCN" in with_verdict(page.tests["heterophilous", "no edges"], "better")
    assert "Spectral Network" not in with_verdict(page.contrasts(others, "gcn"), "worse")
    most = max(
        page.designs.searches("minesweeper")["spectral-network"].protocol.space["frequencies"]
    )
    assert set(winners("minesweeper").frequencies["spectral-network"]) == {most}


def test_the_advice_on_whole_graphs_names_the_best_methods(page):
    assert list(page.nci1.nlargest(2).index) == ["wl-kernel", "chebnet"]
    assert set(page.means.loc["esol"].nsmallest(2).index) == {"neural-fp", "chebnet"}
    assert page.seconds["label-propagation"].max() < 1


def test_under_heterophily_tuning_gives_gcn_more_than_any_method_leads_it_by(page):
    for name in page.groups()["heterophilous"]:
        assert page.gained[name].gcn.mean() > page.means.loc[name].max() - page.means.gcn[name]


def test_under_heterophily_that_gain_is_clear_only_on_squirrel_and_actor(page):
    clear = {
        name
        for name in page.groups()["heterophilous"]
        if page.t_interval(page.gained[name].gcn, page.overlap(name)).low > 0
    }
    assert clear == {"squirrel-filtered", "actor"}


def test_on_the_citation_networks_neural_fp_gains_most_and_mostly_takes_one_matrix(page):
    for name in page.CITATIONS:
        assert page.gained[name].mean().idxmax() == "neural-fp"
        assert page.gained[name].gcn.mean() < 3
    degrees = [each for name in page.CITATIONS for each in winners(name).max_degree["neural-fp"]]
    assert degrees.count(0) > 0.85 * len(degrees)


def test_on_whole_graphs_tuning_gives_gcn_no_clear_gain(page):
    for name in ("mutag", "proteins", "nci1", "esol"):
        assert page.t_interval(page.gained[name].gcn, page.overlap(name)).low < 0


def test_the_external_check_is_within_a_point_of_its_paper(page):
    for name, runs in page.luo_scores.items():
        assert abs(runs.mean() - page.luo_published[name]) < 1
        assert round(page.means.loc[name].max() - page.means.gcn[name]) in (2, 3)


def test_only_leads_over_a_baseline_survive_and_most_others_are_not_refuted(page):
    survival = page.survival
    over_baseline = [" over MLP" in row or " over label" in row for _, row in survival.index]
    assert set(survival.verdict[over_baseline]) == {"supported", "inconclusive"}
    others = survival[[not each for each in over_baseline]]
    assert "supported" not in set(others.verdict)
    assert (others.difference.map(lambda lead: lead.high) > 1).mean() > 0.5


def test_on_delaney_neural_fp_beats_the_forest_and_agcn_is_behind(page):
    assert list(page.on_molecules.verdict) == ["supported", "not supported", "not supported"]
    assert (page.on_molecules.p < 0.05).all()


def test_lgcn_and_agcn_cost_most(page):
    for costs in (page.costs.nodes, page.costs.graphs):
        assert set(costs.nlargest(2).index) == {"lgcn", "agcn"}
