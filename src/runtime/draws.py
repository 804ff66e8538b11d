"""Loaded as sitecustomize, so that retake may choose a program's draws.

Without retake's file, every call is the random module's own. Keep the layout in step with draws.rs.
"""

import mmap
import os
import random
import sys
from collections.abc import Callable, MutableSequence, Sequence
from typing import Any

FORCED, SEED, UNFORCED, MADE, HEADER = 0, 1, 2, 3, 5
STILL, OWN = 1, 2
MOST_DRAWS = 1024
TOP = 0x7FFFFFFF
NEARLY_TOP = TOP - 0x10000
FRACTION = 0xFFFFFFFF

# Filled at the first draw, which comes after any fork.
sheets: list[Any] = []


def is_drawing() -> bool:
    if not sheets:
        try:
            file = os.open(".retake-draws", os.O_RDWR)
            sheets.append(memoryview(mmap.mmap(file, 0)).cast("I"))
            os.close(file)
        except OSError:
            sheets.append(None)
    return sheets[0] is not None


def mixed(value: int) -> int:
    for _ in range(2):
        value = (value ^ value >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return value ^ value >> 16


def calling_line() -> int:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "random", "secrets"):
        frame = frame.f_back
    return frame.f_lineno


def draw(size: int, low: int = 0, unforced: Callable[[int], int] = int) -> int:
    """`unforced` turns a random number into the choice, where retake makes none."""
    sheet = sheets[0]
    index = sheet[MADE]
    sheet[MADE] += 1
    start = HEADER + 4 * index
    if index < sheet[FORCED]:
        choice: int = sheet[start]
    else:
        choice = unforced(mixed(mixed(sheet[SEED]) + index & 0xFFFFFFFF) >> 1)
    if size == FRACTION:
        choice = min(choice, NEARLY_TOP)
    else:
        choice = size - 1 if choice == TOP else choice % size
    if index < MOST_DRAWS:
        for offset, word in enumerate((choice, size, calling_line(), low & 0xFFFFFFFF)):
            sheet[start + offset] = word
    return choice


def fraction(_: object) -> float:
    return draw(FRACTION) / (TOP + 1)


def below(_: object, size: int, low: int = 0) -> int:
    if size < TOP:
        return draw(size, low) if size > 0 else 0
    return size * draw(FRACTION) // (TOP + 1)


def bits(generator: object, count: int) -> int:
    return below(generator, 1 << count)


def randint(generator: object, a: int, b: int) -> int:
    if not range(a, b + 1):
        raise ValueError(f"empty range for randint({a}, {b})")
    return a + below(generator, b + 1 - a, a)


def shuffle(_: object, items: MutableSequence[Any]) -> None:
    """Each place in turn stays as it is, or takes the item that a draw names by where it first stood."""
    order = list(range(len(items)))

    def any_unplaced(number: int) -> int:
        if sheets[0][UNFORCED] == STILL:
            return 0
        return order[place + number % (len(order) - place)] + 1

    for place in range(len(items)):
        choice = draw(len(items) + 1, unforced=any_unplaced)
        other = order.index(choice - 1) if choice else place
        order[place], order[other] = order[other], order[place]
        items[place], items[other] = items[other], items[place]


def sample(generator: object, population: Sequence[Any], k: int) -> list[Any]:
    """Each draw names an item; one that is taken passes on to the next."""
    if not 0 <= k <= len(population):
        raise ValueError("Sample larger than population or is negative")
    items = population if isinstance(population, Sequence) else list(population)
    taken: dict[int, None] = {}

    def any_untaken(number: int) -> int:
        while number % len(items) in taken:
            number = mixed(number + 1) >> 1
        return number

    while len(taken) < k:
        is_small = len(items) < TOP
        index = draw(len(items), unforced=any_untaken) if is_small else below(generator, len(items))
        while index in taken:
            index = (index + 1) % len(items)
        taken[index] = None
    return [items[index] for index in taken]


def own_choices(name: str, own: Callable[..., Any], generator: object, *given: Any) -> list[int]:
    """The choices that give what the generator itself would."""
    if name == "shuffle":
        order = list(range(1, len(given[0]) + 1))
        own(generator, order)
        return order
    if name == "sample":
        return list(own(generator, range(len(given[0])), *given[1:]))
    value = own(generator, *given)
    if name == "random":
        return [int(value * (TOP + 1))]
    return [value - given[0] if name == "randint" else value]


def force_own(name: str, own: Callable[..., Any], arguments: Sequence[Any]) -> None:
    sheet, sheets[0] = sheets[0], None
    try:
        choices = own_choices(name, own, *arguments)
    finally:
        sheets[0] = sheet
    for index, choice in zip(range(sheet[MADE], MOST_DRAWS), choices):
        sheet[HEADER + 4 * index], sheet[FORCED] = choice & TOP, index + 1


def control(kind: type, name: str, chosen: Callable[..., Any]) -> None:
    own = getattr(kind, name)

    def method(*arguments: Any, **named: Any) -> Any:
        is_ours = is_drawing() and "counts" not in named
        if is_ours and sheets[0][UNFORCED] == OWN and not named:
            force_own(name, own, arguments)
        return (chosen if is_ours else own)(*arguments, **named)

    setattr(kind, name, method)


CONTROLLED: dict[str, Callable[..., Any]] = {
    "random": fraction,
    "_randbelow": below,
    "getrandbits": bits,
    "randint": randint,
    "shuffle": shuffle,
    "sample": sample,
}
for method_name, function in CONTROLLED.items():
    control(random.SystemRandom, method_name, function)
    control(random.Random, method_name, function)
    if not method_name.startswith("_"):
        setattr(random, method_name, getattr(vars(random)["_inst"], method_name))
