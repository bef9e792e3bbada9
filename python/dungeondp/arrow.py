"""From Arrow data to Arrow data, for any engine that speaks it. It needs `dungeondp[arrow]`.

`solve` and `grade` take anything with the Arrow PyCapsule interface. A batch gives a batch. A table or a data frame
gives a table. A stream gives a `RecordBatchReader`, which does the work as it is read. A lone column counts as `grid`.

Every column is kept, and the results are added after them. A column whose name a result needs becomes `input_NAME`.
A bad row gets null results and an `error`; only a fault of the whole input, such as a missing column, raises.
"""

import json
from collections.abc import Callable, Iterator, Sequence, Sized
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from . import _native
from ._columns import claim_column, grid_column, make_room
from ._generate import Options, blocks
from ._grade import as_json
from ._input import Faults, Stream, of_arrow_array

__all__ = ["generate", "grade", "solve"]

_MIN_HEALTH = pa.field("min_health", pa.int64())
_ROUTE = pa.field("route", pa.string())
_ERROR = pa.field("error", pa.string())
_GRADE = [
    pa.field("verdict", pa.string()),
    pa.field("claimed", pa.int64()),
    _MIN_HEALTH,
    _ROUTE,
    pa.field("consistent_with", pa.list_(pa.string())),
    pa.field("reason", pa.string()),
]


def solve(batch: Any, *, field: str | None = None, route: bool = False) -> Any:
    """Adds `min_health`, `route` if it is asked for, and `error`. `field` names the column of grids."""
    return _map(batch, partial(_solve, field=field, route=route))


def grade(batch: Any, *, field: str | None = None, claim: str | None = None) -> Any:
    """Adds `verdict`, `claimed`, `min_health`, `route`, `consistent_with`, `reason` and `error`.

    The claims are in the column that `claim` names, else in the one reply column, else in the one label column.
    """
    return _map(batch, partial(_grade, field=field, claim=claim))


def generate(count: int | None = None, *, seed: int | None = None, **options: Any) -> Iterator[pa.RecordBatch]:
    """`dungeondp.generate`, as batches. Even for a count of 0 there is one, so that the schema is known."""
    return _generate(Options.of(count, seed, **options))


def _generate(options: Options) -> Iterator[pa.RecordBatch]:
    files = blocks(_native.Generator(options), as_parquet=True)
    tables = (pq.ParquetFile(pa.BufferReader(file)).read(use_threads=False) for file in files)
    if options.plan is not None:
        # A plan's ids are text, which a block with no records does not show.
        tables = (table.set_column(0, "id", table["id"].cast(pa.string())) for table in tables)
    return (batch for table in tables for batch in table.to_batches() or [_empty(table.schema)])


def _solve(batch: pa.RecordBatch, field: str | None, route: bool) -> pa.RecordBatch:
    dungeons = _dungeons(batch, field)
    if route:
        return _with_rows(batch, [_MIN_HEALTH, _ROUTE], *dungeons.solve(True, False))
    answers, faults = dungeons.min_healths()
    errors = _errors(faults, len(batch))
    is_bad = errors.is_valid().to_numpy(zero_copy_only=False) if faults else None
    return _with_columns(batch, [_MIN_HEALTH, _ERROR], [pa.array(answers, mask=is_bad), errors])


def _grade(batch: pa.RecordBatch, field: str | None, claim: str | None) -> pa.RecordBatch:
    replies = batch.column(claim_column(batch.schema.names, claim)).to_pylist()
    claims = [(as_json(reply), "null") for reply in replies]
    return _with_rows(batch, _GRADE, *_dungeons(batch, field).grade(claims))


def _dungeons(batch: pa.RecordBatch, field: str | None) -> _native.Dungeons:
    return of_arrow_array(batch.column(grid_column(batch.schema.names, field)))


def _with_rows(
    batch: pa.RecordBatch, fields: list[pa.Field], rows: Sequence[Sequence[object] | None], faults: Faults
) -> pa.RecordBatch:
    columns = [pa.array([row and row[at] for row in rows], field.type) for at, field in enumerate(fields)]
    return _with_columns(batch, [*fields, _ERROR], [*columns, _errors(faults, len(batch))])


def _with_columns(batch: pa.RecordBatch, fields: list[pa.Field], columns: list[pa.Array]) -> pa.RecordBatch:
    names = make_room(batch.schema.names, [field.name for field in fields])
    kept = [field.with_name(name) for field, name in zip(batch.schema, names, strict=True)]
    schema = pa.schema(kept + fields, metadata=_metadata(batch.schema, names))
    return pa.RecordBatch.from_arrays([*batch.columns, *columns], schema=schema)


def _metadata(schema: pa.Schema, names: list[str]) -> Any:
    """The schema's own, for columns with these names. pandas finds its index and its types there by name."""
    renamed = {old: new for old, new in zip(schema.names, names, strict=True) if old != new}
    pandas = schema.pandas_metadata if renamed else None
    if pandas is None:
        return schema.metadata
    for column in pandas["columns"]:
        if column["field_name"] in renamed:
            column["name"] = column["field_name"] = renamed[column["field_name"]]
    # An index that is a range has no column, and is described by an object.
    pandas["index_columns"] = [renamed.get(at, at) if isinstance(at, str) else at for at in pandas["index_columns"]]
    return schema.metadata | {b"pandas": json.dumps(pandas).encode()}


def _errors(faults: Faults, count: int) -> pa.Array:
    if not faults:
        return pa.nulls(count, _ERROR.type)
    messages = {index: str(fault) for index, fault in faults}
    return pa.array(map(messages.get, range(count)), _ERROR.type)


def _map(data: Any, function: Callable[[pa.RecordBatch], pa.RecordBatch]) -> Any:
    if hasattr(data, "__arrow_c_array__"):
        return function(_as_batch(data))
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(f"expected an Arrow batch, table or stream, or a data frame, found {type(data).__name__}")
    batches = _as_batches(data)
    # An empty batch gives the names and types, and finds a missing column before anything is read.
    schema = function(_empty(batches.schema)).schema
    results = pa.RecordBatchReader.from_batches(schema, map(function, batches))
    return results.read_all() if isinstance(data, Sized) else results


def _as_table(data: Any) -> pa.Table:
    return pa.table(_as_batch(data)) if hasattr(data, "__arrow_c_array__") else _as_batches(data).read_all()


def _as_batch(data: Any) -> pa.RecordBatch:
    if isinstance(data, pa.RecordBatch):
        return data
    schema, _ = data.__arrow_c_array__()
    is_table = _native.arrow_content(schema) == "table"
    return pa.record_batch(data if is_table else {"grid": pa.array(data)})


def _as_batches(data: Any) -> pa.RecordBatchReader:
    stream = Stream(data.__arrow_c_stream__())
    if _native.arrow_content(stream.capsule) == "table":
        return pa.RecordBatchReader.from_stream(stream)
    return pa.table({"grid": pa.chunked_array(stream)}).to_reader()


def _empty(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)
