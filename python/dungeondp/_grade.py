"""Claims held against dungeons."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._input import Grid, grid_of, one, only


@dataclass(frozen=True)
class Grade:
    """A verdict (`correct`, `wrong`, `missing` or `unreadable`). A wrong claim comes with the right route."""

    verdict: str
    claimed: int | None
    min_health: int
    route: str | None
    consistent_with: list[str]
    reason: str | None


def _plain(value: Any) -> object:
    if type(value).__name__ == "NAType":
        return None
    return value.tolist() if hasattr(value, "tolist") else str(value)


_ENCODER = json.JSONEncoder(default=_plain)


def as_json(claim: object) -> str:
    """pandas writes NaN or NA where nothing was said."""
    text = _ENCODER.encode(claim)
    return "null" if text == "NaN" else text


def grade(grid: Grid, claim: object = None, *, route: object = None) -> Grade:
    """Grades a claim as the command does.

    The claim is a number, free text, or a chat whose last message is the reply. A claimed route is replayed.
    """
    return Grade(*only(one(grid).grade([(as_json(claim), as_json(route))])))


def score(reply: object, record: Mapping[str, Any] | Grid) -> float:
    """A strict reward: 1.0 if the reply gives the right number, and 0.0 for anything else.

    The record is a grid, or a mapping with one, as `generate` yields. The grid is solved; no label is trusted.
    A bad record raises, since that is not the model's fault.
    """
    result = grade(grid_of(record), reply)
    return float(result.verdict == "correct" and result.claimed is not None)
