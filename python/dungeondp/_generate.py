"""Seeded, labelled dungeons."""

import json
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import _native


@dataclass
class Options:
    """The options of the command `generate`, as the native generator takes them."""

    count: int
    seed: int
    size: str = "8x8"
    family: str = "balanced"
    min: int = -1000
    max: int = 1000
    tier: str | None = None
    defeats: Sequence[str] = ()
    unique_route: bool = False
    distinct: bool = False
    shard: str = "1/1"
    route: bool = False
    table: bool = False
    rate: bool = False
    prompt: bool = False

    @classmethod
    def of(cls, count: int, seed: int | None = None, **given: Any) -> "Options":
        """Takes the other spellings that `generate` allows, and draws a seed if there is none."""
        if seed is None:
            seed = _native.fresh_seed()
            warnings.warn(f"no seed was given, so one was drawn: seed={seed}", stacklevel=3)
        for name, mark in (("size", "x"), ("shard", "/")):
            if isinstance(given.get(name), tuple | list):
                given[name] = mark.join(map(str, given[name]))
        if isinstance(given.get("defeats"), str):
            given["defeats"] = given["defeats"].split(",")
        options = cls(count, seed, **given)
        options.size = str(options.size)
        for name, low, high in (
            ("count", 0, 2**63),
            ("seed", 0, 2**64),
            ("min", -(2**63), 2**63),
            ("max", -(2**63), 2**63),
        ):
            if not low <= getattr(options, name) < high:
                raise ValueError(f"{name} must be from {low} to {high - 1}")
        return options


def generate(
    count: int = 1,
    *,
    size: str | int | tuple[int, int] = "8x8",
    seed: int | None = None,
    family: str = "balanced",
    min: int = -1000,
    max: int = 1000,
    tier: str | None = None,
    defeats: str | Sequence[str] = (),
    unique_route: bool = False,
    distinct: bool = False,
    shard: str | tuple[int, int] = "1/1",
    route: bool = False,
    table: bool = False,
    rate: bool = False,
    prompt: bool = False,
) -> Iterator[dict[str, Any]]:
    """Yields the very records that the command `generate` writes with the same options, as they are needed.

    Without a seed one is drawn, and a warning gives it. Options that contradict each other raise ValueError at once.
    """
    generator = _native.Generator(Options.of(**locals()))
    blocks = (generator.block(start, False) for start in range(*generator.blocks))
    return (json.loads(line) for block in blocks for line in block.splitlines())
