"""The report and the index in real Chromium, if one is on the path."""

import shutil
from pathlib import Path

import pytest
import soundfile
from helpers import RATE, render, taking_turns
from playwright.sync_api import sync_playwright
from talkers import meeting, meetings

import turnscope as ts

SPEECH_RGB = [0x1F, 0x5F, 0x8F]
LAUGHTER_RGB = [0xE6, 0x9F, 0]


@pytest.fixture(scope="module")
def browser():
    programs = list(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))))
    if not programs:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=programs[0], args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any error in the page or any request that leaves the disk."""
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    trouble = []

    def on_console(message):
        if message.type == "error":
            trouble.append(message.text)

    def on_request(request):
        if not request.url.startswith(("file:", "data:")):
            trouble.append(request.url)

    def open_file(path):
        page.goto(Path(path).absolute().as_uri())
        return page

    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", on_console)
    page.on("request", on_request)
    yield open_file
    page.close()
    assert not trouble


def settled(page, expression="[view.start, view.length]"):
    """The value of a JavaScript expression, once the page has been redrawn."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(expression)


def colour_at(page, seconds, row, down=0.5):
    """The canvas's colour at a time, at a fraction of the way `down` a participant's row."""
    place = f"across({1000 * seconds}), view.lanes[{row}].top + {down} * view.lanes[{row}].height"
    return settled(page, f"[...pen.getImageData({place}, 1, 1).data].slice(0, 3)")


@pytest.mark.parametrize("people", [2, 9, 21])
def test_it_draws_zooms_and_pans(visit, tmp_path, people):
    talk = meeting("<img src=x onerror=alert(1)>", ("slow", "brisk", "plain") * 7, 1, 900)[0]
    names = talk.participants[:people]
    speech = {name: talk.speech[name] for name in names}
    talk = ts.Conversation(speech, talk.name, laughter={name: talk.laughter[name] for name in names})
    page = visit(ts.analyze(talk).save(tmp_path))
    assert page.inner_text("h1") == talk.name
    assert page.locator("article").count() == people
    assert page.evaluate("document.documentElement.scrollWidth") <= 1200
    start, whole = settled(page)
    page.click("#in")
    assert settled(page) == pytest.approx([start + whole / 4, whole / 2])
    box = page.locator("canvas").bounding_box()
    page.mouse.move(600, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(500, box["y"] + 10, steps=4)
    page.mouse.up()
    assert settled(page)[0] == pytest.approx(start + whole / 4 + 100 * whole / 2 / page.evaluate("view.width"))
    page.keyboard.press("+")
    assert settled(page)[1] == pytest.approx(whole / 4)

    begins, ends = next(iter(talk.speech["p0"].select(talk.speech["p0"].lengths > 1)))
    page.evaluate(f"show({1000 * begins - 2000}, 10000)")
    assert colour_at(page, (begins + ends) / 2, 0) == SPEECH_RGB


def test_layers_switch_and_moments_lead_to_their_place(visit, tmp_path):
    talk = meeting("m", ("slow", "brisk", "plain"), 1, 900)[0]
    page = visit(ts.analyze(talk).save(tmp_path))
    button = page.locator("h3:text('Shared laughs') + ol button").first
    button.click()
    start, length = settled(page)
    laugh = float(button.get_attribute("data-end")) - 0.5
    assert start < 1000 * laugh < start + length < start + 30_000
    assert colour_at(page, laugh, 0, 0.1) == LAUGHTER_RGB
    page.uncheck("[name=laughter]")
    assert colour_at(page, laugh, 0, 0.1) != LAUGHTER_RGB
    page.uncheck("[name=surprise]")
    assert "surprise" not in settled(page, "view.lanes.map((lane) => lane.label)")
    page.check("[name=acts]")
    page.wait_for_selector("#act-key")
    nod = next(act for act in ts.classify(talk, "acts").acts if act.type == "b" and act.participant == "p0")
    assert "a backchannel" in page.evaluate(f"describe(view.lanes[0], {500 * (nod.start + nod.end)})")


@pytest.mark.parametrize(("audio", "players"), [("link", 2), ("embed", 1)])
def test_a_click_plays_from_there(visit, tmp_path, audio, players):
    paths = [tmp_path / "a #1.wav", tmp_path / "b?.flac"]
    for path, track in zip(paths, render(taking_turns(2, 20)), strict=True):
        soundfile.write(path, track, RATE)
    page = visit(ts.analyze(ts.load(paths)).save(tmp_path / "out", audio))
    page.locator("canvas").click(position={"x": page.evaluate("across(12000)"), "y": 10})
    for _ in range(100):
        times = page.evaluate("tracks.map(({ audio }) => audio.currentTime)")
        if min(times) > 12.2:
            break
        page.wait_for_timeout(50)
    assert len(times) == players
    assert all(12.2 < time < 15.8 for time in times)
    page.click("#play")
    assert settled(page, "tracks.every(({ audio }) => audio.paused)")


def test_an_analysis_shows_its_report_in_a_notebook(visit, tmp_path):
    (tmp_path / "cell.html").write_text(ts.analyze(taking_turns(2, 30))._repr_html_())
    frame = visit(tmp_path / "cell.html").frame_locator("iframe")
    assert frame.locator("canvas").is_visible()
    assert frame.locator("article").count() == 2


def test_the_index_sorts_and_leads_to_the_reports(visit, here):
    for talk, seconds in zip(meetings(3)[0], (90, 30, 60), strict=True):
        ts.save(talk.crop(0, seconds), f"in/{talk.name} #%.TextGrid")
    page = visit(ts.batch("in", "out", jobs=1).folder / "index.html")
    page.click("thead button:text('Length')")
    assert page.locator("tbody a").all_inner_texts() == ["m1 #%", "m2 #%", "m0 #%"]
    page.click("tbody a")
    assert page.inner_text("h1") == "m1 #%"
