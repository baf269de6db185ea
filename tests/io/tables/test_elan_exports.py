"""ELAN's export as delimited text, with any of its options."""

import pytest
from helpers import layers

import turnscope as ts

ROWS = [
    ("Ann", 1250, 3600, "the map"),
    ("Ann", 6100, 7450, "0"),
    ("Bob", 4050, 5500, "is it"),
    ("Bob", 8000, 9200, "12"),
]
EXPECTED = {"Ann": [(1.25, 3.6), (6.1, 7.45)], "Bob": [(4.05, 5.5), (8, 9.2)]}
MEDIA = '"#file:///talk.wav -- offset: 0, duration: 00:00:12.000 / 12.000 / 12000"\n\n'

NOTATIONS = {
    "hh:mm:ss.ms": lambda time: f"00:00:{time / 1000:06.3f}",
    "ss.msec": lambda time: str(time / 1000),
    "msec": str,
    "PAL": lambda time: f"00:00:{time // 1000:02}:{time % 1000 // 40:02}",
}
CHOICES = [["hh:mm:ss.ms"], ["ss.msec"], ["msec"], ["ss.msec", "msec"], ["msec", "PAL"], list(NOTATIONS)]


def times(start, end, notations, durations=True):
    values = [start, end, end - start] if durations else [start, end]
    return [NOTATIONS[notation](value) for value in values for notation in notations]


def text_of(rows, separator="\t"):
    return "".join(separator.join(cells) + "\n" for cells in rows)


@pytest.mark.parametrize("notations", CHOICES, ids=str)
@pytest.mark.parametrize("participant", ["named", "empty", "left out"])
@pytest.mark.parametrize("separator", ["\t", ","])
def test_without_a_header(here, notations, participant, separator):
    rows = []
    for name, start, end, text in ROWS:
        names = {"named": [f"tx@{name}", name], "empty": [name, ""], "left out": [name]}[participant]
        rows.append([*names, *times(start, end, notations), text.replace("0", "none")])
    assert layers(ts.load(here("a.txt", MEDIA + text_of(rows, separator)))) == (EXPECTED, None)


@pytest.mark.parametrize("notations", [["hh:mm:ss.ms"], ["ss.msec"], ["ss.msec", "msec"]], ids=str)
def test_without_durations(here, notations):
    rows = [[name, "", *times(start, end, notations, durations=False), text + "."] for name, start, end, text in ROWS]
    assert layers(ts.load(here("a.txt", text_of(rows)))) == (EXPECTED, None)


def test_several_files_and_dependent_tiers(here):
    rows = [
        [tier, "", *times(start, end, ["msec"]), label, f"{recording}.eaf", f"/data/{recording}.eaf"]
        for recording in ("monday", "tuesday")
        for name, start, end, text in ROWS
        for tier, label in [(f"xds@{name}", "C"), (name, text + ".")]
    ]
    talks = ts.load_all(here("a.txt", text_of(rows)))
    assert {talk.name: layers(talk)[0] for talk in talks} == {"monday": EXPECTED, "tuesday": EXPECTED}


@pytest.mark.parametrize("notations", CHOICES, ids=str)
@pytest.mark.parametrize("titles", [("Begin Time", "End Time", "Duration"), ("Anfangszeit", "Endzeit", "Dauer")])
def test_a_column_for_each_tier(here, notations, titles):
    header = [f"{title} - {notation}" for title in titles for notation in notations] + ["Ann", "Bob", "gaze"]
    rows = [
        [*times(start, end, notations), *(text + "." if name == person else "" for person in EXPECTED), ""]
        for name, start, end, text in ROWS
    ]
    rows.append([*times(0, 9000, notations), "", "", "left"])
    assert layers(ts.load(here("a.txt", MEDIA + text_of([header, *rows])))) == (EXPECTED, None)


@pytest.mark.parametrize(
    "rows",
    [
        [["call", name, str(start / 1000), str(end / 1000), text] for name, start, end, text in ROWS],
        [["call", str(start / 1000), str(end / 1000), name] for name, start, end, _ in ROWS],
        [[name, "", str(start / 1000), str((end - start) / 1000), text] for name, start, end, text in ROWS],
        [[f"u{start}", str(start / 1000), str(end / 1000), text] for _, start, end, text in ROWS],
    ],
    ids=["recording and speaker", "recording first", "durations alone", "serial numbers"],
)
def test_other_tables_without_a_header_need_their_columns_named(here, rows):
    with pytest.raises(ts.InputError, match="--columns"):
        ts.load(here("a.txt", text_of(rows)))


def test_elans_titles_over_a_speaker_and_a_text(here):
    rows = [[*times(start, end, ["msec"], durations=False), name, text] for name, start, end, text in ROWS]
    path = here("a.txt", text_of([["Begin Time - msec", "End Time - msec", "Puhuja", "Puhe"], *rows]))
    with pytest.raises(ts.InputError, match="--columns speaker=3"):
        ts.load(path)
    assert layers(ts.load(path, columns="speaker=3")) == (EXPECTED, None)
