"""The rivals in Python. Each returns the answers."""

import csv
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import orjson
from numpy.typing import NDArray


def rolling_row(grid: Any) -> int:
    cols = len(grid[0])
    below = [1 << 62] * cols
    below[-1] = 1
    for index in range(len(grid) - 1, -1, -1):
        row, right = grid[index], 1 << 62
        for col in range(cols - 1, -1, -1):
            right = max(1, min(right, below[col]) - row[col])
            below[col] = right
    return below[0]


@numba.njit
def compiled_row(grid: NDArray[Any]) -> int:
    rows, cols = grid.shape
    below = np.full(cols, 1 << 62)
    below[-1] = 1
    for row in range(rows - 1, -1, -1):
        right = 1 << 62
        for col in range(cols - 1, -1, -1):
            right = max(1, min(right, below[col]) - grid[row, col])
            below[col] = right
    return int(below[0])


@numba.njit(parallel=True)
def compiled_stack(stack: NDArray[Any]) -> NDArray[np.int64]:
    answers = np.empty(len(stack), np.int64)
    for index in numba.prange(len(stack)):
        answers[index] = compiled_row(stack[index])
    return answers


def records(path: Path, loads: Callable[[str], Any]) -> Iterator[Any]:
    with path.open() as file:
        if path.suffix == ".jsonl":
            yield from (loads(line)["grid"] for line in file)
        else:
            yield from (loads(row["grid"]) for row in csv.DictReader(file))


def plain(path: Path) -> list[int]:
    if path.suffix == ".npy":
        return [rolling_row(np.load(path).tolist())]
    if path.name.startswith("matrix"):
        return [rolling_row([list(map(int, line.split(","))) for line in path.read_text().splitlines()])]
    return [rolling_row(grid) for grid in records(path, json.loads)]


def with_numba(path: Path) -> list[int]:
    if path.suffix == ".npy":
        return [compiled_row(np.load(path))]
    if path.name.startswith("matrix"):
        return [compiled_row(np.loadtxt(path, np.int16, delimiter=","))]
    return [compiled_row(np.array(grid, np.int16)) for grid in records(path, orjson.loads)]


def generate(count: int, path: Path) -> None:
    """Labelled 8x8 dungeons as JSON Lines."""
    random = np.random.default_rng(1)
    with path.open("wb") as file:
        for first in range(0, count, 10_000):
            stack = random.integers(-1000, 560, (min(10_000, count - first), 8, 8), np.int16)
            for index, (grid, answer) in enumerate(zip(stack, compiled_stack(stack).tolist(), strict=True), first + 1):
                record = {"id": index, "grid": grid, "rows": 8, "cols": 8, "min_health": answer}
                file.write(orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE))
