"""What ``reprolib cite`` prints."""

import re
from difflib import get_close_matches
from typing import NamedTuple

import pandas as pd

from reprolib import __version__, address, paths
from reprolib.benchmark import tuned
from reprolib.benchmark.catalogue import experiments
from reprolib.datasets.registry import SOURCES
from reprolib.errors import ReprolibError
from reprolib.hyperparameters import as_assignments
from reprolib.metrics import METRICS
from reprolib.report.scoreboard import scoreboard
from reprolib.study.claims import FEWEST_REPLICATES, claimed_runs, read_papers
from reprolib.study.experiment import Experiment, to_frame
from reprolib.study.statistics import Interval, t_interval
from reprolib.study.store import RunStore


class Citation(NamedTuple):
    sentence: str
    bibtex: str


def cite(claim_id: str) -> str:
    if claim_id in (cells := tuned.cells()):
        return _cite_cell(claim_id, *cells[claim_id])
    board = scoreboard()
    if claim_id not in set(board.id):
        near = ", ".join(get_close_matches(claim_id, [*board.id, *cells], 5))
        hint = f" Near it are: {near}." if near else ""
        raise ReprolibError(
            f"Unknown claim {claim_id!r}.{hint} `reprolib claims` lists the papers' claims, and a "
            "tuned score is tuned-DATASET-METHOD."
        )
    chosen = board[board.id == claim_id]
    (sentence, bibtex), claim = citations(chosen)[claim_id], chosen.iloc[0]
    rerun = f"To rerun it: reprolib reproduce {claim.experiment} --retrain"
    return "\n\n".join(filter(None, [sentence, claim.note, bibtex, rerun]))


def citations(board: pd.DataFrame) -> dict[str, Citation]:
    """By claim."""
    found, book, keys = {}, _book_entry(), read_papers().reference
    title, link = address.config()["title"], address.site() and address.page_url("scoreboard")
    for name, claims in board.groupby("experiment"):
        experiment = experiments()[str(name)]
        made = [
            (batch, run)
            for batch in RunStore.recorded(experiment).batches
            for run in batch.runs.values()
        ]
        runs = to_frame(run for _, run in made)
        runs["commit"] = [batch.environment["commit"] for batch, _ in made]
        for _, claim in claims.iterrows():
            own = claimed_runs(claim.to_dict(), runs).sort_index().iloc[: claim.runs]
            sentence = _sentence(claim, own, experiment, title) + (link and f" {link}#{claim.id}")
            found[claim.id] = Citation(sentence, f"{book}\n\n{_paper_entry(keys[claim.paper])}")
    return found


def _cite_cell(cell: str, dataset: str, method: str) -> str:
    experiment, runs = tuned.experiment(dataset), tuned.tuned_runs(dataset)[method]
    split, name, _ = tuned.DESIGNS[dataset]
    score = t_interval([run.outcome.scores[name] for run in runs], tuned.overlap(dataset))
    score, spec, unit = score.within(*METRICS[name].range), METRICS[name].format, METRICS[name].unit
    commits = {
        batch.environment["commit"]: None
        for batch in tuned.store(dataset).batches
        if any(run.spec in batch.runs for run in runs)
    }
    sentence = (
        f"For {tuned.method_titles(dataset)[method]} on {SOURCES[dataset].title}, "
        f"{address.config()['title']} obtains {METRICS[name].title} "
        f"{score.mean:{spec}}{unit} (95% t interval over {len(runs)} '{split}' splits: "
        f"{score.low:{spec}} to {score.high:{spec}}), with the best of "
        f"{len(tuned.trials(dataset)[method])} trials on the first split's validation set (cell "
        f"{cell}; experiment {experiment.name}, revision "
        f"{experiment.revision}; reprolib {__version__}; runs made at commit "
        f"{' and '.join(commits)})."
    )
    values = as_assignments(tuned.chosen(runs[0].spec.config))
    chosen = f"The hyperparameters chosen: {values or 'the defaults'}."
    rerun = f"To rerun it: reprolib reproduce {experiment.name} --retrain"
    return "\n\n".join([sentence, chosen, _book_entry(), rerun])


def _sentence(claim: pd.Series, runs: pd.DataFrame, experiment: Experiment, book: str) -> str:
    spec, unit = claim.spec, "%" if claim.unit == "percent" else ""
    ours = Interval(claim["mean"], claim.ci_low, claim.ci_high)
    split = f" on the split {runs.split.iloc[0]}" if "split" in runs else ""
    return (
        f"For {claim.method} on {claim.data}, the {claim['name']} paper ({claim.table}) reports "
        f"{claim.measure} {claim.published:{spec}}{unit}; {book} obtains {ours.mean:{spec}}{unit} "
        f"(95% {_basis(claim)}: {ours.low:{spec}} to {ours.high:{spec}}){split}, with the "
        f'{"provisional " * claim.provisional}verdict "{claim.verdict}" at a tolerance of '
        f"{claim.tolerance:g} (claim {claim.id}; experiment {experiment.name}, revision "
        f"{experiment.revision}; reprolib {__version__}; runs made at commit "
        f"{' and '.join(runs.commit.unique())})."
    )


def _basis(claim: pd.Series) -> str:
    if claim.runs == 1:
        return "binomial interval of one run"
    if claim.runs == claim.replicates:
        return f"t interval over {claim.runs} runs"
    if claim.replicates < FEWEST_REPLICATES:
        return f"t interval over {claim.runs} folds"
    return f"t interval over {claim.replicates} cross-validations"


def _book_entry() -> str:
    title, year = address.config()["title"], address.config()["copyright"]
    fields = {
        "author": f"{{The contributors to {title}}}",
        "title": title,
        "year": year,
        "note": f"Version {__version__}",
        "url": address.site(),
    }
    body = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items() if value)
    return f"@misc{{reprolib{year},\n{body}\n}}"


def _paper_entry(key: str) -> str:
    entries = (paths.BOOK / "chapters" / "references.bib").read_text(encoding="utf-8")
    return re.findall(rf"^@\w+{{{key},.*?^}}", entries, re.MULTILINE | re.DOTALL)[0]
