"""The report's text and data, and how objects show in a notebook."""

import base64
import copy
import io
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import RATE, conversations, grid, render, taking_turns
from hypothesis import given, settings
from talkers import meeting

import turnscope as ts
from turnscope.labelling.results import Leader
from turnscope.report.wording import capped_probability, hedge_for

NASTY = "</title></script><script>alert(1)</script>\" onload='x' {{7*7}} $\\x$"


class Page(HTMLParser):
    """A page's `tags` with their attributes, its visible `text`, and the `data` for its script."""

    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if not self.tags:
            return
        tag, attributes = self.tags[-1]
        if attributes.get("id") == "data" and text.strip():
            self.data = json.loads(text)
        if tag not in ("style", "script"):
            self.text += text


def page(talk):
    return Page(ts.analyze(talk).to_html())


@settings(max_examples=50)
@given(conversations())
def test_the_chronogram_holds_every_talkspurt(talk):
    report = page(talk)
    drawn = [ts.Spans(np.reshape(row["speech"], (-1, 2)) / 1000) for row in report.data["rows"]]
    assert drawn == list(talk.talkspurts().values())
    assert bool(report.data["surprise"]) == (ts.perplexity(talk).perplexity is not None)
    assert not re.search(r"\b(None|nan|inf)\b", report.text)


def test_it_opens_with_what_happened():
    talk = ts.Conversation(
        {"Ann": [(0, 30), (41, 70)], "Bob": [(29, 40)], "Cid": []}, laughter={"Ann": [(40, 41)], "Bob": [(40, 42)]}
    )
    assert (
        "2 people talk over 70 seconds, and 1 more is never heard. Ann (84%) talks most, and Bob (16%) least. "
        "The floor changes hands twice. Laughter breaks out once, and is shared once."
    ) in page(talk).text


def test_names_stay_text_and_nothing_is_fetched():
    talk = ts.Conversation({NASTY: [(0, 3)], "B": [(2, 6)]}, NASTY)
    analysis = ts.analyze(talk)
    report = Page(analysis.to_html())
    assert NASTY in report.text
    assert report.data["rows"][0]["name"] == NASTY
    assert [tag for tag, _ in report.tags].count("script") == 2

    all_tags = list(report.tags)
    for shown_in_notebook in (talk, talk.chronogram(), analysis.stats, analysis, ts.classify(talk, "acts")):
        tags = Page(shown_in_notebook._repr_html_()).tags
        assert tags[0][0] in ("svg", "table", "iframe")
        assert "script" not in dict(tags)
        all_tags += tags
    assert not any({"src", "href", "onload"} & set(attributes) for _, attributes in all_tags)


@pytest.mark.parametrize(
    ("offset", "wording"),
    [
        (0.3, "typically after a gap of 0.3 s."),
        (0.01, "typically with no gap."),
        (-0.4, "typically with 0.4 s of overlap; in 100% of those the next person starts early."),
    ],
)
def test_it_says_how_the_floor_typically_passes(offset, wording):
    turns = [(turn * (30 + offset), turn * (30 + offset) + 30) for turn in range(6)]
    text = page(ts.Conversation({"A": turns[::2], "B": turns[1::2]})).text
    assert "2 people talk over 3 minutes. They share the talk about evenly." in text
    assert f"The floor changes hands 5 times, {wording}" in text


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
    acts = ts.labeller("acts").validation
    assert capped_probability(0.99, acts, "q") == acts.precision("q") < 0.6
    hot_spots = ts.labeller("hotspots").validations
    assert hedge_for(capped_probability(0.99, hot_spots["laughed speech"], "hot spot")) == "probably"
    assert hedge_for(capped_probability(0.99, hot_spots["speech"], "hot spot")) == "possibly"


def test_a_chair_is_named_only_when_the_model_is_sure():
    analysis = ts.analyze(meeting("m", ("slow", "brisk", "plain"), 0)[0])

    def report_with(leader):
        return copy.replace(analysis, explanation=copy.replace(analysis.explanation, leader=leader)).to_html()

    assert "like a chair" not in report_with(Leader("p1", 0.5))
    assert "p1 behaves most like a chair" in report_with(Leader("p1", 0.9))


def decode_embedded(address):
    return soundfile.read(io.BytesIO(base64.b64decode(address.partition(",")[2])))


def test_audio_is_linked_embedded_or_left_out(here):
    Path("take #1").mkdir()
    soundfile.write("take #1/a b.wav", render(taking_turns(2, 12)).T, RATE)
    analysis = ts.analyze(ts.load("take #1/a b.wav", start=4, end=9))

    def sources(audio):
        report = Page(analysis.save("out", audio).read_text())
        return [attributes["src"] for tag, attributes in report.tags if tag == "audio"], report.data["sounds"]

    assert sources("link") == (["./../take%20%231/a%20b.wav"], [[0, 0]])
    assert sources("none") == ([], [])
    (address,), clocks = sources("embed")
    sound, rate = decode_embedded(address)
    assert len(sound) / rate == pytest.approx(5, abs=0.02)
    assert sound.std() > 0.02
    assert clocks == [[4, 0]]


def test_embedded_audio_is_silent_where_nothing_was_observed(here):
    soundfile.write("call.wav", render(taking_turns(2, 12)).T, RATE)
    talk = ts.load("call.wav").crop(regions=[(1, 4), (7, 10)])
    (address,) = [
        attributes["src"] for tag, attributes in Page(ts.analyze(talk).to_html("embed")).tags if tag == "audio"
    ]
    sound, rate = decode_embedded(address)
    assert sound[: 3 * rate].std() > 0.02
    assert np.abs(sound[round(3.2 * rate) : round(5.8 * rate)]).max() < 1e-3
