"""Workloads and stopwatches for the races."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path

ROOT = Path(__file__).parents[1]
WORK = ROOT / "target" / "race"
OURS = ROOT / "target" / "release" / "dungeondp"
PEER = WORK / "peer"

Command = list[object]
Contestant = Command | Callable[[], object]


def workload(shape: str, count: int, rows: str, cols: str, low: int = -1000, high: int = 350) -> Path:
    """A seeded file. `rows` and `cols` are a number or a range such as `3-12`."""
    suffix = {"npy": "npy", "table": "csv", "matrix": "csv"}.get(shape, "jsonl")
    path = WORK / f"{shape}-{count}-{rows}x{cols}-{low}-{high}.{suffix}"
    if not path.exists():
        spans = [side.split("-")[end] for side in (rows, cols) for end in (0, -1)]
        with path.with_suffix(".part").open("wb") as file:
            run([WORK / "workload", shape, count, *spans, low, high, 1], file.fileno())
        path.with_suffix(".part").rename(path)
    return path


def run(command: Command, output: int = subprocess.PIPE) -> bytes:
    return subprocess.run(list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL, check=True).stdout


def column(command: Command, name: str = "min_health") -> list[object]:
    return [json.loads(line)[name] for line in run(command).splitlines()]


def seconds(contestant: Contestant) -> float:
    start = time.perf_counter()
    contestant() if callable(contestant) else run(contestant, subprocess.DEVNULL)
    return time.perf_counter() - start


def in_turns(*contestants: Contestant, rounds: int = 7) -> list[float]:
    """The median time of each. They take turns, so that a busy moment of the machine hits all alike."""
    times = [[seconds(contestant) for contestant in contestants] for _ in range(rounds)]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def peak_megabytes(command: Command) -> int:
    """GNU time measures it, since a child of this process would inherit this one's peak."""
    run(["time", "-o", WORK / "peak", "-f", "%M", *command], subprocess.DEVNULL)
    return int((WORK / "peak").read_text()) // 1024


def check(is_right: bool, what: object) -> None:
    if not is_right:
        raise SystemExit(f"wrong answers: {what}")


def table(header: list[str], rows: Iterable[list[object]]) -> None:
    print("\n|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
