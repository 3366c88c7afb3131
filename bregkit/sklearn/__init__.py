"""scikit-learn estimators and scorers, for any potential or kernel."""

from bregkit.extras import extra

with extra("sklearn", "scikit-learn"):
    from bregkit.sklearn.kmeans import BregmanKMeans
    from bregkit.sklearn.projection import QMIProjection
    from bregkit.sklearn.scorer import Scorer

__all__ = ["BregmanKMeans", "QMIProjection", "Scorer"]
