"""A dungeon as a picture."""

import os
from collections.abc import Mapping
from typing import Any

from ._input import Grid, grid_of, one, only

_FORMS = {".svg": "svg", ".png": "png", ".txt": "text"}


class Picture:
    """A notebook shows it as a drawing, and `print` as text."""

    def __init__(self, grid: Grid, name: str) -> None:
        self._dungeon = one(grid)
        self._name = name
        self.svg = self._draw("svg").decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.svg`, `.png` or `.txt` file."""
        form = _FORMS.get(os.path.splitext(path)[1].lower())
        if form is None:
            raise ValueError(f"{os.fspath(path)}: a picture is .svg, .png or .txt")
        content = self._draw(form)
        with open(path, "wb") as file:
            file.write(content)

    def _draw(self, form: str) -> bytes:
        return only(self._dungeon.draw(self._name, form))

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return self._draw("text").decode().rstrip("\n")


def show(grid: Grid | Mapping[str, Any], *, name: str | None = None) -> Picture:
    """Draws a dungeon, its route, the health after each room and the room where one less would die.

    It takes a grid or a record, whose `id` is the default name. A large dungeon becomes a heat map.
    """
    own_name = grid.get("id", 1) if isinstance(grid, Mapping) else 1
    return Picture(grid_of(grid), str(own_name if name is None else name))
