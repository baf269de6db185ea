"""Model files: a NumPy `.npz` archive of numeric arrays and one JSON header. Loading one runs no code."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from turnscope.core.errors import InputError
from turnscope.core.limits import MAX_MODEL_BYTES
from turnscope.io.files import read_bytes
from turnscope.io.output import write_files

FORMAT_VERSION = 1

type Settings = dict[str, Any]
type Arrays = Mapping[str, NDArray[Any]]


class Header(msgspec.Struct, frozen=True):
    format_version: int
    kind: str
    settings: dict[str, Any]


def write(path: Path, kind: str, settings: Settings, arrays: Arrays) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
        header = msgspec.json.encode(Header(FORMAT_VERSION, kind, settings))
        archive.writestr(zipfile.ZipInfo("header.json"), header)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)
    write_files([(path, buffer.getvalue())])


def read(path: Path) -> tuple[Header, Arrays]:
    data = read_bytes(path, MAX_MODEL_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise InputError(f"the model unpacks to more than the limit of {MAX_MODEL_BYTES >> 20} MB", path)
            header = msgspec.json.decode(archive.read("header.json"), type=Header)
            if header.format_version != FORMAT_VERSION:
                raise InputError(f"model format version {header.format_version} needs a newer turnscope", path)
            return header, {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            }
    except InputError:
        raise
    except zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, MemoryError, RuntimeError:
        raise InputError("not a turnscope model file, or a damaged one", path) from None
