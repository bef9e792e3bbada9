"""Columns, tables and streams of pyarrow, Polars and pandas."""

import datetime
import subprocess
import sys

import dungeondp
import dungeondp.arrow
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

CLASSIC = [[-2, -3, 3], [-5, -10, 1], [10, 30, -5]]
STACK = np.random.default_rng(1).integers(-100, 30, (50, 4, 6))
GRIDS = STACK.tolist()
ANSWERS = [dungeondp.solve(grid) for grid in GRIDS]


class OnlyStream:
    """Another library's data, of which nothing else is known."""

    def __init__(self, data):
        self.__arrow_c_stream__ = data.__arrow_c_stream__


class OnlyArray:
    def __init__(self, data):
        self.__arrow_c_array__ = data.__arrow_c_array__


def list_types(item, size):
    return [pa.list_(item), pa.large_list(item), pa.list_(item, size)]


@pytest.mark.parametrize("cell", ["int8", "int16", "int32", "int64", "float16", "float32", "float64"])
def test_every_list_type_and_slice_is_read(cell):
    cells = pa.array(np.concatenate([[9] * 3, STACK[0].ravel(), STACK.ravel()]).astype(cell))[3:]
    rows = pa.FixedSizeListArray.from_arrays(cells, 6)[4:]
    fixed = pa.FixedSizeListArray.from_arrays(rows, 4)
    kinds = [kind for row in list_types(cells.type, 6) for kind in list_types(row, 4)]
    for column in [fixed, *map(fixed.cast, kinds)]:
        for part in (slice(None), slice(11, 29), slice(0, 0)):
            assert dungeondp.solve_many(column[part]).tolist() == ANSWERS[part]


@pytest.mark.parametrize("cell", ["uint8", "uint16", "uint32", "uint64"])
def test_unsigned_cells_are_never_negative(cell):
    top = min(np.iinfo(cell).max, 2**63 - 1)
    assert dungeondp.solve_many(pa.array([[[top]]], pa.list_(pa.list_(pa.type_for_alias(cell))))).tolist() == [1]


def test_every_holder_gives_the_same_answers():
    column = pa.array(GRIDS)
    chunks = pa.chunked_array([column[:7], column[7:7], column[7:]])
    table = pa.table({"id": range(50), "Dungeon": chunks})
    texts = list(map(str, GRIDS))
    holders = [
        *(OnlyArray(column), OnlyStream(chunks), OnlyStream(pa.chunked_array([texts]))),
        *(table, table.to_reader(), OnlyStream(table.to_reader()), table.combine_chunks().to_batches()[0]),
        *(pl.Series(column), pl.Series(STACK), pl.Series(texts), pl.from_arrow(table)),
        *(table.to_pandas(), table.to_pandas(types_mapper=pd.ArrowDtype), pd.Series(list(STACK)), pd.Series(texts)),
        pd.Series(GRIDS, index=range(50, 0, -1)),
        pa.array(texts).dictionary_encode(),
    ]
    for holder in holders:
        assert dungeondp.solve_many(holder).tolist() == ANSWERS, holder
    assert dungeondp.solve_many(table.rename_columns(["grid", "maze"]), field="maze").tolist() == ANSWERS


def test_a_column_is_read_where_it_lies():
    cells = np.zeros(6, np.int64)
    column = pa.LargeListArray.from_arrays([0, 2], pa.LargeListArray.from_arrays([0, 3, 6], cells))
    for holder in (column, pl.Series(column), pd.Series(pd.arrays.ArrowExtensionArray(column))):
        cells[0] = 0
        (dungeons,) = dungeondp._input.many(holder)
        cells[0] = -6
        assert dungeons.min_healths()[0].tolist() == [7]


def test_a_column_is_let_go_afterwards():
    before = pa.total_allocated_bytes()
    dungeondp.solve_many(pa.chunked_array([GRIDS, GRIDS]))
    dungeondp.solve_many(pa.array(GRIDS))
    assert pa.total_allocated_bytes() == before


