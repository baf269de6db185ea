"""What every reader is given: a file's text, and the user's choice of tiers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from turnscope.core.errors import InputError, listed, quoted
from turnscope.io.annotations.layout import Layout

MAX_TIERS_IN_MESSAGE = 40


@dataclass(frozen=True)
class TierChoice:
    """The user's `--tier` and `--laughter-tier`."""

    speech: tuple[str, ...] = ()
    """Names or globs of the tiers that hold speech."""
    laughter: tuple[str, ...] = ()
    """Names or globs of the tiers that hold laughter."""
    optional: bool = False
    """Whether a file with no such tier is read as if none had been chosen."""
    seen: dict[str, None] = field(default_factory=dict)
    """The tiers of all the files so far, as an ordered set. A name may be meant for another file of the recording."""

    @classmethod
    def of(cls, speech: str | Sequence[str], laughter: str | Sequence[str], optional: bool = False) -> TierChoice:
        """Make a choice from one pattern or several of each sort."""
        return cls(_as_tuple(speech), _as_tuple(laughter), optional)

    def restricted_to(self, names: list[str]) -> TierChoice:
        """Return the choice without the patterns that match none of `names`."""
        speech = tuple(pattern for pattern in self.speech if matching_names(pattern, names))
        laughter = tuple(pattern for pattern in self.laughter if matching_names(pattern, names))
        return TierChoice(speech, laughter)

    def check_all_matched(self) -> None:
        """Refuse a pattern that matched no tier of any file that was read."""
        names = list(self.seen)
        for pattern in (*self.speech, *self.laughter):
            if not matching_names(pattern, names):
                known = f"there are {listed(names, MAX_TIERS_IN_MESSAGE)}" if names else "this input has no tiers"
                raise InputError(f"no tier matches {quoted(pattern)}; {known}")


@dataclass(frozen=True)
class TimingFile:
    """A file that has been decoded, but not yet parsed."""

    path: Path
    text: str
    tiers: TierChoice = field(default_factory=TierChoice)
    layout: Layout = field(default_factory=Layout)


def matching_names(pattern: str, names: list[str]) -> list[str]:
    """Return the name that is exactly `pattern`, or else those that match it in any letter case or as a glob."""
    if pattern in names:
        return [pattern]
    folded = pattern.casefold()
    return [name for name in names if name.casefold() == folded or fnmatchcase(name.casefold(), folded)]


def plain_path(path: Path) -> Path:
    """Remove `.gz` from a path, so that its stem and suffix are those of what it holds."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _as_tuple(patterns: str | Sequence[str]) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else tuple(patterns)
