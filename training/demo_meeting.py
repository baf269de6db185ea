"""Synthesise the example meeting that ships in the package: python -m training.demo_meeting

Needs `pip install piper-tts huggingface_hub`. Piper samples its speech, so each run gives a slightly
different meeting, with a reference to match.
"""

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

import turnscope as ts
from turnscope.acoustics.spectrum import RATE
from turnscope.analysis.pipeline import DEMO
from turnscope.io.formats import rttm
from turnscope.synthesis.laying import DrySource
from turnscope.synthesis.scene import record
from turnscope.synthesis.voices import TICK_SAMPLES, Clip

# For each track: a Piper voice, and a change of pitch and speed.
VOICES = {
    "chair": ("en/en_GB/cori/high/en_GB-cori-high", 1.0),
    "designer": ("en/en_US/ljspeech/medium/en_US-ljspeech-medium", 1.0),
    "engineer": ("en/en_US/john/medium/en_US-john-medium", 1.0),
    "tester": ("en/en_US/john/medium/en_US-john-medium", 1.17),
}
# Who, when in seconds from the end of everything said so far, and what.
SCRIPT = [
    ("chair", 0.8, "Right, let us begin. We have one thing to settle today, which is the kettle."),
    ("chair", 0.5, "Where are we with the new handle?"),
    ("designer", 0.3, "The second mould came back on Monday, and it feels much better in the hand."),
    ("chair", -1.6, "Good."),
    ("designer", 0.45, "We made the grip wider, and moved the switch to where your thumb already is."),
    ("tester", -2.0, "Right."),
    ("engineer", -0.7, "But that puts the wire right beside the steam vent."),
    ("designer", 0.15, "Only if we keep the old lid."),
    (
        "engineer",
        -0.25,
        "We have to keep the old lid, because we have already paid for nine thousand of them.",
    ),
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


def say(voice: PiperVoice, pitch: float, text: str) -> Clip:
    samples = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    return Clip.of(soxr.resample(samples, voice.config.sample_rate * pitch, RATE))


def piper(name: str) -> PiperVoice:
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json")))


def main() -> None:
    rng = np.random.default_rng(0)
    voices = {name: piper(model) for name, (model, _) in VOICES.items()}
    mouths, end = {name: DrySource(120, rng) for name in VOICES}, 0
    for name, offset, text in SCRIPT:
        line = say(voices[name], VOICES[name][1], text)
        first, last = np.flatnonzero(line.active)[[0, -1]]
        at, length = end + round(offset * 100), last + 1 - first
        mouths[name].put(at, line, first, length, -4.5 * (length < 100), ts.Behaviour.SPEECH)
        end = max(end, at + length)

    tracks = record(rng, list(mouths.values()), ts.Room("lapel", reverberation=0.35, bleed=15, noise=42, gains=3))
    for name, track in zip(VOICES, tracks[:, : (end + 80) * TICK_SAMPLES], strict=True):
        soundfile.write(DEMO / "demo" / f"{name}.opus", 2 * track, RATE, "OPUS", format="OGG", compression_level=0.9)
    reference = ts.Conversation({name: mouth.spans(ts.Behaviour.SPEECH) for name, mouth in mouths.items()}, "demo")
    (DEMO / "demo.rttm").write_text(rttm.render(reference))


if __name__ == "__main__":
    main()
