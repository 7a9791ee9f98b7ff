"""The BAPS prior on partitions: ln S(n, K), of the Stirling numbers of the second kind."""

import math
from functools import lru_cache

import numpy as np

MOST_CLUSTERS = 1000  # of one group; the chances below stay in a float's range up to here

_EXACT_SAMPLES = 32


@lru_cache(1024)
def log_stirling(samples: int, most_clusters: int) -> np.ndarray:
    """ln S(samples, K) for K from 0 to `most_clusters`, which is at most `samples`.

    S(n, K) is K^n / K! times the chance that n throws hit all of K bins.
    """
    clusters = np.arange(1, most_clusters + 1)
    logs = samples * np.log(clusters) - np.cumsum(np.log(clusters))
    # With more samples, that chance is 1 to 16 digits.
    if samples <= 45 * most_clusters:
        chances, throws = np.ones(samples), np.arange(1, samples)  # times e^((K - 1) / 2)
        for k in range(2, most_clusters + 1):
            last_hit = chances[:-1] * np.exp(0.5 + throws * np.log(1 - 1 / k))
            chances = np.append(0, np.cumsum(last_hit))
            logs[k - 1] += np.log(chances[-1]) - (k - 1) / 2
    return np.append(-np.inf, logs)


def prices(samples: int, most_clusters: int) -> np.ndarray:
    """What the search pays for K clusters. S(n, K) falls again as K nears n; this never does."""
    if samples <= _EXACT_SAMPLES:
        logs = log_stirling(samples, most_clusters)[1:]
    else:
        # The saddle-point approximation is within 0.01, and far quicker.
        k = np.minimum(np.arange(1, most_clusters + 1), samples // 2)
        r = mean = samples / k
        for _ in range(8):
            r = mean * -np.expm1(-r)
        logs = math.lgamma(samples + 1) - np.cumsum(np.log(k)) - samples * np.log(r)
        logs += k * (r + np.log1p(-np.exp(-r))) - np.log(2 * np.pi * samples * (1 + r - mean)) / 2
        logs[0] = 0
    return np.maximum.accumulate(np.append(0, logs))
