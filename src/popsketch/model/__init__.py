"""The stored model, and the placing of new genomes in it."""
