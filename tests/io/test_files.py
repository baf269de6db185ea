"""Turning a file's bytes into text."""

import codecs
import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import turnscope as ts
from turnscope.io.files import read_text

SCRIPTS = {
    "Latin": (0xC0, 0x17F),
    "Greek": (0x391, 0x3C9),
    "Cyrillic": (0x410, 0x44F),
    "Hebrew": (0x5D0, 0x5EA),
    "Arabic": (0x621, 0x64A),
    "Devanagari": (0x905, 0x94D),
    "Thai": (0xE01, 0xE3A),
    "Vietnamese": (0x1EA0, 0x1EF9),
    "kana": (0x3041, 0x30FA),
    "Han": (0x4E00, 0x9FA5),
    "Hangul": (0xAC00, 0xD7A3),
    "emoji": (0x1F600, 0x1F64F),
}
TABLE = "speaker,start,end\n{},0,1\nBob,1,2\n"
NAMES_IN_WINDOWS_1252 = ["Zoë", "José", "Søren", "Müller", "François", "Þór", "Œuvre", "O\u2019Neil", "É", "ÅÄÖ"]

words = st.sampled_from(list(SCRIPTS.values())).flatmap(
    lambda script: st.text(st.characters(min_codepoint=script[0], max_codepoint=script[1]), min_size=1, max_size=8)
)
any_text = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), min_size=1, max_size=20)
texts = words | words.map(TABLE.format) | st.lists(words, min_size=2, max_size=4).map(" ".join) | any_text


def read_back(data, name="a.txt"):
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        return read_text(path)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
@given(text=texts)
@example(text=TABLE.format("Иван"))
@example(text='<?xml version="1.0" encoding="windows-1252"?><a>Zoë</a>')
@example(text="Ã©")
@example(text="a")
def test_unicode_always_reads_as_it_was_written(mark, encoding, text):
    assert read_back(mark + text.encode(encoding)) == text


@given(st.lists(st.sampled_from(NAMES_IN_WINDOWS_1252), min_size=1, max_size=3).map(" ".join), st.booleans())
def test_short_files_in_windows_1252(name, in_table):
    text = TABLE.format(name) if in_table else name
    assert read_back(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file(encoding):
    text = "Bob,1,2\n" * 1_300_000 + "Zoë,2,3\n"  # past 10 MB, where the library decodes in another way
    assert read_back(text.encode(encoding))[-16:] == text[-16:]


def test_speakers_keep_their_names(here):
    assert ts.load(here("a.csv", TABLE.format("Иван"))).participants == ("Bob", "Иван")


def test_gzipped_text_with_any_line_breaks():
    assert read_back(gzip.compress("Иван\r\nBob\rAnn\n".encode()), "a.txt.gz") == "Иван\nBob\nAnn\n"


@pytest.mark.parametrize("data", [b"a\0b", b"\x81\x8d", "Ann".encode("utf-16-le"), "Ann".encode("utf-16")[:-1]])
def test_other_bytes_are_refused(data):
    with pytest.raises(ts.InputError, match="not a text file"):
        read_back(data)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("田中", "shift_jis"), ("タナカ", "shift_jis"), ("张三", "gbk"), ("Иван", "cp1251"), ("민수", "euc_kr")],
)
def test_legacy_encodings_must_be_named(here, name, encoding):
    path = here("a.csv", TABLE.format(name).encode(encoding))
    assert ts.load(path, encoding=encoding).participants == ("Bob", name)
    with pytest.raises(ts.InputError, match="--encoding"):
        ts.load(path)


@pytest.mark.parametrize("name", [*NAMES_IN_WINDOWS_1252, "Conceição", "Hämäläinen-Pöllä"])
def test_western_names_need_no_option(here, name):
    assert name in ts.load(here("a.csv", TABLE.format(name).encode("cp1252"))).participants


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("klingon", "no known text encoding"), ("base64", "no known text encoding"), ("ascii", "byte 21 is not 'ascii'")],
)
def test_an_encoding_that_does_not_fit(here, encoding, cause):
    with pytest.raises(ts.InputError, match=cause):
        ts.load(here("a.csv", TABLE.format("Zoë").encode()), encoding=encoding)


def test_a_binary_textgrid_is_named(here):
    with pytest.raises(ts.InputError, match="binary TextGrid"):
        ts.load(here("a.TextGrid", b"ooBinaryFile\x08TextGrid\0\0\0\0"))


def test_millions_of_empty_lines_are_refused_at_once():
    with pytest.raises(ts.InputError, match="5,000,000 lines, nearly all of them empty"):
        read_back(gzip.compress(b"\n" * 5_000_000), "a.txt.gz")
