"""One huge dungeon in blocks, of which those on an anti-diagonal can be solved at the same time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from . import _native
from ._generate import Options

# More blocks keep the cores busier on the short diagonals, and each costs a task.
_BLOCKS_PER_CORE = 5
# A core solves this many rooms in about the time that it takes to schedule a few tasks.
_LEAST_ROOMS = 2**31
# The fastest kernel takes rows in strips of this many.
_STRIP = 128
_BYTES_PER_NEED = 8

Span = tuple[int, int]
# The needs along the top of a block, and along its left.
Edges = tuple[bytes, bytes]


@dataclass(frozen=True)
class Block:
    """All that a task needs. A border is empty where the dungeon ends."""

    options: Options
    rows: Span
    cols: Span
    below: bytes
    right: bytes

    def solve(self) -> Edges:
        return _native.Unstored(self.options).rectangle(self.rows, self.cols, self.below, self.right)


def blocks_a_side(rows: int, cols: int, cores: int) -> int:
    return max(1, min(_BLOCKS_PER_CORE * cores, math.isqrt(rows * cols // _LEAST_ROOMS)))


def min_health(options: Options, blocks: int, solve_all: Callable[[list[Block]], list[Edges]]) -> int:
    """Cuts each side into up to `blocks` spans, and hands `solve_all` one anti-diagonal after another."""
    rows, cols = (_spans(side, blocks) for side in _native.Unstored(options).shape)
    below = [b""] * len(cols)
    right = [b""] * len(rows)
    for diagonal in reversed(range(len(rows) + len(cols) - 1)):
        places = [(row, diagonal - row) for row in range(len(rows)) if 0 <= diagonal - row < len(cols)]
        front = [Block(options, rows[row], cols[col], below[col], right[row]) for row, col in places]
        for (row, col), (top, left) in zip(places, solve_all(front), strict=True):
            below[col] = top
            right[row] = left
    return int.from_bytes(below[0][:_BYTES_PER_NEED], "little")


def _spans(side: int, count: int) -> list[Span]:
    length = math.ceil(side / count / _STRIP) * _STRIP
    return list(pairwise([*range(0, side, length), side]))
