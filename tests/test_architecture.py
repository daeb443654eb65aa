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
    {"__init__", "api"},
    {"reports", "review"},
    {"hunting"},
    {"running", "analysis", "intake"},
    {"grading"},
    {"tasks", "models", "store"},
    {"suite", "catalog", "reader"},
    {"repair", "stats", "files", "records", "version"},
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
        is_wording = (part, name[1:3]) == ("review", ["reports", "wording"])  # for the sheets that it writes
        if name[0] == "harness" and name[1] != part and not is_wording:
            assert DEPTH[part] <= DEPTH[name[1]], f"{part} imports {'.'.join(name)}"
            needs[part].add(name[1])
    TopologicalSorter(needs).prepare()


def module_name(path):
    return ".".join(("harness", *path.with_suffix("").parts)).removesuffix(".__init__")


def test_no_files_import_each_other_in_a_circle():
    needs = {module_name(path): set() for path in SOURCES}
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module in needs:
                named = (f"{node.module}.{alias.name}" for alias in node.names)
                needs[module_name(path)] |= {name if name in needs else node.module for name in named}
    assert sum(map(len, needs.values())) > 100
    TopologicalSorter(needs).prepare()


def test_only_the_command_line_knows_argparse():
    assert {part for part, name in imports() if name[0] == "argparse"} == {"cli"}


def test_generic_code_knows_no_task_or_adapter_by_name():
    names = re.compile(rf"(harness\.tasks\.)?({'|'.join([*TASKS, *ADAPTERS])})(\..*|:)?")
    for path, tree in SOURCES.items():
        if (
            path.parts[0] in ("running", "store", "reports", "analysis", "grading", "review")
            and "wording" not in path.parts
        ):
            for node in ast.walk(tree):
                text = node.module if isinstance(node, ast.ImportFrom) else getattr(node, "value", None)
                assert not (isinstance(text, str) and names.fullmatch(text)), f"{path} names {text}"
