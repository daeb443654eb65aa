"""Imports point one way, and only into the standard library."""

import ast
import re
import sys
from graphlib import TopologicalSorter

from harness.models import ADAPTERS
from harness.tasks import TASKS

from support import ROOT

LAYERS = [
    {"__main__"},
    {"cli"},
    {"reports", "review"},
    {"running", "analysis"},
    {"tasks", "models", "suite", "store"},
    {"catalog", "reader"},
    {"repair", "stats", "files", "records"},
    {"__init__", "__version__"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
SOURCES = {
    path.relative_to(ROOT / "harness"): ast.parse(path.read_bytes()) for path in (ROOT / "harness").rglob("*.py")
}


def imports():
    """Each part of the package with each name that it imports, also inside functions."""
    for path, tree in SOURCES.items():
        part = path.parts[0].removesuffix(".py")
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}".split(".")) for alias in node.names)


def test_only_the_standard_library_is_imported():
    assert {name[0] for _, name in imports()} - sys.stdlib_module_names == {"harness"}


def test_imports_point_one_way():
    needs = {part: set() for part in DEPTH}
    for part, name in imports():
        if name[0] == "harness" and name[1] != part:
            assert DEPTH[part] <= DEPTH[name[1]], f"{part} imports {'.'.join(name)}"
            needs[part].add(name[1])
    TopologicalSorter(needs).prepare()


def test_the_runner_store_and_reports_know_no_task_or_adapter_by_name():
    names = re.compile(rf"(harness\.tasks\.)?({'|'.join([*TASKS, *ADAPTERS])})(\..*|:)?")
    for path, tree in SOURCES.items():
        if path.parts[0] in ("running", "store", "reports", "analysis"):
            for node in ast.walk(tree):
                text = node.module if isinstance(node, ast.ImportFrom) else getattr(node, "value", None)
                assert not (isinstance(text, str) and names.fullmatch(text)), f"{path} names {text}"
