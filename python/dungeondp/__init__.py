"""Solves, grades and generates Dungeon Game puzzles in bulk.

A knight moves right or down through a grid of gains and losses. Wanted: the least starting health
with which he reaches the last room alive.

>>> solve([[-2, -3, 3], [-5, -10, 1], [10, 30, -5]])
7

`dungeondp.arrow` works on Arrow batches, and `dungeondp.spark` on Spark data frames.
"""

from . import _native
from ._generate import generate
from ._grade import Grade, grade, score
from ._solve import Rating, Solution, configure, rate, solve, solve_many

__all__ = ["Grade", "Rating", "Solution", "configure", "generate", "grade", "rate", "score", "solve", "solve_many"]
__version__ = _native.VERSION
