"""Judging probability forecasts by the proper score of any emitted potential. Higher is better."""

from .grouping import Reliability
from .judging import Decomposition, decompose, mean_score, scores, value_of_information

__all__ = [
    "Decomposition",
    "Reliability",
    "decompose",
    "mean_score",
    "scores",
    "value_of_information",
]
