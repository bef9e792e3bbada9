"""The races. Run them with benches/race, which builds what they need."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from rivals import in_python
from timing import OURS, PEER, ROOT, WORK, Command, check, column, in_turns, peak_megabytes, run, table, workload

Rows = Iterator[list[object]]

# The Python rivals get a twentieth of each workload, and their time is scaled up.
SAMPLE = 20
WORKLOADS = {
    "1,000,000 small, JSON Lines": lambda share: workload("jsonl", 1_000_000 // share, "3-12", "3-12"),
    "1,000,000 small, CSV": lambda share: workload("table", 1_000_000 // share, "3-12", "3-12"),
    "2,000 of 200x200, JSON Lines": lambda share: workload("spaced", 2000 // share, "200", "200"),
    "One 9,001x11,003, CSV": lambda share: workload("matrix", 1, str(9001 // share), "11003", high=300),
    "One 19,001x21,003, `.npy`": lambda share: workload("npy", 1, str(19001 // share), "21003", high=300),
}


def solve() -> Rows:
    yield ["Workload", "dungeondp", "Speed against `cat`", "C++ peer", "serde + rayon", "numba", "Python"]
    in_python.compiled_row(np.zeros((1, 1), np.int16))
    for name, make in WORKLOADS.items():
        path, sample = make(1), make(SAMPLE)
        programs: list[Command] = [[OURS, "solve", path], [PEER, path], [OURS.parent / "examples/serde_rayon", path]]
        answers = [column(program) for program in programs]
        check(answers[0] == answers[1] == answers[2], name)
        cat, ours, *theirs = in_turns(["cat", path], *programs[:2], rounds=9)
        theirs += in_turns(programs[2], rounds=1)
        expected = column([OURS, "solve", sample])
        for rival in (in_python.with_numba, in_python.plain):
            start = perf_counter()
            check(rival(sample) == expected, name)
            theirs.append(SAMPLE * (perf_counter() - start))
        rivals = [f"{time:.2f} s ({time / ours:.1f}x)" for time in theirs]
        yield [name, f"**{ours:.3f} s**", f"{cat / ours:.0%}", *rivals]


def beyond_text() -> Rows:
    yield ["Workload", "dungeondp", "Speed against `cat`", "Faster than the peer"]
    text, parquet = workload("jsonl", 1_000_000, "3-12", "3-12"), WORK / "small.parquet"
    run([OURS, "convert", text, "-o", parquet])
    check(column([OURS, "solve", parquet]) == column([PEER, text]), "Parquet")
    cat, ours, peer = in_turns(["cat", parquet], [OURS, "solve", parquet], [PEER, text])
    yield [
        "1,000,000 small, Parquet (the peer reads text)",
        f"{ours:.3f} s",
        f"{cat / ours:.0%}",
        f"{peer / ours:.1f}x",
    ]

    npy = workload("npy", 1, "19001", "21003", high=300)
    ours, peer = in_turns([OURS, "stress", "--size", "100000x100000", "--seed", 1], [PEER, npy], rounds=5)
    ratio = (10**10 / ours) / (19001 * 21003 / peer)
    yield ["`stress`, 10^10 cells (a cell, against the `.npy`)", f"{ours:.3f} s", "No file", f"{ratio:.1f}x"]


def spellings() -> Rows:
    yield ["300,000 small dungeons", "Faster than the peer", "Speed against `cat`"]

    def rewritten(name: str, spell: Callable[[dict[str, Any]], str]) -> Path:
        with clean.open() as lines, (WORK / name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(spell(json.loads(line)) for line in lines)
        return WORK / name

    def with_reply(record: dict[str, Any]) -> str:
        steps = (f'This row begins with {row[0]}, so its "need" is ≥ {1 - row[0]}.\n' for row in record["grid"])
        return compact(record | {"response": ("".join(steps) * 20)[:2000]}) + "\n"

    clean = workload("jsonl", 300_000, "3-12", "3-12")
    compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode
    extra = {"level": 3, "author": "a teacher", "tags": ["dp", "grid"]}
    nested = {"meta": {"author": "Zoë Müller", "title": "地下城", "scores": [0.5, 1, None], "seen": {"by": "José"}}}
    paths = {
        "Extra fields": rewritten("extra.jsonl", lambda record: compact(record | extra) + "\n"),
        "Nested, non-ASCII fields": rewritten("nested.jsonl", lambda record: compact(record | nested) + "\n"),
        "A 2 KB reply in each": rewritten("replies.jsonl", with_reply),
        "Other key order, spaced": rewritten("order.jsonl", lambda record: json.dumps(record, sort_keys=True) + "\n"),
        "CRLF": rewritten("crlf.jsonl", lambda record: compact(record) + "\r\n"),
        "Bare arrays": rewritten("bare.jsonl", lambda record: compact(record["grid"]) + "\n"),
        "One-digit cells": workload("jsonl", 300_000, "3-12", "3-12", -9, 3),
        "Nine-digit cells": workload("jsonl", 300_000, "3-12", "3-12", -999_999_999, 350_000_000),
    }
    for name, path in paths.items():
        ours: Command = [OURS, "solve", path]
        peer: Command = [PEER, clean if name == "Bare arrays" else path]
        check(column(ours) == column(peer), name)
        our_time, peer_time, cat_time = in_turns(ours, peer, ["cat", path])
        yield [name, f"{peer_time / our_time:.1f}x", f"{cat_time / our_time:.0%}"]


def serial() -> Rows:
    yield ["Workload", "Two threads against one", "CPU time off the workers"]
    for name, make in WORKLOADS.items():
        command: Command = [OURS, "solve", make(1)]
        one, two = in_turns([*command, "-j", 1], [*command, "-j", 2])
        run(["perf", "record", "-q", "-F", 10_000, "-o", WORK / "perf.data", *command], subprocess.DEVNULL)
        threads = run(["perf", "script", "-i", WORK / "perf.data", "-F", "comm"]).split()
        yield [name, f"{one / two:.2f}x", f"{sum(b'-' not in thread for thread in threads) / len(threads):.1%}"]


def huge() -> Rows:
    yield ["Under `--memory 48M`", "Time", "Peak memory", "`--route`", "`--verify`"]
    for name, make in list(WORKLOADS.items())[-2:]:
        command: Command = [OURS, "solve", make(1), "--memory", "48M"]
        check(column([*command, "--route", "--verify"]) == column([PEER, make(1)]), name)
        plain, route, verify = in_turns(command, [*command, "--route"], [*command, "--verify"])
        yield [
            name,
            f"{plain:.2f} s",
            f"{peak_megabytes(command)} MB",
            f"{route / plain:.1f}x",
            f"{verify / plain:.1f}x",
        ]


def long_runs() -> Rows:
    yield ["`stress`", "Without", "With", "Ratio"]
    saved = WORK / "run.ckpt"
    stress: Command = [OURS, "stress", "--family", "harsh", "--seed", 1, "--size"]
    trillion: Command = [*stress, "1000000x1000000"]

    def with_saves() -> None:
        saved.unlink(missing_ok=True)
        run([*trillion, "--checkpoint", saved])

    alone, saving = in_turns(trillion, with_saves, rounds=3)
    yield ["`--checkpoint`, 10^12 cells", f"{alone:.1f} s", f"{saving:.1f} s", f"{saving / alone:.2f}x"]
    tenth: Command = [*stress, "100000x1000000"]
    alone, verifying = in_turns(tenth, [*tenth, "--verify"], rounds=1)
    yield ["`--verify`, 10^11 cells", f"{alone:.1f} s", f"{verifying:.1f} s", f"{verifying / alone:.0f}x"]


def spark() -> Rows:
    import dungeondp.spark
    import pyspark

    yield ["10^12 cells on two cores", "The command", "Two Spark executors", "Ratio"]
    os.environ.update(SPARK_HOME=pyspark.__path__[0], SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.ui.enabled": False}
    size = "1000000x1000000"
    ours = json.loads(run([OURS, "stress", "--size", size, "--family", "harsh", "--seed", 1, "-j", 2]))
    with (
        pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session
    ):
        # This starts the executors and their Python workers.
        dungeondp.spark.stress(session, 1000, seed=1, blocks=3)
        theirs = dungeondp.spark.stress(session, size, family="harsh", seed=1)
    check(theirs["min_health"] == ours["min_health"], "Spark")
    ratio = theirs["seconds"] / ours["seconds"]
    yield ["`harsh`", f"{ours['seconds']:.0f} s", f"{theirs['seconds']:.0f} s", f"{ratio:.2f}x"]


def grading() -> Rows:
    yield ["1,000,000 small, labelled dungeons", "Time", "Against `solve`", "Peak memory"]
    puzzles, answers = WORK / "labelled.jsonl", WORK / "answers.jsonl"
    run([OURS, "generate", "--count", 1_000_000, "--size", "3-12x3-12", "--seed", 1, "-o", puzzles])
    answers.write_bytes(b"\n".join(reversed(run([OURS, "solve", puzzles]).splitlines())))
    # `grade` fails, and with it the race, unless every verdict is `correct`.
    commands: dict[str, Command] = {f"`{name}`": [OURS, name, puzzles] for name in ("solve", "grade", "rate")}
    commands["`grade --answers`, joined by id"] = [OURS, "grade", puzzles, "--answers", answers]
    times = in_turns(*commands.values(), rounds=5)
    for (name, command), time in zip(commands.items(), times, strict=True):
        yield [name, f"{time:.2f} s", f"{time / times[0]:.2f}x", f"{peak_megabytes(command)} MB"]


def replies() -> Rows:
    yield ["1,000,000 replies of 2 KB, joined by id", "Time", "Peak memory"]
    puzzles = workload("jsonl", 1_000_000, "3-12", "3-12")
    steps = [f'Row {row}: max(1, min(5, 9) - (-{row})) = {5 + row}, the "health" needed.\n' for row in range(40)]
    working = "".join(steps)[:2000]

    def batch_result(id: str, text: str) -> dict[str, Any]:
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        return {"custom_id": id, "response": {"status_code": 200, "body": {"choices": [choice]}}, "error": None}

    shapes: dict[str, Callable[[str, int], dict[str, Any]]] = {
        "`response`, ending on a phrase": lambda id, n: {"id": id, "response": f"{working}\nThe answer is {n}."},
        "OpenAI batch results, ending on a tag": lambda id, n: batch_result(id, f"{working}\n<answer>{n}</answer>"),
    }
    solved = [json.loads(line) for line in run([OURS, "solve", puzzles]).splitlines()]
    random.Random(1).shuffle(solved)
    answers = WORK / "long-replies.jsonl"
    for name, shape in shapes.items():
        with answers.open("w") as file:
            file.writelines(json.dumps(shape(result["id"], result["min_health"])) + "\n" for result in solved)
        command: Command = [OURS, "grade", puzzles, "--answers", answers]
        yield [name, f"{in_turns(command, rounds=3)[0]:.1f} s", f"{peak_megabytes(command)} MB"]
    answers.unlink()


def pairs() -> Rows:
    yield ["20,000 `.in` and `.ans` pairs", "Time", "Against `solve`"]
    folder = WORK / "pairs"
    if not folder.exists():
        run([OURS, "generate", "--count", 20_000, "--seed", 1, "--to", "cases", "-o", folder])
    solving, grading = in_turns([OURS, "solve", folder], [OURS, "grade", folder])
    yield ["`grade`", f"{grading:.2f} s", f"{grading / solving:.2f}x"]


def generate() -> Rows:
    yield ["`generate`, 8x8 to JSON Lines", "Result"]
    ours: Command = [OURS, "generate", "--seed", 1, "--count"]
    in_python.generate(1000, WORK / "theirs.jsonl")
    run([*ours, 1000, "-o", WORK / "ours.jsonl"])
    run([OURS, "grade", WORK / "theirs.jsonl", WORK / "ours.jsonl"])
    our_time, their_time = in_turns(
        [*ours, 1_000_000], lambda: in_python.generate(1_000_000, Path(os.devnull)), rounds=3
    )
    yield ["1,000,000 labelled dungeons", f"{our_time:.2f} s, {their_time / our_time:.1f}x NumPy, numba and orjson"]
    check(set(column([*ours, 2000, "--tier", "expert", "--rate"], "tier")) == {"expert"}, "tiers")
    yield ["`--tier expert`", f"{50_000 / in_turns([*ours, 50_000, '--tier', 'expert'], rounds=3)[0]:,.0f} a second"]
    second = [*ours[:-1], "--edition", 2, "--count"]
    for goal in (["--tier", "expert"], ["--no-shortcuts"]):
        rate = 50_000 / in_turns([*second, 50_000, *goal], rounds=3)[0]
        yield [f"`--edition 2 {' '.join(goal)}`", f"{rate:,.0f} a second"]
    yield ["Peak memory at 10,000,000", f"{peak_megabytes([*ours, 10_000_000])} MB"]


def judge() -> Rows:
    yield ["30 Python submissions", "`judge`", "The solutions themselves", "Ratio"]
    folder, log = WORK / "class", WORK / "class.log"
    stopwatch = f"""
