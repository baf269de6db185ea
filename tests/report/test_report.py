"""The report's text and data, the figures, and how objects show in a notebook."""

import base64
import io
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import matplotlib
import msgspec
import numpy as np
import pytest
import soundfile
from helpers import RATE, conversations, grid, render, taking_turns
from hypothesis import given, settings
from talkers import meeting

import turnscope as ts
from turnscope.analysis.plotting import FIGURES
from turnscope.labelling.results import Leader
from turnscope.report.wording import credence, firmness

matplotlib.use("agg")
NASTY = "</title></script><script>alert(1)</script>\" onload='x' {{7*7}} $\\x$"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.tags and self.tags[-1][1].get("id") == "data" and text.strip():
            self.data = json.loads(text)
        self.text += text if self.tags and self.tags[-1][0] not in ("style", "script") else ""


def page(talk):
    return Page(ts.analyze(talk).to_html())


@settings(max_examples=50)
@given(conversations())
def test_the_chronogram_holds_every_talkspurt(talk):
    found = page(talk)
    drawn = [ts.Spans(np.reshape(row["speech"], (-1, 2)) / 1000) for row in found.data["rows"]]
    assert drawn == list(talk.talkspurts().values())
    assert bool(found.data["surprise"]) == (ts.perplexity(talk).perplexity is not None)
    assert not re.search(r"\b(None|nan|inf)\b", found.text)


def test_it_opens_with_what_happened():
    talk = ts.Conversation(
        {"Ann": [(0, 30), (41, 70)], "Bob": [(29, 40)], "Cid": []}, laughter={"Ann": [(40, 41)], "Bob": [(40, 42)]}
    )
    assert (
        "2 people talk over 70 seconds, and 1 more never does. Ann (84%) talks most, and Bob (16%) least. "
        "The floor changes hands twice. Laughter breaks out once, and is shared once."
    ) in page(talk).text


def test_names_stay_text_and_nothing_is_fetched():
    analysis = ts.analyze(talk := ts.Conversation({NASTY: [(0, 3)], "B": [(2, 6)]}, NASTY))
    found = Page(analysis.to_html())
    assert (NASTY in found.text, found.data["rows"][0]["name"]) == (True, NASTY)
    assert [tag for tag, _ in found.tags].count("script") == 2
    for thing in (talk, talk.chronogram(), analysis.stats, analysis, ts.classify(talk, "acts")):
        found.tags += (tags := Page(thing._repr_html_()).tags)
        assert tags[0][0] in ("svg", "table", "iframe")
        assert "script" not in dict(tags)
    assert not any({"src", "href", "onload"} & set(attributes) for _, attributes in found.tags)


def test_what_the_input_cannot_show_is_said():
    text = page(ts.Conversation({"A": [(0, 3)], "B": [(4, 6)]})).text
    assert "Laughter is not available" in text
    assert "overlap measures are not available" in text
    assert "Overlaps started" not in text


def test_no_word_of_a_transcript_is_in_any_output(here):
    here("in/talk.TextGrid", grid({"A": [(0, 3, "zebra crossing")], "B": [(2, 6, "zebra [laughs]")]}))
    ts.batch("in", "out")
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert len(files) > 20
    assert not any(b"zebra" in path.read_bytes() for path in files)


def test_guesses_are_worded_by_their_measured_precision():
    acts, spots = ts.labeller("acts").validation, ts.labeller("hotspots").validations
    assert credence(0.99, acts, "q") == acts.precision("q") < 0.6
    assert [firmness(credence(0.99, spots[kind], "hot spot")) for kind in ("laughed speech", "speech")] == [
        "probably",
        "possibly",
    ]
    analysis = ts.analyze(meeting("m", ("slow", "brisk", "plain"), 0)[0])
    for p, said in ((0.5, False), (0.9, True)):
        vars(analysis)["explanation"] = msgspec.structs.replace(analysis.explanation, leader=Leader("p1", p))
        assert ("p1 behaves most like a chair" in analysis.to_html()) == ("like a chair" in analysis.to_html()) == said


def test_audio_is_linked_embedded_or_left_out(here):
    Path("take #1").mkdir()
    soundfile.write("take #1/a b.wav", render(taking_turns(2, 12)).T, RATE)
    analysis = ts.analyze(ts.load("take #1/a b.wav", start=4, end=9))

    def sources(audio):
        found = Page(analysis.save("out", audio).read_text())
        return [attributes["src"] for tag, attributes in found.tags if tag == "audio"], found.data["sounds"]

    assert sources("link") == (["./../take%20%231/a%20b.wav"], [[0, 0]])
    assert sources("none") == ([], [])
    (address,), clocks = sources("embed")
    sound, rate = soundfile.read(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    assert (len(sound) / rate, clocks, sound.std() > 0.02) == (pytest.approx(5, abs=0.02), [[4, 0]], True)


@pytest.mark.parametrize("figure", FIGURES)
def test_each_figure_draws_even_without_much_to_show(figure):
    talk = meeting("m", ("slow", "brisk", "plain"), 0)[0]
    odd = ts.Conversation({NASTY: [(0, 3)], "B": []})
    for source in (talk, ts.analyze(odd)):
        ax = ts.plot(source, figure, layers=("laughter", "acts"))
        ax.figure.savefig(io.BytesIO(), format="svg")
        assert ax.get_xlabel()
        matplotlib.pyplot.close(ax.figure)


def test_the_figure_shows_the_chosen_part():
    ax = ts.plot(ts.Conversation({"A": [(0, 3), (20, 22)], "B": [(2, 6)]}), start=1, end=10)
    assert (ax.get_xlim(), [label.get_text() for label in ax.get_yticklabels()]) == ((1, 10), ["A", "B"])
    assert [path.vertices[:2, 0].tolist() for path in ax.collections[0].get_paths()] == [[0, 3], [2, 6]]
