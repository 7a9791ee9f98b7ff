"""Which settings each method and each kind of input can use."""

from typing import Any

from popsketch.core.errors import UsageError
from popsketch.core.kinds import ASSEMBLIES, KINDS, InputKind
from popsketch.core.limits import MAX_SQUARE_SAMPLES
from popsketch.settings.projection import EPSILON, Spec, choose_spec, sign_dimensions
from popsketch.settings.values import changed_settings

LINKAGES = ("single", "complete", "average", "centroid", "ward")
_KMEANS = ("rp-kmeans", "kmeans")
_METHODS_USING = {
    "levels": ("rp-baps",),
    "cut_tree": ("rp-baps",),
    "previous": ("rp-baps",),
    "bandwidth": ("rp-depddp", "depddp"),
    "clusters": (*_KMEANS, *LINKAGES),
    "distance": LINKAGES,
}
_KIND_USING = {name: kind for kind in KINDS.values() for name in kind.settings}


def chosen_method(settings: dict[str, Any], kind: InputKind) -> str:
    if settings["method"] != "auto":
        return settings["method"]
    return "rp-baps" if kind.has_alleles else "rp-depddp"


def chosen_loci(settings: dict[str, Any], kind: InputKind) -> str:
    """The paper's methods are defined on k-mers."""
    if settings["loci"] != "auto":
        return settings["loci"]
    return "kmers" if kind == ASSEMBLIES and chosen_method(settings, kind) != "rp-baps" else "snps"


def chosen_spec(
    settings: dict[str, Any], kind: InputKind, samples: int, sites: int | None = None
) -> Spec:
    """`sites`, the columns of a matrix, is known only after the survey."""
    method, epsilon, seed = chosen_method(settings, kind), settings["epsilon"], settings["seed"]
    projection = settings["projection"]
    if settings["distance"] is not None and projection == "auto" and not epsilon:
        # A projection's error would lose true links. Single linkage is cut on exact SNPs.
        on_snps = method == "single" and not kind.is_table and chosen_loci(settings, kind) == "snps"
        if kind.has_alleles and samples <= MAX_SQUARE_SAMPLES and not on_snps:
            projection = "none"
    narrow = not kind.has_alleles and sites and sites <= sign_dimensions(samples, EPSILON)
    if narrow and (settings["method"], projection, epsilon) == ("auto", "auto", None):
        projection = "none"  # a projection would only add dimensions and noise
    return choose_spec(method, kind, samples, epsilon, seed, projection)


def check_method(settings: dict[str, Any], kind: InputKind) -> None:
    """Refuse a setting that is needed and absent, or changed from its default to no effect."""
    method, changed = chosen_method(settings, kind), changed_settings(settings)
    for name in changed:
        if name in _METHODS_USING and method not in _METHODS_USING[name]:
            raise UsageError(
                f"{method} does not use {name}. Leave it out, or set the method to "
                f"{' or '.join(_METHODS_USING[name])}."
            )
        if name in _KIND_USING and name not in kind.settings:
            raise UsageError(
                f"{name} is used only with {_KIND_USING[name].described}. Leave it out."
            )
    if method in _KMEANS and "clusters" not in changed:
        raise UsageError(f"{method} needs the number of clusters. Give --clusters (clusters).")
    if method in LINKAGES and ("clusters" in changed) == ("distance" in changed):
        raise UsageError(
            f"{method} linkage needs one place to cut its tree. "
            "Give either --clusters (clusters) or --distance (distance)."
        )
    if settings["cut_tree"] and not settings["tree"]:
        raise UsageError("cut_tree needs a tree to cut. Give --tree (tree).")
    if settings["loci"] == "kmers" and kind != ASSEMBLIES:
        raise UsageError(f"loci can be kmers only for {ASSEMBLIES.described}. Leave it out.")
    if "write_alignment" in changed and kind.is_table:
        raise UsageError("write_alignment needs genomes, and the input is a matrix. Leave it out.")
    if (method, settings["loci"], settings["projection"]) == ("rp-baps", "kmers", "none"):
        raise UsageError(
            "rp-baps needs a projection of k-mers, to measure new genomes against. "
            "Leave projection out, or choose another method."
        )
    if method == "rp-baps" and not kind.has_alleles:
        raise UsageError(
            "rp-baps models alleles, and this matrix holds numbers other than 0 and 1. "
            "Leave the method out, or choose another."
        )


def check_size(settings: dict[str, Any], kind: InputKind, samples: int) -> None:
    method = chosen_method(settings, kind)
    chosen_spec(settings, kind, samples)
    if method in LINKAGES and method != "single" and samples > MAX_SQUARE_SAMPLES:
        raise UsageError(
            f"{method} linkage holds a distance for every pair of samples, and is limited to "
            f"{MAX_SQUARE_SAMPLES:,} samples; there are {samples:,}. Use single or an rp- method."
        )
    if (settings["clusters"] or 0) > samples:
        raise UsageError(
            f"{settings['clusters']:,} clusters cannot be made from {samples:,} samples. "
            "Ask for fewer."
        )


def checked_spec(
    settings: dict[str, Any], kind: InputKind, samples: int, sites: int | None = None
) -> Spec:
    """Only the survey knows the number of samples, and whether a matrix is one of presence."""
    check_method(settings, kind)
    check_size(settings, kind, samples)
    return chosen_spec(settings, kind, samples, sites)
