"""Importing this loads what most jobs need, for the process that they are forked from."""

import gc
from importlib import import_module

from popsketch.steps.job import limit_threads

_MODULES = (
    "steps.counting",
    "steps.calling",
    "steps.surveying",
    "steps.projecting",
    "steps.clustering",
    "steps.housekeeping",
    "steps.evaluate",
    "steps.reporting",
    "steps.reading",
    "steps.precompile",
    "sources.snps.build",
    "sources.snps.source",
    "sources.assemblies.source",
    "sources.assemblies.survey",
    "methods.projection.shard",
)

gc.disable()
limit_threads(1)
for name in _MODULES:
    import_module(f"popsketch.{name}")
# The first kernel to load also starts numba's code generator.
import_module("popsketch.kernels.bits").transpose_bits(import_module("numpy").zeros((1, 1), "u8"))
gc.freeze()
gc.enable()
