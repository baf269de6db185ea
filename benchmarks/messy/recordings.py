"""What each kind of mess costs, against the same scene recorded cleanly: python -m benchmarks.messy [development]

Both are scored only where the mess leaves a participant audible. Also measures clocks and exported audio.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr

import turnscope as ts
from benchmarks.detection import percent, print_header, print_row
from training.scenes import PEOPLE, SECONDS, scene
from turnscope.acoustics.spectrum import RATE
from turnscope.io.audio.clock import Clock
from turnscope.measures.detection_error import DetectionError, detection_error

WHOLE = ts.Spans([(0, SECONDS)])

_RATES = (48_000, 8_000, 44_100, 22_050)
_DRIFT = 1e-4
_LONGEST_HEAD_START_SECONDS = 60
_QUIET_TENTHS = 20
"""How many of a track's quietest tenths of a second its room noise is made of."""
_MUTE_SECONDS = 25
_FRAME_SAMPLES = RATE // 100
_GATE_PEAK_PERCENTILE = 99.5
_GATE_RATIO = 31.6  # 30 dB
_GATE_FRAMES = 22
_CLIP_PERCENTILE = 99
_CLIP_SECONDS = 5
_NO_BLEED_DB = 200
_WEARER_MARGIN_SECONDS = 0.2
_KEPT_ENERGY_FRACTION = 0.9
_EPSILON = 1e-12


@dataclass
class Mess:
    """A scene's tracks as files, which each kind of mess below changes in place."""

    files: dict[str, np.ndarray]
    rates: dict[str, int] = field(default_factory=dict)
    """The sample rates that are not 16 kHz."""
    audible: dict[str, ts.Spans] = field(default_factory=dict)
    """When each participant can be heard, if not throughout."""
    clocks: dict[str, Clock] = field(default_factory=dict)
    """The true clocks of the tracks that were shifted."""

    @classmethod
    def clean(cls, item: ts.Scene) -> Mess:
        return cls(dict(zip(item.reference.participants, item.tracks.copy(), strict=True)))

    def examine(self, folder: Path) -> ts.Detection:
        for name, samples in self.files.items():
            soundfile.write(folder / f"{name}.wav", samples, self.rates.get(name, RATE), "FLOAT")
        return ts.examine([folder / f"{name}.wav" for name in self.files])


def rates_and_lengths(mess: Mess, rng: np.random.Generator) -> None:
    for name, rate in zip(mess.files, _RATES, strict=False):
        seconds = SECONDS if name == "ch1" else rng.uniform(60, SECONDS)
        mess.files[name] = soxr.resample(mess.files[name][: round(seconds * RATE)], RATE, rate)
        mess.rates[name] = rate
        mess.audible[name] = ts.Spans([(0, seconds)])


