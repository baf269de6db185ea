"""Imports run only downward, and light commands stay light."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from helpers import RTTM

import turnscope

PACKAGE = Path(turnscope.__file__).parent
FLOORS = [
    "core",
    "io acoustics engines",
    "models",
    "measures",
    "turntaking",
    "detection synthesis",
    "prosodics loading",
    "prediction labelling",
    "live report",
    "analysis",
    "batching",
    "cli",
    "__main__",
]
FLOOR_OF = {name: number for number, names in enumerate(FLOORS) for name in names.split()}


def imports(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("turnscope"):
            yield from (f"{node.module}.{alias.name}" for alias in node.names if alias.name != "__version__")
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("turnscope"))


def modules():
    for path in PACKAGE.rglob("*.py"):
        if path != PACKAGE / "__init__.py":
            yield ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts), ast.parse(path.read_text())


def test_each_part_imports_only_from_itself_and_the_floors_below():
    for name, tree in modules():
        own = name.split(".")[1]
        for target in imports(ast.walk(tree)):  # those inside functions too
            part = target.partition(".")[2].partition(".")[0]
            assert part == own or (FLOOR_OF[part] < FLOOR_OF[own] if part else own == "cli"), f"{name} imports {target}"


def test_no_modules_import_each_other():
    graph = {name: {one for t in imports(tree.body) for one in (t, t.rpartition(".")[0])} for name, tree in modules()}
    assert len(list(TopologicalSorter(graph).static_order())) > len(graph)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy"}),
        (["stats", "meet.rttm"], {"turnscope.engines.network", "jinja2"}),
        (["analyze", "meet.rttm", "-o", "out"], set()),
        (["batch", ".", "-o", "out"], set()),
    ],
)
def test_commands_on_timings_load_nothing_heavy(here, arguments, unwanted):
    here("meet.rttm", RTTM)
    report = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "turnscope", *arguments], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in report.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {
        "numba",
        "onnxruntime",
        "torch",
        "scipy",
        "sklearn",
        "matplotlib",
        "pandas",
        "soundfile",
        *unwanted,
    }
