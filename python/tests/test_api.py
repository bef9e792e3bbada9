import doctest
import multiprocessing
import os
import re
import signal
import threading
from decimal import Decimal
from pathlib import Path

import dungeondp
import dungeondp.arrow
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

CLASSIC = [[-2, -3, 3], [-5, -10, 1], [10, 30, -5]]


def plain(grid):
    below = [float("inf")] * (len(grid[0]) - 1) + [1]
    for row in reversed(grid):
        right = float("inf")
        for col in reversed(range(len(row))):
            below[col] = right = max(1, min(below[col], right) - int(row[col]))
    return below[0]


def losing(*shape):
    return np.random.default_rng(1).integers(-100, 30, shape)


def endless():
    """A trillion rooms in two bytes."""
    return np.broadcast_to(np.int16(-1), (1_000_000, 1_000_000))


def test_the_documented_examples_run(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    page = Path("docs/python.md").read_text()
    examples = doctest.DocTestParser().get_doctest(re.sub(r"(?m)^```.*", "", page), {}, "python.md", None, 0)
    for result in (doctest.DocTestRunner().run(examples), doctest.testmod(dungeondp)):
        assert result.attempted and not result.failed


@pytest.mark.parametrize("dtype", ["i1", "i2", ">i2", "i4", ">i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "O"])
def test_every_type_and_layout_gives_the_same_answer(dtype):
    for shape in [(5, 7), (1, 9), (9, 1), (410, 333)]:
        grid = (abs(losing(*shape)) if "u" in dtype else losing(*shape)).astype(dtype)
        repeated = np.broadcast_to(grid[0], shape)
        for view in (grid, np.asfortranarray(grid), grid.T, grid[::-1], grid[:, ::-1], grid[::2, ::3], repeated):
            solution = dungeondp.solve(view, route=True)
            assert solution == dungeondp.solve(view.tolist(), route=True)
            assert dungeondp.solve(view) == solution.min_health == plain(view.tolist())


def test_a_mapped_file_and_a_data_frame_are_read(tmp_path):
    grid = losing(900, 701).astype("i2")
    np.save(tmp_path / "grid.npy", grid)
    mapped = np.load(tmp_path / "grid.npy", mmap_mode="r")
    assert dungeondp.solve(mapped) == dungeondp.solve(pd.DataFrame(grid)) == plain(grid.tolist())
    assert [dungeondp.solve(empty) for empty in ([], [[]], np.zeros((0, 3)), np.array([]))] == [0] * 4


def test_every_kind_of_collection_gives_the_same_answers():
    stack = losing(300, 4, 6)
    lists, expected = stack.tolist(), [plain(grid) for grid in stack.tolist()]
    column = pa.array(lists)
    collections = [
        stack,
        *(stack.astype(dtype) for dtype in ("i2", "i4", ">i2", "f2", "f4")),
        np.frombuffer(b"." + stack.astype("i2").tobytes(), "i2", offset=1).reshape(stack.shape),
        np.asfortranarray(stack.astype("i2")),
        lists,
        list(stack),
        iter(lists),
        column,
        column.to_pandas(),
        pa.array([CLASSIC, *lists])[1:],
        pa.chunked_array([column[:7], column[7:7], column[7:]]),
        column.cast(pa.large_list(pa.list_(pa.int8()))),
        pa.array([lists[0], *lists], pa.list_(pa.list_(pa.int16(), 6), 4))[1:],
        pa.array(map(str, lists)),
    ]
    for grids in collections:
        assert dungeondp.solve_many(grids).tolist() == expected
    assert dungeondp.solve_many(lists * 30).tolist() == expected * 30
    with pytest.raises(TypeError, match=r"grids\[9000\]"):
        dungeondp.solve_many([*lists * 30, None])
    assert dungeondp.solve_many([]).tolist() == dungeondp.solve_many(stack[:0]).tolist() == []


@pytest.mark.parametrize(
    ("grid", "kind", "message"),
    [
        ([[1, 2], [3]], ValueError, "row 2: 1 cell"),
        ([[1, 2.5]], ValueError, "row 1, column 2: `2.5`"),
        ([[Decimal("1.0000000000000000000001")]], ValueError, "not a whole number"),
        (np.array([[0, np.nan]]), ValueError, "row 1, column 2"),
        (np.array([[2**63]], "u8"), ValueError, "64-bit"),
        ([[2**63]], ValueError, "64-bit"),
        ([[-(2**63), -1]], ValueError, "overflow"),
        (np.zeros((2, 2, 2)), ValueError, "2 dimensions"),
        (np.ma.array([[1, 2]], mask=[[0, 1]]), TypeError, "row 1, column 2"),
        ([[1, None]], TypeError, "row 1, column 2: expected an integer, found NoneType"),
        ([[True]], TypeError, "found bool"),
        (np.array([[True]]), TypeError, "found bool"),
        ([["1"]], TypeError, "found str"),
        ([1, 2], TypeError, "row 1"),
        (None, TypeError, "expected a grid"),
    ],
)
def test_bad_input_is_named_with_its_place(grid, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        dungeondp.solve(grid)
    with pytest.raises(kind, match=r"grids\[1\]"):
        dungeondp.solve_many([CLASSIC, grid, None])


def test_a_bad_row_of_a_batch_gets_an_error():
    for bad in ([[1, None]], [None], None, [[1, 2], [3]]):
        result = dungeondp.arrow.solve(pa.record_batch({"grid": [CLASSIC, bad, []], "min_health": [1, 2, 3]}))
        assert result.schema.names == ["grid", "input_min_health", "min_health", "error"]
        assert result["min_health"].to_pylist() == [7, None, 0]
        assert [bool(error) for error in result["error"].to_pylist()] == [False, True, False]


def test_only_the_right_number_scores():
    record = {"grid": CLASSIC, "answer": "8"}
    right = [7, np.int64(7), "With 6 he dies, so the answer is 7.", [{"role": "assistant", "content": "\\boxed{7}"}]]
    wrong = [8, "17", "6 or 7", "RRDD", "", None, True, float("nan"), float("inf"), "\ud800", b"7x7"]
    assert [dungeondp.score(reply, record) for reply in right + wrong] == [1.0] * len(right) + [0.0] * len(wrong)
    assert dungeondp.grade(CLASSIC, 7, route="DDRR").verdict == "wrong"


def test_other_threads_run_meanwhile_and_ctrl_c_ends_the_work():
    # A background job starts with SIGINT ignored, and Python then sets no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    stack = np.broadcast_to(np.int16(-1), (10**7, 300, 300))
    for work in (lambda: dungeondp.solve(endless()), lambda: dungeondp.solve_many(stack)):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            work()
    assert dungeondp.solve(CLASSIC) == 7


def answers_of_a_stack(_):
    return dungeondp.solve_many(losing(64, 150, 170)).tolist(), next(dungeondp.generate(seed=1))


def test_it_works_after_fork():
    expected = answers_of_a_stack(None)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(answers_of_a_stack, range(4)).get(60) == [expected] * 4
