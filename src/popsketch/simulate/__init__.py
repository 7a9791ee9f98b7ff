"""Seeded populations with known nested lineages."""
