"""Loads solution.py as LeetCode would, and answers one dungeon after another."""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Callable
from types import CodeType, TracebackType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

NAME = "calculateMinimumHP"
OPENED = ["math", "collections", "heapq", "bisect", "itertools", "functools", "operator"]
# These take longer to import than most solutions run, so they wait until one names them.
ON_DEMAND = {
    "typing": "List Dict Set Tuple Optional Deque DefaultDict Any Union Callable Iterable Sequence",
    "copy": "deepcopy",
    "queue": "Queue PriorityQueue",
    "random": "randint choice shuffle",
    "re": "",
    "json": "",
    "string": "",
    "array": "",
    "sys": "",
}


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*inner)


def refuse(message: str) -> NoReturn:
    print(message, file=sys.stderr, flush=True)
    os._exit(3)


def load() -> Callable[[list[list[int]]], object]:
    """Returns what calls the solution with one dungeon."""
    with open("solution.py", encoding="utf-8") as file:
        source = file.read()
    lines = [line for line in source.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    try:
        code = compile(("if 1:\n" if lines and lines[0][0] in " \t" else "") + source, "solution.py", "exec")
    except (SyntaxError, ValueError) as error:
        refuse(f"{type(error).__name__}: {error}")
    used = names_in(code)
    scope: dict[str, object] = {"__name__": "solution", "print": lambda *_, **__: None}
    wanted = [name for name, items in ON_DEMAND.items() if used.intersection([name, *items.split()])]
    for name in OPENED + wanted:
        module = scope[name] = __import__(name)
        for item in used.difference(dir(builtins), scope).intersection(dir(module)):
            scope[item] = getattr(module, item)
    exec(code, scope)

    owners = [item for item in (scope.get("Solution"), *scope.values()) if isinstance(item, type)]
    # Methods that were pasted without their class get one.
    methods = {name: item for name, item in scope.items() if first_parameter(item) == "self"}
    for owner in [*owners, type("Solution", (), methods)]:
        if hasattr(owner, NAME):
            return lambda dungeon: getattr(owner(), NAME)(dungeon)
    function = scope.get(NAME)
    if not callable(function):
        refuse(f"the file defines no {NAME}")
    return function


def first_parameter(item: object) -> str | None:
    code = getattr(getattr(item, "__wrapped__", item), "__code__", None)
    return code.co_varnames[0] if code and code.co_argcount else None


def main() -> None:
    dungeons, answers = os.fdopen(os.dup(0), "rb"), os.dup(1)
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.setrecursionlimit(100_000)
    solve = load()
    os.write(answers, b"\n@dungeondp ready\n")
    for sizes in dungeons:
        rows = int(sizes.split()[0])
        answer = solve([list(map(int, dungeons.readline().split())) for _ in range(rows)])
        text = str(answer) if hasattr(answer, "real") else repr(answer)
        os.write(answers, f"\n@dungeondp {' '.join(text[:200].split())}\n".encode(errors="replace"))


def show_solution_frames(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    sys.__excepthook__(kind, error.with_traceback(frames), frames)


sys.excepthook = show_solution_frames
main()
