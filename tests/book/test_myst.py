"""MyST as the plain Markdown of a notebook, and what the build reads from it."""

import pytest

from reprolib.book.extension import chinese_terms
from reprolib.book.myst import labels
from reprolib.book.standalone import Prose


def plain(text):
    return Prose("dcnn", {"score": "81.5", "name": "a_b*"}).plain(text)


@pytest.mark.parametrize(
    ("myst", "markdown"),
    [
        ("It is {glue:text}`score`% on {glue:text}`name`.", r"It is 81.5% on a\_b\*."),
        ("See {ref}`that\nchapter <nowhere>`.", "See that chapter."),
        ("| a | b |\n|---|---|\n| {glue:text}`score` | $\\R$ |", "| 81.5 | $\\mathbb{R}$ |"),
        ("$$\n\\R \\Rightarrow\n$$", "$$\n\\mathbb{R} \\Rightarrow\n$$"),
        ("(here)=\n## Title", '<a id="here"></a>\n\n## Title'),
        ("```{note}\nIt is {glue:text}`score`.\n```", "> **Note**\n>\n> It is 81.5."),
        (":::{note}\n:class: wide\nText.\n:::", "> **Note**\n>\n> Text."),
        ("- ```{note}\n  Text.\n  ```\n- Next", "- > **Note**\n  >\n  > Text.\n- Next"),
        (
            "````{dropdown} Answer\n```python\nx = 1\n```\n````",
            "<details><summary>Answer</summary>\n\n```python\nx = 1\n```\n\n</details>",
        ),
    ],
)
def test_myst_becomes_markdown(myst, markdown):
    assert plain(myst).endswith(markdown)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "*  Odd   spacing\n\n\n1) and __marks__  \nstay.\n\n---\n",
        "Type `` {glue:text}`score` `` or `\\R`.",
        "```text\n{glue:text}`score`\n(here)=\n```",
    ],
)
def test_code_and_plain_markdown_stay_as_typed(text):
    assert plain(text) == text


def test_an_equation_inside_a_directive_has_its_number():
    page, number = labels()["eq-collapse"]
    assert page == "dcnn_graphs"
    myst = "```{admonition} Theorem\n1. So\n\n   $$\n   x\n   $$ (eq-collapse)\n```"
    assert plain(myst) == f"> **Theorem**\n>\n> 1. So\n>\n>    $$ x \\tag{{{number}}} $$"


def test_a_listing_takes_its_options():
    myst = '```{literalinclude} ../reprolib/address.py\n:start-at: "def site"\n:lines: 1\n```'
    assert plain(myst) == "```python\ndef site() -> str:\n```"


def test_the_glossary_gives_its_terms_without_their_markup():
    rows = "| {doc}`random walk <gcn>` | 随机游走 | a path |\n|*hop*|跳|a step|\n| GCN | GCN | |"
    terms = chinese_terms(f"| Term | Chinese | Meaning |\n|---|---|---|\n{rows}")
    assert terms == {"随机游走": "random walk", "跳": "hop"}
