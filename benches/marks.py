"""Whether a goal leaves a mark: can a classifier tell `--tier T` dungeons from plain draws that are of tier T?

Usage: python benches/marks.py [PATH TO dungeondp]. It needs NumPy, and prints the table of docs/data-sets.md.
"""

import json
import subprocess
import sys

import numpy as np
from timing import OURS, table

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else OURS
COUNT = 2000
CASES = [
    ("balanced", "8x8", "hard"),
    ("balanced", "8x8", "expert"),
    ("balanced", "30x30", "expert"),
    # Plain draws seldom meet these two, so edition 2 builds many of the dungeons.
    ("balanced", "4x4", "expert"),
    ("harsh", "8x8", "hard"),
]


def features(options: str, keep: str = "") -> np.ndarray:
    """The lowest and highest cell, the mean and the spread of the first COUNT dungeons whose line holds `keep`."""
    command = f"'{PROGRAM}' generate -q --count 1000000000 {options} | grep -F -m {COUNT} '{keep}'"
    lines = subprocess.run(command, shell=True, capture_output=True, check=True).stdout.splitlines()
    cells = np.array([json.loads(line)["grid"] for line in lines], float).reshape(COUNT, -1)
    return np.stack([cells.min(1), cells.max(1), cells.mean(1), cells.std(1)], 1)


def accuracy(one: np.ndarray, other: np.ndarray) -> float:
    """Of a logistic regression on the features and their products, trained on half and scored on the rest."""
    both = np.concatenate([one, other])
    both = np.column_stack([np.ones(len(both)), (both - both.mean(0)) / both.std(0)])
    left, right = np.triu_indices(both.shape[1])
    inputs = both[:, left] * both[:, right]
    labels = np.arange(len(inputs)) < len(one)
    train, test = inputs[::2], inputs[1::2]
    weights = np.zeros(inputs.shape[1])
    for _ in range(30):  # Newton's method, with a ridge.
        chances = (1 + np.tanh(train @ weights / 2)) / 2
        hessian = (train.T * chances * (1 - chances)) @ train + np.eye(len(weights))
        weights += np.linalg.solve(hessian, train.T @ (labels[::2] - chances) - weights)
    return float(((test @ weights > 0) == labels[1::2]).mean())


def row(family: str, size: str, tier: str) -> list[object]:
    options = f"--family {family} --size {size}"
    plain = features(f"{options} --edition 2 --seed 1 --rate", keep=f'"tier":"{tier}"')
    made = [features(f"{options} --edition {edition} --seed 2 --tier {tier}") for edition in (1, 2)]
    return [f"`{family}`", size, f"`{tier}`", *(f"{accuracy(plain, each):.1%}" for each in made)]


if __name__ == "__main__":
    table(["Family", "Size", "Tier", "Edition 1", "Edition 2"], (row(*case) for case in CASES))
