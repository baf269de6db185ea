"""Finding where a file keeps its speech: by a program's schema, by the user's `--columns`, or by its keys."""

from collections.abc import Iterator
from functools import cache

from turnscope.core.errors import InputError, listed, quoted
from turnscope.io.annotations.layout import Layout
from turnscope.io.formats.json.fields import TIME_ROLES, find_fields, has_times
from turnscope.io.formats.json.names import label_key
from turnscope.io.formats.json.records import ANY_KEY, Records, Sample, folded, joined
from turnscope.io.formats.json.schemas import SCHEMAS, TOP_LEVEL_SCHEMAS, UNKNOWN, Schema
from turnscope.io.formats.json.segments import find_words, first_records, given_fields

_UNFINISHED = {"error", "failed", "canceled", "cancelled", "queued", "pending", "created", "processing", "running"}
_OWN_RESULTS = "recording events.participant|recording findings"
"""The signs of turnscope's own `--json` output, whose events are not speech."""
_MAX_LISTS_IN_MESSAGE = 4
_MAX_KEYS_IN_MESSAGE = 12


def recognise(documents: list[object], layout: Layout) -> tuple[Records, Schema, list[str]]:
    """Return the records that a schema describes, that schema, and the paths of other lists that hold speech too."""
    root = Records(documents)
    sample = Sample(documents)
    if "rows" in layout.columns:
        records = root.at(layout.columns["rows"])
        if not _is_timed(records, layout):
            raise refusal(documents, f"nothing at {quoted(layout.columns['rows'])} has a start and an end")
        return records, UNKNOWN, []

    maps_times = any(role in layout.columns for role in TIME_ROLES)
    known = None if maps_times else _find_known(sample)
    if known is None or (known[1].is_loose and not _has_speakers(*known, layout)):
        candidates = [] if _fits(sample, _OWN_RESULTS) else list(_find_lists(sample, layout, maps_times))
        if candidates:
            return _choose(root, candidates, layout)
    if known:
        return _in_full(root, known[0]), known[1], []

    status = sample.first("status")
    if isinstance(status, str) and status.lower() in _UNFINISHED:
        raise InputError(f"holds no timed speech: the transcript's status is {quoted(status)}")
    cause = "no list has the keys of --columns" if layout.columns else "no list has a start, an end and a speaker"
    raise refusal(documents, f"not turnscope's JSON, nor that of a program it knows, and {cause}")


def refusal(documents: list[object], cause: str) -> InputError:
    """Add to a cause what the file holds, and the options that can map it."""
    root = Sample(documents)
    samples = [sample for level in root.survey() for sample in level if sample.keys]
    longest = sorted(samples, key=lambda sample: -len(sample.values))[:_MAX_LISTS_IN_MESSAGE]
    found = "; ".join(
        f"{quoted(sample.path) if sample.path else 'the top level'} has "
        + listed([spellings[0] for spellings in sample.keys.values()], _MAX_KEYS_IN_MESSAGE)
        for sample in longest
    )
    return InputError(
        f"{cause} ({found or 'it has no keys'}); say where they are with "
        "--columns rows=PATH,start=KEY,end=KEY,speaker=KEY, and what the times count with --time-unit"
    )


def _fits(sample: Sample, signs: str) -> bool:
    return any(keys <= sample.keys.keys() and all(map(sample.has, paths)) for keys, paths in _alternatives(signs))


@cache
def _alternatives(signs: str) -> list[tuple[set[str], list[str]]]:
    """Return the paths of each alternative, and their first keys, which rule most documents out at once."""
    alternatives = [paths.split() for paths in signs.split("|")]
    return [({folded(path.partition(".")[0]) for path in paths}, paths) for paths in alternatives]


def _find_known(root: Sample) -> tuple[Sample, Schema] | None:
    """Return the outermost documents of a known shape, which a client may have wrapped in objects of its own."""
    for level in root.survey():
        for schema in (*SCHEMAS, *TOP_LEVEL_SCHEMAS) if level == [root] else SCHEMAS:
            fitting = [sample for sample in level if _fits(sample, schema.signs)]
            if len(fitting) > 1:
                raise _ambiguity([first_records(sample, schema.segments).path for sample in fitting])
            if fitting:
                return fitting[0], schema
    return None


def _has_speakers(documents: Records, schema: Schema, layout: Layout) -> bool:
    given = given_fields(schema, layout)
    segments = first_records(documents, schema.segments)
    words = find_words(segments, schema, given)
    lists = [*(words or segments).lineage(), *([documents.at(schema.turns)] if schema.turns else [])]
    has_key = any("speaker" in find_fields(records, given) for records in lists)
    return has_key or label_key(segments, must_be_numbered=True) is not None


def _is_timed(records: Records, layout: Layout) -> bool:
    given = given_fields(UNKNOWN, layout)
    return has_times(find_fields(records, given)) or find_words(records, UNKNOWN, given) is not None


def _find_lists(root: Sample, layout: Layout, maps_times: bool) -> Iterator[Sample]:
    """Yield the records that have times and speakers, but not their words. Those that the user maps need no speaker."""
    words = set[Records | None]()
    for level in root.survey():
        for sample in level:
            if sample in words or not _is_timed(sample, layout):
                continue
            if maps_times or _has_speakers(sample, UNKNOWN, layout):
                words.add(find_words(sample, UNKNOWN, given_fields(UNKNOWN, layout)))
                yield sample


def _choose(root: Records, candidates: list[Sample], layout: Layout) -> tuple[Records, Schema, list[str]]:
    """Choose the list that cuts the talk most finely. Lists with the very same keys may be different recordings."""

    def size(sample: Sample) -> int:
        records = _in_full(root, sample)
        return len((find_words(records, UNKNOWN, given_fields(UNKNOWN, layout)) or records).values)

    best = max(candidates, key=size)
    others = [sample for sample in candidates if sample not in best.lineage() and best not in sample.lineage()]
    rivals = [sample for sample in others if sample.keys.keys() == best.keys.keys()]
    if not rivals or best.parent is None or best.step == "words":
        return _in_full(root, best), UNKNOWN, [sample.path for sample in others]
    if all(sample.parent is best.parent and isinstance(best.parent.first(sample.step), dict) for sample in rivals):
        return _in_full(root, best.parent).children(ANY_KEY), UNKNOWN, []  # each segment lies under its own id
    raise _ambiguity([sample.path for sample in (best, *rivals)])


def _ambiguity(paths: list[str]) -> InputError:
    keys = zip(*(path.split(".") for path in paths), strict=False)
    pattern = joined(*(alike[0] if len(set(alike)) == 1 else ANY_KEY for alike in keys))
    return InputError(
        f"holds speech in several lists, {listed(paths)}; choose one with --columns rows=PATH, or read them all with "
        f"rows={pattern}, and add recording=* if each is a recording"
    )


def _in_full(root: Records, sample: Records) -> Records:
    """Return all the records of which `sample` holds the first few."""
    return root if sample.parent is None else _in_full(root, sample.parent).children(sample.step)
