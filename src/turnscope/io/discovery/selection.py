"""What a user can say about which recordings to read, and which part of them."""

from collections.abc import Sequence
from os import PathLike

from msgspec import Struct

from turnscope.core.errors import InputError, quoted
from turnscope.io.annotations.layout import Columns, Layout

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
    channels: str | None = None
    align: str = "auto"
    columns: Columns | None = None
    time_unit: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.align not in ("auto", "on", "off"):
            raise InputError(f"align must be auto, on or off, not {quoted(str(self.align))}")

    @property
    def layout(self) -> Layout:
        return Layout.of(self.columns, self.time_unit, self.encoding)
