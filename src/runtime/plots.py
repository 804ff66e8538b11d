"""Keeps what each matplotlib figure shows, beside its picture. Keep in step with oracle/plots.rs."""

import atexit
import contextlib
import importlib
import os
from typing import Any
from unittest import mock

from values import shown

# It would start a thread, only to say that its fonts are slow to load. A process with threads cannot be forked.
with mock.patch("threading.Timer"):
    pyplot: Any = importlib.import_module("matplotlib.pyplot")
save = pyplot.Figure.savefig
# The pictures of the figures that the program has not saved itself.
unnamed: list[str] = []


def series_of(axes: Any) -> list[tuple[str, Any]]:
    bars = [it for it in axes.containers if hasattr(it, "datavalues")]
    series = [("bars", it.datavalues) for it in bars]
    # Grid lines and the like have no data of their own.
    series += [("line", it.get_xydata()) for it in axes.lines if it.get_transform() is axes.transData]
    series += [("points", sorted(it.get_offsets().tolist())) for it in axes.collections if hasattr(it, "get_sizes")]
    series += [("cells", it.get_array()) for it in [*axes.collections, *axes.images] if not hasattr(it, "get_sizes")]
    slices = [(it.theta2 - it.theta1) / 360 for it in axes.patches if hasattr(it, "theta2")]
    return series + [("slices", slices)] * bool(slices)


def describe(figure: Any, picture: str) -> None:
    drawn = [it for it in figure.axes if it.get_label() != "<colorbar>"]
    series = [f"{kind}: {shown(values)}" for axes in drawn for kind, values in series_of(axes)]
    labels = {
        "title": any(it.get_title() for it in drawn) or figure.texts,
        "x label": any(it.get_xlabel() for it in drawn),
        "y label": any(it.get_ylabel() for it in drawn),
        "legend": any(it.get_legend() for it in drawn) or figure.legends,
    }
    with open(f"{picture}.plot", "w", encoding="utf-8") as file:
        print(", ".join(name for name, is_there in labels.items() if is_there), *series, sep="\n", file=file)
    figure.retake_has_kept = True


def savefig(figure: Any, fname: Any, **options: Any) -> None:
    save(figure, fname, **options)
    if isinstance(fname, (str, os.PathLike)):
        path = os.fspath(fname)
        describe(figure, path if os.path.exists(path) else f"{path}.png")


def keep_open_figures(*_: object, **__: object) -> None:
    """There is no screen, so what would be shown is saved."""
    for figure in map(pyplot.figure, pyplot.get_fignums()):
        if figure.axes and not hasattr(figure, "retake_has_kept"):
            unnamed.append(f"figure-{len(unnamed) + 1}.png")
            with contextlib.suppress(Exception):
                savefig(figure, unnamed[-1], dpi=72)
    pyplot.close("all")


pyplot.Figure.savefig = savefig
pyplot.Figure.show = pyplot.show = keep_open_figures
atexit.register(keep_open_figures)