def apart_and_drifting(mess: Mess, rng: np.random.Generator) -> None:
    """The first track starts last. The others begin with their own room noise."""
    for name, track in list(mess.files.items())[1:]:
        head_start = rng.uniform(0, _LONGEST_HEAD_START_SECONDS)
        drift = rng.choice([-_DRIFT, _DRIFT])
        tenths = track.reshape(-1, RATE // 10)
        quietest_first = np.argsort(tenths.std(axis=1))
        chosen = quietest_first[rng.integers(_QUIET_TENTHS, size=10 * _LONGEST_HEAD_START_SECONDS)]
        room_noise = tenths[chosen].ravel()[: round(head_start * RATE)]
        mess.files[name] = soxr.resample(np.append(room_noise, track), RATE, RATE * (1 + drift))
        mess.clocks[name] = Clock(-head_start, drift)


def one_starts_late(mess: Mess, rng: np.random.Generator) -> None:
    """Half the time the shift is under a second, where it could be an echo."""
    start = rng.uniform(0.03, 1) if rng.random() < 0.5 else rng.uniform(1, 40)
    mess.files["ch2"] = mess.files["ch2"][round(start * RATE) :]
    mess.audible["ch2"] = ts.Spans([(start, SECONDS)])
    mess.clocks["ch2"] = Clock(start)


def muted(mess: Mess, rng: np.random.Generator) -> None:
    for name in rng.choice(list(mess.files), 2, replace=False):
        start = rng.integers(SECONDS - _MUTE_SECONDS)
        end = start + _MUTE_SECONDS
        mess.files[name][start * RATE : end * RATE] = 0
        mess.audible[name] = WHOLE - ts.Spans([(start, end)])


def noise_gated(mess: Mess, rng: np.random.Generator) -> None:
    """Each gate opens 30 dB under its track's peaks, a frame early, and holds for 0.2 s."""
    for track in mess.files.values():
        frames = track.reshape(-1, _FRAME_SAMPLES)
        amplitudes = frames.std(axis=1)
        is_triggered = amplitudes > np.percentile(amplitudes, _GATE_PEAK_PERCENTILE) / _GATE_RATIO
        is_open = np.convolve(is_triggered, np.ones(_GATE_FRAMES))[1 : 1 + len(frames)] > 0
        frames[~is_open] = 0


def clipped(mess: Mess, rng: np.random.Generator) -> None:
    for track in mess.files.values():
        track[:] = (track / np.percentile(np.abs(track), _CLIP_PERCENTILE)).clip(-1, 1)


def talker_without_a_microphone(mess: Mess, rng: np.random.Generator) -> None:
    if len(mess.files) > 2:
        del mess.files["ch2"]
        mess.audible["ch2"] = ts.Spans()


def mix_among_the_tracks(mess: Mess, rng: np.random.Generator) -> None:
    mess.files["mix"] = sum(track * rng.uniform(0.5, 1) for track in mess.files.values())


def stereo_files(mess: Mess, rng: np.random.Generator) -> None:
    for name in ("ch1", "ch2"):
        right_gain = rng.choice([0, 0.5, 1])
        mess.files[name] = np.outer(mess.files[name], [1, right_gain])


MESSES = (
    rates_and_lengths,
    apart_and_drifting,
    one_starts_late,
    muted,
    noise_gated,
    clipped,
    talker_without_a_microphone,
    mix_among_the_tracks,
    stereo_files,
)
"""Each function's name is its row in the table."""


def audible_error(
    reference: ts.Conversation, detected: ts.Conversation, audible: dict[str, ts.Spans]
) -> DetectionError:
    def where_audible(talk: ts.Conversation) -> ts.Conversation:
        speech = {name: spans & audible.get(name, WHOLE) for name, spans in talk.speech.items()}
        return ts.Conversation(speech, observed=WHOLE)

    return detection_error(where_audible(reference), where_audible(detected))


def on_first_clock(detection: ts.Detection) -> ts.Conversation:
    """The detected speech in the time of the first track, which is the scene's."""
    first = detection.findings.clocks["ch1"].stretches()[0]
    speech = {
        name: [(max(first.own(start), 0), first.own(end)) for start, end in spans if end > first.start]
        for name, spans in detection.conversation.speech.items()
    }
    return ts.Conversation(speech, observed=WHOLE)


def detect_in_clips(item: ts.Scene, seconds: int) -> ts.Conversation:
    """Detect each clip of that length by itself, and join the results."""
    speech = defaultdict(list)
    for offset in range(0, SECONDS, seconds):
        clip = item.tracks[:, offset * RATE : (offset + seconds) * RATE]
        for name, spans in ts.detect(clip, RATE).speech.items():
            speech[name] += [(offset + start, offset + end) for start, end in spans]
    return ts.Conversation(speech)


@dataclass
class ExportScore:
    """How much of the wearers' speech exported audio keeps whole, and how much bleed it leaves."""

    speech_frames: int = 0
    kept_frames: int = 0
    bleed_before: float = 0.0
    """Summed over tracks, as a fraction of each track's energy."""
    bleed_after: float = 0.0

    def add(self, item: ts.Scene, detection: ts.Detection, folder: Path) -> None:
        """Bleed is where someone else speaks, and the wearer does not within 0.2 s either way."""
        speech = item.reference.speech
        anyone = ts.Spans.union(speech.values())
        paths = detection.export_audio(folder / "export")[: len(speech)]  # without unassigned speech
        for own, track, path in zip(speech.values(), item.tracks, paths, strict=True):
            layers = {"own": own, "bleed": anyone - own.pad(_WEARER_MARGIN_SECONDS)}
            is_own, is_bleed = ts.Conversation(layers, observed=WHOLE).chronogram(_FRAME_SAMPLES / RATE).speech
            before = _frame_energies(track)
            after = _frame_energies(soundfile.read(path)[0])
            self.speech_frames += int(is_own.sum())
            self.kept_frames += int((after >= _KEPT_ENERGY_FRACTION * before)[is_own].sum())
            self.bleed_before += float(before[is_bleed].sum() / before.sum())
            self.bleed_after += float(after[is_bleed].sum() / before.sum())


def _frame_energies(track: np.ndarray) -> np.ndarray:
    return np.square(track).reshape(-1, _FRAME_SAMPLES).sum(axis=1)


class Tally:
    """The measurements of all scenes so far."""

    def __init__(self) -> None:
        self.clean_errors = defaultdict(DetectionError)
        self.messy_errors = defaultdict(DetectionError)
        self.wrong_tracks = Counter()
        self.start_errors_ms = []
        self.drift_errors_ppm = []
        self.exports = defaultdict(ExportScore)

    def add_scene(self, split: str, kind: str, index: int, rng: np.random.Generator, folder: Path) -> None:
        item = scene(split, kind, index)
        clean = Mess.clean(item).examine(folder)
        self.exports[f"{kind}, with coughs, keys and page turns"].add(item, clean, folder)
        undisturbed = scene(split, kind, index, disturbances=0)
        self.exports[f"{kind}, bleed alone"].add(undisturbed, ts.examine(undisturbed.tracks, RATE), folder)

        for make_mess in MESSES:
            name = make_mess.__name__.replace("_", " ")
            mess = Mess.clean(item)
            make_mess(mess, rng)
            detection = mess.examine(folder)
            self.clean_errors[name] += audible_error(item.reference, clean.conversation, mess.audible)
            self.messy_errors[name] += audible_error(item.reference, on_first_clock(detection), mess.audible)
            self._add_findings(name, detection, mess)

        clean_error = audible_error(item.reference, clean.conversation, {})
        name = f"clips of {_CLIP_SECONDS} s"
        self.clean_errors[name] += clean_error
        self.messy_errors[name] += audible_error(item.reference, detect_in_clips(item, _CLIP_SECONDS), {})

        variants = {
            "no bleed": scene(split, kind, index, bleed=_NO_BLEED_DB),
            "a wearer who never speaks": scene(split, kind, index, silent=True),
        }
        for name, variant in variants.items():
            detection = ts.examine(variant.tracks, RATE)
            self.clean_errors[name] += clean_error
            self.messy_errors[name] += audible_error(variant.reference, detection.conversation, {})
            shifted = [clock for clock in detection.findings.clocks.values() if clock]
            self.wrong_tracks[name] += len(shifted) + len(detection.findings.left_out)

    def _add_findings(self, name: str, detection: ts.Detection, mess: Mess) -> None:
        expected_left_out = ["mix"] if "mix" in mess.files else []
        if detection.findings.left_out != expected_left_out:
            self.wrong_tracks[name] += 1
        to_first = detection.findings.clocks["ch1"].inverse()
        for track, common_clock in detection.findings.clocks.items():
            clock = to_first.then(common_clock)
            if track in mess.clocks:
                self.start_errors_ms.append(abs(clock.start - mess.clocks[track].start) * 1e3)
                self.drift_errors_ppm.append(abs(clock.drift - mess.clocks[track].drift) * 1e6)
            elif common_clock != detection.findings.clocks["ch1"]:
                self.wrong_tracks[name] += 1

    def print_tables(self) -> None:
        print_header("mess", "clean, %", "messy, %", "cost", "tracks wrongly shifted, kept or left out")
        for name, clean in self.clean_errors.items():
            messy = self.messy_errors[name]
            cost = messy.rate - clean.rate
            print_row(name, percent(clean.rate), percent(messy.rate), percent(cost), self.wrong_tracks[name])
        for name, errors in (("start, ms", self.start_errors_ms), ("drift, ppm", self.drift_errors_ppm)):
            percentiles = np.percentile(errors, [50, 90, 100]).round(1)
            print(f"Error of {name}: median, 90th percentile and greatest", percentiles)
        print()
        print_header("exported", "speech kept, %", "bleed falls by, dB")
        for name, score in sorted(self.exports.items()):
            fall_db = 10 * np.log10(score.bleed_before / (score.bleed_after + _EPSILON))
            print_row(name, percent(score.kept_frames / score.speech_frames), f"{fall_db:.1f}")


def main(split: str = "test", count: int = 6) -> None:
    tally = Tally()
    for seed, (kind, index) in enumerate(product(PEOPLE, range(count))):
        with TemporaryDirectory() as scratch:
            tally.add_scene(split, kind, index, np.random.default_rng(seed), Path(scratch))
    tally.print_tables()


if __name__ == "__main__":
    main(*sys.argv[1:])
