"""Many dungeons, or one huge one, on a Spark cluster. It needs `dungeondp[spark]` on the driver and on every executor.

Spark does the scheduling, the retries and the storage.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from . import _blocks, _native, arrow
from ._columns import claim_column, grid_column, make_room
from ._generate import Options
from ._solve import configure

__all__ = ["generate", "grade", "solve", "stress"]

_DUNGEONS_PER_PARTITION = 100_000


def solve(df: DataFrame, *, field: str | None = None, route: bool = False) -> DataFrame:
    """`dungeondp.arrow.solve` on every row. A bad row gets an `error`, and does not fail the job."""
    return _with_results(df, partial(arrow.solve, route=route), {"grid": grid_column(df.columns, field)})


def grade(df: DataFrame, *, field: str | None = None, claim: str | None = None) -> DataFrame:
    """`dungeondp.arrow.grade` on every row. A bad row gets an `error`, and does not fail the job."""
    inputs = {"grid": grid_column(df.columns, field), "claim": claim_column(df.columns, claim)}
    return _with_results(df, arrow.grade, inputs)


def generate(
    spark: SparkSession,
    count: int | None = None,
    *,
    seed: int | None = None,
    partitions: int | None = None,
    **options: Any,
) -> DataFrame:
    """The records of `dungeondp.generate`, which are the same for any number of partitions."""
    if "shard" in options:
        raise ValueError("Spark makes the shards; say how many with partitions=")
    settled = Options.of(count, seed, **options)
    sample = next(arrow._generate(replace(settled, count=0)))
    parts = min(settled.count // _DUNGEONS_PER_PARTITION + 1, 10_000) if partitions is None else partitions
    if parts < 1:
        raise ValueError("there must be at least one partition")

    def shards(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        _use_the_cores_of_one_task()
        for part in (part for batch in batches for part in batch.column(0).to_pylist()):
            yield from arrow._generate(replace(settled, shard=f"{part + 1}/{parts}"))

    return spark.range(parts, numPartitions=parts).mapInArrow(shards, from_arrow_schema(sample.schema))


def stress(
    spark: SparkSession,
    size: str | int | tuple[int, int] = "50000x50000",
    *,
    seed: int | None = None,
    family: str = "balanced",
    min: int = -1000,
    max: int = 1000,
    edition: int | None = None,
    blocks: int | None = None,
) -> dict[str, Any]:
    """Solves the dungeon that the command `stress` would, with the blocks of each anti-diagonal as tasks.

    Only the blocks' borders move. `blocks` is how many there are along a side; by default it suits the cluster.
    Returns `rows`, `cols`, `min_health`, `seconds` and `cells_per_second`.
    """
    options = Options.of(1, seed, size=size, family=family, min=min, max=max, edition=edition)
    rows, cols = _native.Unstored(options).shape
    context = spark.sparkContext
    if blocks is None:
        blocks = _blocks.blocks_a_side(rows, cols, context.defaultParallelism)
    if blocks < 1:
        raise ValueError("there must be at least one block")

    def solve_all(front: list[_blocks.Block]) -> list[_blocks.Edges]:
        return context.parallelize(front, len(front)).map(_solve_block).collect()

    started = time.perf_counter()
    min_health = _blocks.min_health(options, blocks, solve_all)
    seconds = time.perf_counter() - started
    rate = int(rows * cols / seconds)
    return {"rows": rows, "cols": cols, "min_health": min_health, "seconds": seconds, "cells_per_second": rate}


def _solve_block(block: _blocks.Block) -> _blocks.Edges:
    _use_the_cores_of_one_task()
    return block.solve()


def _with_results(df: DataFrame, function: Callable[[pa.Table], pa.Table], inputs: dict[str, int]) -> DataFrame:
    """Adds the columns that `function` adds. It gets the columns at the places in `inputs`, under those names."""

    def results(*columns: pa.Array) -> pa.Array:
        _use_the_cores_of_one_task()
        table = function(pa.table(list(columns), names=list(inputs)))
        return table.drop_columns(list(inputs)).to_struct_array().combine_chunks()

    added = function(pa.table({name: pa.nulls(0) for name in inputs})).drop_columns(list(inputs)).schema
    # Columns go by their places, since names may be repeated or hold dots.
    places = [f"_{place}" for place in range(len(df.columns))]
    needed = [places[place] for place in inputs.values()]
    extended = _with_column(df.toDF(*places), results, needed, from_arrow_schema(added))

    heeds_case = str(df.sparkSession.conf.get("spark.sql.caseSensitive")).lower() == "true"
    kept = make_room(df.columns, added.names, key=str if heeds_case else str.lower)
    return extended.select(*places, "results.*").toDF(*kept, *added.names)


def _with_column(df: DataFrame, compute: Callable[..., pa.Array], inputs: list[str], kind: StructType) -> DataFrame:
    """Adds the column `results`, which `compute` makes of the `inputs`."""
    if hasattr(functions, "arrow_udf"):
        # No other column leaves the JVM, so each keeps its type and values, also where Arrow has no such type.
        return df.withColumn("results", functions.arrow_udf(compute, kind)(*inputs))

    # Spark 4.0 can only send whole rows.
    def extend(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield batch.append_column("results", compute(*map(batch.column, inputs)))

    return df.mapInArrow(extend, StructType([*df.schema.fields, StructField("results", kind)]))


def _use_the_cores_of_one_task() -> None:
    task = TaskContext.get()
    configure(threads=max(1, int(task.cpus())) if task else 1)
