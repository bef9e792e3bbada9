"""From what users hold to the native collection of dungeons.

NumPy is imported only where it is used: the command starts through this package, and should not wait for it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _native
from ._columns import grid_column, pick
from ._native import Dungeons

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any

Grid: TypeAlias = Sequence[Sequence[int]] | Array | str
Result = TypeVar("Result")
Faults: TypeAlias = list[tuple[int, Exception]]

# Python's own objects are copied so many grids at a time, which bounds the memory and keeps small ones in the cache.
_GRIDS_AT_A_TIME = 4096


@dataclass
class Stream:
    """An Arrow stream that has been exported already. Some sources can do that only once."""

    capsule: object

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.capsule


def one(grid: object) -> Dungeons:
    # A data frame would be iterated by its column names.
    if hasattr(grid, "columns"):
        import numpy as np

        grid = np.asarray(grid)
    return Dungeons.of_each([grid])


def only(results: tuple[list[Result | None], Faults]) -> Result:
    """The result for a collection of one."""
    (result,), faults = results
    if result is None:
        raise faults[0][1]
    return result


def raise_first(faults: Faults, grids_before: int) -> None:
    for index, fault in faults:
        raise type(fault)(f"grids[{grids_before + index}]: {fault}")


def grid_of(record: Any) -> Any:
    """The grid of a mapping, as `generate` and `read` yield them. Anything else is taken as a grid itself."""
    if not isinstance(record, Mapping):
        return record
    names = pick(record, _native.GRIDS)
    if not names:
        raise ValueError(f"the record has no grid; it is looked for under {', '.join(_native.GRIDS)}")
    return record[names[0]]


def many(grids: Any, field: str | None = None) -> Iterator[Dungeons]:
    """A collection for each part that the grids are stored in. In a table, `field` names their column."""
    import numpy as np

    if isinstance(grids, np.ndarray) and grids.dtype.kind in "iuf" and grids.size and not hasattr(grids, "mask"):
        if grids.ndim != 3:
            raise ValueError(f"a stack of grids has 3 dimensions, not {grids.ndim}")
        yield Dungeons.of_stack(grids)
    elif is_frame(grids):
        # So that no other column is converted.
        names = list(grids.columns)
        yield from many(grids[names[grid_column(names, field)]])
    elif hasattr(grids, "iloc"):
        # pandas would export a column of objects too, but only by a slow copy.
        is_arrow_backed = hasattr(grids.dtype, "pyarrow_dtype")
        yield from many(grids.array.__arrow_array__() if is_arrow_backed else grids.to_numpy(object))
    elif hasattr(grids, "__arrow_c_array__"):
        yield of_arrow_array(grids, field)
    elif hasattr(grids, "__arrow_c_stream__"):
        yield from _of_arrow_stream(grids, field)
    elif isinstance(grids, str | bytes | Mapping) or not isinstance(grids, Iterable) or hasattr(grids, "columns"):
        raise TypeError(f"expected a 3-D array, a list of grids or a column of them, found {type(grids).__name__}")
    else:
        rest = iter(grids)
        while part := list(islice(rest, _GRIDS_AT_A_TIME)):
            yield Dungeons.of_each(part)


def is_frame(data: object) -> bool:
    """Whether it is a data frame of pandas or Polars."""
    classes = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(data).__mro__}
    return not classes.isdisjoint({("pandas", "DataFrame"), ("polars", "DataFrame")})


def of_arrow_array(source: Any, field: str | None = None) -> Dungeons:
    """Lists of lists of numbers are read in place. Other types, such as text, go through Python's objects."""
    schema, array = source.__arrow_c_array__()
    content = _native.arrow_content(schema)
    if content == "grids":
        return Dungeons.of_arrow_array(schema, array)

    import pyarrow as pa

    if content == "table":
        batch = pa.record_batch(source)
        return of_arrow_array(batch.column(grid_column(batch.schema.names, field)))
    return Dungeons.of_each(pa.array(source).to_pylist())


def _of_arrow_stream(source: Any, field: str | None) -> Iterator[Dungeons]:
    stream = Stream(source.__arrow_c_stream__())
    content = _native.arrow_content(stream.capsule)
    if content == "grids":
        while (chunk := Dungeons.of_arrow_stream(stream.capsule)) is not None:
            yield chunk
    elif content == "other" and hasattr(source, "to_list"):
        # A series of Polars, which may be installed without pyarrow.
        yield from many(source.to_list())
    else:
        import pyarrow as pa

        parts = pa.RecordBatchReader.from_stream(stream) if content == "table" else pa.chunked_array(stream).chunks
        yield from (of_arrow_array(part, field) for part in parts)
