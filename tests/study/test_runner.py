import json
import time
from contextlib import nullcontext
from dataclasses import replace

import pytest
from helpers import COMMANDS

from reprolib import ReprolibError, paths
from reprolib.study import execution, record, runner
from reprolib.study.execution import Compute
from reprolib.study.experiment import Experiment
from reprolib.study.runner import reproduce
from reprolib.study.store import RunStore, journal, recorded_runs
from reprolib.study.verify import verify
from reprolib.training import Hyperparameter, Outcome, Problem, Protocol


class Method:
    """Notes its runs, and can be altered or made to die."""

    def __init__(self):
        self.calls, self.shift, self.gradient, self.dies_at = [], 0, 1.0, None
        self.stacks = []
        self.protocol = Protocol(
            hyperparameters={"level": Hyperparameter(1, "ours", "added to the score")},
            draw_problem=lambda config, seed: Problem(None, None, None),
            solve=self.solve,
            stacks=lambda config: config.level == 1,
            step_check=lambda config: [self.gradient],
        )

    def __call__(self, level):
        return self.protocol("toy", level=level)

    def solve(self, config, problem, seed):
        if (config.level, seed) == self.dies_at:
            raise KeyboardInterrupt
        self.calls.append((config.level, seed))
        return Outcome({"accuracy": 10.0 * config.level + seed + self.shift}, 3, {"note": [seed]})

    def run_together(self, config, problem_of, seeds, device):
        self.stacks.append(seeds)
        return [self.solve(config, problem_of(seed), seed) for seed in seeds]


@pytest.fixture
def method(monkeypatch):
    method = Method()
    monkeypatch.setattr(execution, "run_together", method.run_together)
    return method


@pytest.fixture
def toy(method, tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "DATA", tmp_path)
    (tmp_path / "run_checks.jsonl").touch()
    return Experiment("toy", "", {method(1): 2, method(2): 2}, [method(2)])


def study(*experiments, **options):
    results = reproduce(experiments, Compute(), **options)
    return [run.outcome.scores["accuracy"] for runs in results.values() for run in runs]


def interrupted(method, at, *experiments):
    method.dies_at = at
    with pytest.raises(KeyboardInterrupt):
        study(*experiments)
    method.dies_at = None


def test_only_recording_writes_the_record(toy):
    assert study(toy) == [10, 11, 20, 21]
    with pytest.raises(ReprolibError, match="reprolib reproduce toy --record"):
        recorded_runs(toy)
    made = reproduce([toy], Compute(), write_record=True)["toy"]
    assert recorded_runs(toy) == made


def test_recorded_runs_are_reused_unless_retraining(toy, method):
    study(toy, write_record=True)
    before = RunStore.recorded(toy).path.read_bytes()
    method.calls.clear()
    assert study(toy, seeds=3) == [10, 11, 12, 20, 21, 22]
    assert method.calls == [(1, 2), (2, 2)]
    method.shift = 5
    assert study(toy, retrain=True) == [15, 16, 25, 26]
    assert RunStore.recorded(toy).path.read_bytes() == before


def test_a_batch_says_how_it_was_executed_even_across_a_resumption(toy, method, capsys):
    toy = replace(toy, plan=dict.fromkeys(toy.plan, 5))
    method.dies_at = (2, 1)
    with pytest.raises(KeyboardInterrupt):
        reproduce([toy], Compute(show_progress=True, stack=3))
    assert "toy: 5 runs cannot be stacked, and go one by one" in capsys.readouterr().err
    method.dies_at = None
    assert study(toy, write_record=True) == [10, 11, 12, 13, 14, 20, 21, 22, 23, 24]
    assert (method.stacks, len(method.calls)) == ([[0, 1, 2], [3, 4]], 10)
    batches = RunStore.recorded(toy).batches
    assert [(batch.stack, len(batch.runs)) for batch in batches] == [(3, 5), (1, 5)]
    assert verify(toy).failures == []


def test_the_workers_resolve_the_device_and_name_their_hardware(toy, monkeypatch):
    def on_gpu_workers(make, work, address):
        for number, each in enumerate(work):
            with monkeypatch.context() as worker:
                worker.setattr("reprolib.study.devices._why_no_gpu", lambda: "")
                worker.setattr(execution, "hardware", lambda device, n=number: f"{device} {n % 2}")
                worker.setattr("reprolib.training.loop.seeded_globally", lambda *_: nullcontext())
                result = make(each)
            yield result

    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr(execution, "map_on_cluster", on_gpu_workers)
    assert Compute("cuda", scheduler="there").local_device == "cpu"
    reproduce([toy], Compute("auto", scheduler="there"), write_record=True)
    assert [batch.execution for batch in RunStore.recorded(toy).batches] == [
        ("cuda", "cuda 0", 100),
        ("cuda", "cuda 1", 1),
        ("cuda", "cuda 0", 1),
    ]


def test_a_torn_last_line_costs_nothing_else(toy, method):
    interrupted(method, (2, 0), toy)
    (path,) = paths.cache_folder().glob("runs/*/runs.jsonl")
    path.write_text(path.read_text() + '{"kind":"run","data')
    assert study(toy) == [10, 11, 20, 21]
    assert method.calls == [(1, 0), (1, 1), (2, 0), (2, 1)]


def test_an_interruption_keeps_the_earlier_experiments_of_the_study(toy, method):
    second = replace(toy, name="second", plan={method(3): 1})
    interrupted(method, (3, 0), toy, second)
    assert study(toy, second) == [10, 11, 20, 21, 30]
    assert len(method.calls) == 5


