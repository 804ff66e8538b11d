"""Writes a Python value as compare/returned.rs reads it."""

import collections.abc
import contextlib
import enum
import json
import numbers
from typing import Any

DEEPEST = 30
MOST_ITEMS = 100_000
CONTAINERS = (list, dict, set, bytearray, collections.deque)


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def own_text(value: object) -> str:
    """What the value's class makes it print as. An address says nothing of its contents."""
    kind: Any = type(value)
    with contextlib.suppress(Exception):
        if (kind.__str__ is not object.__str__ or kind.__repr__ is not object.__repr__) and " at 0x" not in str(value):
            return str(value)
    return ""


def contents(value: Any, path: tuple[object, ...]) -> str:
    """An object as it prints, or else by its fields. A table has its columns and its labelled rows."""
    name = type(value).__name__

    def rows(labels: Any, cells: Any) -> str:
        return "[" + ", ".join(f"{shown(label, True, path)}: {shown(cell, True, path)}" for label, cell in zip(labels, cells)) + "]"

    if library_of(value) == "matplotlib":
        # What it holds is compared as a plot.
        return "‹plot›"
    if library_of(value) == "pandas" and name == "DataFrame":
        ordered = value.iloc[:, sorted(range(value.shape[1]), key=lambda at: str(value.columns[at]))]
        return f"‹DataFrame {shown(list(ordered.columns), True, path)} {rows(value.index, ordered.itertuples(index=False))}›"
    if library_of(value) == "pandas" and name == "Series":
        return f"‹Series {rows(value.index, value)}›"
    if text := own_text(value):
        return f"‹{name} {shown(text)}›"
    slots = [it for it in getattr(value, "__slots__", ()) if hasattr(value, it)]
    fields = {} if callable(value) else {it: getattr(value, it) for it in slots} | getattr(value, "__dict__", {})
    return f"‹{name} {shown(fields, True, path)}›" if fields else f"<{name}>"


def shown(value: Any, opens_objects: bool = False, path: tuple[object, ...] = ()) -> str:
    """`path` is what holds the value."""

    def each(items: collections.abc.Iterable[Any]) -> list[str]:
        return [shown(item, opens_objects, (*path, value)) for item in items]

    if len(path) > DEEPEST or (opens_objects and any(value is holder for holder in path)):
        return "…"
    if value is None or isinstance(value, (bool, bytes)):
        return repr(value)
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Number):
        return repr(value) if isinstance(value, complex) else repr(float(str(value)) if "/" not in str(value) else value + 0.0)  # type: ignore[operator]
    if isinstance(value, collections.abc.Mapping):
        return "{" + ", ".join(sorted(map(": ".join, zip(each(value), each(value.values()))))) + "}"
    if isinstance(value, collections.abc.Set):
        return "{" + ", ".join(sorted(each(value))) + "}"
    if isinstance(value, (tuple, range, collections.abc.Iterator, collections.abc.ValuesView)):
        return "(" + ", ".join(each(item for _, item in zip(range(MOST_ITEMS), value))) + ")"
    if isinstance(value, CONTAINERS):
        return "[" + ", ".join(each(value)) + "]"
    if hasattr(value, "tolist") and not (opens_objects and type(value).__name__ == "Series"):
        return shown(value.tolist(), opens_objects, (*path, value))
    return contents(value, (*path, value)) if opens_objects else f"<{type(value).__name__}>"
