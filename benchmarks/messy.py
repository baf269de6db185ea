"""What each kind of mess costs, against the same scene recorded cleanly: python -m benchmarks.messy [development]

Both are scored only where the mess leaves a participant audible. Also measures clocks and exported audio.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
import soxr

import turnscope as ts
from benchmarks.detection import pooled
from training.scenes import PEOPLE, SECONDS, scene
from turnscope.acoustics.spectrum import RATE
from turnscope.measures.detection_error import detection_error

WHOLE = ts.Spans([(0, SECONDS)])


@dataclass
class Mess:
    files: dict[str, np.ndarray]
    rates: dict[str, int] = field(default_factory=dict)
    audible: dict[str, ts.Spans] = field(default_factory=dict)
    clocks: dict[str, tuple[float, float]] = field(default_factory=dict)


def rates_and_lengths(mess: Mess, rng) -> None:
    for name, rate in zip(mess.files, (48_000, 8_000, 44_100, 22_050), strict=False):
        seconds = SECONDS if name == "ch1" else rng.uniform(60, SECONDS)
        mess.files[name] = soxr.resample(mess.files[name][: round(seconds * RATE)], RATE, rate)
        mess.rates[name], mess.audible[name] = rate, ts.Spans([(0, seconds)])


def apart_and_drifting(mess: Mess, rng) -> None:
    """The first track starts last, since nothing before it counts. The others begin with their own room noise."""
    for name in list(mess.files)[1:]:
        track, early, drift = mess.files[name], rng.uniform(0, 60), rng.choice([-1e-4, 1e-4])
        seconds = track.reshape(-1, RATE // 10)
        quiet = seconds[np.argsort(seconds.std(axis=1))[rng.integers(20, size=600)]].ravel()
        mess.files[name] = soxr.resample(np.append(quiet[: round(early * RATE)], track), RATE, RATE * (1 + drift))
        mess.clocks[name] = -early, drift


def one_starts_late(mess: Mess, rng) -> None:
    late = rng.uniform(0.03, 1) if rng.random() < 0.5 else rng.uniform(1, 40)
    mess.files["ch2"] = mess.files["ch2"][round(late * RATE) :]
    mess.audible["ch2"], mess.clocks["ch2"] = ts.Spans([(late, SECONDS)]), (late, 0)


def muted(mess: Mess, rng) -> None:
    for name in rng.choice(list(mess.files), 2, replace=False):
        start = rng.integers(SECONDS - 25)
        mess.files[name][start * RATE : (start + 25) * RATE] = 0
        mess.audible[name] = WHOLE - ts.Spans([(start, start + 25)])


def noise_gated(mess: Mess, rng) -> None:
    """Each gate opens 30 dB under its track's peaks, and holds for 0.2 s."""
    for track in mess.files.values():
        frames = track.reshape(-1, RATE // 100)
        level = frames.std(axis=1)
        opened = np.convolve(level > np.percentile(level, 99.5) / 31.6, np.ones(22))[1 : 1 + len(level)] > 0
        frames[~opened] = 0


def clipped(mess: Mess, rng) -> None:
    for track in mess.files.values():
        track[:] = (track / np.percentile(np.abs(track), 99)).clip(-1, 1)


def talker_without_a_microphone(mess: Mess, rng) -> None:
    if len(mess.files) > 2:
        del mess.files["ch2"]
        mess.audible["ch2"] = ts.Spans()


def mix_among_the_tracks(mess: Mess, rng) -> None:
    mess.files["mix"] = sum(track * rng.uniform(0.5, 1) for track in mess.files.values())


def stereo_files(mess: Mess, rng) -> None:
    for name in ("ch1", "ch2"):
        mess.files[name] = np.outer(mess.files[name], [1, rng.choice([0, 0.5, 1])])


CASES = (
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


def examined(mess: Mess, folder: Path) -> ts.Detection:
    for name, samples in mess.files.items():
        soundfile.write(folder / f"{name}.wav", samples, mess.rates.get(name, RATE), "FLOAT")
    return ts.examine([folder / f"{name}.wav" for name in mess.files])


def error(reference: ts.Conversation, found: ts.Conversation, audible: dict[str, ts.Spans]):
    truth, heard = (
        ts.Conversation({name: spans & audible.get(name, WHOLE) for name, spans in talk.speech.items()}, observed=WHOLE)
        for talk in (reference, found)
    )
    return detection_error(truth, heard)


def in_clips(item: ts.Scene, seconds: int) -> ts.Conversation:
    speech = defaultdict(list)
    for start in range(0, SECONDS, seconds):
        for name, spans in ts.detect(item.tracks[:, start * RATE : (start + seconds) * RATE], RATE).speech.items():
            speech[name] += [(start + a, start + b) for a, b in spans]
    return ts.Conversation(speech)


def exported(item: ts.Scene, found: ts.Detection, folder: Path) -> np.ndarray:
    """Seconds of wearers' speech and how many are kept whole; the energy of bleed elsewhere before and after.

    Elsewhere is where someone else speaks, and the wearer has not within 0.2 s either way.
    """
    totals, speech = np.zeros(4), item.reference.speech
    for name, before, path in zip(speech, item.tracks, found.export_audio(folder / "export"), strict=True):
        energies = [
            np.square(track).reshape(-1, RATE // 100).sum(axis=1) for track in (before, soundfile.read(path)[0])
        ]
        layers = {"own": speech[name], "bleed": ts.Spans.union(speech.values()) - speech[name].pad(0.2)}
        own, bleed = ts.Conversation(layers, observed=WHOLE).chronogram(0.01).speech
        totals += [
            own.sum(),
            (energies[1] >= 0.9 * energies[0])[own].sum(),
            *(energy[bleed].sum() / energies[0].sum() for energy in energies),
        ]
    return totals


def main(split: str = "test", count: int = 6) -> None:
    costs, offsets, drifts, exports, wrong = defaultdict(list), [], [], defaultdict(float), defaultdict(int)
    for number, (kind, index) in enumerate((kind, index) for kind in PEOPLE for index in range(count)):
        item, rng = scene(split, kind, index), np.random.default_rng(number)
        with TemporaryDirectory() as scratch:
            clean = examined(Mess(dict(zip(item.reference.participants, item.tracks, strict=True))), Path(scratch))
            exports[kind, "with coughs, keys and page turns"] += exported(item, clean, Path(scratch))
            plain = scene(split, kind, index, disturbances=0)
            exports[kind, "bleed alone"] += exported(plain, ts.examine(plain.tracks, RATE), Path(scratch))
            for case in CASES:
                case(mess := Mess(dict(zip(item.reference.participants, item.tracks.copy(), strict=True))), rng)
                found, name = examined(mess, Path(scratch)), case.__name__.replace("_", " ")
                costs[name].append([error(item.reference, one.conversation, mess.audible) for one in (clean, found)])
                wrong[name] += found.findings.left_out != ["mix"] * ("mix" in mess.files)
                for track, clock in found.findings.clocks.items():
                    if track in mess.clocks:
                        offsets.append(abs(clock.start - mess.clocks[track][0]))
                        drifts.append(abs(clock.drift - mess.clocks[track][1]))
                    else:
                        wrong[name] += bool(clock)
        usual = error(item.reference, clean.conversation, {})
        costs["clips of 5 s"].append([usual, error(item.reference, in_clips(item, 5), {})])
        for name, options in (("no bleed", {"bleed": 200}), ("a wearer who never speaks", {"silent": True})):
            other = scene(split, kind, index, **options)
            found = ts.examine(other.tracks, RATE)
            costs[name].append([usual, error(other.reference, found.conversation, {})])
            wrong[name] += sum(map(bool, found.findings.clocks.values())) + len(found.findings.left_out)

    print("| mess | clean, % | messy, % | cost | tracks wrongly shifted, kept or left out |\n|---|---|---|---|---|")
    for name, pairs in costs.items():
        before, after = (100 * pooled(errors).rate for errors in zip(*pairs, strict=True))
        print(f"| {name} | {before:.1f} | {after:.1f} | {after - before:.1f} | {wrong[name]} |")
    for name, values in (("start, ms", np.array(offsets) * 1e3), ("drift, ppm", np.array(drifts) * 1e6)):
        print(f"Error of {name}: median, 90th percentile and greatest", np.percentile(values, [50, 90, 100]).round(1))
    print("\n| exported | speech kept, % | bleed falls by, dB |\n|---|---|---|")
    for kind, (spoken, kept, before, after) in sorted(exports.items()):
        print(f"| {', '.join(kind)} | {100 * kept / spoken:.1f} | {10 * np.log10(before / (after + 1e-12)):.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
