import importlib.util

import dungeondp
import numpy as np
import pytest
from dungeondp import rewards

CLASSIC = [[-2, -3, 3], [-5, -10, 1], [10, 30, -5]]
EARNING = ["7", "<think>6?</think><answer>7</answer>", "Row 1 loses 5, so the least health is **7**.", "#### 7"]
GAMING = ["", "17", "RRDD", "\\boxed{6} or \\boxed{7}", "<think>\\boxed{7}", "<think>7</think>", "<answer>7", "5 6 7"]


def chat(text):
    return [{"role": "assistant", "content": text}]


@pytest.mark.parametrize("column", [{"grid": CLASSIC}, {"grid": str(CLASSIC)}, {"answer": "7"}, {"min_health": 7}])
@pytest.mark.parametrize("wrap", [str, chat])
def test_trl_passes_everything_by_keyword(column, wrap):
    replies = EARNING + GAMING
    columns = {name: [value] * len(replies) for name, value in column.items()}
    earned = rewards.correct(
        prompts=["7"] * len(replies),
        completions=[wrap(reply) for reply in replies],
        completion_ids=[[1]] * len(replies),
        trainer_state=object(),
        **columns,
    )
    assert earned == [1.0] * len(EARNING) + [0.0] * len(GAMING)


def test_the_grid_outranks_a_wrong_label():
    assert rewards.correct(completions=["7", "6"], grid=[CLASSIC] * 2, answer=["6"] * 2) == [1.0, 0.0]


def test_marked_wants_a_closed_mark():
    replies = ["\\boxed{7}", chat("<answer>7</answer>"), "So the answer is 7", chat("7")]
    assert rewards.marked(completions=replies, answer=[7] * 4) == [1.0, 1.0, 0.0, 0.0]
    assert rewards.compute_score(solution_str="The answer is 7", ground_truth="7", marked=True) == 0.0


@pytest.mark.parametrize("truth", ["7", 7, np.int64(7), CLASSIC, str(CLASSIC)])
def test_verl_loads_the_file_by_its_path(truth):
    spec = importlib.util.spec_from_file_location("custom_module", rewards.__file__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    earned = [
        module.compute_score(data_source="dungeon", solution_str=reply, ground_truth=truth, extra_info={"index": 0})
        for reply in EARNING + GAMING
    ]
    assert earned == [1.0] * len(EARNING) + [0.0] * len(GAMING)


def test_a_fault_of_the_data_set_raises():
    with pytest.raises(ValueError, match="grid, dungeon"):
        rewards.correct(prompts=["a"], completions=["7"])
    with pytest.raises(ValueError, match="neither"):
        rewards.compute_score(solution_str="no idea", ground_truth=None)


def test_a_worked_solution_earns():
    records = list(dungeondp.generate(50, size="1-6x1-6", seed=1, prompt=True))
    columns = {name: [record[name] for record in records] for name in records[0]}
    assert rewards.marked(prompts=columns["question"], completions=columns["solution"], **columns) == [1.0] * 50
