"""Compilation and the bit-level building blocks that every stage's kernels share."""
