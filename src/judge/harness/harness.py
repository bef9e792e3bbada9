"""Loads solution.py as LeetCode would.

`serve` answers one dungeon after another, `whole` runs it as a program, and `check` only compiles it.
"""

from __future__ import annotations

import builtins
import dis
import os
import sys
from collections.abc import Callable, Iterator
from types import CodeType, ModuleType, TracebackType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

NAME = "calculateMinimumHP"
REFUSED = 3
LACKS_LIBRARY = 69
# The flag of a function with `*arguments`. `inspect` has it too, but is slow to import.
TAKES_ANY_NUMBER = 4
# LeetCode imports these, and all that is in them. Where two have a name, the earlier one's is meant.
# Some take longer to import than a solution runs, so they are imported only while a name is missing.
MODULES = [
    *("math", "collections", "itertools", "operator", "functools", "heapq", "bisect", "sys", "typing", "io"),
    *("copy", "string", "random", "re", "json", "datetime", "statistics", "array", "queue", "time"),
    "sortedcontainers",
]
SORTED_CONTAINERS = {"sortedcontainers", "SortedList", "SortedKeyList", "SortedDict", "SortedSet"}
# Without any of these, a file that compiles means the same in Python 2.
SIGNS_OF_PYTHON_2 = [
    *("(object)", ":type ", "xrange", "maxint", "raw_input", "unichr", "unicode", "basestring", "long(", "cmp("),
    *("izip", "imap", "ifilter", ".iter", ".has_key", "import Queue", "from Queue"),
]


def leave(status: int, message: str) -> NoReturn:
    print(message, file=sys.stderr, flush=True)
    os._exit(status)


def compile_solution(scope: dict[str, object]) -> CodeType:
    """If it is in Python 2, the scope gets the names of that."""
    with open("solution.py", encoding="utf-8") as file:
        source = file.read()
    lines = [line for line in source.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    if lines and lines[0][0] in " \t":
        source = "if 1:\n" + source
    try:
        code = compile(source, "solution.py", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        from python2 import translate

        return translate(source, scope) or leave(REFUSED, f"{type(error).__name__}: {error}")
    if any(sign in source for sign in SIGNS_OF_PYTHON_2):
        from python2 import translate

        return translate(source, scope) or code
    return code


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from instructions(constant)


def import_for(code: CodeType, scope: dict[str, object]) -> None:
    """Gives the scope what the code uses of LeetCode's imports."""
    every = list(instructions(code))

    def names(*operations: str) -> set[str]:
        return {instruction.argval for instruction in every if instruction.opname in operations}

    used = names("LOAD_GLOBAL", "LOAD_NAME").difference(dir(builtins), scope, ["__annotations__"])
    own = names("STORE_GLOBAL", "STORE_NAME")
    if SORTED_CONTAINERS & (used - own | names("IMPORT_NAME")):
        try:
            __import__("sortedcontainers")
        except ImportError:
            leave(LACKS_LIBRARY, "it needs sortedcontainers, which LeetCode has: pip install sortedcontainers")
    for name in used.intersection(MODULES).difference(own):
        scope[name] = __import__(name)
    for name in MODULES:
        is_at_hand = name in sys.modules or name in ("math", "heapq", "bisect")
        if not is_at_hand and not used.difference(own, scope):
            continue
        try:
            module = __import__(name)
        except ImportError:
            continue
        for item in used.difference(scope).intersection(getattr(module, "__all__", dir(module))):
            scope[item] = getattr(module, item)


def load(module_name: str, given: dict[str, object]) -> dict[str, object]:
    # `dataclass` looks its module up.
    module = sys.modules[module_name] = ModuleType(module_name)
    scope = vars(module)
    scope.update(given, __file__="solution.py")
    code = compile_solution(scope)
    import_for(code, scope)
    sys.setrecursionlimit(100_000)
    exec(code, scope)
    return scope


def find_solver(scope: dict[str, object]) -> Callable[[list[list[int]]], object]:
    owners = [item for item in (scope.get("Solution"), *scope.values()) if isinstance(item, type)]
    # Methods that were pasted without their class get one.
    methods = {name: item for name, item in scope.items() if first_parameter(item) == "self"}
    for owner in [*owners, type("Solution", (), methods)]:
        if hasattr(owner, NAME):
            check_parameters(getattr(owner(), NAME))
            return lambda dungeon: getattr(owner(), NAME)(dungeon)
    function = scope.get(NAME)
    if not callable(function):
        leave(REFUSED, f"the file defines no {NAME}")
    check_parameters(function)
    return function


def check_parameters(function: object) -> None:
    """A function that cannot take just the dungeon is a whole program's helper, or a slip."""
    plain = function if hasattr(function, "__code__") else getattr(function, "__wrapped__", None)
    code = getattr(plain, "__code__", None)
    if code is None or code.co_flags & TAKES_ANY_NUMBER:
        return
    given = 2 if hasattr(function, "__self__") else 1
    optional = len(getattr(plain, "__defaults__", None) or ())
    if not code.co_argcount - optional <= given <= code.co_argcount:
        leave(REFUSED, f"{NAME} must take the dungeon and nothing else, after `self` in a class")


def first_parameter(item: object) -> str | None:
    code = getattr(getattr(item, "__wrapped__", item), "__code__", None)
    return code.co_varnames[0] if code and code.co_argcount else None


def serve() -> None:
    dungeons = os.fdopen(os.dup(0), "rb")
    answers = os.dup(1)
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    solve = find_solver(load("solution", {"print": lambda *_, **__: None}))
    os.write(answers, b"\n@dungeondp ready\n")
    while sizes := dungeons.read(16):
        rows, cols = memoryview(sizes).cast("q")
        cells = memoryview(dungeons.read(8 * rows * cols)).cast("q")
        answer = solve([cells[row * cols : (row + 1) * cols].tolist() for row in range(rows)])
        text = str(answer) if hasattr(answer, "real") else repr(answer)
        os.write(answers, f"\n@dungeondp {' '.join(text[:200].split())}\n".encode(errors="replace"))


def show_solution_frames(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    sys.__excepthook__(kind, error.with_traceback(frames), frames)


sys.excepthook = show_solution_frames
task = sys.argv.pop()
if task == "serve":
    serve()
elif task == "whole":
    load("__main__", {})
else:
    compile_solution({})
