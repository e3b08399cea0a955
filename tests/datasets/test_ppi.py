import hashlib
import io
import json
from zipfile import ZipFile

import numpy as np
import pytest
from helpers import require

from reprolib import ReprolibError
from reprolib.datasets import files, load
from reprolib.datasets.dataset import named_dataset
from reprolib.datasets.single_graphs import PPI_PARTS, ppi
from reprolib.datasets.splits import make_split


@pytest.fixture
def archive(tmp_path):
    """Three tiny graphs in the layout of the real archive."""
    with ZipFile(tmp_path / "tiny.zip", "w") as out:
        for number, part in enumerate(PPI_PARTS):
            links = [{"source": 0, "target": 2}]
            out.writestr(f"{part}_graph.json", json.dumps({"links": links}))
            tables = {
                "feats": np.full((3, 2), number, dtype=float),
                "labels": np.array([[1, 0], [-1, -1], [0, 0]]),
                "graph_id": np.full(3, number + 1),
            }
            for name, table in tables.items():
                np.save(buffer := io.BytesIO(), table)
                out.writestr(f"{part}_{name}.npy", buffer.getvalue())
    return tmp_path / "tiny.zip"


def test_unlabelled_nodes_keep_their_place_and_are_in_no_split(archive):
    data = ppi(archive)
    assert data.graph.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert data.edge_index.tolist() == [[0, 2, 3, 5, 6, 8], [2, 0, 5, 3, 8, 6]]
    split = make_split("by-graph", data, 0)
    assert [part.tolist() for part in split] == [[0, 2], [3, 5], [6, 8]]


def test_a_split_for_other_data_is_refused(archive):
    for name, data in [("thirds", ppi(archive)), ("by-graph", load("cora-linqs"))]:
        with pytest.raises(ReprolibError, match="by-graph is for ppi"):
            make_split(name, data, 0)


def test_the_stand_in_yields_to_the_original_and_has_its_own_checksum(tmp_path, monkeypatch):
    monkeypatch.setenv("REPROLIB_MIRROR", str(tmp_path))
    digest = hashlib.sha256(b"rebuilt").hexdigest()
    monkeypatch.setitem(files.STAND_INS, "ppi/ppi.zip", ("ppi/other.zip", digest))
    original = files.checksum("ppi")
    (tmp_path / "ppi").mkdir()
    (tmp_path / "ppi/other.zip").write_bytes(b"damaged")
    assert files.checksum("ppi") == original
    (tmp_path / "ppi/other.zip").write_bytes(b"rebuilt")
    assert files.checksum("ppi") != original
    assert files.files_of("ppi")[0].fetch() == tmp_path / "ppi/other.zip"
    (tmp_path / "ppi/ppi.zip").touch()
    assert files.checksum("ppi") == original


def test_ppi_has_the_published_counts():
    require("ppi")
    data, counts = load("ppi"), named_dataset("ppi").counts()
    self_loops = int((data.edge_index[0] == data.edge_index[1]).sum())
    assert (counts["graphs"], counts["classes"], counts["edges"] + self_loops) == (24, 121, 818_716)
    assert [int(data[mask].sum()) for mask in PPI_PARTS.values()] == [44_906, 6514, 5524]
    assert data.num_features == 50
