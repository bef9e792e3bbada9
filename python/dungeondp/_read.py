"""The records of files in any format that the command reads."""

import json
import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from . import _native

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass
class Reading:
    """The command's reading options, as the native reader takes them."""

    format: str | None = None
    field: str | None = None
    id: str | None = None
    where: Sequence[str] = ()
    header: bool | None = None
    index: bool | None = None
    one_grid: bool = False
    decimal: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.where, str):
            self.where = [self.where]


def existing(paths: PathLike | Sequence[PathLike]) -> list[str]:
    """One path or several, as a list. One that is not there raises FileNotFoundError, as with `open`."""
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    for name in names:
        if name != "-":
            os.stat(name)
    return names


def read(
    path: PathLike | Sequence[PathLike],
    *,
    format: str | None = None,
    field: str | None = None,
    id: str | None = None,
    where: str | Sequence[str] = (),
    header: bool | None = None,
    index: bool | None = None,
    one_grid: bool = False,
    decimal: Literal["point", "comma"] | None = None,
    errors: Literal["raise", "warn"] = "raise",
) -> Iterator[dict[str, Any]]:
    """Yields each record of a file, folder or zip archive as a dict: its `id`, its `grid` and its other fields.

    The options are the command's, with `format` for `--from`. A bad record raises ValueError, which names its place;
    with `errors="warn"` that is a warning, and reading goes on. A damaged file raises OSError.
    """
    if errors not in ("raise", "warn"):
        raise ValueError(f'errors is "raise" or "warn", not {errors!r}')
    reader = _native.Reader(existing(path), Reading(format, field, id, where, header, index, one_grid, decimal))
    return _records(reader, errors)


def _records(reader: _native.Reader, errors: str) -> Iterator[dict[str, Any]]:
    while True:
        block = reader.block()
        for warning in block["warnings"]:
            warnings.warn(warning, stacklevel=2)
        yield from map(json.loads, block["records"].splitlines())
        if block["fault"] is not None:
            if errors == "raise":
                raise ValueError(block["fault"])
            warnings.warn(block["fault"], stacklevel=2)
        if block["is_last"]:
            return
