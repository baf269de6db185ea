"""What a user can say about which recordings to read, and which part of them."""

from collections.abc import Sequence
from os import PathLike

from msgspec import Struct

type Patterns = str | Sequence[str]


class Selection(Struct, frozen=True, kw_only=True):
    """The options that `load_all` documents, as one value."""

    uem: str | PathLike[str] | None = None
    start: float | None = None
    end: float | None = None
    names: Sequence[str] | None = None
    recording: str | None = None
    tiers: Patterns = ()
    laughter_tiers: Patterns = ()
    split: str | None = None
