"""Reading the book's MyST, and what its pages refer to: labels and references."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import jupytext
import yaml
from docutils.parsers.rst.directives.misc import TestDirective
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.directives import parse_directive_text
from myst_parser.parsers.mdit import create_md_parser
from pybtex.backends.plaintext import Backend as PlainText
from pybtex.database import Entry, parse_file
from pybtex.richtext import Text

from reprolib import address, paths

InlineRule = Callable[[StateInline, bool], bool]
# From a node to the text that takes its place. None leaves it as it is.
Replace = Callable[[SyntaxTreeNode], str | None]


class Directive(NamedTuple):
    name: str
    argument: str
    options: dict[str, str]
    body: str


class Label(NamedTuple):
    """``text`` is a number or a title."""

    page: str
    text: str


def parse(text: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(_parser().parse(text))


def directive(node: SyntaxTreeNode) -> Directive | None:
    if node.type not in ("fence", "colon_fence") or not node.info.startswith("{"):
        return None
    name, _, argument = node.info[1:].partition("}")
    # MyST lets this class have any options.
    parsed = parse_directive_text(TestDirective, argument, node.content)
    return Directive(name, argument.strip(), parsed.options, "\n".join(parsed.body).strip())


def rewrite(text: str, replace: Replace) -> str:
    """Replace fences, targets, maths and roles. The rest stays as it was typed."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    # By their lines, which the cells of a table's row share.
    leaves = {
        node.map: node
        for node in parse(text).walk(include_self=False)
        if node.map and (node.type == "inline" or not node.children)
    }
    for (start, end), node in sorted(leaves.items(), reverse=True):
        if node.type == "inline":
            lines[start:end] = [_rewrite_inline("\n".join(lines[start:end]), replace)]
        elif (new := replace(node)) is not None:
            # What precedes a block in a list or a quotation. A bullet is not repeated.
            margin = re.split(r"[`~:$(\\]", lines[start])[0]
            lines[start:end] = [margin + new.replace("\n", "\n" + re.sub(r"[^>\t]", " ", margin))]
    return "\n".join(lines)


@cache
def labels() -> dict[str, Label]:
    """By label, and for a page by its name. Numbers run through the book, as on the site."""
    toc = yaml.safe_load((paths.BOOK / "_toc.yml").read_bytes())
    listed = [each for part in toc.get("parts", [toc]) for each in part["chapters"]]
    found: dict[str, Label] = {}
    equations = figures = 0
    for file in [toc["root"], *(each["file"] for each in listed)]:
        page = file.removeprefix("chapters/")
        for node in _nodes(_prose(file)):
            if node.type == "heading":
                title = Label(page, node.children[0].content)
                found.setdefault(page, title)
                if (above := node.previous_sibling) and above.type == "myst_target":
                    found[above.content] = title
            elif node.type == "math_block_label":
                found[node.info] = Label(page, str(equations := equations + 1))
            elif (block := directive(node)) and block.options.get("name", "").startswith("fig-"):
                found[block.options["name"]] = Label(page, str(figures := figures + 1))
    return found


def is_notebook(page: str) -> bool:
    return (paths.BOOK / "chapters" / f"{page}.py").exists()


def cited(key: str) -> tuple[str, str]:
    """The authors in short, and the year."""
    entry = _bibliography()[key]
    names = [_plain(" ".join(person.last_names)) for person in entry.persons["author"]]
    return f"{names[0]} et al." if names[2:] else " and ".join(names), entry.fields["year"]


def reference(key: str) -> str:
    (authors, year), fields = cited(key), _bibliography()[key].fields
    where = [fields.get(name) for name in ("journal", "booktitle", "note")]
    where.append("doi" in fields and f"doi:{fields['doi']}")
    published = ". ".join(map(_plain, filter(None, where)))
    return f"{authors} ({year}). *{_plain(fields['title'])}*. {published}."


@cache
def _parser() -> MarkdownIt:
    """The site's, but its roles and inline maths also say where they stand."""
    extensions = set(address.config()["parse"]["myst_enable_extensions"])
    parser = create_md_parser(MdParserConfig(enable_extensions=extensions), RendererHTML)
    ruler = parser.inline.ruler
    rules = dict(zip(ruler.get_active_rules(), ruler.getRules(""), strict=True))
    for name in ("myst_role", "math_inline"):
        ruler.at(name, _with_span(rules[name]))
    return parser


def _with_span(rule: InlineRule) -> InlineRule:
    def located(state: StateInline, silent: bool) -> bool:
        start = state.pos
        if (matched := rule(state, silent)) and not silent:
            state.tokens[-1].meta["span"] = start, state.pos
        return matched

    return located


def _rewrite_inline(text: str, replace: Replace) -> str:
    for token in reversed(_parser().parseInline(text)[0].children or []):
        if "span" in token.meta:
            new = replace(SyntaxTreeNode([token], create_root=False))
            start, end = token.meta["span"]
            text = text if new is None else text[:start] + new + text[end:]
    return text


def _nodes(text: str) -> Iterator[SyntaxTreeNode]:
    """Those inside directives too, whose bodies the parser leaves as text."""
    for node in parse(text).walk():
        yield node
        if block := directive(node):
            yield from _nodes(block.body)


@cache
def _bibliography() -> dict[str, Entry]:
    return dict(parse_file(paths.BOOK / "chapters" / "references.bib").entries)


def _plain(latex: str) -> str:
    return Text.from_latex(latex).render(PlainText())


def _prose(file: str) -> str:
    if (page := paths.BOOK / f"{file}.md").exists():
        return page.read_text(encoding="utf-8")
    cells = jupytext.read(paths.BOOK / f"{file}.py").cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
