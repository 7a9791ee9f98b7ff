"""What to simulate. Free of NumPy, since the Snakefile and the command line import it."""

import math
from dataclasses import dataclass

from popsketch.core.errors import UsageError

FORMATS = ("alignment", "genome-alignment", "vcf", "assemblies", "reads")

_WHOLE_NUMBER_RANGES = {
    "samples": (1, 1_000_000),
    "lineages": (1, 500),
    "sublineages": (1, 20),
    "genome_length": (1_000, 20_000_000),
    "seed": (0, 2**63 - 1),
    "depth": (1, 10_000),
}
_MAX_SHARE = 0.9


@dataclass(frozen=True)
class Preset:
    """A kind of species. Divergences are substitutions per base of the core genome."""

    lineage_divergence: float  # between two lineages
    sublineage_divergence: float  # from a lineage to one of its sublineages, imports aside
    private_divergence: float  # from a sublineage to one of its samples, imports aside
    max_private_share: float  # of the variable sites
    spectrum_exponent: float  # alleles held by k lineages are as common as k ** -exponent
    third_allele_share: float  # of the sites that tell lineages apart
    accessory_share: float  # a genome's accessory genes, against the length of its core
    import_rate: float
    missing_share: float


PRESETS = {
    # After 616 Streptococcus pneumoniae (Croucher et al. 2013).
    "diverse": Preset(
        lineage_divergence=7e-3,
        sublineage_divergence=2e-4,
        private_divergence=2.5e-5,
        max_private_share=0.25,
        spectrum_exponent=2.2,
        third_allele_share=0.08,
        accessory_share=0.15,
        import_rate=0.002,
        missing_share=0.0024,
    ),
    # After 1,139 Mycobacterium tuberculosis of lineage 4.3 (Coll et al. 2022).
    "clonal": Preset(
        lineage_divergence=8e-5,
        sublineage_divergence=4e-6,
        private_divergence=3e-6,
        max_private_share=0.9,
        spectrum_exponent=math.inf,
        third_allele_share=0.0,
        accessory_share=0.0,
        import_rate=0.0,
        missing_share=0.0,
    ),
}


@dataclass(frozen=True)
class Recipe:
    samples: int = 600
    lineages: int = 16
    sublineages: int = 3  # in each lineage that is large enough
    genome_length: int = 2_000_000  # of the core genome
    sites: int | None = None  # variable sites; by default, what the preset's diversity gives
    seed: int = 1
    preset: str = "diverse"
    import_rate: float | None = None  # share of a sample's genome taken from other lineages
    missing_share: float | None = None  # mean share of a sample's calls that are missing
    depth: int = 30  # of the reads

    def __post_init__(self) -> None:
        for name, (low, high) in _WHOLE_NUMBER_RANGES.items():
            _check_whole_number(name, getattr(self, name), low, high)
        if self.lineages > self.samples:
            raise UsageError(
                f"{self.samples} samples cannot fill {self.lineages} lineages. "
                "Ask for more samples or fewer lineages."
            )
        if self.sites is not None:
            advice = " For more sites, raise genome_length."
            _check_whole_number("sites", self.sites, 1, self.genome_length, advice)
        if not isinstance(self.preset, str) or self.preset not in PRESETS:
            raise UsageError(f"preset must be {' or '.join(PRESETS)}, not {self.preset!r}.")
        for name in ("import_rate", "missing_share"):
            share = getattr(self, name)
            if share is not None and not (type(share) in (int, float) and 0 <= share <= _MAX_SHARE):
                raise UsageError(f"{name} must be a share from 0 to {_MAX_SHARE}, not {share!r}.")


def sample_names(samples: int) -> list[str]:
    width = max(4, len(str(samples)))
    return [f"S{number:0{width}}" for number in range(1, samples + 1)]


def _check_whole_number(name: str, value: object, low: int, high: int, advice: str = "") -> None:
    if type(value) is not int or not low <= value <= high:
        raise UsageError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.{advice}"
        )
