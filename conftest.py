"""What the examples in docstrings and docs can count on."""

from pathlib import Path

import pytest

import turnscope


@pytest.fixture(autouse=True)
def _examples_run_in_an_empty_folder(request, doctest_namespace):
    """`ts` is turnscope, and whatever an example writes goes to a folder of its own."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(ts=turnscope, Path=Path)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
