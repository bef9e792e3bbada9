"""Solves, grades and generates Dungeon Game puzzles in bulk.

A knight moves right or down through a grid of gains and losses. Wanted: the least starting health
with which he reaches the last room alive.

>>> solve([[-2, -3, 3], [-5, -10, 1], [10, 30, -5]])
7

`dungeondp.arrow` works on Arrow tables and streams, and `dungeondp.spark` on Spark data frames. `dungeondp.rewards`
and `dungeondp.gym` are for training models.
"""

from . import _native
from ._audit import audit
from ._generate import generate
from ._grade import Grade, grade, score
from ._read import read
from ._show import Picture, show
from ._solve import Rating, Solution, configure, rate, solve, solve_many

__all__ = [
    "Grade",
    "Picture",
    "Rating",
    "Solution",
    "audit",
    "configure",
    "generate",
    "grade",
    "rate",
    "read",
    "score",
    "show",
    "solve",
    "solve_many",
]
__version__ = _native.VERSION
