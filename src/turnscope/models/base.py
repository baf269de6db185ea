"""What every model that can be saved has in common."""

from abc import ABC, abstractmethod
from os import PathLike
from pathlib import Path
from typing import ClassVar, Self

from turnscope.models import modelfile
from turnscope.models.modelfile import Arrays, Settings


class Model(ABC):
    """A model file holds a model's `kind`, its settings as JSON, and its parameters as arrays."""

    kind: ClassVar[str]
    """The name by which `models.registry` finds the class again. Stored files hold it, so it never changes."""

    @abstractmethod
    def stored(self) -> tuple[Settings, Arrays]:
        """What its model file holds."""

    @classmethod
    @abstractmethod
    def restore(cls, settings: Settings, arrays: Arrays) -> Self:
        """The model that gave these to `stored`. Raises `InputError` if they are damaged."""

    def check(self) -> None:  # noqa: B027
        """Raise `InputError` for damage that shows only in use. It is run on users' files, not on shipped ones."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file, which holds no code and opens in every later release.

        Args:
            path: The file to write, by convention with the extension `.npz`.
        """
        settings, arrays = self.stored()
        modelfile.write(Path(path), self.kind, settings, arrays)
