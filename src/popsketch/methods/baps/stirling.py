"""The BAPS prior on partitions: ln S(n, K), of the Stirling numbers of the second kind."""

import math

import numpy as np

from popsketch.kernels.jit import kernel


def log_stirling(samples: int, most_clusters: int) -> np.ndarray:
    """ln S(samples, K) for K from 0 to `most_clusters`."""
    clusters = np.arange(1, most_clusters + 1)
    # S(n, K) is K^n / K! times the chance that n throws hit all K bins, here 1 to 16 digits.
    if samples > 45 * most_clusters:
        closed = samples * np.log(clusters) - np.cumsum(np.log(clusters))
        return np.concatenate([[-np.inf], closed])
    logs = np.full(most_clusters + 1, -np.inf)
    _recur(samples, np.log(clusters), logs)
    return logs


@kernel
def _recur(samples: int, log_of: np.ndarray, logs: np.ndarray) -> None:
    logs[1] = 0.0
    for n in range(2, samples + 1):
        for k in range(min(n, len(logs) - 1), 1, -1):
            joined, alone = logs[k] + log_of[k - 1], logs[k - 1]
            logs[k] = max(joined, alone) + math.log1p(math.exp(-abs(joined - alone)))


class Penalty:
    """What the search pays for K clusters. S(n, K) falls again as K nears n; this never does."""

    def __init__(self, samples: int) -> None:
        self._samples, self._costs = samples, np.empty(0)

    def __call__(self, clusters: int) -> float:
        clusters = min(clusters, self._samples)
        if clusters >= len(self._costs):
            most = min(self._samples, max(64, 2 * clusters))
            self._costs = np.maximum.accumulate(log_stirling(self._samples, most))
        return float(self._costs[clusters])

    def of_next(self, clusters: int) -> float:
        return self(clusters + 1) - self(clusters)
