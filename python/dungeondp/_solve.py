"""The answer, the route, the table and the rating."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _native
from ._input import Grid, many, one, only, raise_first

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Solution:
    """The answer, with the route (such as `"RRDD"`) and the need of every room if they were asked for."""

    min_health: int
    route: str | None
    table: list[list[int]] | None


@dataclass(frozen=True)
class Rating:
    """What makes a dungeon easy or hard. The fields are those of the command `rate`."""

    min_health: int
    tier: str
    defeats: list[str]
    forks: int
    unique_route: bool


@overload
def solve(grid: Grid, *, route: Literal[False] = False, table: Literal[False] = False) -> int: ...
@overload
def solve(grid: Grid, *, route: Literal[True], table: bool = False) -> Solution: ...
@overload
def solve(grid: Grid, *, route: bool = False, table: Literal[True]) -> Solution: ...
@overload
def solve(grid: Grid, *, route: bool = False, table: bool = False) -> int | Solution: ...
def solve(grid: Grid, *, route: bool = False, table: bool = False) -> int | Solution:
    """The least starting health; or a `Solution`, if the route or the table is asked for.

    The grid is nested lists, a 2-D array or text such as `"[[-2, -3], [4, -1]]"`. An array of any integer type and
    layout is read in place, and a large one is solved on all cores. A bad grid raises ValueError or TypeError, which
    names the row and column from 1.
    """
    solution = only(one(grid).solve(bool(route), bool(table)))
    return Solution(*solution) if route or table else solution[0]


def solve_many(grids: Any, *, field: str | None = None) -> "NDArray[np.int64]":
    """The answer of each grid in a 3-D array, a list of grids, a column or a table, solved in parallel.

    Anything with the Arrow PyCapsule interface is read in place. In a table, `field` names the column of grids.
    The first bad grid raises ValueError or TypeError, which names its index. `dungeondp.arrow.solve` goes on instead.
    """
    import numpy as np

    parts = []
    solved = 0
    for dungeons in many(grids, field):
        answers, faults = dungeons.min_healths()
        raise_first(faults, solved)
        parts.append(answers)
        solved += len(answers)
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, np.int64), *parts])


def rate(grid: Grid) -> Rating:
    """How hard the dungeon is: its tier, the known mistakes that it exposes, and its forks."""
    return Rating(*only(one(grid).rate()))


def configure(*, threads: int | None = None, memory: int | None = None) -> None:
    """Sets the worker threads (0 is one a core) and the bytes that one dungeon's work may take (1 GiB at first)."""
    if min(threads or 0, memory or 0) < 0:
        raise ValueError("threads and memory cannot be negative")
    _native.configure(threads, memory)
