"""Error rates from scores. A higher score means more alike."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv
from scipy.stats import mannwhitneyu

from faceapp.vision.geometry import Floats

NO_FACE = -1.0
"""The score of a comparison that could not be made. It counts as a rejection, and is never dropped."""


def share(count: float, total: int) -> float | None:
    return float(count / total) if total else None


def accepted_at(genuine: Floats, impostor: Floats, false_rate: float) -> float | None:
    """The share of genuine scores over the lowest threshold that lets `false_rate` of impostors through."""
    if not len(impostor):
        return None
    threshold = np.sort(impostor)[::-1][int(false_rate * len(impostor) + 1e-9)]
    return share((genuine > threshold).sum(), len(genuine))


def auc(genuine: Floats, impostor: Floats) -> float:
    """The chance that a genuine pair outscores an impostor pair."""
    wins = mannwhitneyu(genuine.astype(float), impostor.astype(float), method="asymptotic").statistic
    return float(wins / (len(genuine) * len(impostor)))


def fold_accuracies(scores: Floats, same: NDArray[np.bool_], folds: NDArray[np.int_]) -> list[float]:
    """Each fold's accuracy at the threshold that is best on all the others."""
    right = (scores >= np.linspace(-1, 1, 2001)[:, None]) == same
    accuracies = []
    for fold in np.unique(folds):
        trained = right[:, folds != fold].sum(axis=1)
        best = np.flatnonzero(trained == trained.max())
        accuracies.append(float(right[best[len(best) // 2], folds == fold].mean()))
    return accuracies


def interval(rate: float, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The Clopper-Pearson interval of a rate seen in that many independent trials."""
    errors, tail = rate * trials, (1 - confidence) / 2
    low = betaincinv(errors, trials - errors + 1, tail) if rate > 0 else 0
    high = betaincinv(errors + 1, trials - errors, 1 - tail) if rate < 1 else 1
    return float(low), float(high)
