"""Reward functions for TRL and verl. A reply is read as the command reads it, and only the right number earns.

>>> correct(completions=["<answer>7</answer>", "6 or 7", "<think>7"], grid=[[[-6]]] * 3)
[1.0, 0.0, 0.0]
"""

from collections.abc import Mapping, Sequence
from typing import Any

# verl loads this file by its path, outside the package, so the import cannot be relative.
import dungeondp

__all__ = ["compute_score", "correct", "marked"]

_GRIDS = ("grid", "dungeon", "matrix", "board")
_LABELS = ("min_health", "answer", "ground_truth", "expected", "target")


def correct(prompts: object = None, completions: Sequence[object] = (), **columns: Any) -> list[float]:
    """For TRL's `reward_funcs`: 1.0 for each completion that gives the right number, else 0.0.

    A completion is a string or a chat. The data set's `grid` column is solved; without one, its `min_health` or
    `answer` is trusted. A bad grid or label raises, since that is not the model's fault.
    """
    answers = _answers(columns)
    return [float(_claimed(reply) == answer) for reply, answer in zip(completions, answers, strict=True)]


def marked(prompts: object = None, completions: Sequence[object] = (), **columns: Any) -> list[float]:
    """As `correct`, but the number must stand in a closed mark, such as `<answer>7</answer>` or `\\boxed{7}`.

    Trainers do not say which completions ran out of tokens. With this reward, one that did cannot earn by a number
    that it had only reached on the way.
    """
    return correct(prompts, [_as_if_cut_off(reply) for reply in completions], **columns)


def compute_score(
    data_source: object = None,
    solution_str: str = "",
    ground_truth: object = None,
    extra_info: Mapping[str, Any] | None = None,
    *,
    marked: bool = False,
    **_: Any,
) -> float:
    """For verl's `custom_reward_function`: 1.0 if the reply gives `ground_truth`, a number or a grid to solve.

    With `marked` among its `reward_kwargs`, the number must stand in a closed mark.
    """
    reply = _as_if_cut_off(solution_str) if marked else solution_str
    return float(_claimed(reply) == _answer(ground_truth))


def _as_if_cut_off(reply: object) -> object:
    return {"content": reply, "finish_reason": "length"}


def _claimed(reply: object) -> int | None:
    """What a reply claims does not depend on the grid."""
    return dungeondp.grade([[0]], reply).claimed


def _answer(truth: Any) -> int:
    is_text_grid = isinstance(truth, str) and truth.lstrip().startswith("[")
    if is_text_grid or isinstance(truth, list | tuple) or getattr(truth, "ndim", 0) > 0:
        return dungeondp.solve(truth)
    answer = _claimed(truth)
    if answer is None:
        raise ValueError(f"the label {truth!r} is neither a whole number nor a grid")
    return answer


def _answers(columns: Mapping[str, Any]) -> list[int]:
    by_name = {name.lower(): column for name, column in columns.items()}
    for name in _GRIDS:
        if name in by_name:
            return [int(answer) for answer in dungeondp.solve_many(by_name[name])]
    for name in _LABELS:
        if name in by_name:
            return [_answer(label) for label in by_name[name]]
    raise ValueError(f"the data set needs one of the columns {', '.join(_GRIDS + _LABELS)}")
