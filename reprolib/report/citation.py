"""What ``reprolib cite`` prints."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from difflib import get_close_matches
from typing import NamedTuple

import pandas as pd

from reprolib import __version__, address, paths
from reprolib.benchmark.catalogue import experiments
from reprolib.benchmark.designs import DESIGNS, recorded, searches, store
from reprolib.benchmark.leaderboard import cell_id, leaderboard
from reprolib.benchmark.studies.findings import StudyResult, findings
from reprolib.errors import ReprolibError
from reprolib.hyperparameters import as_assignments
from reprolib.metrics import METRICS
from reprolib.registry import title_of
from reprolib.report.latex import booktabs, escaped
from reprolib.report.scoreboard import scoreboard
from reprolib.study.claims import FEWEST_REPLICATES, claimed_runs, read_papers
from reprolib.study.experiment import Experiment, to_frame
from reprolib.study.statistics import Interval
from reprolib.study.store import RunStore


class Citation(NamedTuple):
    """``row`` is its line in a table."""

    sentence: str
    bibtex: str
    note: str
    experiment: str
    row: tuple[str, ...]


def cite(*ids: str) -> str:
    """A sentence for each result, every BibTeX entry once, and the commands that rerun them."""
    found = find(ids)
    texts = [text for each in found.values() for text in (each.sentence, each.note)]
    entries = [entry for each in found.values() for entry in each.bibtex.split("\n\n")]
    experiments = " ".join(dict.fromkeys(each.experiment for each in found.values()))
    rerun = f"To rerun {'them' if ids[1:] else 'it'}: reprolib reproduce {experiments} --retrain"
    return "\n\n".join([*filter(None, texts), *dict.fromkeys(entries), rerun])


def latex(*ids: str) -> str:
    """One table of these results."""
    names = ["Method", "Data", "Metric", "Published", "Ours [95% interval]", "Verdict"]
    rows = pd.DataFrame([each.row for each in find(ids).values()], columns=names)
    rows = rows.loc[:, (rows != "").any()].map(lambda text: escaped(text.replace("−", "-")))
    book = escaped(f"Results of {address.config()['title']}, version {__version__}")
    return booktabs(rows, rf"{book} \cite{{{_book_key()}}}.")


def find(ids: Sequence[str]) -> dict[str, Citation]:
    """Of claims, of the leaderboard's cells and of the studies' findings, in the order given."""
    cells = {cell_id(name, method): (name, method) for name in DESIGNS for method in searches(name)}
    found = {each: cell_citation(*cells[each]) for each in ids if each in cells}
    studied = {key: x for each in ids for key, x in findings(each.partition("-")[0]).items()}
    found |= {each: _finding(studied[each]) for each in ids if each in studied}
    if missing := [each for each in ids if each not in found]:
        board = scoreboard()
        found |= citations(board[board.id.isin(missing)])
        for unknown in (each for each in missing if each not in found):
            near = ", ".join(get_close_matches(unknown, {*board.id, *cells, *studied}, 5))
            raise ReprolibError(
                f"Unknown claim {unknown!r}.{f' Near it are: {near}.' * bool(near)} `reprolib "
                "claims` lists the papers' claims, and a tuned score is tuned-DATASET-METHOD."
            )
    return {each: found[each] for each in ids}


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
            ours = Interval(claim["mean"], claim.ci_low, claim.ci_high)
            scores = format(claim.published, claim.spec), format(ours, claim.spec)
            row = claim.method, claim.data, METRICS[claim.metric].label, *scores, claim.verdict
            bibtex = f"{book}\n\n{_paper_entry(keys[claim.paper])}"
            found[claim.id] = Citation(sentence, bibtex, claim.note, experiment.name, row)
    return found


def cell_citation(name: str, method: str) -> Citation:
    design, runs, cell = DESIGNS[name], recorded(name)[method], cell_id(name, method)
    row, record = leaderboard().set_index("id").loc[cell], store(name)
    if row.note:
        raise ReprolibError(f"{cell} has no score. {row.note}")
    metric, title = METRICS[design.metric], title_of(method, design.examples)
    score, spec = Interval(row["mean"], row.ci_low, row.ci_high), metric.format
    made = (batch for batch in record.batches if any(run.spec in batch.runs for run in runs))
    commits = (batch.environment["commit"] for batch in made)
    link = address.site() and f" {address.page_url('leaderboard')}#{cell}"
    sentence = (
        f"For {title} on {design.title}, {address.config()['title']} obtains {metric.title} "
        f"{score.mean:{spec}}{metric.unit} (95% t interval over {len(runs)} '{design.split}' "
        f"splits: {score.low:{spec}} to {score.high:{spec}}), each split tuned anew with "
        f"{row.trials} trials on its own validation set "
        f"{_provenance(f'cell {cell}', record.experiment, commits)}.{link}"
    )
    chosen = (as_assignments(run.outcome.extras["chosen"]) or "the defaults" for run in runs)
    splits = (f"Split {seed}: {values}" for seed, values in enumerate(chosen))
    note = "\n".join(["The hyperparameters chosen:", *splits])
    line = title, design.title, metric.label, "", format(score, spec), ""
    return Citation(sentence, _book_entry(), note, record.experiment.name, line)


def _finding(finding: StudyResult) -> Citation:
    value, record = finding.value, RunStore.recorded(finding.experiment)
    commits = [batch.environment["commit"] for batch in record.batches]
    link = address.site() and f" {address.page_url('tuning')}#findings"
    mean, low, high = (f"{each:z.1f}".replace("-", "−") for each in astuple(value))
    sentence = (
        f"On {finding.data}, {address.config()['title']} finds that {finding.what} is {mean}"
        f"{finding.unit} (95% {finding.basis}: {low} to {high}) "
        f"{_provenance(f'finding {finding.id}', record.experiment, commits)}.{link}"
    )
    row = finding.what, finding.data, finding.unit.strip(), "", format(value, "z.1f"), ""
    return Citation(sentence, _book_entry(), "", record.experiment.name, row)


def _provenance(name: str, experiment: Experiment, commits: Iterable[str]) -> str:
    return (
        f"({name}; experiment {experiment.name}, revision {experiment.revision}; reprolib "
        f"{__version__}; runs made at commit {' and '.join(dict.fromkeys(commits))})"
    )


def _sentence(claim: pd.Series, runs: pd.DataFrame, experiment: Experiment, book: str) -> str:
    spec, unit = claim.spec, "%" if claim.unit == "percent" else ""
    ours = Interval(claim["mean"], claim.ci_low, claim.ci_high)
    split = f" on the split {runs.split.iloc[0]}" if "split" in runs else ""
    return (
        f"For {claim.method} on {claim.data}, the {claim['name']} paper ({claim.table}) reports "
        f"{claim.measure} {claim.published:{spec}}{unit}; {book} obtains {ours.mean:{spec}}{unit} "
        f"(95% {_basis(claim)}: {ours.low:{spec}} to {ours.high:{spec}}){split}, with the "
        f'{"provisional " * claim.provisional}verdict "{claim.verdict}" at a tolerance of '
        f"{claim.tolerance:g} {_provenance(f'claim {claim.id}', experiment, runs.commit)}."
    )


def _basis(claim: pd.Series) -> str:
    if claim.runs == 1:
        return "binomial interval of one run"
    if claim.runs == claim.replicates:
        return f"t interval over {claim.runs} runs"
    if claim.replicates < FEWEST_REPLICATES:
        return f"t interval over {claim.runs} folds"
    return f"t interval over {claim.replicates} cross-validations"


def _book_key() -> str:
    return f"reprolib{address.config()['copyright']}"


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
    return f"@misc{{{_book_key()},\n{body}\n}}"


def _paper_entry(key: str) -> str:
    entries = (paths.BOOK / "chapters" / "references.bib").read_text(encoding="utf-8")
    entry = re.findall(rf"^@\w+{{{key},.*?^}}", entries, re.MULTILINE | re.DOTALL)[0]
    # A letter after the year tells two authors of one name apart in our bibliography alone.
    return re.sub(r"(?<=year = {\d{4})[a-z]", "", entry)
