"""Seeded, labelled dungeons."""

import json
import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _native
from ._read import PathLike, existing

# A plan gives these for each of its parts.
_RECIPE = ("size", "family", "min", "max", "tier", "defeats", "unique_route", "distinct", "no_shortcuts")


@dataclass
class Options:
    """The options of the command `generate`, as the native generator takes them."""

    count: int
    seed: int | None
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
    edition: int | None = None
    no_shortcuts: bool = False
    # In these two a string is the text itself. Paths are absolute, since other processes may open them.
    plan: str | Path | None = None
    template: str | Path | None = None
    exclude: Sequence[str] = ()
    messages: bool = False

    @classmethod
    def of(cls, count: int | None, seed: int | None = None, **given: Any) -> "Options":
        """Takes the other spellings that `generate` allows, and draws a seed if one is needed."""
        for name, mark in (("size", "x"), ("shard", "/")):
            if isinstance(given.get(name), tuple | list):
                given[name] = mark.join(map(str, given[name]))
        if isinstance(given.get("defeats"), str):
            given["defeats"] = [name.strip() for name in given["defeats"].split(",")]
        options = cls(1 if count is None else count, seed, **given)
        options.size = str(options.size)
        options.plan = _text_or_file(options.plan, signs_of_text=["\n"])
        options.template = _text_or_file(options.template, signs_of_text=["\n", "{{", "{%"])
        options.exclude = [os.path.abspath(name) for name in existing(options.exclude)]

        needs_seed = True
        if options.plan is not None:
            options._refuse_what_a_plan_says(count)
            facts = _native.PlanFacts(options.plan)
            options.count = facts.count
            needs_seed = facts.needs_seed
        if seed is None and needs_seed:
            options.seed = _native.fresh_seed()
            warnings.warn(f"no seed was given, so one was drawn: seed={options.seed}", stacklevel=3)
        options._check_ranges()
        return options

    def _refuse_what_a_plan_says(self, count: int | None) -> None:
        changed = [name for name in _RECIPE if getattr(self, name) != getattr(Options, name)]
        if count is not None or changed:
            raise ValueError(f"with a plan, {changed[0] if changed else 'count'} belongs in the plan")
        if self.edition not in (None, 2):
            raise ValueError("a plan is always in edition 2")

    def _check_ranges(self) -> None:
        for name, low, high in (
            ("count", 0, 2**63),
            ("seed", 0, 2**64),
            ("min", -(2**63), 2**63),
            ("max", -(2**63), 2**63),
        ):
            value = getattr(self, name)
            if value is not None and not low <= value < high:
                raise ValueError(f"{name} must be from {low} to {high - 1}")


def _text_or_file(document: PathLike | None, signs_of_text: list[str]) -> str | Path | None:
    if document is None:
        return None
    if isinstance(document, str) and any(sign in document for sign in signs_of_text):
        return document
    return Path(*existing(document)).absolute()


def blocks(generator: _native.Generator, *, as_parquet: bool) -> Iterator[bytes]:
    """The records in order, made a block at a time. With no records there is still one block."""
    start, end, step = generator.blocks
    return (generator.records(first, first + step, as_parquet) for first in range(start, end, step) or [start])


def generate(
    count: int | None = None,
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
    edition: int | None = None,
    no_shortcuts: bool = False,
    plan: PathLike | None = None,
    exclude: PathLike | Sequence[PathLike] = (),
    messages: bool = False,
    template: PathLike | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields the very records that the command `generate` writes with the same options, as they are needed.

    The default count is 1. The default edition is 1 for ever, and new sets should take 2. `plan` and `template` are
    each a path or the text itself.

    Without a seed one is drawn, and a warning gives it. Options that contradict each other raise ValueError at once.
    """
    generator = _native.Generator(Options.of(**locals()))
    return (json.loads(line) for block in blocks(generator, as_parquet=False) for line in block.splitlines())
