"""The commands and scripts in the README and the guides run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib
import pytest
from helpers import render, taking_turns, write_audio
from talkers import as_csv, meeting, meetings

import turnscope as ts

matplotlib.use("agg")
ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *(f"docs/{name}.md" for name in ("batch", "labels", "people", "report"))]
PAGES += sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/guides/*.md"))


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Every file that the pages name."""
    folder, tracks = tmp_path_factory.mktemp("guides"), render(taking_turns(2, 25))
    calls = [f"{kind}-calls/{number}.wav" for kind in ("agent", "human") for number in (1, 2)]
    sounds = dict.fromkeys(["call.wav", *calls], tracks)
    for place in ("tracks", "season/1", "season/2"):
        sounds |= {f"{place}/host.wav": tracks[0], f"{place}/guest.wav": tracks[1]}
    for name, samples in sounds.items():
        write_audio(folder / name, samples)
    talks, roles = meetings(4)
    for number, talk in enumerate(talks):
        ts.save(talk, folder / f"meetings/{talk.name}.rttm")
        pair = ts.Conversation({"A": talk.speech["p0"], "B": talk.speech["p1"]})
        for place in ("corpus", ("remote", "in-person")[number % 2]):
            ts.save(pair, folder / f"{place}/pair0{number + 1}.TextGrid")
    ts.save(talks[0], folder / "meeting.rttm")
    (folder / "roles.csv").write_text(as_csv(roles))
    (folder / "acts.csv").write_text(as_csv(meeting("m0", [x.label for x in roles[:3]], 0)[1]["acts"], timed=True))
    (folder / "design.csv").write_text(dict(blocks("docs/guides/research.md"))["csv"])
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_a_page_can_be_followed(page, files, here, run):
    shutil.copytree(files, ".", dirs_exist_ok=True)
    steps = 0
    for language, text in blocks(page):
        if language == "python" and ">>>" not in text:
            exec(text, {})
        for line in re.findall(r"^turnscope (.*)", text, re.MULTILINE) if language == "sh" else ():
            status, _, err = run(*shlex.split(line, comments=True))
            assert status == 0, f"{line}: {err}"
            steps += 1
    assert steps or Path("meeting.pdf").exists()


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/**/*.md")):
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else ()
            slugs = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert not anchor or anchor in slugs, f"{page.name}: {path}#{anchor}"