def test_polars_needs_no_pyarrow():
    program = f"""
import sys
sys.modules["pyarrow"] = None
import dungeondp, polars
frame = polars.DataFrame({{"grid": [{CLASSIC}], "text": ["{CLASSIC}"]}})
assert dungeondp.solve_many(frame)[0] == dungeondp.solve_many(frame["text"])[0] == 7
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("bad", [[[1, 2], [3, None]], [[1], None], None, [[1, 2], [3]], [[], [1]]])
def test_a_bad_grid_is_named_as_in_a_list(bad):
    grids = [*GRIDS[:9], bad, [], [[]]]
    with pytest.raises((TypeError, ValueError)) as expected:
        dungeondp.solve_many(grids[3:])
    for column in (pa.array(grids)[3:], pa.chunked_array([grids[3:5], grids[5:]]), pl.Series(pa.array(grids))[3:]):
        with pytest.raises(expected.type) as found:
            dungeondp.solve_many(column)
        assert str(found.value) == str(expected.value)
    for route in (False, True):
        result = dungeondp.arrow.solve(pa.array(grids), route=route)
        assert result["min_health"].to_pylist() == [*ANSWERS[:9], None, 0, 0]
        assert result["error"].drop_null().to_pylist() == [str(expected.value).removeprefix("grids[6]: ")]


def test_rows_of_unlike_arrays_are_not_taken_for_alike():
    row = np.array([-1, -2, -3, -4])
    for other in (row.astype("f8"), row.astype(">i8"), row[::-1], row.tolist()):
        assert dungeondp.solve([row, other]) == dungeondp.solve([row.tolist(), list(other)])
    for bad in (row[:3], row.reshape(2, 2), np.ma.array(row, mask=[0, 1, 0, 0]), row / 2):
        with pytest.raises((TypeError, ValueError), match="row 2"):
            dungeondp.solve([row, bad])


def test_tables_give_tables_and_other_columns_stay_as_they_are():
    table = pa.table({"at": [datetime.datetime(2024, 1, 2)] * 2, "grid": [CLASSIC] * 2, "Response": ["7", "6"]})
    marked = table.cast(table.schema.set(0, table.field(0).with_nullable(False).with_metadata({"unit": "day"})))
    assert dungeondp.arrow.solve(marked).select(range(3)).equals(marked, check_metadata=True)
    for data in (table, pl.from_arrow(table), table.to_pandas()):
        graded = dungeondp.arrow.grade(data)
        assert isinstance(graded, pa.Table) and graded["verdict"].to_pylist() == ["correct", "wrong"]
        assert graded.select(range(3)).to_pylist() == table.to_pylist()
    assert dungeondp.arrow.solve(table.schema.empty_table()).schema == dungeondp.arrow.solve(table).schema
    assert dungeondp.arrow.solve(pl.Series([CLASSIC]))["min_health"].to_pylist() == [7]


def test_a_stream_is_solved_as_it_is_read():
    batch = pa.record_batch({"grid": [CLASSIC]})

    def batches():
        yield batch
        raise OSError("the disk has gone")

    results = dungeondp.arrow.solve(OnlyStream(pa.RecordBatchReader.from_batches(batch.schema, batches())))
    assert next(results)["min_health"].to_pylist() == [7]
    with pytest.raises(Exception, match="the disk has gone"):
        next(results)
    with pytest.raises(ValueError, match="claim="):
        dungeondp.arrow.grade(pa.RecordBatchReader.from_batches(batch.schema, batches()))


def test_a_pandas_index_and_the_types_of_renamed_columns_are_kept():
    frame = pd.DataFrame({"grid": GRIDS[:2], "min_health": ["a", "b"]}, index=pd.Index([7, 9], name="key"))
    solved = dungeondp.arrow.solve(pa.Table.from_pandas(frame)).to_pandas()
    assert solved["min_health"].to_dict() == {7: ANSWERS[0], 9: ANSWERS[1]}
    assert solved["input_min_health"].to_list() == ["a", "b"]
    clashing = dungeondp.arrow.solve(pa.Table.from_pandas(frame.rename_axis("error"))).to_pandas()
    assert (clashing.index.name, clashing.index.to_list()) == ("input_error", [7, 9])