def test_other_code_resumes_nothing(toy, method, monkeypatch):
    interrupted(method, (2, 0), toy)
    method.shift = 5
    monkeypatch.setattr(runner, "code_digest", lambda: "edited")
    assert study(toy) == [15, 16, 25, 26]


def test_runs_of_other_code_cannot_join_the_record(toy, method):
    study(toy, write_record=True)
    method.gradient = 1.001
    with pytest.raises(ReprolibError, match="behaves differently"):
        study(toy, seeds=3, write_record=True)


def test_a_new_revision_needs_new_runs(toy):
    study(toy, write_record=True)
    assert "lacks 4 of its 4" in verify(replace(toy, revision=2)).failures[0]


def test_the_record_is_not_replaced_by_a_smaller_one(toy):
    with pytest.raises(ReprolibError, match="lose runs"):
        study(toy, seeds=1, retrain=True, write_record=True)


def test_two_processes_cannot_share_a_journal(toy):
    key = f"toy-cpu-{runner.code_digest()}"
    with journal(toy, key), pytest.raises(ReprolibError, match="already running"):
        study(toy)


def test_verify_notices_a_step_check_and_a_score_that_move(toy, method):
    study(toy, write_record=True)
    assert (verify(toy).failures, verify(toy).step_checks, verify(toy).retrained) == ([], 2, 1)
    method.shift = 1
    assert verify(toy).failures == ["dataset=toy level=2 seed=0: accuracy is 21.0, recorded 20.0"]
    method.shift, method.gradient = 0, 1.0001
    assert [line[:17] for line in verify(toy).failures] == ["the step check of"] * 2


def test_verify_skips_absent_data_by_name(toy, method, monkeypatch):
    monkeypatch.delenv("REPROLIB_MIRROR", raising=False)
    config = method.protocol("pubmed")
    remote = replace(toy, plan={config: 1}, spot_checks=[config])
    study(remote, write_record=True)
    assert verify(remote).skipped == ["dataset=pubmed: pubmed is not on this machine"]


FORMAT_1 = """\
{"kind":"batch","format":1,"experiment":"toy","revision":1,"defaults":{"level":7},"data":{},"environment":{}}
{"kind":"run","settings":{"dataset":"toy"},"seed":0,"scores":{"accuracy":1.5},"epochs":2,"seconds":0.1}
"""


def test_format_1_opens_with_its_defaults_and_later_hyperparameters(toy, method, tmp_path):
    later = method.protocol.but({"added": Hyperparameter(False, "ours", "came later")})
    (path := tmp_path / "old.jsonl").write_bytes(FORMAT_1.replace("\n", "\r\n").encode("utf-8-sig"))
    (batch,) = record.read(path, replace(toy, plan={later("toy"): 1}))
    assert batch.runs[later("toy", level=7), 0].outcome == Outcome({"accuracy": 1.5}, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FORMAT_1.replace('"format":1', '"format":3'), "line 1: .* newer"),
        (FORMAT_1[:-20], "bad.jsonl from line 2"),
    ],
)
def test_an_unreadable_file_is_named_with_its_line(toy, tmp_path, text, message):
    (path := tmp_path / "bad.jsonl").write_text(text)
    with pytest.raises(ReprolibError, match=message):
        record.read(path, toy)


def runs_in(path):
    lines = path.read_text().rpartition("\n")[0].splitlines()
    return [line for line in map(json.loads, lines) if line["kind"] == "run"]


def test_a_killed_study_resumes_with_nothing_lost_or_doubled(
    checkout, command, two_steps, monkeypatch
):
    path = checkout.root / "data" / "results" / "dcnn_range.jsonl"
    path.unlink()
    line = "reproduce dcnn_range --seeds 1 --record --device cpu"
    with checkout.start("-m", "reprolib", *line.split()) as process:
        while process.poll() is None:
            journals = list(paths.cache_folder().glob("runs/*/runs.jsonl"))
            if journals and len(runs_in(journals[0])) >= 5:
                process.kill()
            time.sleep(0.02)
    saved = runs_in(journals[0])
    assert 5 <= len(saved) < 30
    assert not path.exists()

    monkeypatch.setattr(paths, "DATA", checkout.root / "data")
    assert command(line)[0] == 0
    finished = runs_in(path)
    # The timings are among what is compared, so these runs were not made again.
    assert finished[: len(saved)] == saved
    assert len(finished) == len({json.dumps(run["overrides"]) for run in finished}) == 30


def test_altering_a_layer_changes_live_numbers_and_fails_verify(checkout, command, monkeypatch):
    monkeypatch.chdir(checkout.root)
    example = "--nodes data/example/nodes.csv --edges data/example/edges.csv"
    live = f"train dcnn {example} --seeds 1 --predictions live.csv"
    assert command(live)[0] == command("verify dcnn_range")[0] == 0
    before = (checkout.root / "live.csv").read_text()
    checkout.edit(
        "reprolib/methods/dcnn.py", "self.weight * diffused", "1.001 * self.weight * diffused"
    )
    _, output = checkout.run("-c", COMMANDS, live, "verify dcnn_range dcnn_memory")
    assert (checkout.root / "live.csv").read_text() != before
    assert output.strip().endswith(
        "status: Error: The record does not match the code for: dcnn_range."
    )
