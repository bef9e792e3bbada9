"""The plug-in, inside the real reasoning-gym."""

import itertools
import pickle

import dungeondp
import dungeondp.gym
import pytest
import reasoning_gym
from reasoning_gym.coaching.curriculum_config import CurriculumAttributeConfig, CurriculumExperimentConfig
from reasoning_gym.coaching.experiment import CurriculumExperiment
from reasoning_gym.factory import create_curriculum
from reasoning_gym.utils import extract_answer

NAME = dungeondp.gym.register()


def test_the_puzzles_are_those_of_generate():
    assert dungeondp.gym.register() == NAME
    entries = list(reasoning_gym.create_dataset(NAME, size=20, seed=3))
    records = dungeondp.generate(20, edition=2, seed=3, size="4-6x4-6", min=-20, max=20, tier="medium", prompt=True)
    for entry, record in zip(entries, records, strict=True):
        assert (entry["question"], entry["metadata"]["grid"]) == (record["question"], record["grid"])
        assert entry["answer"] == str(dungeondp.solve(record["grid"]))


def test_only_the_right_number_scores():
    entry = reasoning_gym.create_dataset(NAME, seed=3)[0]
    right = entry["answer"]
    solution = entry["metadata"]["solution"]
    replies = [right, solution, extract_answer(solution), f"1{right}", f"{right} or 9999", "", None]
    score = reasoning_gym.get_score_answer_fn(NAME)
    assert [score(reply, entry) for reply in replies] == [1.0] * 3 + [0.0] * 4


def test_a_copy_keeps_a_drawn_seed():
    dataset = reasoning_gym.create_dataset(NAME, size=5, no_shortcuts=True, min_rows=6, min_cols=6)
    assert list(pickle.loads(pickle.dumps(dataset))) == list(dataset)
    assert dataset[-1] == dataset[4]


def test_no_shortcuts_decides_the_tier_but_lets_no_typo_through():
    metadata = reasoning_gym.create_dataset(NAME, size=1, seed=1, no_shortcuts=True)[0]["metadata"]
    assert metadata["difficulty"]["tier"] == metadata["tier"] == "expert"
    with pytest.raises(ValueError, match="gentle"):
        reasoning_gym.create_dataset(NAME, no_shortcuts=True, tier="gentle")


def test_bad_options_are_refused_at_once():
    for options in ({"min_rows": 9}, {"tier": "gentle"}, {"min_rows": 1, "max_rows": 1, "tier": "expert"}):
        with pytest.raises(ValueError):
            reasoning_gym.create_dataset(NAME, **options)


def test_every_tier_can_be_made_at_the_ends_of_the_other_levels():
    curriculum = create_curriculum(NAME)
    for levels in itertools.product([0, 5], [0, 5], [0, 5], range(4)):
        for name, level in zip(curriculum.attributes, levels, strict=True):
            curriculum.set_attr_level(name, level)
        config = curriculum.generate_configuration({"seed": 1, "size": 3})
        for entry in dungeondp.gym.DungeonDataset(config):
            grid = entry["metadata"]["grid"]
            assert dungeondp.rate(grid).tier == config.tier
            assert max(abs(cell) for row in grid for cell in row) <= config.magnitude


def test_an_experiment_scores_and_grows_harder():
    config = CurriculumExperimentConfig(curricula={NAME: CurriculumAttributeConfig(attribute_levels={"*": 0})})
    experiment = CurriculumExperiment("dungeons", config, size=10, seed=1)
    for rows, tier in ((4, "easy"), (5, "medium"), (6, "hard")):
        entries = [experiment.get_dataset_entry(index) for index in range(20)]
        assert max(len(entry["metadata"]["grid"]) for entry in entries) == rows
        assert {entry["metadata"]["tier"] for entry in entries} == {tier}
        assert experiment.score_answer_with_id(entries[0]["answer"], entries[0]["metadata"]["entry_id"]) == 1.0
        experiment.update_difficulty(NAME, "increment")
