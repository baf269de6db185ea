"""The times of Opus packets in an Ogg file with gaps, as WebRTC servers write one for each participant.

A page states only when it ends. Where in the page a gap lies has to be told from how the writer closes its pages.
"""

import av
import numpy as np
from numpy.typing import NDArray

from turnscope.io.audio import ogg
from turnscope.io.audio.byterange import Content
from turnscope.io.audio.ffmpeg.timeline import GAP_SECONDS, Packets, Times

_GRANULES_PER_SECOND = 48_000
_PRE_SKIP = slice(10, 12)
"""Where the header counts the samples that the encoder put before the sound (RFC 7845, section 5.1)."""
_SHORT_PAGE_RATIO = 0.9
_LONGEST_LEAD_SECONDS = 3600
"""A stream that seems to begin later than this has timestamps that were never meant to start at zero."""


def opus_times(packets: Packets, stream: av.AudioStream, content: Content, offset: int) -> Packets:
    """The packets at their times from the start of the recording. Their positions count from `offset` in the file."""
    firsts, page_ends = _page_ends(packets, content, offset)
    if not len(firsts):
        return packets
    counts = np.diff(firsts, append=len(packets.times))
    lengths = np.add.reduceat(packets.durations, firsts)
    gaps = np.diff(page_ends, prepend=0) - lengths
    has_gap = gaps > GAP_SECONDS
    usual_length = np.percentile(lengths, 75)
    is_short = lengths < usual_length - GAP_SECONDS
    is_overlong = lengths + gaps > usual_length + GAP_SECONDS

    # A late start may be a caller who was silent at first, or else the stream was cut out of a broadcast.
    is_from_zero = has_gap[1:].any() or (counts[0] > 1 and lengths[0] < _SHORT_PAGE_RATIO * usual_length)
    is_alone = len(stream.container.streams) == 1
    if is_alone and not (is_from_zero and 0 < gaps[0] < _LONGEST_LEAD_SECONDS):
        gaps[0] = 0
        has_gap[0] = False

    # Some writers begin a page after each gap. Others close a page with the packet that makes it long enough.
    begun_by_gap = np.sum(has_gap[1:] & is_short[:-1] & ~has_gap[:-1])
    closed_by_gap = np.sum(has_gap[:-1] & is_short[:-1] & np.append(True, ~is_short[:-2])[: len(firsts) - 1])
    is_by_ffmpeg = stream.metadata.get("encoder", "").startswith("Lav")
    closes_pages = closed_by_gap > begun_by_gap or (is_by_ffmpeg and not begun_by_gap)

    skips = np.zeros(len(packets.times))
    skips[firsts] = np.where(has_gap, 0, gaps)
    for page in np.flatnonzero(has_gap):
        first = firsts[page]
        count = counts[page]
        if count == 1 or (begun_by_gap and not closes_pages) or (page == 0 and not is_short[0]):
            place = 0
        elif closes_pages and is_overlong[page]:
            place = count - 1
        else:  # senders pause in silence, which makes the smallest packets
            place = int(packets.sizes[first : first + count].argmin())
        skips[first + place] += gaps[page]

    pre_skip = int.from_bytes((stream.codec_context.extradata or b"")[_PRE_SKIP], "little") / _GRANULES_PER_SECOND
    return packets._replace(times=np.cumsum(skips + packets.durations) - packets.durations - pre_skip)


def _page_ends(packets: Packets, content: Content, offset: int) -> tuple[NDArray[np.intp], Times]:
    """For each page on which packets end, the first of those packets, and the page's granule position in seconds."""
    starts = np.flatnonzero(np.diff(packets.positions, prepend=-1)).tolist()
    firsts = []
    granules = []
    first = 0
    for start, stop in zip(starts, [*starts[1:], len(packets.times)], strict=True):
        page = ogg.page_at(content, offset + int(packets.positions[start]))
        if page is None or page.granule < 0:
            continue
        next_first = stop if page.ends_its_packet else stop - 1
        if next_first > first:
            firsts.append(first)
            granules.append(page.granule)
            first = next_first
    return np.array(firsts, np.intp), np.array(granules) / _GRANULES_PER_SECOND
