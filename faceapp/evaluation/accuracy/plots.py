"""The plots of `--report`. They hold scores only, never a face or a name."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceapp.vision.geometry import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def distributions(folder: Path, genuine: Floats, impostor: Floats, threshold: float) -> None:
    with _plot(folder / "scores.png", "Cosine similarity", "Comparisons") as axes:
        for scores, label in ((impostor, "Different people"), (genuine, "The same person")):
            axes.hist(scores, np.linspace(-0.4, 1, 71).tolist(), alpha=0.7, log=True, label=label)
        axes.axvline(threshold, color="black", linestyle="--", label=f"Threshold, {threshold}")


def roc(folder: Path, curves: Mapping[str, tuple[Floats, Floats]]) -> None:
    """Each curve is made from genuine and impostor scores."""
    with _plot(folder / "roc.png", "False accept rate", "False reject rate") as axes:
        for label, (genuine, impostor) in curves.items():
            allowed = np.unique(np.geomspace(1, max(1, len(impostor) - 1), 200).astype(int))
            allowed = allowed[allowed < len(impostor)]
            rejected = np.searchsorted(np.sort(genuine), np.sort(impostor)[::-1][allowed], side="right")
            axes.plot(allowed / len(impostor), rejected / len(genuine), drawstyle="steps-post", label=label)
        axes.set_xscale("log")
        axes.set_yscale("symlog", linthresh=0.001)
        axes.set_ylim(0, 1)


def cmc(folder: Path, curves: Mapping[str, NDArray[np.int_]]) -> None:
    """Each curve is made from the rank that every probe gave its own person."""
    with _plot(folder / "cmc.png", "Rank", "Probes found by that rank") as axes:
        depths = np.arange(1, 21)
        for label, ranks in curves.items():
            axes.plot(depths, (ranks <= depths[:, None]).mean(axis=1), marker=".", label=label)
        axes.set_xticks([1, 5, 10, 15, 20])


@contextmanager
def _plot(file: Path, across: str, up: str) -> Iterator["Axes"]:
    from matplotlib.figure import Figure  # Slow to import, and few runs ask for plots.

    figure = Figure(figsize=(5.6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    yield axes
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(file, dpi=80)
