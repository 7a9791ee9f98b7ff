"""Alignments and VCFs."""
