"""From chapters to a site. It is put together in a staging copy, so a failure spoils nothing."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import nbformat
import yaml
from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode

from reprolib import address, paths
from reprolib.allocation import QUICK_START
from reprolib.book.execute import NOTEBOOK, ExecutedChapters, execute, key_of
from reprolib.book.myst import directive, rewrite
from reprolib.book.parameters import check, declared
from reprolib.book.standalone import standalone
from reprolib.errors import ReprolibError, unknown
from reprolib.writing import obstacle

JUPYTER_BOOK = [
    sys.executable,
    "-c",
    f"{QUICK_START}; from jupyter_book.cli.main import main; main()",
]
# By a cell's tag, what its fold is called.
FOLDS = {
    "parameters": "this chapter's parameters, which you can change when you re-execute it",
    "solution": "the solution",
    "side": "the table: {}",
}


def build(chapters: Sequence[str], parameters: Mapping[str, Any], out: Path, jobs: int) -> Path:
    """Execute ``chapters``, or all of them, and build the site. Returns its front page.

    A chapter that is not named keeps its notebook from the last build into ``out``. If it has
    none, a short page stands in for it.
    """
    sources = read_sources()
    for name in chapters:
        if name not in sources:
            raise unknown("chapter", name, sources)
    chosen = {name: sources[name] for name in chapters or sources}
    check(parameters, dict.fromkeys(name for page in chosen.values() for name in declared(page)))
    _check_folder(out)

    # Pages without parameters only read the record, so they are always brought up to date.
    chosen |= {name: page for name, page in sources.items() if not declared(page)}
    cache = ExecutedChapters(out)
    with ThreadPoolExecutor(jobs) as pool:
        runs = {
            name: pool.submit(_run, name, page, parameters, cache, len(chapters) == 1)
            for name, page in chosen.items()
        }
    folders = {name: run.result() for name, run in runs.items()}
    folders |= {name: kept for name in sources.keys() - chosen if (kept := cache.earlier(name))}
    publish(folders, sources, out)
    cache.finish(list(chosen))
    return out / "html" / "index.html"


def publish(folders: Mapping[str, Path], sources: Mapping[str, NotebookNode], out: Path) -> None:
    """The site and the notebooks, from the executed chapters in ``folders``."""
    executed = {name: nbformat.read(folder / NOTEBOOK, 4) for name, folder in folders.items()}
    absent = {name: _stand_in(name, page) for name, page in sources.items() if name not in folders}
    figures = [figure for folder in folders.values() for figure in folder.glob("*.svg")]
    with TemporaryDirectory(prefix=".staging-", dir=out) as temporary:
        copy = Path(temporary)
        _stage(copy, executed | absent, figures)
        site = _render(copy, strict=not absent)
        handed_out = {name: standalone(notebook) for name, notebook in executed.items()}
        _write_notebooks(site / "_sources" / "chapters", handed_out)
        _write_notebooks(out / "notebooks", handed_out)
        if (out / "html").exists():
            (out / "html").rename(copy / "replaced")
        site.rename(out / "html")


def read_sources() -> dict[str, NotebookNode]:
    folder = paths.BOOK / "chapters"
    return {
        path.relative_to(folder).with_suffix("").as_posix(): jupytext.read(path)
        for path in sorted([*folder.glob("*.py"), *folder.glob("manual/*.py")])
    }


def _check_folder(out: Path) -> None:
    site = out / "html"
    if (
        site.exists()
        and not (site / ".buildinfo").exists()
        and (site.is_file() or any(site.iterdir()))
    ):
        raise ReprolibError(
            f"{site} holds something other than a built book. Choose another --out."
        )
    for folder in (out, out / "notebooks", out / "executed"):
        if why := obstacle(folder):
            raise ReprolibError(f"Cannot write to {folder}: {why}. Choose another --out.")


def _run(
    name: str,
    source: NotebookNode,
    parameters: Mapping[str, Any],
    cache: ExecutedChapters,
    is_alone: bool,
) -> Path:
    start = time.perf_counter()
    own = {key: value for key, value in parameters.items() if key in declared(source)}
    if own.get("out") and not is_alone:
        own["out"] = str(Path(own["out"], name))
    if executed := cache.left_over(name, source, key_of(source, own)):
        print(f"kept {name} from the build that failed", file=sys.stderr)
    else:
        executed = execute(name, source, own, cache.empty_folder(name) / name.replace("/", "-"))
        print(f"executed {name} in {time.perf_counter() - start:.0f} s", file=sys.stderr)
    # The key is taken again, since a chapter may write a file that a parameter names.
    return cache.keep(name, executed, key_of(source, own))


def _stand_in(name: str, source: NotebookNode) -> NotebookNode:
    title = next(line for line in source.cells[0].source.splitlines() if line.startswith("# "))
    text = f"{title}\n\nThis build did not execute this chapter. To add it: `reprolib book {name}`"
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])


def _stage(staging: Path, notebooks: Mapping[str, NotebookNode], figures: list[Path]) -> None:
    """Copy the book, with these notebooks for its chapters."""
    not_pages = shutil.ignore_patterns("*.py", "*.ipynb", "__pycache__")
    shutil.copytree(paths.BOOK / "chapters", staging / "chapters", ignore=not_pages)
    shutil.copytree(paths.BOOK / "_static", staging / "_static")
    shutil.copy(paths.BOOK / "_toc.yml", staging)
    # The pages quote the data's credits and the package's source.
    shutil.copytree(paths.DATA, staging / "data", ignore=shutil.ignore_patterns("*.jsonl", "*.npz"))
    not_source = shutil.ignore_patterns("_book", "__pycache__")
    shutil.copytree(paths.PACKAGE, staging / "reprolib", ignore=not_source)
    config = address.config() | {"execute": {"execute_notebooks": "off"}}
    (staging / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    (staging / "figures").mkdir()
    for figure in figures:
        shutil.copy(figure, staging / "figures")
    offered = {figure.stem for figure in figures}
    pages = {name: _for_the_site(name, each, offered) for name, each in notebooks.items()}
    _write_notebooks(staging / "chapters", pages)


def _render(staging: Path, strict: bool) -> Path:
    """Run jupyter-book. A warning fails it, unless stand-ins leave references dangling."""
    flags = ["--all", "--quiet", *(["--warningiserror", "--keep-going"] if strict else [])]
    command = [*JUPYTER_BOOK, "build", str(staging), *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise ReprolibError(f"jupyter-book could not build the site:\n{result.stderr}")
    return staging / "_build" / "html"


def _write_notebooks(folder: Path, notebooks: Mapping[str, NotebookNode]) -> None:
    for name, notebook in notebooks.items():
        path = folder / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, path)


def _for_the_site(name: str, executed: NotebookNode, offered: set[str]) -> NotebookNode:
    def with_file(node: SyntaxTreeNode) -> str | None:
        block = directive(node)
        if not block or block.name != "glue:figure" or f"{name}-{block.argument}" not in offered:
            return None
        link = f"{{download}}`SVG </figures/{name}-{block.argument}.svg>`"
        return f"{node.markup}{node.info}\n{node.content.rstrip()} {link}\n{node.markup}"

    notebook = deepcopy(executed)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = rewrite(cell.source, with_file)
        for tag in FOLDS.keys() & set(cell.metadata.get("tags", [])):
            cell.metadata.tags = [tag, "hide-cell", *["remove-input"] * (tag == "side")]
            label = FOLDS[tag].format(_topic(cell))
            prompts = {
                f"code_prompt_{verb.lower()}": f"{verb} {label}" for verb in ("Show", "Hide")
            }
            cell.metadata.mystnb = prompts
    return notebook


def _topic(cell: NotebookNode) -> str:
    """The first sentence of its table's caption. myst-nb takes the label as a template of HTML."""
    html = "".join(output.get("data", {}).get("text/html", "") for output in cell.outputs)
    caption = re.search(r'class="table-caption">(.*?)(\. |\.?</p>)', html, re.DOTALL)
    topic = caption[1].replace("&#39;", "'") if caption else ""
    return topic.replace("{", "{{").replace("}", "}}")
