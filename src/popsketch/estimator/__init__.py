"""popsketch for notebooks, in scikit-learn's manner."""

from popsketch.estimator.interface import PopSketch

__all__ = ["PopSketch"]
