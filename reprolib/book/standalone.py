"""An executed chapter as a notebook that reads well in Jupyter, with its MyST as plain Markdown."""

import posixpath
import re
import zlib
from ast import literal_eval
from base64 import b64decode, b64encode
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbformat
from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode
from sphinx.directives.code import LiteralIncludeReader
from sphinx.util.nodes import split_explicit_title

from reprolib import address, paths
from reprolib.book.myst import Directive, cited, directive, is_notebook, labels, reference, rewrite
from reprolib.errors import ReprolibError
from reprolib.writing import check_destinations, whole

GLUED_TEXT = "application/papermill.record/text/plain"
FOLDED = {"hide-input", "remove-input", "remove-cell"}
# Cells that are made here, and made anew each time.
ADDED = "reprolib-added"
INSTALL = """\
from importlib.util import find_spec

if not find_spec("reprolib"):
    get_ipython().run_line_magic("pip", "install {}/code/{}")"""
# For a number whose cell has not been executed.
NO_VALUE = "…"


@dataclass
class Prose:
    """That of one ``page``, with the ``values`` that its cells have glued.

    Attributes:
        cites: The keys of the references that it has met.
    """

    page: str
    values: Mapping[str, str]
    cites: set[str] = field(default_factory=set)

    def plain(self, text: str) -> str:
        return rewrite(text, self._replace)

    def link(self, page: str, anchor: str = "") -> str:
        """To the site if it has an address, or to a notebook beside this one. Else it is empty."""
        anchor = anchor and f"#{anchor}"
        if page == self.page and anchor:
            return anchor
        if address.site():
            return address.page_url(page) + anchor
        relative = posixpath.relpath(f"/{page}.ipynb", posixpath.dirname(f"/{self.page}"))
        return relative + anchor if is_notebook(page) else ""

    def _replace(self, node: SyntaxTreeNode) -> str | None:
        match node.type:
            case "myst_role":
                return self._role(node.meta["name"], node.content)
            case "myst_target":
                return f'<a id="{node.content}"></a>\n'
            case "math_inline" | "math_block":
                return node.markup + _expanded(node.content) + node.markup
            case "math_block_label":
                label = labels().get(node.info)
                tag = rf" \tag{{{label.text}}}" if label else ""
                body = _expanded(node.content).replace("\n", " ").strip()
                return f"$$ {body}{tag} $$"
            case "amsmath":
                return _expanded(node.content)
        return self._directive(block) if (block := directive(node)) else None

    def _role(self, role: str, content: str) -> str:
        titled, title, name = split_explicit_title(content)
        text = title if titled else ""
        if role == "glue:text":
            return re.sub(r"([\\`*_<$])", r"\\\1", self.values.get(name, NO_VALUE))
        if role.startswith("cite:"):
            self.cites |= set(name.split(","))
            form = "{} ({})" if role == "cite:t" else "{}, {}"
            works = "; ".join(form.format(*cited(key)) for key in name.split(","))
            return works if role == "cite:t" else f"({works})"
        if role == "doc":
            name = posixpath.normpath(posixpath.join(posixpath.dirname(self.page), name))
        if role not in ("doc", "ref", "eq", "numref") or name not in labels():
            return text or f"`{name}`"
        page, own = labels()[name]
        shown = {"eq": f"({own})", "numref": f"Fig. {own}"}.get(role, text or own)
        if role in ("eq", "numref") and page == self.page:
            return shown
        where = self.link(page, name if role == "ref" else "")
        return f"[{shown}]({where})" if where else f"*{shown}*"

    def _directive(self, block: Directive) -> str:
        kind, argument, options = block.name, block.argument, block.options
        body = self.plain(block.body)
        if kind == "glue:figure":
            label = labels().get(options.get("name", ""))
            return f"**Fig. {label.text}.** {body}" if label else body
        if kind == "dropdown":
            return f"<details><summary>{self.plain(argument)}</summary>\n\n{body}\n\n</details>"
        if kind == "literalinclude":
            return (
                f"```{options.get('language', 'python')}\n{self._listing(argument, options)}\n```"
            )
        if kind == "include":
            return self._listing(argument, options)
        if kind == "downloads":
            return f"[Download the package]({address.site()}/code/{address.WHEEL})" * bool(
                address.site()
            )
        lines = [f"**{self.plain(argument) or kind.capitalize()}**", "", *body.splitlines()]
        return "\n".join(f"> {line}".rstrip() for line in lines)

    def _listing(self, file: str, options: Mapping[str, str]) -> str:
        path = ((paths.BOOK / "chapters" / self.page).parent / file).resolve()
        # In a wheel the book is inside the package, and not beside it.
        if (inside := path.relative_to(paths.BOOK.resolve())).parts[0] == "reprolib":
            path = paths.PACKAGE.parent / inside
        read = {name: value or None for name, value in options.items()}
        config: Any = SimpleNamespace(source_encoding="utf-8")
        return LiteralIncludeReader(str(path), read, config).read()[0].rstrip()


