"""From what users hold to the native collection of dungeons."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import Dungeons

Grid = Sequence[Sequence[int]] | NDArray[Any] | str
Result = TypeVar("Result")


def one(grid: object) -> Dungeons:
    # A data frame would be iterated by its column names.
    return Dungeons.of_each([np.asarray(grid) if hasattr(grid, "columns") else grid])


def only(results: tuple[list[Result | None], list[tuple[int, Exception]]]) -> Result:
    """The result for a collection of one."""
    (result,), faults = results
    if result is None:
        raise faults[0][1]
    return result


def many(grids: Any) -> list[Dungeons]:
    """A collection for each part that the grids are stored in."""
    if type(grids).__module__.partition(".")[0] == "pyarrow" and hasattr(grids, "type"):
        return [of_arrow(chunk) for chunk in getattr(grids, "chunks", [grids])]
    if isinstance(grids, np.ndarray) and grids.dtype.kind in "iuf" and grids.size and not hasattr(grids, "mask"):
        if grids.ndim != 3:
            raise ValueError(f"a stack of grids has 3 dimensions, not {grids.ndim}")
        return [Dungeons.of_stack(grids)]
    if isinstance(grids, str | bytes | Mapping) or not isinstance(grids, Iterable) or hasattr(grids, "columns"):
        raise TypeError(f"expected a 3-D array, a list of grids or a column of them, found {type(grids).__name__}")
    return [Dungeons.of_each(grids)]


def of_arrow(column: Any) -> Dungeons:
    """Reads lists of lists of numbers in place. Nulls and other types take the slower way, which words faults."""
    import pyarrow as pa

    def is_list(kind: Any) -> bool:
        return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))

    if is_list(column.type) and is_list(column.type.value_type) and len(column):
        kind = column.type.value_type.value_type
        if pa.types.is_integer(kind) or pa.types.is_floating(kind):
            grids = column.cast(pa.large_list(pa.large_list(kind)))
            rows, cells = grids.values, grids.values.values
            if not (grids.null_count or rows.null_count or cells.null_count) and len(rows):
                return Dungeons.of_lists(grids.offsets.to_numpy(), rows.offsets.to_numpy(), cells.to_numpy())
    return Dungeons.of_each(column.to_pylist())


def pick(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """The names that are among the known ones in any case, the most preferred first."""
    return sorted((name for name in names if str(name).lower() in known), key=lambda name: known.index(name.lower()))
