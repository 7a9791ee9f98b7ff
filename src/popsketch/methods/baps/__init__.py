"""rp-baps: a projection proposes clusters, and the BAPS score chooses among them."""
