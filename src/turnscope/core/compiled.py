"""Compiling inner loops. Importing this module loads Numba, which takes half a second."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from numba import njit

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


def compiled[**Arguments, Value](function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Compile on first use, and keep the machine code on disk where any folder can be written."""
    try:
        return cast(Callable[Arguments, Value], njit(cache=True, nogil=True)(function))
    except RuntimeError:  # a read-only installation without a home folder, as in many containers
        return cast(Callable[Arguments, Value], njit(nogil=True)(function))
