import pytest
import torch
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.molecule_groups import identities
from reprolib.datasets.splits import make_split
from reprolib.protocols.baselines import NO_EDGES

pytest.importorskip("rdkit")


def test_spellings_and_stereoisomers_are_one_molecule():
    same = identities(["CCO", "OCC", "C[C@H](N)O", "C[C@@H](N)O", "COC"]).tolist()
    assert [same.index(each) for each in same] == [0, 0, 2, 2, 4]


@pytest.mark.parametrize("split", ["random", "thirds", "5-fold"])
def test_a_drawn_split_keeps_repeats_together_and_loses_no_labelled_row(split):
    data = Data(y=torch.rand(90), smiles=["C" * (1 + row % 40) for row in range(90)])
    data.y[:5] = torch.nan
    parts = NO_EDGES("", split).draw_split(data, 0)
    assert sum(len((part % 40).unique()) for part in parts) == 40
    assert torch.cat(parts).sort().values.tolist() == list(range(5, 90))


def test_no_scaffold_is_in_two_parts_and_the_seed_draws_them():
    from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

    smiles, rows = load("freesolv").smiles, torch.arange(2, 642)
    data = Data(y=torch.full((642,), torch.nan).index_fill(0, rows, 1), smiles=smiles)
    one, other = (make_split("scaffold", data, seed) for seed in (0, 1))
    scaffolds = [{MurckoScaffoldSmiles(smiles[row]) for row in part} for part in one]
    assert sum(map(len, scaffolds)) == len(set().union(*scaffolds))
    assert list(map(len, one)) == pytest.approx([512, 64, 64], abs=8)
    assert torch.cat(one).sort().values.equal(rows)
    assert one.test.tolist() != other.test.tolist()