def standalone(executed: NotebookNode) -> NotebookNode:
    """With numbers, captions, references and listings filled in.

    A cell keeps what it was made from, so that it can be filled again after another run.
    """
    notebook = deepcopy(executed)
    notebook.cells = [cell for cell in notebook.cells if ADDED not in cell.metadata.get("tags", [])]
    prose = Prose(_page(notebook), _glued(notebook))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            _fill(cell, prose)
        elif cell.cell_type == "code":
            _relink(cell, prose)
            if FOLDED & set(cell.metadata.get("tags", [])):
                cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
    if prose.cites:
        works = "\n".join(f"- {reference(key)}" for key in sorted(prose.cites))
        notebook.cells.append(_added(nbformat.v4.new_markdown_cell(f"## References\n\n{works}")))
    if address.site():
        install = INSTALL.format(address.site(), address.WHEEL)
        notebook.cells.insert(1, _added(nbformat.v4.new_code_cell(install)))
    return notebook


def fill_file(path: Path, out: Path) -> None:
    check_destinations([out], [])
    try:
        notebook = nbformat.read(path, 4)
    except (ValueError, nbformat.ValidationError) as error:
        raise ReprolibError(f"{path} is not a notebook.") from error
    with whole(out) as draft:
        nbformat.write(standalone(notebook), draft)


def _expanded(tex: str) -> str:
    """Jupyter does not know the site's macros."""
    return re.sub(r"\\([A-Za-z]+)", lambda command: _macros().get(command[1], command[0]), tex)


@cache
def _macros() -> dict[str, str]:
    return address.config()["sphinx"]["config"]["mathjax3_config"]["tex"]["macros"]


def _page(notebook: NotebookNode) -> str:
    lines = (line for cell in notebook.cells for line in cell.source.splitlines())
    titles = {f"# {label.text}": name for name, label in labels().items() if name == label.page}
    if not (page := next((titles[line] for line in lines if line in titles), None)):
        raise ReprolibError("This notebook does not have the title of any chapter of the book.")
    return page


def _glued(notebook: NotebookNode) -> dict[str, str]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return {
        output.metadata.scrapbook.name: literal_eval(output.data[GLUED_TEXT])
        for output in outputs
        if GLUED_TEXT in output.get("data", {})
    }


def _fill(cell: NotebookNode, prose: Prose) -> None:
    """A cell that the reader has rewritten since stays as they left it."""
    made, source = cell.metadata.get("reprolib"), cell.source
    if made and made["checksum"] == zlib.crc32(source.encode()):
        source = zlib.decompress(b64decode(made["source"])).decode()
    cell.source = prose.plain(source)
    if cell.source != source:
        packed = b64encode(zlib.compress(source.encode())).decode()
        cell.metadata.reprolib = {"source": packed, "checksum": zlib.crc32(cell.source.encode())}


def _relink(cell: NotebookNode, prose: Prose) -> None:
    """Tables link to other pages of the site."""

    def moved(link: re.Match[str]) -> str:
        return f'href="{prose.link(link[1], link[2] or "")}"'

    for output in cell.outputs:
        if html := output.get("data", {}).get("text/html"):
            output.data["text/html"] = re.sub(r'href="(\w+)\.html(?:#([\w-]+))?"', moved, html)


def _added(cell: NotebookNode) -> NotebookNode:
    cell.metadata.tags = [ADDED]
    return cell
