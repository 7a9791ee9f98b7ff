"""Seeded random projection of shards, and the sum of the parts."""
