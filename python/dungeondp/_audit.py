"""How strong a test set is."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _native
from ._columns import grid_column, pick
from ._grade import as_json
from ._input import is_frame, many, raise_first
from ._read import Reading, existing

# Files, or records as JSON Lines.
Source = list[str] | bytes


@dataclass
class Options:
    """The options of the command `audit`, as the native function takes them."""

    size: str
    min: int
    max: int
    claim: str | None
    against: Source | None
    reading: Reading


def audit(
    grids: Any,
    *,
    against: Any = None,
    size: str | int | tuple[int, int] = "200x200",
    min: int = -1000,
    max: int = 1000,
    claim: str | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """The object that `dungeondp audit --to json` prints.

    The set is one path or several, records such as `generate` yields, or anything that `solve_many` takes. The labels
    of records and tables are checked. `against` is another such set, from which none may have leaked. `size`, `min`
    and `max` are the problem's limits, and the other options are those of `read`.

    A file's bad records are counted, each with a warning. A bad grid in memory raises, as in `solve_many`.
    """
    how = Reading(**reading)
    source = _source(grids, how.field, [claim.lower()] if claim else _native.LABELS)
    if isinstance(source, bytes) and how != Reading(field=how.field):
        raise ValueError("of the reading options, only field= applies to dungeons in memory")
    others = None if against is None else _source(against, how.field, [])
    sides = "x".join(map(str, size)) if isinstance(size, tuple | list) else str(size)
    result, notices = _native.audit(source, Options(sides, min, max, claim, others, how))
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return dict(json.loads(result))


def _source(data: Any, field: str | None, label_names: Sequence[str]) -> Source:
    if _names_files(data):
        return existing(data)
    grids, labels = _grids_and_labels(data, field, label_names)
    texts: list[str | None] = []
    for dungeons in many(grids, field):
        more, faults = dungeons.texts()
        raise_first(faults, len(texts))
        texts += more
    lines = [f'{{"grid":{text}' for text in texts]
    for name, values in labels.items():
        key = json.dumps(name)
        lines = [f"{line},{key}:{as_json(value)}" for line, value in zip(lines, values, strict=True)]
    return "".join(f"{line}}}\n" for line in lines).encode()


def _names_files(data: object) -> bool:
    """Strings in a list may also be grids as text."""
    if isinstance(data, list | tuple) and data:
        first = data[0]
        if isinstance(first, str):
            has_extension = os.path.splitext(first)[1][1:2].isalpha()
            return has_extension or os.path.exists(first)
        return isinstance(first, os.PathLike)
    return isinstance(data, str | os.PathLike)


def _grids_and_labels(data: Any, field: str | None, label_names: Sequence[str]) -> tuple[Any, dict[str, list[Any]]]:
    """Something that `many` takes, and the values of each label."""
    if is_frame(data):
        return data, {name: data[name].to_list() for name in pick(data.columns, label_names)}
    # A series of pandas or Polars is one column, and needs no pyarrow.
    is_series = hasattr(data, "to_list")
    if not is_series and (hasattr(data, "__arrow_c_array__") or hasattr(data, "__arrow_c_stream__")):
        from .arrow import _as_table

        table = _as_table(data)
        return table, {name: table[name].to_pylist() for name in pick(table.column_names, label_names)}
    if hasattr(data, "__array__") or isinstance(data, Mapping) or not isinstance(data, Iterable):
        return data, {}

    records = [item if isinstance(item, Mapping) else {field or "grid": item} for item in data]
    grids = [list(record.values())[grid_column(list(record), field)] for record in records]
    names = pick({name for record in records for name in record}, label_names)
    return grids, {name: [record.get(name) for record in records] for name in names}