import os, time
untimed, log = Solution.calculateMinimumHP, os.open({str(log)!r}, os.O_WRONLY | os.O_APPEND)
def timed(self, dungeon):
    start = time.perf_counter()
    answer = untimed(self, dungeon)
    os.write(log, b"%f " % (time.perf_counter() - start))
    return answer
Solution.calculateMinimumHP = timed
"""
    folder.mkdir(exist_ok=True)
    for number in range(30):
        (folder / f"{number}.py").write_text((ROOT / "data/solutions/right/solution.py").read_text() + stopwatch)
    for threads in (1, 2):
        log.write_text("")
        # `judge` fails, and with it the race, unless all are accepted.
        (whole,) = in_turns([OURS, "judge", folder, "-j", threads], rounds=3)
        own = sum(map(float, log.read_text().split())) / 3
        yield [f"The built-in set, `-j {threads}`", f"{whole:.2f} s", f"{own:.2f} s", f"{whole / own:.2f}x"]


def python() -> Rows:
    import dungeondp

    yield ["int16 arrays", "dungeondp", "numba", "Ratio"]
    for name, shape in {
        "`solve_many`, 2,000 of 200x200": (2000, 200, 200),
        "`solve_many`, 1,000,000 of 8x8": (1_000_000, 8, 8),
        "`solve`, one 20,000x20,000": (20_000, 20_000),
    }.items():
        array = np.random.default_rng(1).integers(-1000, 300, shape, np.int16)
        ours: Callable[[Any], Any] = dungeondp.solve_many if array.ndim == 3 else dungeondp.solve
        theirs: Callable[[Any], Any] = in_python.compiled_stack if array.ndim == 3 else in_python.compiled_row
        check(np.array_equal(ours(array), theirs(array)), name)
        our_time, their_time = in_turns(partial(ours, array), partial(theirs, array))
        yield [name, f"{our_time * 1000:.0f} ms", f"{their_time * 1000:.0f} ms", f"{their_time / our_time:.1f}x"]


def columns() -> Rows:
    import dungeondp
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    stack = np.random.default_rng(1).integers(-1000, 300, (1_000_000, 8, 8))
    rows = pa.FixedSizeListArray.from_arrays(stack.ravel(), 8)
    column = pa.FixedSizeListArray.from_arrays(rows, 8).cast(pa.list_(pa.list_(pa.int64())))
    expected = in_python.compiled_stack(stack)
    yield ["A million int64 grids of 8x8", "`solve_many`"]
    holders: dict[str, Callable[[], Any]] = {
        "A NumPy stack": lambda: stack,
        "pyarrow": lambda: column,
        "Polars": lambda: pl.Series(column),
        "pandas, Arrow-backed": lambda: pd.Series(pd.arrays.ArrowExtensionArray(column)),
        "pandas, a 2-D array a grid": lambda: pd.Series(list(stack)),
        "pandas, an array a row, as from `read_parquet`": column.to_pandas,
    }
    for name, hold in holders.items():
        solve = partial(dungeondp.solve_many, hold())
        check(np.array_equal(solve(), expected), name)
        yield [name, f"{in_turns(solve, rounds=3)[0]:.2f} s"]


if __name__ == "__main__":
    races = (
        solve,
        beyond_text,
        spellings,
        serial,
        huge,
        long_runs,
        grading,
        replies,
        pairs,
        generate,
        judge,
        python,
        columns,
        spark,
    )
    sections = {race.__name__: race for race in races}
    for section in sys.argv[1:] or sections:
        rows = sections[section]()
        table(list(map(str, next(rows))), rows)
