"""Many dungeons across a Spark cluster. It needs `dungeondp[spark]` on the driver and on every executor.

Spark does the scheduling, the retries and the storage. One dungeon is always solved on one machine.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructField, StructType

from . import arrow
from ._generate import Options
from ._solve import configure

__all__ = ["generate", "grade", "solve"]

_DUNGEONS_PER_PARTITION = 100_000


def solve(df: DataFrame, *, field: str | None = None, route: bool = False) -> DataFrame:
    """`dungeondp.arrow.solve` on every row. A bad row gets an `error`, and does not fail the job."""
    return _map(df, partial(arrow.solve, field=field, route=route))


def grade(df: DataFrame, *, field: str | None = None, claim: str | None = None) -> DataFrame:
    """`dungeondp.arrow.grade` on every row. A bad row gets an `error`, and does not fail the job."""
    return _map(df, partial(arrow.grade, field=field, claim=claim))


def generate(
    spark: SparkSession, count: int, *, seed: int | None = None, partitions: int | None = None, **options: Any
) -> DataFrame:
    """The records of `dungeondp.generate`, which are the same for any number of partitions."""
    if "shard" in options:
        raise ValueError("Spark makes the shards; say how many with partitions=")
    settled = asdict(Options.of(count, seed, **options))
    sample = next(arrow.generate(**settled | {"count": 0}))
    parts = min(count // _DUNGEONS_PER_PARTITION + 1, 10_000) if partitions is None else partitions
    if parts < 1:
        raise ValueError("there must be at least one partition")

    def shards(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        _use_the_cores_of_one_task()
        for part in (part for batch in batches for part in batch.column(0).to_pylist()):
            shard: dict[str, Any] = settled | {"shard": (part + 1, parts)}
            yield from arrow.generate(**shard)

    return spark.range(parts, numPartitions=parts).mapInArrow(shards, from_arrow_schema(sample.schema))


def _map(df: DataFrame, function: Callable[[pa.RecordBatch], pa.RecordBatch]) -> DataFrame:
    # An empty batch gives the names and types, and finds a missing column before any job starts.
    sample = function(pa.RecordBatch.from_pylist([], to_arrow_schema(df.schema))).schema
    kept = [StructField(name, old.dataType) for name, old in zip(sample.names, df.schema.fields, strict=False)]

    def batches(inputs: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        _use_the_cores_of_one_task()
        return map(function, inputs)

    return df.mapInArrow(batches, StructType(kept + from_arrow_schema(sample).fields[len(kept) :]))


def _use_the_cores_of_one_task() -> None:
    task = TaskContext.get()
    configure(threads=max(1, int(task.cpus())) if task else 1)
