"""Putting a trained model into the package."""

from pathlib import Path
from tempfile import TemporaryDirectory

from turnscope.models.base import Model
from turnscope.models.registry import SHIPPED_FOLDER


def ship(stem: str, model: Model) -> None:
    """Replace the shipped model file of that stem. `save` alone would refuse, since it has no receipt for the file."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"{stem}.npz")
        model.save(path)
        (SHIPPED_FOLDER / path.name).write_bytes(path.read_bytes())
