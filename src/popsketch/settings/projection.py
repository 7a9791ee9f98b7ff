"""Which projection a run makes, and in how many shards. Cheap to import: the Snakefile does."""

import math
from dataclasses import dataclass

from popsketch.core.errors import UsageError
from popsketch.core.kinds import InputKind
from popsketch.core.limits import MAX_DIMENSIONS, MAX_SQUARE_SAMPLES

EPSILON = 0.1

_SIGN_METHODS = ("rp-depddp", "rp-kmeans")
_EXACT_METHODS = ("depddp", "kmeans")
# Up to here, exact coordinates from a Gram matrix take seconds.
_FEW_SAMPLES = 5_000

# For up to so many samples. Memory goes by the product.
_SPARSE_DIMENSIONS = ((5_000, 2048), (20_000, 1024), (200_000, 512), (math.inf, 128))

_MOST_SHARDS = 32
_SMALL_ASSEMBLIES, _ASSEMBLIES_A_SHARD = 128, 2_500
_SMALL_BYTES, _BYTES_A_SHARD = 50_000_000, 2_000_000_000


@dataclass(frozen=True)
class Spec:
    matrix: str  # "sparse", "sign" or "none"
    dimensions: int  # r; 0 for "none", where the data decide
    seed: int

    @property
    def scale(self) -> float:
        """What the integer sums are multiplied by to make squared distances unbiased."""
        return 1 / math.sqrt(self.dimensions) if self.matrix == "sign" else 1.0


def sign_dimensions(samples: int, epsilon: float) -> int:
    dimensions = max(1, math.ceil(math.log(samples) / epsilon**2))
    if dimensions > MAX_DIMENSIONS:
        raise UsageError(
            f"epsilon {epsilon} asks for {dimensions:,} dimensions, and the limit is "
            f"{MAX_DIMENSIONS:,}. Raise epsilon, or set projection to none."
        )
    return dimensions


def choose_spec(
    method: str,
    kind: InputKind,
    samples: int,
    epsilon: float | None,
    seed: int,
    projection: str = "auto",
) -> Spec:
    """`samples` is the number of fitted samples."""
    matrix = _usual_matrix(method, kind, samples, epsilon) if projection == "auto" else projection
    if matrix == "sign":
        return Spec(matrix, sign_dimensions(samples, epsilon or EPSILON), seed)
    if matrix == "sparse":
        return Spec(matrix, next(r for most, r in _SPARSE_DIMENSIONS if samples <= most), seed)
    if matrix != "none":
        raise UsageError(f"projection must be auto, sparse, sign or none, not {projection!r}.")
    if kind.has_alleles and samples > MAX_SQUARE_SAMPLES:
        raise UsageError(
            f"Clustering with no projection holds a value for every pair of samples, and is "
            f"limited to {MAX_SQUARE_SAMPLES:,} samples; there are {samples:,}. "
            f"Use rp-baps, rp-depddp or rp-kmeans, with projection set to auto."
        )
    return Spec(matrix, 0, seed)


def _usual_matrix(method: str, kind: InputKind, samples: int, epsilon: float | None) -> str:
    if method in _EXACT_METHODS:
        return "none"
    if method in _SIGN_METHODS or epsilon:
        return "sign"
    exact = kind.is_table and (not kind.has_alleles or samples <= _FEW_SAMPLES)
    return "none" if exact and method != "rp-baps" else "sparse"


def shard_count(kind: InputKind, *, file_bytes: int = 0, assemblies: int = 0) -> int:
    """From the number of assemblies, or else the size of the input file.

    Shards spread the time over cores or nodes; a job's memory is bounded whatever their number.
    """
    if assemblies:
        size, small, share = assemblies, _SMALL_ASSEMBLIES, _ASSEMBLIES_A_SHARD
    else:
        size, small, share = file_bytes, _SMALL_BYTES, _BYTES_A_SHARD
    if kind.is_table or size <= small:
        return 1
    # An even count keeps two cores busy to the end.
    return min(2 * math.ceil(size / share / 2), _MOST_SHARDS)
