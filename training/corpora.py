"""Where the reference corpora are, and which parts of them shipped models may learn from."""

import os
import sys
from pathlib import Path

import turnscope as ts

_HELD_OUT_CONSULTATIONS = "day5"
"""PriMock57's recordings whose names start so are kept for development."""


def data_folder() -> Path:
    """Return the folder of reference data, or exit with advice if none is set."""
    if "TURNSCOPE_DATA" not in os.environ:
        sys.exit("Set TURNSCOPE_DATA to the reference data; docs/development.md gives its layout.")
    return Path(os.environ["TURNSCOPE_DATA"])


def icsi() -> ts.ICSI:
    """Open the ICSI Meeting Corpus."""
    return ts.ICSI(data_folder() / "corpora/icsi")


def ami_meetings(split: str) -> list[ts.Conversation]:
    """Load the AMI meetings of `training`, `development` or `unseen` from RTTM, within their UEM regions."""
    corpora = data_folder() / "corpora"
    names = ts.AMI(corpora / "ami").recordings(split)
    rttms = sorted((corpora / "ami-rttm/only_words/rttms").glob("*/*.rttm"), key=lambda path: path.name)
    uems = corpora / "ami-rttm/uems"
    return [ts.load(path, uem=uems / path.parent.name / f"{path.stem}.uem") for path in rttms if path.stem in names]


def human_talk(split: str) -> dict[str, list[ts.Conversation]]:
    """Load what shipped models may learn from (`training`) or be tuned on (`development`), by corpus."""
    ami = ts.AMI(data_folder() / "corpora/ami")
    ami_meetings = list(ami.conversations(split))
    consultations = ts.load_all(data_folder() / "corpora/primock57/transcripts")
    if split == "training":
        ami_meetings += ami.conversations("nonscenario")
        consultations = [talk for talk in consultations if not talk.name.startswith(_HELD_OUT_CONSULTATIONS)]
    else:
        consultations = [talk for talk in consultations if talk.name.startswith(_HELD_OUT_CONSULTATIONS)]
    return {"icsi": list(icsi().conversations(split)), "ami": ami_meetings, "primock57": consultations}
