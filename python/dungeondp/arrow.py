"""From Arrow batch to Arrow batch, for any engine that can map over batches. It needs `dungeondp[arrow]`.

Every column is kept, and the results are added after them. A column whose name a result needs becomes `input_NAME`.
A bad row gets null results and an `error`; only a fault of the whole batch, such as a missing column, raises.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from . import _native
from ._generate import Options
from ._grade import as_json
from ._input import of_arrow, pick

__all__ = ["generate", "grade", "solve"]

_INT, _TEXT, _NAMES = pa.int64(), pa.string(), pa.list_(pa.string())
_Results = tuple[Sequence[Sequence[object] | None], list[tuple[int, Exception]]]


def solve(batch: pa.RecordBatch, *, field: str | None = None, route: bool = False) -> pa.RecordBatch:
    """Adds `min_health`, `route` if it is asked for, and `error`. `field` names the column of grids."""
    columns = [("min_health", _INT), ("route", _TEXT)][: 1 + bool(route)]
    return _apply(batch, field, columns, lambda dungeons: dungeons.solve(bool(route), False))


def grade(batch: pa.RecordBatch, *, field: str | None = None, claim: str | None = None) -> pa.RecordBatch:
    """Adds `verdict`, `claimed`, `min_health`, `route`, `consistent_with`, `reason` and `error`.

    The claims are in the column that `claim` names, else in the one reply column, else in the one label column.
    """
    names = batch.schema.names
    found = [claim] if claim else pick(names, _native.REPLIES) or pick(names, _native.LABELS)
    if len(found) != 1 or found[0] not in names:
        raise ValueError(f"name the column to grade with claim=; the columns are {', '.join(names)}")
    claims = [(as_json(value), "null") for value in batch.column(found[0]).to_pylist()]
    columns = [("verdict", _TEXT), ("claimed", _INT), ("min_health", _INT), ("route", _TEXT)]
    columns += [("consistent_with", _NAMES), ("reason", _TEXT)]
    return _apply(batch, field, columns, lambda dungeons: dungeons.grade(claims))


def generate(count: int, *, seed: int | None = None, **options: Any) -> Iterator[pa.RecordBatch]:
    """`dungeondp.generate`, as batches. Even for a count of 0 there is one, so that the schema is known."""
    generator = _native.Generator(Options.of(count, seed, **options))
    starts = range(*generator.blocks) or generator.blocks[:1]
    tables = (pq.ParquetFile(pa.BufferReader(generator.block(start, True))).read(use_threads=False) for start in starts)
    return (batch for table in tables for batch in table.to_batches() or [pa.RecordBatch.from_pylist([], table.schema)])


def _apply(
    batch: pa.RecordBatch,
    field: str | None,
    columns: list[tuple[str, pa.DataType]],
    work: Callable[[_native.Dungeons], _Results],
) -> pa.RecordBatch:
    names = list(batch.schema.names)
    found = [field] if field else pick(names, _native.GRIDS)
    if not found or found[0] not in names:
        raise ValueError(f"name the column of grids with field=; the columns are {', '.join(names)}")
    results, faults = work(of_arrow(batch.column(found[0])))
    errors = {index: str(fault) for index, fault in faults}
    added = {name: pa.array([row and row[at] for row in results], kind) for at, (name, kind) in enumerate(columns)}
    added["error"] = pa.array(map(errors.get, range(len(results))), _TEXT)
    for at, name in enumerate(names):
        while name in added or (name != names[at] and name in names):
            name = f"input_{name}"
        names[at] = name
    return pa.RecordBatch.from_arrays([*batch.columns, *added.values()], names=[*names, *added])
