"""What ``reprolib cite`` prints."""

import re
from difflib import get_close_matches

import pandas as pd
import yaml

from reprolib import __version__, paths
from reprolib.errors import ReprolibError
from reprolib.protocol.catalogue import experiments
from reprolib.protocol.scoreboard import scoreboard
from reprolib.study.claims import claimed_runs, read_papers
from reprolib.study.experiment import to_frame
from reprolib.study.record import recorded_batches, recorded_runs
from reprolib.study.statistics import Interval

DECIMALS = {"percent": 2, "squared units": 2, "r": 3}


def cite(claim_id: str) -> str:
    board = scoreboard().set_index("id")
    if claim_id not in board.index:
        near = ", ".join(get_close_matches(claim_id, list(board.index), 5))
        hint = f" Near it are: {near}." if near else ""
        raise ReprolibError(f"Unknown claim {claim_id!r}.{hint} `reprolib claims` lists them all.")
    claim = board.loc[claim_id]
    parts = [
        _sentence(claim_id, claim),
        claim.note,
        _book_entry(),
        _paper_entry(read_papers().reference[claim.paper]),
        f"To rerun it: reprolib reproduce {claim.experiment} --retrain",
    ]
    return "\n\n".join(filter(None, parts))


def _sentence(claim_id: str, claim: pd.Series) -> str:
    experiment = experiments()[claim.experiment]
    runs = recorded_runs(experiment)
    own = claimed_runs(claim.to_dict(), to_frame(runs).assign(task=[run.task for run in runs]))
    made = [batch for batch in recorded_batches(experiment) if batch.runs.keys() & set(own.task)]
    commits = " and ".join(dict.fromkeys(batch.environment["commit"] for batch in made))
    spec, unit = f".{DECIMALS[claim.unit]}f", "%" if claim.unit == "percent" else ""
    ours = Interval(claim["mean"], claim.ci_low, claim.ci_high)
    basis = (
        f"t interval over {claim.runs} runs" if claim.runs > 1 else "binomial interval of one run"
    )
    split = f" on the split {own.split.iloc[0]}" if "split" in own else ""
    source = "reports" if claim.evidence == "primary" else "is quoted at second hand as reporting"
    return (
        f"For {claim.method} on {claim.data}, the {claim['name']} paper ({claim.table}) {source} "
        f"{claim.measure} {claim.published:{spec}}{unit}; {_config()['title']} obtains "
        f"{ours.mean:{spec}}{unit} (95% {basis}: {ours.low:{spec}} to {ours.high:{spec}}){split}, "
        f'with the verdict "{claim.verdict}" at a tolerance of {claim.tolerance:g} '
        f"(claim {claim_id}; protocol {experiment.name}, revision {experiment.revision}; "
        f"reprolib {__version__}; runs made at commit {commits})."
    )


def _config() -> dict[str, str]:
    return yaml.safe_load((paths.BOOK / "_config.yml").read_bytes())


def _book_entry() -> str:
    title, year = _config()["title"], _config()["copyright"]
    fields = {
        "author": f"{{The contributors to {title}}}",
        "title": title,
        "year": year,
        "note": f"Version {__version__}",
    }
    body = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
    return f"@misc{{reprolib{year},\n{body}\n}}"


def _paper_entry(key: str) -> str:
    entries = (paths.BOOK / "chapters" / "references.bib").read_text(encoding="utf-8")
    return re.findall(rf"^@\w+{{{key},.*?^}}", entries, re.MULTILINE | re.DOTALL)[0]
