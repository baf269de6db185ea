"""Synthesise the example meeting that ships in the package: python -m training.demo_meeting

Needs `pip install piper-tts huggingface_hub`. Piper samples its speech, so each run gives a slightly
different meeting, with a reference to match.
"""

from typing import NamedTuple

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

import turnscope as ts
from turnscope.acoustics.spectrum import RATE
from turnscope.analysis.pipeline import DEMO
from turnscope.io.formats.nist import rttm
from turnscope.synthesis.scene import record
from turnscope.synthesis.sources import DrySource
from turnscope.synthesis.voices import FRAME_SAMPLES, FRAMES_PER_SECOND, Clip


class Voice(NamedTuple):
    """The voice of one track."""

    model: str
    """Its path in Piper's repository of voices, without an extension."""
    speed: float
    """The factor by which it is played faster, and so higher."""


VOICES = {
    "chair": Voice("en/en_GB/cori/high/en_GB-cori-high", speed=1.0),
    "designer": Voice("en/en_US/ljspeech/medium/en_US-ljspeech-medium", speed=1.0),
    "engineer": Voice("en/en_US/john/medium/en_US-john-medium", speed=1.0),
    "tester": Voice("en/en_US/john/medium/en_US-john-medium", speed=1.17),
}
SCRIPT = [
    ("chair", 0.8, "Right, let us begin. We have one thing to settle today, which is the kettle."),
    ("chair", 0.5, "Where are we with the new handle?"),
    ("designer", 0.3, "The second mould came back on Monday, and it feels much better in the hand."),
    ("chair", -1.6, "Good."),
    ("designer", 0.45, "We made the grip wider, and moved the switch to where your thumb already is."),
    ("tester", -2.0, "Right."),
    ("engineer", -0.7, "But that puts the wire right beside the steam vent."),
    ("designer", 0.15, "Only if we keep the old lid."),
    ("engineer", -0.25, "We have to keep the old lid, because we have already paid for nine thousand of them."),
    ("designer", -2.9, "Yes, but surely we could still"),
    ("chair", 0.6, "Has anyone actually boiled it?"),
    ("tester", 0.25, "I ran it two hundred times last week."),
    ("tester", 0.55, "The wire was fine, but the switch got warm after about ten boils in a row."),
    ("engineer", -2.4, "Okay."),
    ("chair", 0.2, "How warm are we talking about?"),
    ("tester", 0.7, "Forty degrees or so. You notice it, but it does not hurt."),
    ("designer", -0.4, "Then a small rib under the switch would send the steam the other way."),
    ("tester", -1.5, "Yeah."),
    ("engineer", 0.9, "That might work. I could print one tonight and have numbers by Thursday."),
    ("chair", -0.3, "Lovely, then we try the rib, and we meet again on Friday morning."),
    ("designer", -1.2, "Great."),
    ("engineer", 0.3, "See you all on Friday."),
]
"""Who speaks, when in seconds from the end of everything said so far, and what."""

ROOM = ts.Room("lapel", reverberation=0.35, bleed=15, noise=42, gains=3)
MAX_SECONDS = 120
CLOSING_SILENCE_FRAMES = 80
SHORT_LINE_FRAMES = 100
SHORT_LINE_DB = -4.5
"""Short lines are backchannels, which are said softly."""
OUTPUT_GAIN = 2
OPUS_COMPRESSION = 0.9


def load_piper(model: str) -> PiperVoice:
    """Download a voice's weights and settings, and load them."""
    weights = hf_hub_download("rhasspy/piper-voices", f"{model}.onnx")
    settings = hf_hub_download("rhasspy/piper-voices", f"{model}.onnx.json")
    return PiperVoice.load(weights, settings)


def synthesise(piper: PiperVoice, speed: float, text: str) -> Clip:
    """Say one line."""
    samples = np.concatenate([chunk.audio_float_array for chunk in piper.synthesize(text)])
    return Clip.from_samples(soxr.resample(samples, piper.config.sample_rate * speed, RATE))


def perform_script(sources: dict[str, DrySource]) -> int:
    """Lay each line into its speaker's source, and return the frame at which the last one ends."""
    pipers = {name: load_piper(voice.model) for name, voice in VOICES.items()}
    end = 0
    for name, offset, text in SCRIPT:
        line = synthesise(pipers[name], VOICES[name].speed, text)
        frames = line.active_range
        start = end + round(offset * FRAMES_PER_SECOND)
        level = SHORT_LINE_DB if len(frames) < SHORT_LINE_FRAMES else 0
        sources[name].put(start, line, frames.start, len(frames), level, ts.Behaviour.SPEECH)
        end = max(end, start + len(frames))
    return end


def main() -> None:
    rng = np.random.default_rng(0)
    sources = {name: DrySource(MAX_SECONDS, rng) for name in VOICES}
    frame_count = perform_script(sources) + CLOSING_SILENCE_FRAMES

    tracks = record(rng, list(sources.values()), ROOM)[:, : frame_count * FRAME_SAMPLES]
    for name, track in zip(VOICES, tracks, strict=True):
        path = DEMO / "demo" / f"{name}.opus"
        soundfile.write(path, OUTPUT_GAIN * track, RATE, "OPUS", format="OGG", compression_level=OPUS_COMPRESSION)
    speech = {name: source.spans(ts.Behaviour.SPEECH) for name, source in sources.items()}
    (DEMO / "demo.rttm").write_text(rttm.render(ts.Conversation(speech, "demo")))


if __name__ == "__main__":
    main()
