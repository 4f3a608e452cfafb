"""Detectors as bytes: NumPy arrays and JSON in a zip, never pickles. What is read back is checked."""

import io
import json
import math
import types
import typing
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
MAX_BYTES = 2 << 30
_MANIFEST = "manifest"


class PackingError(ValueError):
    """The bytes aren't what `pack` makes."""


def pack(value: object, *, compress: bool = False) -> bytes:
    """Any nest of dataclasses, sequences, plain values and arrays."""
    arrays: dict[str, Any] = {}

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            arrays[name := str(len(arrays))] = item.astype("<f4") if item.dtype.kind == "f" else item
            return name
        if isinstance(item, np.generic):
            return item.item()
        return {field.name: getattr(item, field.name) for field in fields(item)}

    manifest = np.frombuffer(json.dumps(value, default=plain).encode(), np.uint8)
    (np.savez_compressed if compress else np.savez)(buffer := io.BytesIO(), **{_MANIFEST: manifest, **arrays})
    return buffer.getvalue()


def unpack(data: bytes, kind: type[T]) -> T:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise PackingError(f"it unpacks to more than {MAX_BYTES >> 30} GB")
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            built: T = _build(json.loads(arrays[_MANIFEST].tobytes()), kind, arrays)
            return built
    except PackingError:
        raise
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        EOFError,
        MemoryError,
        RuntimeError,
        OverflowError,
    ) as error:
        raise PackingError("it is damaged, or holds something else") from error
    except (zipfile.BadZipFile, zlib.error) as error:
        raise PackingError("it is cut short, or another kind of file") from error


def _build(value: Any, kind: Any, arrays: Any) -> Any:
    inner = typing.get_args(kind)
    if isinstance(kind, types.UnionType):
        return None if value is None else _build(value, inner[0], arrays)
    if kind is np.ndarray:
        array = arrays[value]
        if array.dtype.kind not in "iuf" or not np.isfinite(array).all():
            raise ValueError(value)
        return array
    if is_dataclass(kind) and isinstance(kind, type):
        hints = typing.get_type_hints(kind)
        return kind(**{field.name: _build(value[field.name], hints[field.name], arrays) for field in fields(kind)})
    if container := typing.get_origin(kind):
        kinds = [inner[0]] * len(value) if container is list or inner[-1] is ... else inner
        return container(_build(item, its, arrays) for item, its in zip(value, kinds, strict=True))
    if not isinstance(value, int | float if kind is float else kind) or (kind is float and not math.isfinite(value)):
        raise TypeError(value)
    return value
