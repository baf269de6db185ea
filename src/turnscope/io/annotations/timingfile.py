"""What every reader is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from turnscope.core.errors import InputError, listed, quoted


@dataclass(frozen=True)
class TierChoice:
    """The user's `--tier` and `--laughter-tier`: names or globs."""

    speech: tuple[str, ...] = ()
    laughter: tuple[str, ...] = ()
    optional: bool = False
    """Whether a file with no such tier is read as if none had been chosen."""
    seen: dict[str, None] = field(default_factory=dict)
    """The tiers of all the files so far: a name may be meant for another file of the same recording."""

    @classmethod
    def of(cls, speech: str | Sequence[str], laughter: str | Sequence[str], optional: bool = False) -> TierChoice:
        first, second = ((given,) if isinstance(given, str) else tuple(given) for given in (speech, laughter))
        return cls(first, second, optional)

    @staticmethod
    def matches(pattern: str, names: list[str]) -> list[str]:
        if pattern in names:
            return [pattern]
        folded = pattern.casefold()
        return [name for name in names if name.casefold() == folded or fnmatchcase(name.casefold(), folded)]

    def check_all_matched(self) -> None:
        for pattern in (*self.speech, *self.laughter):
            if not self.matches(pattern, list(self.seen)):
                known = f"there are {listed(list(self.seen), most=40)}" if self.seen else "this input has no tiers"
                raise InputError(f"no tier matches {quoted(pattern)}; {known}")


@dataclass(frozen=True)
class TimingFile:
    path: Path
    text: str
    tiers: TierChoice = field(default_factory=TierChoice)


def plain_path(path: Path) -> Path:
    """A path without `.gz`, so that its stem and suffix are those of what it holds."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path
