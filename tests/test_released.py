"""A program written against a release, and a file stored by it, keep working."""

import json

import pandas as pd
import pytest
from surface import RELEASED, today

from reprolib import paths
from reprolib.protocol.catalogue import experiments
from reprolib.study import record

SURFACE = json.loads((RELEASED / "surface.json").read_bytes())
FILES = " ".join(f"--{name} '{paths.DATA}/example/{name}.csv'" for name in ("nodes", "edges"))
TRAIN_KEYS = {"method", "dataset", "split", "metric", "scores", "mean", "epochs", "seconds"}
SUMMARY_KEYS = {"scores", "mean", "ci_low", "ci_high"}


def test_nothing_that_was_released_is_gone():
    now = today()
    lost = {part: sorted(set(lines) - set(now[part])) for part, lines in SURFACE.items()}
    assert lost == {part: [] for part in now}


def test_a_released_call_needs_no_new_argument():
    now, before = set(today()["names"]), set(SURFACE["names"])
    added = [line.rsplit(" ", 2)[0] for line in now - before if " at " in line or " by " in line]
    to_old_names = [each for each in added if each.partition(":")[0] in before]
    assert [
        each for each in to_old_names if not any(line.startswith(f"{each} = ") for line in now)
    ] == []


def test_the_keys_of_train(command):
    named = json.loads(
        command("train gcn --dataset cora-linqs --seeds 1 --set epochs=1 --json")[1]
    )
    own = json.loads(command(f"train gcn {FILES} --seeds 1 --set epochs=1 --json")[1])
    assert named.keys() >= TRAIN_KEYS
    assert own.keys() >= TRAIN_KEYS | SUMMARY_KEYS | {"baselines"}
    for report in (named, own):
        assert report["dataset"].keys() >= {"name", "graphs", "nodes", "edges", "classes"}
    for baseline in ("majority", "no_graph"):
        assert own["baselines"][baseline].keys() >= SUMMARY_KEYS


def test_the_keys_of_claims(command):
    keys = "id paper method dataset metric published evidence tolerance "
    keys += "mean ci_low ci_high runs verdict"
    assert json.loads(command("claims --json")[1])[0].keys() >= set(keys.split())


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.model")), ids=lambda path: path.stem)
def test_a_saved_model_gives_the_predictions_of_its_release(command, path, tmp_path):
    assert command(f"predict '{path}' {FILES} --predictions {tmp_path}/now.csv")[0] == 0
    now, then = pd.read_csv(tmp_path / "now.csv"), pd.read_csv(path.with_suffix(".csv"))
    pd.testing.assert_frame_equal(now[then.columns], then, atol=2e-4)


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.jsonl")), ids=lambda path: path.stem)
def test_a_result_file_in_format_1_opens_whole(path):
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    (batch,) = record.read(path, experiments()[lines[0]["experiment"]])
    stored = [line for line in lines if line["kind"] == "run"]
    assert lines[0]["format"] == 1
    assert batch.environment == lines[0]["environment"]
    assert list(batch.probes.values()) == [line["values"] for line in lines if "values" in line]
    for line, ((settings, seed), run) in zip(stored, batch.runs.items(), strict=True):
        assert vars(settings).items() >= (lines[0]["defaults"] | line["settings"]).items()
        assert (seed, run.seconds, run.outcome.epochs) == (
            line["seed"],
            line["seconds"],
            line["epochs"],
        )
        assert (run.outcome.scores, run.outcome.extras) == (line["scores"], line["extras"])
