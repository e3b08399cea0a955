"""The ``reprolib`` command. Each command imports what it needs, so that ``--help`` is quick."""

import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from reprolib.allocation import collect_garbage_seldom, keep_freed_memory, use_huge_pages
from reprolib.errors import ReprolibError

if TYPE_CHECKING:
    from reprolib.study.execution import Compute

app = typer.Typer(
    help="Graph convolutions, derived, reimplemented and tested against their papers.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Experiments = Annotated[
    list[str] | None,
    Argument(metavar="[EXPERIMENT]...", help="Experiments, or chapters for all of theirs."),
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where to train.")]
Jobs = Annotated[int, Option(min=1, help="Runs at a time. No score depends on it.")]
Scheduler = Annotated[str, Option(metavar="ADDRESS", help="Send the runs to this Dask cluster.")]
StackSize = Annotated[
    int | None,
    Option(min=1, metavar="N", help="Seeds to train as one model.", show_default="1; 100 on a GPU"),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


class _WithPairs(typer.core.TyperCommand):
    """typer cannot declare a repeatable option with two values, as papermill's ``-p`` is."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined, words = [], iter(args)
        for word in words:
            joined.append(word)
            if word in ("-p", "--parameter"):
                pair = list(islice(words, 2))
                if len(pair) < 2:
                    raise ReprolibError(f"{word} takes a name and a value, as in: -p seeds 3")
                joined.append("=".join(pair))
        return super().parse_args(ctx, joined)


@app.command(cls=_WithPairs)
def book(
    chapters: Annotated[
        list[str] | None, Argument(metavar="[CHAPTER]...", help="Execute only these.")
    ] = None,
    parameters: Annotated[
        list[str] | None,
        Option("-p", "--parameter", metavar="NAME VALUE", help="Set a chapter parameter."),
    ] = None,
    retrain: Annotated[bool, Option("--retrain", help="Rerun recorded experiments too.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Gets html/ and notebooks/.")] = Path("_build"),
    device: Annotated[str | None, Option(metavar="auto|cpu|cuda", help="Where to train.")] = None,
    jobs: Annotated[int, Option(min=1, help="Chapters at a time.")] = 2,
    scheduler: Scheduler = "",
) -> None:
    """Execute the chapters and build the site."""
    from reprolib.book.build import build
    from reprolib.study.settings import parse_assignments

    values = parse_assignments(parameters or [])
    if retrain:
        values["retrain"] = True
    if device:
        values["device"] = device
    if scheduler:
        values["scheduler"] = scheduler
    print(f"The book is at {build(chapters or [], values, out, jobs)}")


@app.command()
def reproduce(
    names: Experiments = None,
    seeds: Annotated[int | None, Option(min=1, help="Runs of each variant.")] = None,
    retrain: Annotated[bool, Option("--retrain", help="Take nothing from the record.")] = False,
    record: Annotated[bool, Option("--record", help="Write the runs to data/results.")] = False,
    device: Device = "auto",
    jobs: Jobs = 1,
    stack: StackSize = None,
    scheduler: Scheduler = "",
) -> None:
    """Show experiments, training the runs that the record lacks. With no name, list them."""
    from reprolib.cli import console
    from reprolib.protocol.catalogue import experiments, find_experiments
    from reprolib.study import runner, summary

    if not names:
        if retrain or record or seeds:
            raise ReprolibError("Name an experiment or a chapter. `reprolib reproduce` lists them.")
        console.print_table(summary.costs(experiments().values()))
        return
    chosen = find_experiments(names)
    results = runner.reproduce(
        chosen,
        _compute(device, jobs, scheduler, stack),
        seeds=seeds,
        retrain=retrain,
        write_record=record,
    )
    for experiment in chosen:
        beside = retrain and not record
        table = summary.variants(experiment, results[experiment.name], beside_record=beside)
        console.print_table(table, f"{experiment.name}: {experiment.summary}")
        if beside:
            print(f"The new runs are in {runner.finished_path(experiment)}")


@app.command()
def verify(names: Experiments = None) -> None:
    """Check, offline, that today's code still gives the recorded results."""
    from reprolib.protocol.catalogue import experiments, find_experiments
    from reprolib.study.verify import verify as verify_experiment

    failed = []
    for experiment in find_experiments(names or list(experiments())):
        report = verify_experiment(experiment)
        status = "FAILED" if report.failures else "ok"
        counts = f"{report.probes} probes, {report.short_runs} short, {report.retrained} retrained"
        print(f"{experiment.name}: {status} ({counts})")
        for line in [*report.failures[:5], *(f"skipped {skip}" for skip in report.skipped)]:
            print(f"  {line}")
        if report.failures:
            failed.append(experiment.name)
    if failed:
        raise ReprolibError(f"The record does not match the code for: {', '.join(failed)}.")


@app.command()
def claims(as_json: Json = False) -> None:
    """List the published figures beside ours, with verdicts."""
    from reprolib.cli import console
    from reprolib.protocol.catalogue import recorded_claims

    judged = recorded_claims()
    if as_json:
        print(judged[console.CLAIM_KEYS].to_json(orient="records", indent=2))
    else:
        console.print_claims(judged)


@app.command()
def cite(claim: Annotated[str, Argument(metavar="CLAIM", help="An id, such as gcn-cora.")]) -> None:
    """Print a sentence that cites one of our figures, its BibTeX, and how to rerun it."""
    from reprolib.protocol import citation

    print(citation.cite(claim))


def _data(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Data")


def _column(text: str) -> Any:
    return Option(metavar="NAME", help=text, rich_help_panel="Columns of your files")


@app.command()
def train(
    method: Annotated[str, Argument(metavar="METHOD", help="A method, such as gcn.")],
    dataset: Annotated[str | None, _data("NAME", "A data set, such as cora-linqs.")] = None,
    nodes: Annotated[Path | None, _data("FILE", "Your nodes: id, label and features.")] = None,
    edges: Annotated[Path | None, _data("FILE", "Your edges: source and target.")] = None,
    tu: Annotated[Path | None, _data("DIR", "Your graphs, in the TU format.")] = None,
    smiles: Annotated[Path | None, _data("FILE", "Your molecules.")] = None,
    target: Annotated[str | None, _data("COLUMN", "What to predict for the molecules.")] = None,
    id_column: Annotated[str, _column("Ids of nodes or molecules.")] = "id",
    label_column: Annotated[str, _column("The nodes' classes.")] = "label",
    split_column: Annotated[str, _column("train, val or test.")] = "split",
    source_column: Annotated[str, _column("One end of an edge.")] = "source",
    target_column: Annotated[str, _column("Its other end.")] = "target",
    weight_column: Annotated[str, _column("Its weight.")] = "weight",
    smiles_column: Annotated[str, _column("The SMILES strings.")] = "smiles",
    ignore: Annotated[list[str] | None, _column("No feature. May be repeated.")] = None,
    seeds: Annotated[int, Option(min=1, help="Number of runs.")] = 5,
    split: Annotated[str | None, Option(metavar="NAME", help="How to split the data.")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="Write them as CSV.")] = None,
    as_json: Json = False,
    device: Device = "auto",
    jobs: Jobs = 1,
    stack: StackSize = None,
    scheduler: Scheduler = "",
) -> None:
    """Train a method on a data set or on your own files, and report its test score."""
    from reprolib.cli.train_command import run
    from reprolib.datasets.own.columns import Columns
    from reprolib.datasets.own.request import Files
    from reprolib.study.settings import parse_assignments

    names = id_column, label_column, split_column, source_column, target_column, weight_column
    files = Files(
        nodes, edges, tu, smiles, target, Columns(*names, smiles_column, (*(ignore or []),))
    )
    values = parse_assignments(changes or []) | ({"split": split} if split else {})
    compute = _compute(device, jobs, scheduler, stack)
    if not run(method, dataset, files, values, seeds, compute, predictions, as_json):
        raise typer.Exit(130)


def _compute(device: str, jobs: int, scheduler: str, stack: int | None) -> "Compute":
    from reprolib.study.execution import Compute

    return Compute(device, jobs, True, scheduler, stack)


def main() -> None:
    use_huge_pages()
    keep_freed_memory()
    collect_garbage_seldom()
    try:
        app(prog_name="reprolib")
    except (ReprolibError, OSError) as error:
        sys.exit(f"Error: {error}")
