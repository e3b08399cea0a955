import gzip
import json
import random
from pathlib import Path

import pandas as pd
import pytest
import torch
from rdkit import Chem
from user_files import rows, write_molecules

import reprolib
from reprolib.datasets.molecules import from_smiles
from reprolib.datasets.user.columns import Reading
from reprolib.datasets.user.smiles import molecules_of, read_smiles
from reprolib.errors import ReprolibError

PLAIN = [
    *("CC(N)C(=O)O", "CC=CC(C)O", "c1cc[nH]c1CCl", "C1=CC=CN1", "O=c1cccc[nH]1", "CC(C)=N"),
    *("O=P(O)O", "CS(=O)CC", "C[Hg]CC", "CC(=O)[O-].[Na+]", "C[NH3+]", "Cc1ccccc1N(=O)=O"),
    *("CC1CCC2CCCCC2C1O", "OB(O)c1ccsc1", "C[CH2]", "C[SiH2]C", "CCC(C)=NC", "N.Cl", "*CC*"),
]
PARTS = ("x", "edge_index", "edge_attr", "batch")


def respelt(text, draw):
    """With its atoms in another order, and each other liberty of SMILES half of the time."""
    molecule = Chem.MolFromSmiles(text)
    molecule = Chem.AddHs(molecule) if draw.random() < 0.5 else molecule
    for atom in molecule.GetAtoms():
        atom.SetAtomMapNum(draw.choice([0, atom.GetIdx() + 1]))
        if atom.GetSymbol() == "C" and atom.GetTotalDegree() == 4 and draw.random() < 0.5:
            atom.SetChiralTag(Chem.ChiralType.CHI_TETRAHEDRAL_CW)
    count = molecule.GetNumAtoms()
    molecule = Chem.RenumberAtoms(molecule, draw.sample(range(count), count))
    options = ("kekuleSmiles", "allBondsExplicit", "allHsExplicit")
    return Chem.MolToSmiles(molecule, canonical=False, **{o: draw.random() < 0.5 for o in options})


def assert_alike(one, other):
    first, second = molecules_of(one)[0], molecules_of(other)[0]
    assert len(first.smiles) == len(one)
    assert first.smiles == second.smiles
    assert all(first[name].equal(second[name]) for name in PARTS)


def test_the_spelling_of_a_molecule_changes_no_input():
    draw = random.Random(0)
    assert_alike(PLAIN * 20, [respelt(text, draw) for text in PLAIN * 20])


def test_nor_do_stereo_marks_or_separated_charges():
    assert_alike(
        ["CC=CC", "CCC(C)=N", "CS(=O)CC", "CS(C)(=O)=O", "CN(=O)=O"],
        ["C/C=C\\C", "[H]/N=C(/C)CC", "C[S@+]([O-])CC", "C[S+2](C)([O-])[O-]", "C[N+](=O)[O-]"],
    )


@pytest.mark.parametrize("text", PLAIN)
def test_plain_smiles_have_the_papers_features(text):
    ours, theirs = molecules_of([text])[0], from_smiles([text], torch.zeros(1))
    assert sorted(ours.x.tolist()) == sorted(theirs.x.tolist())
    assert sorted(ours.edge_attr.tolist()) == sorted(theirs.edge_attr.tolist())


@pytest.mark.parametrize("method", ["neural-fp", "forest"])
def test_a_model_of_a_named_set_predicts_alike_for_all_spellings(method):
    brief = {"trees": 3} if method == "forest" else {"steps": 1}
    model, draw = reprolib.train(method, "freesolv", seeds=1, **brief).model, random.Random(1)
    assert model.predict(PLAIN).equal(model.predict([respelt(text, draw) for text in PLAIN]))


def test_the_forest_takes_any_spelling_in_a_batch():
    smiles = [f"{'C' * n}{end}" for n in range(1, 11) for end in ("S(=O)C", "O")]
    data = molecules_of(smiles)[0].update({"y": torch.arange(20) % 2})
    result = reprolib.train("forest", data, seeds=1, trees=3)
    data.smiles = [text.replace("S(=O)", "[S+]([O-])") for text in smiles]
    assert result.model.probabilities(data).equal(result.probabilities)


def sdf_of(table):
    records = []
    for row in table.itertuples():
        molecule = Chem.AddHs(Chem.MolFromSmiles(row.smiles))
        molecule.SetProp("_Name", f"mol {row.Index}")
        fields = f"> <heat>\n{row.heat}\n\n> <SMILES>\nC\n\n"
        records.append(f"{Chem.MolToMolBlock(molecule)}{fields}$$$$\n")
    return records


def test_sdf_and_smi_train_and_predict_as_a_table_does(command):
    write_molecules()
    table = pd.read_csv("m.csv")
    Path("all.sdf").write_text("".join(sdf_of(table)))
    Path("all.SDF.gz").write_bytes(gzip.compress("".join(sdf_of(table)).encode()))
    table[["smiles", "heat"]].to_csv("values.smi", sep=" ", header=False, index=False)
    table.to_csv("header.smi", sep="\t", index=False)
    table[["smiles", "heat"]].to_csv("spaces.smi", sep=" ", index=False)
    Path("new.smi").write_text("".join(f"{s} mol {n}\n" for n, s in enumerate(table.smiles)))
    scores = []
    for data in ("m.csv", "all.sdf", "header.smi", "spaces.smi", "values.smi"):
        target = 2 if data == "values.smi" else "heat"
        line = f"--smiles {data} --target {target} --seeds 1 --json --save m.model"
        _, output, _ = command(f"train neural-fp {line} --protocol paper --set steps=2")
        scores.append(json.loads(output)["scores"])
    assert scores == scores[:1] * 5
    tables = []
    for data in ("all.sdf", "all.SDF.gz", "new.smi"):
        assert command(f"predict m.model --smiles {data} --predictions out.csv")[0] == 0
        tables.append(rows())
    assert tables == tables[:1] * 3
    assert tables[0][7]["id"] == "mol 7"


def test_a_record_that_cannot_be_read_is_named_and_the_targets_stay_aligned():
    first, second, third = sdf_of(pd.DataFrame({"smiles": ["C", "CO", "CN"], "heat": [1.5, 2, 3]}))
    third = third.replace("$$$$", "> <ID>\n007\n\n$$$$")
    Path("m.sdf").write_text(first + second.replace(" O ", " Qq") + third)
    raw = read_smiles(Path("m.sdf"), Reading(targets=("heat",), task="regression"))
    assert (raw.data.y.tolist(), raw.ids) == ([1.5, 3], ["mol 0", "mol 1", "007"])
    assert f"line {len(first.splitlines()) + 1}: 'mol 1'" in raw.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "m.sdf",
            sdf_of(pd.DataFrame({"smiles": ["C"], "heat": [1]}))[0],
            "among 'smiles', 'heat'",
        ),
        ("m.smi", "CCO 1\nCCN 2\n", "--target 2"),
        ("m.smi", "# Nothing yet\n", "no molecule"),
        ("m.sdf", "CCO,1\n", "no molecule"),
    ],
)
def test_a_file_without_the_target_says_what_it_has(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(ReprolibError, match=message):
        read_smiles(Path(name), Reading(targets=("cold",)))
