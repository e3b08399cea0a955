"""Files that a release wrote open whole. ``released/`` has them, with their predictions."""

import json
from pathlib import Path

import pandas as pd
import pytest
import torch

import reprolib
from reprolib import paths
from reprolib.benchmark.catalogue import experiment_of
from reprolib.hyperparameters import parse_assignments
from reprolib.study import record

RELEASED, EXAMPLE = Path(__file__).with_name("released"), paths.DATA / "example"
# By the start of a model's name, what it was trained on.
DATA = {
    "bare": f"--nodes '{EXAMPLE}/nodes.csv' --edges '{EXAMPLE}/edges.csv'",
    "featured": f"--nodes '{RELEASED}/featured.csv' --edges '{EXAMPLE}/edges.csv'",
    "molecules": f"--smiles '{RELEASED}/molecules.csv'",
}
RESULTS = sorted(RELEASED.glob("results/*.jsonl"))


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def runs_in(path):
    batches = record.read(path, experiment_of(path))
    return batches, [run for batch in batches for run in batch.runs.values()]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("models/*.model")), ids=lambda p: p.stem)
def test_a_saved_model_gives_the_predictions_of_its_release(command, path, tmp_path):
    assert torch.load(path, weights_only=True)["format"] == 1
    kind, _, method = path.stem.partition("_")
    code = f"--method '{RELEASED}/custom.py:Net'" * (method == "custom")
    assert command(f"predict '{path}' {DATA[kind]} {code} --predictions {tmp_path}/now.csv")[0] == 0
    now, then = pd.read_csv(tmp_path / "now.csv"), pd.read_csv(path.with_suffix(".csv"))
    pd.testing.assert_frame_equal(now, then, atol=2e-4)


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.stem)
def test_a_result_file_in_format_1_opens_whole(path):
    (header, *lines), (batches, runs) = lines_of(path), runs_in(path)
    stored = [line for line in lines if line["kind"] == "run"]
    assert header["format"] == 1
    assert all(batch.environment == header["environment"] for batch in batches)
    checks = [values for batch in batches for values in batch.checks.values()]
    assert checks == [line["values"] for line in lines if line["kind"] == "probe"]
    assert len(runs) == len(stored)
    for line in stored:
        (run,) = (
            r
            for r in runs
            if (r.seconds, r.outcome.scores) == (line["seconds"], line["scores"])
            and r.spec.seed == line["seed"]
        )
        timed = {} if run.cpu_seconds is None else {"cpu_seconds": run.cpu_seconds}
        assert (run.outcome.epochs, run.outcome.extras | timed) == (
            line["epochs"],
            line.get("extras", {}),
        )
        then, now = header["defaults"] | line["settings"], run.spec.config
        then |= parse_assignments(then.pop("changes", "").split())
        assert (then.pop("dataset"), then.pop("method", now.protocol.method)) == (
            now.dataset,
            now.protocol.method,
        )
        assert run.spec in set(experiment_of(path).specs()) or header["revision"] == 1
        same_meaning = then.keys() & now.values.keys() - {"hidden"}
        assert {name: now.values[name] for name in same_meaning} == {
            name: then[name] for name in same_meaning
        }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("neural_fp_table", {"head_hidden": 0, "hidden": 20, "layers": 4, "weight_decay": 0.135}),
        ("gcn_depth", {"epochs": 400}),
        ("patchy_san_raw_kernel", {"normalized": False, "roots": 0}),
        ("comparison_nodes_gcn", {"self_loops": True, "backbone": "paper"}),
    ],
)
def test_old_names_become_todays(name, expected):
    _, (first, *_) = runs_in(RELEASED / "results" / f"{name}.jsonl")
    assert first.spec.config.values.items() >= expected.items()


def test_an_old_trial_gets_the_backbone_that_it_ran_in():
    configs = [run.spec.config for run in runs_in(RELEASED / "results/tuned_cora.jsonl")[1]]
    gcn = [config for config in configs if config.protocol.method == "gcn"]
    assert {(each.backbone, each.residual or each.norm) for each in gcn} == {
        ("paper", False),
        ("shared", True),
    }


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.stem)
def test_it_loses_nothing_when_the_runner_writes_it_anew(path, tmp_path):
    batches, _ = runs_in(path)
    record.write(tmp_path / path.name, experiment_of(path), batches)
    assert lines_of(tmp_path / path.name)[0]["format"] == record.FORMAT
    assert runs_in(tmp_path / path.name)[0] == batches


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.stem)
def test_python_reads_it_by_its_path(path):
    seconds = [line["seconds"] for line in lines_of(path) if line["kind"] == "run"]
    assert sorted(reprolib.runs(str(path)).seconds) == sorted(seconds)


def test_a_path_that_is_no_result_file_is_refused(tmp_path):
    with pytest.raises(reprolib.ReprolibError, match="There is no file"):
        reprolib.runs(tmp_path / "gcn_depth.jsonl")
    (tmp_path / "notes.jsonl").touch()
    with pytest.raises(reprolib.ReprolibError, match="Unknown experiment 'notes'"):
        reprolib.runs(tmp_path / "notes.jsonl")
