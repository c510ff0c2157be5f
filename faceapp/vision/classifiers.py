"""Closed-set classifiers over embeddings. They are fitted in memory and never stored."""

import warnings
from collections.abc import Callable
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from faceapp.vision.geometry import Floats, Vector

Probabilities = Callable[[Vector], Floats]
"""For each row of vectors, the probability of each label."""

# Unit vectors differ too little for a regularised fit to be sure of anything.
FEATURE_SCALE = 20


class Classifier(StrEnum):
    LOGISTIC = "logistic"
    FOREST = "forest"

    @property
    def sure(self) -> float:
        """The probability at which the classifier's choice counts. A forest spreads its votes widely."""
        return 0.5 if self is Classifier.LOGISTIC else 0.3

    def fit(self, vectors: Vector, labels: NDArray[np.int_]) -> Probabilities:
        """Labels run from 0 without gaps, and there are at least two."""
        # scikit-learn takes a second to import, so only a fit pays for it.
        if self is Classifier.LOGISTIC:
            from sklearn.linear_model import LogisticRegression

            model = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=25)
        else:
            from sklearn.ensemble import RandomForestClassifier

            model = RandomForestClassifier(class_weight="balanced", random_state=0)
        # It warns about one vector a person and about stopping early. Both are intended.
        with warnings.catch_warnings(action="ignore"):
            model.fit(vectors * FEATURE_SCALE, labels)
        return lambda probes: np.asarray(model.predict_proba(probes * FEATURE_SCALE), np.float32)
