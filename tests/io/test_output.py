"""Files are written whole or not at all, and never over someone's work."""

import stat
from pathlib import Path

import pytest

import turnscope as ts
from turnscope.io.output import write_files


def test_a_failure_leaves_nothing_behind(here):
    def fail(path):
        raise OSError("No space left")

    with pytest.raises(ts.InputError, match=r"b\.txt: no space left"):
        write_files([(Path("out/a.txt"), "a"), (Path("out/b.txt"), fail)])
    assert not list(Path().iterdir())


def test_a_file_is_replaced_with_its_permissions_until_someone_edits_it(here):
    path = Path("a.txt")
    write_files([(path, "first")])
    path.chmod(0o600)
    write_files([(path, b"second")])
    assert path.read_text() == "second"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    path.write_text("corrected")
    with pytest.raises(ts.InputError, match="not as turnscope wrote it"):
        write_files([(path, "third")])
    assert path.read_text() == "corrected"
