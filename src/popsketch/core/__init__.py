"""Errors, files, limits and trees: what every other package may use."""
