"""Building trees: neighbour joining on SNP distances, and Ward's on the projection."""
