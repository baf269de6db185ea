"""Files with each kind of container fault, made from bursts of tone whose times are known."""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from io import BytesIO
from itertools import batched, pairwise

import av
import numpy as np
import soundfile

from turnscope.io.audio.ogg import checksum

SECONDS = 12
RATE = 16_000
"""The rate of the files that libsndfile writes."""
PARTS = ((0, 4), (4, 8), (8, 12))
"""Where a recording is cut to be joined again, in seconds."""

_BURST_SECONDS = 0.4
_TONE_HZ = 1000
_OPUS_PACKET_SAMPLES = 960


@dataclass(frozen=True)
class Signal:
    """A burst in most seconds, and two long silences."""

    onsets: np.ndarray

    @classmethod
    def random(cls, seed: int) -> Signal:
        seconds = np.array([0, 1, 2, 5, 6, 7, 10, 11])
        return cls(seconds + np.random.default_rng(seed).uniform(0.15, 0.45, len(seconds)))

    def samples(self, rate: int, start: float = 0, end: float = SECONDS) -> np.ndarray:
        time = np.arange(round(start * rate), round(end * rate)) / rate
        since_onset = time - self.onsets[self.onsets.searchsorted(time, "right") - 1]
        is_sounding = (since_onset >= 0) & (since_onset < _BURST_SECONDS)
        return (0.3 * np.sin(2 * np.pi * _TONE_HZ * time) * is_sounding).astype(np.float32)

    def is_sent(self, time: float) -> bool:
        """Whether a caller who is muted during the long silences sends anything at this time."""
        return not any(a + 0.6 < time < b - 0.04 for a, b in pairwise(self.onsets) if b - a > 2)

    def timing_error(self, samples: np.ndarray, rate: int) -> float:
        """How far the worst burst is from its time, in seconds. It is infinite if one is missing or split."""
        loud = np.flatnonzero(np.abs(samples) > 0.1) / rate
        found = loud[np.diff(loud, prepend=-1) > 0.1]
        return float(np.abs(found - self.onsets).max()) if len(found) == len(self.onsets) else np.inf


