"""Metric learning on frozen embeddings, under a similarity and a fidelity constraint.

With W and B the mean scatter of pairs within and between templates, the metric M minimises

    tr(M W) - SEPARATION tr(M B)  +  FIDELITY (tr M - log det M)

The first part draws one template's views together and pushes different templates apart. The second is twice
the KL divergence between the Gaussians of the adapted and the original features, less a constant. The
minimum has a closed form, M = (I + (W - SEPARATION B) / FIDELITY)^-1, so nothing is trained by steps.
"""

from collections.abc import Callable, Sequence

import numpy as np

from faceapp.vision.geometry import Vector, unit

FIDELITY = 2.0
SEPARATION = 0.1
MAX_STRETCH = 2.0


def learn(people: Sequence[Vector]) -> Callable[[Vector], Vector]:
    """From each person's rows of views, a map to unit vectors whose cosines follow the learned metric."""
    means = np.array([views.mean(axis=0) for views in people])
    deviations = np.concatenate([views - mean for views, mean in zip(people, means, strict=True)])
    pull = _scatter(deviations) - SEPARATION * _scatter(means - means.mean(axis=0))
    values, axes = np.linalg.eigh(np.eye(len(pull)) + pull / FIDELITY)
    # With few people a direction can look endlessly useful, and the problem then has no minimum.
    transform = (axes / np.sqrt(np.maximum(values, MAX_STRETCH**-2))) @ axes.T
    return lambda vectors: unit(vectors @ transform)


def _scatter(rows: Vector) -> Vector:
    """Scaled to a mean eigenvalue of one, and shrunk towards zero while there are too few rows to trust."""
    count, dimensions = rows.shape
    scatter = rows.T @ rows
    return np.asarray(scatter * dimensions / max(scatter.trace(), 1e-6) * count / (count + dimensions))
