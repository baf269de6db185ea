"""Compiling inner loops. Importing this module loads Numba, which takes half a second."""

from collections.abc import Callable
from typing import cast

from numba import njit


def compiled[**Arguments, Value](function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Compile a function on its first call, and cache the machine code on disk if any folder can be written."""
    try:
        dispatcher = njit(cache=True, nogil=True)(function)
    except RuntimeError:  # a read-only installation without a home folder, as in many containers
        dispatcher = njit(nogil=True)(function)
    return cast(Callable[Arguments, Value], dispatcher)
