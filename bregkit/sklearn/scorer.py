"""A scorer from the proper score of any potential."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import column_or_1d

from bregkit import scoring
from bregkit.sklearn.base import Holder, by_row, potential_parameters, resolved


class Scorer(Holder):
    """For `scoring=`: the mean score of a classifier's `predict_proba`. Higher is better.

    The outcomes are the classifier's classes, those in y, and any further `labels`. One that the
    classifier has never seen has the probability 0.
    """

    _held: ClassVar = {"potential": "potential_params"}
    __metadata_request__score: ClassVar = {"estimator": UNUSED}

    def __init__(
        self,
        potential: Any = "shannon",
        potential_params: Mapping[str, Any] | None = None,
        *,
        labels: Any = None,
    ) -> None:
        # A search would turn a later error into a warning and a score of NaN.
        potential_parameters(resolved(potential, "potential"), potential_params)
        self.potential, self.potential_params, self.labels = potential, potential_params, labels

    def score(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        y = by_row(X, "y", y)
        sample_weight = by_row(X if hasattr(X, "iloc") else y, "sample_weight", sample_weight)
        module, known = resolved(self.potential, "potential"), estimator.predict_proba(X)
        truth, further = column_or_1d(y).tolist(), [] if self.labels is None else self.labels
        classes = np.asarray(estimator.classes_).tolist()
        if {*classes}.isdisjoint(truth) and isinstance(classes[0], str) != isinstance(
            truth[0], str
        ):
            raise ValueError(f"y holds {truth[0]!r}, but the classifier's classes are {classes}")
        place = {label: k for k, label in enumerate(dict.fromkeys([*classes, *further, *truth]))}
        forecasts = np.pad(known, [(0, 0), (0, len(place) - len(classes))])
        parameters = potential_parameters(module, self.potential_params)
        outcomes = [place[label] for label in truth]
        return float(
            scoring.mean_score(module, forecasts, outcomes, weights=sample_weight, **parameters)
        )

    __call__ = score
