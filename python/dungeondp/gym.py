"""A data set and a curriculum for reasoning-gym. It needs `dungeondp[gym]`.

After `register()`, `reasoning_gym.create_dataset("dungeon_game", size=100, seed=1)` makes the puzzles.
"""

import json
from dataclasses import dataclass, replace
from typing import Any

from reasoning_gym import factory
from reasoning_gym.coaching import BaseCurriculum, RangeAttributeDefinition, ScalarAttributeDefinition
from reasoning_gym.dataset import ProceduralDataset

from . import _native
from ._generate import Options
from ._grade import score

__all__ = ["NAME", "DungeonConfig", "DungeonCurriculum", "DungeonDataset", "register"]

NAME = "dungeon_game"

# As in reasoning-gym's own data sets, `size` ends only the iteration: a composite may ask for any index.
_ALL_DUNGEONS = 2**63 - 1


@dataclass
class DungeonConfig:
    """The options of `dungeondp.generate` in reasoning-gym's words, where `size` is the number of puzzles."""

    min_rows: int = 4
    max_rows: int = 6
    min_cols: int = 4
    max_cols: int = 6
    magnitude: int = 20
    """No cell is further than this from 0."""
    family: str = "balanced"
    tier: str | None = "medium"
    no_shortcuts: bool = False
    """It decides the tier by itself, so any valid `tier` is then passed over."""
    seed: int | None = None
    size: int = 500

    def validate(self) -> None:
        """Raises ValueError if the options contradict each other."""
        _generator(self, seed=0)
        if self.no_shortcuts:
            _native.Generator(Options.of(0, 0, tier=self.tier))


class DungeonDataset(ProceduralDataset):  # type: ignore[misc]
    """Puzzle `i` is record `i` of `dungeondp.generate` in edition 2, with the same options and seed."""

    def __init__(self, config: DungeonConfig) -> None:
        super().__init__(config=config, seed=config.seed, size=config.size)
        self._generator = _generator(config, self.seed)

    def __getitem__(self, idx: int) -> dict[str, Any]:
        index = range(self.size)[idx] if idx < 0 else idx
        record = json.loads(self._generator.records(index, index + 1, False))
        config = self.config
        return {
            "question": record["question"],
            "answer": record["answer"],
            "metadata": {
                "source_dataset": NAME,
                "source_index": index,
                "grid": record["grid"],
                "tier": record["tier"],
                "solution": record["solution"],
                "difficulty": {
                    "rows": (config.min_rows, config.max_rows),
                    "cols": (config.min_cols, config.max_cols),
                    "magnitude": config.magnitude,
                    "tier": "expert" if config.no_shortcuts else config.tier,
                },
            },
        }

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        """1.0 for the right number, else 0.0. reasoning-gym's own would give "17" half the credit of "7"."""
        return score(answer, entry["metadata"])

    def __reduce__(self) -> tuple[type["DungeonDataset"], tuple[DungeonConfig]]:
        """A copy, such as a data loader's worker gets, keeps a seed that was drawn."""
        return type(self), (replace(self.config, seed=self.seed),)


class DungeonCurriculum(BaseCurriculum):  # type: ignore[misc]
    """Longer routes, larger numbers, and dungeons that defeat ever better shortcuts."""

    def __init__(self) -> None:
        super().__init__(DungeonCurriculum.__name__, DungeonConfig)
        self._define_attributes(
            *(
                RangeAttributeDefinition(
                    name=side,
                    levels=[4, 5, 6, 8, 12, 16],
                    lower_field_name=f"min_{side}",
                    upper_field_name=f"max_{side}",
                    description=f"The number of {words}",
                )
                for side, words in (("rows", "rows"), ("cols", "columns"))
            ),
            ScalarAttributeDefinition(
                name="magnitude",
                field_name="magnitude",
                levels=[10, 20, 50, 100, 500, 1000],
                description="The furthest that a cell is from 0",
            ),
            ScalarAttributeDefinition(
                name="tier",
                field_name="tier",
                levels=["easy", "medium", "hard", "expert"],
                description="Which shortcuts the dungeons defeat",
            ),
        )


def register() -> str:
    """Adds the data set and its curriculum to reasoning-gym, unless they are there already. Returns their name."""
    if NAME not in factory.DATASETS:
        factory.register_dataset(NAME, DungeonDataset, DungeonConfig, DungeonCurriculum)
    return NAME


def _generator(config: DungeonConfig, seed: int) -> _native.Generator:
    options = Options.of(
        _ALL_DUNGEONS,
        seed,
        edition=2,
        size=f"{config.min_rows}-{config.max_rows}x{config.min_cols}-{config.max_cols}",
        min=-config.magnitude,
        max=config.magnitude,
        family=config.family,
        tier=None if config.no_shortcuts else config.tier,
        no_shortcuts=config.no_shortcuts,
        rate=True,
        prompt=True,
    )
    return _native.Generator(options)
