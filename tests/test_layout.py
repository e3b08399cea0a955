"""The shape of the package: which way imports point, and that a name means one thing."""

import ast
import re
from collections import Counter

import pytest

from reprolib import paths
from reprolib.registry import paper_methods
from reprolib.study.claims import read_papers

# A part may import those in earlier rows, and itself.
ROWS = [
    {"errors", "paths", "allocation", "seeds"},
    {"writing", "address", "metrics", "hyperparameters"},
    {"caching", "migrations"},
    {"graph"},
    {"methods", "datasets"},
    {"training", "baselines"},
    {"protocols", "study"},
    {"papers", "registry"},
    {"models"},
    {"benchmark"},
    {"report"},
    {"figures", "api"},
    {"book", "__init__"},
    {"cli"},
    {"__main__"},
]
RANK = {part: rank for rank, row in enumerate(ROWS) for part in row}
# The baselines that a paper's own experiments train.
COMPARES_WITH = {("gcn", "dcnn"), ("agcn", "neural_fp")}

SOURCES = {
    path.relative_to(paths.PACKAGE).with_suffix("").parts: path.read_text(encoding="utf-8")
    for path in paths.PACKAGE.rglob("*.py")
}


def imported(source):
    """The parts of each name that comes from the package."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for package, *parts in ((prefix + each.name).split(".") for each in node.names):
                if package == "reprolib" and parts != ["__version__"]:
                    yield parts


def wrong_way(module, source):
    def allowed(target):
        if module[0] == target[0] == "papers":
            return module[1] == target[1] or (module[1], target[1]) in COMPARES_WITH
        return module[0] == target[0] or RANK[target[0]] < RANK[module[0]]

    return [".".join(target) for target in imported(source) if not allowed(target)]


def test_imports_point_one_way():
    found = {module: wrong_way(module, source) for module, source in SOURCES.items()}
    assert {module: targets for module, targets in found.items() if targets} == {}


@pytest.mark.parametrize(
    ("module", "source"),
    [
        (("protocols", "common"), "def f():\n    from reprolib.papers import gcn"),
        (("papers", "dgcn", "plans"), "from reprolib.papers.gcn.protocols import GcnRecipe"),
        (("graph", "sparse"), "import reprolib.methods"),
    ],
)
def test_a_planted_import_is_caught(module, source):
    assert wrong_way(module, source)


def test_no_two_classes_share_a_name():
    names = Counter(re.findall(r"^class ([A-Z]\w*)", "\n".join(SOURCES.values()), re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_gradient_step_is_taken_in_one_place():
    step = re.compile(r"\.(backward|step)\((?!ctx)")
    assert [module for module, text in SOURCES.items() if step.search(text)] == [
        ("training", "loop")
    ]


def test_protocols_are_composed_and_never_subclassed():
    subclass = re.compile(r"^class \w+\(.*\b(Protocol|Config|Method)\b", re.MULTILINE)
    assert [module for module, text in SOURCES.items() if subclass.search(text)] == [
        ("training", "objectives")  # That one is typing.Protocol.
    ]


def test_each_paper_has_the_method_of_its_name_and_title():
    assert {each.name: each.title for each in paper_methods()} == read_papers().name.to_dict()
