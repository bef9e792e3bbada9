"""Runs the Python 2 of most published solutions on Python 3: its names, its `print`, and its `/`."""

from __future__ import annotations

import ast
import itertools
import queue
import re
import sys
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any

ONLY_IN_2 = {
    *("xrange", "raw_input", "unichr", "basestring", "maxint", "izip", "imap", "ifilter"),
    *("iteritems", "itervalues", "iterkeys", "has_key"),
}
# LeetCode's template for Python 2. Many keep it in Python 3, so it decides only for want of other signs.
TEMPLATE = re.compile(r"class Solution\(object\)|:type ")
PRINT_STATEMENT = re.compile(r"^([^#\n]*:[ \t]*|[ \t]*)print(?:[ \t]+(?![ \t(=])|(?=[\"']))(.*)$", re.MULTILINE)
ONLY_IN_3 = (ast.AnnAssign, ast.JoinedStr, ast.NamedExpr, ast.Nonlocal)
DICT_METHODS = {"iteritems": "items", "itervalues": "values", "iterkeys": "keys", "has_key": "__contains__"}
# A longer range is a search's bounds, and no row of a dungeon.
MOST_LISTED = 100_000


def divide(left: Any, right: Any) -> Any:
    return left // right if isinstance(left, int) and isinstance(right, int) else left / right


def as_list(function: Callable[..., Iterable[Any]]) -> Callable[..., list[Any]]:
    return lambda *arguments: list(function(*arguments))


def listed(value: Any) -> Any:
    is_short_range = isinstance(value, range) and not value[MOST_LISTED:]
    return list(value) if is_short_range or isinstance(value, (map, filter, zip)) else value


ITERTOOLS = {"izip": zip, "imap": map, "ifilter": filter, "izip_longest": itertools.zip_longest}
NAMES = {
    **ITERTOOLS,
    "xrange": range,
    "raw_input": input,
    "long": int,
    "unichr": chr,
    "unicode": str,
    "basestring": str,
    "cmp": lambda left, right: (left > right) - (left < right),
    "maxint": sys.maxsize,
}
LISTS = {"range": as_list(range), "map": as_list(map), "filter": as_list(filter), "zip": as_list(zip)}


class DictMethods(ast.NodeTransformer):
    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        node.attr = DICT_METHODS.get(node.attr, node.attr)
        return self.generic_visit(node)


class Division(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        return self.call(node.left, node.right, node) if isinstance(node.op, ast.Div) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        old_value = type(node.target)(**{**dict(ast.iter_fields(node.target)), "ctx": ast.Load()})
        return ast.copy_location(ast.Assign([node.target], self.call(old_value, node.value, node)), node)

    def call(self, left: ast.expr, right: ast.expr, place: ast.AST) -> ast.expr:
        return ast.copy_location(ast.Call(ast.Name("_divide", ast.Load()), [left, right], []), place)


class KeptLists(ast.NodeTransformer):
    """For code that may be in either version: `range(n)` and its like become lists, unless they are only read once."""

    def __init__(self, tree: ast.AST) -> None:
        self.makers = {"range"} if "next" in names_in(tree) else set(LISTS)
        self.read_once: set[ast.AST] = set()
        for node in ast.walk(tree):
            if isinstance(node, (ast.For, ast.comprehension)):
                self.read_once.add(node.iter)
            elif isinstance(node, ast.Compare):
                self.read_once.update(node.comparators)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "id", None) not in self.makers or node in self.read_once:
            return node
        return ast.copy_location(ast.Call(ast.Name("_listed", ast.Load()), [node], []), node)


def names_in(tree: ast.AST) -> set[object]:
    """The variables, attributes and imports of the code, without the words of its comments and strings."""
    return {getattr(node, field, None) for node in ast.walk(tree) for field in ("id", "attr", "name")}


def expects_fractions(tree: ast.AST) -> bool:
    """Who writes `//` or `ceil` expects `/` to give a fraction."""
    return "ceil" in names_in(tree) or any(isinstance(node, ast.FloorDiv) for node in ast.walk(tree))


def imports_division(tree: ast.Module) -> bool:
    futures = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    return any("division" in names_in(node) for node in futures)


def print_call(statement: re.Match[str]) -> str:
    # The `#` of a comment, unless it stands in a string.
    values = re.sub(r"#[^\"']*$", "", statement[2])
    return f"{statement[1]}print({values})"


def in_new_syntax(source: str) -> str:
    # Python 2 takes a tab for up to eight spaces, where Python 3 refuses the mixture.
    source = source.expandtabs().replace("<>", "!=")
    source = re.sub(r"\b(\d+|0x[\da-fA-F]+)L\b", r"\1", source)
    return PRINT_STATEMENT.sub(print_call, source)


def is_python_3(tree: ast.AST) -> bool:
    for node in ast.walk(tree):
        is_annotated = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if is_annotated or isinstance(node, ONLY_IN_3):
            return True
    return False


def translate(source: str, scope: dict[str, object]) -> CodeType | None:
    """Compiles the source, and gives the scope the names that it needs. `None` if it is not Python 2 either."""
    try:
        tree = ast.parse(source, "solution.py")
        is_surely_2 = bool(ONLY_IN_2 & names_in(tree))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        is_surely_2 = True
        try:
            tree = ast.parse(in_new_syntax(source), "solution.py")
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
    scope.update(NAMES, _divide=divide, _listed=listed)
    vars(itertools).update(ITERTOOLS)
    vars(sys).update(maxint=sys.maxsize)
    sys.modules["Queue"] = queue
    # It gets the names too, since they take nothing away.
    if is_python_3(tree):
        return None

    tree = DictMethods().visit(tree)
    has_template = TEMPLATE.search(source)
    if is_surely_2:
        scope.update(LISTS)
    elif has_template:
        tree = KeptLists(tree).visit(tree)
    looks_like_2 = has_template and not expects_fractions(tree)
    if (is_surely_2 or looks_like_2) and not imports_division(tree):
        tree = Division().visit(tree)
    try:
        return compile(ast.fix_missing_locations(tree), "solution.py", "exec", dont_inherit=True)
    except SyntaxError:
        return None
