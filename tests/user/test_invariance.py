"""What must change nothing, from the files to the predictions."""

import numpy as np
import pandas as pd
import pytest
from user_files import FILES


def tables(random):
    nodes = pd.DataFrame(random.normal(size=(90, 3)), columns=["a", "b", "c"])
    nodes["label"] = nodes.a - nodes.b + random.normal(size=90)
    nodes["split"], nodes["id"] = ["train", "val", "test"] * 30, [f"n{row}" for row in range(90)]
    return nodes, pd.DataFrame(random.choice(nodes.id, (200, 2)), columns=["source", "target"])


def shuffled(nodes, edges, random):
    return nodes.sample(frac=1, random_state=random), edges.sample(frac=1, random_state=random), {}


def renamed(nodes, edges, random):
    names = dict(zip(nodes.id, (f"#{each} é" for each in random.permutation(90)), strict=True))
    return nodes.assign(id=nodes.id.map(names)), edges.replace(names), names


def in_other_units(nodes, edges, random):
    return nodes.assign(a=nodes.a * 1e6, b=1.8 * nodes.b + 32, c=nodes.c / 1000), edges, {}


@pytest.mark.parametrize("change", [shuffled, renamed, in_other_units])
@pytest.mark.parametrize("method", ["gcn --set epochs=10", "linear"])
def test_on_a_given_split_no_prediction_changes(command, tmp_path, monkeypatch, change, method):
    def predicted(nodes, edges):
        nodes.to_csv("nodes.csv", index=False)
        edges.to_csv("edges.csv", index=False)
        assert command(f"train {method} {FILES} --seeds 1 --predictions out.csv")[0] == 0
        return pd.read_csv("out.csv", index_col="id").prediction

    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    before = predicted(*(first := tables(random)))
    *second, names = change(*first, random)
    expected = before.rename(names)
    np.testing.assert_allclose(predicted(*second)[expected.index], expected, atol=1e-3)