def encoded(
    samples: np.ndarray,
    container_format: str,
    codec: str,
    rate: int = 48_000,
    layout: str = "mono",
    start: float = 0,
    is_sent: Callable[[float], bool] = lambda time: True,
    options: dict[str, str] | None = None,
) -> bytes:
    """A file that FFmpeg writes, whose timestamps begin at `start`."""
    file = BytesIO()
    with av.open(file, "w", container_format, container_options=options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        container.start_encoding()
        planes = np.tile(samples, (av.AudioLayout(layout).nb_channels, 1))
        frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
        frame.rate, frame.pts, frame.time_base = rate, round(start * rate), Fraction(1, rate)
        packets = [*stream.encode(frame), *stream.encode(None)]
        container.mux([packet for packet in packets if is_sent(float(packet.pts * packet.time_base))])
    return file.getvalue()


def written(samples: np.ndarray, file_format: str, subtype: str | None = None, rate: int = RATE) -> bytes:
    """A file that libsndfile writes."""
    file = BytesIO()
    soundfile.write(file, samples, rate, subtype, format=file_format)
    return file.getvalue()


def ogg_page(packets: Sequence[bytes], granule: int, number: int, flags: int = 0) -> bytes:
    segments = b"".join(b"\xff" * (len(packet) // 255) + bytes([len(packet) % 255]) for packet in packets)
    head = struct.pack("<4sxBqII", b"OggS", flags, granule, 7, number)
    rest = bytes([len(segments)]) + segments + b"".join(packets)
    return head + checksum(head + bytes(4) + rest) + rest


def webrtc_opus(signal: Signal, packets_per_page: int, first_granule: int = 0, is_closed: bool = True) -> bytes:
    """Ogg Opus as a conference server writes it, with a new page after each gap."""
    with av.open(BytesIO(encoded(signal.samples(48_000), "ogg", "libopus"))) as container:
        header = container.streams.audio[0].codec_context.extradata
        packets = [bytes(packet) for packet in container.demux() if packet.size]
    sent = np.array([number for number in range(len(packets)) if signal.is_sent(number / 50)])
    runs = np.split(sent, np.flatnonzero(np.diff(sent) > 1) + 1)
    groups = [group for run in runs for group in batched(run.tolist(), packets_per_page, strict=False)]
    pages = [ogg_page([header], 0, 0, flags=2), ogg_page([b"OpusTags" + bytes(8)], 0, 1)]
    for group in groups:
        granule = first_granule + (group[-1] + 1) * _OPUS_PACKET_SAMPLES
        flags = 4 if group is groups[-1] and is_closed else 0
        pages.append(ogg_page([packets[number] for number in group], granule, len(pages), flags))
    return b"".join(pages)


def joined(signal: Signal, container_format: str, codec: str, *settings: dict) -> bytes:
    """Three files end to end, each with its own arguments of `encoded`."""
    files = []
    for (start, end), setting in zip(PARTS, settings or [{}] * len(PARTS), strict=True):
        samples = signal.samples(setting.get("rate", 48_000), start, end)
        files.append(encoded(samples, container_format, codec, **setting))
    return b"".join(files)


def with_stated_size(wav: bytes, share: float) -> bytes:
    """A WAV file whose header was last saved when it had this share of its samples."""
    start = wav.index(b"data") + 8
    size = int((len(wav) - start) * share) // 12 * 12
    return b"RIFF" + struct.pack("<I", start - 8 + size) + wav[8 : start - 4] + struct.pack("<I", size) + wav[start:]


def with_cover(mp3: bytes) -> bytes:
    """An MP3 behind a tag with a picture, whose bytes look like frames here and there."""
    picture = np.random.default_rng(0).bytes(2**16)
    frame = b"APIC" + struct.pack(">IH", len(picture), 0) + picture
    return b"ID3\3\0\0" + bytes(len(frame) >> shift & 0x7F for shift in (21, 14, 7, 0)) + frame + mp3


def zeroed(file: bytes, share: float = 0.1) -> bytes:
    """A file in which this share of the bytes, from the middle on, was lost."""
    middle, size = len(file) // 2, int(len(file) * share)
    return file[:middle] + bytes(size) + file[middle + size :]


def _parts(signal: Signal) -> Iterable[np.ndarray]:
    return (signal.samples(RATE, start, end) for start, end in PARTS)


_CHANGES = ({"rate": 22_050}, {"rate": 48_000, "layout": "stereo"}, {"rate": 16_000})

type Maker = Callable[[Signal], bytes]

FAULTS: dict[str, tuple[str, Maker]] = {
    "Opus with gaps, a packet to a page": (".ogg", lambda s: webrtc_opus(s, 1)),
    "Opus with gaps, long pages": (".opus", lambda s: webrtc_opus(s, 50)),
    "Opus with gaps, from an RTP clock": (".opus", lambda s: webrtc_opus(s, 1, 3_000_000_000, is_closed=False)),
    "Opus with gaps, by FFmpeg": (".opus", lambda s: encoded(s.samples(48_000), "ogg", "libopus", is_sent=s.is_sent)),
    "WebM with gaps": (".webm", lambda s: encoded(s.samples(48_000), "webm", "libopus", is_sent=s.is_sent)),
    "MP4 with gaps": (".m4a", lambda s: encoded(s.samples(48_000), "mp4", "aac", is_sent=s.is_sent)),
    "MPEG-TS with gaps": (".ts", lambda s: encoded(s.samples(48_000), "mpegts", "mp2", is_sent=s.is_sent)),
    "chained Opus": (".opus", lambda s: joined(s, "ogg", "libopus", {}, {"layout": "stereo"}, {})),
    "chained Vorbis": (".ogg", lambda s: b"".join(written(part, "OGG") for part in _parts(s))),
    "joined MP3": (".mp3", lambda s: b"".join(written(part, "MP3") for part in _parts(s))),
    "joined MP3, with covers": (".mp3", lambda s: b"".join(with_cover(written(part, "MP3")) for part in _parts(s))),
    "joined MP3, rate and channels change": (".mp3", lambda s: joined(s, "mp3", "libmp3lame", *_CHANGES)),
    "joined WAV": (".wav", lambda s: b"".join(written(part, "WAV") for part in _parts(s))),
    "joined WebM": (".webm", lambda s: joined(s, "webm", "libopus")),
    "AAC, rate and channels change": (".aac", lambda s: joined(s, "adts", "aac", *_CHANGES)),
    "MPEG-TS, timestamps restart": (".ts", lambda s: joined(s, "mpegts", "aac")),
    "MPEG-TS, timestamps leap": (".m2ts", lambda s: joined(s, "mpegts", "mp2", {"start": 900}, {}, {"start": 5000})),
    "MPEG-TS, rate and channels change": (".mts", lambda s: joined(s, "mpegts", "aac", *_CHANGES)),
    "WAV with a length of zero": (".wav", lambda s: with_stated_size(written(s.samples(RATE), "WAV"), 0)),
    "WAV with a stale length": (".wav", lambda s: with_stated_size(written(s.samples(RATE), "WAV", "PCM_24"), 0.2)),
    "ADPCM with a stale length": (".wav", lambda s: with_stated_size(written(s.samples(RATE), "WAV", "MS_ADPCM"), 0.2)),
    "RF64": (".wav", lambda s: written(s.samples(RATE), "RF64")),
    "RF64 with a length of zero": (".wav", lambda s: (f := written(s.samples(RATE), "RF64"))[:20] + bytes(24) + f[44:]),
    "MP3 inside WAV": (".wav", lambda s: encoded(s.samples(48_000), "wav", "libmp3lame")),
    "G.722 inside WAV": (".wav", lambda s: encoded(s.samples(RATE), "wav", "g722", RATE)),
    "Ogg FLAC": (".oga", lambda s: encoded(s.samples(48_000), "ogg", "flac")),
    "MP4 named .wav": (".wav", lambda s: encoded(s.samples(48_000), "mp4", "aac")),
    "WebM named .mp3": (".mp3", lambda s: encoded(s.samples(48_000), "webm", "libopus")),
    "WAV named .m4a": (".m4a", lambda s: written(s.samples(RATE), "WAV")),
}  # fmt: skip
"""For each kind of fault, the file's extension and how it is made."""
