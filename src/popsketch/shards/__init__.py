"""Indicator shards: counting k-mers, building the SNP matrix, and reading both back."""
