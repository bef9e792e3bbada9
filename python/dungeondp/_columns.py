"""Which column or field is which, by its name."""

from collections.abc import Callable, Iterable, Sequence

from . import _native


def pick(names: Iterable[str], known: Sequence[str]) -> list[str]:
    """The names that are among the known ones in any case, the most preferred first."""
    return sorted((name for name in names if str(name).lower() in known), key=lambda name: known.index(name.lower()))


def grid_column(names: Sequence[str], field: str | None) -> int:
    """The place of the column that `field` names, else of the first with a usual name for a grid."""
    found = _named(names, field) if field else pick(names, _native.GRIDS)
    if not found or names.count(found[0]) > 1:
        raise ValueError(f"name the one column of grids with field=; the columns are {_listed(names)}")
    return names.index(found[0])


def claim_column(names: Sequence[str], claim: str | None) -> int:
    """The place of the column that `claim` names, else of the one reply column, else of the one label column."""
    found = _named(names, claim) if claim else pick(names, _native.REPLIES) or pick(names, _native.LABELS)
    if len(found) != 1:
        raise ValueError(f"name the column to grade with claim=; the columns are {_listed(names)}")
    return names.index(found[0])


def make_room(names: Sequence[str], added: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """The names, with `input_` before each that a result needs. Names with the same `key` count as one."""
    needed = set(map(key, added))
    taken = needed | set(map(key, names))
    kept = []
    for name in names:
        if key(name) in needed:
            while key(name) in taken:
                name = f"input_{name}"
            taken.add(key(name))
        kept.append(name)
    return kept


def _named(names: Sequence[str], wanted: str) -> list[str]:
    """Another letter case counts only where no name is exactly this one."""
    return [name for name in names if name == wanted] or pick(names, [str(wanted).lower()])


def _listed(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))
