from reprolib.book import searches


def test_the_space_names_the_methods_that_alone_have_a_hyperparameter():
    rows = searches.spaces_table(["cora"]).to_numpy().tolist()
    assert ["residual", "no, yes", "shared"] in rows
    assert ["heads", "1, 4", "GAT"] in rows
